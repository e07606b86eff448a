import type { ObjectiveEvent } from '@cadenya/sdk';

export interface Feed {
  events: ObjectiveEvent[];
  /** The reply that is being written, in pieces of whole paragraphs. Only the last changes, and is laid out again. */
  draft: string[];
}

const PIECE = 2000;

/** Each piece is read as Markdown by itself, so none may end inside a block of code. */
function endOfParagraphs(text: string): number {
  const end = text.lastIndexOf('\n\n') + 2;
  const fences = text.slice(0, end).match(/^ *(```|~~~)/gm)?.length ?? 0;
  return end > 1 && fences % 2 === 0 ? end : 0;
}

function extended(draft: string[], text: string): string[] {
  const last = (draft.at(-1) ?? '') + text;
  const cut = last.length > PIECE ? endOfParagraphs(last) : 0;
  return [...draft.slice(0, -1), ...(cut > 0 ? [last.slice(0, cut)] : []), last.slice(cut)];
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
