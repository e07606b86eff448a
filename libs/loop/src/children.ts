import type { Ref } from '@cadenya/contract';
import type { Allowance, CallRef, Entry, Fact } from './entries';
import { failed, succeeded } from './facts';
import { type Limits, ceilingOf } from './next-step';
import { type CallState, type LoopState, isTerminal, spendingOf } from './state';

const finite = (amount: number) => (Number.isFinite(amount) ? amount : undefined);

/**
 * A child's share of what is left, or the reason why it cannot start. The children of one reply run side by side
 * and get equal shares, so that together they stay within the limits with no word between them.
 */
export function allowanceFor(state: LoopState, limits: Limits): Allowance | string {
  const [ceiling, spent] = [ceilingOf(limits), spendingOf(state)];
  const siblings = state.currentCalls.filter(({ tool }) => tool?.type === 'agent' || tool?.type === 'agentPool');
  const started = siblings.filter(({ child }) => child).length;
  const places = ceiling.subObjectives - spent.subObjectives + started;
  if (started >= places) return 'No more sub-agents can be started: maxSubObjectives is used up.';
  const ways = Math.min(siblings.length, places);
  // One model call is kept back, to read the answers.
  const modelCalls = Math.floor((ceiling.modelCalls - spent.modelCalls - 1) / ways);
  if (modelCalls < 1) return 'The turn has too few model calls left for this many sub-agents.';
  const costCents = (ceiling.costCents - spent.costCents) / ways;
  if (costCents <= 0) return 'No sub-agent can be started: maxCostCents is used up.';
  return { modelCalls, costCents: finite(costCents), subObjectives: finite(Math.floor(places / ways) - 1) };
}

export const childThatMade = (state: LoopState, { parentId = '' }: CallState) => state.calls.get(parentId)?.child;

/** The children that these entries give up on. */
export const abandonedIn = (entries: Fact[]): string[] =>
  entries.flatMap((entry) => (entry.type === 'toolError' && entry.abandonedChildId) || []);

/** Whether an entry asks someone for an approval, a result or a connection. */
function asksSomeone(entry: Fact): boolean {
  if (entry.type === 'notice') return entry.callId !== undefined;
  return entry.type === 'toolApprovalRequested' || (entry.type === 'toolCalled' && entry.expiresAt !== undefined);
}

export const endsObjective = (entry: Entry): entry is Entry<'stateChanged'> =>
  entry.type === 'stateChanged' && isTerminal(entry.to);

/** Whether a child's parent may need to hear of these entries, which `state` has taken in. */
export const concernsParent = (entries: Entry[], state: LoopState) =>
  entries.some(
    (entry) =>
      endsObjective(entry) || asksSomeone(entry) || ('callId' in entry && state.calls.get(entry.callId!)?.hasAsked),
  );

/** A child's event as its parent repeats it: what clients see of it, and the wait. */
function copyOf(entry: Entry, call: CallRef): Fact | undefined {
  const common = { ...call, by: entry.by };
  switch (entry.type) {
    case 'notice': {
      const { type, level, key, message, connectUrl, service } = entry;
      return { type, ...common, level, key, message, connectUrl, service };
    }
    case 'toolApprovalRequested': {
      const { type, request, files, reason, replacesCallId, toolVersion, expiresAt, visitor } = entry;
      const shown = { arguments: entry.arguments, request, files, reason, replacesCallId, toolVersion, visitor };
      return { type, ...common, ...shown, expiresAt };
    }
    case 'toolApproved':
      return { type: entry.type, ...common, granted: entry.granted, byVisitor: entry.byVisitor };
    case 'toolDenied':
      return { type: entry.type, ...common, memo: entry.memo, byVisitor: entry.byVisitor };
    case 'toolCalled': {
      const { type, request, files, config, grantedBy, expiresAt, visitor } = entry;
      return { type, ...common, arguments: entry.arguments, request, files, config, grantedBy, expiresAt, visitor };
    }
    case 'toolResult':
      return { type: entry.type, ...common, texts: entry.texts, source: entry.source };
    case 'toolError': {
      const { type, message, interrupted, outcomeUnknown, source } = entry;
      return { type, ...common, message, interrupted, outcomeUnknown, source };
    }
    default:
      return undefined;
  }
}

/** The events of each call that has had to wait, from the one that asked on. */
function repeated({ id: parentId, child }: CallState, entries: Entry[]): Fact[] {
  const shown = new Set(child!.calls.map(({ id }) => id));
  return entries.flatMap((entry): Fact[] => {
    if (!('callId' in entry) || !entry.callId || !(shown.has(entry.callId) || asksSomeone(entry))) return [];
    const { callId, name = '', tool } = entry as Partial<CallRef> & { callId: string };
    const copy = copyOf(entry, { callId, name, tool });
    if (!copy || shown.has(callId)) return copy ? [copy] : [];
    shown.add(callId);
    return [{ type: 'childCall', parentId, callId, name, tool }, copy];
  });
}

export interface ChildReport {
  agent: Ref;
  /** The end of its log, from some point before anything that its parent needs and has not heard. */
  entries: Entry[];
  /** Its output or else its last reply, if it has been finalized. */
  answer?: string;
}

/** What a parent has yet to record of its child's log. Once that is recorded, the same report gives nothing more. */
export function newsOfChild(parent: LoopState, callId: string, { agent, entries, answer = '' }: ChildReport): Fact[] {
  const call = parent.calls.get(callId);
  if (isTerminal(parent.state) || !call?.child || call.child.spent) return [];
  const { id: childId, heard = 0 } = call.child;
  const unheard = entries.filter(({ position }) => position > heard);
  const events = call.result ? [] : repeated(call, unheard);
  const end = entries.find(endsObjective);
  if (!end && events.length === 0) return [];
  const { spent, played } = end ?? {};
  const news: Fact[] = [...events, { type: 'childHeard', callId, heard: entries.at(-1)!.position, spent, played }];
  if (!end) return news;
  news.push({ type: 'subAgentUpdated', childId, agent, state: end.to, message: end.message || undefined });
  if (call.result) return news;
  const startedAt = call.createdAt;
  const unfinished = `The sub-agent did not finish, and what it had done is not undone. ${end.message ?? ''}`;
  return [
    ...news,
    end.to === 'OBJECTIVE_STATE_FINALIZED'
      ? succeeded(call, answer, { startedAt })
      : failed(call, unfinished, { startedAt, abandonedChildId: undefined }),
  ];
}
