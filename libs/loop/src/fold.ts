import type { Usage } from '@cadenya/contract';
import { compact } from './compaction';
import { addDoubt, endDoubt, intentOf } from './doubts';
import type { Entry, Reply } from './log';
import {
  type ActionState,
  type CallState,
  type LoopState,
  currentWindow,
  emptyState,
  isTerminal,
  newWindow,
} from './state';

const denial = (memo: string, by: string | undefined) =>
  by ? `A reviewer denied this call, so it was not made.${memo && ` Their reason: ${memo}`}` : memo;

function addUsage(state: LoopState, usage: Usage | undefined): void {
  const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
  const window = currentWindow(state);
  state.totals.inputTokens += inputTokens;
  state.totals.outputTokens += outputTokens;
  window.promptTokens += inputTokens;
  window.completionTokens += outputTokens;
}

function addCalls(state: LoopState, requests: Reply['toolCalls'], createdAt: number, parentId?: string): CallState[] {
  state.totals.toolCalls += requests.length;
  return requests.map(({ toolCallId: id, functionName: name, arguments: argumentsText, tool }) => {
    const number = tool?.type === 'cadenyaProvidedTool' ? 0 : ++state.countedCalls;
    const call = { id, name, argumentsText, tool, createdAt, number, parentId };
    state.calls.set(id, call);
    return call;
  });
}

function addReply(state: LoopState, { content = '', toolCalls, usage }: Reply, entry: Entry): void {
  const calls = addCalls(state, toolCalls, entry.at);
  state.history.push({ role: 'assistant', text: content, calls, replay: entry.private?.replay });
  state.currentCalls = calls;
  state.hasUnreadInput = calls.length > 0;
  state.justCompacted = false;
  state.modelCallsInTurn++;
  state.totals.modelCalls++;
  addUsage(state, usage);
  currentWindow(state).lastInputTokens = usage?.inputTokens ?? 0;
}

function dequeue(state: LoopState, id: string, outcome: Pick<ActionState, 'state' | 'sent'>): void {
  const index = state.queue.findIndex((action) => action.id === id);
  if (index >= 0) Object.assign(state.queue.splice(index, 1)[0]!, outcome);
}

/** Puts a call with a new id in the place of one. No model has been sent the old id yet. */
function replaceCall(state: LoopState, oldId: string, id: string, createdAt: number): void {
  const old = state.calls.get(oldId)!;
  const { name, argumentsText, tool, number, parentId } = old;
  const call = { id, name, argumentsText, tool, createdAt, number, parentId };
  state.calls.set(id, call);
  const reply = state.history.findLast((exchange) => exchange.role === 'assistant');
  for (const calls of [state.currentCalls, reply?.calls, state.calls.get(parentId ?? '')?.inner])
    if (calls?.includes(old)) calls[calls.indexOf(old)] = call;
}

/** A call's first result is its only one. */
function applyToCall(state: LoopState, { data, private: hidden = {}, by, at }: Entry): void {
  const update = (id: string, change: (call: CallState) => Partial<CallState>) => {
    const call = state.calls.get(id);
    if (call && !call.result)
      Object.assign(call, { waitsUntil: hidden.expiresAt, visitor: hidden.visitor ?? call.visitor }, change(call));
  };
  const { secrets, media, interrupted, loaded, stored, caveats } = hidden;
  if (stored) state.hasStoredResults = true;

  switch (data.type) {
    case 'toolApprovalRequested': {
      const { toolCallId, replacesToolCallId } = data.toolApprovalRequested;
      // A parent knows its child's call already.
      if (replacesToolCallId && !state.calls.has(toolCallId)) replaceCall(state, replacesToolCallId, toolCallId, at);
      return update(toolCallId, () => ({
        arguments: data.toolApprovalRequested.arguments,
        approval: { status: 'waiting', seal: hidden.seal, fingerprint: hidden.fingerprint },
        intent: undefined,
      }));
    }
    case 'toolApproved':
      return update(data.toolApproved.toolCallId, ({ approval }) => ({
        approval: { ...approval, status: 'approved', by },
      }));
    case 'toolDenied':
      return update(data.toolDenied.toolCallId, ({ approval }) => {
        const { memo } = data.toolDenied;
        if (approval?.fingerprint) state.denials.push(approval.fingerprint);
        return { approval: { status: 'denied', memo, by }, result: { text: denial(memo, by), isError: true } };
      });
    case 'connectionAwaited':
      return update(data.toolCallId, () => ({ unconnected: data.message }));
    case 'connected':
      for (const { id, unconnected } of state.currentCalls)
        if (unconnected) update(id, () => ({ unconnected: undefined }));
      return;
    case 'toolCalled':
      return update(data.toolCalled.toolCallId, (call) => ({
        arguments: data.toolCalled.arguments,
        intent: intentOf(state, call, hidden, at),
      }));
    case 'intentWithdrawn':
      return update(data.toolCallId, () => ({ intent: undefined }));
    case 'doubtDismissed':
      return endDoubt(state, state.calls.get(data.toolCallId)!);
    case 'toolResult':
      return update(data.toolResult.toolCallId, (call) => {
        if (call.intent?.write?.isRepeat) endDoubt(state, call);
        const texts = data.toolResult.result.content.flatMap((block) => (block.type === 'text' ? block.text.text : []));
        state.output ??= hidden.output;
        for (const name of loaded ?? []) {
          state.loadedTools.delete(name);
          state.loadedTools.add(name);
        }
        return { result: { text: texts.join('\n'), isError: false, media, secrets, loaded, stored, caveats } };
      });
    case 'toolError':
      return update(data.toolError.toolCallId, (call) => {
        if (hidden.outcomeUnknown) addDoubt(state, call);
        return { result: { text: data.toolError.message, isError: true, secrets, interrupted, stored } };
      });
    default:
  }
}

function applyToChild(state: LoopState, { data, private: hidden, at }: Entry): void {
  if (data.type === 'subAgentSpawned') {
    const { toolCallId, allowance } = hidden!.spawn!;
    state.calls.get(toolCallId)!.child = { id: data.subAgentSpawned.objective.id, allowance, calls: [] };
    state.delegated.subObjectives++;
  } else if (data.type === 'childCall') {
    const {
      parentId,
      call: { toolCallId: id, functionName: name, arguments: argumentsText, tool },
    } = data;
    const call = { id, name, argumentsText, tool, createdAt: at, number: 0, parentId };
    state.calls.set(id, call);
    state.calls.get(parentId)!.child!.calls.push(call);
  } else if (data.type === 'childHeard') {
    const { position: heard, spent } = data;
    const call = state.calls.get(data.toolCallId)!;
    Object.assign(call.child!, { heard, spent });
    state.delegated.subObjectives += spent?.subObjectives ?? 0;
    state.delegated.costCents += spent?.costCents ?? 0;
    if (state.currentCalls.includes(call)) state.modelCallsInTurn += spent?.modelCalls ?? 0;
  }
}

/** Moves the state on by one entry, in place. */
export function apply(state: LoopState, entry: Entry): LoopState {
  const { data, private: hidden, id, at, by } = entry;
  state.position = entry.position;
  state.sequence = entry.sequence;
  state.at = at;
  state.totals.costCents += hidden?.costCents ?? 0;
  if (hidden?.actionId) dequeue(state, hidden.actionId, { state: 'STATE_SENT', sent: { id, at } });

  switch (data.type) {
    case 'stateChanged':
      state.state = data.stateChanged.toState;
      state.stateMessage = data.stateChanged.message ?? '';
      state.stateSince = at;
      if (state.state === 'OBJECTIVE_STATE_PENDING') state.trace = hidden?.trace;
      // An output that an interrupt overtook must not end a later turn.
      if (data.stateChanged.fromState === 'OBJECTIVE_STATE_INTERRUPTING') state.output = undefined;
      if (isTerminal(state.state)) for (const action of state.queue.splice(0)) action.state = 'STATE_DISCARDED';
      break;
    case 'userMessage':
      state.history.push({ role: 'user', text: data.userMessage.content });
      state.currentCalls = [];
      state.hasUnreadInput = true;
      state.justCompacted = false;
      state.summaryFailed = false;
      state.modelCallsInTurn = 0;
      state.denials = [];
      break;
    case 'assistantMessage':
      addReply(state, data.assistantMessage, entry);
      break;
    case 'contextWindowCompacted': {
      const [compacted, { summary }] = [hidden!.compaction!, data.contextWindowCompacted];
      addUsage(state, compacted.usage);
      state.history = compact(state.history, compacted, summary);
      state.windows.push(newWindow(at, compacted.windowId, summary));
      state.justCompacted = true;
      break;
    }
    case 'innerCalls': {
      const [parent, calls] = [state.calls.get(data.parentId)!, addCalls(state, data.calls, at, data.parentId)];
      parent.inner = [...(parent.inner ?? []), ...calls];
      state.currentCalls = [...state.currentCalls, ...calls];
      break;
    }
    case 'subAgentSpawned':
    case 'childCall':
    case 'childHeard':
      applyToChild(state, entry);
      break;
    case 'queued': {
      const action: ActionState = { id: data.actionId, data: data.action, state: 'STATE_QUEUED', createdAt: at, by };
      state.actions.set(action.id, action);
      state.queue.push(action);
      break;
    }
    case 'dequeued':
      dequeue(state, data.actionId, { state: data.state });
      break;
    case 'notice':
      addUsage(state, hidden?.usage);
      if (hidden?.usage) state.summaryFailed = true;
      if (data.notice.key === 'restored_from_backup') state.wasRestored = true;
      break;
    case 'cancelRequested':
      state.cancelling = { message: data.message, by };
      break;
    default:
      applyToCall(state, entry);
  }
  return state;
}

export const fold = (entries: readonly Entry[]) => entries.reduce(apply, emptyState());
