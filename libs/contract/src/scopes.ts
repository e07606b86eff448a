const READABLE = [
  'agents',
  'agent_pools',
  'models',
  'objectives',
  'tools',
  'memory',
  'api_keys',
  'workspaces',
  'widgets',
  'widget_sessions',
  'tenants',
  'endpoints',
] as const;

export const SCOPES = [
  ...READABLE.flatMap((resource) => [`${resource}:read`, `${resource}:manage`] as const),
  'objectives:approve',
  'secrets:manage',
  'account:manage',
  'api_keys:admin',
  'audit:read',
  'mcp:call',
  'mcp:approve',
] as const;
export type Scope = (typeof SCOPES)[number];

/** On one resource, each level includes those before it. */
const LEVELS = ['read', 'approve', 'manage', 'admin'];

/** `mcp:call:<id>` is one tool set's or agent's MCP address, which is all that a key with `mcpTarget` holds. */
export function holdsScope(held: readonly string[], needed: Scope | '*' | `mcp:call:${string}`): boolean {
  if (held.includes('*') || held.includes(needed)) return true;
  const [resource, level = '', target] = needed.split(':');
  if (resource === 'mcp') return target !== undefined && held.includes('mcp:call');
  return LEVELS.slice(LEVELS.indexOf(level) + 1).some((wider) => held.includes(`${resource}:${wider}`));
}

/** The same authority without the scopes that others in the list include. */
export function withoutRedundant<S extends Scope | '*'>(scopes: readonly S[]): S[] {
  const others = (scope: S) => scopes.filter((other) => other !== scope);
  return [...new Set(scopes)].filter((scope) => !holdsScope(others(scope), scope));
}
