import { z } from 'zod';
import { AccountMeta, createdBy, line, reference, standardFilters } from '../envelope';
import { resourceRoutes, route } from '../route';
import { SCOPES } from '../scopes';
import { oneOf, timestamp } from '../wire';

const Assignment = z.strictObject({ workspaceId: reference });

export const ApiKeySpec = z.strictObject({
  description: line.max(1000).optional(),
  permissions: z
    .array(z.enum([...SCOPES, '*']))
    .max(16)
    .default([]),
  allWorkspaces: z.boolean().default(false),
  workspaceAssignments: z.array(Assignment).max(200).default([]),
  mcpTarget: oneOf({ toolSetId: reference, agentId: reference })
    .optional()
    .describe('Limits the key to the MCP address of one tool set or agent, in its one workspace.'),
});
export type ApiKeySpec = z.infer<typeof ApiKeySpec>;

export const idOfTarget = (target: NonNullable<ApiKeySpec['mcpTarget']>) =>
  target.type === 'agentId' ? target.agentId : target.toolSetId;

export const ApiKey = z
  .object({
    metadata: AccountMeta,
    spec: ApiKeySpec.extend({
      workspaceAssignments: z.array(Assignment),
      token: z.string().describe('Empty except from create, rotate and reveal.'),
      default: z.boolean(),
    }),
    info: z
      .object({
        createdBy,
        workspaces: z.array(AccountMeta).optional(),
        lastUsedAt: timestamp.optional().describe('To within a minute.'),
        deviceLogin: z.boolean().optional().describe('It acts as the person who made it.'),
      })
      .optional(),
    state: z.enum(['STATE_UNSPECIFIED', 'STATE_ENABLED', 'STATE_DISABLED']),
  })
  .meta({ id: 'ApiKey' });
export type ApiKey = z.infer<typeof ApiKey>;

const { crud, verb } = resourceRoutes({
  path: '/v1/account/api_keys',
  noun: 'an API key',
  plural: 'API keys',
  read: 'api_keys:read',
  manage: 'api_keys:manage',
  resource: ApiKey,
  spec: ApiKeySpec,
  filters: { ...standardFilters, workspaceId: line.optional().describe('Only keys that reach this workspace.') },
});

export const apiKeyRoutes = {
  ...crud,
  rotate: verb('rotate', "Replace a key's token, ending the old one"),
  reveal: verb('reveal', "Show a key's token"),
  enable: verb('enable', 'Enable a key'),
  disable: verb('disable', 'Disable a key'),
  addWorkspace: route({ ...verb('addWorkspace', 'Let a key reach a workspace'), body: Assignment }),
  removeWorkspace: route({ ...verb('removeWorkspace', 'Take a workspace from a key'), body: Assignment }),
};
