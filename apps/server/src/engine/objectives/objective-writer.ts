import type { SecretValues } from '@cadenya/contract';
import { type Fact, type LoopState, emptyState, opensTurn, stateChanged } from '@cadenya/loop';
import { type Alongside, type Lane, type ObjectiveRow, Sealer, headOf } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import type { Audited } from '../../platform/database/audited';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';
import { Objectives } from '../log/collections';
import { Draft } from '../log/draft';
import { Journal } from '../log/journal';
import { noteSecretNames, openSecrets, sealSecrets } from '../log/objective-secrets';
import { type Tail, Tails, extended } from '../log/tails';
import { type Slot, TurnSlots } from '../slots/turn-slots';
import { Toolboxes } from '../toolbox/toolboxes';

/** Whom an objective is for, and the widget, schedule or parent that it came from. */
export type Origin = Pick<
  ObjectiveRow,
  'tenantId' | 'subjectId' | 'widgetId' | 'widgetSessionId' | 'scheduleId' | 'parentId'
>;

export type NewRow = Pick<
  ObjectiveRow,
  | 'id'
  | 'accountId'
  | 'workspaceId'
  | 'profileId'
  | 'externalId'
  | 'labels'
  | 'agentId'
  | 'variationId'
  | 'snapshotId'
  | 'setup'
  | 'sealedSecrets'
> &
  Origin;

interface AppendOptions {
  secrets?: SecretValues;
  alongside?: Alongside;
  /** For a decision about a call or an action that may be long done with. See `Tails.load`. */
  isEnough?: (state: LoopState) => boolean;
}

/** A log as it was read. What is added to its draft is committed. */
export interface OpenLog {
  row: ObjectiveRow;
  draft: Draft;
  tail: Tail;
  secrets?: SecretValues;
  alongside?: Alongside;
}

/** Reads a log. Call it once for each. */
export type Open = (reference: string, options?: AppendOptions) => Promise<OpenLog>;

type Writer = Pick<ConfigView, 'workspaceId'> & Audited;

/** How everyone but a runner writes to a log. Each write wakes the objective, in this process if it has room. */
@Injectable()
export class ObjectiveWriter {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly tails: Tails,
    private readonly sealer: Sealer,
    private readonly toolboxes: Toolboxes,
    private readonly slots: TurnSlots,
  ) {}

  /** Undefined if the external id or the idempotency key is taken. */
  create(view: ConfigView, given: NewRow, facts: Fact[], alongside?: Alongside) {
    const isReplay = given.setup.replay !== undefined;
    return this.withSlots([{ workspaceId: view.workspaceId, isReplay }], async ([slot]) => {
      const draft = new Draft(emptyState()).add(...facts);
      const { entries, state } = draft;
      const opening = state.state;
      noteSecretNames(draft, Object.keys(openSecrets(this.sealer, given)));
      // Creating a child does not trigger the relay, so it starts PENDING.
      if (slot && !given.parentId && opening === 'OBJECTIVE_STATE_PENDING') this.beginIfReady(given, draft);
      const row: ObjectiveRow = {
        ...given,
        ...headOf(given, state),
        isReplay,
        createdAt: new Date(state.at),
        lastActiveAt: new Date(state.at),
        lease: slot?.token ?? null,
        dueAt: null,
        takeovers: 0,
        idempotencyKeyHash: [...state.keyedMessages.keys()][0] ?? null,
        relayFrom: given.parentId ? 0 : null,
      };
      if (!(await this.journal.create(row, draft, alongside))) return undefined;
      this.wake(row, { entries }, view.revision, slot);
      return { row: { ...row, state: opening }, entries };
    });
  }

  /**
   * Appends what `decide` makes of the objective's state, and gives those entries. If someone else appends first, it
   * decides again, so it always judges the state that its facts follow.
   */
  async append(
    view: Writer,
    reference: string,
    decide: (state: LoopState, row: ObjectiveRow) => Fact[],
    options?: AppendOptions,
  ) {
    const { log, entries } = await this.appendTogether(view, async (open) => {
      const opened = await open(reference, options);
      const { draft, row } = opened;
      return { log: opened, entries: [...draft.add(...decide(draft.state, row)).entries] };
    });
    return { row: log.row, entries, state: log.draft.state };
  }

  /** The same for any logs that `decide` opens, in one commit. */
  async appendTogether<T>(view: Writer, decide: (open: Open) => Promise<T>): Promise<T> {
    for (;;) {
      const logs: OpenLog[] = [];
      const outcome = await decide(async (reference, { secrets, alongside, isEnough } = {}) => {
        const row = await Objectives.get(this.database.db, view.workspaceId, reference);
        // Only as far as the row was read, so that the secrets are those of that position.
        const { tail, state } = await this.tails.load(row, isEnough);
        if (row.parentId && secrets?.length)
          throw wrongState('A sub-agent uses the secrets of the objective at the top of its tree. Set them there.');
        const log = { row, draft: new Draft(state), tail, secrets, alongside };
        logs.push(log);
        return log;
      });
      const changed = logs.filter(({ draft }) => draft.entries.length > 0);
      if (changed.length === 0 || (await this.commit(view, changed))) return outcome;
    }
  }

  /** Brings each log's row up to date. False if someone else has appended first. */
  private commit(view: Writer, logs: OpenLog[]): Promise<boolean> {
    const lanes = logs.map(({ row }) => row);
    return this.withSlots(lanes, async (slots) => {
      const changes = logs.map(({ row, draft, secrets, alongside }, at) => {
        noteSecretNames(draft, secrets?.map(({ name }) => name) ?? []);
        const audit = view.audit?.ofAppend(row, draft.entries);
        if (slots[at] && row.lease === null && draft.entries.some(opensTurn)) this.beginIfReady(row, draft);
        const lease = { op: 'wake', token: slots[at]?.token } as const;
        return { objective: row, draft, lease, secrets: sealSecrets(this.sealer, row, secrets), audit, alongside };
      });
      const verdicts = await this.journal.appendTogether(changes);
      if (!verdicts.every(({ committed }) => committed)) return false;
      for (const [at, log] of logs.entries()) {
        const { lease, revision } = verdicts[at]!;
        log.row = { ...log.row, sealedSecrets: changes[at]!.secrets ?? log.row.sealedSecrets, lease };
        this.wake(log.row, extended(log.tail, log.draft.entries), revision, slots[at]);
      }
      return true;
    });
  }

  /** Saves the runner's first commit, where it is known that the tools will load. */
  private beginIfReady({ snapshotId, setup }: NewRow, draft: Draft): void {
    if (this.toolboxes.isReady(snapshotId, setup)) draft.add(stateChanged(draft.state, 'OBJECTIVE_STATE_RUNNING'));
  }

  private wake(row: ObjectiveRow, tail: Tail, revision: number, slot: Slot | undefined): void {
    if (row.lease === slot?.token) slot.run({ row, tail, revision });
    else if (row.lease === null) this.slots.enqueue(row);
  }

  private async withSlots<T>(lanes: Lane[], write: (slots: (Slot | undefined)[]) => Promise<T>): Promise<T> {
    const slots = lanes.map((lane) => this.slots.reserve(lane));
    try {
      return await write(slots);
    } finally {
      for (const slot of slots) slot?.releaseIfUnused();
    }
  }
}
