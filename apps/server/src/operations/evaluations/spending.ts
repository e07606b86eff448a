import { type Queries, evaluations, objectives, trials } from '@cadenya/store';
import { sql } from 'drizzle-orm';
import type { EvaluationRow } from './collections';

export const capReached = ({ setup }: EvaluationRow) =>
  `The evaluation reached its cost cap of ${setup.maxCostCents} cents. Start another with a higher maxCostCents.`;

/** How many trials are open, and what is left of the cap with their replays and those replays' sub-agents counted. */
export async function underWay(db: Queries, { id, setup }: EvaluationRow) {
  // `offset 0` keeps each look for children on its index.
  const [row] = await db.execute<{ open: number; spentCents: number }>(sql`
    with recursive open as (
      select objective_id from ${trials} where evaluation_id = ${id} and is_open
    ), tree as (
      select id, total_cost_cents from ${objectives} where id = any(array(select objective_id from open))
      union all
      select child.* from tree, lateral (
        select id, total_cost_cents from ${objectives} where parent_id = tree.id offset 0) as child
    )
    select (select count(*)::int from open) as open,
      coalesce(sum(total_cost_cents), 0) + (select cost_cents from ${evaluations} where id = ${id}) as "spentCents"
    from tree`);
  return { open: row!.open, leftCents: setup.maxCostCents - row!.spentCents };
}
