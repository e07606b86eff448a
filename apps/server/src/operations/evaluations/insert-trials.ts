import { type Queries, cases, evaluationCases, isAmong, objectives, trials } from '@cadenya/store';
import { wrongState } from '../../platform/http/api-error';
import { type EvaluationRow, Trials } from './collections';
import type { Copy } from './freezer';

const INSERTED_AT_ONCE = 500;

function* inChunks<T>(items: T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += INSERTED_AT_ONCE) yield items.slice(at, at + INSERTED_AT_ONCE);
}

/**
 * In the order in which they run: every case once before any runs twice, and each on both sides in turn. So an
 * evaluation that is stopped still compares, on as many cases as it could.
 */
function trialsOf({ id, accountId, workspaceId, profileId, spec, setup }: EvaluationRow, copies: Copy[]) {
  const numbers = Array.from({ length: spec.trials ?? 1 }, (_, at) => at + 1);
  const sides = setup.baseline ? [false, true] : [false];
  const shared = { evaluationId: id, accountId, workspaceId, profileId };
  return numbers.flatMap((number) =>
    copies.flatMap(({ row, labels, fault }) =>
      sides.map((isBaseline): typeof trials.$inferInsert => ({
        id: Trials.newId(),
        ...shared,
        caseId: row.id,
        labels,
        isBaseline,
        number,
        ...(fault && { state: 'TRIAL_STATE_ERRORED', findings: { message: fault } }),
      })),
    ),
  );
}

/** No foreign key ties a copy to its widget session. This holds off that one's erasure, which then takes the copy too. */
async function holdSources(tx: Queries, { suiteId }: EvaluationRow, copies: Copy[]): Promise<void> {
  const ids = copies.flatMap(({ row }) => (row.widgetSessionId ? row.sourceId : []));
  const table = suiteId ? cases : objectives;
  const held = await tx.select({ id: table.id }).from(table).where(isAmong(table.id, ids)).for('key share');
  if (held.length < ids.length) throw wrongState('One of its cases has just been deleted. Start it again.');
}

export async function insertTrials(tx: Queries, evaluation: EvaluationRow, copies: Copy[]): Promise<void> {
  await holdSources(tx, evaluation, copies);
  const frozen = copies.map(({ row }) => ({ ...row, evaluationId: evaluation.id }));
  for (const rows of inChunks(frozen)) await tx.insert(evaluationCases).values(rows);
  for (const rows of inChunks(trialsOf(evaluation, copies))) await tx.insert(trials).values(rows);
}
