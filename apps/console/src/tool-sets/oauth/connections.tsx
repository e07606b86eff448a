import type { AccountConnection, Assertion, Cadenya, ToolSet } from '@cadenya/sdk';
import { Button, Group, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ExternalLink, Link2 } from 'lucide-react';
import { useState } from 'react';
import { useCan } from '../../data';
import { FieldForm } from '../../resources/field-form';
import type { Field } from '../../resources/fields';
import type { Kind } from '../../resources/kind';
import { ResourceList } from '../../resources/list';
import { nameOf } from '../../tenants/kinds';
import { Snippet } from '../../ui/bits';
import { Dialog } from '../../ui/dialog';
import { moment } from '../../ui/format';
import { Heading } from '../../ui/page';
import { DISCONNECT } from './disconnect';

interface Props {
  set: ToolSet;
  settings: { shared?: boolean; returnUrl?: string };
}

type Parties = { tenant?: Assertion; subject?: Assertion };

const OWN = "The tool set's own account";

const connectionsOf = ({ set: { metadata }, settings }: Props): Kind<AccountConnection> => ({
  title: 'Connected accounts',
  noun: 'connected account',
  about: '',
  icon: Link2,
  empty: settings.shared
    ? 'Calls fail until the shared account is connected.'
    : 'Each user is asked to connect when an agent first needs their account.',
  manage: 'secrets:manage',
  scope: metadata.id,
  list: (api, { cursor }) => api.connections.list({ toolSetId: metadata.id, cursor }),
  identify: ({ id, subject }) => ({ id, name: nameOf(subject) || OWN }),
  nameLabel: 'Account of',
  columns: {
    Tenant: ({ tenant }) => nameOf(tenant),
    Scopes: ({ scopes }) => scopes.join(' '),
    Connected: ({ createdAt }) => moment(createdAt),
  },
  actions: [DISCONNECT],
});

function partyFields({ set, settings }: Props): Field[] {
  const isUser: Field['when'] = ({ whose }) => whose === 'user';
  const [own, user] = [
    { value: 'own', label: settings.shared ? 'The shared account' : `${OWN}, which lists the tools` },
    { value: 'user', label: "One user's" },
  ];
  const options = settings.shared ? [own] : set.spec.adapter.type === 'mcp' ? [own, user] : [user];
  return [
    { path: 'whose', label: 'Whose account', type: 'choice', required: true, initial: options[0]!.value, options },
    { path: 'tenant.id', label: 'Tenant ID', hint: 'As your backend gives it.', required: true, when: isUser },
    { path: 'subject.id', label: 'User ID', required: true, when: isUser },
  ];
}

/** Makes a link, and takes the code that the browser gets at its end. */
function Connect({ onDone, ...props }: Props & { onDone: () => void }) {
  const [link, setLink] = useState<{ url: string; parties: Parties }>();

  async function createLink(api: Cadenya, { tenant, subject }: Parties) {
    const { url } = await api.connections.createLink({ toolSetId: props.set.metadata.id, tenant, subject });
    setLink({ url, parties: { tenant, subject } });
  }

  if (!link) return <FieldForm key="link" fields={partyFields(props)} submit="Make a link" save={createLink} />;
  const hint = props.settings.returnUrl
    ? 'It is in the address of the page that you arrive at, after cadenya_code=.'
    : 'The last page shows it.';
  return (
    <Stack gap="sm">
      <Text size="sm">
        Sign in at the provider with the account to connect, and bring back the code. A link works once.
      </Text>
      <Snippet label="Link">{link.url}</Snippet>
      <Group gap="xs">
        <Button
          component="a"
          href={link.url}
          target="_blank"
          rel="noreferrer"
          rightSection={<ExternalLink size={14} />}
        >
          Sign in at the provider
        </Button>
        <Button variant="default" onClick={() => setLink(undefined)}>
          Start again
        </Button>
      </Group>
      <FieldForm
        fields={[{ path: 'code', label: 'Code', hint, required: true }]}
        submit="Connect"
        save={(api, { code }: { code: string }) => api.connections.confirm({ code: code.trim(), ...link.parties })}
        onDone={onDone}
      />
    </Stack>
  );
}

export function Connections(props: Props) {
  const [isConnecting, { open, close }] = useDisclosure();
  const kind = connectionsOf(props);
  return (
    <>
      <Group justify="space-between">
        <Heading>{kind.title}</Heading>
        {useCan()(kind.manage) && <Button onClick={open}>Connect an account</Button>}
      </Group>
      <ResourceList kind={kind} />
      {isConnecting && (
        <Dialog title="Connect an account" onClose={close}>
          <Connect {...props} onDone={close} />
        </Dialog>
      )}
    </>
  );
}
