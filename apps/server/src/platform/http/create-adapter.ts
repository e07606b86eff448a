import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, Server } from 'node:http';
import { newId } from '@cadenya/contract/ids';
import { parseJson, stringifyJson } from '@cadenya/contract/json';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Settings } from '../settings/settings';
import { ApiError } from './api-error';

const BODY_LIMIT_BYTES = 8 * 2 ** 20;
const DEPTH_LIMIT = 64;
/** Validation costs far more for a value than for a byte, and some routes need no key. */
const VALUE_LIMIT = 100_000;
/** For receiving a request, not for answering it. Enough for the largest upload on a slow line. */
const RECEIVE_LIMIT_MS = 900_000;
const CLOSE_GRACE_MS = 5000;
const FORM = 'application/x-www-form-urlencoded';
const REQUEST_ID = 'x-request-id';
const UNREAD = 'application/x-unread';

/** Protobuf's JSON lets any field be null, meaning unset. Free-form objects keep their nulls. */
const FREE_FORM = /(Data|Schema|Definition|^parameters|^state|^document|^update|^arguments|^result|^output)$/;

const PROMPT_DATA = /^(systemPrompt|firstUserMessage)Data$/;

/** A rounded id in a prompt would name another record. */
const holdsRoundedInteger = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).some(holdsRoundedInteger)
    : typeof value === 'bigint' || (Number.isInteger(value) && !Number.isSafeInteger(value));

const refusal = (problem: string) => new ApiError('invalid_argument', `The request body ${problem}.`);

function normalize(body: unknown): void {
  let values = 0;
  function visit(value: unknown, depth: number, freeForm: boolean): void {
    if (++values > VALUE_LIMIT) throw refusal(`holds more than ${VALUE_LIMIT} values`);
    if (typeof value !== 'object' || value === null) return;
    if (depth > DEPTH_LIMIT) throw refusal(`nests more than ${DEPTH_LIMIT} deep`);
    if (Array.isArray(value)) return value.forEach((item) => visit(item, depth + 1, freeForm));
    for (const key of Object.keys(value)) {
      const member: unknown = Reflect.get(value, key);
      if (member === null && !freeForm) Reflect.deleteProperty(value, key);
      visit(member, depth + 1, freeForm || FREE_FORM.test(key));
      if (!freeForm && PROMPT_DATA.test(key) && holdsRoundedInteger(member))
        throw refusal(`has an integer in ${key} that is too long to keep its digits. Send it as a string`);
    }
  }
  visit(body, 0, false);
}

function parseBody(bytes: Buffer, exactNumbers = false): unknown {
  // Decoding would replace the bad bytes, and a secret or a prompt would be stored changed.
  if (!isUtf8(bytes)) throw refusal('is not UTF-8. Send JSON in that encoding, uncompressed');
  const text = new TextDecoder().decode(bytes);
  if (!text.trim()) return undefined;
  let body: unknown;
  try {
    body = exactNumbers ? parseJson(text) : JSON.parse(text);
  } catch {
    // The parser's own message would quote the body, which may hold a secret.
    throw refusal('is not valid JSON');
  }
  normalize(body);
  return body;
}

/** A request to `<label>.<domain>` goes to that widget's routes, so nothing else can be reached at such a host. */
function toWidgetsAt(domain: string) {
  return ({ url = '/', headers }: IncomingMessage): string => {
    const host = headers.host?.toLowerCase() ?? '';
    return host.endsWith(`.${domain}`)
      ? `/widgets/${encodeURIComponent(host.slice(0, -domain.length - 1))}${url}`
      : url;
  };
}

/** A caller's own id goes into logs and the audit trail, so one that could pass for anything else is replaced. */
function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers[REQUEST_ID];
  return typeof given === 'string' && /^[\w.:=-]{8,128}$/.test(given) ? given : newId('req');
}

/** A closing server ends only the connections that are idle just then, and would wait on the clients of the rest. */
function drain(server: Server): void {
  const idle = setInterval(() => server.closeIdleConnections(), 50).unref();
  const all = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS).unref();
  server.once('close', () => [idle, all].forEach(clearTimeout));
}

export function createAdapter({ env }: Settings): FastifyAdapter {
  const { CADENYA_TRUSTED_PROXIES: trustedProxies, CADENYA_WIDGET_DOMAIN: widgetDomain } = env;
  const adapter = new FastifyAdapter({
    bodyLimit: BODY_LIMIT_BYTES,
    requestTimeout: RECEIVE_LIMIT_MS,
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    rewriteUrl: widgetDomain ? toWidgetsAt(widgetDomain) : undefined,
    genReqId: requestIdOf,
    // Its answer is not the contract's.
    return503OnClosing: false,
    routerOptions: { maxParamLength: 1024 },
    frameworkErrors: (_error: Error, request: FastifyRequest, reply: FastifyReply) =>
      void reply
        .header(REQUEST_ID, request.id)
        .status(400)
        .send(new ApiError('invalid_argument', 'The URL is malformed or too long.').toStatus()),
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  let isClosing = false;
  fastify.addHook('preClose', async () => {
    isClosing = true;
    drain(fastify.server);
  });
  fastify.decorateRequest('caller', undefined);
  fastify.decorateRequest('input', undefined);
  fastify.setReplySerializer((payload) => stringifyJson(payload));

  fastify.addHook('onRequest', (request, reply, done) => {
    const { route, form } = request.routeOptions.config;
    // A visitor could otherwise file a decision under the id of someone else's request.
    if (route?.path.startsWith('/widgets/')) request.id = newId('req');
    // On the raw response, so that streams and MCP, which write their own heads, have it too.
    reply.raw.setHeader(REQUEST_ID, request.id);
    // The route decides how its body is read, not the label: `curl -d` calls JSON a form, and an upload may be JSON.
    request.headers = { 'content-type': route?.rawBody ? UNREAD : form ? FORM : 'application/json' };
    done(isClosing ? new ApiError('unavailable', 'The server is shutting down. Try again shortly.') : undefined);
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(UNREAD, (_request, _stream, done) => done(null));
  fastify.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => parseBody(bytes, request.routeOptions.config.route?.exactNumbers),
  );
  fastify.addContentTypeParser(FORM, { parseAs: 'string', bodyLimit: 16_384 }, (_request, text, done) =>
    done(null, Object.fromEntries(new URLSearchParams(text as string))),
  );
  return adapter;
}
