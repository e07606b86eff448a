// A log as a transcript. What needs the database is left to `Transcripts`.
import type { TranscriptCall, TranscriptMessage } from '@cadenya/contract';
import type { StoredFile } from '@cadenya/contract/files';
import { isObject, tryParseJson } from '@cadenya/contract/json';
import type { CallState, Entry } from '@cadenya/loop';
import { filterTakenFrom } from '@cadenya/tools/results';

const idsOf = (files?: StoredFile[]) => (files?.length ? files.map(({ id }) => id) : undefined);

/** What entries say of a call, and its folded state does not. */
export type Remarks = Pick<TranscriptCall, 'source' | 'recordedCall' | 'note' | 'isWrite'> & {
  isAssumed?: boolean;
};

export function remarksIn(entries: Entry[]): Map<string, Remarks> {
  const all = new Map<string, Remarks>();
  const add = ({ callId }: { callId: string }, more: Remarks) => all.set(callId, { ...all.get(callId), ...more });
  for (const entry of entries) {
    if (entry.type === 'toolApproved') add(entry, { isAssumed: entry.assumed });
    else if (entry.type === 'toolDenied') add(entry, { recordedCall: entry.recordedCall });
    else if (entry.type === 'toolError') add(entry, { source: entry.source });
    else if (entry.type === 'toolResult') add(entry, { source: entry.source, note: entry.footnote });
    else if (entry.type === 'toolCalled') {
      // What the application does with a call that it answers is not known, so that counts as a write.
      const isWrite = entry.isWrite ?? (entry.write !== undefined || entry.expiresAt !== undefined);
      add(entry, { recordedCall: entry.recordedCall, isWrite });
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

/** `text` is the whole of its result. */
export function transcribeCall(call: CallState, text: string, remarks: Remarks = {}, through?: string): TranscriptCall {
  const { id, name, tool, result, intent, approval, argumentsText } = call;
  const written = tryParseJson(argumentsText);
  const values = call.arguments ?? (isObject(written) ? written : undefined);
  return {
    tool: name,
    arguments: values,
    result: result && text,
    isError: result?.isError || undefined,
    outcomeUnknown: result?.outcomeUnknown,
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

export const transcribeUser = ({ id, text, files, scripted }: Entry<'userMessage'>): TranscriptMessage => ({
  role: 'user',
  text,
  fileIds: idsOf(files),
  isSimulated: scripted === 'simulated' || undefined,
  eventId: id,
});
