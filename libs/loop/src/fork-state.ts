import { callsIn } from './compaction';
import type { Entry } from './entries';
import { type LoopState, emptyState, openCalls } from './state';

const UNLOADED = '\n[The tools have changed since, so these are no longer loaded.]';

/** The prompt is made anew. What the model was shown or told of the old one's tools would now be wrong. */
function forgetPrompt(state: LoopState): void {
  state.prompt = state.promptPosition = state.isPromptFixed = undefined;
  state.told = {};
  state.loadedTools = new Set();
  state.history = state.history.map((message) => ({ ...message, news: undefined }));
  for (const call of callsIn(state.history)) {
    const { tools, loaded, ...result } = call.result ?? { text: '', isError: false };
    if (tools ?? loaded)
      call.result = { ...result, text: tools && !result.isError ? result.text + UNLOADED : result.text };
  }
}

/** From here on it is a new objective, which has used nothing. It keeps the conversation and its doubts. */
export function startFork(state: LoopState, { isReconfigured, dropsOutput }: Entry<'forked'>): void {
  const { state: unstarted, stateMessage, totals, delegated } = emptyState();
  Object.assign(state, { state: unstarted, stateMessage, totals, delegated } satisfies Partial<LoopState>);
  state.lastTurn = state.firstErrorPosition = state.isReplyCut = undefined;
  state.countedCalls = state.modelCallsInTurn = 0;
  state.failingTools = [];
  state.grants = [];
  if (dropsOutput) state.output = undefined;

  const open = new Set(openCalls(state));
  for (const call of state.calls.values()) {
    // Its sub-agents are the original's.
    call.child = undefined;
    call.number = open.has(call) && call.number > 0 ? ++state.countedCalls : 0;
  }
  // Whoever approved a script's run approved it for the original.
  for (const call of open) call.approval = call.grantedBy = undefined;
  state.totals.toolCalls = open.size;
  state.calledTools = [...new Set([...open].flatMap(({ name, tool }) => (tool ? name : [])))];
  if (isReconfigured) forgetPrompt(state);
}
