import type { TranscriptCall, TranscriptMessage } from '@cadenya/sdk';
import { canonical } from './json-lines';

/** A user's message, a reply's words or one call. */
export type Item = {
  /** Its message's place in the transcript. */
  message: number;
  /** Equal for two that say or do the same. */
  key: string;
} & (
  | { kind: 'user'; text: string; isSimulated?: boolean; fileIds?: string[] }
  | { kind: 'reply'; text: string }
  | { kind: 'call'; call: TranscriptCall }
);

type CallItem = Extract<Item, { kind: 'call' }>;

/** A `moved` call is made by both runs, at different points. */
export type Difference = 'words' | 'moved' | 'call';

export interface Row {
  left?: Item;
  right?: Item;
  difference?: Difference;
}

export function itemsOf(messages: TranscriptMessage[]): Item[] {
  return messages.flatMap(({ role, text = '', calls = [], isSimulated, fileIds }, message): Item[] => {
    const words = { message, text, key: `${role} ${text.trim()}` };
    if (role === 'user') return [{ kind: 'user', isSimulated, fileIds, ...words }];
    const made = calls.map((call): Item => {
      const key = canonical([call.tool, call.arguments ?? {}, Boolean(call.notSent)]);
      return { kind: 'call', message, call, key };
    });
    return text.trim() ? [{ kind: 'reply', ...words }, ...made] : made;
  });
}

/** Numbers a recording's calls as its replays refer to them. */
export function asRecording(messages: TranscriptMessage[]): TranscriptMessage[] {
  let count = 0;
  return messages.map((one) => ({ ...one, calls: one.calls?.map((call) => ({ ...call, recordedCall: count++ })) }));
}

function turnsOf(items: Item[]): Item[][] {
  const turns: Item[][] = [];
  for (const item of items) {
    if (item.kind === 'user' || turns.length === 0) turns.push([]);
    turns.at(-1)!.push(item);
  }
  return turns;
}

type Pair<T> = [left: T | undefined, right: T | undefined];

/** A larger table would stall the page. */
const MOST_CELLS = 4_000_000;

/** The pairing that keeps both orders and has the most affinity in all (Needleman–Wunsch). Zero never pairs. */
function pairUp<T>(left: T[], right: T[], affinity: (a: T, b: T) => number): Pair<T>[] {
  const width = right.length + 1;
  const isSmall = left.length * width <= MOST_CELLS;
  const best = new Uint32Array(isSmall ? (left.length + 1) * width : 0);
  const from = (i: number, j: number) => best[i * width + j] ?? 0;
  for (let i = isSmall ? left.length - 1 : -1; i >= 0; i--)
    for (let j = right.length - 1; j >= 0; j--)
      best[i * width + j] = Math.max(
        from(i + 1, j),
        from(i, j + 1),
        from(i + 1, j + 1) + affinity(left[i]!, right[j]!),
      );

  const pairs: Pair<T>[] = [];
  for (let [i, j] = [0, 0]; i < left.length || j < right.length;) {
    const score = i < left.length && j < right.length ? affinity(left[i]!, right[j]!) : 0;
    if (score > 0 && from(i + 1, j + 1) + score >= from(i, j)) pairs.push([left[i++], right[j++]]);
    else if (j === right.length || (i < left.length && from(i + 1, j) >= from(i, j + 1)))
      pairs.push([left[i++], undefined]);
    else pairs.push([undefined, right[j++]]);
  }
  return pairs;
}

/** A replay matches a recorded call whose only other arguments are those that its case lets differ. */
const isSameCall = ({ call: a }: CallItem, { call: b }: CallItem) =>
  a.recordedCall !== undefined && a.recordedCall === b.recordedCall && Boolean(a.notSent) === Boolean(b.notSent);

function differenceOf(a?: Item, b?: Item): Difference | undefined {
  if (a?.key === b?.key) return undefined;
  if (a?.kind === 'call' && b?.kind === 'call' && isSameCall(a, b)) return 'words';
  return (a ?? b)!.kind === 'call' ? 'call' : 'words';
}

/** Calls outweigh words, so that no wording pulls two calls apart. */
const AFFINITY = { user: 10_000, sameCall: 100, sameTool: 20, sameReply: 2, reply: 1 };

function alignTurn(left: Item[], right: Item[]): Row[] {
  const [inLeft, inRight] = [new Set(left.map(({ key }) => key)), new Set(right.map(({ key }) => key))];
  return pairUp(left, right, (a, b) => {
    if (a.kind !== b.kind) return 0;
    if (a.kind === 'user') return AFFINITY.user;
    if (a.kind !== 'call' || b.kind !== 'call') return a.key === b.key ? AFFINITY.sameReply : AFFINITY.reply;
    if (a.key === b.key || isSameCall(a, b)) return AFFINITY.sameCall;
    // A call that the other side makes too has moved, and is not this one with other arguments.
    return a.call.tool === b.call.tool && !inRight.has(a.key) && !inLeft.has(b.key) ? AFFINITY.sameTool : 0;
  }).map(([a, b]) => ({ left: a, right: b, difference: differenceOf(a, b) }));
}

function markMoves(rows: Row[]): void {
  const unpaired = { left: new Map<string, Row[]>(), right: new Map<string, Row[]>() };
  for (const row of rows) {
    if (row.difference !== 'call' || (row.left && row.right)) continue;
    const [own, other] = row.left ? [unpaired.left, unpaired.right] : [unpaired.right, unpaired.left];
    const { key } = (row.left ?? row.right)!;
    const twin = other.get(key)?.shift();
    if (twin) row.difference = twin.difference = 'moved';
    else own.set(key, [...(own.get(key) ?? []), row]);
  }
}

/** Two runs of one conversation as rows, turn by turn. Every item of each is in one row, in its own order. */
export function align(left: TranscriptMessage[], right: TranscriptMessage[]): Row[] {
  const turns = pairUp(turnsOf(itemsOf(left)), turnsOf(itemsOf(right)), (a, b) => (a[0]!.key === b[0]!.key ? 2 : 1));
  const rows = turns.flatMap(([a = [], b = []]) => alignTurn(a, b));
  markMoves(rows);
  return rows;
}

/** The places of the differences that matter most. No two runs of a model are worded alike, so calls come first. */
export function mainDifferences(rows: Row[]): number[] {
  const placesOf = (kind: Difference) => rows.flatMap(({ difference }, at) => (difference === kind ? at : []));
  return (['call', 'moved', 'words'] as const).map(placesOf).find((places) => places.length > 0) ?? [];
}
