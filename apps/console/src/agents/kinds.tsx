import type { Agent, Assignment, Cadenya, Variation, VariationSpec } from '@cadenya/sdk';
import { Bot } from 'lucide-react';
import { DESCRIPTION, type Field, NAME, type Option, constants, named } from '../resources/fields';
import { type Kind, archiveOf, crud, move } from '../resources/kind';
import { modelOptions } from '../resources/models';
import { State } from '../ui/bits';
import { wordsOf } from '../ui/format';

export const agentOptions = async (api: Cadenya) => named(await api.agents.list({ limit: 100 }).all());

export const variationOptions = (variations: Variation[]): Option[] =>
  variations.map(({ metadata: { id, name }, spec }) => ({ value: id, label: spec.draft ? `${name} (draft)` : name }));

export const MODEL: Field = {
  path: 'spec.modelConfig.modelId',
  label: 'Model',
  type: 'choice',
  required: true,
  options: modelOptions,
};
export const PROMPT: Field = { path: 'spec.systemPromptTemplate', label: 'Instructions', type: 'long' };

const assignmentKey = (type: string, id: string) => `${type}:${id}`;

/** By the prefix of an id. */
const ASSIGNABLE: Record<string, [type: Assignment['type'], noun?: string]> = {
  toolset: ['toolSetId'],
  apool: ['agentPoolId', 'pool'],
  agent: ['subAgentId', 'agent'],
};

/** What is archived, a draft or inactive cannot be called, which its label says. */
async function assignable(api: Cadenya): Promise<Option[]> {
  const limit = 100;
  const lists = await Promise.all([
    api.toolSets.list({ limit }).all(),
    api.toolSets.list({ limit, state: 'STATE_ARCHIVED' }).all(),
    api.agentPools.list({ limit }).all(),
    api.agentPools.list({ limit, state: 'AGENT_POOL_STATE_ARCHIVED' }).all(),
    api.agents.list({ limit }).all(),
    api.agents.list({ limit, state: 'STATE_ARCHIVED' }).all(),
  ]);
  return lists.flat().flatMap((item) => {
    if ('clientToolsAgentId' in item && item.clientToolsAgentId) return [];
    const { id, name } = item.metadata;
    const [type, noun] = ASSIGNABLE[id.split('_')[0]!]!;
    const isRetired = !/_(ACTIVE|PUBLISHED)$/.test(item.state);
    const notes = [noun, isRetired && wordsOf(item.state).toLowerCase()].filter(Boolean).join(', ');
    return { value: assignmentKey(type, id), label: notes ? `${name} (${notes})` : name, isRetired };
  });
}

/** Assignments that are not on offer here, such as single tools, stay among the ticks and so are kept. */
export const ASSIGNMENTS: Field = {
  path: 'spec.assignments',
  label: 'What it can call',
  type: 'choices',
  options: assignable,
  read: (assignments: Assignment[]) =>
    assignments.map((one) => assignmentKey(one.type, (one as Record<string, string>)[one.type]!)),
  write: (keys: string[]) => keys.map((key) => key.split(':')).map(([type, id]) => ({ type, [type!]: id })),
};

export const createAgent = (api: Cadenya, { metadata, spec }: { metadata: { name: string }; spec: VariationSpec }) =>
  api.agents.create({ metadata, spec: {}, defaultVariation: { metadata: { name: 'Default' }, spec } });

export const AGENT_FIELDS: Field[] = [
  NAME,
  DESCRIPTION,
  {
    path: 'spec.variationSelectionMode',
    label: 'How a variation is chosen',
    hint: 'Among the live ones with no share. Weighted favours those with better feedback.',
    type: 'choice',
    options: constants('VARIATION_SELECTION_MODE_RANDOM', 'VARIATION_SELECTION_MODE_WEIGHTED'),
  },
  { path: 'spec.enableEpisodicMemory', label: 'Remember between objectives', type: 'flag' },
  { path: 'spec.webhookEventsUrl', label: 'Webhook URL' },
  { path: 'spec.systemPromptDataSchema', label: 'JSON Schema of the data for its instructions', type: 'json' },
  { path: 'spec.outputDefinition', label: 'JSON Schema of its output', type: 'json' },
];

export const agents: Kind<Agent> = {
  title: 'Agents',
  noun: 'agent',
  about: 'A model, its instructions and its tools.',
  icon: Bot,
  empty: 'An agent answers your users with the tools that you give it. “Get started” makes one from your API.',
  manage: 'agents:manage',
  hasDependents: true,
  archive: archiveOf(
    (api) => api.agents,
    'STATE_ARCHIVED',
    'It starts no new objective, and its schedules are paused. It comes back as a draft.',
  ),
  ...crud((api) => api.agents),
  create: createAgent,
  update: undefined,
  searchable: true,
  href: ({ metadata }) => `/agents/${metadata.id}`,
  columns: {
    State: ({ state }) => <State of={state} />,
    Variations: ({ info }) => info.variationCount,
    Description: ({ spec }) => spec.description,
  },
  fields: [NAME, MODEL, PROMPT, ASSIGNMENTS],
  actions: [
    move('Publish', 'STATE_DRAFT', (api, id) => api.agents.publish(id)),
    move('Unpublish', 'STATE_PUBLISHED', (api, id) => api.agents.unpublish(id), {
      confirm: 'It starts no new objective, and its schedules are paused, until it is published again.',
      danger: true,
      dependents: 'affected',
    }),
  ],
};
