import { isUtf8 } from 'node:buffer';
import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Backend } from './backend';
import { Cancellation } from './cancellation';
import { type Reply, type Exchange, LIST_CHANGED, dispatch, dispatchBatch, untilAborted } from './dispatch';
import {
  CODES,
  HANDSHAKE_REVISIONS,
  MESSAGE_LIMIT_BYTES,
  META,
  type Message,
  type RequestId,
  RpcError,
  STATELESS_REVISION,
  claimedRevision,
  errorText,
  outgoingText,
  parseMessages,
  tooLarge,
  unsupportedRevision,
} from './json-rpc';
import { Mailbox } from './mailbox';
import type { Mode } from './mode';
import {
  type DeletedSessions,
  DeletedSessionsInMemory,
  newSessionId,
  sessionKey,
  sessionNotFound,
  sessionOf,
} from './sessions';

const KEEP_ALIVE_MS = 15_000;
const LINGER_MS = 5000;
const STREAMS_PER_CALLER = 256;

/** Calls `ended` when a request may no longer be served, unless the function that it gives has been called. */
type Watch = (ended: () => void) => () => void;

function readText(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) return reject(new RpcError(CODES.parse, 'The request was cut off.', 400));
    if (Number(request.headers['content-length']) > MESSAGE_LIMIT_BYTES) return reject(tooLarge());
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= MESSAGE_LIMIT_BYTES) chunks.push(chunk);
      else reject(tooLarge());
    });
    request.on('end', () => {
      const bytes = Buffer.concat(chunks);
      if (isUtf8(bytes)) resolve(bytes.toString());
      else reject(new RpcError(CODES.parse, 'The request is not UTF-8.', 400));
    });
    request.on('error', () => reject(new RpcError(CODES.parse, 'The request was cut off.', 400)));
  });
}

function decodeHeader(value: unknown): unknown {
  const encoded = typeof value === 'string' ? /^=\?base64\?(.*)\?=$/.exec(value)?.[1] : undefined;
  return encoded === undefined ? value : Buffer.from(encoded, 'base64').toString();
}

/** A proxy may route or authorize by these headers, so they must say what the body says. */
function checkHeaders(message: Message, headers: IncomingHttpHeaders): void {
  if (message.kind !== 'request') return;
  const { method, params } = message;
  const revision = headers['mcp-protocol-version'];
  const claimed = claimedRevision(params);
  if (claimed === undefined) {
    if (revision === STATELESS_REVISION) throw new RpcError(CODES.invalidParams, `_meta needs ${META.revision}.`, 400);
    if (typeof revision === 'string' && method !== 'initialize' && !HANDSHAKE_REVISIONS.includes(revision)) {
      throw unsupportedRevision(revision);
    }
    return;
  }
  const expect = (name: string, value: unknown) => {
    if (typeof value === 'string' && decodeHeader(headers[name]) !== value) {
      throw new RpcError(CODES.headerMismatch, `The ${name} header is missing or differs from the body.`, 400);
    }
  };
  expect('mcp-protocol-version', claimed);
  if (claimed !== STATELESS_REVISION) return;
  expect('mcp-method', method);
  if (method === 'tools/call') expect('mcp-name', params.name);
}

function sendJson(response: ServerResponse, { status, text }: Reply): void {
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) });
  response.end(text);
}

export function sendError(response: ServerResponse, error: RpcError, id: RequestId | null = null): void {
  // Hanging up on a client that is still writing would show it a broken pipe in place of this answer.
  const { req: request } = response;
  if (error.status === 413) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
  sendJson(response, { status: error.status, text: errorText(id, error) });
}

/** Streamable HTTP. An answer is plain JSON unless something has to be said before it. */
export class HttpTransport {
  private readonly closing = new AbortController();
  private readonly streams = new Map<string, number>();

  constructor(
    private readonly onError: (error: unknown) => void,
    private readonly mailbox = new Mailbox(),
    private readonly deleted: DeletedSessions = new DeletedSessionsInMemory(),
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /**
   * Answers a request whose caller has been checked and whose body is unread. When the caller's access ends or its
   * session is deleted, the request is cancelled but not cut off, so a write that has left still gets its answer.
   */
  async handle(
    request: IncomingMessage,
    response: ServerResponse,
    backend: Backend,
    mode: Mode,
    watchAccess?: Watch,
  ): Promise<void> {
    let id: RequestId | null = null;
    const cancellation = new Cancellation(response);
    const watches = [watchAccess?.(cancellation.cancel)];
    try {
      const session = sessionOf(request.headers);
      if (session) {
        const key = sessionKey(backend.identity, session);
        watches.push(this.deleted.watch(key, cancellation.cancel));
        if (await this.deleted.has(key)) throw sessionNotFound();
        if (request.method === 'GET') return await this.notify(response, backend, cancellation);
        if (request.method === 'DELETE') {
          await this.deleted.add(key);
          return void response.writeHead(204).end();
        }
      }
      if (request.method !== 'POST') {
        response.setHeader('allow', 'POST');
        throw new RpcError(CODES.refused, 'This is an MCP endpoint. Send it JSON-RPC with POST.', 405);
      }
      if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
        throw new RpcError(CODES.refused, 'The content type must be application/json.', 415);
      }
      const received = parseMessages(await readText(request));
      if (!Array.isArray(received) && received.kind === 'request') id = received.id;
      for (const message of Array.isArray(received) ? received : [received]) {
        checkHeaders(message, request.headers);
        if (message.kind !== 'request') continue;
        if (message.method === 'subscriptions/listen') this.checkRoom(backend);
        if (message.method === 'initialize') {
          response.setHeader('mcp-session-id', newSessionId(message.params.capabilities));
        }
      }
      await this.respond(received, response, cancellation, { backend, mode, session });
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      sendError(response, error, id);
    } finally {
      for (const stop of watches) stop?.();
    }
  }

  /** Ends the streams that wait for changes or approvals. Calls under way go on. */
  close(): void {
    this.closing.abort();
  }

  private async respond(
    received: Message | Message[],
    response: ServerResponse,
    cancellation: Cancellation,
    { backend, mode, session }: Pick<Exchange, 'backend' | 'mode' | 'session'>,
  ): Promise<void> {
    const { mailbox, onError } = this;
    const emit = (text: string) => {
      if (!response.headersSent) this.openStream(response, backend);
      response.write(`event: message\ndata: ${text}\n\n`);
    };
    const exchangeOf = (): Exchange => {
      const controller = cancellation.newController();
      return { backend, mode, session, mailbox, controller, closing: this.closing.signal, emit, onError };
    };
    const answer = await (Array.isArray(received)
      ? dispatchBatch(received, exchangeOf)
      : dispatch(received, exchangeOf()));
    if (!answer) return void response.writeHead(202).end();
    if (!response.headersSent) return sendJson(response, answer);
    emit(String(answer.text));
    response.end();
  }

  /** The older revisions' stream of notifications. */
  private async notify(response: ServerResponse, backend: Backend, cancellation: Cancellation): Promise<void> {
    this.checkRoom(backend);
    const stop = backend.watch(() => response.write(`event: message\ndata: ${outgoingText(LIST_CHANGED)}\n\n`));
    this.openStream(response, backend);
    await untilAborted(cancellation.newController().signal, this.closing.signal);
    stop();
    response.end();
  }

  private checkRoom({ identity }: Backend): void {
    if ((this.streams.get(identity) ?? 0) < STREAMS_PER_CALLER) return;
    throw new RpcError(CODES.refused, `This caller already has ${STREAMS_PER_CALLER} streams open. Close one.`, 429);
  }

  private openStream(response: ServerResponse, { identity }: Backend): void {
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
    });
    response.flushHeaders();
    if (response.destroyed) return;
    const keepAlive = setInterval(() => response.writableEnded || response.write(':\n\n'), KEEP_ALIVE_MS);
    this.streams.set(identity, (this.streams.get(identity) ?? 0) + 1);
    response.once('close', () => {
      clearInterval(keepAlive);
      const left = this.streams.get(identity)! - 1;
      if (left > 0) this.streams.set(identity, left);
      else this.streams.delete(identity);
    });
  }
}
