import { withCallTool } from './call-tool';
import type { CloudAccess } from './clouds/access';
import { withFallbacks } from './fallbacks';
import type { Provider } from './provider';
import { withReplayRecovery } from './refused-replay';

export { CALL_TOOL } from './call-tool';
export * from './clouds/access';
export * from './clouds/addresses';
export * from './clouds/service-account';
export * from './demo/demo';
export * from './message';
export * from './provider';

/** An adapter loads only when one of its models is used. */
const ADAPTERS = {
  openai: async () => (await import('./openai-responses')).openAi,
  anthropic: async () => (await import('./anthropic')).anthropic,
  gemini: async () => (await import('./gemini')).gemini,
  openrouter: async () => (await import('./openrouter')).openRouter,
  openaiCompatible: async () => (await import('./chat-completions')).openAiCompatible,
  bedrock: async () => (await import('./clouds/bedrock')).bedrock,
  vertex: async () => (await import('./clouds/vertex')).vertex,
  azure: async () => (await import('./clouds/azure')).azure,
};

export type ProviderKind = keyof typeof ADAPTERS;

export const DEFAULT_BASE_URLS = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com',
  gemini: 'https://generativelanguage.googleapis.com/v1beta',
  openrouter: 'https://openrouter.ai/api/v1',
};

export async function connect(kind: ProviderKind, access: CloudAccess): Promise<Provider> {
  return withCallTool(withFallbacks(withReplayRecovery((await ADAPTERS[kind]())(access))));
}
