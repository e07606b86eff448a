import type {
  Agent,
  Callable,
  ClientTool,
  MemoryRef,
  Objective,
  ObjectiveState,
  ReplayOptions,
  Scenario,
  Schedule,
  Variation,
  WebhookDelivery,
} from '@cadenya/contract';
import type { JsonObject } from '@cadenya/contract/json';
import { type Allowance, type Outcome, TERMINAL, type TurnOutcome } from '@cadenya/loop';
import { sql } from 'drizzle-orm';
import {
  type AnyPgColumn,
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  pgTable,
  text,
  uniqueIndex,
} from 'drizzle-orm/pg-core';
import { workspaces } from './accounts';
import { byLabels, bytes, document, envelope, id, instant, owner, within } from './envelope';
import { subjects, tenants } from './tenants';

/** A sub-agent or a pool, as the tool that a model calls. */
export interface Delegate {
  name: string;
  description: string;
  parameters: JsonObject;
  callable: Extract<Callable, { type: 'agent' | 'agentPool' }>;
  members?: { name: string; agentId: string }[];
}

export interface Snapshot {
  agent: Agent;
  variation: Variation;
  /** With no `toolIds`, the whole set is assigned. */
  toolSets: { toolSetId: string; versionId: string; toolIds?: string[] }[];
  /** The versions of the sets whose tools its saved scripts call, by the sets' ids. */
  scriptSets?: Record<string, string>;
  delegates?: Delegate[];
  /** Its objectives bring memory layers of their own. */
  hasCascade?: true;
}

/** What objectives run with. Its id is a hash of its content, so objectives of one configuration share a row. */
export const snapshots = pgTable(
  'snapshots',
  { id: id().primaryKey(), workspaceId: owner(() => workspaces.id), content: document<Snapshot>().notNull() },
  (table) => [index('snapshots_by_workspace').on(table.workspaceId)],
);

export interface ObjectiveMemory {
  given: MemoryRef[];
  episodic: Objective['episodicMemory'];
  /** All that it sees, in the order of lookup. */
  cascade: MemoryRef[];
  /** What the system prompt says of it. */
  manifests: { skills: string; episodic: string };
}

/** How a replay runs. Its sub-agents have the same, and use its scenario. */
export interface ReplaySetup extends ReplayOptions, Pick<Scenario, 'date' | 'original' | 'listedTools'> {
  evaluationId?: string;
  maxCostCents?: number;
  /** Other objectives' files that it may read. */
  fileIds?: string[];
  /** It waits for more messages once the recorded ones are used. */
  staysOpen?: true;
  /** How much of its scenario its log held from the start, if that is more than the first message. */
  startsAt?: { userMessages: number; calls: number };
  /** For a sub-agent: the recorded calls that its tree had matched when it started. */
  matchedBefore?: number[];
}

/** What an objective was started with. */
export type ObjectiveSetup = Pick<
  Objective,
  'firstUserMessage' | 'pinnedParameters' | 'systemPromptData' | 'firstUserMessageData' | 'forkedFrom'
> & {
  /** Absent if it is the variation's template as it stands. A long one is `deflated` with that as the dictionary. */
  systemPrompt?: string | { deflated: string };
  /** The id of the first context window. */
  contextWindowId: string;
  clientTools?: ClientTool[];
  /** Its agent had a webhook, so its events go to the outbox. */
  hasWebhook?: true;
  /** The names of the secrets that widget sessions have brought, or that a fork's original had. No shared secret stands in for one. */
  lentSecrets?: string[];
  memory?: ObjectiveMemory;
  schedule?: Schedule;
  replay?: ReplaySetup;
  /** For a sub-agent: the call that it answers, the top of its tree, and its share of the tree's limits. */
  delegation?: { toolCallId: string; rootId: string; depth: number; allowance: Allowance };
};

/** An objective that has ended and is no sub-agent. A query must repeat this to use the index `objectives_ended`. */
export const hasEnded = ({ state, parentId }: Record<'state' | 'parentId', AnyPgColumn>) =>
  sql`${parentId} is null and ${state} in ${sql.raw(`('${[...TERMINAL].join("', '")}')`)}`;

/** The condition of the index `objectives_by_outcome`, which leaves out the many. A query must repeat it. */
export const isUnusual = ({ outcome }: Record<'outcome', AnyPgColumn>) =>
  sql`${outcome} not in ('running', 'answered')`;

/** Its last turn failed, and nobody has dismissed that. */
export const hasOpenFailure = (table: Record<'lastTurn' | 'isFailureDismissed', AnyPgColumn>) =>
  sql`(${table.lastTurn} in ('failed', 'stopped') and not ${table.isFailureDismissed})`;

/** The head of an objective's log, its lease, and projections that change in the same commit as the log. */
export const objectives = pgTable(
  'objectives',
  {
    ...envelope(),
    workspaceId: owner(() => workspaces.id),
    /** Stands for it in `log_commits`, where its id would take a tenth of the room. */
    logId: bigint({ mode: 'number' }).generatedByDefaultAsIdentity(),
    agentId: id().notNull(),
    variationId: id().notNull(),
    snapshotId: id().notNull(),
    setup: document<ObjectiveSetup>().notNull(),
    sealedSecrets: bytes(),
    tenantId: id().references(() => tenants.id, { onDelete: 'cascade' }),
    subjectId: id().references(() => subjects.id, { onDelete: 'cascade' }),
    widgetId: id(),
    widgetSessionId: id(),
    scheduleId: id(),
    parentId: id().references((): AnyPgColumn => objectives.id, { onDelete: 'cascade' }),
    /** Whether `setup` has a `replay`. */
    isReplay: boolean().notNull().default(false),
    /** Of the request that created it. */
    idempotencyKeyHash: text(),
    /** Set while the log holds news that its parent or a child has yet to get: a position before that news. */
    relayFrom: integer(),
    /** When anyone but a runner last wrote to it, or when it ended. */
    lastActiveAt: instant().notNull().defaultNow(),

    position: integer().notNull(),
    state: text().$type<ObjectiveState>().notNull(),
    stateMessage: text().notNull().default(''),
    totalEvents: integer().notNull(),
    totalToolCalls: integer().notNull().default(0),
    totalModelCalls: integer().notNull().default(0),
    totalInputTokens: bigint({ mode: 'number' }).notNull().default(0),
    totalOutputTokens: bigint({ mode: 'number' }).notNull().default(0),
    totalCostCents: doublePrecision().notNull().default(0),
    totalWindows: integer().notNull().default(1),
    /** The current context window, unless that is the first. */
    windowId: id(),
    /** As JSON text, since it may hold integers that a double would round. */
    output: text(),
    /** Null while a turn is under way. */
    lastTurn: text().$type<TurnOutcome>(),
    outcome: text().$type<Outcome>().notNull().default('running'),
    isFailureDismissed: boolean().notNull().default(false),
    /** It has had a failed tool call, a warning or an error. */
    hasErrors: boolean().notNull().default(false),
    /** The `toolHash` of each. Null for none. */
    calledTools: integer().array(),
    /** When a model last answered or a call last ended, in epoch milliseconds. */
    lastStepAt: bigint({ mode: 'number' }),
    lastMessagePosition: integer().notNull().default(0),
    /** The positions of the requests that wait. Null for none. */
    pendingApprovals: integer().array(),
    /** Writes whose outcome its log does not know, and the ids in `open_writes` of those that its tree shares. */
    unknownWrites: integer().notNull().default(0),
    sharedWrites: text().array(),

    /** The token of the runner that holds the turn. Each taking makes a new one, which fences the last. */
    lease: text(),
    /** When the lease runs out or, with no lease, when a runner is wanted. Null while there is nothing to do. */
    dueAt: instant(),
    /** Leases that ran out in a row. */
    takeovers: integer().notNull().default(0),
  },
  (table) => [
    // An update that changes an indexed column writes to every index. So none has a column that each append changes.
    index('objectives_by_parent').on(table.workspaceId, table.id),
    uniqueIndex('objectives_by_external_id')
      .on(table.workspaceId, table.externalId)
      .where(sql`${table.externalId} is not null`),
    byLabels('objectives', table),
    uniqueIndex('objectives_by_idempotency_key')
      .on(table.workspaceId, table.idempotencyKeyHash)
      .where(sql`${table.idempotencyKeyHash} is not null`),
    index('objectives_by_agent').on(table.agentId, table.id),
    index('objectives_by_variation')
      .on(table.variationId, table.id)
      .where(sql`not ${table.isReplay}`),
    index('objectives_by_profile').on(table.profileId, table.id),
    index('objectives_by_state').on(table.workspaceId, table.state, table.id),
    index('objectives_by_widget')
      .on(table.widgetId, table.id)
      .where(sql`${table.widgetId} is not null`),
    index('objectives_by_session')
      .on(table.widgetSessionId, table.id)
      .where(sql`${table.widgetSessionId} is not null`),
    index('objectives_by_visitor')
      .on(table.subjectId, table.widgetId, table.lastActiveAt, table.id)
      .where(sql`${table.widgetId} is not null`),
    index('objectives_by_tenant')
      .on(table.tenantId, table.id)
      .where(sql`${table.tenantId} is not null`),
    index('objectives_by_subject')
      .on(table.subjectId, table.id)
      .where(sql`${table.subjectId} is not null`),
    index('objectives_by_schedule')
      .on(table.scheduleId, table.id)
      .where(sql`${table.scheduleId} is not null`),
    index('objectives_children')
      .on(table.parentId, table.id)
      .where(sql`${table.parentId} is not null`),
    index('objectives_replays')
      .on(table.workspaceId, table.id)
      .where(sql`${table.isReplay}`),
    index('objectives_delegated')
      .on(table.id)
      .where(sql`${table.relayFrom} is not null`),
    index('objectives_awaiting_approval')
      .on(table.workspaceId, table.id)
      .where(sql`${table.pendingApprovals} is not null`),
    index('objectives_in_trouble')
      .on(table.workspaceId, table.id)
      .where(sql`${hasOpenFailure(table)} or ${table.unknownWrites} > 0`),
    index('objectives_by_outcome').on(table.workspaceId, table.outcome, table.id).where(isUnusual(table)),
    index('objectives_ended').on(table.lastActiveAt).where(hasEnded(table)),
    index('objectives_due')
      .on(table.dueAt, table.workspaceId)
      .where(sql`${table.dueAt} is not null`),
  ],
);

export type ObjectiveRow = Omit<typeof objectives.$inferSelect, 'logId'>;

/** What a replay plays, packed. It is a copy, so no edit of a case changes a replay that has begun. */
export const scenarios = pgTable('scenarios', {
  objectiveId: owner(() => objectives.id).primaryKey(),
  content: bytes().notNull(),
});

/** What belongs to an objective and is listed by its agent. */
const ofObjective = () => ({
  ...envelope(),
  workspaceId: id().notNull(),
  agentId: id().notNull(),
  objectiveId: owner(() => objectives.id),
});

export const feedback = pgTable(
  'feedback',
  { ...ofObjective(), variationId: id().notNull(), score: doublePrecision().notNull(), comment: text() },
  (table) => [
    ...within('feedback', table.objectiveId, table),
    byLabels('feedback', table),
    index('feedback_by_agent').on(table.agentId, table.id),
    index('feedback_by_sentiment').on(table.agentId, sql`sign(${table.score})`, table.id),
    index('feedback_by_variation').on(table.variationId, table.score),
  ],
);

type Delivery = WebhookDelivery['data'];

export type DeliveryAttempt = Pick<
  Delivery,
  | 'webhookUrl'
  | 'errorMessage'
  | 'httpStatusCode'
  | 'latencyMs'
  | 'lastAttemptAt'
  | 'responseHeaders'
  | 'responseContentLength'
>;

/** The outbox. A row is written in the commit of its event, and its id has the same ULID. */
export const webhookDeliveries = pgTable(
  'webhook_deliveries',
  {
    ...ofObjective(),
    eventType: text().$type<Delivery['eventType']>().notNull(),
    status: text().$type<Delivery['status']>().notNull().default('WEBHOOK_DELIVERY_STATUS_PENDING'),
    attemptCount: integer().notNull().default(0),
    lastAttempt: document<DeliveryAttempt>(),
    /** When to try next. Null once it is settled. */
    dueAt: instant().defaultNow(),
  },
  (table) => [
    byLabels('webhook_deliveries', table),
    index('webhook_deliveries_by_agent').on(table.agentId, table.id),
    index('webhook_deliveries_by_type').on(table.agentId, table.eventType, table.id),
    index('webhook_deliveries_by_objective').on(table.objectiveId, table.id),
    index('webhook_deliveries_due')
      .on(table.agentId, table.dueAt)
      .where(sql`${table.dueAt} is not null`),
  ],
);
