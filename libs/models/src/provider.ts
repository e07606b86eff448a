import type { Capability, ModelConfig, Usage } from '@cadenya/contract';
import type { HttpClient } from '@cadenya/egress';
import type { Message, Replay, ToolOffer, ToolRequest } from './message';

export type { ToolOffer };

export interface ModelFacts {
  providerModelId: string;
  name: string;
  /** Its maker's name for it, where the id does not tell. */
  family?: string;
  maxInputTokens: number;
  maxOutputTokens: number;
  capabilities: Capability[];
  /** Cents for a million tokens, where they are known. */
  prices?: { input: number; output: number; cachedInput: number };
}

export type DeltaKind = 'text' | 'reasoning';

export interface CompletionRequest {
  model: Pick<ModelFacts, 'providerModelId' | 'maxOutputTokens' | 'capabilities'>;
  settings: ModelConfig;
  system: string;
  /** Adapters cache their work on each message and on the list of tools, so neither may change once passed. */
  messages: readonly Message[];
  tools: readonly ToolOffer[];
  /**
   * Present if results may bring more tools. For a provider that `listsDeferred`, it holds all that they may bring,
   * and is the same list in every request. Otherwise, and when they cannot be known ahead, it is empty.
   */
  deferred?: readonly ToolOffer[];
  signal?: AbortSignal;
  onDelta?: (kind: DeltaKind, text: string) => void;
}

/** Something about a completion that the agent's owner should see. */
export interface Notice {
  key: string;
  message: string;
}

export interface Completion {
  text: string;
  reasoning: string;
  toolCalls: ToolRequest[];
  usage?: Usage;
  /** The size of the prompt, if the reply took several requests and `usage` counts it for each. */
  promptTokens?: number;
  replay?: Replay;
  /** The reply stopped at the output limit. */
  truncated: boolean;
  /** The model did not get to finish its answer, for any reason: a limit, a filter, a refusal or an unknown one. */
  incomplete: boolean;
  notices?: Notice[];
}

/** Gives a vector for each text, in one attempt. Fails only with a `ProviderError`. */
export type Embed = (request: {
  model: string;
  texts: string[];
  isQuery?: boolean;
  signal?: AbortSignal;
}) => Promise<number[][]>;

export interface Provider {
  /** The most tools that one request may offer. */
  maxTools: number;
  /** Its vendor wants to know ahead of every tool that a result may bring. */
  listsDeferred?: true;
  /** Whether its vendor can be given the tools that results bring. If not, `complete` never sees any. */
  loadsTools?(request: CompletionRequest): boolean;
  listModels(): Promise<ModelFacts[]>;
  embed?: Embed;
  /** Makes one attempt. Fails only with a `ProviderError`. */
  complete(request: CompletionRequest): Promise<Completion>;
}

export interface ProviderAccess {
  http: HttpClient;
  baseUrl: string;
  apiKey?: string;
  /** Sent on every request. Their values are treated as secrets. */
  secretHeaders?: Record<string, string>;
  /** What else an error must not quote, such as a token that was fetched. */
  otherSecrets?: () => string[];
  organizationId?: string;
  projectId?: string;
  /** The longest that a reply may be silent. */
  stallTimeoutMs?: number;
}

export type ProviderFailure =
  | 'credentials'
  | 'not_found'
  | 'invalid_request'
  /** The conversation does not fit the model. A shorter one may. */
  | 'context_too_long'
  | 'unavailable'
  | 'refused';

/** A failed request to a provider. The message holds no credential. */
export class ProviderError extends Error {
  constructor(
    readonly failure: ProviderFailure,
    message: string,
    readonly retryAfterMs?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  get retryable(): boolean {
    return this.failure === 'unavailable';
  }
}

/** The vendor, or a proxy before it, does not take these deferred tools. The request may pass with `call_tool` instead. */
export class DeferredToolsRefused extends ProviderError {
  constructor(message: string) {
    super('invalid_request', message);
  }
}
