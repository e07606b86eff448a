// An objective as the source of a case, whether that is kept in a suite or replayed as it is.
import { type CaseSpec, NAME_LIMIT } from '@cadenya/contract';
import { type ObjectiveRow, type Queries, feedback, forks, objectives, rootOf, stillUnknown } from '@cadenya/store';
import { and, desc, eq, lt } from 'drizzle-orm';
import { cut } from './differences';

export function whyNoCase(row: ObjectiveRow, agentId: string): string | undefined {
  if (row.agentId !== agentId) return `is another agent's, ${row.agentId}`;
  if (row.isReplay) return 'is a replay, whose results may be made up; name the original';
  if (row.outcome === 'running') return 'is still running; let its turn end';
  return row.outcome === 'needs_approval' ? 'is waiting for an approval; let its turn end' : undefined;
}

/** The start of its first message. A fork may share that with its original and with other forks, so is marked. */
export function nameOf({ messages }: CaseSpec, { id, externalId, setup }: ObjectiveRow): string {
  const mark = setup.forkedFrom ? `Fork ${externalId ?? id.slice(-6)}: ` : '';
  const words = (mark + (messages[0]!.text ?? '')).replaceAll(/[\s\p{Cc}]+/gu, ' ').trim() || 'Case';
  return (words.length > NAME_LIMIT ? `${words.slice(0, NAME_LIMIT - 1)}…` : words).toWellFormed();
}

/** Why an objective is no example of what should happen, if it is not. */
export async function whatWentWrong(db: Queries, row: ObjectiveRow): Promise<string | undefined> {
  if (row.outcome === 'failed') return `Its last turn failed${row.stateMessage ? `: ${cut(row.stateMessage)}` : '.'}`;
  const [rating] = await db
    .select({ comment: feedback.comment })
    .from(feedback)
    .where(and(eq(feedback.objectiveId, row.id), lt(feedback.score, 0)))
    .orderBy(desc(feedback.id))
    .limit(1);
  if (rating) return `It was rated down${rating.comment ? `: ${cut(rating.comment)}` : '.'}`;
  const [head] = await db.select({ doubts: stillUnknown }).from(objectives).where(eq(objectives.id, row.id));
  if (head?.doubts) return 'It holds a write of unknown outcome.';
  return row.lastTurn === 'interrupted' || row.lastTurn === 'cancelled'
    ? `Its last turn was ${row.lastTurn}.`
    : undefined;
}

/** Those whose erasure takes its copies too. A fork has the widget session of the conversation that it descends from. */
export async function ownersOf(db: Queries, row: ObjectiveRow) {
  const [fork] = await db
    .select({ sessionId: forks.widgetSessionId })
    .from(forks)
    .where(eq(forks.objectiveId, rootOf(row)));
  const { tenantId, subjectId } = row;
  return { tenantId, subjectId, widgetSessionId: row.widgetSessionId ?? fork?.sessionId ?? null };
}
