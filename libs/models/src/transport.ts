import { StringDecoder } from 'node:string_decoder';
import { parseJson } from '@cadenya/contract/json';
import { type OutboundResponse, headerOf, readBody, readChunks } from '@cadenya/egress';
import { createParser } from 'eventsource-parser';
import { cutOff } from './failures';
import { type ProviderAccess, ProviderError } from './provider';

const REPLY_LIMIT_BYTES = 64 * 2 ** 20;
const STALL_TIMEOUT_MS = 300_000;

/** Keep-alives show only that a proxy is there, so they put off the timeout by no more than this factor. */
const KEEP_ALIVE_FACTOR = 3;

/** The `fetch` that the vendors' SDKs are given, so that they go through the guarded client. */
const fetchThrough =
  ({ http }: ProviderAccess) =>
  async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const answer = await http({
      url: url as string,
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal ?? undefined,
    });
    const bytes = await readBody(answer, REPLY_LIMIT_BYTES);
    return new Response(bytes.length > 0 ? bytes : null, { status: answer.status, headers: headersOf(answer) });
  };

const HEADERS_READ = ['content-type', 'retry-after', 'retry-after-ms', 'x-should-retry'];

const headersOf = (answer: OutboundResponse) => new Headers(HEADERS_READ.map((name) => [name, headerOf(answer, name)]));

/** The options that every SDK client gets. All are explicit, because the SDKs otherwise read the environment. */
export const clientOptions = (access: ProviderAccess) =>
  ({ baseURL: access.baseUrl, fetch: fetchThrough(access), maxRetries: 0, logLevel: 'off' }) as const;

/** Adds members that are already JSON text to an object, so that long lists are not serialized at every step. */
export function withSerialized(body: object, members: Record<string, string | undefined>): string {
  const added = Object.entries(members).map(([name, json]) => (json === undefined ? '' : `,"${name}":${json}`));
  return `${JSON.stringify(body).slice(0, -1)}${added.join('')}}`;
}

interface Turn {
  role: string;
  blocks: string[];
  /** Blocks that must come after all the others of the turn. */
  after?: string[];
}

/** For APIs whose roles must alternate: messages of one role that follow each other become one. */
export function turnsJson(messages: Turn[], key: string): string {
  const turns: Required<Turn>[] = [];
  for (const { role, blocks, after = [] } of messages) {
    if (blocks.length === 0) continue;
    if (turns.at(-1)?.role !== role) turns.push({ role, blocks: [], after: [] });
    turns.at(-1)!.blocks.push(...blocks);
    turns.at(-1)!.after.push(...after);
  }
  const json = turns.map(
    ({ role, blocks, after }) => `{"role":"${role}","${key}":[${[...blocks, ...after].join(',')}]}`,
  );
  return `[${json.join(',')}]`;
}

interface Target {
  url: string;
  headers: Record<string, string>;
}

export interface Client {
  access: ProviderAccess;
  /** Where a POST to this path goes, and with which headers. */
  targetOf(path: string): Target | Promise<Target>;
}

interface Sdk {
  buildRequest(options: {
    method: 'post';
    path: string;
    body: object;
  }): Promise<{ url: string; req: { headers: Headers } }>;
}

/**
 * Lets a vendor's SDK address and sign a request, once for each path. Sending it through the SDK too, with its web
 * streams and signals, would cost more than all the rest of a model call.
 */
export function targetsOf(sdk: Sdk): Client['targetOf'] {
  const known = new Map<string, Target>();
  return async (path) => {
    if (!known.has(path)) {
      const { url, req } = await sdk.buildRequest({ method: 'post', path, body: {} });
      known.set(path, { url, headers: Object.fromEntries(req.headers) });
    }
    return known.get(path)!;
  };
}

/** The answer's JSON. A refusal is thrown as the SDKs throw it. */
async function jsonOf(answer: OutboundResponse): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(answer, REPLY_LIMIT_BYTES));
  // A reply or an event may hold a call's arguments as values, whose long numbers must keep their digits.
  if (answer.status < 300) return parseJson(text);
  const refusal = { status: answer.status, headers: headersOf(answer), error: undefined as unknown };
  try {
    refusal.error = JSON.parse(text);
  } catch {
    // A proxy's page, say. The text is then the message.
  }
  throw Object.assign(new Error(text || 'no reason given'), refusal);
}

/** For a vendor whose SDK is not used. */
export class PlainClient implements Client {
  constructor(
    readonly access: ProviderAccess,
    private readonly headers: Record<string, string>,
  ) {}

  targetOf(path: string): Target {
    return { url: this.access.baseUrl + path, headers: { 'content-type': 'application/json', ...this.headers } };
  }

  async get<T>(path: string): Promise<T> {
    return (await jsonOf(await this.access.http(this.targetOf(path)))) as T;
  }
}

interface ReplyReader<Event, Whole> {
  event(event: Event): void;
  /** For a server that answers with one JSON value, whether or not it was asked to stream. */
  whole(reply: Whole): void;
  done?(): void;
}

interface Post {
  path: string;
  body: string;
  signal: AbortSignal | undefined;
  /** In place of the client's own. */
  headers?: Record<string, string>;
}

export async function post<Event, Whole>(
  client: Client,
  { path, body, signal, headers: overrides }: Post,
  reader: ReplyReader<Event, Whole>,
): Promise<void> {
  const { http, stallTimeoutMs: idleTimeoutMs = STALL_TIMEOUT_MS } = client.access;
  const { url, headers: usual } = await client.targetOf(path);
  const headers = overrides ? { ...usual, ...overrides } : usual;
  const answer = await http({ url, method: 'POST', headers, body, signal, idleTimeoutMs });
  if (answer.status !== 200 || !headerOf(answer, 'content-type').includes('text/event-stream'))
    return reader.whole((await jsonOf(answer)) as Whole);

  const decoder = new StringDecoder();
  let progressed = false;
  const parser = createParser({
    onEvent({ event, data }) {
      if (!data || event === 'ping' || event === 'keepalive') return;
      progressed = true;
      if (data.startsWith('[DONE]')) reader.done?.();
      else reader.event(parseJson(data) as Event);
    },
  });
  let progressedAt = Date.now();
  let size = 0;
  await readChunks(answer, (chunk) => {
    size += chunk.length;
    if (size > REPLY_LIMIT_BYTES)
      throw new ProviderError('invalid_request', "The model's reply is over the limit of 64 MB.");
    progressed = false;
    parser.feed(decoder.write(chunk));
    if (progressed) progressedAt = Date.now();
    else if (Date.now() - progressedAt > idleTimeoutMs * KEEP_ALIVE_FACTOR)
      throw new ProviderError('unavailable', 'The model stalled: the provider sent nothing but keep-alives.');
  });
  try {
    // Some servers leave out the blank line after the last event.
    parser.feed('\n\n');
  } catch (error) {
    // A proxy that loses its upstream may end the body cleanly, in the middle of an event.
    throw error instanceof SyntaxError ? cutOff() : error;
  }
}
