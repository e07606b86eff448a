import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '@cadenya/loop';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Channel } from '../../platform/infrastructure/channels';
import { Infrastructure } from '../../platform/infrastructure/infrastructure';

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

type Item = [objectiveId: string, news: number | Delta];

/** The least time between two messages to other processes. What comes meanwhile shares the next. */
const PAUSE_MS = 25;

/** Of all the replies that a process remembers. */
const WRITTEN_BYTES = 8_000_000;

/**
 * Tells listeners, in every process, what objectives are doing. It is only a hint: whatever is lost on the way, the
 * log still has.
 */
@Injectable()
export class Feed implements OnModuleInit, OnApplicationShutdown {
  private readonly self = randomUUID();
  private readonly listeners = new Map<string, Set<Listener>>();
  private readonly written = new LRUCache<string, { reply: Delta; bytes: number }>({
    max: 5000,
    maxSize: WRITTEN_BYTES,
    sizeCalculation: ({ bytes }) => bytes + 1,
  });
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

  delta(objectiveId: string, delta: Delta): void {
    this.hear(objectiveId, delta);
    this.broadcast([objectiveId, delta]);
  }

  /** As much of an objective's latest reply as this process has heard, as one delta. It may since have ended. */
  writtenSoFar(objectiveId: string): Delta | undefined {
    return this.written.get(objectiveId)?.reply;
  }

  private hear(objectiveId: string, delta: Delta): void {
    for (const listener of this.listeners.get(objectiveId) ?? []) listener.delta?.(delta);
    if (delta.kind !== 'assistantMessageDelta') return;
    const bytes = delta.offset + Buffer.byteLength(delta.text);
    const before = this.written.get(objectiveId);
    if (delta.offset === 0) this.written.set(objectiveId, { reply: delta, bytes });
    else if (before?.reply.completionId === delta.completionId && before.bytes === delta.offset)
      this.written.set(objectiveId, { reply: { ...before.reply, text: before.reply.text + delta.text }, bytes });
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
    for (const [objectiveId, news] of JSON.parse(text.slice(this.self.length)) as Item[]) {
      if (typeof news !== 'number') this.hear(objectiveId, news);
      else for (const listener of this.listeners.get(objectiveId) ?? []) listener.advanced(news);
    }
  }
}
