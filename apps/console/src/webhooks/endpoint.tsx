import type { Agent } from '@cadenya/sdk';
import { Button, Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { useAction, useCan } from '../data';
import { FieldForm } from '../resources/field-form';
import type { Field } from '../resources/fields';
import { Snippet } from '../ui/bits';
import { Confirm } from '../ui/confirm';
import { Problem } from '../ui/page';

const URL_FIELD: Field = {
  path: 'spec.webhookEventsUrl',
  label: 'Webhook URL',
  placeholder: 'https://example.com/hooks/cadenya',
  hint: 'Each event of a new objective is posted here. Pending deliveries follow a change.',
};

/** It is fetched only on a click, since each showing is in the audit trail. */
function SigningSecret() {
  const [secret, setSecret] = useState<string>();
  const reveal = useAction(async (api) => setSecret((await api.accounts.retrieve()).info.webhookEventsHmacSecret));
  return (
    <>
      {secret && <Snippet label="Secret">{secret}</Snippet>}
      <Problem error={reveal.error} />
      <Group gap="xs" mt={6}>
        <Button
          variant="default"
          loading={reveal.isPending}
          onClick={() => (secret ? setSecret(undefined) : reveal.mutate())}
        >
          {secret ? 'Hide secret' : 'Show secret'}
        </Button>
        <Confirm
          label="Replace secret"
          danger
          run={async (api) => setSecret((await api.accounts.rotateWebhookSigningKey()).webhookEventsHmacSecret)}
        >
          Every agent in every workspace of this account signs with the new secret at once. Your endpoints will refuse
          their deliveries until they have it.
        </Confirm>
      </Group>
    </>
  );
}

/** Where an agent's events go, and what they are signed with. */
export function Endpoint({ agent }: { agent: Agent }) {
  const isAdmin = useCan()('account:manage');
  return (
    <Paper withBorder p="md">
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
        <FieldForm
          fields={[URL_FIELD]}
          item={agent}
          reload={(api) => api.agents.retrieve(agent.metadata.id)}
          submit="Save"
          save={(api, body) => api.agents.update(agent.metadata.id, body)}
        />
        <Stack gap={4}>
          <Text size="sm" fw={600}>
            Signing secret
          </Text>
          <Text size="xs" c="dimmed">
            Check each request with it, using a Standard Webhooks library. The whole account has one
            {isAdmin ? '.' : ', which only an admin can see.'}
          </Text>
          {isAdmin && <SigningSecret />}
        </Stack>
      </SimpleGrid>
    </Paper>
  );
}
