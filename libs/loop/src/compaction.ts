import type { Compaction } from '@cadenya/contract';
import type { Compacted } from './log';
import type { Exchange } from './state';

const CLEARED = '[result cleared]';
const PRESERVED_RESULTS = 2;
const SHORTEST_CLIP = 200;

export type Cuts = Pick<Compacted, 'cleared' | 'summarized'>;

const summaryMessage = (summary: string) =>
  `The conversation so far was replaced by this summary, to save room. Go on from it.\n\n${summary}`;

const callsIn = (history: Exchange[]) =>
  history.flatMap((exchange) => (exchange.role === 'assistant' ? exchange.calls : []));

/**
 * What compacting would take out. Undefined if nothing. Messages that the model has not answered are kept whole,
 * unless they are all there is and are `tooLong`: then only the last is.
 */
export function cutsFor(history: Exchange[], config: Compaction, tooLong = false): Cuts | undefined {
  const { toolResultClearing, summarization } = config;
  const calls = toolResultClearing ? callsIn(history) : [];
  const older = calls.slice(
    0,
    Math.max(0, calls.length - (toolResultClearing?.preserveRecentResults ?? PRESERVED_RESULTS)),
  );
  const cleared = older.filter(({ result }) => result?.text !== CLEARED).map(({ id }) => id);
  const answered = history.findLastIndex(({ role }) => role === 'assistant') + 1;
  const summarized = summarization || !toolResultClearing ? answered || (tooLong ? history.length - 1 : 0) : 0;
  return cleared.length > 0 || summarized > 0 ? { cleared, summarized } : undefined;
}

/** An exchange holds its calls with their results, so no cut can part them. */
export function compact(history: Exchange[], { cleared, summarized }: Cuts, summary = ''): Exchange[] {
  const ids = new Set(cleared);
  const rest = history.slice(summarized).map((exchange) => {
    if (exchange.role === 'user' || !exchange.calls.some(({ id }) => ids.has(id))) return exchange;
    const calls = exchange.calls.map((call) =>
      ids.has(call.id) ? { ...call, result: { text: CLEARED, isError: call.result?.isError ?? true } } : call,
    );
    return { ...exchange, calls };
  });
  return summarized > 0 ? [{ role: 'user', text: summaryMessage(summary) }, ...rest] : rest;
}

/** Keeps both ends of a text, and never half of a surrogate pair. */
function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const head = text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const tail = text.slice(text.length - half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head}[… ${text.length - head.length - tail.length} characters left out …]${tail}`;
}

/** A history as plain text of about `budget` characters at most. The longest parts give way first. */
export function transcriptOf(history: Exchange[], budget: number): string {
  const parts = history.flatMap((exchange) => [
    ...(exchange.text ? [`[${exchange.role}] ${exchange.text}`] : []),
    ...callsIn([exchange]).flatMap(({ name, argumentsText, result }) => [
      `[call of ${name}] ${argumentsText}`,
      `[${result?.isError ? 'error' : 'result'} of ${name}] ${result?.text}`,
    ]),
  ]);
  const sizeAt = (length: number) => parts.reduce((sum, part) => sum + Math.min(part.length, length), 0);
  let length = budget;
  while (length > SHORTEST_CLIP && sizeAt(length) > 0.9 * budget) length = Math.floor(length * 0.8);
  return clip(parts.map((part) => clip(part, length)).join('\n\n'), budget);
}
