import { type ModelConfig, specified } from '@cadenya/contract';
import OpenAI from 'openai';
import type { ProviderAccess } from './provider';
import { clientOptions, targetsOf } from './transport';

export const OPENAI_MAX_TOOLS = 128;

export class OpenAiClient extends OpenAI {
  readonly targetOf = targetsOf(this);

  constructor(readonly access: ProviderAccess) {
    const { apiKey, organizationId = null, projectId = null } = access;
    super({
      ...clientOptions(access),
      apiKey: apiKey ?? 'none',
      adminAPIKey: null,
      organization: organizationId,
      project: projectId,
    });
    // Replaces any headers that the SDK took from the environment.
    this._options.defaultHeaders = { ...(apiKey === undefined && { authorization: null }), ...access.secretHeaders };
  }

  /** The SDK keeps only a body's `error`. Mistral and older vLLM have none. */
  protected override makeStatusError(status: number, body: unknown, message: string | undefined, headers: Headers) {
    return super.makeStatusError(status, { error: body }, message, headers);
  }
}

export const effortOf = ({ reasoningEffort }: ModelConfig) =>
  specified(reasoningEffort)?.replace('REASONING_EFFORT_', '').toLowerCase();
