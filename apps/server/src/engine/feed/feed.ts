import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '@cadenya/loop';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Channel } from '../../platform/infrastructure/channels';
import { Infrastructure } from '../../platform/infrastructure/infrastructure';
import { RecentReplies } from './recent-replies';

/** A fragment of a reply that is being written. `offset` counts UTF-8 bytes. */
export interface Delta {
  kind: 'assistantMessageDelta' | 'reasoningDelta';
  completionId: string;
  text: string;
  afterSequence: number;
  offset: number;
}

export interface Listener {
  /** The log now reaches this position. If this process wrote them, the last entries come too. */
  advanced(position: number, entries?: Entry[]): void;
  delta?(delta: Delta): void;
}

type Item = [objectiveId: string, news: number | Delta, isKept?: true];

/** The least time between two messages to other processes. What comes meanwhile shares the next. */
const PAUSE_MS = 25;

/**
 * Tells listeners, in every process, what objectives are doing. It is only a hint: whatever is lost on the way, the
 * log still has.
 */
@Injectable()
export class Feed implements OnModuleInit, OnApplicationShutdown {
  private readonly self = randomUUID();
  private readonly listeners = new Map<string, Set<Listener>>();
  private readonly replies = new RecentReplies();
  private readonly channel?: Channel;
  private readonly outbox: Item[] = [];
  private sending?: Promise<void>;

  constructor({ feed }: Infrastructure) {
    this.channel = feed;
  }

  async onModuleInit(): Promise<void> {
    await this.channel?.listen((text) => this.receive(text));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.sending;
  }

  /** Gives the function that stops listening. */
  listen(objectiveId: string, listener: Listener): () => void {
    const set = this.listeners.get(objectiveId) ?? new Set();
    this.listeners.set(objectiveId, set.add(listener));
    return () => {
      if (set.delete(listener) && set.size === 0) this.listeners.delete(objectiveId);
    };
  }

  /** Only after the commit, so that no client sees what a crash could take back. */
  committed(objectiveId: string, entries: Entry[]): void {
    const { position } = entries.at(-1)!;
    for (const listener of this.listeners.get(objectiveId) ?? []) listener.advanced(position, entries);
    this.broadcast([objectiveId, position]);
  }

  /** Every process remembers a reply that `isKept`, for a client that joins late. */
  delta(objectiveId: string, delta: Delta, isKept = false): void {
    this.hear(objectiveId, delta, isKept);
    this.broadcast(isKept ? [objectiveId, delta, true] : [objectiveId, delta]);
  }

  /** As much of an objective's latest kept reply as this process has heard, as one delta. It may since have ended. */
  writtenSoFar(objectiveId: string): Delta | undefined {
    return this.replies.of(objectiveId);
  }

  private hear(objectiveId: string, delta: Delta, isKept = false): void {
    for (const listener of this.listeners.get(objectiveId) ?? []) listener.delta?.(delta);
    if (isKept) this.replies.add(objectiveId, delta);
  }

  private broadcast(item: Item): void {
    if (!this.channel) return;
    this.outbox.push(item);
    this.sending ??= this.drain(this.channel);
  }

  /** One message at a time: notifications on two connections may overtake each other, which ends a reply's deltas. */
  private async drain(channel: Channel): Promise<void> {
    while (this.outbox.length > 0) {
      for (const message of this.pack(channel)) await channel.send(message).catch(() => {});
      await sleep(PAUSE_MS);
    }
    this.sending = undefined;
  }

  /** Empties the outbox into as few messages as will hold it. */
  private pack(channel: Channel): string[] {
    const limit = channel.limit - this.self.length - 3;
    const messages: string[][] = [];
    let room = 0;
    for (const item of this.outbox.splice(0).map((one) => JSON.stringify(one))) {
      const size = Buffer.byteLength(item) + 1;
      if (size > limit) continue;
      if (size > room) {
        messages.push([]);
        room = limit;
      }
      messages.at(-1)!.push(item);
      room -= size;
    }
    return messages.map((items) => `${this.self}[${items.join(',')}]`);
  }

  private receive(text: string): void {
    if (text.startsWith(this.self)) return;
    for (const [objectiveId, news, isKept] of JSON.parse(text.slice(this.self.length)) as Item[]) {
      if (typeof news !== 'number') this.hear(objectiveId, news, isKept);
      else for (const listener of this.listeners.get(objectiveId) ?? []) listener.advanced(news);
    }
  }
}
