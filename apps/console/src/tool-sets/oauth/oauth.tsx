import { NotFoundError, type ToolSet, type ToolSetAuth } from '@cadenya/sdk';
import { Button, Group, Paper, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ShieldCheck } from 'lucide-react';
import { baseUrl } from '../../api';
import { useCan, useLoad } from '../../data';
import { FieldForm } from '../../resources/field-form';
import { valueAt } from '../../resources/fields';
import { Snippet } from '../../ui/bits';
import { Confirm } from '../../ui/confirm';
import { Dialog } from '../../ui/dialog';
import { Empty, Heading, Loaded } from '../../ui/page';
import { AUTH_TYPES, authFields } from './auth-fields';
import { Connections } from './connections';

const REDIRECT = 'Redirect URI, to register with the provider';

function AuthForm({ set, auth, onDone }: { set: ToolSet; auth?: ToolSetAuth; onDone: () => void }) {
  const { id } = set.metadata;
  return (
    <FieldForm
      fields={authFields(set, auth)}
      submit="Save"
      save={(api, { spec }: ToolSetAuth) => api.toolSetAuth.set(id, { spec })}
      onDone={onDone}
    >
      {auth?.spec.type === 'authorizationCode' && (
        <Text size="sm">Another client, other scopes or other parameters disconnect every account.</Text>
      )}
    </FieldForm>
  );
}

function Summary({ spec, info }: ToolSetAuth) {
  const stored = valueAt(spec, spec.type) as Record<string, string | undefined> & { scopes?: string[] };
  const facts = {
    Provider: info.issuer ?? stored.tokenUrl,
    'Client ID': info.clientId,
    Scopes: stored.scopes?.join(' '),
    'Access key ID': stored.accessKeyId,
    Service: stored.service && `${stored.service} in ${stored.region}`,
    'Sent only to': info.origins.join(', '),
  };
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** How a set signs in to its API, and whose accounts are connected. */
export function OAuth({ set }: { set: ToolSet }) {
  const { id } = set.metadata;
  const canManage = useCan()('tools:manage');
  const [isEditing, { open, close }] = useDisclosure();
  const query = useLoad(['auth', id], (api) =>
    api.toolSetAuth.retrieve(id).catch((error: unknown) => {
      if (error instanceof NotFoundError) return null;
      throw error;
    }),
  );

  const none = (
    <>
      <Empty icon={ShieldCheck} title="No OAuth" action={canManage && <Button onClick={open}>Set up OAuth</Button>}>
        Let agents act as each of your users, or get tokens for your application. They are stored and refreshed for you.
        Requests can also be signed for AWS.
      </Empty>
      <Snippet label={REDIRECT}>{`${baseUrl}/oauth/callback/${id}`}</Snippet>
    </>
  );
  const configured = (auth: ToolSetAuth) => (
    <>
      <Paper withBorder p="md">
        <Stack gap="sm">
          <Group justify="space-between">
            <Heading>{AUTH_TYPES[auth.spec.type]}</Heading>
            {canManage && (
              <Group gap="xs">
                <Button variant="default" size="xs" onClick={open}>
                  Edit
                </Button>
                <Confirm
                  label="Remove"
                  title="Remove the sign-in"
                  size="xs"
                  danger
                  run={(api) => api.toolSetAuth.delete(id)}
                >
                  Calls will be sent without it. Every connected account is forgotten, and the provider is not told.
                </Confirm>
              </Group>
            )}
          </Group>
          <Summary {...auth} />
          {auth.info.redirectUri && <Snippet label={REDIRECT}>{auth.info.redirectUri}</Snippet>}
        </Stack>
      </Paper>
      {auth.spec.type === 'authorizationCode' && <Connections set={set} settings={auth.spec.authorizationCode} />}
    </>
  );

  return (
    <>
      <Loaded query={query}>{(auth) => (auth ? configured(auth) : none)}</Loaded>
      {isEditing && (
        <Dialog title="How this tool set signs in" onClose={close}>
          <AuthForm set={set} auth={query.data ?? undefined} onDone={close} />
        </Dialog>
      )}
    </>
  );
}
