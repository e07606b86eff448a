import { isContainer, isObject, objectAt, stringifyJson, tryParseJson } from '@cadenya/contract/json';
import {
  EgressError,
  NonPublicEndpointError,
  type OutboundResponse,
  basicSecrets,
  headerOf,
  redact,
  retryAfterMsOf,
} from '@cadenya/egress';
import { type Notice, type ProviderAccess, ProviderError, type ProviderFailure } from './provider';

/** Vendors share no code for a conversation that does not fit, so it is known by its words. */
const TOO_LONG = [
  /context.(length|window|size|limit)|exceeds? the context\b/i,
  // Anthropic, Bedrock, Ollama, Gemini, xAI, vLLM, and the hosts behind OpenRouter.
  /(prompt|input)( is |.)too.(long|large)|input token count|maximum (allowed )?(model|prompt|input) length/i,
  // Groq, Kimi and DashScope.
  /reduce the length of the messages|exceeded model token limit|range of input length/i,
  // z.ai, which also answers in Chinese.
  /prompt exceeds max|tokens in request more than max|prompt ?超长/i,
  // GitHub Copilot, Hugging Face's servers, and Cohere.
  /prompt token count of \d+ exceeds|inputs. (tokens \+ .max_new_tokens. must be|must have less than)|too many tokens:/i,
];

/** A complaint about a tool's schema, or about the grammar that a local server makes of it. */
export const ABOUT_SCHEMA =
  /(invalid|json|unrecognized)[ _]schema|schema (conversion|for function)|grammar|unable to generate parser/i;

/** A single request that is over an account's tokens for a minute. It is a 429, but only a shorter one can pass. */
const OVER_THE_RATE = /request too large for/i;
/** Gemini answers a wrong key with 400, and OpenAI and Anthropic an account that may spend no more with 429. */
const NO_ACCESS = /API_KEY_INVALID|insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(reached|exceeded)/;

/** What the kinds of error that arrive inside a stream would have been as a status. */
const STATUS_OF_KIND: [RegExp, number][] = [
  [/rate_limit/i, 429],
  [/authentication|permission|billing|api_key/i, 401],
  [/not_found/i, 404],
  [/invalid|context_length|policy|image|too_large|mismatch|BadRequest/i, 400],
];

/** An answer whose status is not a success. The message is its body. */
export class HttpRefusal extends Error {
  constructor(
    readonly answer: OutboundResponse,
    body: string,
  ) {
    super(body || 'no reason given');
  }
}

export const cutOff = () => new ProviderError('unavailable', "The model's reply broke off before its end.");

/** For a reply that the provider's filter ended. */
export const withheld = (reason: string): Notice[] => [
  { key: 'reply_withheld', message: `The provider stopped the reply (${reason}).` },
];

/** The parts that the vendors' error bodies have in common. */
function read(given: unknown) {
  // Gemini's compatible endpoint sends an array.
  const body: unknown = Array.isArray(given) ? given[0] : given;
  const inner = isObject(body) && body.error ? body.error : body;
  if (!isObject(inner)) return { message: typeof inner === 'string' ? inner : undefined, kind: '' };
  const details = [inner.details].flat().filter(isObject);
  // OpenRouter says only "Provider returned error", and passes on that provider's answer.
  const { raw: passedOn, flagged_input: flagged, error_type: named } = objectAt(inner.metadata);
  const texts = (...values: unknown[]) => values.filter((value) => typeof value === 'string').join(' ');
  return {
    // Mistral's message is an object or a list when it refuses a field.
    message: texts(isContainer(inner.message) ? stringifyJson(inner.message) : inner.message, passedOn) || undefined,
    kind: texts(inner.code, inner.type, named, ...details.map((one) => one.reason ?? one.error_code)),
    isFlagged: flagged !== undefined,
    status: typeof inner.code === 'number' && inner.code >= 400 && inner.code < 600 ? inner.code : undefined,
    delayMs: Number.parseFloat(texts(...details.map(({ retryDelay }) => retryDelay))) * 1000 || undefined,
  };
}

function failureOf(status: number, kind: string, message: string): ProviderFailure {
  if ([401, 402, 403].includes(status) || NO_ACCESS.test(kind)) return 'credentials';
  if (status === 429 && OVER_THE_RATE.test(message)) return 'context_too_long';
  if (status === 404) return 'not_found';
  // Such a complaint may quote the schema, with any words in it. Older builds of llama-server give it as a 500.
  if ([400, 422, 500].includes(status) && ABOUT_SCHEMA.test(message)) return 'invalid_request';
  const isTooLong = TOO_LONG.some((words) => words.test(`${kind} ${message}`));
  if (status === 413 || ([400, 422, 500, 502].includes(status) && isTooLong)) return 'context_too_long';
  // Local servers answer 500 to an image for a model that cannot see.
  if (status === 500 && /image input/i.test(message)) return 'invalid_request';
  return status >= 500 || [408, 409, 429].includes(status) ? 'unavailable' : 'invalid_request';
}

/** Once a stream has begun there is no header for it, so OpenAI names the wait in its message. */
function delayIn(message: string): number | undefined {
  const [, amount, unit] = /try again in ([\d.]+) ?(ms|s)/i.exec(message) ?? [];
  return Number(amount) * (unit === 'ms' ? 1 : 1000) || undefined;
}

/** An error that came after the answer had begun with 200. */
export function failedInStream(body: unknown): ProviderError {
  const { message = 'no reason given', kind, status, delayMs } = read(body);
  const implied = status ?? STATUS_OF_KIND.find(([pattern]) => pattern.test(kind))?.[1] ?? 500;
  return new ProviderError(
    failureOf(implied, kind, message),
    `The model failed: ${message}`,
    delayMs ?? delayIn(message),
  );
}

function retryAfterOf(answer: OutboundResponse): number | undefined {
  const milliseconds = Number(headerOf(answer, 'retry-after-ms')) || retryAfterMsOf(headerOf(answer, 'retry-after'));
  return milliseconds > 0 ? milliseconds : undefined;
}

function classifyRefusal({ answer, message: body }: HttpRefusal, host: string): ProviderError {
  // A body that is not JSON, such as a proxy's page, is itself the message.
  const { message = body, kind, delayMs, isFlagged } = read(tryParseJson(body));
  const wait = retryAfterOf(answer) ?? delayMs;
  const advice = headerOf(answer, 'x-should-retry');
  let failure = isFlagged ? 'refused' : failureOf(answer.status, kind, message);
  // OpenRouter's 402 with a wait means only that too many requests are under way for the balance.
  if (advice === 'true' || (answer.status === 402 && wait)) failure = 'unavailable';
  else if (advice === 'false' && failure === 'unavailable') failure = 'refused';
  return new ProviderError(failure, `${host} answered HTTP ${answer.status}: ${message}`, wait);
}

function classify(error: unknown, host: string): ProviderError {
  if (error instanceof ProviderError) return error;
  if (error instanceof HttpRefusal) return classifyRefusal(error, host);
  if (error instanceof EgressError) {
    const failure = error.failure === 'refused' ? 'refused' : 'unavailable';
    // This cause says nothing but the host, so it needs no redacting.
    const cause = error instanceof NonPublicEndpointError ? error : undefined;
    return new ProviderError(failure, error.message, undefined, { cause });
  }
  if (error instanceof SyntaxError || error instanceof TypeError)
    return new ProviderError(
      'invalid_request',
      `${host} did not answer as this kind of provider does. Check the base URL.`,
    );
  return new ProviderError('unavailable', `The request to ${host} failed: ${(error as Error).message}`);
}

/** Runs a request, turning whatever it throws into a `ProviderError` with the credentials taken out. */
export async function withProviderErrors<T>(access: ProviderAccess, request: () => Promise<T>): Promise<T> {
  try {
    return await request();
  } catch (error) {
    const { failure, message, retryAfterMs, cause } = classify(error, new URL(access.baseUrl).host);
    const secrets = [
      access.apiKey ?? '',
      ...Object.values(access.secretHeaders ?? {}),
      ...(access.otherSecrets?.() ?? []),
    ];
    const hidden = secrets.flatMap((secret) => [secret, secret.replace(/^\w+ /, ''), ...basicSecrets(secret)]);
    throw new ProviderError(failure, redact(message, hidden).slice(0, 1000).toWellFormed(), retryAfterMs, { cause });
  }
}
