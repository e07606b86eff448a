import type { ApiKey, Cadenya, Secret, TrustedEndpoint, Workspace } from '@cadenya/sdk';
import { Code } from '@mantine/core';
import type { Place } from '../data';
import { Snippet, State } from '../ui/bits';
import { moment } from '../ui/format';
import { DESCRIPTION, NAME, type Option, valueAt } from './fields';
import { type Kind, crud, move } from './kind';
import { modelOptions } from './models';

export const secrets: Kind<Secret> = {
  title: 'Secrets',
  noun: 'secret',
  about: 'Any tool set can use these as {{ secrets.NAME }}. A value is never shown again, to you or to a model.',
  ...crud((api) => api.workspaceSecrets),
  searchable: true,
  columns: {
    'Last used': ({ info }) => moment(info?.lastUsedAt),
    Changed: ({ metadata }) => moment(metadata.updatedAt ?? metadata.createdAt),
  },
  fields: [
    { ...NAME, placeholder: 'API_TOKEN' },
    { path: 'spec.value', label: 'Value', type: 'secret', required: true },
  ],
};

const scopeName = (scope: string) => (scope === '*' ? 'Everything' : scope);

/** The server's own description of the API says which scopes there are. */
async function scopeOptions(api: Cadenya): Promise<Option[]> {
  const description = await api.transport.request('GET', '/openapi.json', {});
  const scopes = valueAt(description, 'components.schemas.ApiKey.properties.spec.properties.permissions.items.enum');
  return (scopes as string[]).toSorted().map((value) => ({ value, label: scopeName(value) }));
}

const tokenOf = ({ spec }: ApiKey) => <Snippet label="API key">{spec.token}</Snippet>;

export const apiKeys = ({ workspaceId }: Place): Kind<ApiKey> => ({
  title: 'API keys',
  noun: 'API key',
  about: 'For your backend, the CLI and MCP clients. A new key reaches this workspace alone.',
  ...crud((api) => api.apiKeys),
  create: (api, { metadata, spec }: Pick<ApiKey, 'metadata' | 'spec'>) =>
    api.apiKeys.create({ metadata, spec: { ...spec, workspaceAssignments: [{ workspaceId }] } }),
  created: tokenOf,
  searchable: true,
  columns: {
    State: ({ state }) => <State of={state} />,
    Permissions: ({ spec }) => spec.permissions?.map(scopeName).join(', '),
    Workspaces: ({ spec, info }) => (spec.allWorkspaces ? 'All' : info?.workspaces?.map(({ name }) => name).join(', ')),
  },
  fields: [
    NAME,
    DESCRIPTION,
    {
      path: 'spec.permissions',
      label: 'Permissions',
      type: 'choices',
      options: scopeOptions,
    },
  ],
  actions: [
    { label: 'Reveal', run: async (api, { metadata }) => tokenOf(await api.apiKeys.reveal(metadata.id)) },
    {
      label: 'Rotate',
      confirm: 'Whatever uses the present token loses its access.',
      run: async (api, { metadata }) => tokenOf(await api.apiKeys.rotate(metadata.id)),
    },
    move('Disable', 'STATE_ENABLED', (api, id) => api.apiKeys.disable(id)),
    move('Enable', 'STATE_DISABLED', (api, id) => api.apiKeys.enable(id)),
  ],
});

export const trustedEndpoints: Kind<TrustedEndpoint> = {
  title: 'Trusted endpoints',
  noun: 'trusted endpoint',
  about: 'The only hosts that tools may reach, in every workspace of this account.',
  list: (api, query) => api.trustedEndpoints.list(query),
  create: (api, body) => api.trustedEndpoints.create(body),
  remove: (api, id) => api.trustedEndpoints.delete(id),
  columns: { Host: ({ spec }) => <Code>{spec.host}</Code>, Added: ({ metadata }) => moment(metadata.createdAt) },
  fields: [
    NAME,
    {
      path: 'spec.host',
      label: 'Host',
      required: true,
      placeholder: 'api.example.com',
      hint: 'With its port, unless that is 443. A leading *. covers one more label.',
    },
  ],
};

/** `changed` is told when the list of workspaces is no longer the one that the session has. */
export const workspaces = ({ workspaceId }: Place, changed: () => unknown): Kind<Workspace> => ({
  title: 'Workspaces',
  noun: 'workspace',
  about: 'Each has its own agents, tool sets, secrets and models.',
  list: (api, query) => api.workspaceAdmin.listAccount(query),
  create: (api, body) => api.workspaceAdmin.create(body).finally(changed),
  update: (api, id, body) => api.workspaceAdmin.update(id, body).finally(changed),
  columns: { Id: ({ metadata }) => <Code>{metadata.id}</Code>, Agents: ({ info }) => info?.totalAgents },
  fields: [NAME, DESCRIPTION],
  actions: [
    {
      label: 'Set default model',
      when: ({ metadata }) => metadata.id === workspaceId,
      fields: [{ path: 'spec.defaultModelId', label: 'Model', type: 'choice', required: true, options: modelOptions }],
      run: (api, _, body) => api.workspaceAdmin.update(workspaceId, body),
    },
    {
      label: 'Archive',
      confirm: 'Nobody will be able to use this workspace.',
      run: (api, { metadata }) => api.workspaceAdmin.archive(metadata.id).finally(changed),
    },
  ],
});
