import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { listRoutes } from '@cadenya/contract';
import {
  API_KEY,
  APPROVE_WRITES,
  ROOT,
  apiClient,
  callTool,
  freePort,
  launch,
  newDatabase,
  say,
  scratch,
  startApp,
  startServer,
  until,
} from '@cadenya/testing';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { afterAll, beforeAll, expect, it } from 'vitest';

// What docker-compose.yml describes, as plain processes: its settings, its Redis command and its nginx configuration.

const SITE = 'https://shop.example.com';
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filled = (text, values) =>
  text.replaceAll(/\$\{(\w+)(?::-([^}]*)|:\?[^}]*)?\}/g, (_, name, otherwise) => values[name] ?? otherwise);

let app, worker, redis, nginx, ingress, credentials, visitor, upstream, toolSet;

async function startNginx(template, values) {
  const folder = scratch();
  chmodSync(folder, 0o755);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  // A child's standard output is a socket here, which cannot be opened by name.
  const site = filled(template, values).replace('/dev/stdout', 'access.log');
  const whole = `daemon off; pid nginx.pid; events {} http { ${temporary.join(' ')}\n${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), whole);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const running = launch('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { env });
  await until(() => {
    if (running.child.exitCode !== null) throw new Error(running.stderr);
    return fetch(`http://${values.INGRESS_LISTEN}/widget.js`).catch(() => {});
  });
  return Object.assign(running, { log: () => readFileSync(join(folder, 'access.log'), 'utf8') });
}

beforeAll(async () => {
  const [listen, redisPort] = [`127.0.0.1:${await freePort()}`, String(await freePort())];
  ingress = `http://${listen}`;
  const { DATABASE_URL, CADENYA_MASTER_KEY } = await newDatabase();
  const dotEnv = { CADENYA_MASTER_KEY, CADENYA_WIDGET_URL: ingress, REDIS_PASSWORD: randomBytes(24).toString('hex') };
  const { services } = load(filled(read('docker-compose.yml'), dotEnv), { schema: CORE_SCHEMA.withTags(mergeTag) });
  const settingsOf = ({ environment }) => ({
    ...environment,
    HOST: '127.0.0.1',
    PORT: '0',
    DATABASE_URL,
    REDIS_URL: environment.REDIS_URL.replace('redis:6379', `127.0.0.1:${redisPort}`),
  });

  const [program, ...words] = services.redis.command;
  redis = launch(program, [...words, '--bind', '127.0.0.1', '--port', redisPort], { cwd: scratch() });
  await redis.printed(/Ready to accept/);
  [app, worker] = await Promise.all([startApp(settingsOf(services.api)), startServer(settingsOf(services.worker))]);
  const [template] = services.ingress.volumes[0].split(':');
  nginx = await startNginx(read(template), { INGRESS_LISTEN: listen, INGRESS_UPSTREAM: new URL(app.server.url).host });

  const toolApprovals = { ...APPROVE_WRITES.toolApprovals, approver: 'visitor' };
  let agentId;
  ({ agentId, upstream, toolSet } = await app.agentWithApi({ adapter: { toolApprovals } }));
  const widget = { metadata: { name: 'Help' }, spec: { agentId, originAllowlist: [SITE], allowAttachments: true } };
  const widgetId = (await app.api.post('~/widgets', widget)).metadata.id;
  const spec = { widgetId, tenant: { id: 'shop' }, subject: { id: 'one' } };
  ({ credentials } = await app.api.post('~/widget_sessions', { spec }));
  visitor = apiClient(() => credentials.baseUrl, credentials.token, 'default', { headers: { origin: SITE } });
});
afterAll(() => Promise.all([nginx?.stop(), worker?.kill(), app?.stop(), redis?.stop()]));

/** Sends a path exactly as it is written, which `fetch` would not. */
async function statusOf(method, path, headers) {
  const sent = request(ingress, { method, path, headers: { authorization: `Bearer ${API_KEY}`, ...headers } }).end();
  const [response] = await once(sent, 'response');
  response.resume();
  // The server answers in JSON, so a page is nginx's own.
  return `${response.statusCode} from ${response.headers['content-type'] === 'text/html' ? 'nginx' : 'the server'}`;
}

it('serves the script and answers a preflight at the address that a session names', async () => {
  expect(credentials.baseUrl).toMatch(`${ingress}/widgets/`);
  const [panel] = /widget\/panel-[\w-]+\.js/.exec(await (await fetch(`${ingress}/widget.js`)).text());
  expect((await fetch(`${ingress}/${panel}`)).status).toBe(200);
  const preflight = await fetch(`${credentials.baseUrl}/v1/conversations`, {
    method: 'OPTIONS',
    headers: { origin: SITE },
  });
  expect([preflight.status, preflight.headers.get('access-control-allow-origin')]).toEqual([204, SITE]);
  expect((await fetch(`${worker.url}/readyz`)).status).toBe(200);
});

it('passes each event on at once, and resumes a stream after the api is killed', async () => {
  const message = app.model.script([callTool('refund', { order: 'a' }), say('Refunded, and on its way.')]);
  const at = `/v1/conversations/${(await visitor.post('/v1/conversations', { message })).id}`;
  const first = await visitor.stream('GET', `${at}/events:stream?fromStart=true`);
  // The stream stays open and is far too short to fill a buffer.
  const { id, data } = await until(() => first.frames.find((frame) => frame.data.type === 'toolApprovalRequested'));

  await app.server.kill();
  expect(await first.ended).toBe('broken');
  expect((await fetch(`${ingress}/oauth/connect/unused-secret`)).status).toBe(502);
  await app.server.start();
  await visitor.post(`${at}/tool_calls/${data.toolApprovalRequested.toolCallId}:approve`, {});
  const second = await visitor.stream('GET', `${at}/events:stream`, undefined, { 'last-event-id': id });
  await until(() => JSON.stringify(second.frames).includes('on its way'));
  second.close();

  const seen = [...first.frames.slice(0, first.frames.findIndex((frame) => frame.id === id) + 1), ...second.frames];
  const stored = await visitor.all(`${at}/events`);
  const ids = seen.flatMap((frame) => frame.id ?? []);
  expect(ids).toEqual(stored.slice(0, ids.length).map((event) => event.id));
  expect(upstream.requests).toHaveLength(1);
  expect(nginx.stderr + nginx.log()).not.toContain('unused-secret');
});

it("carries a visitor's largest file there and back", async () => {
  const content = randomBytes((await visitor.get('/v1/config')).attachments.maxBytes / 2).toString('hex');
  const attachments = [await visitor.post('/v1/uploads?filename=large.txt', content)];
  const at = `/v1/conversations/${(await visitor.post('/v1/conversations', { message: '', attachments })).id}`;
  const [{ id }] = await visitor.all(`${at}/files`);
  const headers = { authorization: `Bearer ${credentials.token}` };
  const answer = await fetch(`${credentials.baseUrl}${at}/files/${id}/content`, { headers });
  expect((await answer.text()) === content).toBe(true);
});

it('serves the page that connects an account, and keeps its secret out of the log', async () => {
  const authorizationCode = {
    clientId: 'a',
    authorizationUrl: `${upstream.url}/ask`,
    tokenUrl: `${upstream.url}/token`,
  };
  const toolSetId = toolSet.metadata.id;
  const spec = { type: 'authorizationCode', authorizationCode };
  const { body } = await app.api.attempt('PUT', `~/tool_sets/${toolSetId}/auth`, { spec });
  expect(body.info.redirectUri).toBe(`${ingress}/oauth/callback/${toolSetId}`);
  const { url } = await app.api.post('~/connections:createLink', { toolSetId });
  expect([new URL(url).origin, (await fetch(url)).status]).toEqual([ingress, 200]);
  await until(() => nginx.log().includes('"/oauth/connect" 200'));
  expect(nginx.log()).not.toContain(url.split('/').at(-1));
});

it("lets through every route of the widget and no other, even with the operator's key", async () => {
  for (const { route } of listRoutes()) {
    const answer = await statusOf(route.method, route.path.replaceAll(/\{\w+\}/g, 'default'));
    expect(`${route.path} ${answer}`).toMatch(route.path.startsWith('/widgets/') ? /the server$/ : /404 from nginx$/);
  }
});

it('hides the console, the probes and the metrics, however a path is spelled', async () => {
  const widget = `${new URL(credentials.baseUrl).pathname}/v1`;
  const paths = `
    / /index.html /sign-in /widgets /widgets/a /metrics /healthz /readyz /openapi.json /sample-shop/openapi.json
    /v1/workspaces/default/tool_sets/a/mcp /.well-known/oauth-protected-resource ${ingress}/v1/whoami
    /v1/whoami/../..${widget}/config /v1/whoami?${widget}/config /v1/whoami#${widget}/config /v1/whoami;${widget}/config
    /${widget}/config ${widget}/config%00 ${widget}/config%0a /widget.js/../v1/whoami /widget.jsx /WIDGET.JS
    /oauth/connect/../../v1/whoami /oauth/connect/${'a'.repeat(2000)}`.match(/\S+/g);
  for (const up of ['..', '%2e%2e', '.%2E', '%252e%252e', '..;'])
    for (const slash of ['/', '%2f', '%5c', '\\']) paths.push([widget, up, up, up, 'v1', 'whoami'].join(slash));
  for (const path of paths) expect(`${path} ${await statusOf('GET', path)}`).toMatch(/ 40[04] from nginx$/);

  // A path that is let through and matches no route must not fall back to the console.
  for (const path of [`${widget}/nothing`, '/widgets/a/v1/agents'])
    expect(`${path} ${await statusOf('GET', path, { accept: 'text/html' })}`).toMatch(/ 404 from the server$/);
});
