// What every way of adding a case has in common.
import { CASES_A_SUITE, CASE_LIMIT_BYTES, type CaseSpec } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';
import { type Queries, cases, suites } from '@cadenya/store';
import { and, eq } from 'drizzle-orm';
import { invalid, notFound, wrongState } from '../../platform/http/api-error';
import { needsChecks } from './checks';
import { Suites } from './collections';
import { validateChecks } from './validate-checks';

/** `under` is the path of the spec in the request. */
export function columnsOfCase(spec: CaseSpec, under = 'spec') {
  validateChecks(spec.checks, `${under}.checks`);
  const specBytes = Buffer.byteLength(stringifyJson(spec));
  if (specBytes > CASE_LIMIT_BYTES)
    throw invalid(under, `is over the limit of ${CASE_LIMIT_BYTES / 2 ** 20} MB for a case`);
  return { spec, specBytes, needsChecks: needsChecks(spec), task: spec.task || null, score: spec.score ?? null };
}

/** Makes changes to a suite's cases run one at a time, and gives the suite's id. */
export async function lockSuite(tx: Queries, workspaceId: string, reference: string): Promise<string> {
  const [suite] = await tx
    .select({ id: suites.id })
    .from(suites)
    .where(and(eq(suites.workspaceId, workspaceId), Suites.matching(reference)))
    .for('no key update');
  if (!suite) throw notFound('suite', reference);
  return suite.id;
}

export async function checkRoom(tx: Queries, suiteId: string, adding: number): Promise<void> {
  const held = await tx.$count(cases, eq(cases.suiteId, suiteId));
  if (held + adding > CASES_A_SUITE)
    throw wrongState(`A suite holds at most ${CASES_A_SUITE} cases, and this one has ${held}. Use another suite.`);
}
