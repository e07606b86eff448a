import type { Cadenya, ToolCall } from '@cadenya/sdk';
import { useThrottledValue } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { useLoad } from '../data';
import type { Step } from './steps';

/** A queued message is no event, so only asking tells of it. */
const QUEUE_POLL_MS = 2000;

export const useObjective = (id: string) => useLoad(['objective', id], (api) => api.objectives.retrieve(id));

/** The calls that someone has decided, and the writes whose outcome was unknown. */
async function callsAmong(api: Cadenya, id: string, decisions: number, doubts: string[]) {
  const statuses = decisions > 0 ? (['TOOL_CALL_STATUS_APPROVED', 'TOOL_CALL_STATUS_DENIED'] as const) : [];
  const calls = await Promise.all([
    ...statuses.map((status) => api.objectives.listToolCalls(id, { status, limit: 100 }).all()),
    ...doubts.map((callId) => api.objectives.retrieveToolCall(id, callId)),
  ]);
  return new Map(calls.flat().map((call): [string, ToolCall] => [call.metadata.id, call]));
}

/** What events do not carry. It is loaded again as they arrive, at most twice a second. */
export function useDetails(id: string, steps: Step[], eventCount: number, isBusy: boolean) {
  const seen = useThrottledValue(eventCount, 500);
  const objective = useObjective(id);
  const { refetch } = objective;
  useEffect(() => void refetch(), [refetch, seen]);

  const costs = useLoad(['costs', id, seen], (api) => api.insights.retrieveCosts(id), { keep: true });
  const queued = useLoad(
    ['queued', id, seen],
    (api) => api.objectives.listQueuedActions(id, { state: 'STATE_QUEUED', limit: 100 }).all(),
    { keep: true, refetchInterval: isBusy ? QUEUE_POLL_MS : undefined },
  );
  // Nobody should decide on a call before they can see whether its user has taken it back.
  const [isQueueKnown, setQueueKnown] = useState(false);
  if (queued.isFetchedAfterMount && !isQueueKnown) setQueueKnown(true);
  const decisions = steps.filter(({ call }) => call?.decision).length;
  const doubts = steps.flatMap((step) => (step.call?.status === 'UNKNOWN' ? step.id : []));
  const calls = useLoad(
    ['calls', id, decisions, doubts, objective.data?.info?.unknownWrites],
    (api) => callsAmong(api, id, decisions, doubts),
    { keep: true },
  );
  return {
    objective: objective.data,
    costs: costs.data,
    queued: queued.data ?? [],
    isQueueKnown,
    calls: calls.data,
    error: costs.error ?? queued.error ?? calls.error,
  };
}

export type Details = ReturnType<typeof useDetails>;
