import { z } from 'zod';
import { WORKSPACE, route } from '../route';

export const Dependent = z
  .object({
    type: z.enum(['variation', 'pool', 'widget', 'schedule', 'workspace', 'suite', 'evaluation']),
    id: z.string(),
    name: z.string(),
    agentId: z.string().optional().describe('Whose variation or schedule it is.'),
    relation: z.string().describe('How it depends on the resource, in words.'),
    blocksDeletion: z.boolean(),
  })
  .meta({ id: 'Dependent' });
export type Dependent = z.infer<typeof Dependent>;

export const dependentRoutes = {
  list: route({
    method: 'GET',
    path: `${WORKSPACE}/dependents`,
    summary: 'List what depends on a resource',
    scope: 'agents:read',
    query: z.strictObject({
      id: z
        .string()
        .regex(
          /^(agent|agentvar|apool|memlyr|toolset|model|aipk)_\w{26}$/,
          'must be the id of an agent, a variation, a pool, a memory layer, a tool set, a model or a provider key',
        ),
    }),
    response: z.object({ dependents: z.array(Dependent) }),
  }),
};
