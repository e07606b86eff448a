import type { Entry, PrivateData } from './log';
import type { CallState, LoopState } from './state';

/** What a `toolCalled` says of its call. A first attempt needs no record: its key is the call's id. */
export function intentOf(state: LoopState, call: CallState, hidden: PrivateData, at: number): CallState['intent'] {
  const { keyedWrite, write: fingerprint = keyedWrite, repeat, shared } = hidden;
  if (!fingerprint) return {};
  // The gate saw no doubt, so another member of the tree has ended it.
  if (shared && !repeat) endDoubt(state, fingerprint);
  const first = { callId: call.id, key: keyedWrite && call.id, since: at, approved: call.approval?.seal };
  return { write: { fingerprint, attempt: repeat ?? first, isRepeat: repeat !== undefined, isShared: shared } };
}

export function endDoubt(state: LoopState, fingerprint: string | undefined): void {
  if (fingerprint !== undefined) state.doubts.delete(fingerprint);
}

export function addDoubt(state: LoopState, call: CallState): void {
  const write = call.intent?.write;
  if (write) state.doubts.set(write.fingerprint, [...(state.doubts.get(write.fingerprint) ?? []), call]);
}

/** The latest attempt at a write that this log has no outcome for. */
export const doubtIn = ({ doubts }: LoopState, fingerprint: string) => doubts.get(fingerprint)?.at(-1)?.intent?.write;

export const isInDoubt = ({ doubts }: LoopState, call: CallState) =>
  doubts.get(call.intent?.write?.fingerprint ?? '')?.includes(call) === true;

/** The writes that were shared with a tree, and that these entries leave neither under way nor in doubt. */
export function settledIn(entries: Entry[], state: LoopState) {
  return entries.flatMap(({ data }) => {
    const isDismissed = data.type === 'doubtDismissed';
    const ended = data.type === 'toolResult' ? data.toolResult : data.type === 'toolError' && data.toolError;
    const write = state.calls.get(isDismissed ? data.toolCallId : ended ? ended.toolCallId : '')?.intent?.write;
    if (!write?.isShared || state.doubts.has(write.fingerprint)) return [];
    const { fingerprint } = write;
    const isUnderWay = state.currentCalls.some((one) => !one.result && one.intent?.write?.fingerprint === fingerprint);
    return isUnderWay ? [] : { fingerprint, isDismissed };
  });
}
