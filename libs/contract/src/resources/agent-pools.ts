import { z } from 'zod';
import { Meta, createdBy, line, problem, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes } from '../route';
import { count, enumOf, jsonObject } from '../wire';

const PoolState = enumOf('AGENT_POOL_STATE', ['ACTIVE', 'INACTIVE', 'ARCHIVED']);

export const AgentPoolSpec = z
  .strictObject({
    description: z.string().min(1).max(4000).describe('What the calling model is told of the pool.'),
    instructions: z.string().max(4000).optional().describe('How to choose among the members.'),
    assignments: z
      .array(z.strictObject({ agentId: line.max(200).startsWith('agent_', 'must be a canonical agent_ id') }))
      .min(1)
      .max(50)
      .refine((all) => new Set(all.map(({ agentId }) => agentId)).size === all.length, 'must name each agent once'),
    state: jsonObject.optional().describe("The JSON Schema of the pool's input."),
  })
  .meta({ id: 'AgentPoolSpec' });
export type AgentPoolSpec = z.infer<typeof AgentPoolSpec>;

export const AgentPool = z
  .object({
    metadata: Meta,
    spec: AgentPoolSpec,
    info: z.object({ assignedAgents: count, problem, createdBy }),
    state: PoolState,
  })
  .meta({ id: 'AgentPool' });
export type AgentPool = z.infer<typeof AgentPool>;

const { crud, verb } = resourceRoutes({
  path: `${WORKSPACE}/agent_pools`,
  noun: 'an agent pool',
  plural: 'agent pools',
  read: 'agent_pools:read',
  manage: 'agent_pools:manage',
  resource: AgentPool,
  spec: AgentPoolSpec,
  filters: { ...standardFilters, state: PoolState.optional() },
});

export const agentPoolRoutes = {
  ...crud,
  activate: verb('activate', 'Activate a pool, so that it is offered as a tool'),
  deactivate: verb('deactivate', 'Stop offering a pool'),
  archive: verb('archive', 'Archive a pool'),
  unarchive: verb('unarchive', 'Unarchive a pool, as inactive'),
};
