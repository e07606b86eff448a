import { CASES_A_SUITE } from '@cadenya/contract';
import type { Cadenya, Checks, ObjectivesListParams, Ref, Suite, SuitesCasesKeepResult } from '@cadenya/sdk';
import { clientOf, resolveConnection } from '../connection/connect';
import { aligned, show } from '../display';
import { CliError, print, tell, withProgress } from '../terminal';
import { counted } from '../words';
import { readChecks } from './checks-option';
import { type SuiteOptions, exactly, sizeOf, targetSuite } from './target-suite';

interface Filters {
  failed?: boolean;
  ratedDown?: boolean;
  ratedUp?: boolean;
  since?: string;
  variation?: string;
  tool?: string;
  labels?: string;
  limit?: number;
}

export interface KeepOptions extends SuiteOptions, Filters {
  checks?: string;
}

type Kept = SuitesCasesKeepResult & { changed: Ref[] };

const FILTERS = ['failed', 'ratedDown', 'ratedUp', 'since', 'variation', 'tool', 'labels', 'limit'] as const;
const DEFAULT_LIMIT = 200;
const KEPT_AT_ONCE = 50;
const HOURS = { h: 1, d: 24, w: 168 };

function timeOf(since: string): string {
  const [, count, unit] = /^(\d{1,4})([hdw])$/.exec(since) ?? [];
  if (unit) return new Date(Date.now() - Number(count) * HOURS[unit as keyof typeof HOURS] * 3_600_000).toISOString();
  // `Date` would guess at other forms, such as 01/02/2026.
  const time = /^\d{4}-\d\d-\d\d(T|$)/.test(since) ? new Date(since).toJSON() : undefined;
  if (!time) throw new CliError('--since takes hours, days or weeks, such as 7d, or a date, such as 2026-01-31.', 2);
  return time;
}

/** One query for each kind that was asked for. */
function queriesOf({ failed, ratedDown, ratedUp, since, variation, tool, labels }: Filters): ObjectivesListParams[] {
  const createdAfter = since === undefined ? undefined : timeOf(since);
  const common = { createdAfter, variationId: variation, toolName: tool, labels, limit: 100 };
  const kinds: ObjectivesListParams[] = [];
  if (failed) kinds.push({ outcome: 'OBJECTIVE_OUTCOME_FAILED' });
  if (ratedDown) kinds.push({ sentiment: 'FEEDBACK_SENTIMENT_NEGATIVE' });
  if (ratedUp) kinds.push({ sentiment: 'FEEDBACK_SENTIMENT_POSITIVE' });
  return kinds.length > 0 ? kinds.map((kind) => ({ ...common, ...kind })) : [common];
}

/** The newest, since ids sort by time. */
async function pick(client: Cadenya, agentId: string, queries: ObjectivesListParams[], limit: number) {
  const ids = new Set<string>();
  for (const query of queries) {
    let seen = 0;
    for await (const { metadata } of client.objectives.list({ ...query, agentId })) {
      ids.add(metadata.id);
      if (++seen > limit) break;
    }
  }
  if (ids.size > limit)
    tell(`More than ${limit} objectives match, so only the newest are kept. Raise --limit for more.`);
  return [...ids].toSorted().slice(-limit);
}

async function setChecks(client: Cadenya, suiteId: string, caseId: string, checks: Checks): Promise<Ref> {
  const body = exactly({ spec: { checks }, updateMask: 'spec.checks' });
  const { id, name } = (await client.suites.cases.update(suiteId, caseId, body)).metadata;
  return { id, name };
}

function printKept({ added, changed, skipped }: Kept, suite: Suite): void {
  const rows = [
    ...added.map(({ id, name = '' }) => ['added', id, name]),
    ...changed.map(({ id, name = '' }) => ['changed', id, name]),
    ...skipped.map(({ id, reason }) => ['skipped', id, reason]),
  ];
  print(aligned(rows));
  print(`${added.length} added, ${changed.length} changed, ${skipped.length} skipped. ${sizeOf(suite)}`);
  const { needingChecks } = suite.info;
  if (needingChecks > 0) {
    tell(
      `${counted(needingChecks, 'case')} went wrong, and cannot pass without checks. Add them in the console, or keep the objective again with --checks.`,
    );
  }
}

export async function keepObjectives(given: string[], options: KeepOptions): Promise<void> {
  if (given.length > 0 === FILTERS.some((name) => options[name] !== undefined))
    throw new CliError('Give either objectives or a filter, such as --failed, --rated-down or --since 7d.', 2);
  const { limit = DEFAULT_LIMIT } = options;
  if (limit > CASES_A_SUITE) throw new CliError(`--limit is at most ${CASES_A_SUITE}, which fills a suite.`, 2);
  const [queries, checks] = [queriesOf(options), await readChecks(options.checks)];
  const connection = await resolveConnection(options);
  const client = clientOf(connection);
  const target = await targetSuite(client, options);
  const ids = given.length > 0 ? given : await pick(client, target.agentId, queries, limit);
  const all: Kept = { added: [], changed: [], skipped: [] };
  if (ids.length === 0)
    return connection.display === 'table' ? tell('No objective matches.') : show(all, connection.display);

  const suiteId = await target.open();
  const keepAll = async () => {
    for (let start = 0; start < ids.length; start += KEPT_AT_ONCE) {
      const objectiveIds = ids.slice(start, start + KEPT_AT_ONCE);
      const { added, skipped } = await client.suites.cases.keep(suiteId, exactly({ objectiveIds, checks }));
      all.added.push(...added);
      for (const skip of skipped) {
        // A filter must not replace checks that someone has written for each case.
        if (!skip.caseId || !checks || given.length === 0) all.skipped.push(skip);
        else all.changed.push(await setChecks(client, suiteId, skip.caseId, checks));
      }
    }
  };
  const progress = () => `${Object.values(all).flat().length} of ${counted(ids.length, 'objective')}`;
  await withProgress(progress, keepAll());

  if (connection.display === 'table') printKept(all, await client.suites.retrieve(suiteId));
  else await show({ suiteId, ...all }, connection.display);
  // A filter may well meet one that is still running. One that was named is expected in the suite.
  const refused = given.length > 0 ? all.skipped.filter(({ caseId }) => !caseId) : [];
  if (refused.length > 0) throw new CliError(`Could not keep ${counted(refused.length, 'objective')}.`);
}
