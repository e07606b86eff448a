import { LRUCache } from 'lru-cache';
import type { Delta } from './feed';

/** Of all the replies that a process remembers. */
const MEMORY_BYTES = 16_000_000;

/** What joining a fragment to a string costs beside its text, which is often a single word. */
const FRAGMENT_BYTES = 56;

/** The latest reply of each objective, joined from its deltas. The longest untouched is forgotten first. */
export class RecentReplies {
  private readonly replies = new LRUCache<string, { reply: Delta; bytes: number; fragments: number }>({
    maxSize: MEMORY_BYTES,
    max: 5000,
    sizeCalculation: ({ bytes, fragments }) => bytes + fragments * FRAGMENT_BYTES,
  });

  of(objectiveId: string): Delta | undefined {
    return this.replies.get(objectiveId)?.reply;
  }

  /** After a gap, the rest of that reply is ignored. */
  add(objectiveId: string, delta: Delta): void {
    if (delta.kind !== 'assistantMessageDelta') return;
    const bytes = delta.offset + Buffer.byteLength(delta.text);
    if (delta.offset === 0) return void this.replies.set(objectiveId, { reply: delta, bytes, fragments: 1 });
    const before = this.replies.get(objectiveId);
    if (before?.reply.completionId !== delta.completionId || before.bytes !== delta.offset) return;
    const reply = { ...before.reply, text: before.reply.text + delta.text };
    this.replies.set(objectiveId, { reply, bytes, fragments: before.fragments + 1 });
  }
}
