import type { CreateObjective, ListQuery, Objective, ObjectiveFilters } from '@cadenya/contract';
import { type Fact, type Idempotency, type LoopState, emptyState, fold, stateChanged } from '@cadenya/loop';
import {
  ObjectiveLog,
  type ObjectiveRow,
  type ReplaySetup,
  Sealer,
  isAmong,
  objectives,
  stillUnknown,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, eq } from 'drizzle-orm';
import { memoryFor } from '../../catalog/memory/cascade';
import { PinCheck, holdersOf } from '../../catalog/snapshots/pin-check';
import { Snapshots, type StoredSnapshot } from '../../catalog/snapshots/snapshots';
import { type Attached, Attacher } from '../../catalog/uploads/attacher';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { assertParties, partyRefsOf } from '../../identity/tenants/parties';
import { Widgets } from '../../identity/visitors/collections';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { alreadyExists } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { BuiltIns } from '../built-ins/built-ins';
import { Objectives } from '../log/collections';
import { LogCache } from '../log/log-cache';
import { openSecrets, sealSecrets } from '../log/objective-secrets';
import { presentObjective } from '../log/present';
import { Tails } from '../log/tails';
import { conditionsOf } from './filters';
import { positionOfKey, sendOnce } from './idempotency';
import { type NewRow, ObjectiveWriter, type Origin } from './objective-writer';
import { opensWith, searchLogs } from './search';
import { checkClientTools, setUp } from './set-up';
import { withUnpricedCalls } from './unpriced';

export type Starter = ConfigView & Pick<WorkspaceCaller, 'profileId' | 'visitorId'>;

/** What a widget's session gives a conversation that it begins. */
interface Visit {
  origin: Partial<Origin>;
  lentSecrets: string[];
}

interface Placing {
  id?: string;
  /** Asked only once the request is known to be sound, since it may make a tenant and a subject. */
  originOf: () => Partial<Origin> | Promise<Partial<Origin>>;
  episodicKey?: string;
  replay?: ReplaySetup;
}

const NO_ORIGIN: Origin = {
  tenantId: null,
  subjectId: null,
  widgetId: null,
  widgetSessionId: null,
  scheduleId: null,
  parentId: null,
};

export const newTurn = (state: LoopState, message: Omit<Fact<'userMessage'>, 'type'>): Fact[] => [
  { ...stateChanged(state, 'OBJECTIVE_STATE_PENDING'), by: message.by },
  { type: 'userMessage', ...message },
];

@Injectable()
export class ObjectivesService {
  constructor(
    private readonly attacher: Attacher,
    private readonly builtIns: BuiltIns,
    private readonly database: Database,
    private readonly log: ObjectiveLog,
    private readonly logs: LogCache,
    private readonly pins: PinCheck,
    private readonly sealer: Sealer,
    private readonly snapshots: Snapshots,
    private readonly tails: Tails,
    private readonly writer: ObjectiveWriter,
  ) {}

  async list(caller: WorkspaceCaller, query: ObjectiveFilters) {
    const { db } = this.database;
    const { query: text, inMessages, ...paging } = query;
    const conditions = await conditionsOf(db, caller, query);
    const pageOf = (position: ListQuery, ...more: SQL[]) =>
      Objectives.page(db, caller.workspaceId, { ...paging, ...position }, ...conditions, ...more);
    const page = await (text && inMessages
      ? searchLogs(this.log, pageOf, text, paging)
      : pageOf({}, ...(text ? [opensWith(text)] : [])));
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  async create(caller: WorkspaceCaller, body: CreateObjective, idempotency?: Idempotency): Promise<Objective> {
    const row = await sendOnce(
      idempotency,
      async () => (await this.start(caller, body, undefined, idempotency)).row,
      (repeated) => this.findStarted(caller, repeated),
    );
    return (await this.present([row]))[0]!;
  }

  /** Refused if an objective has this external id or idempotency key already. */
  async start(caller: Starter, body: CreateObjective, visit?: Visit, idempotency?: Idempotency) {
    const row = await this.prepare(caller, body, visit?.origin);
    // A session's pins were checked when it was minted.
    if (visit) row.setup.lentSecrets = visit.lentSecrets;
    else
      await this.pins.check(
        caller,
        holdersOf(row.agentId, body.variationId && row.variationId),
        row.setup.pinnedParameters,
        'pinned_parameters',
        row.setup.clientTools,
      );
    const started = await this.begin(caller, row, idempotency, await this.attacher.prepare(caller, body.attachments));
    if (!started) throw alreadyExists();
    return started;
  }

  /** The objective that was started under this key, in the state that it began in. */
  async findStarted({ workspaceId }: Starter, idempotency: Idempotency): Promise<ObjectiveRow | undefined> {
    const withKey = eq(objectives.idempotencyKeyHash, idempotency.keyHash);
    const [row] = await Objectives.all(this.database.db, workspaceId, withKey);
    if (!row || !positionOfKey((await this.tails.load(row)).state, idempotency)) return undefined;
    return { ...row, state: 'OBJECTIVE_STATE_PENDING', stateMessage: '', output: null, lastActiveAt: row.createdAt };
  }

  /** Checks all that an objective needs, and gives its row. `episodicKey` serves one with no key and no subject. */
  async prepare(
    caller: Starter,
    body: CreateObjective,
    origin?: Partial<Origin>,
    episodicKey?: string,
  ): Promise<NewRow> {
    const hasCascade = Boolean(body.memoryCascade?.length);
    let asserted: Promise<Partial<Origin>> | undefined;
    const originOf = async () => origin ?? (await (asserted ??= assertParties(this.database.db, caller, body)));
    const userOf = async () => (await originOf()).subjectId ?? null;
    const snapshot = await this.snapshots.choose(caller, body.agentId, body.variationId, hasCascade, userOf);
    return this.prepareOn(caller, snapshot, body, { originOf, episodicKey: origin?.subjectId ? '' : episodicKey });
  }

  /** The same, on a snapshot that has been chosen. */
  async prepareOn(
    caller: Starter,
    snapshot: StoredSnapshot,
    body: CreateObjective,
    { id = Objectives.newId(), originOf, episodicKey, replay }: Placing,
  ): Promise<NewRow> {
    const { accountId, workspaceId, profileId } = caller;
    const { db } = this.database;
    const setup = setUp(snapshot, body, replay);
    checkClientTools(
      setup.clientTools ?? [],
      (name) => this.builtIns.has(name) || this.builtIns.of(snapshot).has(name),
    );
    const row = {
      id,
      accountId,
      workspaceId,
      profileId,
      externalId: body.metadata?.externalId || null,
      labels: body.metadata?.labels ?? {},
      agentId: snapshot.agent.metadata.id,
      variationId: snapshot.variation.metadata.id,
      snapshotId: snapshot.id,
      setup,
      ...NO_ORIGIN,
      ...(await originOf()),
      sealedSecrets: sealSecrets(this.sealer, { id, sealedSecrets: null }, body.secrets) ?? null,
    };
    setup.memory = await memoryFor(db, snapshot, row, body, episodicKey);
    return row;
  }

  begin(view: ConfigView, row: NewRow, idempotency?: Idempotency, attached?: Attached) {
    const message = { text: row.setup.firstUserMessage, files: attached?.files, idempotency, by: row.profileId };
    return this.writer.create(view, row, newTurn(emptyState(), message), attached?.claim);
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Objective> {
    return (await this.present([await Objectives.get(this.database.db, workspaceId, id)], true))[0]!;
  }

  /** An objective with a state that may lack what is done with, unless that is not `enough`. */
  async loadState({ workspaceId }: WorkspaceCaller, id: string, isEnough?: (state: LoopState) => boolean) {
    const row = await Objectives.get(this.database.db, workspaceId, id);
    return { row, state: (await this.tails.load(row, isEnough)).state };
  }

  /** An objective with its whole log. */
  async load({ workspaceId }: WorkspaceCaller, id: string) {
    const row = await Objectives.get(this.database.db, workspaceId, id);
    const entries = await this.logs.read(row);
    return { row, entries, state: fold(entries) };
  }

  async present(rows: ObjectiveRow[], withInfo = false): Promise<Objective[]> {
    const infoOf = withInfo ? await this.infoOf(rows) : undefined;
    return Promise.all(
      rows.map(async (row) => {
        const secretNames = Object.keys(openSecrets(this.sealer, row));
        return presentObjective(row, await this.snapshots.get(row.snapshotId), secretNames, infoOf?.(row));
      }),
    );
  }

  private async infoOf(rows: ObjectiveRow[]) {
    const { db } = this.database;
    const widgetIds = rows.flatMap(({ widgetId }) => widgetId ?? []);
    const [makerOf, partiesOf, widgets, unknown, unpriced] = await Promise.all([
      makersOf(db, rows),
      partyRefsOf(db, rows),
      Widgets.byIds(db, widgetIds),
      this.countUnknownWrites(rows.filter(({ sharedWrites }) => sharedWrites)),
      withUnpricedCalls(db, this.snapshots, this.logs, rows),
    ]);
    return (row: ObjectiveRow) => ({
      ...partiesOf(row),
      widget: row.widgetId ? { id: row.widgetId, name: widgets.get(row.widgetId)?.name } : undefined,
      unknownWrites: unknown.find(({ id }) => id === row.id)?.count ?? row.unknownWrites,
      createdBy: makerOf(row),
      costUnknown: unpriced.includes(row) || undefined,
    });
  }

  /** In a tree, another member may have settled a write. */
  private async countUnknownWrites(rows: ObjectiveRow[]) {
    if (rows.length === 0) return [];
    const among = isAmong(
      objectives.id,
      rows.map(({ id }) => id),
    );
    return this.database.db.select({ id: objectives.id, count: stillUnknown }).from(objectives).where(among);
  }
}
