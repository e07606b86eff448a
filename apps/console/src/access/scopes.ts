import type { Scope } from '../data';

export type Permission = Scope | '*';

interface Preset {
  name: string;
  about: string;
  scopes: Permission[];
}

/** What a key may do in one area, from the least to the most. */
export interface Area {
  name: string;
  levels: { label: string; scopes: Scope[] }[];
}

const level = (label: string, ...scopes: Scope[]) => ({ label, scopes });

type Readable<S = Scope> = S extends `${infer Resource}:read` ? Exclude<Resource, 'audit'> : never;

const area = (name: string, resource: Readable, ...more: Area['levels']): Area => ({
  name,
  levels: [level('Read', `${resource}:read`), level('Manage', `${resource}:manage`), ...more],
});

export const AREAS: Record<string, Area[]> = {
  Run: [
    {
      name: 'Objectives',
      levels: [
        level('Read', 'objectives:read'),
        level('Approve', 'objectives:approve'),
        level('Manage', 'objectives:manage'),
      ],
    },
    area('Widget sessions', 'widget_sessions'),
    area('Tenants', 'tenants'),
    { name: 'MCP', levels: [level('Call', 'mcp:call'), level('Call and approve', 'mcp:call', 'mcp:approve')] },
  ],
  Build: [
    area('Agents', 'agents'),
    area('Tool sets', 'tools'),
    { name: 'Secrets', levels: [level('Manage', 'secrets:manage')] },
    area('Models', 'models'),
    area('Memory', 'memory'),
    area('Pools', 'agent_pools'),
    area('Widgets', 'widgets'),
  ],
  Account: [
    area('API keys', 'api_keys', level("Manage everyone's", 'api_keys:admin')),
    area('Workspaces', 'workspaces'),
    area('Trusted endpoints', 'endpoints'),
    { name: 'Signing secret', levels: [level('Manage', 'account:manage')] },
    { name: 'Audit trail', levels: [level('Read', 'audit:read')] },
  ],
};

const ALL_AREAS = Object.values(AREAS).flat();

export const PRESETS: Preset[] = [
  {
    name: 'Widget backend',
    about: 'Starts chat sessions for your users.',
    scopes: ['widget_sessions:manage', 'objectives:manage'],
  },
  { name: 'Run agents', about: 'Starts objectives and follows them.', scopes: ['objectives:manage', 'agents:read'] },
  { name: 'MCP client', about: 'Calls tools and agents over MCP.', scopes: ['mcp:call'] },
  { name: 'Approvals', about: 'Reads objectives, approves and denies.', scopes: ['objectives:approve'] },
  {
    name: 'Build and deploy',
    about: 'Changes agents, tools, secrets and models.',
    scopes: AREAS.Build!.flatMap(({ levels }) => levels.at(-1)!.scopes),
  },
  {
    name: 'Read only',
    about: 'Sees set-up and conversations, but no secret.',
    scopes: ALL_AREAS.flatMap(({ levels }) => levels[0]!.scopes).filter(
      (scope) => scope.endsWith(':read') && scope !== 'audit:read',
    ),
  },
  { name: 'Everything', about: 'All but managing people and workspaces.', scopes: ['*'] },
];

export const presetOf = (held: Permission[]) =>
  PRESETS.find(({ scopes }) => scopes.length === held.length && scopes.every((scope) => held.includes(scope)));

export const levelIn = ({ levels }: Area, held: Permission[]) =>
  levels.findLast(({ scopes }) => scopes.every((scope) => held.includes(scope)));

/** "Widget backend", or else "Agents: read, Tenants: manage". */
export function describeScopes(held: Permission[]): string {
  const levels = ALL_AREAS.flatMap((one) => {
    const label = levelIn(one, held)?.label.toLowerCase();
    return label ? `${one.name}: ${label}` : [];
  });
  return presetOf(held)?.name ?? (levels.join(', ') || 'None');
}
