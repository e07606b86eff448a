import type { AuditEvent } from '@cadenya/sdk';
import { Code, NativeSelect } from '@mantine/core';
import { useState } from 'react';
import { usePlace } from '../data';
import { Snippet } from '../ui/bits';
import { json, moment, wordsOf } from '../ui/format';
import type { Kind } from './kind';
import { ResourcePage } from './list';

const auditEvents = (workspaceId?: string): Kind<AuditEvent> => ({
  title: 'Audit trail',
  noun: 'audit event',
  about: 'Who changed keys, people, secrets and policy, and who approved what. Newest first.',
  scope: workspaceId,
  list: (api, { cursor }) => api.auditEvents.list({ cursor, workspaceId }),
  identify: ({ id, action }) => ({ id, name: action }),
  nameLabel: 'Action',
  columns: {
    On: ({ target }) => target && (target.name || <Code>{target.id}</Code>),
    By: ({ actor: { type, profile } }) => {
      const role = type === 'ACTOR_TYPE_API_KEY' ? 'API key' : wordsOf(type);
      return profile?.name ? `${profile.name} (${role})` : role;
    },
    From: ({ actor }) => actor.address,
    When: ({ createdAt }) => moment(createdAt),
  },
  actions: [{ label: 'Details', run: async (_, event) => <Snippet label="Event">{json(event)}</Snippet> }],
});

export function AuditPage() {
  const { workspaceId } = usePlace();
  const [within, setWithin] = useState('');
  const filter = (
    <NativeSelect
      aria-label="Events of"
      data={[
        { value: '', label: 'The whole account' },
        { value: workspaceId, label: 'This workspace' },
      ]}
      value={within}
      onChange={({ target }) => setWithin(target.value)}
    />
  );
  return <ResourcePage kind={auditEvents(within || undefined)} toolbar={filter} />;
}
