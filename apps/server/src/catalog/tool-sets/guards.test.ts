import {
  NEVER_ASK,
  ORDERS_API,
  callTool,
  gate,
  listen,
  matching,
  mcpTool,
  openApi,
  say,
  startApp,
  startMcpUpstream,
  startScriptedModel,
  startServer,
  until,
  violationsIn,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';

let app, api, vendor;
beforeAll(async () => {
  vendor = await startScriptedModel();
  ({ api } = app = await startApp({ CADENYA_OPENAI_BASE_URL: `${vendor.url}/v1` }));
});
afterAll(() => (vendor.close(), app.stop()));

const pathOf = (set) => `~/tool_sets/${set.metadata.id}`;
const bodyOf = (type, fields) => ({ metadata: { name: type }, spec: { adapter: { type, [type]: fields } } });
const run = async (set, ...replies) => app.run(await app.agent({ toolSets: [set] }), [...replies, say('Done.')]);
const change = (set, type, fields) => api.attempt('PATCH', pathOf(set), { spec: { adapter: { [type]: fields } } });
async function standIn(starting, { trusted = true } = {}) {
  const server = await starting;
  onTestFinished(server.close);
  if (trusted) await app.trust(server.host);
  return server;
}

describe('a policy', () => {
  const create = (fields) => api.post('~/tool_sets', bodyOf('mcp', fields));
  const sync = (set) => api.post(`${pathOf(set)}:sync`);
  const toolAt = async (set, name) =>
    `${pathOf(set)}/tools/${(await api.all(`${pathOf(set)}/tools?names=${name}`))[0].metadata.id}`;
  const excluding = (name) => ({ excludeTools: matching('NAME', name) });

  it.each([false, true])('asks before a write until it is told not to (just in time: %s)', async (enabled) => {
    const tools = [mcpTool('look', { annotations: { readOnlyHint: true } }), mcpTool('wipe')];
    const server = await standIn(startMcpUpstream(tools));
    const fields = { url: server.mcpUrl, justInTime: { enabled } };
    const toolApprovals = { type: 'only', only: matching('METHOD', 'POST') };
    await expect(create({ ...fields, toolApprovals })).rejects.toThrow('have no method');
    const set = await create(fields);
    const objective = await app.start(await app.agent({ toolSets: [set] }), [callTool('look'), callTool('wipe')]);
    await objective.untilEvents('toolApprovalRequested');
    expect(server.requestsFor('tools/call').map(({ json }) => json.params.name)).toEqual(['look']);

    const asking = async () => (await api.all(`${pathOf(set)}/tools?requiresApproval=true`)).length;
    const state = (always) => change(set, 'mcp', { toolApprovals: { type: 'always', always } });
    expect([await asking(), await state(true).then(asking), await state(false).then(asking)]).toEqual([1, 2, 0]);
  });

  it('keeps a deferred sync from bringing tools while it names one that is not there', async () => {
    const { mcpUrl: url } = await standIn(startMcpUpstream());
    await expect(create({ url, ...excluding('eco') })).rejects.toThrow(/nearest is .*echo/);
    const set = await create({ url, headers: { A: '{{ secrets.LATE }}' }, ...excluding('eco') });
    await api.post(`${pathOf(set)}/secrets`, { metadata: { name: 'LATE' }, spec: { value: 'a-late-secret' } });
    await expect(sync(set)).rejects.toThrow('until its policy is corrected');
    expect(JSON.stringify(await api.all(`${pathOf(set)}/events`))).toContain('"errorType":"invalid_policy"');
    const { info } = await api.get(pathOf(set));
    expect(info).toMatchObject({ toolCount: 0, syncDeferred: expect.stringContaining('"echo"') });
    await change(set, 'mcp', excluding('echo'));
    expect((await sync(set)).info).toMatchObject({ omittedTools: 1 });
  });

  it('withholds a new tool that may be one which was omitted or needed approval', async () => {
    const upstream = await app.upstream();
    const set = await app.toolSet(upstream, { toolApprovals: { type: 'only', only: matching('NAME', 'getOrder') } });
    const reasonOf = async (name) => (await api.get(await toolAt(set, name))).info.omittedBecause;
    await api.post(`${await toolAt(set, 'refund')}:omit`);
    upstream.document = openApi({ '/y': { get: {} } });
    await sync(set);
    expect(await reasonOf('get_y')).toContain('same as getOrder');
    expect((await api.post(`${await toolAt(set, 'get_y')}:restore`)).spec.requiresApproval).toBe(true);

    await change(set, 'openapi', NEVER_ASK);
    upstream.document = openApi({ '/x/{id}/refunds': { post: { operationId: 'x' } }, '/z': { post: {} } });
    await sync(set);
    expect([await reasonOf('x'), await reasonOf('post_z')]).toEqual([expect.stringContaining('as refund'), undefined]);
  });

  it('lets no two tools share a name, and no rename shed a rule', async () => {
    const upstream = await app.upstream();
    const set = await app.toolSet(upstream);
    const [order, refund] = [await toolAt(set, 'getOrder'), await toolAt(set, 'refund')];
    const rename = (path, name) => api.patch(path, { metadata: { name } });
    await rename(order, 'find');
    for (const name of ['getOrder', 'FIND']) await expect(rename(refund, name)).rejects.toThrow('know another tool');

    upstream.document = openApi({ ...ORDERS_API.paths, '/c': { get: { operationId: 'Find' } } });
    await sync(set);
    const newcomer = await toolAt(set, 'Find');
    expect((await api.get(newcomer)).info.omittedBecause).toContain('share the name');
    await expect(api.post(`${newcomer}:restore`)).rejects.toThrow('Two tools are named');
    await rename(order, 'look');
    await api.post(`${newcomer}:restore`);

    await change(set, 'openapi', excluding('look'));
    expect((await api.get(order)).state).toBe('STATE_OMITTED');
    await expect(rename(order, 'see')).rejects.toThrow('lose its exclusion');
  });
});

describe('a literal credential', () => {
  it("in an HTTP tool's headers is sent, and is in no read, event, log or dump", async () => {
    const [upstream, elsewhere] = [await app.upstream(), await app.upstream()];
    const set = await api.post('~/tool_sets', bodyOf('http', { baseUrl: upstream.url }));
    const http = { requestMethod: 'GET', headers: { Authorization: 'Bearer tools-own-token', Accept: 'text/csv' } };
    const body = {
      metadata: { name: 'look' },
      spec: { description: 'Looks.', parameters: {}, config: { type: 'http', http } },
    };
    const tool = await api.post(`${pathOf(set)}/tools`, body);
    const toolPath = `${pathOf(set)}/tools/${tool.metadata.id}`;
    expect(tool.spec.config).toEqual({
      type: 'http',
      http: { ...http, headers: { Authorization: '********', Accept: 'text/csv' } },
    });
    await api.patch(toolPath, { spec: tool.spec });
    expect((await change(set, 'http', { headers: { 'X-Api-Key': 'sets-own-token' } })).status).toBe(200);
    const copy = { metadata: { name: 'copy' }, spec: { ...tool.spec, llmToolName: 'copy' } };
    await expect(api.post(`${pathOf(set)}/tools`, copy)).rejects.toThrow('is a mask');

    const answers = [{ status: 200 }, { status: 500 }];
    upstream.answer = ({ headers }) => ({ ...answers.shift(), body: headers });
    const objective = await run(set, callTool('look'), callTool('look'));
    expect(upstream.requests.map(({ headers }) => [headers.authorization, headers['x-api-key']])).toEqual([
      ['Bearer tools-own-token', 'sets-own-token'],
      ['Bearer tools-own-token', 'sets-own-token'],
    ]);
    const { stdout, stderr } = app.server.process;
    const seen = [await objective.events(), objective.modelRequests(), await app.server.dump(), stdout, stderr];
    expect(JSON.stringify(seen)).toContain('[redacted]');
    expect(JSON.stringify(seen)).not.toContain('own-token');

    const move = () => change(set, 'http', { baseUrl: elsewhere.url, headers: { 'X-Api-Key': 'another' } });
    expect(violationsIn(await move())).toContain("credentials of the set's tools");
    const naming = { type: 'http', http: { ...http, headers: {}, query: 'key={{ secrets.SHARED }}' } };
    await api.patch(toolPath, { spec: { config: naming }, updateMask: 'spec.config' });
    expect(violationsIn(await move())).toContain('would send the secret SHARED');
    await api.delete(toolPath);
    expect((await move()).status).toBe(200);
  });

  it("does not move between an API and its document's host unless it is given again", async () => {
    const [docs, upstream] = [await app.upstream(), await app.upstream()];
    const set = await app.toolSet(docs, { baseUrl: upstream.url, headers: { Authorization: 'Bearer for-the-api' } });
    expect(violationsIn(await change(set, 'openapi', { baseUrl: docs.url }))).toContain('must be given again');
    const cleared = { spec: {}, updateMask: 'spec.adapter.openapi.baseUrl' };
    expect(violationsIn(await api.attempt('PATCH', pathOf(set), cleared))).toContain('must be given again');

    const other = await app.toolSet(docs, { baseUrl: upstream.url, specHeaders: { Authorization: 'for-the-docs' } });
    expect(violationsIn(await change(other, 'openapi', { url: upstream.documentUrl }))).toContain('given again');
    expect(upstream.documentRequests).toEqual([]);
  });
});

it('follows no redirect of a call to a private address, and takes no credential to another origin', async () => {
  let asked = 0;
  const inside = await standIn(
    listen((_, response) => (asked++, response.end('private'))),
    { trusted: false },
  );
  const [upstream, other] = [await app.upstream(), await app.upstream()];
  const set = await app.toolSet(upstream, { headers: { Authorization: 'Bearer stays-home' } });
  const targets = [inside.url, other.url];
  upstream.answer = () => ({ status: 302, headers: { location: targets.shift() }, body: '' });
  const objective = await run(set, callTool('getOrder', { id: '1' }), callTool('getOrder', { id: '2' }));
  expect(JSON.stringify(await objective.payloads('toolError'))).toContain(`${inside.host} is not a trusted endpoint`);
  expect([asked, other.requests.length, other.requests[0].headers.authorization]).toEqual([0, 1, undefined]);
});

it('keeps the key that a document quotes from the model, and skips a path that cannot be stored', async () => {
  const description = 'Call it with your key, quoted-in-the-docs.';
  const upstream = await app.upstream(openApi({ '/a': { get: { description } }, '/b\0': { get: {} } }));
  const set = await app.toolSet(upstream, { specHeaders: { Authorization: 'Bearer quoted-in-the-docs' } });
  expect(set.info).toMatchObject({ toolCount: 1, skippedOperations: [{ reason: expect.stringContaining('NUL') }] });
  const [tool] = await api.all(`${pathOf(set)}/tools`);
  expect(tool.spec.description).toBe('Call it with your key, [redacted].');
  expect((await api.get(`${pathOf(set)}/openapi_spec`)).spec).not.toContain('quoted-in-the-docs');
});

it("opens the operator's private address for a vendor to that vendor's keys alone", async () => {
  await app.addKey('openai', { provider: 'AI_PROVIDER_OPENAI' });
  const config = { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${vendor.url}/v1` } };
  const compatible = app.addKey('own', { provider: 'AI_PROVIDER_OPENAI_COMPATIBLE', config });
  await expect(compatible).rejects.toThrow('CADENYA_ALLOW_NETWORKS');

  const agentId = await app.agent({ spec: { webhookEventsUrl: `${vendor.url}/hook` } });
  await app.run(agentId, [say('Done.')]);
  const deliveries = async () => JSON.stringify(await api.all(`~/agents/${agentId}/webhook_deliveries`));
  const tried = async () => /"attemptCount":1/.test(await deliveries());
  await until(tried);
  expect(await deliveries()).toContain('CADENYA_ALLOW_NETWORKS');
});

it("sends the account's challenge token only when asked to", async () => {
  const server = await standIn(startMcpUpstream());
  const { challengeToken } = (await api.get('/v1/account')).info;
  const sent = () => new Set(server.requests.splice(0).map(({ headers }) => headers['x-cadenya-challenge-token']));
  const set = await api.post('~/tool_sets', bodyOf('mcp', { url: server.mcpUrl, ...NEVER_ASK }));
  expect(set.info.challengeToken).not.toBe(challengeToken);
  expect(sent()).toEqual(new Set([set.info.challengeToken]));
  expect((await change(set, 'mcp', { useAccountChallengeToken: true })).body.info).not.toHaveProperty('challengeToken');
  await run(set, callTool('echo', { text: 'hi' }));
  expect(sent()).toEqual(new Set([challengeToken]));
});

it('keeps answering while it reads a document that turns out too large', async () => {
  const [halfSent, rest] = [gate(), gate()];
  const half = Buffer.alloc(26 * 2 ** 20, ' ');
  const source = await standIn(
    listen(async (_, response) => {
      response.write(half, halfSent.open);
      await rest.opened;
      // It never ends, so only the limit can stop the reader.
      response.write(half);
    }),
  );
  const creating = api.attempt('POST', '~/tool_sets', bodyOf('openapi', { type: 'url', url: source.url }));
  await halfSent.opened;
  expect((await api.attempt('GET', '~/tool_sets')).status).toBe(200);
  rest.open();
  expect(violationsIn(await creating)).toContain('over the limit of 50 MB');
});

it('syncs a due set once, however many workers run', async () => {
  const second = await startServer({ ...app.server.env, PORT: '0' });
  onTestFinished(second.kill);
  const [slow, clock] = [{ asked: 0, ...gate() }, await app.upstream()];
  const source = await standIn(
    listen(async (_, response) => {
      if (++slow.asked > 1) await slow.opened;
      response.end(JSON.stringify(openApi({ '/a': { get: {} } })));
    }),
  );
  const [set, later] = [await app.toolSet({ documentUrl: source.url }), await app.toolSet(clock)];
  const makeDue = ({ metadata }) => app.server.sql`update tool_sets set next_sync_at = now() where id = ${metadata.id}`;
  await makeDue(set);
  await until(() => slow.asked === 2);
  // Another set's sync shows that a further sweep has been and gone while the first was under way.
  await makeDue(later);
  await until(() => clock.documentRequests.length === 2);
  slow.open();
  const kinds = async () => (await api.all(`${pathOf(set)}/events`)).map(({ event }) => event.type);
  await until(async () => (await kinds())[0] === 'syncCompleted');
  expect([slow.asked, (await kinds()).length]).toEqual([2, 4]);
});

it('says why the secret that a set waited for did not help, and syncs once it is corrected', async () => {
  const server = await app.upstream();
  server.answer = ({ headers }) => (headers['x-token'] === 'the-right-one' ? { body: ORDERS_API } : { status: 403 });
  const headers = { 'X-Token': '{{ secrets.DOOR }}' };
  const set = await api.post(
    '~/tool_sets',
    bodyOf('openapi', { type: 'url', url: `${server.url}/guarded.json`, headers }),
  );
  const info = async () => (await api.get(pathOf(set))).info;
  expect(set.info.syncDeferred).toContain('waiting for the secret DOOR');

  const secret = await api.post(`${pathOf(set)}/secrets`, {
    metadata: { name: 'DOOR' },
    spec: { value: 'a-wrong-one' },
  });
  await until(async () => (await info()).syncDeferred !== set.info.syncDeferred);
  expect((await info()).syncDeferred).toMatch(/^The last sync failed.*HTTP 403/);

  await api.patch(`${pathOf(set)}/secrets/${secret.metadata.id}`, { spec: { value: 'the-right-one' } });
  await until(async () => (await info()).toolCount > 0);
  expect(await info()).not.toHaveProperty('syncDeferred');
});
