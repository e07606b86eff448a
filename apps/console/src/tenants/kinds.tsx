import type { AccountConnection, PartyRef, Subject, Tenant, WidgetSession } from '@cadenya/sdk';
import { Anchor, Code } from '@mantine/core';
import { Building2, MessageCircle, Plug, Users } from 'lucide-react';
import { Link } from 'react-router';
import { useLoad } from '../data';
import type { Kind } from '../resources/kind';
import { DISCONNECT } from '../tool-sets/oauth/disconnect';
import { State, Status } from '../ui/bits';
import { amount, moment } from '../ui/format';
import { ErasureForm } from './erasure';

/** A name is optional, but the caller's own id is always there. */
export const nameOf = (party?: Partial<PartyRef>) => party?.name || party?.externalId || '';

const identify = ({ metadata }: Tenant | Subject) => ({ id: metadata.id, name: nameOf(metadata) });

export const isErasing = ({ state }: Tenant) => state === 'STATE_ERASING';

export const tenants: Kind<Tenant> = {
  title: 'Tenants',
  noun: 'tenant',
  about: 'Your customers, each with its users, their conversations and their connected accounts.',
  icon: Building2,
  empty: 'A tenant appears when your backend first names it, in a widget session or an objective.',
  manage: 'tenants:manage',
  list: (api, query) => api.tenants.list(query),
  searchable: true,
  identify,
  href: ({ metadata }) => `/tenants/${metadata.id}`,
  columns: {
    'Your id': ({ metadata }) => <Code className="prose">{metadata.externalId}</Code>,
    State: (tenant) => (isErasing(tenant) ? <Status tone="busy">Erasing</Status> : <State of={tenant.state} />),
    Users: ({ info }) => info && amount(info.subjectCount),
    Objectives: ({ info }) => info && amount(info.objectiveCount),
    'First seen': ({ metadata }) => moment(metadata.createdAt),
  },
  actions: [
    {
      label: 'Erase',
      danger: true,
      when: (tenant) => !isErasing(tenant),
      run: async (_, tenant) => <ErasureForm tenant={tenant} />,
    },
  ],
};

export const subjectsOf = (tenantId: string): Kind<Subject> => ({
  title: 'Users',
  noun: 'user',
  about: 'The API calls them subjects. Choose one to see their objectives.',
  icon: Users,
  empty: 'A user appears when your backend first names them as a subject of this tenant.',
  scope: tenantId,
  list: (api, query) => api.tenants.listSubjects(tenantId, query),
  searchable: true,
  identify,
  href: ({ metadata }) => `/tenants/${tenantId}?tab=Objectives&subjectId=${metadata.id}`,
  columns: {
    'Your id': ({ metadata }) => <Code className="prose">{metadata.externalId}</Code>,
    Objectives: ({ info }) => info && amount(info.objectiveCount),
    'First seen': ({ metadata }) => moment(metadata.createdAt),
  },
});

function ToolSetLink({ id }: { id: string }) {
  const { data } = useLoad(['tool set name', id], async (api) => (await api.toolSets.retrieve(id)).metadata.name);
  return (
    <Anchor component={Link} to={`/tool-sets/${id}`} inherit>
      {data ?? 'Tool set'}
    </Anchor>
  );
}

export const connectionsOf = (tenantId: string): Kind<AccountConnection> => ({
  title: 'Connections',
  noun: 'connection',
  about: "The accounts that this tenant's users have connected, which their tool calls act as.",
  icon: Plug,
  empty: 'A user is asked to connect an account when they first need a tool set that signs in with OAuth.',
  manage: 'secrets:manage',
  scope: tenantId,
  list: (api, { cursor }) => api.connections.list({ cursor, tenantId }),
  identify: ({ id, subject }) => ({ id, name: nameOf(subject) }),
  nameLabel: 'User',
  columns: {
    'Tool set': ({ toolSetId }) => <ToolSetLink id={toolSetId} />,
    Scopes: ({ scopes }) => scopes.join(', '),
    Connected: ({ createdAt }) => moment(createdAt),
  },
  actions: [DISCONNECT],
});

export const sessionsOf = (tenantId: string): Kind<WidgetSession> => ({
  title: 'Widget sessions',
  noun: 'widget session',
  about: 'Each lets one user chat in a widget for a while.',
  icon: MessageCircle,
  empty: 'Your backend starts one when a user opens the chat.',
  manage: 'widget_sessions:manage',
  scope: tenantId,
  list: (api, query) => api.widgetSessions.list({ ...query, tenantId }),
  identify: ({ metadata, info }) => ({ id: metadata.id, name: nameOf(info?.subject) }),
  nameLabel: 'User',
  columns: {
    State: ({ state }) => <State of={state} />,
    Widget: ({ info }) => info?.widget.name,
    Messages: ({ info }) => info?.messageCount,
    'Last active': ({ info }) => moment(info?.lastActiveAt),
    Started: ({ metadata }) => moment(metadata.createdAt),
  },
  actions: [
    {
      label: 'End session',
      danger: true,
      when: ({ state }) => state === 'STATE_ACTIVE',
      confirm:
        'Its chat stops at once and its secrets are deleted. Your backend can still start another for this user.',
      run: (api, { metadata }) => api.widgetSessions.revoke(metadata.id),
    },
  ],
});
