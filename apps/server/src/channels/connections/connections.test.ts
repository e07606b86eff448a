import { createHash, createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT, claimsIn, consent, mcpClient, postMcp, startAuthorizationServer } from '@cadenya/gateway/testing';
import {
  API_KEY,
  apiClient,
  callTool,
  objectiveAt,
  openApi,
  ORDERS_API,
  say,
  startApp,
  startServer,
  until,
  violationsIn,
} from '@cadenya/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';

let app, api, other, issuer, upstream;

beforeAll(async () => {
  [app, issuer] = await Promise.all([startApp(), startAuthorizationServer()]);
  ({ api } = app);
  upstream = await app.upstream();
  await app.trust(issuer.host);
  other = await startServer({ ...app.server.env, PORT: '0', CADENYA_ROLES: 'api' });
});
afterAll(() => Promise.all([other.kill(), app.stop(), issuer.close()]));
beforeEach(() => {
  upstream.requests.length = issuer.grants.length = 0;
  upstream.answer = () => undefined;
  issuer.beforeToken = issuer.refusal = undefined;
});

const parties = (id) => ({ tenant: { id: 'acme' }, subject: { id } });
const as = (id) => (id ? { 'cadenya-tenant': 'acme', 'cadenya-subject': id } : {});
const putAuth = (id, type, fields) => api.attempt('PUT', `~/tool_sets/${id}/auth`, { spec: { type, [type]: fields } });

/** A tool set that signs in, with shortcuts. */
async function signingIn(type, fields, set) {
  set ??= await app.toolSet(upstream);
  const { id, workspaceId } = set.metadata;
  const { body: auth } = await putAuth(id, type, fields);
  expect(auth).toHaveProperty('info');
  issuer.redirectUris.add(auth.info.redirectUri);
  const path = `/v1/workspaces/${workspaceId}/tool_sets/${id}/mcp`;
  const handle = {
    set,
    id,
    auth,
    address: app.server.url + path,
    async call(user, { server = app.server, name = 'getOrder', values = { id: 'A1' } } = {}) {
      const headers = { authorization: `Bearer ${API_KEY}`, ...as(user) };
      return (await postMcp(server.url + path, 'tools/call', { name, arguments: values }, headers)).body.result
        .content[0].text;
    },
    link: async (user) =>
      (await api.post('~/connections:createLink', { toolSetId: id, ...(user && parties(user)) })).url,
    confirm: (user, code) => api.attempt('POST', '~/connections:confirm', { code, ...(user && parties(user)) }),
    connect: async (user, account = user) =>
      (await handle.confirm(user, await consent(await handle.link(user), account))).body,
    connections: () => api.all(`~/connections?toolSetId=${id}`),
    expire: () =>
      app.server
        .sql`update connections set refresh_at = now() - interval '1s', access_expires_at = now() - interval '1s'`,
  };
  return handle;
}

const client = () => ({ ...CLIENT, issuer: issuer.url, resource: upstream.url });
const perUser = (more) =>
  signingIn('authorizationCode', { ...client(), scopes: ['orders', 'offline_access'], ...more });
const inParallel = (shop, user) =>
  Promise.all(Array.from({ length: 50 }, (_, at) => shop.call(user, { server: at % 2 ? other : app.server })));

describe('client credentials', () => {
  it('gets one token for many calls, and shows neither it nor the secret', async () => {
    const shop = await signingIn('clientCredentials', { ...client(), scopes: ['orders'] });
    upstream.answer = ({ headers }) => ({ body: `You sent ${headers.authorization}` });
    const said = await inParallel(shop);
    expect(issuer.grants).toEqual(['client_credentials']);
    expect(claimsIn(upstream.requests[49])).toMatchObject({ aud: upstream.url, scope: 'orders' });
    const visible = JSON.stringify([said, await api.get(`~/tool_sets/${shop.id}/auth`), await app.server.dump()]);
    for (const secret of [upstream.requests[0].headers.authorization.slice(7), CLIENT.clientSecret])
      expect(visible).not.toContain(secret);
  });

  it('repeats a read whose token is refused, but never a write', async () => {
    const shop = await signingIn('clientCredentials', client());
    upstream.answer = () => ({ status: upstream.requests.length % 2 ? 401 : 200 });
    expect(await shop.call()).toBe('{"ok":true}');
    expect(await shop.call(undefined, { name: 'refund', values: { order: 'A1' } })).toContain('HTTP 401');
    expect([upstream.requests.length, issuer.grants.length]).toEqual([3, 2]);
  });

  it('says why it has no token, and sends none to a server that the set has moved to', async () => {
    expect(await (await signingIn('clientCredentials', { ...client(), clientSecret: 'wrong' })).call()).toContain(
      'invalid_client',
    );
    const [source, elsewhere] = [await app.upstream(), await app.upstream()];
    const shop = await signingIn('clientCredentials', client(), await app.toolSet(source));
    source.document = openApi(ORDERS_API.paths, { servers: [{ url: elsewhere.url }] });
    await api.post(`~/tool_sets/${shop.id}:sync`);
    expect(await shop.call()).toContain('belongs to another server');
    expect([upstream.requests, elsewhere.requests]).toEqual([[], []]);
  });

  it('refuses settings that cannot work', async () => {
    const { id } = (await app.toolSet(upstream)).metadata;
    const problem = async (type, fields) => violationsIn(await putAuth(id, type, fields));
    expect(await problem('clientCredentials', { issuer: issuer.url })).toContain('client_secret: is required');
    expect(await problem('clientCredentials', { ...CLIENT, issuer: upstream.url })).toContain(
      'publishes no OAuth metadata',
    );
    expect(await problem('authorizationCode', CLIENT)).toContain('Give an issuer');
    expect(await problem('authorizationCode', { ...client(), parameters: { redirect_uri: 'x' } })).toContain(
      'of the protocol',
    );
  });
});

describe("each subject's account", () => {
  it('refreshes an expired rotating token once for 50 calls on two processes', async () => {
    const shop = await perUser();
    await shop.connect('first');
    await Promise.all([app.server, other].map((server) => shop.call('first', { server })));
    let asked = 0;
    // Held back, so that the other process finds the token expired while the first is still refreshing it.
    issuer.beforeToken = () => sleep(750, asked++);
    for (const round of [1, 2]) {
      await shop.expire();
      upstream.requests.length = 0;
      expect(new Set(await inParallel(shop, 'first'))).toEqual(new Set(['{"ok":true}']));
      expect([asked, issuer.grants.at(-1)]).toEqual([round, 'refresh_token']);
      expect(new Set(upstream.requests.map(({ headers }) => headers.authorization)).size).toBe(1);
    }
  });

  it('keeps a connection through an outage, and drops it when its grant is gone', async () => {
    const shop = await perUser();
    await shop.connect('first');
    await shop.expire();
    const [spent] = await app.server.sql`select id, sealed_tokens from connections order by id desc limit 1`;
    issuer.isDown = true;
    expect(await shop.call('first')).toContain('HTTP 503');
    issuer.isDown = false;
    expect(await shop.call('first')).toBe('{"ok":true}');

    await app.server.sql`update connections set sealed_tokens = ${spent.sealed_tokens} where id = ${spent.id}`;
    await shop.expire();
    expect(await shop.call('first')).toContain('/oauth/connect/');
    expect(await shop.connections()).toEqual([]);
  });

  it("asks again on Gitea's word for a spent refresh token, but not when the client's secret is wrong", async () => {
    const shop = await perUser();
    await shop.connect('first');
    await shop.expire();
    issuer.refusal = 'invalid_client';
    expect(await shop.call('first')).toContain('invalid_client');
    expect(await shop.connections()).toHaveLength(1);
    issuer.refusal = 'unauthorized_client';
    expect(await shop.call('first')).toContain('/oauth/connect/');
  });

  it("cannot attach one person's account to another's subject", async () => {
    const shop = await perUser();
    const code = await consent(await shop.link('later'), 'first');
    expect(await shop.call('later')).toContain('has not connected');
    expect((await shop.confirm('first', code)).status).toBe(400);
    expect((await shop.confirm('later', code)).status).toBe(400);
    expect([await shop.connections(), upstream.requests]).toEqual([[], []]);
  });

  it('spends a link once, and not on a preview, late, or at the wrong callback', async () => {
    const [shop, second] = [await perUser({ returnUrl: 'https://app.example/connected?from=chat' }), await perUser()];
    const link = await shop.link('first');
    expect((await fetch(link)).status).toBe(200);
    expect(await consent(link, 'first')).toMatch(/^https:\/\/app.example\/connected\?from=chat&cadenya_code=/);
    expect(await consent(link, 'first')).toContain('has been used');
    expect(await consent(await shop.link('first'), '')).toContain('access_denied');

    const changing = (from, to) => ({
      change: (url) => (url.includes('/oauth/callback/') ? url.replace(from, to) : url),
    });
    expect(await consent(await shop.link('first'), 'first', changing(shop.id, second.id))).toContain(
      'Nothing was connected',
    );
    expect(await consent(await shop.link('first'), 'first', changing('iss=http', 'iss=https'))).toContain(
      'another provider',
    );
    const late = await shop.link('first');
    await app.server.sql`update connect_links set expires_at = now()`;
    expect(await consent(late, 'first')).toContain('has expired');
    expect(issuer.grants).toEqual(['authorization_code']);
  });

  it('parks an objective with a link that the model never sees, and goes on after consent', async () => {
    const shop = await perUser();
    const agentId = await app.agent({ toolSets: [shop.set] });
    const objective = await app.start(agentId, [callTool('getOrder', { id: 'A1' }), say('Done.')], parties('cy'));
    const [{ connectUrl }] = await objective.untilEvents('notice');
    expect(upstream.requests).toEqual([]);
    await shop.confirm('cy', await consent(connectUrl, 'cy'));
    await objective.untilEvents('toolResult');
    await objective.untilIdle();
    expect(upstream.requests.map((one) => claimsIn(one).sub)).toEqual(['cy']);
    expect(JSON.stringify(objective.modelRequests())).not.toContain('/oauth/connect/');
  });

  it("gives a visitor a fresh link for a sub-agent's call, which then goes on", async () => {
    const shop = await perUser();
    const assignments = [{ type: 'subAgentId', subAgentId: await app.agent({ toolSets: [shop.set] }) }];
    const [origin, agentId] = ['https://shop.example.com', await app.agent({ variation: { assignments } })];
    const widget = await api.post('~/widgets', {
      metadata: { name: 'Help' },
      spec: { agentId, originAllowlist: [origin] },
    });
    const { credentials } = await api.post('~/widget_sessions', {
      spec: { widgetId: widget.metadata.id, ...parties('gil') },
    });
    const visitor = apiClient(() => credentials.baseUrl, credentials.token, undefined, { headers: { origin } });
    const prompt = app.model.script([callTool('getOrder', { id: 'A1' })]);
    const { id } = await visitor.post('/v1/conversations', {
      message: app.model.script([callTool('agent_agent', { prompt })]),
    });
    await objectiveAt(api, id).untilEvents('notice');
    const { items } = await visitor.get(`/v1/conversations/${id}/events`);
    const [{ toolCallId, service, url: first }] = items.flatMap((event) => event.connectionRequired ?? []);
    const { url } = await visitor.post(`/v1/conversations/${id}/tool_calls/${toolCallId}:connect`);
    expect([service, url === first]).toEqual(['api', false]);
    await visitor.post('/v1/connections:confirm', { code: await consent(url, 'gil') });
    await objectiveAt(api, id).untilIdle();
    expect(upstream.requests.map((one) => claimsIn(one).sub)).toEqual(['gil']);
  });

  it("parks a saved script until its user connects, and never lends it another's account", async () => {
    const shop = await perUser();
    await shop.connect('eve');
    const desk = await api.post('~/tool_sets', {
      metadata: { name: 'desk' },
      spec: { adapter: { type: 'bare', bare: {} } },
    });
    const script = {
      code: 'export default (args, tools) => tools.getOrder(args)',
      tools: [{ toolSetId: shop.id, name: 'getOrder' }],
    };
    const spec = { parameters: {}, config: { type: 'bare', bare: { script } } };
    await api.post(`~/tool_sets/${desk.metadata.id}/tools`, { metadata: { name: 'look' }, spec });
    const agentId = await app.agent({ toolSets: [desk] });
    const objective = await app.start(agentId, [callTool('look', { id: 'A1' })], parties('fay'));
    const [{ connectUrl }] = await objective.untilEvents('notice');
    await shop.confirm('fay', await consent(connectUrl, 'fay'));
    await objective.untilEvents('toolResult', 2);
    expect(upstream.requests.map((one) => claimsIn(one).sub)).toEqual(['fay']);
  });

  it.each([1, 2])('connects from MCP client %i by elicitation', async (major) => {
    const shop = await perUser();
    const answer = (message) => consent(/http\S+/.exec(message)[0], 'dee');
    const peer = await mcpClient(major, shop.address, { token: API_KEY, headers: as('dee'), answer });
    expect(await peer.call('getOrder', { id: 'A1' })).toEqual({ text: '{"ok":true}', isError: false });
    expect(claimsIn(upstream.requests[0]).sub).toBe('dee');
  });

  it('lists and revokes, keeps connections for a new secret, and drops them for new scopes', async () => {
    const shop = await perUser();
    const [first] = [await shop.connect('first'), await shop.connect('later')];
    const before = issuer.revoked;
    expect(await api.post(`~/connections/${first.id}:revoke`)).toEqual({ revokedAtProvider: true });
    expect(issuer.revoked).toBe(before + 1);
    const trail = await api.all(`/v1/account/audit_events?target=${first.id}`);
    expect(trail.map(({ action }) => action)).toEqual(['connections.revoke', 'connections.confirm']);
    expect(await shop.call('first', { server: other })).toContain('has not connected');
    expect(await shop.call()).toContain('needs a tenant and a subject');

    await putAuth(shop.id, 'authorizationCode', { ...shop.auth.spec.authorizationCode, clientSecret: 'rotated' });
    expect(await shop.connections()).toMatchObject([
      { subject: { externalId: 'later' }, scopes: ['orders', 'offline_access'] },
    ]);
    await putAuth(shop.id, 'authorizationCode', { ...client(), scopes: ['approve'] });
    expect(await shop.connections()).toEqual([]);
  });
});

it("finds a remote MCP server's issuer, registers there, and lists and calls with tokens for that server", async () => {
  // The remote server is a tool set of our own, served by the other process.
  const { id, workspaceId } = (await app.toolSet(upstream)).metadata;
  await api.attempt('PUT', '~/mcp_settings', {
    oauth: { issuer: issuer.url, toolSetIds: [id], requiredScopes: ['orders'] },
  });
  await app.trust(new URL(other.url).host);
  const url = `${other.url}/v1/workspaces/${workspaceId}/tool_sets/${id}/mcp`;
  const set = await api.post('~/tool_sets', {
    metadata: { name: 'remote' },
    spec: { adapter: { type: 'mcp', mcp: { url } } },
  });

  const remote = await signingIn('authorizationCode', {}, set);
  expect(remote.auth.info).toMatchObject({ issuer: issuer.url, registration: 'REGISTRATION_DYNAMIC' });
  expect((await putAuth(remote.id, 'authorizationCode', {})).body.info.clientId).toBe(remote.auth.info.clientId);
  await remote.connect(undefined, 'operator');
  await until(async () => (await api.get(`~/tool_sets/${remote.id}`)).info.toolCount === 2);
  expect(await remote.call('third')).toContain('has not connected');
  await remote.connect('third');
  expect(await remote.call('third')).toBe('{"ok":true}');
  await until(async () => (await api.all(`~/mcp_calls?toolSetId=${id}&tenantId=default&subjectId=third`)).length === 1);
});

it('signs requests for AWS so that the receiver can verify them', async () => {
  const access = {
    region: 'eu-west-1',
    service: 'execute-api',
    accessKeyId: 'AKIDEXAMPLE',
    secretAccessKey: 'the-aws-secret',
  };
  const shop = await signingIn('awsSigV4', { ...access, sessionToken: 'the-session-token' });
  await shop.call(undefined, { name: 'refund', values: { order: 'é' } });

  const [{ method, path, headers, bytes }] = upstream.requests;
  const [, scope, signed, signature] = /Credential=AKIDEXAMPLE\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  const sha = (data) => createHash('sha256').update(data).digest('hex');
  const canonical = [
    method,
    path,
    '',
    ...signed.split(';').map((name) => `${name}:${headers[name]}`),
    '',
    signed,
    sha(bytes),
  ];
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha(canonical.join('\n'))].join('\n');
  const expected = [...scope.split('/'), toSign].reduce(
    (key, part) => createHmac('sha256', key).update(part).digest(),
    'AWS4the-aws-secret',
  );
  expect([signature, scope.slice(9), signed]).toEqual([
    expected.toString('hex'),
    'eu-west-1/execute-api/aws4_request',
    expect.stringContaining('x-amz-security-token'),
  ]);
  expect(JSON.stringify(shop.auth)).not.toMatch(/the-aws-secret|the-session-token/);
});
