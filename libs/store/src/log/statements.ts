// The two statements that write logs. They are the hot path, so they are written by hand, and each takes a batch.
import { stringifyQuotingExact } from '@cadenya/contract/json';
import { type Entry, type LoopState, abandonedIn, concernsParent, incrementsOf } from '@cadenya/loop';
import type { PendingQuery, Row, Sql } from 'postgres';
import { settlingOf } from '../open-write-rows';
import type { NewAuditEvent, ObjectiveRow } from '../schema';
import { auditOf } from './audited-appends';
import { HEAD_RECORD, SET_HEAD, headOf } from './head';
import { pack } from './pack';
import { countingOf } from './totals';

/** What an append does to the lease. */
export type LeaseChange =
  /** The runner goes on. */
  | { op: 'keep'; token: string }
  /** The runner lets go. `dueAt` is when one is wanted again, if ever. */
  | { op: 'release'; token: string; dueAt?: Date }
  /** Anyone else. Unless a runner holds the turn, it becomes due, or is taken with `token` if one is given. */
  | { op: 'wake'; token?: string };

/** A webhook delivery, which is committed with its event. */
export interface Outgoing {
  id: string;
  eventType: string;
}

/** More that the commit of some entries writes, once they are written. If it throws, nothing is committed. */
export type Alongside = (tx: Sql, objectiveId: string) => Promise<void>;

export interface NewObjective {
  objective: ObjectiveRow;
  /** Not empty. */
  entries: Entry[];
  /** The state after the entries. */
  state: LoopState;
  outbox?: Outgoing[];
  alongside?: Alongside;
}

/** Its entries are written only if the log ends just before the first. */
export interface Append extends NewObjective {
  lease: LeaseChange;
  /** Committed with the entries, or not at all. */
  audit?: NewAuditEvent[];
  /** Replaces the objective's secrets. Null deletes them. */
  sealedSecrets?: Buffer | null;
}

/** With its entries in their stored form. They are packed a batch at a time, which keeps zlib's tables in the cache. */
export type Encoded<T> = T & { stored: unknown };

export interface Moved {
  id: string;
  lease: string | null;
  revision: number;
}

/** Whether the objective's parent or a child of it must hear of these entries. */
export const needsRelay = ({ objective, entries, state }: NewObjective) =>
  abandonedIn(entries).length > 0 || (objective.parentId !== null && concernsParent(entries, state));

/** A batch's commits travel as one parameter, and each record says where its own is. */
export function sliced<T, R>(batch: T[], packedOf: (item: T) => Buffer, recordOf: (item: T) => R) {
  const packed = batch.map(packedOf);
  let end = 1;
  const records = batch.map((item, index) => {
    const [start, length] = [end, packed[index]!.length];
    end += length;
    return Object.assign(recordOf(item) as R & object, { start, length });
  });
  return { records: JSON.stringify(records), bytes: Buffer.concat(packed) };
}

const packStored = ({ stored }: { stored: unknown }) => pack(stored);

export const countedIn = (batch: NewObjective[]) =>
  batch.map(({ objective, entries, state }) => ({
    objective,
    increments: objective.isReplay ? [] : incrementsOf(entries, state, objective.createdAt.getTime()),
  }));

/** The part of a statement that fills the outbox for the objectives in `source`. With no webhook there is none. */
function outboxOf(sql: Sql, source: string, batch: NewObjective[]) {
  const rows = batch.flatMap(({ objective, outbox = [] }) =>
    outbox.map((one) => ({ ...one, objectiveId: objective.id })),
  );
  if (rows.length === 0) return sql``;
  return sql`, posted as (
    insert into webhook_deliveries (id, event_type, objective_id, account_id, workspace_id, profile_id, labels, agent_id)
    select d.id, d."eventType", o.id, o.account_id, o.workspace_id, o.profile_id, o.labels, o.agent_id
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as d(id text, "eventType" text, "objectiveId" text)
    join ${sql(source)} o on o.id = d."objectiveId"
  )`;
}

/** A plan is kept for as long as its connection, and a join planned while the table was small would go on scanning it. */
async function joinedByKey<T extends Row[]>(sql: Sql, statement: PendingQuery<T>): Promise<T> {
  const settings = sql`
    select set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
      set_config('enable_mergejoin', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`;
  return (await sql.batch([settings, statement]))[1];
}

/** Gives those that were made. One with a lease holds its turn from the start, and any other is due. */
export function writeCreations(sql: Sql, batch: Encoded<NewObjective>[], leaseSeconds: number) {
  const { records, bytes } = sliced(batch, packStored, ({ objective }) => ({
    ...objective,
    setup: stringifyQuotingExact(objective.setup),
    sealedSecrets: objective.sealedSecrets?.toString('hex'),
  }));
  return sql<{ id: string }[]>`
    with wanted as (
      select * from json_to_recordset(${records}::text::json) as w(id text, "accountId" text, "workspaceId" text,
        "profileId" text, "externalId" text, labels jsonb, "createdAt" timestamptz, "agentId" text, "variationId" text,
        "snapshotId" text, setup text, "sealedSecrets" text, position int, state text, "totalEvents" int,
        "lastMessagePosition" int, lease text, "tenantId" text, "subjectId" text, "widgetId" text,
        "widgetSessionId" text, "scheduleId" text, "parentId" text, "relayFrom" int, "idempotencyKeyHash" text,
        "isReplay" boolean, start int, length int)
    ), created as (
      insert into objectives (id, account_id, workspace_id, profile_id, external_id, labels, created_at, agent_id,
        variation_id, snapshot_id, setup, sealed_secrets, tenant_id, subject_id, widget_id, widget_session_id, position,
        state, schedule_id, parent_id, relay_from, idempotency_key_hash, total_events, last_message_position, is_replay,
        lease, due_at)
      select id, "accountId", "workspaceId", "profileId", "externalId", labels, "createdAt", "agentId", "variationId",
        "snapshotId", setup, decode("sealedSecrets", 'hex'), "tenantId", "subjectId", "widgetId", "widgetSessionId",
        position, state, "scheduleId", "parentId", "relayFrom", "idempotencyKeyHash", "totalEvents",
        "lastMessagePosition", "isReplay", lease,
        now() + make_interval(secs => case when lease is null then 0 else ${leaseSeconds}::float end)
      from wanted on conflict do nothing
      returning id, log_id, account_id, workspace_id, profile_id, labels, agent_id, variation_id
    ), written as (
      insert into log_commits (log_id, position, entries)
      select log_id, position, substring(${bytes}::bytea, start, length) from wanted join created using (id)
    ) ${countingOf(sql, 'created', countedIn(batch))} ${outboxOf(sql, 'created', batch)}
    select id from created`;
}

/** Gives those whose logs ended where they were expected to. */
export function writeAppends(sql: Sql, batch: Encoded<Append>[], leaseSeconds: number): PromiseLike<Moved[]> {
  const { records, bytes } = sliced(batch, packStored, (append) => {
    const { objective, entries, state, lease, sealedSecrets } = append;
    return Object.assign(headOf(objective, state), lease, {
      id: objective.id,
      after: entries[0]!.position - 1,
      needsRelay: needsRelay(append) || undefined,
      secrets: sealedSecrets === null ? '' : sealedSecrets?.toString('hex'),
    });
  });
  const lone = batch.length === 1 ? batch[0]!.objective.id : undefined;
  const statement = sql<Moved[]>`
    with moved as (
      update objectives o set ${sql.unsafe(SET_HEAD)},
        last_active_at = case when w.op = 'wake' or w.secrets = '' then now() else o.last_active_at end,
        sealed_secrets = case when w.secrets is null then o.sealed_secrets else decode(nullif(w.secrets, ''), 'hex') end,
        relay_from = coalesce(o.relay_from, case when w."needsRelay" then w.after end),
        takeovers = case when w.op = 'release' or w."totalModelCalls" > o.total_model_calls then 0 else o.takeovers end,
        lease = case when w.op = 'release' then null else coalesce(o.lease, w.token) end,
        due_at = case
          when w.op = 'release' then w."dueAt"
          when o.lease is not null then o.due_at
          when w.token is null then now()
          else now() + make_interval(secs => ${leaseSeconds}::float)
        end
      from json_to_recordset(${records}::text::json) as w(${sql.unsafe(HEAD_RECORD)}, id text, after int, op text,
        token text, "dueAt" timestamptz, "needsRelay" boolean, secrets text, start int, length int)
      where o.id = ${lone ?? sql`w.id`} and o.position = w.after and (w.op = 'wake' or o.lease = w.token)
      returning o.id, o.log_id, o.position, o.lease, o.account_id, o.workspace_id, o.profile_id, o.labels, o.agent_id,
        o.variation_id, w.start, w.length
    ), written as (
      insert into log_commits (log_id, position, entries)
      select log_id, position, substring(${bytes}::bytea, start, length) from moved
    ) ${countingOf(sql, 'moved', countedIn(batch))} ${outboxOf(sql, 'moved', batch)} ${auditOf(sql, batch)}
      ${settlingOf(sql, batch)}
    select id, lease, (select revision from workspaces where id = workspace_id) as revision from moved`;
  return lone ? statement : joinedByKey(sql, statement);
}
