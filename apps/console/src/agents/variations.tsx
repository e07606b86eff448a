import type { Cadenya, Traffic, Variation, VariationSpec, VariationTraffic } from '@cadenya/sdk';
import { FlaskConical } from 'lucide-react';
import { useCan, useLoad } from '../data';
import { evaluateAction } from '../evaluations/start';
import { FieldForm } from '../resources/field-form';
import { type Field, NAME, constants, named } from '../resources/fields';
import { type Action, type Kind, crudWithin } from '../resources/kind';
import { ResourceSection, useCloseDialog } from '../resources/list';
import { Status } from '../ui/bits';
import { amount } from '../ui/format';
import { Loaded } from '../ui/page';
import { Comparison } from './comparison';
import { ASSIGNMENTS, MODEL, PROMPT } from './kinds';
import { STEPS } from './roll-out';
import { TrafficCard } from './traffic';

const NAME_LIMIT = 64;

const FIELDS: Field[] = [
  NAME,
  MODEL,
  PROMPT,
  ASSIGNMENTS,
  {
    path: 'spec.progressiveDiscovery',
    label: 'Let the model search for tools',
    hint: 'For large APIs, where giving it every tool would cost too many tokens.',
    type: 'flag',
    read: () => true,
    write: (isOn: boolean) => (isOn ? {} : undefined),
  },
  { path: 'spec.codeMode', label: 'Let the model call tools from a script', type: 'flag' },
  {
    path: 'spec.memoryLayerAssignments',
    label: 'Skills',
    type: 'choices',
    options: async (api) => named(await api.memoryLayers.list({ type: 'MEMORY_LAYER_TYPE_SKILLS', limit: 100 }).all()),
    read: (layers: { memoryLayerId: string }[]) => layers.map(({ memoryLayerId }) => memoryLayerId),
    write: (ids: string[]) => ids.map((memoryLayerId, position) => ({ memoryLayerId, position })),
  },
  { path: 'spec.modelConfig.temperature', label: 'Temperature', type: 'number' },
  {
    path: 'spec.modelConfig.reasoningEffort',
    label: 'Reasoning effort',
    type: 'choice',
    options: constants(...['NONE', 'LOW', 'MEDIUM', 'HIGH'].map((effort) => `REASONING_EFFORT_${effort}`)),
  },
  { path: 'spec.constraints.maxToolCalls', label: 'Most tool calls', type: 'number' },
  { path: 'spec.constraints.maxCostCents', label: 'Most cost, in cents', type: 'number' },
];

type NewVariation = { metadata: { name: string }; spec: VariationSpec };

/** Only an agent's first variation begins live, so that adding one never changes what users get. */
async function create(api: Cadenya, agentId: string, { metadata, spec }: NewVariation) {
  const { variations } = await api.agents.retrieveTraffic(agentId);
  const draft = variations.length > 0 || undefined;
  return api.agents.variations.create(agentId, { metadata, spec: { ...spec, draft, trafficPercent: undefined } });
}

function Duplicate({ agentId, of: { metadata } }: { agentId: string; of: Variation }) {
  const save = async (api: Cadenya, body: NewVariation) =>
    create(api, agentId, { ...body, spec: (await api.agents.variations.retrieve(agentId, metadata.id)).spec });
  const name = { ...NAME, initial: `Copy of ${metadata.name}`.slice(0, NAME_LIMIT).toWellFormed() };
  return <FieldForm fields={[name]} submit="Duplicate" save={save} onDone={useCloseDialog()} />;
}

function Serving({ of, among }: { of: VariationTraffic; among: VariationTraffic[] }) {
  if (of.draft) return <Status tone="quiet">Draft</Status>;
  const isDivided = of.takesRest && among.filter(({ takesRest }) => takesRest).length > 1;
  return <Status tone="good">{`Live, ${isDivided ? 'part of ' : ''}${of.percent}%`}</Status>;
}

function variationsOf(agentId: string, traffic: Traffic): Kind<Variation> {
  const partOf = ({ metadata }: Variation) => traffic.variations.find(({ variation }) => variation.id === metadata.id);
  const steps = STEPS.map(({ label, danger, isOffered, Form }): Action<Variation> => ({
    label,
    danger,
    when: (item) => partOf(item) !== undefined && isOffered(partOf(item)!, traffic),
    run: async (_, item) => <Form agentId={agentId} own={partOf(item)!} traffic={traffic} />,
  }));
  return {
    title: 'Variations',
    noun: 'variation',
    about:
      'A new variation is a draft, which gets no traffic. Try it, give it a share, then promote it or roll it back.',
    icon: FlaskConical,
    manage: 'agents:manage',
    hasDependents: true,
    ...crudWithin(agentId, (api) => api.agents.variations),
    create: (api, body) => create(api, agentId, body),
    columns: {
      Traffic: (item) => partOf(item) && <Serving of={partOf(item)!} among={traffic.variations} />,
      Model: ({ info }) => info.model?.name,
      Tools: ({ info, spec }) =>
        amount(info.effectiveToolCount) + (spec.progressiveDiscovery ? ', found by search' : ''),
      Score: ({ info }) => (info.feedbackCount ? `${info.score.toFixed(2)} from ${info.feedbackCount}` : 'None yet'),
    },
    fields: FIELDS,
    actions: [
      { label: 'Duplicate as draft', run: async (_, item) => <Duplicate agentId={agentId} of={item} /> },
      evaluateAction(agentId),
      ...steps,
    ],
  };
}

export function Variations({ agentId }: { agentId: string }) {
  const query = useLoad(['traffic', agentId], (api) => api.agents.retrieveTraffic(agentId));
  const seesObjectives = useCan()('objectives:read');
  return (
    <Loaded query={query}>
      {(traffic) => (
        <>
          {traffic.variations.length > 1 && <TrafficCard agentId={agentId} traffic={traffic} />}
          <ResourceSection kind={variationsOf(agentId, traffic)} />
          {traffic.variations.length > 1 && seesObjectives && <Comparison agentId={agentId} traffic={traffic} />}
        </>
      )}
    </Loaded>
  );
}
