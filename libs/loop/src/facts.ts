import type { ObjectiveState } from '@cadenya/contract';
import type { Fact, StoredEventData } from './log';
import { type CallState, type LoopState, awaited, isStopping, isTerminal, openCalls, openChildCalls } from './state';

type Kind = StoredEventData['type'];
type Payload<K extends Kind> = Extract<StoredEventData, { type: K }> extends Record<K, infer P> ? P : never;

/** `fact('userMessage', {content})` spells out the wire's tagged union. */
export const fact = <K extends Kind>(type: K, payload: Payload<K>, more?: Omit<Fact, 'data'>): Fact => ({
  data: { type, [type]: payload } as unknown as StoredEventData,
  ...more,
});

export const stateChanged = ({ state }: Pick<LoopState, 'state'>, toState: ObjectiveState, message?: string) =>
  fact('stateChanged', { fromState: state, toState, message });

export const warning = (key: string, message: string) => fact('notice', { level: 'LEVEL_WARN', key, message });

/** The fields that every event about a tool call has. */
export const about = ({ id, name, tool }: CallState) => ({ toolCallId: id, llmToolName: name, tool });

export const succeeded = (call: CallState, text: string, more?: Omit<Fact, 'data'>) =>
  fact('toolResult', { ...about(call), result: { content: text ? [{ type: 'text', text: { text } }] : [] } }, more);

export const failed = (call: CallState, message: string, more?: Omit<Fact, 'data'>) =>
  fact('toolError', { ...about(call), message }, more);

/** The result of a call that nobody is going to finish. It says whether the call can have had an effect. */
export function closed(call: CallState, cause: string, interrupted = true): Fact {
  const sent = (call.inner ?? []).filter(({ intent }) => intent?.write);
  const changes = sent.map(({ name, argumentsText }) => `${name}(${argumentsText.slice(0, 100).toWellFormed()})`);
  const undone = sent.length > 0 ? ` These changes had been sent, and are not undone: ${changes.join(', ')}.` : '';
  const hidden = { interrupted: interrupted || undefined } as const;
  if (call.child)
    return failed(call, `${cause} The sub-agent was stopped. What it had done is not undone.`, { private: hidden });
  if (!call.intent) return failed(call, `${cause} This call was not made.`, { private: hidden });
  if (awaited(call) === 'content')
    return failed(call, `${cause} This call may or may not have been carried out.`, { private: hidden });
  if (!call.intent.write) return failed(call, `${cause} This call did not finish.${undone}`, { private: hidden });
  const advice = call.intent.write.attempt.key
    ? 'Making exactly the same call again is safe, and will tell.'
    : 'It was not sent again. Check with a read first; repeating it needs approval.';
  const message = `outcome unknown: ${cause} The request may have taken effect. ${advice}`;
  return failed(call, message, { private: { ...hidden, outcomeUnknown: true } });
}

export const closeAll = (state: LoopState, cause: string) => [
  ...openChildCalls(state).map((call) =>
    failed(call, `${cause} The sub-agent that made this call was stopped.`, { private: { interrupted: true } }),
  ),
  ...openCalls(state).map((call) => closed(call, cause)),
];

export const expired = (call: CallState) =>
  awaited(call) === 'approval'
    ? fact('toolDenied', { ...about(call), memo: 'The request for approval expired, so this call was not made.' })
    : failed(
        call,
        call.unconnected ?? 'The wait for the result of this call expired. It may or may not have been carried out.',
      );

/** Ends the turn but not the conversation: the next message tries again. An interrupt under way has the last word. */
export const stopTurn = (state: LoopState, key: string, message: string) => [
  warning(key, message),
  ...(state.state === 'OBJECTIVE_STATE_RUNNING' && !isStopping(state)
    ? [stateChanged(state, 'OBJECTIVE_STATE_WAITING', message)]
    : []),
];

/** Ends the objective. Every open call gets its result first. */
export const ended = (state: LoopState, event: Fact, toState: ObjectiveState, message?: string) => [
  ...closeAll(state, 'The objective ended.'),
  event,
  { ...stateChanged(state, toState, message), by: event.by },
];

export const cancelled = (state: LoopState, { message, by }: { message: string; by?: string }) =>
  ended(state, fact('cancelled', { message }, { by }), 'OBJECTIVE_STATE_CANCELLED', message);

/** A runner has to finish a cancel if it may have requests in flight. */
export function cancelling(state: LoopState, request: { message: string; by?: string }): Fact[] {
  if (state.cancelling || isTerminal(state.state)) return [];
  const isAtRest = state.state === 'OBJECTIVE_STATE_WAITING' || state.state === 'OBJECTIVE_STATE_PENDING';
  return isAtRest
    ? cancelled(state, request)
    : [{ data: { type: 'cancelRequested', message: request.message }, by: request.by }];
}

export const broken = (state: LoopState, type: string, message: string) =>
  ended(state, fact('error', { type, message }), 'OBJECTIVE_STATE_FAILED', message);
