import type { Case, Checks, Suite } from '@cadenya/sdk';
import { ListChecks, MessageSquareCheck } from 'lucide-react';
import { agentOptions } from '../../agents/kinds';
import { objectivesAt } from '../../objectives/filters';
import { shortened } from '../../objectives/outcome';
import { DESCRIPTION, type Field, NAME } from '../../resources/fields';
import { type Kind, crud, crudWithin } from '../../resources/kind';
import { modelOptions } from '../../resources/models';
import { Inline, Status } from '../../ui/bits';
import { amount, capitalized, counted } from '../../ui/format';
import { caseAt, suiteAt } from '../paths';
import { nameOf, percent } from '../words';

export const JUDGE: Field = {
  path: 'spec.judgeModelId',
  label: 'Judge',
  hint: 'The model that judges rubrics.',
  type: 'choice',
  placeholder: 'None',
  options: modelOptions,
};

export const SUITE_FIELDS: Field[] = [
  NAME,
  { path: 'spec.agentId', label: 'Agent', type: 'choice', required: true, only: 'create', options: agentOptions },
  DESCRIPTION,
  JUDGE,
];

export const NeedingChecks = ({ count }: { count: number }) =>
  count > 0 && <Status tone="warn">{count === 1 ? '1 needs checks' : `${amount(count)} need checks`}</Status>;

export const suites: Kind<Suite> = {
  title: 'Suites',
  noun: 'suite',
  about: 'Real conversations, kept as cases to try a change on before you ship it.',
  icon: ListChecks,
  empty: (
    <>
      Open one of your <Inline to="/objectives">objectives</Inline> and choose “Keep as case”. That makes a suite for
      its agent.
    </>
  ),
  manage: 'objectives:manage',
  ...crud((api) => api.suites),
  removedWith: ({ info: { caseCount } }) => (caseCount > 0 ? `its ${counted(caseCount, 'case')}` : undefined),
  update: undefined,
  searchable: true,
  href: ({ metadata }) => suiteAt(metadata.id),
  columns: {
    Agent: ({ info }) => info.agent && nameOf(info.agent),
    Cases: ({ info }) => (
      <>
        {amount(info.caseCount)} <NeedingChecks count={info.needingChecks} />
      </>
    ),
    Description: ({ spec }) => spec.description,
  },
  fields: SUITE_FIELDS,
};

function inBrief(checks: Checks = {}): string {
  const { sameWrites, calls = [], forbiddenCalls = [], text = {}, output, rubric } = checks;
  const parts = [
    sameWrites && 'the recorded writes',
    calls.length > 0 && counted(calls.length, 'expected call'),
    forbiddenCalls.length > 0 && counted(forbiddenCalls.length, 'forbidden call'),
    Object.values(text).flat().length > 0 && 'text',
    output && 'output',
    (checks.maxCostCents ?? checks.maxModelCalls ?? checks.maxToolCalls) !== undefined && 'limits',
    rubric && 'a rubric',
  ];
  return capitalized(parts.filter(Boolean).join(', '));
}

export const scoringOf = ({ spec: { task, score } }: Case) =>
  [task && `task ${task}`, score !== undefined && `scored ${percent(score)}`].filter(Boolean).join(' · ');

export const callsOf = ({ spec }: Case) => spec.messages.flatMap(({ calls = [] }) => calls);

export const casesOf = ({ metadata: { id }, spec: { agentId, checks } }: Suite, needsChecks = false): Kind<Case> => ({
  title: 'Cases',
  noun: 'case',
  about: "A case's user messages are sent again, and its recorded results answer the calls.",
  icon: MessageSquareCheck,
  empty: (
    <>
      Keep some of <Inline to={objectivesAt({ agentId })}>this agent's objectives</Inline> as cases, or bring in
      transcripts with <code>cadenya cases import</code>.
    </>
  ),
  manage: 'objectives:manage',
  ...crudWithin(id, (api) => api.suites.cases),
  scope: `${id} ${needsChecks}`,
  list: (api, query) => api.suites.cases.list(id, { ...query, ...(needsChecks && { needsChecks }) }),
  create: undefined,
  update: undefined,
  searchable: true,
  searchHint: 'Name, task or external id',
  href: ({ metadata }) => caseAt(id, metadata.id),
  columns: {
    Checks: ({ spec, info }) =>
      info.needsChecks ? (
        <Status tone="warn" why={shortened(spec.wentWrong ?? '', 60)}>
          Needs checks
        </Status>
      ) : (
        inBrief(spec.checks) || (inBrief(checks) ? "The suite's" : 'The recorded writes')
      ),
    Recording: (one) => (
      <span className="nowrap">
        {counted(one.spec.messages.filter(({ role }) => role === 'user').length, 'turn')},{' '}
        {counted(callsOf(one).length, 'call')}
        {scoringOf(one) && <span className="why clipped">{capitalized(scoringOf(one))}</span>}
      </span>
    ),
  },
});
