import { type Queries, cases, evaluationCases, objectives, trials } from '@cadenya/store';
import { type SQL, and, eq, inArray } from 'drizzle-orm';

type Copies = typeof cases | typeof evaluationCases;

/** Deletes the cases that were made of conversations in some of a tenant's sessions, and the replays of those. */
export async function eraseCases(tx: Queries, tenantId: string, ofSessions: (table: Copies) => SQL): Promise<void> {
  const theirs = (table: Copies) => and(eq(table.tenantId, tenantId), ofSessions(table));
  const replays = tx
    .select({ id: trials.objectiveId })
    .from(trials)
    .innerJoin(evaluationCases, eq(evaluationCases.id, trials.caseId))
    .where(theirs(evaluationCases));
  // First, since it waits for an evaluation that is copying one of them.
  await tx.delete(cases).where(theirs(cases));
  await tx.delete(objectives).where(inArray(objectives.id, replays));
  await tx.delete(evaluationCases).where(theirs(evaluationCases));
}
