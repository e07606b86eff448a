import type { EventData, QueuedActionData, ResolvedSecret, Usage } from '@cadenya/contract';
import type { Attempt } from '@cadenya/contract/attempt';
import type { JsonObject } from '@cadenya/contract/json';
import type { Media, Replay } from '@cadenya/models';

/** The kinds of event that are stored. The others exist only on a live stream. */
export type StoredEventData = Exclude<EventData, { type: 'heartbeat' | 'assistantMessageDelta' | 'reasoningDelta' }>;

export type Reply = Extract<EventData, { type: 'assistantMessage' }>['assistantMessage'];

/** What a widget's visitor may see of a call, and do about it. */
export interface VisitorView {
  mayApprove?: true;
  arguments?: JsonObject;
}

/** What an objective has used, with all its sub-agents. */
export interface Spending {
  subObjectives: number;
  modelCalls: number;
  costCents: number;
}

/** The most that a sub-agent may use, with all of its own. What is absent has no limit. */
export type Allowance = Partial<Spending> & Pick<Spending, 'modelCalls'>;

/** Entries that are no events: clients never see them, and they take no sequence number. */
export type Mark =
  /** A runner let go. */
  | { type: 'parked' }
  | { type: 'secretsSet' }
  /** A call waits for its user to connect an account, and fails with `message` if they do not. */
  | { type: 'connectionAwaited'; toolCallId: string; message: string }
  | { type: 'connected' }
  /** Calls that a built-in tool makes. They run like any other, but the model never sees them. */
  | { type: 'innerCalls'; parentId: string; calls: Reply['toolCalls'] }
  /** The child of this call exists, and its log has been heard up to `position`. `spent` comes once, at its end. */
  | { type: 'childHeard'; toolCallId: string; position: number; spent?: Spending }
  /** A child's call that waits for someone. Its events are repeated here, where that someone looks. */
  | { type: 'childCall'; parentId: string; call: Reply['toolCalls'][number] }
  /** A call that was announced did not leave, and goes to the gate again. */
  | { type: 'intentWithdrawn'; toolCallId: string }
  /** Someone has found out what became of a write of unknown outcome. */
  | { type: 'doubtDismissed'; toolCallId: string }
  | { type: 'cancelRequested'; message: string }
  | { type: 'queued'; actionId: string; action: QueuedActionData }
  | { type: 'dequeued'; actionId: string; state: 'STATE_REMOVED' | 'STATE_DISCARDED' };

const MARKS = new Set<string>([
  'parked',
  'secretsSet',
  'connectionAwaited',
  'connected',
  'innerCalls',
  'childHeard',
  'childCall',
  'intentWithdrawn',
  'doubtDismissed',
  'cancelRequested',
  'queued',
  'dequeued',
] satisfies Mark['type'][]);

/** A turn's span, fixed when the turn opens, so that whichever process runs or ends it stays in one trace. */
export interface TurnTrace {
  traceId: string;
  spanId: string;
  traceFlags: number;
  traceState?: string;
  parentId?: string;
  since: number;
}

/** Identifies a request that may be sent again: its idempotency key with its sender, and what it asked for. */
export interface Idempotency {
  keyHash: string;
  bodyHash: string;
}

/** What the loop needs beyond an event's public data. Clients never see it. */
export interface PrivateData {
  /** On the `stateChanged` that opens a turn, when traces are exported. */
  trace?: TurnTrace;
  /** On `assistantMessage`: what its provider wants back unchanged. */
  replay?: Replay;
  /** On whatever a model call gave. */
  costCents?: number;
  /** On a `notice`: what was used for summaries that were thrown away. */
  usage?: Usage;
  /** On `toolApprovalRequested`: the gate's topic, which identifies the exact request that was shown. */
  seal?: string;
  /** On `toolApprovalRequested`: identifies what it asks for, however the arguments are ordered. */
  fingerprint?: string;
  /** On `toolApprovalRequested`, and on a `toolCalled` that waits for content: when the wait ends. */
  expiresAt?: number;
  /** On `toolCalled`, for a write that must not be sent again: identifies what it asks for. */
  write?: string;
  /** The same, for a write that may be sent again under its key. */
  keyedWrite?: string;
  /** On `toolCalled`, for a write that repeats one of unknown outcome. */
  repeat?: Attempt;
  /** On `toolCalled`: the write is also entered where a whole tree of sub-agents can see it. */
  shared?: true;
  /** On `toolError`: the write may have taken effect. */
  outcomeUnknown?: true;
  /** On `toolError`: an interrupt or a cancel stopped the call. */
  interrupted?: true;
  secrets?: ResolvedSecret[];
  /** On `toolApprovalRequested` and `toolCalled`, in a widget's conversation. */
  visitor?: VisitorView;
  /** On `toolResult`. */
  media?: Media[];
  /** On `toolResult`: the tools that the call loaded. */
  loaded?: string[];
  /** On the `toolResult` of a script's call: what the model should know, and the script should not read. */
  caveats?: string[];
  /** On a result that was cut: its whole text is kept elsewhere. */
  stored?: true;
  /** On `toolResult`: the objective ends with this, once the reply's other calls have results. */
  output?: JsonObject;
  /** On `subAgentSpawned`. */
  spawn?: { toolCallId: string; allowance: Allowance };
  /** On the `userMessage` or `queued` of a request that had an idempotency key. */
  idempotency?: Idempotency;
  /** The queued action that this event carries out. */
  actionId?: string;
  /** On `contextWindowCompacted`. */
  compaction?: Compacted;
}

/** How a new context window was made from the last. */
export interface Compacted {
  windowId: string;
  /** The calls whose results are cleared. */
  cleared: string[];
  /** How many exchanges, from the first, the summary stands for. */
  summarized: number;
  usage?: { inputTokens: number; outputTokens: number };
}

/** Something that happened, before it has a place in the log. */
export interface Fact {
  data: StoredEventData | Mark;
  private?: PrivateData;
  /** When the work that this reports began, in epoch milliseconds. */
  startedAt?: number;
  /** The profile that caused it, if not the runner. */
  by?: string;
}

export interface Entry extends Fact {
  id: string;
  /** Counts all entries, from 1. */
  position: number;
  /** Counts events, from 1. A mark repeats the sequence before it. */
  sequence: number;
  at: number;
  /** The context window that it was written in, unless that is the first. */
  windowId?: string;
}

export type EventEntry = Entry & { data: StoredEventData };

export const isEvent = <F extends Fact>(fact: F): fact is F & { data: StoredEventData } => !MARKS.has(fact.data.type);

export const opensTurn = ({ data }: Entry) =>
  data.type === 'stateChanged' && data.stateChanged.toState === 'OBJECTIVE_STATE_PENDING';
