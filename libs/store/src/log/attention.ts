// Conditions on what is projected from a log. Each repeats the condition of a partial index, so that it is used.
import type { Outcome } from '@cadenya/loop';
import { type SQL, sql } from 'drizzle-orm';
import { type ObjectiveRow, hasOpenFailure, isUnusual, objectives, openWrites } from '../schema';

/** An objective's writes that are still of unknown outcome: its tree may have settled one that its own log has not. */
export const stillUnknown = sql<number>`(${objectives.unknownWrites} - (
  select count(*)::int from unnest(${objectives.sharedWrites}) as shared(write_id)
  where not exists (select from ${openWrites} w where w.id = write_id collate "C")))`;

const isInDoubt = sql`(${objectives.unknownWrites} > 0 and ${stillUnknown} > 0)`;

export const needsAttention = sql`((${hasOpenFailure(objectives)} or ${objectives.unknownWrites} > 0)
  and (${hasOpenFailure(objectives)} or ${isInDoubt}))`;

/** A write of unknown outcome outranks whatever the log says, unless someone is being asked. */
export type ShownOutcome = Outcome | 'unknown';

export const shownOutcomeOf = ({ outcome }: ObjectiveRow, unknownWrites: number): ShownOutcome =>
  unknownWrites > 0 && outcome !== 'needs_approval' ? 'unknown' : outcome;

const isUnderWay = sql`${objectives.state} in
  ('OBJECTIVE_STATE_PENDING', 'OBJECTIVE_STATE_RUNNING', 'OBJECTIVE_STATE_INTERRUPTING')`;

export function hasOutcome(outcome: ShownOutcome): SQL {
  if (outcome === 'unknown') return sql`(${isInDoubt} and ${objectives.outcome} <> 'needs_approval')`;
  const indexed = outcome === 'answered' ? sql`true` : outcome === 'running' ? isUnderWay : isUnusual(objectives);
  const isShown = outcome === 'needs_approval' ? sql`true` : sql`not ${isInDoubt}`;
  return sql`(${objectives.outcome} = ${outcome} and ${indexed} and ${isShown})`;
}
