import type { ObjectiveEvent } from '@cadenya/sdk';

export interface Feed {
  events: ObjectiveEvent[];
  /** The reply that is being written, in pieces of whole lines. Only the last changes, and is laid out again. */
  draft: string[];
}

const PIECE = 2000;

function extended(draft: string[], text: string): string[] {
  const last = (draft.at(-1) ?? '') + text;
  const cut = last.length > PIECE ? last.lastIndexOf('\n') + 1 : 0;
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
