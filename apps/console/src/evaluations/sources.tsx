// Cases and evaluations outlive what they were made from, and an approver may not open an agent.
import { type Cadenya, NotFoundError, type Ref } from '@cadenya/sdk';
import { useCan, useLoad } from '../data';
import { Inline } from '../ui/bits';
import { nameOf } from './words';

/** False until the server has said so, and with no `id`. */
export function useIsGone(id: string | undefined, retrieve: (api: Cadenya, id: string) => Promise<unknown>): boolean {
  const { error } = useLoad(['is there', id], (api) => retrieve(api, id!).then(() => true), { enabled: Boolean(id) });
  return error instanceof NotFoundError;
}

export function AgentLink({ to: agent, tab }: { to: Ref; tab?: string }) {
  const seesAgents = useCan()('agents:read');
  if (useIsGone(seesAgents ? agent.id : undefined, (api, id) => api.agents.retrieve(id)))
    return `${nameOf(agent)} (deleted)`;
  return seesAgents ? (
    <Inline to={`/agents/${agent.id}${tab ? `?tab=${tab}` : ''}`}>{nameOf(agent)}</Inline>
  ) : (
    nameOf(agent)
  );
}
