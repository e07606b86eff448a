import { ObjectiveLog, type ObjectiveRow } from '@cadenya/store';
import { FairSlots } from '@cadenya/tools';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { type Access, AccessWatch } from '../../identity/access/access-watch';
import { ApiError } from '../../platform/http/api-error';
import type { EventStream } from '../../platform/http/event-stream';
import { Feed } from '../feed/feed';
import { type FollowOptions, Follower } from './follower';

const PING_MS = 15_000;

/** A connection is cut after this long, so that none outlasts its access on a process that cannot check it. */
const LIFETIME_MS = 600_000;

const STREAMS_PER_PROCESS = 50_000;
const STREAMS_PER_OBJECTIVE = 256;

/** All the open event streams of this process, which share one timer. */
@Injectable()
export class Streams implements BeforeApplicationShutdown {
  private readonly followers = new Set<Follower>();
  private readonly slots = new FairSlots(STREAMS_PER_PROCESS);
  private readonly counts = new Map<string, number>();
  private readonly pinger = setInterval(() => void this.ping(), PING_MS).unref();
  private closing = false;

  constructor(
    private readonly access: AccessWatch,
    private readonly feed: Feed,
    private readonly log: ObjectiveLog,
  ) {}

  /** Call before a stream is opened, while a refusal can still be an ordinary answer. */
  checkRoom(workspaceId: string, objectiveId = ''): void {
    if ((this.counts.get(objectiveId) ?? 0) >= STREAMS_PER_OBJECTIVE)
      throw new ApiError(
        'resource_exhausted',
        `This objective already has ${STREAMS_PER_OBJECTIVE} streams open. Close one.`,
      );
    if (!this.slots.hasRoomFor(workspaceId))
      throw new ApiError(
        'resource_exhausted',
        "This server has no room for more of the workspace's streams. Close some, or try again later.",
      );
  }

  /** The stream is cut when `access` ends, and the client learns why when it reconnects. */
  follow(stream: EventStream, access: Access, objective: ObjectiveRow, options: FollowOptions): void {
    const release = this.closing ? undefined : this.slots.tryTake(objective.workspaceId);
    if (!release) return stream.abort();
    this.count(objective.id, 1);
    const follower = new Follower(stream, objective, options, this.log);
    const stopListening = this.feed.listen(objective.id, follower);
    const stopWatching = this.access.watch(access, () => stream.abort());
    this.followers.add(follower);
    stream.onClose(() => {
      release();
      this.count(objective.id, -1);
      stopListening();
      stopWatching();
      this.followers.delete(follower);
    });
    follower.start();
    const written = options.rejoinsReply ? this.feed.writtenSoFar(objective.id) : undefined;
    // If that reply has ended, an event after the cursor says so.
    if (written && written.afterSequence >= options.after.sequence) follower.delta(written);
  }

  beforeApplicationShutdown(): void {
    this.closing = true;
    clearInterval(this.pinger);
    for (const { stream } of this.followers) stream.abort();
  }

  private count(objectiveId: string, change: 1 | -1): void {
    const count = (this.counts.get(objectiveId) ?? 0) + change;
    if (count > 0) this.counts.set(objectiveId, count);
    else this.counts.delete(objectiveId);
  }

  /** Also checks each log's head, in case a hint was lost. */
  private async ping(): Promise<void> {
    if (this.followers.size === 0) return;
    for (const follower of this.followers) {
      const { stream, openedAt } = follower;
      follower.heartbeat();
      if (Date.now() - openedAt > LIFETIME_MS) stream.abort();
      else stream.send('ping', '{}');
    }
    const heads = await this.log.heads([...this.followers].map(({ objective }) => objective.id)).catch(() => undefined);
    for (const follower of this.followers) follower.advanced(heads?.get(follower.objective.id) ?? 0);
  }
}
