// How many trials may run at once, so that a small cap buys some that finish and not many that it cuts off.
import { type Queries, trials } from '@cadenya/store';
import { and, desc, eq, isNotNull, lt, not } from 'drizzle-orm';
import { sumOf } from '../../platform/statistics/sum';

/** What is set aside for each trial until one has been judged. */
const UNKNOWN_CENTS = 250;
/** The first to end are the cheapest. */
const TIMES_MEAN = 2;
const RECENT_TRIALS = 100;

/** What to set aside for a trial, going by those that ran just before it. */
export async function reserveFor(db: Queries, evaluationId: string, trialId: string): Promise<number> {
  const hasRun = and(isNotNull(trials.allowanceCents), not(trials.isOpen));
  const recent = await db
    .select({ state: trials.state, costCents: trials.costCents })
    .from(trials)
    .where(and(eq(trials.evaluationId, evaluationId), lt(trials.id, trialId), hasRun))
    .orderBy(desc(trials.id))
    .limit(RECENT_TRIALS);
  const judged = recent.filter(({ state }) => state === 'TRIAL_STATE_PASSED' || state === 'TRIAL_STATE_FAILED');
  // One that errored says little of the cost, but an outage should not be met one trial at a time.
  if (judged.length === 0) return UNKNOWN_CENTS / (1 + recent.length);
  return (TIMES_MEAN * sumOf(judged, ({ costCents }) => costCents)) / judged.length;
}
