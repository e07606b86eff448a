import type { Ref } from '@cadenya/contract';
import { fact, failed, succeeded } from './facts';
import { fold } from './fold';
import type { Allowance, Entry, Fact } from './log';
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

/** The children whose calls these entries end, and that have not been heard to end themselves. */
export const abandonedIn = (entries: Fact[], { calls }: LoopState): string[] =>
  entries.flatMap(({ data }) => {
    const child = data.type === 'toolError' ? calls.get(data.toolError.toolCallId)?.child : undefined;
    return child && !child.spent ? child.id : [];
  });

function callIdOf({ data }: Fact): string | undefined {
  return (data as unknown as Record<string, { toolCallId?: string } | undefined>)[data.type]?.toolCallId;
}

/** Whether an entry asks someone for an approval, a result or a connection. */
export const asksSomeone = (entry: Fact) =>
  callIdOf(entry) !== undefined && (entry.data.type === 'notice' || entry.private?.expiresAt !== undefined);

/** The events of each call that has had to wait, from the one that asked on. Nothing private but the wait goes along. */
function repeated(call: CallState, child: LoopState, entries: Entry[]): Fact[] {
  const shown = new Set(call.child!.calls.map(({ id }) => id));
  return entries.slice(call.child!.heard).flatMap((entry): Fact[] => {
    const id = callIdOf(entry);
    if (!id || !(shown.has(id) || asksSomeone(entry))) return [];
    const { expiresAt, visitor, interrupted } = entry.private ?? {};
    const copy = { data: entry.data, by: entry.by, private: { expiresAt, visitor, interrupted } };
    if (shown.has(id)) return [copy];
    shown.add(id);
    const { name: functionName, argumentsText, tool } = child.calls.get(id)!;
    return [
      {
        data: {
          type: 'childCall',
          parentId: call.id,
          call: { toolCallId: id, functionName, arguments: argumentsText, tool },
        },
      },
      copy,
    ];
  });
}

function answer(call: CallState, { state, stateMessage, history }: LoopState, output: string | null): Fact {
  const more = { startedAt: call.createdAt };
  if (state === 'OBJECTIVE_STATE_FINALIZED') return succeeded(call, output ?? history.at(-1)!.text, more);
  return failed(call, `The sub-agent did not finish, and what it had done is not undone. ${stateMessage}`, more);
}

const STATUSES = {
  OBJECTIVE_STATE_FINALIZED: 'STATUS_COMPLETED',
  OBJECTIVE_STATE_FAILED: 'STATUS_FAILED',
  OBJECTIVE_STATE_CANCELLED: 'STATUS_CANCELLED',
  OBJECTIVE_STATE_TIMED_OUT: 'STATUS_TIMED_OUT',
} as const;

/** What a parent has yet to record of its child's log. Once that is recorded, the same log gives nothing more. */
export function newsOfChild(
  parent: LoopState,
  toolCallId: string,
  { agent, entries, output }: { agent: Ref; entries: Entry[]; output: string | null },
): Fact[] {
  const call = parent.calls.get(toolCallId)!;
  if (isTerminal(parent.state) || call.child!.spent) return [];
  const child = fold(entries);
  const events = call.result ? [] : repeated(call, child, entries);
  const heard = { type: 'childHeard', toolCallId, position: child.position } as const;
  if (!isTerminal(child.state)) return events.length > 0 ? [...events, { data: heard }] : [];
  const status = STATUSES[child.state as keyof typeof STATUSES];
  return [
    ...events,
    { data: { ...heard, spent: spendingOf(child) } },
    fact('subAgentUpdated', {
      agent,
      objective: { id: call.child!.id },
      status,
      message: child.stateMessage || undefined,
    }),
    ...(call.result ? [] : [answer(call, child, output)]),
  ];
}
