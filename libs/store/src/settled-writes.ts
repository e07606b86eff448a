import type { Sql } from 'postgres';

/** A row of `open_writes` that an append ends. Only a dismissal ends one that another objective holds. */
export interface SettledWrite {
  id: string;
  isDismissed: boolean;
}

/** The part of an append's statement that ends the open writes of the objectives in `moved`. Most have none. */
export function settlingOf(sql: Sql, batch: { objectiveId: string; settled?: SettledWrite[] }[]) {
  const rows = batch.flatMap(({ objectiveId, settled = [] }) => settled.map((one) => ({ ...one, objectiveId })));
  if (rows.length === 0) return sql``;
  return sql`, settled as (
    delete from open_writes w
    using json_to_recordset(${JSON.stringify(rows)}::text::json) as s(id text, "isDismissed" boolean, "objectiveId" text)
    where w.id = s.id and (s."isDismissed" or w.holder_id = s."objectiveId")
      and s."objectiveId" in (select id from moved)
  )`;
}
