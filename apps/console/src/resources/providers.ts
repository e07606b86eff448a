import type { ProviderKey } from '@cadenya/sdk';
import { Plug } from 'lucide-react';
import { type Field, NAME } from './fields';
import { type Kind, crud } from './kind';

const COMPATIBLE = 'AI_PROVIDER_OPENAI_COMPATIBLE';
const BEDROCK = 'AI_PROVIDER_BEDROCK';
const VERTEX = 'AI_PROVIDER_VERTEX';
/** The API has no provider of this name: it is a compatible key with `azure` set. */
const AZURE = 'azure';
const PROVIDERS: Record<string, string> = {
  AI_PROVIDER_OPENAI: 'OpenAI',
  AI_PROVIDER_ANTHROPIC: 'Anthropic',
  AI_PROVIDER_GEMINI: 'Gemini',
  AI_PROVIDER_OPENROUTER: 'OpenRouter',
  [BEDROCK]: 'Amazon Bedrock',
  [VERTEX]: 'Google Vertex AI',
  [AZURE]: 'Azure',
  [COMPATIBLE]: 'OpenAI-compatible server',
};

function providerOf({ provider, config }: ProviderKey['spec']): string {
  const isAzure = config?.type === 'openaiCompatible' && config.openaiCompatible.azure;
  return PROVIDERS[isAzure ? AZURE : provider] ?? 'Built in';
}

/** Fields that only one provider has, under one arm of its config or credentials. */
const armOf = (provider: string, union: 'config' | 'credentials', type: string, fields: Field[]): Field[] =>
  fields.map((field) => ({
    ...field,
    path: `spec.${union}.${type}.${field.path}`,
    implies: { ...field.implies, [`spec.${union}.type`]: type },
    when: (entries) => entries['spec.provider'] === provider && (field.when?.(entries) ?? true),
  }));

const API_KEY = 'spec.credentials.apiKey.apiKey';
const AWS_KEY_ID = 'spec.credentials.awsAccessKey.accessKeyId';
const withoutApiKey: Field['when'] = (entries) => !entries[API_KEY];

export const providers: Kind<ProviderKey> = {
  title: 'Providers',
  noun: 'provider',
  about: 'Your keys to model providers. Adding one brings in its models.',
  icon: Plug,
  manage: 'models:manage',
  hasDependents: true,
  isFixed: ({ spec }) => !(spec.provider in PROVIDERS),
  ...crud((api) => api.aiProviderKeys),
  columns: {
    Provider: ({ spec }) => providerOf(spec),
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
      write: (provider: string) => (provider === AZURE ? COMPATIBLE : provider),
    },
    NAME,
    ...armOf(COMPATIBLE, 'config', 'openaiCompatible', [
      {
        path: 'baseUrl',
        label: 'Base URL',
        required: true,
        placeholder: 'http://localhost:11434/v1',
      },
    ]),
    ...armOf(AZURE, 'config', 'openaiCompatible', [
      {
        path: 'baseUrl',
        label: 'Endpoint',
        required: true,
        placeholder: 'https://my-resource.services.ai.azure.com',
        implies: { 'spec.config.openaiCompatible.azure': true },
      },
    ]),
    ...armOf(BEDROCK, 'config', 'bedrock', [
      { path: 'region', label: 'Region', required: true, placeholder: 'us-east-1' },
    ]),
    ...armOf(BEDROCK, 'credentials', 'awsAccessKey', [
      {
        path: 'accessKeyId',
        label: 'Access key ID',
        hint: 'Or give a Bedrock API key below.',
        type: 'secret',
        when: withoutApiKey,
      },
      { path: 'secretAccessKey', label: 'Secret access key', type: 'secret', when: withoutApiKey },
      {
        path: 'sessionToken',
        label: 'Session token',
        hint: 'Only for a temporary key.',
        type: 'secret',
        when: withoutApiKey,
      },
    ]),
    ...armOf(VERTEX, 'credentials', 'googleServiceAccount', [
      {
        path: 'json',
        label: 'Service account key',
        hint: 'Paste the whole JSON file.',
        type: 'secret',
        required: true,
      },
    ]),
    ...armOf(VERTEX, 'config', 'vertex', [
      { path: 'projectId', label: 'Project ID', placeholder: "The key file's" },
      { path: 'location', label: 'Location', placeholder: 'global' },
    ]),
    {
      path: API_KEY,
      label: 'API key',
      type: 'secret',
      implies: { 'spec.credentials.type': 'apiKey' },
      when: (entries) =>
        entries['spec.provider'] !== VERTEX && !(entries['spec.provider'] === BEDROCK && entries[AWS_KEY_ID]),
    },
  ],
};
