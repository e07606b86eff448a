// What a log holds. The API's events, the model's messages and the projections are all views of these entries.
import type {
  ApprovalReason,
  Callable,
  Meta,
  ObjectiveState,
  QueuedActionData,
  Ref,
  ResolvedSecret,
  ResultSource,
  ToolConfig,
  Usage,
} from '@cadenya/contract';
import type { Attempt } from '@cadenya/contract/attempt';
import type { SentFile, StoredFile } from '@cadenya/contract/files';
import type { HttpFacts } from '@cadenya/contract/http-facts';
import type { JsonObject } from '@cadenya/contract/json';
import type { CompletionRequest, Replay, ToolOffer, ToolRequest } from '@cadenya/models';

/** What a widget's visitor may see of a call, and do about it. */
export interface VisitorView {
  mayApprove?: true;
  arguments?: JsonObject;
  files?: SentFile[];
}

/** A widget's visitor has no profile, and acts under the one that made the session. */
interface Decider {
  byVisitor?: true;
}

/** What a call sends. Its address shows any secret by name. */
interface Outgoing {
  arguments?: JsonObject;
  request?: { method: string; url: string };
  files?: SentFile[];
}

/** What an objective has used, with all its sub-agents. */
export interface Spending {
  subObjectives: number;
  modelCalls: number;
  costCents: number;
}

/** The most that a sub-agent may use, with all of its own. What is absent has no limit. */
export type Allowance = Partial<Spending> & Pick<Spending, 'modelCalls'>;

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

/** Names a call in each entry about it, so that one entry alone makes an event. */
export interface CallRef {
  callId: string;
  name: string;
  /** Absent if the name matches no tool. */
  tool?: Callable;
}

/** A call as a model or a script wrote it. Its arguments may not be JSON. */
export type CallRequest = CallRef & Pick<ToolRequest, 'isWrapped'> & { argumentsText: string };

/** A call that changes something. */
export interface Write {
  /** Identifies what it asks for, however the arguments are ordered. */
  fingerprint: string;
  /** It may be sent again under its idempotency key. */
  keyed?: true;
  /** The attempt of unknown outcome that it repeats. */
  repeat?: Attempt;
  /** It is also entered where a whole tree of sub-agents can see it. */
  shared?: true;
}

/** In a replay: which of the recording's calls this one stands for. */
interface Matched {
  recordedCall?: number;
}

/** How far a replay has followed its recording. */
export interface Played {
  /** The recording's calls that its own, and those of its finished sub-agents, have stood for. */
  matched: number[];
  hasLeft?: true;
}

/** Definitions of tools. `ownTools` names those that the objective's user or caller brought. */
export interface Offers {
  tools: readonly ToolOffer[];
  ownTools?: string[];
}

/** Its `tools` are those that the model is shown with the result. */
export interface ResultDetails extends Partial<Offers> {
  secrets?: ResolvedSecret[];
  /** The text was cut, and is kept whole elsewhere. */
  stored?: true;
  /** For a script's call. */
  http?: HttpFacts;
  /** A saved script has made writes, or may have, and then it or one of its writes failed. */
  isHalfDone?: true;
  /** In a replay. */
  source?: ResultSource;
}

export interface SuccessDetails extends ResultDetails {
  /** The API sent no text, so the result is our own words. */
  hasNoText?: true;
  /** The files that its text names. */
  files?: StoredFile[];
  /** What the model reads in place of the texts: a preview, or a filter's output. */
  shown?: string;
  /** What the model reads after them. */
  footnote?: string;
  /** The tools whose signatures its text gives. */
  loaded?: string[];
  /** For a script's call: what the model should know, and the script should not read. */
  caveats?: string[];
  /** The MCP session that answered, if it is not the one that the set's last result came from. */
  session?: { toolSetId: string; id: string };
  /** The objective ends with this, once the reply's other calls have results. */
  output?: JsonObject;
}

export interface FailureDetails extends ResultDetails {
  /** The write may have taken effect. */
  outcomeUnknown?: true;
  /** The API carried out the call, and what failed came after. */
  wasMade?: true;
  /** Nothing was sent, since a secret is not set. */
  lacksSecret?: true;
  /** An interrupt or a cancel stopped the call. */
  interrupted?: true;
  /** The call's sub-agent, which has not been heard to end and must now be cancelled. */
  abandonedChildId?: string;
}

/** What compaction takes out of a history. */
export interface Cuts {
  /** The calls whose results are cleared. */
  cleared: string[];
  /** How many messages, from the first, the summary stands for. */
  summarized: number;
}

/** What model calls used and cost. */
export interface Charge {
  usage?: Usage;
  costCents?: number;
}

/** The part of a model request that is neither messages nor tools. */
export type ModelSetup = Pick<CompletionRequest, 'model' | 'settings'> & {
  /** What follows the objective's own system prompt. */
  appendix: string;
};

/** How a tool stands today, where that is not what its model was shown. */
export type Standing = 'withdrawn' | 'asks' | 'added' | 'restored';

/** The entries that clients see as events, each with what it holds. A view shows only the fields that it names. */
interface Events {
  userMessage: {
    text: string;
    files?: StoredFile[];
    idempotency?: Idempotency;
    actionId?: string;
    /** A replay said it to itself. */
    scripted?: 'recorded' | 'simulated';
    /** In a replay: what is today from here on. */
    date?: string;
  };
  reasoning: { text: string; completionId?: string };
  assistantMessage: Charge & {
    text: string;
    /** The files that its text names, which it thereby gives to the user. */
    files?: StoredFile[];
    calls: CallRequest[];
    completionId?: string;
    model?: Meta;
    /** The size of the prompt, where `usage` counts it more than once. */
    promptTokens?: number;
    /** What its provider wants back unchanged. */
    replay?: Replay;
  };
  toolApprovalRequested: CallRef &
    Outgoing & {
      reason?: ApprovalReason;
      replacesCallId?: string;
      /** The gate's hash of the exact request that was shown. */
      topic?: string;
      /** What its approval may also grant. */
      toolVersion?: string;
      fingerprint?: string;
      expiresAt: number;
      visitor?: VisitorView;
    };
  /** With `granted`, the turn's later calls of the same tool do not ask. A replay may have `assumed` it. */
  toolApproved: CallRef & Decider & { granted?: true; assumed?: true };
  toolDenied: CallRef & Decider & Matched & { memo: string };
  /** The intent to send. With `expiresAt`, the call waits until then for someone to give its result. */
  toolCalled: CallRef &
    Matched &
    Outgoing & {
      config?: ToolConfig;
      write?: Write;
      /** In a replay: whether it would change something, as its scenario or else its tool says. */
      isWrite?: boolean;
      /** The call whose approval granted the tool. */
      grantedBy?: string;
      expiresAt?: number;
      visitor?: VisitorView;
    };
  toolResult: CallRef & SuccessDetails & { texts: string[] };
  toolError: CallRef & FailureDetails & { message: string };
  memoryRead: { message: string; memoryLayerId: string; memoryEntryId: string };
  subAgentSpawned: {
    callId: string;
    childId: string;
    childCreatedAt: number;
    agent: Meta;
    task: string;
    allowance: Allowance;
  };
  subAgentUpdated: { childId: string; agent: Ref; state: ObjectiveState; message?: string };
  /** One with a `usage` tells of summaries that were paid for and thrown away. */
  notice: Charge &
    Partial<CallRef> & {
      level: 'LEVEL_INFO' | 'LEVEL_WARN';
      key: string;
      message: string;
      connectUrl?: string;
      /** The name of what `connectUrl` connects to. */
      service?: string;
      /** It tells why a request for a reply got none. */
      wasRequested?: true;
    };
  stateChanged: {
    from: ObjectiveState;
    to: ObjectiveState;
    message?: string;
    /** When a turn opens, if traces are exported. */
    trace?: TurnTrace;
    /** When the objective ends. */
    spent?: Spending;
    played?: Played;
  };
  error: { code: string; message: string };
  contextWindowCompacted: Charge &
    Cuts & {
      newWindowId: string;
      windowNumber: number;
      messagesCompacted: number;
      summary?: string;
      actionId?: string;
    };
  /** `written` is as much of a reply as had been streamed. It is for a widget's visitor: the model never sees it. */
  interrupted: { message: string; written?: string };
  cancelled: { message: string };
  timedOut: { message: string };
  finalized: { output?: JsonObject };
}

/** The entries that clients never see. They take no sequence number. */
interface Marks {
  /** A runner let go. */
  parked: object;
  secretsSet: object;
  /** Holds for the model calls that follow. The hash covers all but the date, which is given as `2030-12-31`. */
  promptChanged: Offers & Pick<CompletionRequest, 'deferred'> & { hash: string; setup: ModelSetup; date?: string };
  /** News for the model, of a new date or of tools. */
  modelTold: { text: string; date: string; changes?: Record<string, Standing> };
  /** One request for a summary: of the history that these cuts name, as a transcript of `budget` characters. */
  summaryRequested: Cuts & { setup: ModelSetup; instructions: string; budget: number };
  /** A call waits for its user to connect an account, and fails with `message` if they do not. */
  connectionAwaited: { callId: string; message: string; expiresAt: number };
  connected: object;
  /** Calls that a built-in tool makes. They run like any other, but the model never sees them. */
  innerCalls: { parentId: string; calls: CallRequest[] };
  /** The child of this call exists, and its log has been heard up to `heard`. The rest comes once, at its end. */
  childHeard: { callId: string; heard: number; spent?: Spending; played?: Played };
  /** A child's call that waits for someone. Its events are repeated here, where that someone looks. */
  childCall: CallRef & { parentId: string };
  /** A call that was announced did not leave, and goes to the gate again. */
  intentWithdrawn: { callId: string };
  /** Someone has found out what became of a write of unknown outcome. A repeat of one that took effect still asks. */
  doubtDismissed: { callId: string; tookEffect?: true };
  /** Someone has seen that the last turn failed, and means to leave it so. */
  failureDismissed: object;
  /** Ends what a fork has inherited. With `dropsOutput`, an output that would have ended the original does not. */
  forked: { isReconfigured?: true; dropsOutput?: true; idempotency?: Idempotency };
  cancelRequested: { message: string };
  queued: { actionId: string; action: QueuedActionData; idempotency?: Idempotency };
  dequeued: { actionId: string; state: 'STATE_REMOVED' | 'STATE_DISCARDED' };
}

const IS_MARK: Record<keyof Marks, true> = {
  parked: true,
  secretsSet: true,
  promptChanged: true,
  modelTold: true,
  summaryRequested: true,
  connectionAwaited: true,
  connected: true,
  innerCalls: true,
  childHeard: true,
  childCall: true,
  intentWithdrawn: true,
  doubtDismissed: true,
  failureDismissed: true,
  forked: true,
  cancelRequested: true,
  queued: true,
  dequeued: true,
};

type Payloads = Events & Marks;

export type EntryType = keyof Payloads;

export interface Cause {
  /** The profile that caused it, if not the runner. */
  by?: string;
  /** When the work that this reports began, in epoch milliseconds. */
  startedAt?: number;
  /** The names of the secrets that came with it, which outlast their values. */
  secretNames?: string[];
  /** A fork's copy of another log's entry. It keeps its time, and counts for nothing. */
  isInherited?: true;
}

/** Something that happened, before it has a place in the log. */
export type Fact<T extends EntryType = EntryType> = { [K in T]: { type: K } & Payloads[K] & Cause }[T];

export interface Place {
  id: string;
  /** Counts all entries, from 1. */
  position: number;
  /** Counts events, from 1. A mark repeats the sequence before it. */
  sequence: number;
  at: number;
  /** The context window that it was written in, unless that is the first. */
  windowId?: string;
}

export type Entry<T extends EntryType = EntryType> = Fact<T> & Place;

export type EventEntry = Entry<keyof Events>;

export const isEvent = <F extends Fact>(fact: F): fact is F & Fact<keyof Events> => !(fact.type in IS_MARK);

export const opensTurn = <F extends Fact>(
  fact: F,
): fact is F & Fact<'stateChanged'> & { to: 'OBJECTIVE_STATE_PENDING' } =>
  fact.type === 'stateChanged' && fact.to === 'OBJECTIVE_STATE_PENDING';
