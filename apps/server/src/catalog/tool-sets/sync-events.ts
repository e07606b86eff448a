import type { ToolChanges, ToolSetEvent } from '@cadenya/contract';
import { type Queries, toolSetEvents } from '@cadenya/store';
import { and, desc, eq, lte } from 'drizzle-orm';
import { type ToolSetRow, ToolSetEvents } from './collections';

type Event = ToolSetEvent['event'];

export type Differences = ToolChanges & { details: ToolChanges['breaking'] };

const EVENTS_KEPT = 500;
const LISTED = 200;

const KINDS = ['added', 'changed', 'removed', 'breaking', 'withheld'] as const;
type Kind = (typeof KINDS)[number];

const countEach = (count: (kind: Kind) => number) =>
  Object.fromEntries(KINDS.map((kind) => [kind, count(kind)])) as Record<Kind, number>;

export const started = (message: string): Event => ({ type: 'syncStarted', syncStarted: { message } });

export const failed = (errorType: string, message: string): Event => ({
  type: 'syncFailed',
  syncFailed: { error: true, message, errorType },
});

export function completed(toolsSynced: number, changes?: Differences, notes: string[] = []): Event {
  const counts = changes && countEach((kind) => changes[kind].length);
  const summary = Object.entries(counts ?? {}).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []));
  const withheld = (changes?.withheld ?? [])
    .slice(0, 10)
    .map(({ tool, reason }) => `${tool} is omitted until restored. ${reason}`);
  const message = [
    summary.length > 0 ? `${summary.join(', ')}.` : 'Nothing changed.',
    ...withheld,
    ...notes.slice(0, 10),
  ].join(' ');
  const { details, ...listed } = Object.fromEntries(
    Object.entries(changes ?? {}).map(([what, list]) => [what, list.slice(0, LISTED)]),
  ) as Differences;
  return {
    type: 'syncCompleted',
    syncCompleted: { toolsSynced, message, changes: changes && listed, counts, details },
  };
}

/** An event that was stored without its counts has them in the first sentence of its message. */
export function withCounts(event: Event): Event {
  if (event.type !== 'syncCompleted') return event;
  const { message, changes, counts } = event.syncCompleted;
  if (!changes || counts) return event;
  const stated = (kind: Kind) => Number(new RegExp(`^[^.]*?(\\d+) ${kind}`).exec(message)?.[1] ?? changes[kind].length);
  return { ...event, syncCompleted: { ...event.syncCompleted, counts: countEach(stated) } };
}

/** Adds to a set's history, and drops what is too far back. */
export async function record(db: Queries, set: ToolSetRow, ...events: Event[]): Promise<void> {
  const { id: toolSetId, accountId, workspaceId, profileId } = set;
  await db
    .insert(toolSetEvents)
    .values(
      events.map((event) => ({ id: ToolSetEvents.newId(), accountId, workspaceId, profileId, toolSetId, event })),
    );
  const own = eq(toolSetEvents.toolSetId, toolSetId);
  const newestToGo = db
    .select({ id: toolSetEvents.id })
    .from(toolSetEvents)
    .where(own)
    .orderBy(desc(toolSetEvents.id))
    .offset(EVENTS_KEPT)
    .limit(1);
  await db.delete(toolSetEvents).where(and(own, lte(toolSetEvents.id, newestToGo)));
}
