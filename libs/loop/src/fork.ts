// A fork's log begins with a copy of another's, up to a point. A `forked` mark ends the copy.
import { childThatMade } from './children';
import type { Entry, EntryType, Fact } from './entries';
import { closed } from './facts';
import { fold } from './fold';
import { LEFT_RECORDING, USER_DONE } from './replay';
import { type CallState, type LoopState, isTerminal, openCalls } from './state';

/** What steered or ended the original, and what tied it to its sub-agents. */
const LEFT_BEHIND = new Set<EntryType>([
  'parked',
  'secretsSet',
  'queued',
  'dequeued',
  'cancelRequested',
  'failureDismissed',
  'connectionAwaited',
  'connected',
  'childHeard',
  'childCall',
  'finalized',
  'cancelled',
  'timedOut',
  'error',
]);

/** What the original paid, and what only its own requests, traces, visitors and sub-agents may use. */
const ORIGINALS_OWN = {
  usage: undefined,
  costCents: undefined,
  idempotency: undefined,
  actionId: undefined,
  trace: undefined,
  visitor: undefined,
  abandonedChildId: undefined,
  scripted: undefined,
  recordedCall: undefined,
};

const callIdOf = (fact: Fact) => ('callId' in fact ? fact.callId : undefined);

function isLeftBehind(entry: Entry): boolean {
  if (entry.type === 'stateChanged') return isTerminal(entry.to);
  // A notice about a call holds a link that connects an account.
  if (entry.type === 'notice') return entry.callId !== undefined || [LEFT_RECORDING, USER_DONE].includes(entry.key);
  return LEFT_BEHIND.has(entry.type);
}

function inherited(fact: Fact): Fact {
  const copy = { ...fact, ...ORIGINALS_OWN, isInherited: true } as Fact;
  // It tells when to compact.
  if (copy.type === 'assistantMessage') copy.promptTokens ??= (fact as typeof copy).usage?.inputTokens;
  // The fork's tree has no record of the write, so the doubt is this log's alone.
  if (copy.type === 'toolCalled') copy.write &&= { ...copy.write, shared: undefined };
  return copy;
}

/**
 * How a call that was open at the point ends, if it had been sent: as it did in the original, or as a write of unknown
 * outcome. Nothing for any other, which starts anew.
 */
function endOf(call: CallState, later: Entry[], atEnd: LoopState): Fact[] {
  const own = later.filter((entry) => callIdOf(entry) === call.id);
  if (!call.intent || own[0]?.type === 'intentWithdrawn' || atEnd.calls.get(call.id)!.inner) return [];
  const result = own.find(({ type }) => type === 'toolResult' || type === 'toolError');
  if (result) return [result];
  return call.intent.write ? [closed(call, 'The objective was forked while this call was under way.', false)] : [];
}

/** The ids under which a call has been asked about, from the one that its model or script gave it. */
function idsOf(id: string, entries: Entry[]): string[] {
  const asked = entries.find((entry) => entry.type === 'toolApprovalRequested' && entry.callId === id);
  const earlier = (asked as Entry<'toolApprovalRequested'> | undefined)?.replacesCallId;
  return earlier ? [...idsOf(earlier, entries), id] : [id];
}

/**
 * What a fork inherits of a log, up to and with a position. A script that was under way goes on. A call that had not
 * been sent is left as it was asked for, to pass the gate again: `idFor` gives its id in the fork.
 */
export function historyUpTo(entries: Entry[], position: number, idFor = (callId: string) => callId): Fact[] {
  const [before, later] = [entries.slice(0, position), entries.slice(position)];
  const [state, atEnd] = [fold(before), fold(entries)];
  const ends: Fact[] = [];
  const renamed = new Map<string, string>();
  const undone = new Set([...state.calls.values()].flatMap((call) => (childThatMade(state, call) ? call.id : [])));
  for (const call of openCalls(state).filter(({ inner }) => !inner)) {
    const end = endOf(call, later, atEnd);
    ends.push(...end);
    if (end.length > 0) continue;
    const ids = idsOf(call.id, before);
    for (const id of ids) undone.add(id);
    renamed.set(ids[0]!, idFor(call.id));
  }

  const kept = before.filter((entry) => !isLeftBehind(entry) && !undone.has(callIdOf(entry) ?? ''));
  // The fork opens its own turn.
  const last = kept.findLastIndex((entry) => entry.type !== 'stateChanged' || entry.to === 'OBJECTIVE_STATE_WAITING');
  return [...kept.slice(0, last + 1), ...ends]
    .map(inherited)
    .map((fact) =>
      'calls' in fact
        ? { ...fact, calls: fact.calls.map((call) => ({ ...call, callId: renamed.get(call.callId) ?? call.callId })) }
        : fact,
    );
}
