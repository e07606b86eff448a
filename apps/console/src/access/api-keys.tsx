import type { ApiKey, Cadenya } from '@cadenya/sdk';
import { Stack, Text } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import type { Place } from '../data';
import { DESCRIPTION, type Entries, type Field, NAME, type Option } from '../resources/fields';
import { type Kind, crud } from '../resources/kind';
import { Snippet, State } from '../ui/bits';
import { moment } from '../ui/format';
import { PermissionsInput } from './permissions-input';
import { PRESETS, describeScopes } from './scopes';

type McpTarget = NonNullable<ApiKey['spec']['mcpTarget']>;

const tokenOf = ({ spec }: ApiKey) => (
  <Stack gap="xs">
    <Snippet label="API key">{spec.token}</Snippet>
    <Text size="sm" c="dimmed">
      Keep it on a server or in your own tools, and never in a web page.
    </Text>
  </Stack>
);

function makerOf({ info }: ApiKey): string | undefined {
  const { name, type } = info?.createdBy?.spec ?? {};
  if (info?.deviceLogin) return `${name}, as a CLI login`;
  return type === 'PROFILE_TYPE_API_KEY' ? `The key ${name}` : name;
}

async function mcpTargets(api: Cadenya): Promise<Option[]> {
  const [sets, agents] = await Promise.all([api.toolSets.list({ limit: 100 }), api.agents.list({ limit: 100 })]);
  return [
    ...sets.items.map(({ metadata }) => ({ value: metadata.id, label: `Tool set: ${metadata.name}` })),
    ...agents.items.map(({ metadata }) => ({ value: metadata.id, label: `Agent: ${metadata.name}` })),
  ];
}

const isForMcp = (entries: Entries) => {
  const scopes = entries['spec.permissions'] as string[];
  return scopes.length > 0 && scopes.every((scope) => scope.startsWith('mcp:'));
};

const MCP_TARGET: Field = {
  path: 'spec.mcpTarget',
  label: 'MCP address',
  type: 'choice',
  hint: 'A key for one address can only call it, and only in this workspace.',
  placeholder: 'Every tool set and agent',
  options: mcpTargets,
  when: (entries) => entries['spec.mcpTarget'] !== '' || (isForMcp(entries) && entries['spec.allWorkspaces'] !== true),
  read: (target: McpTarget) => (target.type === 'agentId' ? target.agentId : target.toolSetId),
  write(id: string) {
    const type = id.startsWith('agent_') ? 'agentId' : 'toolSetId';
    return id ? { type, [type]: id } : undefined;
  },
};

export function apiKeys({ account, workspaceId }: Place): Kind<ApiKey> {
  const managesAll = account.scopes.includes('api_keys:admin');
  const isOwn = ({ metadata }: ApiKey) => metadata.profileId === account.profileId;
  // Another person's login acts as them, so it can only be ended.
  const mayTake = (key: ApiKey) => isOwn(key) || (managesAll && !key.info?.deviceLogin);
  const mayEnd = (key: ApiKey) => isOwn(key) || managesAll;
  return {
    title: 'API keys',
    noun: 'API key',
    about: `For your backend, the CLI and MCP clients.${managesAll ? '' : ' You can change those that you made.'}`,
    icon: KeyRound,
    empty: 'Give each program a key of its own, with only what it needs.',
    manage: 'api_keys:manage',
    ...crud((api) => api.apiKeys),
    create: (api, { metadata, spec }: Pick<ApiKey, 'metadata' | 'spec'>) =>
      api.apiKeys.create({ metadata, spec: { ...spec, workspaceAssignments: [{ workspaceId }] } }),
    created: tokenOf,
    isFixed: (key) => !mayTake(key),
    searchable: true,
    columns: {
      State: ({ state }) => <State of={state} />,
      Permissions: ({ spec }) => describeScopes(spec.permissions ?? []) + (spec.mcpTarget ? ', for one address' : ''),
      Workspaces: ({ spec, info }) =>
        spec.allWorkspaces ? 'All' : info?.workspaces?.map(({ name }) => name).join(', ') || 'None',
      'Made by': (key) => (key.spec.default ? 'The server' : makerOf(key)),
      'Last used': ({ info }) => (info?.lastUsedAt ? moment(info.lastUsedAt) : 'No use recorded'),
    },
    fields: [
      NAME,
      DESCRIPTION,
      { path: 'spec.permissions', label: 'What it is for', Input: PermissionsInput, initial: PRESETS[0]!.scopes },
      MCP_TARGET,
      {
        path: 'spec.allWorkspaces',
        label: 'Reach every workspace',
        hint: 'Also those that are made later. Without this, a new key reaches this workspace alone.',
        type: 'flag',
        when: () => managesAll,
      },
    ],
    actions: [
      {
        label: 'Reveal',
        when: mayTake,
        run: async (api, { metadata }) => tokenOf(await api.apiKeys.reveal(metadata.id)),
      },
      {
        label: 'Enable',
        when: (key) => mayEnd(key) && key.state === 'STATE_DISABLED',
        run: (api, { metadata }) => api.apiKeys.enable(metadata.id),
      },
      {
        label: 'Rotate',
        when: mayTake,
        danger: true,
        confirm: 'You get a new token. Whatever uses the present one loses its access at once.',
        run: async (api, { metadata }) => tokenOf(await api.apiKeys.rotate(metadata.id)),
      },
      {
        label: 'Disable',
        when: (key) => mayEnd(key) && key.state === 'STATE_ENABLED',
        danger: true,
        confirm: 'Whatever uses this key is refused until you enable it again.',
        run: (api, { metadata }) => api.apiKeys.disable(metadata.id),
      },
      {
        label: 'End login',
        when: (key) => mayEnd(key) && !mayTake(key),
        danger: true,
        confirm: 'Their CLI is logged out. They can log in again.',
        run: (api, { metadata }) => api.apiKeys.delete(metadata.id),
      },
    ],
  };
}
