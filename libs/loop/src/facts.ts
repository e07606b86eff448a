import type { ObjectiveState } from '@cadenya/contract';
import { describeWrites, unknownText } from '@cadenya/contract/attempt';
import type { CallRef, Cause, Fact, FailureDetails, SuccessDetails } from './entries';
import { playedBy } from './replay';
import {
  type CallState,
  type LoopState,
  awaited,
  isSavedScript,
  isStopping,
  isTerminal,
  openCalls,
  openChildCalls,
  spendingOf,
} from './state';

export const stateChanged = (
  { state: from }: Pick<LoopState, 'state'>,
  to: ObjectiveState,
  message?: string,
): Fact<'stateChanged'> => ({ type: 'stateChanged', from, to, message });

export const warning = (key: string, message: string): Fact<'notice'> => ({
  type: 'notice',
  level: 'LEVEL_WARN',
  key,
  message,
});

export const refTo = ({ id, name, tool }: CallState): CallRef => ({ callId: id, name, tool });

export const succeeded = (call: CallState, text: string, details?: SuccessDetails & Cause): Fact => ({
  type: 'toolResult',
  ...refTo(call),
  texts: text ? [text] : [],
  ...details,
});

export const failed = (call: CallState, message: string, details?: FailureDetails & Cause): Fact => ({
  type: 'toolError',
  ...refTo(call),
  message,
  abandonedChildId: call.child?.spent ? undefined : call.child?.id,
  ...details,
});

/** What a call has changed. One that is under way may yet have. */
export function writeOf({ intent, result }: CallState): 'made' | 'unknown' | undefined {
  if (!intent?.write) return undefined;
  if (!result || result.outcomeUnknown) return 'unknown';
  return !result.isError || result.wasMade ? 'made' : undefined;
}

/** The calls that a script has made, with those of the saved scripts among them. */
const callsUnder = ({ inner = [] }: CallState): CallState[] => inner.flatMap((call) => [call, ...callsUnder(call)]);

/** The result of a call that nobody is going to finish. It says whether the call can have had an effect. */
export function closed(call: CallState, cause: string, interrupted = true): Fact {
  const changes = callsUnder(call)
    .map((inner) => ({ ...inner, write: writeOf(inner) }))
    .filter(({ write }) => write);
  const undone = changes.length > 0 ? ` ${describeWrites(changes)}` : '';
  const isHalfDone = (changes.length > 0 && isSavedScript(call)) || undefined;
  const details = { interrupted: interrupted || undefined, isHalfDone } as const;
  if (call.child) return failed(call, `${cause} The sub-agent was stopped. What it had done is not undone.`, details);
  if (!call.intent) return failed(call, `${cause} This call was not made.`, details);
  if (awaited(call) === 'content')
    return failed(call, `${cause} This call may or may not have been carried out.`, details);
  if (!call.intent.write) return failed(call, `${cause} This call did not finish.${undone}`, details);
  const message = unknownText(cause, '', call.intent.write.attempt.key !== undefined);
  return failed(call, message, { ...details, outcomeUnknown: true });
}

/** Only the sub-agent's own log will tell what became of a call that was let go. */
function closedInChild(call: CallState, cause: string): Fact {
  const outcomeUnknown = awaited(call) ? undefined : true;
  return failed(call, `${cause} The sub-agent that made this call was stopped.`, { interrupted: true, outcomeUnknown });
}

export const closeAll = (state: LoopState, cause: string) => [
  ...openChildCalls(state).map((call) => closedInChild(call, cause)),
  ...openCalls(state).map((call) => closed(call, cause)),
];

/** What a model reads of a call that a person denied. */
export const denial = (memo: string) =>
  `A reviewer denied this call, so it was not made.${memo && ` Their reason: ${memo}`}`;

export const expired = (call: CallState): Fact =>
  awaited(call) === 'approval'
    ? { type: 'toolDenied', ...refTo(call), memo: 'The request for approval expired, so this call was not made.' }
    : failed(
        call,
        call.unconnected ?? 'The wait for the result of this call expired. It may or may not have been carried out.',
      );

/** Ends the turn but not the conversation: the next message tries again. An interrupt under way has the last word. */
export const stopTurn = (state: LoopState, key: string, message: string, wasRequested?: true): Fact[] => [
  { ...warning(key, message), wasRequested },
  ...(state.state === 'OBJECTIVE_STATE_RUNNING' && !isStopping(state)
    ? [stateChanged(state, 'OBJECTIVE_STATE_WAITING', message)]
    : []),
];

/** Ends the objective. Every open call gets its result first. */
export const ended = (state: LoopState, event: Fact, toState: ObjectiveState, message?: string) => [
  ...closeAll(state, 'The objective ended.'),
  event,
  { ...stateChanged(state, toState, message), spent: spendingOf(state), played: playedBy(state), by: event.by },
];

export const cancelled = (state: LoopState, { message, by }: { message: string; by?: string }) =>
  ended(state, { type: 'cancelled', message, by }, 'OBJECTIVE_STATE_CANCELLED', message);

/** A runner has to finish a cancel if it may have requests in flight. */
export function cancelling(state: LoopState, request: { message: string; by?: string }): Fact[] {
  if (state.cancelling || isTerminal(state.state)) return [];
  const isAtRest = state.state === 'OBJECTIVE_STATE_WAITING' || state.state === 'OBJECTIVE_STATE_PENDING';
  return isAtRest ? cancelled(state, request) : [{ type: 'cancelRequested', ...request }];
}

export const broken = (state: LoopState, code: string, message: string) =>
  ended(state, { type: 'error', code, message }, 'OBJECTIVE_STATE_FAILED', message);
