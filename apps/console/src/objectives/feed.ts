import type { ObjectiveEvent } from '@cadenya/sdk';

export interface Feed {
  events: ObjectiveEvent[];
  /** The reply that is being written, in pieces. Only the last changes, and is laid out again. */
  draft: string[];
}

const PIECE = 1000;

/** The mark of a block of code that the text leaves open. */
function openFence(text: string): string | undefined {
  const fences = text.match(/^ *(```|~~~)/gm) ?? [];
  return fences.length % 2 === 1 ? fences.at(-1) : undefined;
}

/** After a paragraph if it can. A long list or block of code has none, and would be read again at every delta. */
function placeToCut(text: string): number {
  if (text.length <= PIECE) return 0;
  const paragraphs = text.lastIndexOf('\n\n') + 2;
  if (paragraphs > 1 && !openFence(text.slice(0, paragraphs))) return paragraphs;
  if (text.length <= 2 * PIECE) return 0;
  return ['\n', ' '].map((gap) => text.lastIndexOf(gap) + 1).find((end) => end > PIECE) ?? text.length;
}

/** Each piece is read as Markdown by itself, so a block of code that is cut is opened again. */
function extended(draft: string[], text: string): string[] {
  const last = (draft.at(-1) ?? '') + text;
  const cut = placeToCut(last);
  if (cut === 0) return [...draft.slice(0, -1), last];
  const [settled, fence] = [last.slice(0, cut), openFence(last.slice(0, cut))];
  return [...draft.slice(0, -1), settled, (fence ? `${fence}\n` : '') + last.slice(cut)];
}

export function withEvent(feed: Feed, event: ObjectiveEvent): Feed {
  const { events, draft } = feed;
  const { data } = event;
  if (data.type === 'heartbeat' || data.type === 'reasoningDelta') return feed;
  if (data.type === 'assistantMessageDelta') {
    const { offset, text } = data.assistantMessageDelta;
    return { events, draft: extended(offset > 0 ? draft : [], text) };
  }
  const endsReply = data.type === 'assistantMessage' || data.type === 'stateChanged';
  return { events: [...events, event], draft: endsReply ? [] : draft };
}

export const isOver = (state: string) => /FINALIZED|FAILED|CANCELLED|TIMED_OUT/.test(state);

export function stateOf(events: ObjectiveEvent[]) {
  const { data } = events.findLast((event) => event.data.type === 'stateChanged') ?? {};
  return data?.type === 'stateChanged' ? data.stateChanged.toState : 'OBJECTIVE_STATE_PENDING';
}
