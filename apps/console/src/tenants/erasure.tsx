import type { Tenant } from '@cadenya/sdk';
import { List, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useLoad } from '../data';
import { FieldForm } from '../resources/field-form';
import { useCloseDialog } from '../resources/list';
import { counted } from '../ui/format';
import { Loaded } from '../ui/page';

/** Says what goes, with fresh counts, and asks for the tenant's id to be typed. */
export function ErasureForm({ tenant: { metadata } }: { tenant: Tenant }) {
  const [close, navigate] = [useCloseDialog(), useNavigate()];
  const [typed, setTyped] = useState('');
  const { id } = metadata;
  const query = useLoad(['tenant', id], (api) => api.tenants.retrieve(id));
  const done = () => {
    close();
    void navigate('/tenants');
  };
  return (
    <Loaded query={query}>
      {({ info }) => (
        <FieldForm
          fields={[]}
          submit="Erase for good"
          danger
          disabled={typed.trim() !== metadata.externalId}
          save={(api) => api.tenants.delete(id)}
          onDone={done}
        >
          <Text size="sm">This cannot be undone. It erases:</Text>
          <List size="sm">
            <List.Item>{counted(info!.subjectCount, 'user')}, with their memories and connected accounts</List.Item>
            <List.Item>
              {counted(info!.objectiveCount, 'objective')}, with every message, tool result and file
            </List.Item>
            <List.Item>{counted(info!.widgetSessionCount, 'widget session')}; open chats end at once</List.Item>
          </List>
          <Text size="sm" c="dimmed">
            The audit trail keeps their decisions, without names or addresses. Backups, and what webhooks and tools have
            already sent, are not touched.
          </Text>
          <TextInput
            label={`Type ${metadata.externalId} to confirm`}
            classNames={{ label: 'prose' }}
            autoComplete="off"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </FieldForm>
      )}
    </Loaded>
  );
}
