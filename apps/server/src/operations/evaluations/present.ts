import type { Evaluation, Trial } from '@cadenya/contract';
import type { Queries } from '@cadenya/store';
import { makersOf } from '../../identity/accounts/makers';
import { opMetaOf } from '../../platform/resources/metadata';
import { sumOf } from '../../platform/statistics/sum';
import { type EvaluationRow, type FrozenCase, type TrialRow, sideOf } from './collections';
import { resultsOf } from './results';
import { comparisonOf, sidesOf, tallyOf } from './tallies';

export async function presentEvaluations(db: Queries, rows: EvaluationRow[]): Promise<Evaluation[]> {
  const ids = rows.map(({ id }) => id);
  const [all, makerOf] = await Promise.all([resultsOf(db, ids), makersOf(db, rows)]);
  return rows.map((row) => {
    const { setup } = row;
    const results = all.filter(({ evaluationId }) => evaluationId === row.id);
    const { candidate, baseline } = sidesOf(results);
    return {
      metadata: opMetaOf(row),
      spec: row.spec,
      state: row.finishedAt ? row.state : 'EVALUATION_STATE_RUNNING',
      stateMessage: row.stateMessage,
      info: {
        agent: setup.agent,
        suite: setup.suite,
        caseCount: candidate.length,
        erasedCases: setup.caseCount - candidate.length || undefined,
        totalTrials: sumOf(results, ({ trials }) => trials),
        finishedTrials: sumOf(results, ({ passed, failed, errored, skipped }) => passed + failed + errored + skipped),
        costCents: row.costCents,
        costUnknown: row.costUnknown || undefined,
        maxCostCents: setup.maxCostCents,
        candidate: tallyOf(setup.candidate.variation, candidate),
        baseline: setup.baseline && tallyOf(setup.baseline.variation, baseline),
        comparison: setup.baseline && comparisonOf(candidate, baseline),
        passed: row.passed ?? undefined,
        finishedAt: row.finishedAt?.toISOString(),
        createdBy: makerOf(row),
      },
    };
  });
}

export function presentTrial(
  evaluation: EvaluationRow,
  { sourceId, name }: Pick<FrozenCase, 'sourceId' | 'name'>,
  row: TrialRow,
): Trial {
  const { state, isBaseline, number, findings, mockedCalls, assumedApprovals, modelCalls, costCents, modelMs } = row;
  const isPurged = evaluation.isPurged && state !== 'TRIAL_STATE_PASSED';
  return {
    metadata: opMetaOf(row),
    state,
    message: isPurged ? 'Retention has removed the details.' : (findings?.message ?? ''),
    case: { id: sourceId, name: name ?? undefined },
    variation: sideOf(evaluation, row).variation,
    isBaseline,
    number,
    objectiveId: row.objectiveId ?? undefined,
    checks: findings?.checks ?? [],
    leftRecording: findings?.leftRecording,
    mockedCalls,
    assumedApprovals,
    modelCalls,
    costCents,
    modelMs,
  };
}
