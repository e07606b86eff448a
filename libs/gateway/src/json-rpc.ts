import { type JsonObject, isObject, parseJson, objectAt } from '@cadenya/contract/json';

/** The revision with no handshake, in which every request says who is asking. */
export const STATELESS_REVISION = '2026-07-28';
/** The revisions that start with `initialize`, newest first. */
export const HANDSHAKE_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

export const MESSAGE_LIMIT_BYTES = 8 * 2 ** 20;
export const BATCH_LIMIT = 100;

export const META = {
  revision: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  server: 'io.modelcontextprotocol/serverInfo',
  subscription: 'io.modelcontextprotocol/subscriptionId',
} as const;

export const CODES = {
  parse: -32_700,
  invalidRequest: -32_600,
  unknownMethod: -32_601,
  invalidParams: -32_602,
  internal: -32_603,
  refused: -32_000,
  headerMismatch: -32_020,
  unsupportedRevision: -32_022,
} as const;

export type RequestId = string | number;

export type Message =
  | { kind: 'request'; id: RequestId; method: string; params: JsonObject }
  | { kind: 'notification'; method: string; params: JsonObject }
  | { kind: 'response'; id: RequestId; result: unknown };
export type Request = Extract<Message, { kind: 'request' }>;

/** A failure of the protocol, as opposed to a tool's. `status` is for HTTP. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly status = 200,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export const isRequestId = (id: unknown): id is RequestId => typeof id === 'string' || Number.isSafeInteger(id);

function messageOf(value: unknown): Message {
  const { jsonrpc, id, method, params = {}, result, error } = objectAt(value);
  if (jsonrpc === '2.0' && isObject(params)) {
    if (typeof method === 'string' && id === undefined) return { kind: 'notification', method, params };
    if (typeof method === 'string' && isRequestId(id)) return { kind: 'request', id, method, params };
    if (method === undefined && isRequestId(id) && (result ?? error)) return { kind: 'response', id, result };
  }
  throw new RpcError(CODES.invalidRequest, 'This is not a JSON-RPC 2.0 request, notification or response.', 400);
}

/** One message, or a batch as revision 2025-03-26 allows. Long integers in arguments keep their digits. */
export function parseMessages(text: string): Message | Message[] {
  let value: unknown;
  try {
    value = parseJson(text.replace(/^\uFEFF/, ''));
  } catch {
    throw new RpcError(CODES.parse, 'The message is not valid JSON.', 400);
  }
  if (!Array.isArray(value)) return messageOf(value);
  if (value.length === 0 || value.length > BATCH_LIMIT) {
    throw new RpcError(CODES.invalidRequest, `A batch holds 1 to ${BATCH_LIMIT} messages.`, 400);
  }
  return value.map(messageOf);
}

export const tooLarge = () =>
  new RpcError(CODES.invalidRequest, `The message is over the limit of ${MESSAGE_LIMIT_BYTES / 2 ** 20} MB.`, 413);

export const unsupportedRevision = (requested: string) =>
  new RpcError(CODES.unsupportedRevision, `Unsupported protocol version: ${requested}`, 400, {
    supported: [STATELESS_REVISION, ...HANDSHAKE_REVISIONS],
    requested,
  });

/** The revision that a stateless request names. Undefined for a request of the older revisions. */
export const claimedRevision = (params: JsonObject) => objectAt(params['_meta'])[META.revision];

export const resultText = (id: RequestId, result: JsonObject) => JSON.stringify({ jsonrpc: '2.0', id, result });

/** `tools` are bytes already, so that a long list is serialized once and not once a request. */
export function toolListBytes(id: RequestId, rest: JsonObject, tools: Buffer[]): Buffer {
  const end = ']}}';
  const start = resultText(id, { ...rest, tools: [] }).slice(0, -end.length);
  return Buffer.concat([Buffer.from(start), ...tools, Buffer.from(end)]);
}

export const errorText = (id: RequestId | null, { code, message, data }: RpcError) =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } });

export const outgoingText = (method: string, params?: JsonObject, id?: RequestId) =>
  JSON.stringify({ jsonrpc: '2.0', id, method, params });
