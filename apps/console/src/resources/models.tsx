import type { Cadenya, Model, ModelsCreateParams, ProviderKey } from '@cadenya/sdk';
import { State } from '../ui/bits';
import { amount, dollars } from '../ui/format';
import { type Field, NAME, type Option, named } from './fields';
import { type Kind, crud, move } from './kind';

const COMPATIBLE = 'AI_PROVIDER_OPENAI_COMPATIBLE';
const PROVIDERS: Record<string, string> = {
  AI_PROVIDER_OPENAI: 'OpenAI',
  AI_PROVIDER_ANTHROPIC: 'Anthropic',
  AI_PROVIDER_GEMINI: 'Gemini',
  AI_PROVIDER_OPENROUTER: 'OpenRouter',
  [COMPATIBLE]: 'OpenAI-compatible server',
};

export const modelOptions = async (api: Cadenya): Promise<Option[]> =>
  (await api.models.list({ state: 'STATE_ENABLED', includeInfo: true, limit: 100 }).all())
    .map(({ metadata, info }) => ({
      value: metadata.id,
      label: [metadata.name, info?.aiProviderKey?.metadata.name].filter(Boolean).join(' · '),
    }))
    .toSorted((a, b) => a.label.localeCompare(b.label));

export const providers: Kind<ProviderKey> = {
  title: 'Providers',
  noun: 'provider',
  about: 'Your keys to model providers. Adding one brings in its models.',
  ...crud((api) => api.aiProviderKeys),
  columns: {
    Provider: ({ spec }) => PROVIDERS[spec.provider] ?? 'Built in',
    'Enabled models': ({ info }) => info?.enabledModelCount,
    'Disabled models': ({ info }) => info?.disabledModelCount,
  },
  fields: [
    {
      path: 'spec.provider',
      label: 'Provider',
      type: 'choice',
      required: true,
      only: 'create',
      options: Object.entries(PROVIDERS).map(([value, label]) => ({ value, label })),
    },
    NAME,
    {
      path: 'spec.config.openaiCompatible.baseUrl',
      label: 'Base URL',
      required: true,
      placeholder: 'http://localhost:11434/v1',
      implies: { 'spec.config.type': 'openaiCompatible' },
      when: (entries) => entries['spec.provider'] === COMPATIBLE,
    },
    {
      path: 'spec.credentials',
      label: 'API key',
      type: 'secret',
      write: (apiKey: string) => (apiKey ? { type: 'apiKey', apiKey: { apiKey } } : undefined),
    },
  ],
};

const price = (side: 'input' | 'output'): Field => ({
  path: `pricingOverride.${side}PricePerMillionTokens`,
  label: `Your ${side} price`,
  hint: 'In cents for a million tokens. Empty for the listed price.',
  type: 'number',
  only: 'update',
});

export const models: Kind<Model> = {
  title: 'Models',
  noun: 'model',
  about: 'What agents can run on. Prices are for a million tokens, and make the cost estimates.',
  list: (api, query) => api.models.list(query),
  create: (api, { keyId, ...body }: ModelsCreateParams & { keyId: string }) => api.models.create(keyId, body),
  update: (api, id, body) => api.models.update(id, body),
  searchable: true,
  columns: {
    Provider: ({ info }) => info?.aiProviderKey?.metadata.name,
    State: ({ state }) => <State of={state} />,
    Context: ({ spec }) => (spec.maxInputTokens ? amount(spec.maxInputTokens) : 'Unknown'),
    Input: ({ spec }) => dollars(Number(spec.inputPricePerMillionTokens)),
    Output: ({ spec }) => dollars(Number(spec.outputPricePerMillionTokens)),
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
    move('Disable', 'STATE_ENABLED', (api, id) => api.models.disable(id)),
    move('Enable', 'STATE_DISABLED', (api, id) => api.models.enable(id)),
  ],
};
