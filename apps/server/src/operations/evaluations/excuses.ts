// Failures of a replay that say nothing of how its variation behaves.
import type { Entry } from '@cadenya/loop';
import { type ObjectiveRow, type Queries, isAmong, objectives } from '@cadenya/store';

/** The keys of their notices, and the codes of their errors. */
const NOT_THE_VARIATIONS = new Set([
  'model_call_failed',
  'model_unavailable',
  'model_unpriced',
  'simulated_user_failed',
  'tool_set_load_failed',
  'agent_deleted',
  'too_many_takeovers',
  'restored_from_backup',
]);

export const isNotTheVariations = (entry: Entry) =>
  NOT_THE_VARIATIONS.has(entry.type === 'notice' ? entry.key : entry.type === 'error' ? entry.code : '');

/** Sub-agents that run side by side get equal shares of what their parent may spend. */
export const hasSpentItsShare = ({ setup }: ObjectiveRow, entries: Entry[]) =>
  entries.some(
    (entry) =>
      entry.type === 'stateChanged' &&
      (entry.spent?.costCents ?? 0) >= (setup.delegation?.allowance.costCents ?? Number.POSITIVE_INFINITY),
  );

/** At any depth. A parent hears only that one did not finish, and goes on. */
export async function failedSubAgentsOf(db: Queries, parentIds: string[]): Promise<ObjectiveRow[]> {
  const children = await db.select().from(objectives).where(isAmong(objectives.parentId, parentIds));
  if (children.length === 0) return [];
  const below = await failedSubAgentsOf(
    db,
    children.map(({ id }) => id),
  );
  return [...children.filter(({ state }) => state === 'OBJECTIVE_STATE_FAILED'), ...below];
}
