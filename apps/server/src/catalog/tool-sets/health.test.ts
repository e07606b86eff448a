import { ORDERS_API, matching, openApi, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { withCounts } from './sync-events';

let app, api;
beforeAll(async () => ({ api } = app = await startApp()));
afterAll(() => app.stop());

const pathOf = (set) => `~/tool_sets/${set.metadata.id}`;
const infoOf = async (set) =>
  (await api.all('~/tool_sets?includeInfo=true')).find(({ metadata }) => metadata.id === set.metadata.id).info;
const query = (...names) => names.map((name) => ({ name, in: 'query', schema: { type: 'string' } }));
const read = (operationId, ...names) => ({ get: { operationId, parameters: query(...names) } });

it('says why the last sync failed until one succeeds, and which host is no longer trusted', async () => {
  const upstream = await app.upstream();
  const set = await app.toolSet(upstream);
  expect(set.info).toMatchObject({ untrustedHosts: [], needsBaseUrl: false });
  upstream.document = { not: 'a document' };
  await expect(api.post(`${pathOf(set)}:sync`)).rejects.toThrow('OpenAPI');
  expect((await infoOf(set)).syncError).toContain('OpenAPI');
  upstream.document = ORDERS_API;
  expect((await api.post(`${pathOf(set)}:sync`)).info.syncError).toBeUndefined();

  await api.delete(`/v1/account/trusted_endpoints/${(await app.trust(upstream.host)).metadata.id}`);
  expect((await infoOf(set)).untrustedHosts).toEqual([upstream.host]);
});

it('marks a document with no server, or refuses it on request', async () => {
  const create = async (more) => {
    const openapi = { type: 'uploadId', uploadId: await app.upload(JSON.stringify(ORDERS_API)), ...more };
    return api.post('~/tool_sets', { metadata: { name: 'file' }, spec: { adapter: { type: 'openapi', openapi } } });
  };
  expect((await create()).info.needsBaseUrl).toBe(true);
  await expect(create({ requireServer: true })).rejects.toThrow('names no server');
  const set = await create({ requireServer: true, baseUrl: (await app.upstream()).url });
  expect(set.info.needsBaseUrl).toBe(false);
  await expect(api.patch(pathOf(set), { updateMask: 'spec.adapter.openapi.baseUrl' })).rejects.toThrow('no server');
});

it('says where each secret comes from', async () => {
  for (const name of ['BOTH', 'SHARED'])
    await api.post('~/workspace_secrets', { metadata: { name }, spec: { value: 'w' } });
  const headers = { a: '{{ secrets.BOTH }}', b: '{{ secrets.SHARED }}', c: '{{ secrets.USERS }} {{ secrets.NONE }}' };
  const { info } = await api.post('~/tool_sets', {
    metadata: { name: 'http' },
    spec: {
      adapter: { type: 'http', http: { baseUrl: (await app.upstream()).url, headers } },
      secrets: [{ name: 'BOTH', value: 'own' }],
      perUserSecrets: ['USERS'],
    },
  });
  expect(info.secretSources).toEqual([
    { name: 'BOTH', level: 'LEVEL_TOOL_SET', overridesWorkspace: true },
    { name: 'SHARED', level: 'LEVEL_WORKSPACE', overridesWorkspace: false },
    { name: 'USERS', level: 'LEVEL_USER', overridesWorkspace: false },
    { name: 'NONE', overridesWorkspace: false },
  ]);
});

it('lets a sign-in meet a scheme, and says when it lacks its account or was left behind', async () => {
  const security = { components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } } };
  const upstream = await app.upstream({ ...ORDERS_API, ...security, security: [{ token: [] }] });
  const set = await app.toolSet(upstream);
  expect(set.info.credentialsNeeded).toHaveLength(1);
  const urls = { authorizationUrl: `${upstream.url}/authorize`, tokenUrl: `${upstream.url}/token` };
  const spec = { type: 'authorizationCode', authorizationCode: { ...urls, clientId: 'agents', shared: true } };
  await api.attempt('PUT', `${pathOf(set)}/auth`, { spec });
  expect(await infoOf(set)).toMatchObject({
    credentialsNeeded: [],
    signIn: { needsOwnConnection: true, isForOtherOrigins: false },
  });
  const moved = await api.patch(pathOf(set), {
    spec: { adapter: { openapi: { baseUrl: (await app.upstream()).url } } },
  });
  expect(moved.info.signIn.isForOtherOrigins).toBe(true);
});

it('counts all that a sync changed, says what differs, and marks what the filters reject', async () => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`/t${n}`, read(`t${n}`)]));
  const upstream = await app.upstream(openApi({ '/a': read('a', 'old', 'kept') }));
  const set = await app.toolSet(upstream, { excludeTools: matching('NAME', 'a') });
  upstream.document = openApi({ '/v2/a': read('a', 'kept', 'fresh'), ...many });
  await api.post(`${pathOf(set)}:sync`);
  const [{ event }] = (await api.get(`${pathOf(set)}/events?sortOrder=desc`)).items;
  const { counts, ...stored } = event.syncCompleted;
  expect(counts).toEqual({ added: 250, changed: 1, removed: 0, breaking: 1, withheld: 0 });
  expect(stored.changes.added).toHaveLength(200);
  expect(stored.details[0].reason).toContain('GET /a to GET /v2/a; new argument fresh; dropped argument old');
  expect(withCounts({ type: 'syncCompleted', syncCompleted: stored })).toEqual(event);

  const tools = await api.all(`${pathOf(set)}/tools?names=a&names=t0&includeInfo=true`);
  expect(tools.map(({ info }) => info.filteredOut)).toEqual([true, false]);
});

it('previews which tools a pin confines', async () => {
  const owner = { type: 'object', properties: { customerId: { type: 'string' } } };
  const body = { content: { 'application/json': { schema: { type: 'object', properties: { owner } } } } };
  const paths = {
    '/named': read('named', 'customer_id'),
    '/other': read('other', 'user'),
    '/search': read('search', 'q', 'user2'),
    '/nested': { post: { operationId: 'nested', requestBody: body } },
  };
  const set = await app.toolSet(await app.upstream(openApi(paths)));
  const pin = { type: 'pin', pin: { path: 'user', pinnedParameter: 'customerId' } };
  const policy = { overlays: [{ key: 'own', selector: {}, parameterActions: [pin] }] };
  const { tools, pins, parameters } = await api.post(`${pathOf(set)}:preview`, { policy, pins: ['q'] });
  expect(pins).toEqual(['q', 'customerId']);
  expect(parameters).toContain('customer_id');
  expect(Object.fromEntries(tools.map((tool) => [tool.name, [tool.confinedBy, tool.checkedBy]]))).toEqual({
    named: [['customerId'], []],
    other: [['customerId'], []],
    search: [['q'], []],
    nested: [[], ['customerId']],
  });
});

it('calls no tool confined whose request can go without the pinned value', async () => {
  const { url } = await app.upstream();
  const pin = { type: 'pin', pin: { path: 'filters.owner', pinnedParameter: 'customerId' } };
  const selector = { conditions: [{ type: 'hasParameter', hasParameter: { path: 'filters.owner' } }] };
  const set = await api.post('~/tool_sets', {
    metadata: { name: 'Written' },
    spec: { adapter: { type: 'http', http: { baseUrl: url } } },
  });
  const customerId = { type: 'string' };
  const filters = { type: 'array', items: { type: 'object', properties: { owner: customerId } } };
  const written = {
    in_query: [{ customerId }, { requestMethod: 'GET', query: 'customer={{ customerId }}' }],
    in_body: [{ customerId }, { requestMethod: 'POST' }],
    in_no_query: [{ customerId }, { requestMethod: 'GET' }],
    in_no_body: [{ customerId }, { requestMethod: 'POST', requestBodyTemplate: '{"all": true}' }],
    in_list: [{ filters }, { requestMethod: 'POST' }],
  };
  for (const [name, [properties, http]] of Object.entries(written)) {
    const spec = { parameters: { type: 'object', properties }, config: { type: 'http', http } };
    await api.post(`${pathOf(set)}/tools`, { metadata: { name }, spec });
  }
  const policy = { overlays: [{ key: 'own', selector, parameterActions: [pin] }] };
  const { tools } = await api.post(`${pathOf(set)}:preview`, { policy });
  expect(Object.fromEntries(tools.map((tool) => [tool.name, [tool.confinedBy, tool.checkedBy]]))).toEqual({
    in_query: [['customerId'], []],
    in_body: [['customerId'], []],
    in_no_query: [[], []],
    in_no_body: [[], []],
    in_list: [[], ['customerId']],
  });
});
