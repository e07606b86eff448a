import { type Column, and, asc, eq, isNull, lte, or, sql } from 'drizzle-orm';
import type { Queries } from './database';
import { objectives } from './schema';

/** For thousands of ids. They go as one parameter, of which a statement can have only 65,535. */
export const isAmong = (column: Column, ids: string[]) => sql`${column} = any(${sql.param(ids)}::text[])`;

const after = (seconds: number) => sql`now() + make_interval(secs => ${seconds}::float)`;
const isDue = lte(objectives.dueAt, sql`now()`);

/** A workspace's live objectives, or its replays. They wait for a runner apart. */
export interface Lane {
  workspaceId: string;
  isReplay: boolean;
}

/** Lanes with an objective that wants a runner, or whose runner has gone silent. */
export const lanesWithDueWork = (db: Queries): Promise<Lane[]> =>
  db
    .selectDistinct({ workspaceId: objectives.workspaceId, isReplay: objectives.isReplay })
    .from(objectives)
    .where(isDue);

/**
 * Takes the turns of up to `limit` due objectives, longest waiting first. A database that has just started gives
 * runners a lease's time to find it again.
 */
export function claimDue(
  db: Queries,
  { workspaceId, isReplay }: Lane,
  limit: number,
  { leaseSeconds, mayTakeOver }: { leaseSeconds: number; mayTakeOver: boolean },
) {
  const isAbandoned = mayTakeOver ? sql`pg_postmaster_start_time() < ${after(-leaseSeconds)}` : undefined;
  const due = db
    .select({ id: objectives.id })
    .from(objectives)
    .where(
      and(
        eq(objectives.workspaceId, workspaceId),
        eq(objectives.isReplay, isReplay),
        isDue,
        or(isNull(objectives.lease), isAbandoned),
      ),
    )
    .orderBy(asc(objectives.dueAt))
    .limit(limit)
    .for('no key update', { skipLocked: true });
  return db
    .update(objectives)
    .set({
      lease: sql`gen_random_uuid()::text`,
      dueAt: after(leaseSeconds),
      takeovers: sql`${objectives.takeovers} + (${objectives.lease} is not null)::int`,
    })
    .where(sql`${objectives.id} = any(array(${due}))`)
    .returning();
}

/**
 * Extends leases, given as pairs of an objective's id and a token. Gives the head of the log for each token that
 * still holds. Rows are locked in id order, as appends lock them.
 */
export async function renewLeases(db: Queries, held: [id: string, token: string][], leaseSeconds: number) {
  const [ids, tokens] = [held.map(([id]) => id), held.map(([, token]) => token)];
  const mine = db
    .select({ id: objectives.id })
    .from(objectives)
    .where(and(isAmong(objectives.id, ids), isAmong(objectives.lease, tokens)))
    .orderBy(objectives.id)
    .for('no key update');
  const rows = await db
    .update(objectives)
    .set({ dueAt: after(leaseSeconds) })
    .where(sql`${objectives.id} = any(array(${mine}))`)
    .returning({ lease: objectives.lease, position: objectives.position });
  return new Map(rows.map(({ lease, position }) => [lease, position]));
}
