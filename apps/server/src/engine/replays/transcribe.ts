// A log as a transcript. What needs the database is left to `Transcripts`.
import type { Transcript, TranscriptCall, TranscriptMessage } from '@cadenya/contract';
import type { StoredFile } from '@cadenya/contract/files';
import { isObject, tryParseJson } from '@cadenya/contract/json';
import {
  type CallState,
  type Entry,
  LEFT_RECORDING,
  type LoopState,
  isFailure,
  isUnpriced,
  turnOutcomeOf,
} from '@cadenya/loop';
import type { ObjectiveRow } from '@cadenya/store';
import { filterTakenFrom } from '@cadenya/tools/results';
import { sumOf } from '../../platform/statistics/sum';
import { callsIn } from './matching';

/** An objective's whole record. Both maps are by the id of a call. */
export interface Log {
  row: ObjectiveRow;
  entries: Entry[];
  state: LoopState;
  /** The whole of each result. */
  texts: Map<string, string>;
  /** A fork's include those of its original that are still there. */
  children: Map<string, Log>;
}

/** What entries say of a call, and its folded state does not. */
type Remarks = Pick<TranscriptCall, 'source' | 'recordedCall' | 'note' | 'hasNoText' | 'isWrite'> & {
  isAssumed?: boolean;
  /** The id under which it was asked about anew. */
  replacedBy?: string;
};

export const dayOf = (at: number) => new Date(at).toISOString().slice(0, 10);

const idsOf = (files?: StoredFile[]) => (files?.length ? files.map(({ id }) => id) : undefined);

/** A log and those of its sub-agents, without any that a fork has only inherited. */
export function treeOf(log: Log): Log[] {
  return [log, ...[...log.children.values()].filter(({ row }) => row.parentId === log.row.id).flatMap(treeOf)];
}

function remarksIn(entries: Entry[]): Map<string, Remarks> {
  const all = new Map<string, Remarks>();
  const add = (callId: string, more: Remarks) => all.set(callId, { ...all.get(callId), ...more });
  for (const entry of entries) {
    if (entry.type === 'toolApprovalRequested' && entry.replacesCallId)
      add(entry.replacesCallId, { replacedBy: entry.callId });
    else if (entry.type === 'toolApproved') add(entry.callId, { isAssumed: entry.assumed });
    else if (entry.type === 'toolDenied') add(entry.callId, { recordedCall: entry.recordedCall });
    else if (entry.type === 'toolError') add(entry.callId, { source: entry.source });
    else if (entry.type === 'toolResult')
      add(entry.callId, { source: entry.source, note: entry.footnote, hasNoText: entry.hasNoText });
    else if (entry.type === 'toolCalled') {
      // What the application does with a call that it answers is not known, so that counts as a write.
      const isWrite = entry.isWrite ?? (entry.write !== undefined || entry.expiresAt !== undefined);
      add(entry.callId, { recordedCall: entry.recordedCall, isWrite });
    }
  }
  return all;
}

function decisionOf({ approval, grantedBy }: CallState, { isAssumed }: Remarks): TranscriptCall['decision'] {
  if (isAssumed) return 'DECISION_ASSUMED';
  if (grantedBy || approval?.status === 'approved') return 'DECISION_APPROVED';
  if (!approval) return undefined;
  return approval.status === 'denied' ? 'DECISION_DENIED' : 'DECISION_UNDECIDED';
}

function transcribeCall(call: CallState, text?: string, remarks: Remarks = {}, through?: string): TranscriptCall {
  const { id, name, tool, result, intent, approval, argumentsText } = call;
  const written = tryParseJson(argumentsText);
  const values = call.arguments ?? (isObject(written) ? written : undefined);
  return {
    tool: name,
    arguments: values,
    result: result && text,
    isError: result?.isError || undefined,
    outcomeUnknown: result?.outcomeUnknown,
    hasNoText: remarks.hasNoText,
    note: remarks.note,
    filter: call.parentId && intent && !result?.isError ? filterTakenFrom(argumentsText, values) : undefined,
    http: result?.http,
    fileIds: idsOf(result?.files),
    isWrite: remarks.isWrite || undefined,
    notSent: !intent || undefined,
    decision: decisionOf(call, remarks),
    memo: approval?.memo || undefined,
    isBuiltIn: (tool && tool.type !== 'tool') || undefined,
    through,
    source: remarks.source,
    recordedCall: remarks.recordedCall,
    toolCallId: id,
  };
}

/** After each call come those that its script or its sub-agent made. */
export function messagesIn({ row, entries, state, texts, children }: Log, through?: string): TranscriptMessage[] {
  const remarks = remarksIn(entries);
  function callsFrom(id: string, maker?: string): TranscriptCall[] {
    const replacedBy = remarks.get(id)?.replacedBy;
    if (replacedBy) return callsFrom(replacedBy, maker);
    const [call, child] = [state.calls.get(id)!, children.get(id)];
    return [
      transcribeCall(call, texts.get(id), remarks.get(id), maker),
      ...(call.inner ?? []).flatMap((inner) => callsFrom(inner.id, call.name)),
      ...(child ? callsIn(messagesIn(child, call.name)) : []),
    ];
  }

  const messages: TranscriptMessage[] = [];
  let [isAnswering, lastDay] = [false, ''];
  for (const entry of entries) {
    if (entry.type === 'userMessage') {
      const day = dayOf(entry.at);
      messages.push({
        role: 'user',
        text: entry.text,
        fileIds: idsOf(entry.files),
        date: row.isReplay ? entry.date : lastDay && lastDay !== day ? day : undefined,
        isMidTurn: isAnswering || undefined,
        isSimulated: entry.scripted === 'simulated' || undefined,
        eventId: entry.id,
      });
      [isAnswering, lastDay] = [true, day];
    } else if (entry.type === 'assistantMessage') {
      isAnswering = entry.calls.length > 0;
      const calls = isAnswering ? entry.calls.flatMap(({ callId }) => callsFrom(callId, through)) : undefined;
      messages.push({ role: 'assistant', text: entry.text || undefined, calls, eventId: entry.id });
    } else if (isFailure(turnOutcomeOf(entry))) isAnswering = false;
  }
  return messages;
}

/** A sub-agent's departure is placed at the reply that started it. */
function departureIn({ entries, children }: Log): Transcript['leftRecording'] {
  let message = -1;
  for (const entry of entries) {
    if (entry.type === 'userMessage' || entry.type === 'assistantMessage') message++;
    if (entry.isInherited) continue;
    if (entry.type === 'notice' && entry.key === LEFT_RECORDING) return { message, reason: entry.message };
    const child = entry.type === 'subAgentSpawned' && children.get(entry.callId);
    const below = child && departureIn(child);
    if (below) return { message, reason: below.reason };
  }
  return undefined;
}

function failureIn(entries: Entry[]): string | undefined {
  const end = entries.find((entry): entry is Entry<'stateChanged'> => isFailure(turnOutcomeOf(entry)));
  const error = entries.find((entry): entry is Entry<'error'> => entry.type === 'error');
  return end ? end.message || 'The turn failed.' : error?.message;
}

/** Sub-agents that run side by side may have taken the same recorded write. The later one is extra. */
function matchWritesOnce(calls: TranscriptCall[]): void {
  const taken = new Set<number | undefined>();
  for (const call of calls.filter(({ isWrite }) => isWrite)) {
    if (taken.has(call.recordedCall)) call.recordedCall = undefined;
    taken.add(call.recordedCall);
  }
}

const ownEntriesOf = ({ entries }: Log) => entries.filter(({ isInherited }) => !isInherited);

/** A fork's history is among its messages, and counts for nothing else. */
export function transcribe(log: Log): Transcript {
  const [messages, tree] = [messagesIn(log), treeOf(log)];
  matchWritesOnce(callsIn(messages));
  const entries = tree.flatMap(ownEntriesOf);
  const replies = entries.filter(({ type }) => type === 'assistantMessage');
  return {
    messages,
    output: log.row.state === 'OBJECTIVE_STATE_FINALIZED' ? log.state.output : undefined,
    failure: failureIn(ownEntriesOf(log)),
    leftRecording: departureIn(log),
    modelCalls: sumOf(tree, ({ state }) => state.totals.modelCalls),
    inputTokens: sumOf(tree, ({ state }) => state.totals.inputTokens),
    outputTokens: sumOf(tree, ({ state }) => state.totals.outputTokens),
    costCents: sumOf(tree, ({ state }) => state.totals.costCents),
    costUnknown: entries.some((entry) => 'usage' in entry && isUnpriced(entry)) || undefined,
    modelMs: sumOf(replies, ({ at, startedAt = at }) => Math.max(0, at - startedAt)),
  };
}
