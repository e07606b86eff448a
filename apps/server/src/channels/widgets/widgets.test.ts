import {
  APPROVE_WRITES,
  apiClient,
  callTool,
  fail,
  gate,
  matching,
  objectiveAt,
  openApi,
  say,
  startApp,
  together,
  until,
} from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

const SITE = 'https://shop.example.com';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

async function setUp(adapter = {}, document?) {
  const headers = { Authorization: 'Bearer {{ secrets.TOKEN }}' };
  const made = await app.agentWithApi({
    document,
    adapter: { headers, ...adapter },
    variation: { systemPromptTemplate: 'The hidden prompt.' },
  });
  const widget = await app.api.post('~/widgets', {
    metadata: { name: 'Help' },
    spec: { agentId: made.agentId, originAllowlist: [SITE] },
  });

  async function visit(
    subject,
    { tenant = 'shop', token = `token-of-${subject}`, api = app.api, pinnedParameters = { customerId: '90210' } } = {},
  ) {
    const spec = {
      widgetId: widget.metadata.id,
      tenant: { id: tenant },
      subject: { id: subject },
      pinnedParameters,
    };
    const { credentials } = await api.post('~/widget_sessions', { spec, secrets: [{ name: 'token', value: token }] });
    const client = apiClient(() => credentials.baseUrl, credentials.token);
    const call = (method, path, body, origin = SITE) =>
      client.attempt(method, path, body, { headers: origin ? { origin } : {} });
    async function chat(replies, more) {
      const { body } = await call('POST', '/v1/conversations', { message: app.model.script(replies), ...more });
      return Object.assign(objectiveAt(app.api, body.id), { at: `/v1/conversations/${body.id}` });
    }
    const follow = (path) =>
      fetch(`${credentials.baseUrl}${path}/events:stream`, {
        headers: { authorization: `Bearer ${credentials.token}` },
      });
    const send = (path, body, key) =>
      client.attempt('POST', path, body, { headers: { origin: SITE, 'idempotency-key': key } });
    return { credentials, call, chat, follow, send };
  }
  return { ...made, widget, visit };
}

it("calls with each visitor's token and pins, and shows a visitor only their own words and the tools' names", async () => {
  const { upstream, visit } = await setUp();
  upstream.answer = () => ({ status: 500, body: 'a raw failure' });
  const [one, two] = [await visit('one'), await visit('two')];
  const chat = await (await one.chat([callTool('refund', { order: 'a' }), say('Sorry.')])).untilIdle();
  await (await two.chat([callTool('getOrder', { id: '1' })])).untilIdle();

  expect(upstream.requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer token-of-one',
    'Bearer token-of-two',
  ]);
  expect(upstream.requests[0].json.customerId).toBe(90_210);
  const { body } = await one.call('GET', `${chat.at}/events`);
  expect(body.items.map(({ type }) => type).filter((type) => type !== 'stateChanged')).toEqual([
    'userMessage',
    'toolCalled',
    'toolError',
    'assistantMessage',
  ]);
  expect(JSON.stringify(body)).not.toMatch(/90210|token-of|hidden prompt|raw failure/);

  expect((await two.call('GET', '/v1/conversations')).body.items.map(({ id }) => id)).not.toContain(chat.id);
  for (const [method, path, sent] of [
    ['GET', ''],
    ['GET', '/events'],
    ['POST', ':continue', { message: 'x' }],
    ['POST', ':interrupt'],
  ]) {
    expect((await two.call(method, chat.at + path, sent)).status).toBe(404);
  }
  expect((await (await visit('one', { tenant: 'another' })).call('GET', chat.at)).status).toBe(404);
});

it("leaves an approval to staff, and then sends the subject's newest token", async () => {
  const { upstream, visit } = await setUp(APPROVE_WRITES);
  const visitor = await visit('patient');
  const chat = await visitor.chat([callTool('refund', { order: 'a' })]);
  const [call] = await chat.untilEvents('toolApprovalRequested');
  for (const verb of ['approve', 'deny'])
    expect((await visitor.call('POST', `${chat.at}/tool_calls/${call.toolCallId}:${verb}`)).status).toBe(403);
  expect((await visitor.call('POST', `${chat.at}:continue`, { message: 'Well?', enqueue: true })).body.type).toBe(
    'queuedMessage',
  );

  await visit('patient', { token: 'a-fresher-token' });
  await chat.approve(call);
  expect((await until(() => upstream.requests[0])).headers.authorization).toBe('Bearer a-fresher-token');
});

it('lets a visitor decide where the tool set says so, and answer only client tools', async () => {
  const { upstream, visit } = await setUp({
    toolApprovals: { type: 'only', only: matching('METHOD', 'POST'), approver: 'visitor' },
  });
  const visitor = await visit('decider');
  const clientTools = { definitions: [{ name: 'getOrder' }, { name: 'page_url' }] };
  const chat = await visitor.chat(
    [together(callTool('refund', { order: 'a' }), callTool('page_url'), callTool('getOrder', { id: '7' }))],
    { clientTools },
  );
  const [refund] = await chat.untilEvents('toolApprovalRequested');
  const inPage = (await chat.untilEvents('toolCalled', 2)).find(({ llmToolName }) => llmToolName === 'page_url');
  const shown = (await visitor.call('GET', `${chat.at}/events`)).body.items.find(
    ({ type }) => type === 'toolApprovalRequested',
  );
  expect([shown.toolApprovalRequested.approver, shown.toolApprovalRequested.arguments]).toEqual([
    'visitor',
    { order: 'a' },
  ]);

  const answer = ({ toolCallId }) =>
    visitor.call('POST', `${chat.at}/tool_calls/${toolCallId}:setContent`, { content: '/cart' });
  expect([(await answer(refund)).status, (await answer(inPage)).status]).toEqual([403, 204]);
  const decide = (verb) => visitor.call('POST', `${chat.at}/tool_calls/${refund.toolCallId}:${verb}`);
  const twice = await Promise.all([decide('approve'), decide('approve')]);
  await chat.untilIdle();
  expect([...twice, await decide('approve')].map(({ status }) => status)).toEqual([204, 204, 204]);
  expect((await decide('deny')).body).toMatchObject({ code: 9, details: [{ reason: 'TOOL_CALL_ALREADY_APPROVED' }] });
  expect(upstream.requests.map(({ path }) => path)).toEqual(['/orders/7', '/refunds']);
  expect((await app.api.get(`${chat.path}/tool_calls/${refund.toolCallId}`)).data.decidedByVisitor).toBe(true);
});

it('shows a visitor the files that they are asked to send, but not a name that the tool set gives one', async () => {
  const toolApprovals = { type: 'always', always: true, approver: 'visitor' };
  const file = { type: 'string', format: 'binary' };
  const schema = { type: 'object', properties: { customerId: { type: 'string' }, scan: file } };
  const requestBody = { content: { 'multipart/form-data': { schema } } };
  const document = openApi({ '/scans': { post: { operationId: 'addScan', requestBody } } });
  const { visit, toolSet } = await setUp({ toolApprovals }, document);
  const parameterActions = [{ type: 'set', set: { path: 'scan.filename', valueTemplate: 'internal-7' } }];
  await app.api.patch(`~/tool_sets/${toolSet.metadata.id}`, {
    updateMask: 'spec.overlays',
    spec: { overlays: [{ key: 'k', selector: {}, parameterActions }] },
  });
  const visitor = await visit('scanner');
  const chat = await visitor.chat([callTool('addScan', { scan: { text: 'hi' } })]);
  const [{ files }] = await chat.untilEvents('toolApprovalRequested');
  const { items } = (await visitor.call('GET', `${chat.at}/events`)).body;
  expect(files).toMatchObject([{ name: 'internal-7' }]);
  expect(items.at(-1).toolApprovalRequested.files).toMatchObject([
    { name: '', sizeBytes: '2', sha256: files[0].sha256 },
  ]);
});

it("keeps a visitor's idempotency keys across sessions and from other visitors, and counts a message once", async () => {
  const { visit } = await setUp();
  const [first, later, other] = [await visit('sender'), await visit('sender'), await visit('other')];
  const create = async (visitor) => (await visitor.send('/v1/conversations', { message: 'Hi' }, 'key')).body;
  const [created, duplicate] = await Promise.all([create(first), create(first)]);
  const chat = await objectiveAt(app.api, created.id).untilIdle();
  expect([duplicate, await create(later)]).toEqual([created, created]);
  expect((await create(other)).id).not.toBe(created.id);

  const next = (visitor, key = 'key') =>
    visitor.send(`/v1/conversations/${chat.id}:continue`, { message: 'Hi', enqueue: true }, key);
  const answers = await Promise.all([next(first), next(first)]);
  expect([...answers, await next(later), await next(other)].map(({ status }) => status)).toEqual([200, 200, 200, 404]);
  const spent = async ({ credentials }) =>
    (await app.api.get(`~/widget_sessions/${credentials.sessionId}`)).info.messageCount;
  expect([await spent(first), await spent(later)]).toEqual([2, 0]);

  await app.server.sql`update widget_sessions set message_count = 200 where id = ${first.credentials.sessionId}`;
  expect([(await next(first)).status, (await next(first, 'new')).status]).toEqual([200, 429]);
  expect(await create(first)).toEqual(created);
  expect(await (await chat.untilIdle()).payloads('userMessage')).toHaveLength(2);
});

it("refuses a foreign origin, a forged token and another widget's token", async () => {
  const [{ visit }, other] = [await setUp(), await setUp()];
  const { call, credentials } = await visit('any');
  expect(await call('GET', '/v1/config')).toMatchObject({ body: { displayName: 'Help' } });
  expect(await call('GET', '/v1/conversations', undefined, 'https://elsewhere.example.com')).toMatchObject({
    status: 403,
    body: { error: 'origin not allowed' },
  });
  expect((await call('POST', '/v1/conversations', { message: 'Hi' }, null)).body).toEqual({ error: 'origin required' });

  const statusAt = async (baseUrl, token) =>
    (await apiClient(() => baseUrl, token).attempt('GET', '/v1/conversations')).status;
  expect(await statusAt(credentials.baseUrl, `${credentials.token.slice(0, -8)}AAAAAAAA`)).toBe(401);
  expect(await statusAt(other.widget.info.baseUrl, credentials.token)).toBe(401);
  const renewed = await call('POST', `/v1/workspaces/${credentials.workspaceId}/session:renew`);
  expect(await statusAt(credentials.baseUrl, renewed.body.token)).toBe(200);
});

it('ends a session, its stream and its secrets when it is revoked or its key is disabled', async () => {
  const { visit } = await setUp();
  const visitor = await visit('leaving');
  const stream = await visitor.follow((await visitor.chat([])).at);
  const revoked = await app.api.post(`~/widget_sessions/${visitor.credentials.sessionId}:revoke`);
  expect(revoked).toMatchObject({ state: 'STATE_REVOKED', secrets: [] });
  await expect(stream.text()).rejects.toThrow('terminated');
  expect((await visitor.call('GET', '/v1/conversations')).body.message).toBe('Widget session revoked');

  const spec = { permissions: ['widget_sessions:manage', 'objectives:read'], allWorkspaces: true };
  const key = await app.api.post('/v1/account/api_keys', { metadata: { name: 'minting' }, spec });
  const reader = await visit('reader', { api: apiClient(() => app.server.url, key.spec.token) });
  expect((await reader.call('POST', '/v1/conversations', { message: 'Hi' })).body.message).toBe(
    'Session cannot create or continue conversations',
  );
  await app.api.post(`/v1/account/api_keys/${key.metadata.id}:disable`);
  expect((await reader.call('GET', '/v1/conversations')).body.message).toBe('Widget session authorization revoked');
});

it("revokes a subject's oldest session at the eleventh, and all with their widget", async () => {
  const { visit, widget } = await setUp();
  for (let count = 0; count < 11; count++) await visit('eager');
  const count = async (state) =>
    (await app.api.all(`~/widget_sessions?widgetId=${widget.metadata.id}&state=STATE_${state}`)).length;
  expect([await count('ACTIVE'), await count('REVOKED')]).toEqual([10, 1]);
  await app.api.post(`~/widgets/${widget.metadata.id}:archive`);
  expect(await count('ACTIVE')).toBe(0);
});

it('makes room with a session whose page has gone, and tells a displaced session from a revoked one', async () => {
  const { visit } = await setUp();
  const sessions = [];
  for (let count = 0; count < 10; count++) sessions.push(await visit('tabs'));
  const answerTo = async ({ call }) => (await call('GET', '/v1/conversations')).body.details?.[0];
  await sessions[4].call('POST', '/v1/session:release');
  expect(await answerTo(sessions[4])).toBeUndefined();
  await visit('tabs');
  await app.api.post(`~/widget_sessions/${sessions[1].credentials.sessionId}:revoke`);
  expect(await answerTo(sessions[0])).toBeUndefined();
  expect(await answerTo(sessions[4])).toMatchObject({ reason: 'SESSION_REVOKED', metadata: { cause: 'displaced' } });
  expect(await answerTo(sessions[1])).not.toHaveProperty('metadata');
});

it('gives a late stream the reply so far, and keeps it for the visitor alone when it is stopped', async () => {
  const { visit, agentId } = await setUp();
  const { chat, call, credentials } = await visit('late');
  const asked = gate();
  const words = Array.from({ length: 400 }, (_, index) => `w${index}`).join(' ');
  const conversation = await chat([() => asked.opened]);
  const client = apiClient(() => credentials.baseUrl, credentials.token);
  const open = (query) => client.stream('GET', `${conversation.at}/events:stream?includeDeltas=true${query}`);
  const deltasIn = ({ frames }) => frames.flatMap(({ data }) => data.assistantMessageDelta ?? []);
  const early = await open('');
  asked.open(say(words, { gapMs: 100 }));
  await until(() => deltasIn(early).length > 2);
  const late = await open('&fromStart=true');
  await until(() => deltasIn(late).length > 1);
  const [first, second] = deltasIn(late);
  expect([first.offset, first.text, second.offset]).toEqual([
    0,
    expect.stringMatching(/^w0 w1 w2 /),
    first.text.length,
  ]);

  await call('POST', `${conversation.at}:interrupt`);
  await conversation.untilIdle();
  const { items } = (await call('GET', `${conversation.at}/events`)).body;
  expect(items.flatMap((event) => event.assistantMessage ?? [])).toEqual([
    { content: expect.stringContaining(first.text), stopped: true },
  ]);
  expect(await conversation.payloads('assistantMessage')).toEqual([]);

  const daysLeft = async ({ id }) => {
    const [{ due_at }] = await app.server.sql`select due_at from objectives where id = ${id}`;
    return Math.round((new Date(due_at) - Date.now()) / 86_400_000);
  };
  expect([await daysLeft(conversation), await daysLeft(await app.run(agentId, []))]).toEqual([30, 1]);
});

it('lets a visitor retry a failed turn, and rate each reply once', async () => {
  const { visit } = await setUp();
  const [{ chat, call }, stranger] = [await visit('critic'), await visit('stranger')];
  const replies = [fail(401, 'a raw failure'), together(say('Looking.'), callTool('getOrder', { id: '1' }))];
  const conversation = await (await chat([() => replies.shift()])).untilIdle();
  const { at, path } = conversation;
  const eventsOf = async (type) => (await call('GET', `${at}/events`)).body.items.filter((one) => one.type === type);
  const [failure] = await eventsOf('error');
  expect(failure.error).toEqual({ message: 'Something went wrong. Please try again.', code: 'model_call_failed' });
  expect((await stranger.call('POST', `${at}:retry`, {})).status).toBe(404);
  await call('POST', `${at}:retry`, { lastEventId: failure.id });
  await conversation.untilEvents('assistantMessage', 2);

  const [first, last] = await eventsOf('assistantMessage');
  const rate = async ({ id }, score) => (await call('POST', `${at}/feedback`, { eventId: id, score })).status;
  expect([await rate(first, 1), await rate(last, 1), await rate(last, -1), await rate(failure, 1)]).toEqual([
    204, 204, 204, 400,
  ]);
  const given = await app.api.all(`${path}/feedback?sortOrder=asc`);
  expect(given.map(({ metadata, data }) => [metadata.externalId, data.score])).toEqual([
    [first.id, 1],
    [last.id, -1],
  ]);

  const connect = `${at}/tool_calls/${(await eventsOf('toolCalled'))[0].toolCalled.toolCallId}:connect`;
  expect([(await call('POST', connect)).status, (await stranger.call('POST', connect)).status]).toEqual([400, 404]);
});

it("leaves none of a tenant's text after erasure, even of a turn under way", async () => {
  const { visit } = await setUp();
  const reply = gate();
  const visitor = await visit('forgettable-subject', { tenant: 'forgettable-tenant' });
  await (await visitor.chat([say('forgettable-answer')])).untilIdle();
  await (await visitor.chat([() => reply.opened])).untilState('RUNNING');
  const kept = await (await visit('stays')).chat([]);
  expect(await app.server.dump()).toContain('forgettable-answer');

  expect(await app.api.delete('~/tenants/forgettable-tenant')).toMatchObject({
    state: 'STATE_ERASING',
    info: { objectiveCount: 2 },
  });
  await until(async () => (await app.api.attempt('GET', '~/tenants/forgettable-tenant')).status === 404);
  reply.open(say('forgettable-late'));
  await kept.untilIdle();
  expect(await app.server.dump()).not.toContain('forgettable');
});

it('gives a session 20 streams at once, and room again when one closes', async () => {
  const { visit } = await setUp();
  const { chat, follow } = await visit('many-tabs');
  const { at } = await chat([]);
  const answers = await Promise.all(Array.from({ length: 21 }, () => follow(at)));
  const open = answers.filter(({ ok }) => ok);
  expect(answers.filter(({ ok }) => !ok).map(({ status }) => status)).toEqual([429]);

  await open.pop().body.cancel();
  open.push(await until(() => follow(at).then((answer) => answer.ok && answer)));
  for (const { body } of open) await body.cancel();
});

it('keeps a session within its allowances and its time', async () => {
  const { visit, widget } = await setUp();
  const { call, chat, credentials } = await visit('greedy');
  const { at } = await (await chat([])).untilIdle();
  const statuses = async (count, path, body) =>
    (await Promise.all(Array.from({ length: count }, () => call('POST', path, body)))).map(({ status }) => status);
  expect(
    (await statuses(31, `/v1/workspaces/${credentials.workspaceId}/session:renew`)).filter((status) => status === 429),
  ).toHaveLength(1);
  expect((await statuses(200, `${at}/feedback`, { score: 1 })).filter((status) => status === 429)).toHaveLength(1);
  expect((await call('POST', `${at}:continue`, { message: 'More' })).body.details[0].reason).toBe('SESSION_EXHAUSTED');

  const spec = {
    widgetId: widget.metadata.id,
    tenant: { id: 'shop' },
    subject: { id: 'brief' },
    expiresAt: new Date(Date.now() + 3000),
  };
  const brief = await app.api.post('~/widget_sessions', { spec, secrets: [{ name: 'token', value: 'short-lived' }] });
  await until(async () => (await app.api.get(`~/widget_sessions/${brief.metadata.id}`)).secrets.length === 0);
  const answer = await apiClient(() => brief.credentials.baseUrl, brief.credentials.token).attempt(
    'GET',
    '/v1/conversations',
  );
  expect(answer.body.message).toBe('Widget session expired');
});

it("never gives a rebound widget's secrets to its earlier agent", async () => {
  const { visit, widget, upstream, toolSet } = await setUp(APPROVE_WRITES);
  const chat = await (await visit('loyal')).chat([callTool('refund', { order: 'a' })]);
  const [call] = await chat.untilEvents('toolApprovalRequested');
  await app.api.patch(`~/widgets/${widget.metadata.id}`, {
    spec: { agentId: await app.agent({ toolSets: [toolSet] }) },
  });
  await visit('loyal', { token: 'for-the-new-agent' });
  await chat.approve(call);
  expect((await until(() => upstream.requests[0])).headers.authorization).toBe('Bearer token-of-loyal');
});

it('hides a conversation from a session with other pins, and keeps a pin that a later session adds', async () => {
  const { visit, upstream } = await setUp();
  await expect(visit('two', { pinnedParameters: { custmerId: '1' } })).rejects.toThrow('The nearest is');
  const first = await visit('two');
  const chat = await (await first.chat([say('Hi.'), callTool('refund', {})])).untilIdle();
  const other = await visit('two', { pinnedParameters: { customer_id: '2' } });
  const own = [await other.chat([]), await other.chat([])];
  const page = (await other.call('GET', '/v1/conversations?limit=2')).body;
  expect([page.items.map(({ id }) => id).toSorted(), page.pagination?.nextCursor || '']).toEqual([
    own.map(({ id }) => id),
    '',
  ]);
  expect((await first.call('GET', '/v1/conversations?limit=1')).body.items).toMatchObject([{ id: chat.id }]);
  expect((await other.call('POST', `${chat.at}:continue`, { message: 'Mine' })).status).toBe(404);

  const narrow = (order) => visit('two', { token: `for-${order}`, pinnedParameters: { customerId: '90210', order } });
  const [a, b] = [await narrow('a'), await narrow('b')];
  await a.call('POST', `${chat.at}:continue`, { message: 'Refund it.' });
  const { json, headers } = await until(() => upstream.requests[0]);
  expect([json, headers.authorization]).toEqual([{ order: 'a', customerId: 90_210 }, 'Bearer for-a']);
  expect((await b.call('GET', chat.at)).status).toBe(404);
});

it('purges a session 30 days after its end, unless a conversation that it began is still stored', async () => {
  const { visit, widget } = await setUp();
  const sessions = {};
  for (const name of ['expired', 'revoked', 'recent', 'live', 'talked']) sessions[name] = await visit(name);
  await (await sessions.talked.chat([])).untilIdle();
  const idOf = (name) => sessions[name].credentials.sessionId;
  await app.api.post(`~/widget_sessions/${idOf('revoked')}:revoke`);
  await app.server.kill();
  await app.server.sql`update widget_sessions set created_at = now() - interval '40 days', last_active_at = null,
    expires_at = case when id in (${idOf('expired')}, ${idOf('talked')}) then now() - interval '31 days'
      when id = ${idOf('recent')} then now() - interval '29 days' else expires_at end
    where widget_id = ${widget.metadata.id}`;
  await app.server.start();

  const left = () => app.api.all(`~/widget_sessions?widgetId=${widget.metadata.id}&sortOrder=asc`);
  await until(async () => (await left()).length < 5);
  expect((await left()).map(({ spec }) => spec.subject.id)).toEqual(['recent', 'live', 'talked']);
});
