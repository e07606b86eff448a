import { type JsonObject, isObject } from '@cadenya/contract/json';
import { EgressError, type HttpClient, type OutboundRequest, readBody } from '@cadenya/egress';

export const OAUTH_TIMEOUT_MS = 15_000;
const ANSWER_LIMIT_BYTES = 2 ** 20;

/** An authorization server that failed or refused. The message holds no secret. `code` is OAuth's own. */
export class OAuthError extends Error {
  constructor(
    message: string,
    readonly code?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Many servers write null where the RFCs would leave a member out. */
function objectIn(bytes: Buffer): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes));
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null))
      : undefined;
  } catch {
    return undefined;
  }
}

/** One request to an authorization server, through the guarded client. `json` is absent if the answer is no object. */
export async function fetchJson(http: HttpClient, request: OutboundRequest) {
  try {
    const headers = { accept: 'application/json', ...request.headers };
    const response = await http({ ...request, headers, signal: AbortSignal.timeout(OAUTH_TIMEOUT_MS) });
    const json = objectIn(await readBody(response, ANSWER_LIMIT_BYTES));
    return { status: response.status, headers: response.headers, json };
  } catch (error) {
    throw error instanceof EgressError ? new OAuthError(error.message, undefined, { cause: error }) : error;
  }
}

/** An error code that is fit to show. Descriptions are left out, as some servers quote the credentials in them. */
export const errorCodeOf = (value: unknown) =>
  typeof value === 'string' && /^[a-z_]{1,48}$/.test(value) ? value : undefined;
