// What a comparison of variations reads. Each query is bounded, however many objectives there are.
import { ulidTimeOf } from '@cadenya/contract/ids';
import { FIRST_UNPRICED_LANE } from '@cadenya/store';
import type { Sql } from 'postgres';
import type { AgentRow } from '../../catalog/references/agents';
import type { Moments } from './estimates';
import { HOUR_MS } from './statistics';

/** Of one variation. It puts a rate within a point of the truth. */
const MOST_OBJECTIVES = 10_000;
/** Of one agent. */
const MOST_RATINGS = 50_000;

export interface Totals {
  variationId: string;
  objectives: number;
  /** How many started in each hour that had any. */
  hours: [hour: number, objectives: number][];
  isUnpriced: boolean;
  latency: string;
}

export const totalsOf = (sql: Sql, agent: AgentRow, firstHour: number) =>
  sql<Totals[]>`
  select variation_id as "variationId", sum(objectives)::float8 as objectives, bool_or(unpriced) as "isUnpriced",
    coalesce(json_agg(array[hour, objectives]) filter (where objectives > 0), '[]')::text as hours,
    sum(latency)::text as latency
  from (
    select variation_id, hour, sum(objectives) as objectives, sum(model_latency) as latency,
      bool_or(lane >= ${FIRST_UNPRICED_LANE}) as unpriced
    from hourly_totals
    where workspace_id = ${agent.workspaceId} and scope_id = '' and hour >= ${firstHour} and agent_id = ${agent.id}
    group by 1, 2) hourly
  group by 1`.then((rows) => rows.map((row) => ({ ...row, hours: JSON.parse(String(row.hours)) as Totals['hours'] })));

const momentsOf = (sql: Sql) => sql`count(*)::int as users, sum(size)::float8 as size, sum(total)::float8 as total,
  sum(size ^ 2)::float8 as "sizeSquared", sum(total ^ 2)::float8 as "totalSquared", sum(size * total)::float8 as product`;

/** Ranges of ids, and how many to read of each: all, or else the same part of each hour, so that no hour weighs more. */
function rangesOf({ objectives, hours }: Totals, firstHour: number) {
  const idAt = (hour: number) => `obj_${ulidTimeOf(hour * HOUR_MS)}`;
  if (objectives <= MOST_OBJECTIVES) return [{ first: idAt(firstHour), last: 'obj_~', most: MOST_OBJECTIVES }];
  const part = MOST_OBJECTIVES / objectives;
  return hours.map(([hour, count]) => ({ first: idAt(hour), last: idAt(hour + 1), most: Math.ceil(count * part) }));
}

/** Of the objectives that have come to an answer or a failure. Trying a variation in the playground is no traffic. */
export async function resultsOf(sql: Sql, totals: Totals, firstHour: number) {
  const rows = await sql<(Moments & { measure: 'answered' | 'cents' })[]>`
    with users as (
      select count(*) as size, count(*) filter (where outcome = 'answered' and unknown_writes = 0) as answered,
        sum(total_cost_cents) as cents
      from json_to_recordset(${JSON.stringify(rangesOf(totals, firstHour))}::text::json) as r(first text, last text, most int),
        lateral (
          select id, subject_id, outcome, unknown_writes, total_cost_cents, labels from objectives
          where variation_id = ${totals.variationId} and not is_replay and id >= r.first and id < r.last
          order by id limit r.most) o
      where outcome in ('answered', 'answered_with_errors', 'failed') and not labels @> '{"source": "playground"}'
      group by coalesce(subject_id, id))
    select measure, ${momentsOf(sql)}
    from users, lateral (values ('answered', answered::float8), ('cents', cents)) as m(measure, total)
    group by 1`;
  const of = (measure: string) => rows.find((row) => row.measure === measure);
  return { answered: of('answered'), cents: of('cents') };
}

/** Scores as values from 0 to 1. An objective counts once, however often it was rated. */
export const ratingsOf = (sql: Sql, agent: AgentRow, firstHour: number) => sql<(Moments & { variationId: string })[]>`
  select variation_id as "variationId", ${momentsOf(sql)}
  from (
    select variation_id, 1 as size, (1 + avg(score)) / 2 as total
    from (
      select variation_id, objective_id, score from feedback
      where agent_id = ${agent.id} and id >= ${`objfb_${ulidTimeOf(firstHour * HOUR_MS)}`}
      order by id desc limit ${MOST_RATINGS}) latest
    group by variation_id, objective_id) rated
  group by 1`;
