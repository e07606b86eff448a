// What lists and charts need to know of a log. It is stored in the commit of the entries that change it.
import { childThatMade } from './children';
import type { Charge, Entry } from './entries';
import { isFailure, turnOutcomeOf } from './outcomes';
import { type LoopState, awaited, isSettled, isStopping, openChildCalls } from './state';

/** The positions of the requests for approval that wait here. A sub-agent's wait in its own log. */
export const pendingApprovalsOf = (state: LoopState): number[] =>
  isStopping(state)
    ? []
    : state.currentCalls.flatMap((call) => (awaited(call) === 'approval' ? call.approval!.position : []));

export type Outcome =
  | 'running'
  | 'needs_approval'
  | 'answered'
  | 'answered_with_errors'
  | 'failed'
  | 'interrupted'
  | 'closed';

/**
 * What has come of an objective, as people mean it. Timing out while idle changes nothing. A write of unknown outcome
 * is not weighed here, since another log of the tree may settle it.
 */
export function outcomeOf(state: LoopState): Outcome {
  if (!isSettled(state.state)) {
    const asks = [...state.currentCalls, ...openChildCalls(state)].some((call) => awaited(call) === 'approval');
    return asks && !isStopping(state) ? 'needs_approval' : 'running';
  }
  if (isFailure(state.lastTurn)) return 'failed';
  // One that was idle is FAILED once its agent is deleted.
  if (state.state === 'OBJECTIVE_STATE_CANCELLED' || state.state === 'OBJECTIVE_STATE_FAILED') return 'closed';
  if (state.lastTurn === 'interrupted') return 'interrupted';
  return state.failingTools.length > 0 || state.isReplyCut ? 'answered_with_errors' : 'answered';
}

/** The writes whose outcome this log does not know. Another member of its tree may have settled a shared one. */
export const unknownWritesOf = ({ doubts }: LoopState) =>
  [...doubts.values()].flat().flatMap((call) => (call.tookEffect ? [] : call.intent!.write!));

/** The call that an entry is about. A parent's log repeats some of a sub-agent's, which count only there. */
export function ownCallOf(state: LoopState, entry: Entry) {
  const call = 'callId' in entry ? state.calls.get(entry.callId!) : undefined;
  return call && !childThatMade(state, call) ? call : undefined;
}

/** Tokens were used of a model with no price. Their cost is unknown, which is not zero. */
export const isUnpriced = ({ usage, costCents }: Charge) => usage !== undefined && costCents === undefined;

export interface Counts {
  objectives: number;
  objectivesWithErrors: number;
  turns: number;
  failedTurns: number;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  costCents: number;
  toolCalls: number;
  toolErrors: number;
}

/** What an entry adds to the totals of the hour that `at` is in. */
export interface Increment extends Partial<Counts> {
  at: number;
  toolId?: string;
  isUnpriced?: true;
  modelMs?: number;
  toolMs?: number;
}

function incrementOf(state: LoopState, entry: Entry): Increment | undefined {
  const { at, startedAt } = entry;
  const ms = startedAt === undefined ? undefined : Math.max(0, at - startedAt);
  switch (entry.type) {
    case 'forked':
      return { at, objectives: 1 };
    case 'stateChanged': {
      if (entry.position === 1) return { at, objectives: 1 };
      const outcome = turnOutcomeOf(entry);
      return outcome && { at, turns: 1, failedTurns: Number(isFailure(outcome)) };
    }
    case 'assistantMessage':
    case 'contextWindowCompacted':
    case 'notice': {
      const { inputTokens, outputTokens } = entry.usage ?? {};
      const charge = {
        at,
        inputTokens,
        outputTokens,
        costCents: entry.costCents,
        isUnpriced: isUnpriced(entry) || undefined,
      };
      return entry.type === 'assistantMessage' ? { ...charge, modelCalls: 1, modelMs: ms } : entry.usage && charge;
    }
    case 'toolResult':
    case 'toolError':
    case 'toolDenied': {
      const toolId = entry.tool?.type === 'tool' ? entry.tool.tool.id : undefined;
      const toolErrors = Number(entry.type === 'toolError');
      return ownCallOf(state, entry) && { at, toolId, toolCalls: 1, toolErrors, toolMs: ms };
    }
    default:
      return undefined;
  }
}

/**
 * `state` has taken the entries in. An objective's first error counts at `createdAt`, so that in any hour those with
 * errors are a share of those that started.
 */
export function incrementsOf(entries: Entry[], state: LoopState, createdAt: number): Increment[] {
  const increments = entries.flatMap((entry) => (!entry.isInherited && incrementOf(state, entry)) || []);
  if (entries.some(({ position }) => position === state.firstErrorPosition))
    increments.push({ at: createdAt, objectivesWithErrors: 1 });
  return increments;
}
