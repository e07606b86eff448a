import type { Cadenya, Objective } from '@cadenya/sdk';
import { Anchor } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import { Link } from 'react-router';
import type { Kind } from '../resources/kind';
import { amount, costText } from '../ui/format';
import { isOver } from './feed';
import { type Filters, objectivesAt, queryOf } from './filters';
import { Outcome, hasOpenFailure, mayRetry, titleOf } from './outcome';

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

/** A search of whole conversations gives an empty page for each stretch with no match. */
const EMPTY_PAGES_PASSED = 20;

async function nextPage(api: Cadenya, filters: Filters, cursor?: string, passed = 0) {
  const page = await api.objectives.list({ ...queryOf(filters), cursor, includeInfo: true });
  const next = page.pagination?.nextCursor;
  if (page.items.length > 0 || !next || passed === EMPTY_PAGES_PASSED) return page;
  return nextPage(api, filters, next, passed + 1);
}

/** Whom an objective is for. It leads to their others. */
export function User({ of: { info } }: { of: Objective }) {
  const party = info?.subject ?? info?.tenant;
  return (
    party && (
      <Anchor
        component={Link}
        to={objectivesAt({ [info?.subject ? 'subjectId' : 'tenantId']: party.id })}
        inherit
        underline="always"
        c="inherit"
      >
        {party.name || party.externalId}
      </Anchor>
    )
  );
}

const originOf = ({ parentObjectiveId, forkedFrom, configSnapshot, metadata }: Objective) =>
  (forkedFrom && `A fork, on ${configSnapshot.agentVariation.metadata.name}`) ??
  (parentObjectiveId
    ? 'As a sub-agent'
    : (configSnapshot.agentSchedule?.metadata.name ?? (metadata.labels?.source === 'playground' && 'Playground')));

export const objectivesUnder = (filters: Filters = {}): Kind<Objective> => ({
  title: 'Objectives',
  noun: 'objective',
  about: 'Every conversation and run, newest first.',
  icon: MessagesSquare,
  empty:
    'Each conversation with an agent is listed here, whether a widget, a schedule, your code or the playground began it.',
  manage: 'objectives:manage',
  scope: JSON.stringify(filters),
  list: (api, { cursor }) => nextPage(api, filters, cursor),
  identify: (objective) => ({ id: objective.metadata.id, name: titleOf(objective) }),
  href: ({ metadata }) => `/objectives/${metadata.id}`,
  nameLabel: 'First message',
  columns: {
    Outcome: (objective) => <Outcome of={objective} withCause />,
    Agent: (objective) => (
      <>
        <span className="clipped">{objective.info?.agent.name}</span>
        <span className="why">{originOf(objective) || objective.info?.agentVariation.name}</span>
      </>
    ),
    User: (objective) =>
      objective.info?.tenant && (
        <span className="clipped">
          <User of={objective} />
        </span>
      ),
    Cost: ({ info }) =>
      info &&
      info.totalInputTokens + info.totalOutputTokens > 0 && (
        <span className="nowrap">
          {costText(info.totalCostCents, info.costUnknown)}
          <span className="why">{amount(info.totalInputTokens + info.totalOutputTokens)} tokens</span>
        </span>
      ),
    Started: ({ metadata }) => (
      <time dateTime={metadata.createdAt} className="nowrap">
        {dates.format(new Date(metadata.createdAt))}
        <span className="why">{times.format(new Date(metadata.createdAt))}</span>
      </time>
    ),
  },
  actions: [
    { label: 'Retry', when: mayRetry, run: (api, { metadata }) => api.objectives.retry(metadata.id) },
    {
      label: 'Dismiss the failure',
      when: hasOpenFailure,
      run: (api, { metadata }) => api.objectives.dismissFailure(metadata.id),
    },
    {
      label: 'Close for good',
      when: (objective) => !isOver(objective.state),
      danger: true,
      confirm: 'Work under way is stopped, and the conversation takes no more messages.',
      run: (api, { metadata }) => api.objectives.cancel(metadata.id),
    },
  ],
});
