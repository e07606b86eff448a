import type { Agent, Cadenya, ToolSet, Variation, VariationSpec } from '@cadenya/sdk';
import { Paper, Text } from '@mantine/core';
import { MODEL, PROMPT } from '../agents/kinds';
import { useLoad } from '../data';
import { FieldForm } from '../resources/field-form';
import { modelOptions } from '../resources/models';
import { providers } from '../resources/providers';
import { Loaded } from '../ui/page';
import { LABELS, agentOf } from './progress';

/** Past this many tools, the model searches for them instead of being given them all. */
const LISTED_TOOLS_LIMIT = 40;

export const isSearched = ({ info }: ToolSet) => (info?.availableTools ?? 0) > LISTED_TOOLS_LIMIT;

const INSTRUCTIONS = { ...PROMPT, initial: 'Help the user, using your tools. Say so when you cannot.' };

/** Another tab may have made it, or an attempt whose answer was lost. */
async function ensureAgent(api: Cadenya, set: ToolSet, given: VariationSpec): Promise<void> {
  const spec: VariationSpec = {
    ...given,
    assignments: [{ type: 'toolSetId', toolSetId: set.metadata.id }],
    progressiveDiscovery: isSearched(set) ? {} : undefined,
  };
  const agent =
    (await agentOf(api, set)) ??
    (await api.agents.create({
      metadata: { name: set.metadata.name, labels: LABELS },
      spec: {},
      defaultVariation: { metadata: { name: 'Default' }, spec },
    }));
  if (agent.state !== 'STATE_PUBLISHED') await api.agents.publish(agent.metadata.id);
}

interface Props {
  set: ToolSet;
  agent?: Agent;
  onDone: () => void;
}

/** Makes the agent, or changes the one that was made. */
export function PickModel({ set, agent, onDone }: Props) {
  const agentId = agent?.metadata.id;
  const query = useLoad(
    ['start: model', agentId],
    async (api) => ({
      options: await modelOptions(api),
      variation: agentId
        ? (await api.agents.variations.list(agentId, { sortOrder: 'asc' }).all()).find(({ spec }) => !spec.draft)
        : undefined,
    }),
    { keep: true },
  );

  const save = (variation?: Variation) => (api: Cadenya, body: { spec: VariationSpec }) =>
    variation
      ? api.agents.variations.update(agentId!, variation.metadata.id, body).then(() => undefined)
      : ensureAgent(api, set, body.spec);

  return (
    <Loaded query={query}>
      {({ options, variation }) => (
        <>
          {/* A new workspace has only the demo model, which follows a script. */}
          <details open={options.length <= 1 && !variation}>
            <Text component="summary" size="sm" mb="xs">
              Add a provider, to bring in its models
            </Text>
            <Paper withBorder p="md">
              <FieldForm fields={providers.fields!} submit="Add provider" save={providers.create!} />
            </Paper>
          </details>
          <FieldForm
            fields={[{ ...MODEL, options }, INSTRUCTIONS]}
            item={variation}
            reload={(api) => api.agents.variations.retrieve(agentId!, variation!.metadata.id)}
            submit={variation ? 'Save and chat' : 'Create agent'}
            save={save(variation)}
            onDone={onDone}
          />
        </>
      )}
    </Loaded>
  );
}
