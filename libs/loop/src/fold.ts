import { briefed } from './briefing';
import { callsIn, compact } from './compaction';
import { addDoubt, endDoubt, intentOf } from './doubts';
import type { CallRequest, Charge, Entry } from './entries';
import { denial } from './facts';
import { startFork } from './fork-state';
import { applyToGrants } from './grants';
import { isError, turnOutcomeOf } from './outcomes';
import { applyToReplay } from './replay';
import {
  type ActionState,
  type CallState,
  type LoopState,
  currentWindow,
  emptyState,
  isTerminal,
  newWindow,
} from './state';

const shownBy = ({ result }: CallState) => result?.tools?.map(({ name }) => name) ?? result?.loaded ?? [];

function addCharge(state: LoopState, { usage, costCents = 0 }: Charge): void {
  if (usage) state.lastStepAt = state.at;
  const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
  const window = currentWindow(state);
  state.totals.costCents += costCents;
  state.totals.inputTokens += inputTokens;
  state.totals.outputTokens += outputTokens;
  window.promptTokens += inputTokens;
  window.completionTokens += outputTokens;
}

function addCalls(state: LoopState, requests: CallRequest[], createdAt: number, parentId?: string): CallState[] {
  state.totals.toolCalls += requests.length;
  for (const { name, tool } of requests) if (tool && !state.calledTools.includes(name)) state.calledTools.push(name);
  return requests.map(({ callId: id, name, argumentsText, isWrapped, tool }) => {
    const number = tool?.type === 'cadenyaProvidedTool' ? 0 : ++state.countedCalls;
    const call = { id, name, argumentsText, isWrapped, tool, createdAt, number, parentId };
    state.calls.set(id, call);
    return call;
  });
}

function addUserMessage(state: LoopState, { text, files, position }: Entry<'userMessage'>): void {
  state.history.push({ role: 'user', text, files });
  state.lastMessagePosition = position;
  state.currentCalls = [];
  state.hasUnreadInput = true;
  state.justCompacted = false;
  state.summaryFailed = false;
  state.modelCallsInTurn = 0;
  state.denials = [];
}

function addReply(state: LoopState, reply: Entry<'assistantMessage'>): void {
  const calls = addCalls(state, reply.calls, reply.at);
  state.history.push({ role: 'assistant', text: reply.text, calls, replay: reply.replay });
  state.currentCalls = calls;
  state.hasUnreadInput = calls.length > 0;
  state.justCompacted = false;
  state.isReplyCut = undefined;
  if (state.prompt) state.isPromptFixed = true;
  state.modelCallsInTurn++;
  state.totals.modelCalls++;
  addCharge(state, reply);
  currentWindow(state).lastInputTokens = reply.promptTokens ?? reply.usage?.inputTokens ?? 0;
}

function startWindow(state: LoopState, entry: Entry<'contextWindowCompacted'>): void {
  state.history = compact(state.history, entry, entry.summary);
  state.windows.push(newWindow(entry.at, entry.newWindowId, entry.summary));
  state.justCompacted = true;
  state.prompt = state.promptPosition = state.isPromptFixed = undefined;
  state.told = {};
  state.loadedTools = new Set(callsIn(state.history).flatMap(shownBy));
}

/** A retry opens a turn with no message, and gets the same allowances as one that has. */
function openTurn(state: LoopState, { trace, position }: Entry<'stateChanged'>): void {
  state.trace = trace;
  state.turnPosition = position;
  state.lastTurn = state.isFailureDismissed = undefined;
  state.failingTools = [];
  state.summaryFailed = false;
  state.modelCallsInTurn = 0;
}

function changeState(state: LoopState, entry: Entry<'stateChanged'>): void {
  state.state = entry.to;
  state.stateMessage = entry.message ?? '';
  state.stateSince = entry.at;
  state.lastTurn = turnOutcomeOf(entry) ?? state.lastTurn;
  if (entry.to === 'OBJECTIVE_STATE_PENDING') openTurn(state, entry);
  // An output that an interrupt overtook must not end a later turn.
  if (entry.from === 'OBJECTIVE_STATE_INTERRUPTING') state.output = undefined;
  if (isTerminal(entry.to)) for (const action of state.queue.splice(0)) action.state = 'STATE_DISCARDED';
}

function dequeue(state: LoopState, id: string | undefined, outcome: Pick<ActionState, 'state' | 'sent'>): void {
  const index = state.queue.findIndex((action) => action.id === id);
  if (index >= 0) Object.assign(state.queue.splice(index, 1)[0]!, outcome);
}

function noteKey(state: LoopState, { idempotency, position }: Entry<'userMessage' | 'queued' | 'forked'>): void {
  if (idempotency) state.keyedMessages.set(idempotency.keyHash, { bodyHash: idempotency.bodyHash, position });
}

/** Puts a call with a new id in the place of one. No model has been sent the old id yet. */
function replaceCall(state: LoopState, oldId: string, id: string, createdAt: number): void {
  const old = state.calls.get(oldId)!;
  const { name, argumentsText, isWrapped, tool, number, parentId } = old;
  const call = { id, name, argumentsText, isWrapped, tool, createdAt, number, parentId };
  state.calls.set(id, call);
  const reply = state.history.findLast((message) => message.role === 'assistant');
  for (const calls of [state.currentCalls, reply?.calls, state.calls.get(parentId ?? '')?.inner])
    if (calls?.includes(old)) calls[calls.indexOf(old)] = call;
}

type CallEntry = Entry<
  | 'toolApprovalRequested'
  | 'toolApproved'
  | 'toolDenied'
  | 'connectionAwaited'
  | 'toolCalled'
  | 'intentWithdrawn'
  | 'toolResult'
  | 'toolError'
>;

/** What an entry changes in its call. Any wait ends, unless the entry begins another. */
function changeOf(state: LoopState, call: CallState, entry: CallEntry): Partial<CallState> {
  switch (entry.type) {
    case 'toolApprovalRequested': {
      const { position, topic, toolVersion, fingerprint, expiresAt: waitsUntil, visitor = call.visitor } = entry;
      const approval = { status: 'waiting', position, topic, toolVersion, fingerprint } as const;
      return {
        arguments: entry.arguments,
        files: entry.files,
        approval,
        intent: undefined,
        grantedBy: undefined,
        waitsUntil,
        visitor,
      };
    }
    case 'toolApproved':
      return { approval: { ...call.approval!, status: 'approved', by: entry.by, byVisitor: entry.byVisitor } };
    case 'toolDenied': {
      const [{ memo, by, byVisitor }, { position, fingerprint }] = [entry, call.approval!];
      if (fingerprint) state.denials.push(fingerprint);
      return {
        approval: { status: 'denied', position, memo, by, byVisitor },
        result: { text: by ? denial(memo) : memo, isError: true },
      };
    }
    case 'connectionAwaited':
      return { unconnected: entry.message, waitsUntil: entry.expiresAt };
    case 'toolCalled': {
      const { expiresAt: waitsUntil, grantedBy, visitor = call.visitor } = entry;
      return {
        arguments: entry.arguments,
        files: entry.files,
        intent: intentOf(state, call, entry),
        grantedBy,
        waitsUntil,
        visitor,
      };
    }
    case 'intentWithdrawn':
      return { intent: undefined, grantedBy: undefined };
    case 'toolResult': {
      const { texts, files, secrets, loaded, tools, stored, caveats, http, shown, footnote, isHalfDone } = entry;
      if (call.intent?.write?.isRepeat) endDoubt(state, call);
      state.output ??= entry.output;
      if (entry.session) state.sessions = { ...state.sessions, [entry.session.toolSetId]: entry.session.id };
      const given = texts.join('\n');
      const text = (shown ?? given) + (footnote ? `\n${footnote}` : '');
      const answer = text === given ? undefined : given;
      return {
        result: { text, answer, isError: false, files, secrets, loaded, tools, stored, caveats, http, isHalfDone },
      };
    }
    case 'toolError': {
      const { message: text, secrets, interrupted, tools, stored, http, outcomeUnknown, wasMade, isHalfDone } = entry;
      if (outcomeUnknown) addDoubt(state, call);
      return {
        result: { text, isError: true, secrets, interrupted, tools, stored, http, outcomeUnknown, wasMade, isHalfDone },
      };
    }
  }
}

/**
 * Only the success of a call that was made after a failure makes it good: one that ran beside it is other work.
 * A built-in tool's error, like a name that matches no tool, is the model's slip and says nothing about an API.
 */
function noteEnd(state: LoopState, { name, tool, number }: CallState, entry: CallEntry): void {
  state.lastStepAt = entry.at;
  if (entry.type === 'toolResult')
    state.failingTools = state.failingTools.filter((failure) => failure.name !== name || number <= failure.callsMade);
  else if (entry.type === 'toolError' && !entry.interrupted && tool && tool.type !== 'cadenyaProvidedTool')
    state.failingTools.push({ name, callsMade: state.countedCalls });
}

/** A call's first result is its only one. */
function applyToCall(state: LoopState, entry: CallEntry): void {
  // A parent knows its child's call already.
  if (entry.type === 'toolApprovalRequested' && entry.replacesCallId && !state.calls.has(entry.callId))
    replaceCall(state, entry.replacesCallId, entry.callId, entry.at);
  const call = state.calls.get(entry.callId);
  if (!call || call.result) return;
  const change = changeOf(state, call, entry);
  call.waitsUntil = undefined;
  Object.assign(call, change);
  if (change.waitsUntil !== undefined) call.hasAsked = true;
  for (const name of shownBy(call)) state.loadedTools.add(name);
  if (call.result) noteEnd(state, call, entry);
}

function applyToChild(state: LoopState, entry: Entry<'subAgentSpawned' | 'childCall' | 'childHeard'>): void {
  if (entry.type === 'subAgentSpawned') {
    state.calls.get(entry.callId)!.child = { id: entry.childId, allowance: entry.allowance, calls: [] };
    state.delegated.subObjectives++;
  } else if (entry.type === 'childCall') {
    const { callId: id, name, tool, parentId, at: createdAt } = entry;
    const call: CallState = { id, name, argumentsText: '', tool, createdAt, number: 0, parentId, hasAsked: true };
    state.calls.set(id, call);
    state.calls.get(parentId)!.child!.calls.push(call);
  } else {
    const [{ heard, spent }, call] = [entry, state.calls.get(entry.callId)!];
    Object.assign(call.child!, { heard, spent });
    state.delegated.subObjectives += spent?.subObjectives ?? 0;
    state.delegated.costCents += spent?.costCents ?? 0;
    if (state.currentCalls.includes(call)) state.modelCallsInTurn += spent?.modelCalls ?? 0;
  }
}

/** Moves the state on by one entry, in place. */
export function apply(state: LoopState, entry: Entry): LoopState {
  const { id, at, by } = entry;
  state.position = entry.position;
  state.sequence = entry.sequence;
  state.at = at;
  if (isError(entry)) state.firstErrorPosition ??= entry.position;
  applyToGrants(state, entry);
  applyToReplay(state, entry);

  switch (entry.type) {
    case 'stateChanged':
      changeState(state, entry);
      break;
    case 'userMessage':
      dequeue(state, entry.actionId, { state: 'STATE_SENT', sent: { id, at } });
      noteKey(state, entry);
      addUserMessage(state, entry);
      break;
    case 'promptChanged':
    case 'modelTold':
      Object.assign(state, briefed(state, entry));
      if (entry.type === 'promptChanged') state.promptPosition = entry.position;
      break;
    case 'assistantMessage':
      addReply(state, entry);
      break;
    case 'contextWindowCompacted':
      dequeue(state, entry.actionId, { state: 'STATE_SENT', sent: { id, at } });
      addCharge(state, entry);
      startWindow(state, entry);
      break;
    case 'innerCalls': {
      const [parent, calls] = [state.calls.get(entry.parentId)!, addCalls(state, entry.calls, at, entry.parentId)];
      parent.inner = [...(parent.inner ?? []), ...calls];
      state.currentCalls = [...state.currentCalls, ...calls];
      break;
    }
    case 'toolApprovalRequested':
    case 'toolApproved':
    case 'toolDenied':
    case 'connectionAwaited':
    case 'toolCalled':
    case 'intentWithdrawn':
    case 'toolResult':
    case 'toolError':
      applyToCall(state, entry);
      break;
    case 'connected':
      for (const call of state.currentCalls)
        if (call.unconnected && !call.result) call.unconnected = call.waitsUntil = undefined;
      break;
    case 'doubtDismissed':
      if (entry.tookEffect) state.calls.get(entry.callId)!.tookEffect = true;
      else endDoubt(state, state.calls.get(entry.callId)!);
      break;
    case 'failureDismissed':
      state.isFailureDismissed = true;
      break;
    case 'subAgentSpawned':
    case 'childCall':
    case 'childHeard':
      applyToChild(state, entry);
      break;
    case 'queued': {
      const action: ActionState = { id: entry.actionId, data: entry.action, state: 'STATE_QUEUED', createdAt: at, by };
      noteKey(state, entry);
      state.actions.set(action.id, action);
      state.queue.push(action);
      break;
    }
    case 'dequeued':
      dequeue(state, entry.actionId, { state: entry.state });
      break;
    case 'notice':
      addCharge(state, entry);
      if (entry.usage) state.summaryFailed = true;
      if (entry.key === 'output_truncated' || entry.key === 'reply_withheld') state.isReplyCut = true;
      if (entry.key === 'restored_from_backup') state.wasRestored = true;
      break;
    case 'forked':
      noteKey(state, entry);
      startFork(state, entry);
      break;
    case 'cancelRequested':
      state.cancelling = { message: entry.message, by };
      break;
    default:
  }
  return state;
}

export const fold = (entries: readonly Entry[], start = emptyState()) => entries.reduce(apply, start);
