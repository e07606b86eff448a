import { type Queries, evaluationCases, isAmong, trials } from '@cadenya/store';
import { type SQL, eq, inArray, sql } from 'drizzle-orm';

const countOf = (which: SQL) => sql<number>`count(*) filter (where ${which})::int`;
const isJudged = inArray(trials.state, ['TRIAL_STATE_PASSED', 'TRIAL_STATE_FAILED']);

/** How each case has fared on each side. Tallies are made from these at each read, so an erasure leaves none stale. */
export const resultsOf = (db: Queries, evaluationIds: string[]) =>
  db
    .select({
      evaluationId: evaluationCases.evaluationId,
      id: evaluationCases.sourceId,
      name: evaluationCases.name,
      task: evaluationCases.task,
      digest: evaluationCases.digest,
      isBaseline: trials.isBaseline,
      trials: sql<number>`count(*)::int`,
      passed: countOf(eq(trials.state, 'TRIAL_STATE_PASSED')),
      failed: countOf(eq(trials.state, 'TRIAL_STATE_FAILED')),
      errored: countOf(eq(trials.state, 'TRIAL_STATE_ERRORED')),
      skipped: countOf(eq(trials.state, 'TRIAL_STATE_SKIPPED')),
      costCents: sql<number>`sum(${trials.costCents})`,
      judgedModelMs: sql<number>`coalesce(sum(${trials.modelMs}) filter (where ${isJudged}), 0)`,
    })
    .from(evaluationCases)
    .innerJoin(trials, eq(trials.caseId, evaluationCases.id))
    .where(isAmong(evaluationCases.evaluationId, evaluationIds))
    .groupBy(evaluationCases.id, trials.isBaseline)
    .orderBy(evaluationCases.id);

export type CaseResult = Awaited<ReturnType<typeof resultsOf>>[number];
