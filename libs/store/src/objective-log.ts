import { parseJson, stringifyJson, stringifyQuotingExact } from '@cadenya/contract/json';
import type { Entry, LoopState } from '@cadenya/loop';
import type { PendingQuery, Row, Sql } from 'postgres';
import { auditOf } from './audited-appends';
import { Batcher } from './batcher';
import { connect, type DatabaseAddress } from './database';
import { type SettledWrite, settlingOf } from './open-write-rows';
import { withRetries } from './retries';
import type { NewAuditEvent, objectives } from './schema';

export type ObjectiveRow = typeof objectives.$inferSelect;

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

export interface Append {
  objectiveId: string;
  /** Not empty. They are written only if the log ends just before the first. */
  entries: Entry[];
  /** The state after the entries. */
  state: Pick<LoopState, 'sequence' | 'state' | 'stateMessage' | 'totals' | 'windows' | 'output'>;
  outbox?: Outgoing[];
  /** Committed with the entries, or not at all. */
  audit?: NewAuditEvent;
  settled?: SettledWrite[];
  lease: LeaseChange;
  /** The entries give up on a sub-agent, which must hear of it. A sub-agent's own entries are always news. */
  abandonsChild?: boolean;
  /** Replaces the objective's secrets. Null deletes them. */
  sealedSecrets?: Buffer | null;
}

export interface Verdict {
  committed: boolean;
  /** Who holds the turn now. */
  lease: string | null;
  /** The workspace's configuration revision. */
  revision: number;
}

export interface NewObjective {
  row: ObjectiveRow;
  entries: Entry[];
  outbox?: Outgoing[];
}

/** Sends entries as one text, split again in SQL: JSON has no raw control character, so this needs no escaping. */
const entriesText = (batch: { entries: Entry[] }[]) =>
  batch.map(({ entries }) => entries.map((entry) => stringifyJson(entry)).join('\n')).join('\f');

/** The append-only logs of all objectives. These statements are the hot path, so they are written by hand. */
export class ObjectiveLog {
  readonly sql: Sql;
  private readonly appends = new Batcher<Append, Verdict | undefined>(
    ({ objectiveId }) => objectiveId,
    (batch) => this.writeAppends(batch),
  );
  private readonly creations = new Batcher<NewObjective, boolean>(
    ({ row }) => row.id,
    (batch) => this.writeCreations(batch),
  );

  constructor(
    address: DatabaseAddress | Sql,
    private readonly leaseSeconds: number,
  ) {
    this.sql = typeof address === 'function' ? address : connect(address, 6);
  }

  /** False if its external id or idempotency key is taken. With a `lease` the turn is held from the start; else it is due. */
  async create(objective: NewObjective): Promise<boolean> {
    const { result, retried } = await withRetries(() => this.creations.add(objective));
    return result || (retried && (await this.holds(objective.row.id, objective.entries[0]!)));
  }

  /** Appends on the condition that nobody else has, and that a runner's lease is still its own. */
  async append(append: Append): Promise<Verdict> {
    const { result } = await withRetries(() => this.appends.add(append), append.lease.op !== 'wake');
    if (result) return result;
    // An attempt whose answer was lost may have been committed, so the first entry's id is looked up.
    const { result: rows } = await withRetries(
      () => this.sql<{ lease: string | null; revision: number }[]>`
        select o.lease, w.revision from objectives o join workspaces w on w.id = o.workspace_id
        where o.id = ${append.objectiveId}`,
    );
    const committed = await this.holds(append.objectiveId, append.entries[0]!);
    return { committed, lease: rows[0]?.lease ?? null, revision: rows[0]?.revision ?? 0 };
  }

  /** Entries after a position, oldest first. */
  async read(objectiveId: string, after = 0, limit = 2 ** 31 - 1): Promise<Entry[]> {
    const { result } = await withRetries(
      () => this.sql<{ entry: string }[]>`
        select entry from objective_log where objective_id = ${objectiveId} and position > ${after}
        order by position limit ${limit}`,
    );
    return result.map(({ entry }) => parseJson(entry) as Entry);
  }

  /** Entries before a position, newest first. */
  async readBack(objectiveId: string, before: number, limit: number): Promise<Entry[]> {
    const rows = await this.sql<{ entry: string }[]>`
      select entry from objective_log where objective_id = ${objectiveId} and position < ${before}
      order by position desc limit ${limit}`;
    return rows.map(({ entry }) => parseJson(entry) as Entry);
  }

  /** The last position of each log that exists. */
  async heads(objectiveIds: string[]): Promise<Map<string, number>> {
    const rows = await this.sql<{ id: string; position: number }[]>`
      select id, position from objectives where id = any(${objectiveIds}::text[])`;
    return new Map(rows.map(({ id, position }) => [id, position]));
  }

  async close(): Promise<void> {
    await this.sql.end({ timeout: 5 });
  }

  private async holds(objectiveId: string, entry: Entry): Promise<boolean> {
    const [stored] = await this.read(objectiveId, entry.position - 1, 1);
    return stored?.id === entry.id;
  }

  /** The part of a statement that fills the outbox for the objectives in `source`. With no webhook there is none. */
  private outboxOf(source: 'created' | 'moved', batch: { objectiveId: string; outbox?: Outgoing[] }[]) {
    const rows = batch.flatMap(({ objectiveId, outbox = [] }) => outbox.map((one) => ({ ...one, objectiveId })));
    if (rows.length === 0) return this.sql``;
    return this.sql`, posted as (
      insert into webhook_deliveries (id, event_type, objective_id, account_id, workspace_id, profile_id, labels, agent_id)
      select d.id, d."eventType", o.id, o.account_id, o.workspace_id, o.profile_id, o.labels, o.agent_id
      from json_to_recordset(${JSON.stringify(rows)}::text::json) as d(id text, "eventType" text, "objectiveId" text)
      join ${this.sql(source)} o on o.id = d."objectiveId"
    )`;
  }

  /** A plan is kept for as long as its connection, and a join planned while the table was small would go on scanning it. */
  private async joinedByKey<T extends Row[]>(statement: PendingQuery<T>): Promise<T> {
    const settings = this.sql`
      select set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
        set_config('enable_mergejoin', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`;
    return (await this.sql.batch([settings, statement]))[1];
  }

  private async writeCreations(batch: NewObjective[]): Promise<boolean[]> {
    const rows = batch.map(({ row }) => ({
      ...row,
      setup: stringifyQuotingExact(row.setup),
      sealedSecrets: row.sealedSecrets?.toString('hex'),
    }));
    const logs = batch.map(({ row, entries, outbox }) => ({ objectiveId: row.id, entries, outbox }));
    const created = await this.sql<{ id: string }[]>`
      with wanted as (
        select * from rows from (
          json_to_recordset(${JSON.stringify(rows)}::text::json) as (id text, "accountId" text,
            "workspaceId" text, "profileId" text, "externalId" text, labels jsonb, "createdAt" timestamptz,
            "agentId" text, "snapshotId" text, setup text, "sealedSecrets" text, position int, state text,
            "totalEvents" int, lease text, "tenantId" text, "subjectId" text, "widgetId" text, "widgetSessionId" text,
            "scheduleId" text, "parentId" text, "inStepAt" int, "idempotencyKeyHash" text),
          string_to_table(${entriesText(batch)}, e'\\f')
        )
      ), created as (
        insert into objectives (id, account_id, workspace_id, profile_id, external_id, labels, created_at, agent_id,
          snapshot_id, setup, sealed_secrets, tenant_id, subject_id, widget_id, widget_session_id, position, state,
          schedule_id, parent_id, in_step_at, idempotency_key_hash, total_events, lease, due_at)
        select id, "accountId", "workspaceId", "profileId", "externalId", labels, "createdAt", "agentId",
          "snapshotId", setup, decode("sealedSecrets", 'hex'), "tenantId", "subjectId", "widgetId", "widgetSessionId",
          position, state, "scheduleId", "parentId", "inStepAt", "idempotencyKeyHash", "totalEvents", lease,
          now() + make_interval(secs => case when lease is null then 0 else ${this.leaseSeconds}::float end)
        from wanted on conflict do nothing
        returning id, account_id, workspace_id, profile_id, labels, agent_id
      ), written as (
        insert into objective_log (objective_id, position, entry)
        select id, n, entry from wanted w, string_to_table(w.string_to_table, e'\\n') with ordinality as e(entry, n)
        where id in (select id from created)
      ) ${this.outboxOf('created', logs)}
      select id from created`;
    const made = new Set(created.map(({ id }) => id));
    return batch.map(({ row }) => made.has(row.id));
  }

  private async writeAppends(batch: Append[]): Promise<(Verdict | undefined)[]> {
    const wanted = batch.map(({ objectiveId, entries, state, lease, abandonsChild, sealedSecrets }) => ({
      id: objectiveId,
      after: entries[0]!.position - 1,
      position: entries.at(-1)!.position,
      sequence: state.sequence,
      state: state.state,
      message: state.stateMessage,
      ...state.totals,
      windows: state.windows.length,
      windowId: state.windows.at(-1)!.id,
      output: state.state === 'OBJECTIVE_STATE_FINALIZED' && state.output ? stringifyJson(state.output) : undefined,
      ...lease,
      abandonsChild,
      secrets: sealedSecrets === null ? '' : sealedSecrets?.toString('hex'),
    }));
    const lone = batch.length === 1 ? batch[0]!.objectiveId : undefined;
    const statement = this.sql<{ id: string; lease: string | null; revision: number }[]>`
      with moved as (
        update objectives o set
          position = w.position, total_events = w.sequence, state = w.state, state_message = w.message,
          total_tool_calls = w."toolCalls", total_model_calls = w."modelCalls",
          total_input_tokens = w."inputTokens", total_output_tokens = w."outputTokens",
          total_cost_cents = w."costCents", total_windows = w.windows, window_id = w."windowId", output = w.output,
          last_active_at = case when w.op = 'wake' or w.secrets = '' then now() else o.last_active_at end,
          sealed_secrets = case when w.secrets is null then o.sealed_secrets else decode(nullif(w.secrets, ''), 'hex') end,
          in_step_at = coalesce(o.in_step_at, case when o.parent_id is not null or w."abandonsChild" then w.after end),
          takeovers = case when w.op = 'release' or w."modelCalls" > o.total_model_calls then 0 else o.takeovers end,
          lease = case when w.op = 'release' then null else coalesce(o.lease, w.token) end,
          due_at = case
            when w.op = 'release' then w."dueAt"
            when o.lease is not null then o.due_at
            when w.token is null then now()
            else now() + make_interval(secs => ${this.leaseSeconds}::float)
          end
        from rows from (
          json_to_recordset(${JSON.stringify(wanted)}::text::json) as (id text, after int, position int,
            sequence int, state text, message text, "toolCalls" int, "modelCalls" int, "inputTokens" bigint,
            "outputTokens" bigint, "costCents" float, windows int, "windowId" text, output text,
            op text, token text, "dueAt" timestamptz, "abandonsChild" boolean, secrets text),
          string_to_table(${entriesText(batch)}, e'\\f')
        ) w
        where o.id = ${lone ?? this.sql`w.id`} and o.position = w.after and (w.op = 'wake' or o.lease = w.token)
        returning o.id, o.lease, o.account_id, o.workspace_id, o.profile_id, o.labels, o.agent_id,
          w.after, w.string_to_table as entries
      ), written as (
        insert into objective_log (objective_id, position, entry)
        select id, after + n, entry from moved, string_to_table(entries, e'\\n') with ordinality as e(entry, n)
      ) ${this.outboxOf('moved', batch)} ${auditOf(this.sql, batch)} ${settlingOf(this.sql, batch)}
      select id, lease, (select revision from workspaces where id = workspace_id) as revision from moved`;
    const moved = await (lone ? statement : this.joinedByKey(statement));
    const verdicts = new Map(moved.map(({ id, lease, revision }) => [id, { committed: true, lease, revision }]));
    return batch.map(({ objectiveId }) => verdicts.get(objectiveId));
  }
}
