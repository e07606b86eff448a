import type { Sql } from 'postgres';

/** A row of `open_writes` that an append ends. One that another objective holds ends only by a dismissal, or by its key. */
export interface SettledWrite {
  id: string;
  isDismissed: boolean;
  /** The key under which the write succeeded. */
  key?: string;
}

/** The part of an append's statement that ends the open writes of the objectives in `moved`. Most have none. */
export function settlingOf(sql: Sql, batch: { objectiveId: string; settled?: SettledWrite[] }[]) {
  const rows = batch.flatMap(({ objectiveId, settled = [] }) => settled.map((one) => ({ ...one, objectiveId })));
  if (rows.length === 0) return sql``;
  return sql`, settled as (
    delete from open_writes w
    using json_to_recordset(${JSON.stringify(rows)}::text::json) as s(id text, "isDismissed" boolean, key text,
      "objectiveId" text)
    where w.id = s.id and (s."isDismissed" or w.holder_id = s."objectiveId" or w.attempt::json ->> 'key' = s.key)
      and s."objectiveId" in (select id from moved)
  )`;
}
