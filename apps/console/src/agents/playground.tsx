import type { Agent, ObjectivesCreateParams } from '@cadenya/sdk';
import { Anchor, Button, Group, NativeSelect, Stack } from '@mantine/core';
import { MessageCircle, SquarePen } from 'lucide-react';
import { useState } from 'react';
import { Link, useSearchParams } from 'react-router';
import { useLoad } from '../data';
import { Composer, ComposerText, type Message } from '../objectives/composer';
import { Conversation } from '../objectives/conversation';
import { TapGuard } from '../objectives/tap-guard';
import { CallerValues, NO_VALUES, readCallerValues } from '../ui/caller-values';
import { Empty } from '../ui/page';
import { variationOptions } from './kinds';

/** A real objective, labelled `source=playground`. Its id is in the address, so a reload keeps the conversation. */
function Chat({ agent }: { agent: Agent }) {
  const agentId = agent.metadata.id;
  const [search, setSearch] = useSearchParams();
  const [variationId, setVariationId] = useState('');
  const [values, setValues] = useState(NO_VALUES);
  const variations = useLoad(['variations', agentId], (api) => api.agents.variations.list(agentId).all()).data ?? [];
  const [hasSwitched, setSwitched] = useState(false);
  const objectiveId = search.get('objective');

  function open(id?: string) {
    const next = new URLSearchParams(search);
    if (id) next.set('objective', id);
    else next.delete('objective');
    setSearch(next);
    setSwitched(true);
  }

  function requestFor({ message, attachments }: Message): ObjectivesCreateParams {
    const { secrets, ...given } = readCallerValues(values);
    return {
      agentId,
      variationId: variationId || undefined,
      firstUserMessage: message,
      attachments,
      metadata: { labels: { source: 'playground' } },
      // An agent that remembers needs a key. This one keeps the playground's memories apart from its users'.
      episodicMemory: agent.spec.enableEpisodicMemory ? { key: 'playground' } : undefined,
      secrets: Object.entries(secrets).map(([name, value]) => ({ name, value })),
      ...given,
    };
  }

  if (objectiveId)
    return (
      <TapGuard>
        <Conversation key={objectiveId} id={objectiveId} view="chat" autoFocus={hasSwitched} />
        <Group justify="space-between">
          <Button variant="default" size="xs" leftSection={<SquarePen size={14} />} onClick={() => open()}>
            New conversation
          </Button>
          <Anchor component={Link} to={`/objectives/${objectiveId}`} size="sm">
            See its timeline
          </Anchor>
        </Group>
      </TapGuard>
    );

  return (
    <Stack>
      <Empty icon={MessageCircle} title={`Talk to ${agent.metadata.name}`}>
        Its tool calls are real, and you see each one as it happens.
      </Empty>
      <Composer
        autoFocus={hasSwitched}
        send={async (api, message, options) =>
          open((await api.objectives.create(requestFor(message), options)).metadata.id)
        }
      />
      {variations.length > 1 && (
        <NativeSelect
          label="Variation"
          maw={280}
          data={[{ value: '', label: 'Chosen by the agent' }, ...variationOptions(variations)]}
          value={variationId}
          onChange={({ target }) => setVariationId(target.value)}
        />
      )}
      <CallerValues values={values} onChange={setValues} withData={agent.spec.systemPromptDataSchema !== undefined} />
    </Stack>
  );
}

export const Playground = ({ agent }: { agent: Agent }) => (
  <ComposerText value={useState('')}>
    <Chat agent={agent} />
  </ComposerText>
);
