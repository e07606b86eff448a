import { randomUUID } from 'node:crypto';
import { type Lane, type ObjectiveRow, claimDue, workspaces } from '@cadenya/store';
import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { eq } from 'drizzle-orm';
import { Subject } from 'rxjs';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';
import { TURNS } from '../../platform/queues/queues';
import { Settings } from '../../platform/settings/settings';
import type { Tail } from '../log/tails';
import { TakeoverGuard } from './takeover-guard';

const CLAIM_SIZE = 64;
const SPARE_SHARE = 0.1;
/** A replay gets a slot only while less than this share of the room is in use. */
const REPLAY_SHARE = 0.25;
/** So that a steady load does not stop them for good, one at a time may fill the room this far. */
const LONE_REPLAY_SHARE = 0.75;

/** An objective whose lease this process has just taken. */
interface Leased {
  row: ObjectiveRow;
  revision: number;
  /** If it is in hand. */
  tail?: Tail;
}

/** A turn for the runner, which calls `release` when it is over. */
export interface TakenTurn extends Leased {
  release(): void;
}

/** Room for one turn, held while the lease is asked for. */
export interface Slot {
  token: string;
  run(leased: Leased): void;
  releaseIfUnused(): void;
}

/** How many turns this process takes on, and whose. What it has no room for is queued. */
@Injectable()
export class TurnSlots {
  private readonly started = new Subject<TakenTurn>();
  /** The turns to run. No slot is given out until a runner subscribes, as it does in a worker. */
  readonly taken = this.started.asObservable();

  private readonly slotsOf = new Map<string, number>();
  private slots = 0;
  /** Workspaces that had due work when there was no room, longest waiting first. */
  private readonly backlog = new Set<string>();
  /** The same, for replays. */
  private readonly replayBacklog = new Set<string>();
  private replays = 0;
  private closed = false;
  readonly takeovers: TakeoverGuard;

  constructor(
    @InjectQueue(TURNS) private readonly queue: Queue,
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {
    this.takeovers = new TakeoverGuard(settings.env.CADENYA_LEASE_SECONDS * 1000);
    queue.on('error', (error) => logger.warn('the queue is unreachable', error));
  }

  /** Undefined if this process has no runner, or is full, or has its fill of this workspace. */
  reserve({ workspaceId, isReplay }: Lane): Slot | undefined {
    const lane = { workspaceId, isReplay };
    if (isReplay && !this.isQuiet(workspaceId)) return undefined;
    if (this.closed || !this.started.observed || !this.hasRoomFor(workspaceId)) return undefined;
    this.count(lane, 1);
    let used = false;
    return {
      token: randomUUID(),
      releaseIfUnused: () => used || this.count(lane, -1),
      run: (leased) => {
        used = true;
        this.started.next({
          ...leased,
          release: () => {
            this.count(lane, -1);
            this.takeFromBacklog();
          },
        });
      },
    };
  }

  /** Tells the workers that a workspace has due work. If the job is lost, the sweeper says so again. */
  enqueue({ workspaceId, isReplay }: Lane): void {
    this.queue
      .add('wake', { workspaceId, isReplay })
      .catch((error: unknown) => this.logger.warn('a wake-up was not queued', error));
  }

  /** Takes as many of a workspace's due turns as there is room for. */
  async claim(lane: Lane): Promise<void> {
    const { workspaceId } = lane;
    const slots = Array.from({ length: CLAIM_SIZE }, () => this.reserve(lane)).filter((slot) => slot !== undefined);
    try {
      const { db } = this.database;
      const terms = {
        leaseSeconds: this.settings.env.CADENYA_LEASE_SECONDS,
        mayTakeOver: this.takeovers.mayTakeOver(),
      };
      const rows = slots.length > 0 ? await claimDue(db, lane, slots.length, terms) : [];
      const [workspace] =
        rows.length > 0 ? await db.select().from(workspaces).where(eq(workspaces.id, workspaceId)) : [];
      rows.forEach((row, index) => slots[index]!.run({ row, revision: workspace!.revision }));
      if (rows.length === CLAIM_SIZE) this.enqueue(lane);
      else if (rows.length === slots.length) (lane.isReplay ? this.replayBacklog : this.backlog).add(workspaceId);
    } finally {
      for (const slot of slots) slot.releaseIfUnused();
    }
  }

  /** Gives out no more slots. One that is already reserved may still be run. */
  close(): void {
    this.closed = true;
  }

  private heldBy(workspaceId: string): number {
    return this.slotsOf.get(workspaceId) ?? 0;
  }

  /** The last of the room is kept for workspaces that hold little, so no number of floods shuts a newcomer out. */
  private hasRoomFor(workspaceId: string): boolean {
    const { CADENYA_MAX_TURNS, CADENYA_MAX_TURNS_PER_WORKSPACE } = this.settings.env;
    const [held, free] = [this.heldBy(workspaceId), CADENYA_MAX_TURNS - this.slots];
    return held < CADENYA_MAX_TURNS_PER_WORKSPACE && (free > CADENYA_MAX_TURNS * SPARE_SHARE || held < free);
  }

  private isQuiet(workspaceId: string): boolean {
    const { CADENYA_MAX_TURNS, CADENYA_MAX_TURNS_PER_WORKSPACE } = this.settings.env;
    const fits = (used: number, room: number) =>
      used < room * REPLAY_SHARE || (this.replays === 0 && used + 1 <= room * LONE_REPLAY_SHARE);
    return fits(this.slots, CADENYA_MAX_TURNS) && fits(this.heldBy(workspaceId), CADENYA_MAX_TURNS_PER_WORKSPACE);
  }

  /** A freed slot goes to the waiting workspace that holds the fewest, and to a replay only if no other turn can have it. */
  private takeFromBacklog(): void {
    for (const [isReplay, backlog] of [
      [false, this.backlog],
      [true, this.replayBacklog],
    ] as const) {
      const [workspaceId] = [...backlog].toSorted((a, b) => this.heldBy(a) - this.heldBy(b));
      if (!workspaceId || !this.hasRoomFor(workspaceId)) continue;
      backlog.delete(workspaceId);
      this.claim({ workspaceId, isReplay }).catch((error: unknown) =>
        this.logger.warn('due turns were not claimed', error),
      );
      return;
    }
  }

  private count({ workspaceId, isReplay }: Lane, change: 1 | -1): void {
    if (isReplay) this.replays += change;
    const held = this.heldBy(workspaceId) + change;
    this.slots += change;
    if (held > 0) this.slotsOf.set(workspaceId, held);
    else this.slotsOf.delete(workspaceId);
  }
}
