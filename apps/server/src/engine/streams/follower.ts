import { type Entry, type EventEntry, isEvent, isSettled } from '@cadenya/loop';
import type { ObjectiveLog, ObjectiveRow } from '@cadenya/store';
import type { EventStream } from '../../platform/http/event-stream';
import type { Delta, Listener } from '../feed/feed';
import { type Cursor, frameIdOf } from './cursor';
import type { LiveData, StreamEncoder } from './stream-encoder';

export interface FollowOptions {
  after: Cursor;
  /** The log of an objective that was just made, which saves reading it. */
  known?: Entry[];
  deltas: boolean;
  /** A reply that is being written is sent from its start, to a client that may have had some of it. */
  rejoinsReply?: boolean;
  encoder: StreamEncoder;
}

const FIRST_READ_SIZE = 16;
const READ_SIZE = 64;
const HELD_DELTAS_LIMIT = 2000;

/** Sends one client an objective's events, each once and in order, from the live feed or else from the log. */
export class Follower implements Listener {
  readonly openedAt = Date.now();
  private position: number;
  private sequence: number;
  /** How far the log is known to reach. */
  private head: number;
  private settled: boolean;
  private windowId?: string;
  private reading = false;
  /** Deltas that must wait for the event they follow. */
  private held: Delta[] = [];
  /** Deltas of replies that began before this sequence are out of date. */
  private supersededBefore = 0;
  private readonly offsets = new Map<string, number>();

  constructor(
    readonly stream: EventStream,
    readonly objective: ObjectiveRow,
    private readonly options: FollowOptions,
    private readonly log: ObjectiveLog,
  ) {
    ({ position: this.position, sequence: this.sequence } = options.after);
    this.head = objective.position;
    this.windowId = objective.windowId ?? undefined;
    this.settled = isSettled(objective.state);
  }

  /** Call once listening has begun. Reading the log then covers whatever was committed before. */
  start(): void {
    if (this.options.known) this.advanced(this.head, this.options.known);
    else void this.catchUp();
  }

  advanced(position: number, entries?: Entry[]): void {
    this.head = Math.max(this.head, position);
    if (this.reading || position <= this.position) return;
    if (!entries || entries[0]!.position > this.position + 1) return void this.catchUp();
    if (this.sendWhileRead(entries) < entries.length) void this.catchUp();
    else this.endIfDone();
  }

  delta(delta: Delta): void {
    // A reader that is behind loses the rest of this reply's fragments, and gets the whole message.
    if (!this.options.deltas || this.stream.isBehind) return;
    if (delta.afterSequence <= this.sequence && this.held.length === 0) return this.sendDelta(delta);
    if (this.held.length < HELD_DELTAS_LIMIT) this.held.push(delta);
    if (!this.reading) void this.catchUp();
  }

  /** Unlike a ping, SDKs pass this on, so a client can tell a quiet turn from a dead one. */
  heartbeat(): void {
    const data = { type: 'heartbeat', heartbeat: { lastSequence: this.sequence } } as const;
    if (!this.settled) this.sendLive(data);
  }

  private async catchUp(): Promise<void> {
    this.reading = true;
    try {
      for (let size = FIRST_READ_SIZE, more = true; more;) {
        if (this.stream.isBehind) await this.stream.drained();
        if (this.stream.closed) return;
        const wanted = this.head;
        const { read, sent } = await this.readOn(size);
        more = sent < read || read === size || (this.position < this.head && this.head > wanted);
        // About as many as the reader takes at once, since the rest would be read for nothing.
        size = sent < read ? Math.max(1, sent) : Math.min(2 * size, READ_SIZE);
      }
      this.endIfDone();
    } catch {
      // The client reconnects with its cursor, perhaps to a process that can reach the database.
      this.stream.abort();
    } finally {
      this.reading = false;
    }
  }

  /** A function of its own, so that no entry is held while the reader is waited for. */
  private async readOn(size: number): Promise<{ read: number; sent: number }> {
    const entries = await this.log.read(this.objective.id, this.position, size);
    return { read: entries.length, sent: this.sendWhileRead(entries) };
  }

  /** Sends entries until the reader is behind, and gives how many. The rest are not kept: the log has them. */
  private sendWhileRead(entries: Entry[]): number {
    let sent = 0;
    while (sent < entries.length && !this.stream.isBehind) this.sendEntry(entries[sent++]!);
    return sent;
  }

  private sendEntry(entry: Entry): void {
    if (entry.position <= this.position) return;
    ({ position: this.position, sequence: this.sequence } = entry);
    if (!isEvent(entry)) return;
    this.sendFrames(entry);
    this.windowId = entry.type === 'contextWindowCompacted' ? entry.newWindowId : entry.windowId;
    if (entry.type === 'stateChanged') this.settled = isSettled(entry.to);
    if (entry.type === 'assistantMessage' || entry.type === 'reasoning' || entry.type === 'stateChanged') {
      this.supersededBefore = entry.sequence;
      this.offsets.clear();
    }
    while (this.held[0] && this.held[0].afterSequence <= this.sequence) this.sendDelta(this.held.shift()!);
  }

  /** A reply's fragments go out from its start and with no gap, or not at all. */
  private sendDelta({ kind, ...delta }: Delta): void {
    const key = kind + delta.completionId;
    if (delta.afterSequence < this.supersededBefore || delta.offset !== (this.offsets.get(key) ?? 0)) return;
    this.offsets.set(key, delta.offset + Buffer.byteLength(delta.text));
    this.sendLive({ type: kind, [kind]: delta } as LiveData);
  }

  private sendFrames(entry: EventEntry): void {
    const { after, encoder } = this.options;
    const [frames, had] = [encoder.entry(entry), entry.position === after.position + 1 ? (after.framesOfNext ?? 0) : 0];
    for (const [index, { event, data }] of frames.entries())
      if (index >= had) this.stream.send(event, data, frameIdOf(entry, index, frames.length));
  }

  private sendLive(live: LiveData): void {
    for (const { event, data } of this.options.encoder.live(live, this.windowId)) this.stream.send(event, data);
  }

  private endIfDone(): void {
    if (!this.settled) return;
    if (this.options.encoder.endsWithTurn) this.stream.end();
    else this.stream.hurry();
  }
}
