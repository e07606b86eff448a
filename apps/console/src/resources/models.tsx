import type { Cadenya, Model, ModelTest, ModelsCreateParams } from '@cadenya/sdk';
import { Stack, Text } from '@mantine/core';
import { Cpu } from 'lucide-react';
import { State, Status, type Tone } from '../ui/bits';
import { amount, costText, wordsOf } from '../ui/format';
import { type Field, NAME, type Option, named } from './fields';
import { type Kind, move } from './kind';

export const modelOptions = async (api: Cadenya): Promise<Option[]> =>
  (await api.models.list({ state: 'STATE_ENABLED', includeInfo: true, limit: 100 }).all())
    .map(({ metadata, info }) => ({
      value: metadata.id,
      label: [metadata.name, info?.aiProviderKey?.metadata.name].filter(Boolean).join(' · '),
    }))
    .toSorted((a, b) => a.label.localeCompare(b.label));

const price = (side: 'input' | 'output'): Field => ({
  path: `pricingOverride.${side}PricePerMillionTokens`,
  label: `Your ${side} price`,
  hint: 'In cents for a million tokens. Empty for the listed price.',
  type: 'number',
  only: 'update',
});

const TONES: Partial<Record<string, Tone>> = { OUTCOME_PASSED: 'good', OUTCOME_FAILED: 'bad' };

const TestResults = ({ results }: ModelTest) => (
  <Stack gap="xs">
    {results.map(({ check, outcome, message }) => (
      <Text key={check} size="sm" className="prose">
        <Status tone={TONES[outcome] ?? 'quiet'}>{wordsOf(outcome)}</Status>{' '}
        <b>{wordsOf(check.replace('CHECK_', ''))}:</b> {message}
      </Text>
    ))}
  </Stack>
);

export const models: Kind<Model> = {
  title: 'Models',
  noun: 'model',
  about: 'What agents can run on. Prices are for a million tokens, and make the cost estimates.',
  icon: Cpu,
  manage: 'models:manage',
  list: (api, query) => api.models.list(query),
  create: (api, { keyId, ...body }: ModelsCreateParams & { keyId: string }) => api.models.create(keyId, body),
  update: (api, id, body) => api.models.update(id, body),
  searchable: true,
  columns: {
    Provider: ({ info }) => info?.aiProviderKey?.metadata.name,
    State: ({ state }) => <State of={state} />,
    Context: ({ spec, assumedMaxInputTokens: assumed }) =>
      assumed ? `Unknown (${amount(assumed)} assumed)` : amount(spec.maxInputTokens ?? 0),
    Input: ({ spec, priceUnknown }) => costText(Number(spec.inputPricePerMillionTokens), priceUnknown),
    Output: ({ spec, priceUnknown }) => costText(Number(spec.outputPricePerMillionTokens), priceUnknown),
    Variations: ({ info }) => info?.agentVariationCount,
  },
  fields: [
    {
      path: 'keyId',
      label: 'Provider',
      type: 'choice',
      required: true,
      only: 'create',
      options: async (api) => named(await api.aiProviderKeys.list().all()),
    },
    { ...NAME, only: 'create' },
    { path: 'spec.providerModelId', label: "The provider's id for it", required: true, only: 'create' },
    { path: 'spec.maxInputTokens', label: 'Context size in tokens', type: 'number', only: 'create' },
    price('input'),
    price('output'),
  ],
  actions: [
    {
      label: 'Test',
      confirm: 'It sends the provider a few real requests, at your cost, to see what works on this model.',
      run: async (api, { metadata }) => <TestResults {...await api.models.test(metadata.id, {})} />,
    },
    {
      label: 'Move its agents',
      when: ({ info }) => Boolean(info?.agentVariationCount),
      needs: 'agents:manage',
      fields: [{ path: 'nextModelId', label: 'To the model', type: 'choice', required: true, options: modelOptions }],
      dependents: 'affected',
      run: (api, { metadata }, { nextModelId }: { nextModelId: string }) =>
        api.models.swapOnVariations({ modelSwaps: [{ currentModelId: metadata.id, nextModelId }] }),
    },
    move('Disable', 'STATE_ENABLED', (api, id) => api.models.disable(id), {
      confirm: 'No agent can be given it until it is enabled again.',
      dependents: 'blocking',
    }),
    move('Enable', 'STATE_DISABLED', (api, id) => api.models.enable(id)),
  ],
};
