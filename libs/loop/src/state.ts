import type { Callable, ObjectiveState, QueuedAction, QueuedActionData } from '@cadenya/contract';
import type { Attempt } from '@cadenya/contract/attempt';
import type { SentFile, StoredFile } from '@cadenya/contract/files';
import type { JsonObject } from '@cadenya/contract/json';
import type { Replay } from '@cadenya/models';
import type {
  Allowance,
  Fact,
  FailureDetails,
  Spending,
  Standing,
  SuccessDetails,
  TurnTrace,
  VisitorView,
  Played,
} from './entries';

/** The objective that a call of a sub-agent has started, or is about to. */
export interface ChildState {
  id: string;
  allowance: Allowance;
  /** How far its log has been heard. Absent until it is known to exist. */
  heard?: number;
  /** Its calls that have waited for someone. */
  calls: CallState[];
  /** Present once it has ended. */
  spent?: Spending;
}

export interface CallState {
  id: string;
  name: string;
  /** As the model wrote them. */
  argumentsText: string;
  isWrapped?: true;
  tool?: Callable;
  createdAt: number;
  /** Its place among the objective's calls, from 1. Calls of built-in tools are not counted, and have 0. */
  number: number;
  /** The call of a built-in tool or a sub-agent that made this one. */
  parentId?: string;
  /** The calls that this one made. It is dispatched again when they all have results. */
  inner?: CallState[];
  child?: ChildState;
  visitor?: VisitorView;
  /** The final arguments, once the call has been prepared. */
  arguments?: JsonObject;
  files?: SentFile[];
  approval?: {
    status: 'waiting' | 'approved' | 'denied';
    /** Of the entry that asked. */
    position: number;
    topic?: string;
    toolVersion?: string;
    fingerprint?: string;
    memo?: string;
    by?: string;
    byVisitor?: true;
  };
  /** The call whose approval let this one go without asking. */
  grantedBy?: string;
  /** Present once the intent to send is on record. */
  intent?: { write?: { fingerprint: string; attempt: Attempt; isRepeat: boolean; isShared?: true } };
  /** It has waited for someone, so a parent shows its events. */
  hasAsked?: true;
  /** Present while the call waits for someone. */
  waitsUntil?: number;
  /** Present while it waits for its user to connect an account: the error that it ends with if they do not. */
  unconnected?: string;
  result?: CallResult;
  /** Its outcome was unknown, and someone has found that it was carried out. */
  tookEffect?: true;
}

export interface CallResult
  extends
    Omit<SuccessDetails, 'output' | 'shown' | 'footnote' | 'session'>,
    Pick<FailureDetails, 'interrupted' | 'outcomeUnknown' | 'wasMade'> {
  /** As the model reads it. */
  text: string;
  /** What the tool gave, where that is not `text`. */
  answer?: string;
  isError: boolean;
}

export type HistoryMessage = {
  text: string;
  /** What the model was told after it, and after its calls' results. */
  news?: string[];
} & (
  | {
      role: 'user';
      files?: StoredFile[];
      /** Of a summary, which names all its `files`: those that the model is also shown. */
      shown?: StoredFile[];
    }
  | { role: 'assistant'; calls: CallState[]; replay?: Replay }
);

/** What the model has heard in this context window. */
export interface Told {
  date?: string;
  tools?: Record<string, Standing>;
}

export interface ActionState {
  id: string;
  data: QueuedActionData;
  state: QueuedAction['state'];
  createdAt: number;
  by?: string;
  /** The event that it became. */
  sent?: { id: string; at: number };
}

export interface WindowState {
  /** The first window's id is the objective's to keep. */
  id?: string;
  createdAt: number;
  summary: string;
  promptTokens: number;
  completionTokens: number;
  /** What the latest model call in this window read. */
  lastInputTokens: number;
}

/** How far a replay has come. */
export interface ReplayState extends Played {
  /** How many of the user's messages it has said to itself, of each kind. */
  recorded: number;
  simulated: number;
  /** What is today, once a message has changed it. */
  date?: string;
  /** Its simulated user has no more to say. */
  isOver?: true;
}

/** `stopped` is a turn that ended with no answer, in a conversation that can go on. */
export const TURN_OUTCOMES = ['completed', 'stopped', 'interrupted', 'cancelled', 'failed'] as const;

export type TurnOutcome = (typeof TURN_OUTCOMES)[number];

/** All that a log says, folded. */
export interface LoopState {
  position: number;
  sequence: number;
  at: number;
  state: ObjectiveState;
  stateMessage: string;
  stateSince: number;
  /** Absent while a turn is under way. */
  lastTurn?: TurnOutcome;
  isFailureDismissed?: true;
  /** The names of the tools that it has called. */
  calledTools: string[];
  /** The latest turn's failures that no later call has made good, each with the `countedCalls` of its moment. */
  failingTools: { name: string; callsMade: number }[];
  /** A limit or a filter ended the latest reply. */
  isReplyCut?: true;
  /** When a model last answered, or a call last ended. */
  lastStepAt?: number;
  /** Of the entry that opened the latest turn, of the latest user's message, and of the first that told of an error. */
  turnPosition: number;
  lastMessagePosition: number;
  firstErrorPosition?: number;
  /** The state began at a checkpoint, so `calls` and `actions` lack those that were done with by then. */
  isPartial?: true;
  /** The latest of this context window, and its position. */
  prompt?: Fact<'promptChanged'>;
  promptPosition?: number;
  /** A model has answered under it, so a change would lose its cache and its earlier thinking. */
  isPromptFixed?: true;
  told: Told;
  /** The messages that came with an idempotency key, by the key's hash. */
  keyedMessages: Map<string, { bodyHash: string; position: number }>;
  /** The conversation of the current context window. */
  history: HistoryMessage[];
  /** Oldest first, and never empty. */
  windows: WindowState[];
  /** Nothing has joined the history since it was compacted, so compacting it again would not help. */
  justCompacted: boolean;
  /** A summary was paid for and thrown away since the user last spoke, so none is tried again before each step. */
  summaryFailed: boolean;
  calls: Map<string, CallState>;
  countedCalls: number;
  /** The calls of the latest assistant message and their inner calls, until a user's message follows it. */
  currentCalls: CallState[];
  /** There is a message or a result that the model has not seen. */
  hasUnreadInput: boolean;
  modelCallsInTurn: number;
  /** The calls whose writes may have taken effect, oldest first, by their fingerprint. */
  doubts: Map<string, CallState[]>;
  /** A backup caught it in mid-turn, so any write may be one that was made after the backup. */
  wasRestored?: true;
  /** Of the latest turn. */
  trace?: TurnTrace;
  /** The fingerprint of each call that was denied since the user last spoke. */
  denials: string[];
  /** The tools that approvals have granted for the rest of this turn. */
  grants: { callId: string; name: string; toolVersion: string }[];
  /** The tools that results in this context window have shown. */
  loadedTools: Set<string>;
  /** By tool set, the MCP session whose state the model counts on. Any worker can tell from it that one was lost. */
  sessions?: Record<string, string>;
  /** The children that were started, and what those that have ended used. */
  delegated: Omit<Spending, 'modelCalls'>;
  actions: Map<string, ActionState>;
  /** The actions that still wait, oldest first. */
  queue: ActionState[];
  replay?: ReplayState;
  cancelling?: { message: string; by?: string };
  output?: JsonObject;
  totals: { toolCalls: number; modelCalls: number; inputTokens: number; outputTokens: number; costCents: number };
}

export const newWindow = (createdAt: number, id?: string, summary = ''): WindowState => ({
  id,
  createdAt,
  summary,
  promptTokens: 0,
  completionTokens: 0,
  lastInputTokens: 0,
});

export const currentWindow = ({ windows }: Pick<LoopState, 'windows'>) => windows.at(-1)!;

export const emptyState = (): LoopState => ({
  position: 0,
  sequence: 0,
  at: 0,
  state: 'OBJECTIVE_STATE_UNSPECIFIED',
  stateMessage: '',
  stateSince: 0,
  calledTools: [],
  failingTools: [],
  turnPosition: 0,
  lastMessagePosition: 0,
  told: {},
  keyedMessages: new Map(),
  history: [],
  windows: [newWindow(0)],
  justCompacted: false,
  summaryFailed: false,
  calls: new Map(),
  countedCalls: 0,
  currentCalls: [],
  hasUnreadInput: false,
  modelCallsInTurn: 0,
  doubts: new Map(),
  denials: [],
  grants: [],
  loadedTools: new Set(),
  delegated: { subObjectives: 0, costCents: 0 },
  actions: new Map(),
  queue: [],
  totals: { toolCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0, costCents: 0 },
});

export const TERMINAL: ReadonlySet<ObjectiveState> = new Set<ObjectiveState>([
  'OBJECTIVE_STATE_FINALIZED',
  'OBJECTIVE_STATE_FAILED',
  'OBJECTIVE_STATE_CANCELLED',
  'OBJECTIVE_STATE_TIMED_OUT',
]);

export const isTerminal = (state: ObjectiveState) => TERMINAL.has(state);

/** No turn is under way. */
export const isSettled = (state: ObjectiveState) => state === 'OBJECTIVE_STATE_WAITING' || isTerminal(state);

/** An interrupt or a cancel has been asked for, and is not yet through. */
export const isStopping = ({ state, cancelling }: LoopState) =>
  state === 'OBJECTIVE_STATE_INTERRUPTING' || cancelling !== undefined;

export const openCalls = (state: LoopState) => state.currentCalls.filter((call) => !call.result);

/** Of a call that has made others: whether it is a tool's script, and not one that a model wrote. */
export const isSavedScript = ({ tool }: CallState) => tool?.type === 'tool';

/** The runs of saved scripts that made only some of their writes. To run one again would repeat it. */
export const halfDoneRuns = ({ calls }: Pick<LoopState, 'calls'>) =>
  [...calls.values()].filter(({ result }) => result?.isHalfDone);

export function awaited({ result, waitsUntil, intent, unconnected, child }: CallState) {
  if (!result && child?.heard !== undefined) return 'child';
  if (result || waitsUntil === undefined) return undefined;
  if (unconnected) return 'connection';
  return intent ? 'content' : 'approval';
}

/** Calls that children of the open calls have made, and that have no result. */
export const openChildCalls = (state: LoopState) =>
  openCalls(state).flatMap(({ child }) => child?.calls.filter((call) => !call.result) ?? []);

/** Model calls count for the turn, and the rest for the whole objective. */
export const spendingOf = ({ totals, delegated, modelCallsInTurn }: LoopState): Spending => ({
  subObjectives: delegated.subObjectives,
  modelCalls: modelCallsInTurn,
  costCents: totals.costCents + delegated.costCents,
});
