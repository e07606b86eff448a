import type { AgentPool } from '@cadenya/sdk';
import { Boxes } from 'lucide-react';
import { DESCRIPTION, NAME } from '../resources/fields';
import { type Kind, archiveOf, crud, move } from '../resources/kind';
import { Health } from '../ui/bits';
import { agentOptions } from './kinds';

export const pools: Kind<AgentPool> = {
  title: 'Pools',
  noun: 'pool',
  about: 'Several agents behind one tool. Each task goes to the member that suits it.',
  icon: Boxes,
  empty: 'Put specialists in a pool, activate it, and give it to the agent that hands out the work.',
  manage: 'agent_pools:manage',
  hasDependents: true,
  archive: archiveOf(
    (api) => api.agentPools,
    'AGENT_POOL_STATE_ARCHIVED',
    'Agents can no longer hand tasks to it. It comes back inactive.',
  ),
  ...crud((api) => api.agentPools),
  searchable: true,
  columns: {
    State: (pool) => <Health of={pool} />,
    Agents: ({ info }) => info.assignedAgents,
    Description: ({ spec }) => spec.description,
  },
  fields: [
    NAME,
    { ...DESCRIPTION, required: true, hint: 'What the calling model is told of the pool.' },
    { path: 'spec.instructions', label: 'How to choose a member', type: 'long' },
    {
      path: 'spec.assignments',
      label: 'Members',
      type: 'choices',
      options: agentOptions,
      read: (members: { agentId: string }[]) => members.map(({ agentId }) => agentId),
      write: (ids: string[]) => ids.map((agentId) => ({ agentId })),
    },
  ],
  actions: [
    move('Activate', 'AGENT_POOL_STATE_INACTIVE', (api, id) => api.agentPools.activate(id)),
    move('Deactivate', 'AGENT_POOL_STATE_ACTIVE', (api, id) => api.agentPools.deactivate(id), {
      confirm: 'Agents cannot hand tasks to it until it is activated again.',
      danger: true,
      dependents: 'affected',
    }),
  ],
};
