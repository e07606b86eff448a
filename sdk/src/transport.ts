import type { EventSourceMessage } from 'eventsource-parser';
import type { CallOptions, Query } from './endpoint';
import { ApiError, ConnectionError, TimeoutError, errorOf } from './errors';
import { retryDelay } from './retries';
import { type Watchdog, sleep, watchdog } from './timers';

type Content = string | Uint8Array<ArrayBuffer> | Blob;

/** The part of `fetch` that the client uses. */
export type Fetch = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body?: Content;
    signal: AbortSignal;
  },
) => Promise<{
  status: number;
  headers: { get(name: string): string | null };
  body: ReadableStream<Uint8Array> | null;
  text(): Promise<string>;
}>;

export interface TransportOptions {
  baseUrl: string;
  apiKey?: string;
  /** Fills `{workspaceId}` in paths. */
  workspaceId?: string;
  /** For each try. The default is a minute, and fifteen for an upload. */
  timeoutMs?: number;
  /** The default is 2. */
  maxRetries?: number;
  headers?: Record<string, string>;
  fetch?: Fetch;
}

export interface RequestOptions extends CallOptions {
  params?: Record<string, string>;
  /** Sent as JSON, unless it is bytes, a `Blob` or `URLSearchParams`. */
  body?: unknown;
}

/** About a minute in all, which outlasts a restart. */
const RECONNECTS = 14;

/** Three missed pings mean that the connection is dead, even if it has not closed. */
const SILENCE_MS = 50_000;

/** As long as the server waits for a request to arrive. */
const UPLOAD_TIMEOUT_MS = 900_000;

const REPEATABLE = new Set(['GET', 'HEAD', 'PUT', 'DELETE']);

/** The server writes every other number as JavaScript does. */
const isChangedByDouble = (token: string) =>
  /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : token[0] !== '"' && String(Number(token)) !== token;

/** Quotes each number that a double would change, so that nobody approves or acts on a value that is not the real one. */
const keepingDigits = (json: string) =>
  json.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][\d.e+-]*/gi, (token) =>
    isChangedByDouble(token) ? `"${token}"` : token,
  );

export function searchOf(query: Query): URLSearchParams {
  return new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) =>
      [value ?? []].flat().map((one): [string, string] => [name, String(one)]),
    ),
  );
}

function encode(body: unknown): { type?: string; content?: Content } {
  if (body === undefined) return {};
  if (body instanceof Uint8Array) return { type: 'application/octet-stream', content: body as Uint8Array<ArrayBuffer> };
  if (body instanceof Blob) return { type: body.type || 'application/octet-stream', content: body };
  if (body instanceof URLSearchParams) return { type: 'application/x-www-form-urlencoded', content: body.toString() };
  return { type: 'application/json', content: JSON.stringify(body) };
}

/** Requests and streams against the API, by method and path template. */
export class Transport {
  readonly #options: TransportOptions;

  constructor(options: TransportOptions) {
    // `fetch` would refuse such a header with a message that quotes it.
    if (/[^\x20-\x7e]/.test(options.apiKey ?? '')) throw new TypeError('The API key must be one line of ASCII text.');
    this.#options = options;
  }

  request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    return this.#withRetries(method, path, options, async (response, timeout) => {
      const text = await response.text();
      timeout.stop();
      const json = /\/(events|tool_calls)/.test(path) ? keepingDigits(text) : text;
      return (text ? this.#parse(json, response.status, options.parseJson) : undefined) as T;
    });
  }

  /** Gives the answer's bytes as they arrive. The timeout is for each wait, and not for the whole. */
  download(path: string, options: RequestOptions = {}): Promise<ReadableStream<Uint8Array>> {
    return this.#withRetries('GET', path, options, ({ body }, timeout) => {
      const reader = body!.getReader();
      return new ReadableStream<Uint8Array>({
        pull: async (stream) => {
          timeout.reset();
          const chunk = await reader.read().catch((error: unknown) => {
            timeout.stop();
            throw this.#failure(error, timeout.signal, options.signal);
          });
          timeout.pause();
          if (!chunk.done) return stream.enqueue(chunk.value);
          timeout.stop();
          stream.close();
        },
        cancel(reason) {
          timeout.stop();
          return reader.cancel(reason);
        },
      });
    });
  }

  /** Yields each frame's data. After a broken connection it resumes from the last stored event it saw. */
  async *stream<T>(method: string, path: string, options: RequestOptions = {}): AsyncGenerator<T> {
    const send = this.#sender(method, path, options);
    let { lastEventId } = options;
    let opened = false;
    for (let failures = 0; ; failures++) {
      const silence = watchdog(SILENCE_MS, options.signal);
      let error: unknown;
      try {
        const headers = { accept: 'text/event-stream', ...(lastEventId && { 'last-event-id': lastEventId }) };
        const { body, status } = await send(headers, silence.signal);
        for await (const { event, id, data } of framesOf(body!)) {
          [opened, failures] = [true, 0];
          lastEventId = id ?? lastEventId;
          // The time that the reader takes is not the server's silence.
          silence.pause();
          if (event !== 'open' && event !== 'ping') yield this.#parse(keepingDigits(data), status) as T;
          silence.reset();
        }
        if (!opened) throw this.#notTheApi(status);
        return;
      } catch (caught) {
        error = this.#failure(caught, silence.signal, options.signal);
      } finally {
        silence.stop();
      }
      // The one stream that writes, `objectives:stream`, attaches to its objective when repeated.
      const delay = retryDelay(error, true, failures);
      if (delay === undefined || failures >= (opened ? RECONNECTS : this.#retries(options))) throw error;
      await sleep(delay, options.signal);
    }
  }

  /** `read` stops the timeout once it has the whole answer. */
  async #withRetries<T>(
    method: string,
    path: string,
    options: RequestOptions,
    read: (response: Awaited<ReturnType<Fetch>>, timeout: Watchdog) => T | Promise<T>,
  ): Promise<T> {
    const send = this.#sender(method, path, options);
    const usual = options.body instanceof Blob ? UPLOAD_TIMEOUT_MS : 60_000;
    for (let failures = 0; ; failures++) {
      const timeout = watchdog(options.timeoutMs ?? this.#options.timeoutMs ?? usual, options.signal);
      let error: unknown;
      try {
        return await read(await send({}, timeout.signal), timeout);
      } catch (caught) {
        timeout.stop();
        error = this.#failure(caught, timeout.signal, options.signal);
      }
      const delay = retryDelay(error, REPEATABLE.has(method) || Boolean(options.idempotencyKey), failures);
      if (delay === undefined || failures >= this.#retries(options)) throw error;
      await sleep(delay, options.signal);
    }
  }

  #retries(options: CallOptions): number {
    return options.maxRetries ?? this.#options.maxRetries ?? 2;
  }

  /** Does at once whatever can fail for the caller's own mistake, so that it is not taken for the network's. */
  #sender(method: string, path: string, options: RequestOptions) {
    const { apiKey, fetch: send = fetch } = this.#options;
    const url = this.#urlOf(path, options);
    const { type, content: body } = encode(options.body);
    const given = Object.entries({ ...this.#options.headers, ...options.headers });
    const common = {
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      ...(type && { 'content-type': type }),
      ...(options.idempotencyKey && { 'idempotency-key': options.idempotencyKey }),
      // In lower case, so that a caller's header replaces ours and is not joined to it.
      ...Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value])),
    };
    return async (more: Record<string, string>, signal: AbortSignal) => {
      const response = await send(url, { method, headers: { ...common, ...more }, body, signal });
      if (response.status < 300) return response;
      throw errorOf(response.status, await response.text(), response.headers.get('retry-after'));
    };
  }

  #urlOf(template: string, { params, query = {}, workspaceId = this.#options.workspaceId }: RequestOptions): string {
    const values: Record<string, string | undefined> = { workspaceId, ...params };
    const path = template.replaceAll(/\{(\w+)\}/g, (_, name: string) => {
      const value = values[name];
      // URL parsing would fold a dot segment away and call another route.
      if (!value || /^\.\.?$/.test(value)) throw new TypeError(`${name} is required, and cannot be "." or "..".`);
      return encodeURIComponent(value);
    });
    const search = searchOf(query).toString();
    return `${this.#options.baseUrl.replace(/\/$/, '')}${path}${search && `?${search}`}`;
  }

  #parse(text: string, status: number, parseJson: CallOptions['parseJson'] = JSON.parse): unknown {
    try {
      return parseJson(text);
    } catch {
      throw this.#notTheApi(status);
    }
  }

  #notTheApi(status: number): ApiError {
    return new ApiError(status, {
      message: `${this.#options.baseUrl} did not answer as the API does. Check the base URL.`,
    });
  }

  #failure(error: unknown, timer: AbortSignal, caller: AbortSignal | undefined): unknown {
    if (error instanceof ApiError) return error;
    if (caller?.aborted) return caller.reason;
    const server = `The server at ${this.#options.baseUrl}`;
    return timer.aborted
      ? new TimeoutError(`${server} did not answer in time.`, { cause: error })
      : new ConnectionError(`${server} could not be reached.`, { cause: error });
  }
}

async function* framesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<EventSourceMessage> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  try {
    const { createParser } = await import('eventsource-parser');
    const frames: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (frame) => frames.push(frame) });
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      yield* frames.splice(0);
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
