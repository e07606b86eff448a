import type { Compaction } from '@cadenya/contract';
import type { Cuts } from './entries';
import { PERCEIVED_AT_ONCE, isPerceived, wordsOf } from './messages';
import type { HistoryMessage } from './state';

const CLEARED = '[result cleared]';
const PRESERVED_RESULTS = 2;
const SHORTEST_CLIP = 200;
const REMEMBERED_FILES = 20;

/**
 * The latest attachments stay named, whatever the summary says, so that they can still be read and passed on. The
 * pictures of the last results come with it, since neither the model nor the writer of the summary has seen them.
 */
function summaryMessage(summary: string, replaced: HistoryMessage[]): HistoryMessage {
  const text = `The conversation so far was replaced by this summary, to save room. Go on from it.\n\n${summary}`;
  const attached = replaced.flatMap((message) => (message.role === 'user' && message.files) || []);
  const returned = callsIn(replaced.slice(-1)).flatMap(({ result }) => result?.files ?? []);
  const shown = returned.filter(isPerceived).slice(0, PERCEIVED_AT_ONCE);
  const files = [...attached.slice(-REMEMBERED_FILES), ...shown];
  return files.length > 0 ? { role: 'user', text, files, shown } : { role: 'user', text };
}

export const callsIn = (history: HistoryMessage[]) =>
  history.flatMap((message) => (message.role === 'assistant' ? message.calls : []));

/**
 * What compacting would take out. Undefined if nothing. Messages that the model has not answered are kept whole,
 * unless they are all there is and are `tooLong`: then only the last is.
 */
export function cutsFor(history: HistoryMessage[], config: Compaction, tooLong = false): Cuts | undefined {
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

/** A reply holds its calls with their results, so no cut can part them. News is dropped, to be told anew. */
export function compact(history: HistoryMessage[], { cleared, summarized }: Cuts, summary = ''): HistoryMessage[] {
  const ids = new Set(cleared);
  const rest = history.slice(summarized).map((kept) => {
    const message = { ...kept, news: undefined };
    if (message.role === 'user' || !message.calls.some(({ id }) => ids.has(id))) return message;
    const calls = message.calls.map((call) =>
      ids.has(call.id) ? { ...call, result: { text: CLEARED, isError: call.result?.isError ?? true } } : call,
    );
    return { ...message, calls };
  });
  return summarized > 0 ? [summaryMessage(summary, history.slice(0, summarized)), ...rest] : rest;
}

/** The messages that a summary is to stand for. */
export const summarizedBy = (history: HistoryMessage[], { cleared, summarized }: Cuts) =>
  compact(history.slice(0, summarized), { cleared, summarized: 0 });

/** Keeps both ends of a text, and never half of a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const head = text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const tail = text.slice(text.length - half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head}[… ${text.length - head.length - tail.length} characters left out …]${tail}`;
}

/** A history as plain text of about `budget` characters at most. The longest parts give way first. */
export function transcriptOf(history: HistoryMessage[], budget: number): string {
  const parts = history.flatMap((message) => [
    ...(wordsOf(message) ? [`[${message.role}] ${wordsOf(message)}`] : []),
    ...callsIn([message]).flatMap(({ name, argumentsText, result }) => [
      `[call of ${name}] ${argumentsText}`,
      `[${result?.isError ? 'error' : 'result'} of ${name}] ${result?.text}`,
    ]),
  ]);
  const sizeAt = (length: number) => parts.reduce((sum, part) => sum + Math.min(part.length, length), 0);
  let length = budget;
  while (length > SHORTEST_CLIP && sizeAt(length) > 0.9 * budget) length = Math.floor(length * 0.8);
  return clip(parts.map((part) => clip(part, length)).join('\n\n'), budget);
}
