import { connect, tablesOf } from '@cadenya/store';
import { API_KEY, MODEL_KEY, apiClient, callTool, logInDevice, objectiveAt, together } from '@cadenya/testing';
import {
  BODY_CASES,
  ENCODINGS,
  ENDS,
  HEADERS,
  NUMBERS,
  ROUTES,
  SHAPES,
  TEXTS,
  TIMEOUT_MS,
  WIDGET_ROUTES,
  faultsIn,
  fieldCases,
  labelOf,
  loggedErrors,
  oddPairs,
  pathCases,
  queryCases,
  send,
  sendRaw,
  some,
  startTarget,
} from '@cadenya/testing/bad-input';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

// One request at a time, with no worker, so that whatever is committed is known to be that request's doing.

const SITE = 'https://shop.example.com';
const SPARE_CALLS = 15;
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

/**
 * What a refusal may write: the counts of attempts, a session's count of messages, which is given back, and the
 * snapshot of an agent's configuration, which all its objectives share and which holds nothing of the request.
 */
const MAY_WRITE = /^(\w+ rate_counts|UPDATE widget_sessions|\w+ snapshots)$/;

let server, party, fits, sql, open, signInSet;

const make = async (path, spec, metadata, more) =>
  (await party.api.post(path, { metadata: { name: 'made', ...metadata }, spec, ...more })).metadata.id;

/** A visitor's conversation with calls that wait for a decision, calls that wait for content, and a queued message. */
async function addConversation() {
  const { api, ids } = party;
  const compatible = {
    provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
    credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } },
    config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${server.standIn.url}/v1` } },
  };
  await make('~/ai_provider_keys', compatible, { externalId: 'scripted' });
  const toolApprovals = { type: 'always', always: true, approver: 'visitor' };
  const openapi = { type: 'url', url: party.url, toolApprovals };
  const toolSetId = await make('~/tool_sets', { adapter: { type: 'openapi', openapi } });
  const spec = { modelConfig: { modelId: 'scripted.scripted' }, assignments: [{ type: 'toolSetId', toolSetId }] };
  const hook = { webhookEventsUrl: `${server.standIn.url}/hook` };
  const agentId = await make('~/agents', hook, {}, { defaultVariation: { metadata: { name: 'made' }, spec } });
  await api.post(`~/agents/${agentId}:publish`);
  const clientTools = { definitions: [{ name: 'ask' }] };
  const widgetId = await make('~/widgets', { agentId, originAllowlist: [SITE], allowAttachments: true });
  const session = { widgetId, tenant: { id: 'shop' }, subject: { id: 'one' } };
  const { credentials, metadata } = await api.post('~/widget_sessions', { spec: session });
  const visitor = apiClient(() => credentials.baseUrl, credentials.token, '', { headers: { origin: SITE } });
  party.visitor = { origin: SITE, authorization: `Bearer ${credentials.token}` };

  const calls = ['listOrders', 'ask'].flatMap((name) => Array.from({ length: SPARE_CALLS }, () => callTool(name)));
  const { id } = await visitor.post('/v1/conversations', {
    message: server.standIn.script([together(...calls)]),
    clientTools,
  });
  const objective = objectiveAt(api, id);
  const waiting = (kind) => objective.untilEvents(kind, SPARE_CALLS).then((all) => all.map((one) => one.toolCallId));
  open = { decision: await waiting('toolApprovalRequested'), content: await waiting('toolCalled') };
  const attachments = [await visitor.post('/v1/uploads?filename=a.txt', 'text')];
  await objective.continue('And this.', { enqueue: true, attachments });
  const [queued] = await visitor.all(`/v1/conversations/${id}/queued_messages`);
  const [tenant] = await api.all('~/tenants');
  Object.assign(ids, {
    objectives: id,
    tool_calls: open.decision[0],
    queued_actions: queued.id,
    files: queued.files[0].id,
  });
  Object.assign(ids, { widgets: widgetId, widget_sessions: metadata.id, tenants: tenant.metadata.id });

  const widgets = new URL(credentials.baseUrl).pathname.split('/').at(-1);
  const known = { ...ids, widgets, workspaces: party.workspaceId, conversations: id, queued_messages: queued.id };
  for (const { name, kinds } of WIDGET_ROUTES) fits[name] = { ids: kinds.map((kind) => known[kind]) };
  fits['conversations.continue'].fields = { enqueue: true };
  const answering = (kind, ...before) => ({
    spend: () => open[kind].length > 1 && open[kind].shift(),
    get ids() {
      return [...before, id, open[kind][0]];
    },
  });
  for (const name of ['approveToolCall', 'denyToolCall']) fits[`objectives.${name}`] = answering('decision');
  // A batch succeeds whether or not its calls still wait, so one call serves every case.
  const batch = { ids: [id], fields: { toolCallIds: [open.decision.pop()] } };
  for (const name of ['approveToolCalls', 'denyToolCalls']) fits[`objectives.${name}`] = batch;
  for (const name of ['approve', 'deny']) fits[`conversations.${name}`] = answering('decision', widgets);
  fits['objectives.setToolCallContent'] = answering('content');
  fits['conversations.setContent'] = answering('content', widgets);
  const [delivery] = await api.all(`~/agents/${agentId}/webhook_deliveries`);
  for (const verb of ['retrieve', 'resend'])
    fits[`agents.${verb}WebhookDelivery`] = { ids: [agentId, delivery.metadata.id] };
  fits['widgetSessions.create'] = { fields: { 'spec.tenant': { id: 'shop' }, 'spec.subject': { id: 'two' } } };
  const spare = { ...session, tenant: { id: 'spare' } };
  await api.post('~/widget_sessions', { spec: spare });
  fits['tenants.deleteSubject'] = { ids: [spare.tenant.id, spare.subject.id] };
  fits['widgets.create'] = { fields: { 'spec.agentId': agentId, 'spec.originAllowlist': [SITE] } };
}

async function addSignIn() {
  signInSet = await make('~/tool_sets', { adapter: { type: 'http', http: { baseUrl: server.standIn.url } } });
  const [authorizationUrl, tokenUrl] = ['ask', 'token'].map((path) => `${server.standIn.url}/${path}`);
  const spec = { type: 'authorizationCode', authorizationCode: { clientId: 'a', authorizationUrl, tokenUrl } };
  await party.api.attempt('PUT', `~/tool_sets/${signInSet}/auth`, { spec });
  const secret = await make(`~/tool_sets/${signInSet}/secrets`, { value: 'sample' });
  for (const verb of ['retrieve', 'delete']) {
    fits[`toolSetAuth.${verb}`] = { ids: [signInSet] };
    fits[`toolSets.secrets.${verb}`] = { ids: [signInSet, secret] };
  }
  fits['connections.createLink'] = { fields: { toolSetId: signInSet } };
}

/** Notes each row that is written, in the writer's own transaction. */
async function watchWrites() {
  const tables = await tablesOf(sql);
  await sql.unsafe(`
    create unlogged table writes (what text);
    create function note() returns trigger language plpgsql as $$ begin
      -- A key's use is noted once a minute, whatever comes of its request.
      if tg_table_name = 'api_keys' and tg_op = 'UPDATE' then
        if new.last_used_at is distinct from old.last_used_at then return null; end if;
      end if;
      insert into writes values (tg_op || ' ' || tg_table_name); return null; end $$;
    ${tables.map(({ name }) => `create trigger note after insert or update or delete on ${name} for each row execute function note()`).join(';')}`);
}

beforeAll(async () => {
  ({ server, party, fits } = await startTarget());
  await addConversation();
  await addSignIn();
  await server.kill();
  sql = connect({ url: server.env.DATABASE_URL }, 1);
  await watchWrites();
  server.env.CADENYA_ROLES = 'api';
  await server.start();
});
afterAll(() => Promise.all([server.close(), sql?.end()]));

const written = async () => [...new Set((await sql`delete from writes returning what`).map(({ what }) => what))];

async function watched(route, parts, sending) {
  const answer = await sending;
  return { route, sent: labelOf(parts), ...answer, wrote: await written() };
}

async function sendEach(routes, casesOf) {
  const answers = [];
  await written();
  for (const route of routes) {
    for (const parts of casesOf(route)) {
      answers.push(await watched(route.name, parts, send(route, parts)));
      if (answers.at(-1).status < 300) fits[route.name]?.spend?.();
    }
  }
  return answers;
}

/** For what is outside the route table. A case may be a function that first makes what it needs. */
async function sendEachRaw(name, cases, share) {
  const answers = [];
  for (const one of some({ name }, cases, share)) {
    const parts = typeof one === 'function' ? await one() : one;
    await written();
    answers.push(await watched(name, parts, sendRaw(parts)));
  }
  return answers;
}

function expectClean(answers, { reason, mayWrite = MAY_WRITE } = {}) {
  expect.soft(faultsIn(answers, reason)).toEqual([]);
  const halfWritten = answers.filter(({ status, wrote }) => status >= 400 && wrote.some((one) => !mayWrite.test(one)));
  expect(halfWritten.map(({ route, sent, status, wrote }) => `${route} ${sent}: ${status}, ${wrote}`)).toEqual([]);
}

const routesWhere = (answers, test) => [...new Set(answers.filter(test).map(({ route }) => route))];

/** The routes that no request got into. */
function unreached(answers) {
  const reached = routesWhere(answers, ({ status }) => ![401, 403, 404].includes(status));
  return routesWhere(answers, ({ route }) => !reached.includes(route));
}

describe('with no fault, no hang and nothing half written,', { timeout: TIMEOUT_MS }, () => {
  it("answers odd requests on each of the widget's routes", async () => {
    const routes = WIDGET_ROUTES.toSorted((a, b) => a.name.endsWith('interrupt') - b.name.endsWith('interrupt'));
    const answers = await sendEach(routes, (route) => [
      ...some(route, pathCases(route), 3),
      ...some(route, queryCases(route), 6),
      ...fieldCases(route, 5, 2),
      ...(route.name === 'conversations.create' ? [{ body: '{"message": "Hello"}' }] : []),
      ...(route.rawBody
        ? [...queryCases(route), ...HEADERS.map((headers) => ({ headers }))].map((one) => ({ ...one, body: 'text' }))
        : []),
      // These would end the turn that the other tests need, or spend its calls.
      ...(/interrupt|approve|deny/.test(route.name) ? [] : some(route, HEADERS, 2).map((headers) => ({ headers }))),
      ...(route.body ? some(route, BODY_CASES, 2) : []),
    ]);
    expectClean(answers, { reason: /"(message|error)":"/ });
    expect(routesWhere(answers, ({ status }) => status < 300)).toEqual(
      expect.arrayContaining(
        ['create', 'continue', 'listEvents', 'setContent', 'upload'].map((name) => `conversations.${name}`),
      ),
    );
  });

  it('answers odd MCP messages', async () => {
    const address = (kind, id) => `/v1/workspaces/default/${kind}/${id}/mcp`;
    const path = address('tool_sets', party.ids.tool_sets);
    const headers = { authorization: `Bearer ${API_KEY}`, 'content-type': 'application/json' };
    const messages = [
      { method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: { elicitation: {} } } },
      { method: 'tools/list', params: { cursor: '', _meta: {} } },
      { method: 'tools/call', params: { name: 'listProducts', arguments: {}, _meta: { progressToken: 1 } } },
      { method: 'tools/call', params: { name: 'listOrders', arguments: { status: 'placed' } } },
      { method: 'notifications/cancelled', params: { requestId: 1 } },
      { result: { action: 'accept', content: {} } },
    ].map((message) => ({ jsonrpc: '2.0', id: 1, ...message }));
    const variantsOf = (value) => [
      ...TEXTS,
      ...NUMBERS,
      ...SHAPES,
      ...Object.keys(typeof value === 'object' ? value : {}).flatMap((key) =>
        variantsOf(value[key]).map((odd) => ({ ...value, [key]: odd })),
      ),
    ];
    const call = { method: 'POST', path, headers, body: JSON.stringify(messages[2]) };
    const withBody = (body) => ({ ...call, body, label: body.toString().slice(0, 300) });
    const ownHeaders = ['mcp-session-id', 'mcp-protocol-version', 'cadenya-tenant', 'cadenya-subject'].flatMap((name) =>
      ['', '\xFF', 'a'.repeat(5000)].map((value) => ({ [name]: value })),
    );
    const answers = [
      ...(await sendEachRaw('mcp', [call, ...BODY_CASES.map(({ body }) => withBody(body))], 20)),
      ...(await sendEachRaw(
        'mcp',
        messages.flatMap(variantsOf).map((one) => withBody(JSON.stringify(one))),
        80,
      )),
      ...(await sendEachRaw(
        'mcp',
        [...HEADERS.slice(1), ...ownHeaders].map((odd) => ({ ...call, headers: { ...headers, ...odd }, label: odd })),
        25,
      )),
      ...(await sendEachRaw(
        'mcp',
        ['tool_sets', 'agents'].flatMap((kind) =>
          ENCODINGS.flatMap((odd) => [
            { ...call, path: address(kind, odd) },
            { ...call, path: `${path}?mode=${odd}` },
            {
              method: 'GET',
              path: `/.well-known/oauth-protected-resource${address(kind, odd).replace('default', party.workspaceId)}`,
            },
            { method: 'GET', path: `/.well-known/oauth-protected-resource${path.replace('default', odd)}` },
          ]),
        ),
        20,
      )),
    ];
    // The log of calls is written a little after each, which the next test would take for its own doing.
    const since = new Date().toISOString();
    await sendRaw(call);
    await expect
      .poll(() => sql`select from mcp_calls where created_at >= ${since}::text::timestamptz`, { timeout: 10_000 })
      .not.toHaveLength(0);
    expectClean(answers, { mayWrite: / mcp_calls$/ });
    expect(answers.filter(({ body }) => body.includes('"code":-32603')).map(({ sent }) => sent)).toEqual([]);
    expect(JSON.parse(answers[0].body).result.isError).not.toBe(true);
  });

  it('answers odd OAuth requests and pages', async () => {
    const form = (path, body) => ({ method: 'POST', path: `/api/cli/oauth/${path}`, headers: FORM, body });
    const { device_code: code } = await logInDevice(server);
    const poll = 'client_id=cadenya-cli&grant_type=urn:ietf:params:oauth:grant-type:device_code';
    const forms = [
      ...['device_name', 'claim_token']
        .flatMap(oddPairs)
        .map((pair) => form('device_authorization', `client_id=cadenya-cli&${pair}`)),
      ...['device_code', 'grant_type']
        .flatMap(oddPairs)
        .map((pair) => form('token', `${poll}&device_code=${code}&${pair}`)),
      ...BODY_CASES.map(({ body }) => form('token', body)),
    ];
    const paths = [
      'oauth/connect',
      'oauth/callback',
      'oauth/clients',
      'assets',
      'sample-shop/orders',
      'widgets',
      'agents',
    ];
    const pages = paths.flatMap((path) =>
      ENCODINGS.flatMap((odd) => ['GET', 'POST', 'OPTIONS'].map((method) => ({ method, path: `/${path}/${odd}` }))),
    );
    const callbacks = ['code', 'error', 'iss', 'state'].flatMap(oddPairs).map((pair) => async () => {
      const { url } = await party.api.post('~/connections:createLink', { toolSetId: signInSet });
      const asked = await fetch(url, { method: 'POST', redirect: 'manual' });
      const state = new URL(asked.headers.get('location')).searchParams.get('state');
      return { method: 'GET', path: `/oauth/callback/${signInSet}?${pair}&state=${state}` };
    });
    const answers = [
      ...(await sendEachRaw('oauth.device', forms, 30)),
      ...(await sendEachRaw('oauth.pages', pages, 40)),
      ...(await sendEachRaw('oauth.callback', callbacks, 8)),
    ];
    // A link is spent by its first use, whatever comes of it.
    expectClean(answers, {
      reason: /"(message|error)":|<html/,
      mayWrite: /^UPDATE (connect_links|device_logins)$|rate_counts/,
    });
    expect(routesWhere(answers, ({ wrote }) => wrote.length > 0)).toEqual(['oauth.device', 'oauth.callback']);
  });

  it('answers odd contents of an upload, and keeps none that is not what was declared', async () => {
    const put = (body, sizeBytes, headers) => async () => {
      const spec = { filename: 'file', contentType: 'application/json', sizeBytes: String(sizeBytes) };
      const { info } = await party.api.post('~/uploads', { metadata: { name: 'file' }, spec });
      const path = info.uploadUrl.slice(server.url.length);
      return { method: 'PUT', path, body, headers: { 'content-type': spec.contentType, ...headers } };
    };
    const bodies = BODY_CASES.map(({ body }) => body).filter((body) => body.length > 0);
    const kept = await sendEachRaw(
      'uploads',
      bodies.map((body) => put(body, Buffer.byteLength(body))),
      4,
    );
    const wrong = [put('', 2), put('{} ', 2), ...HEADERS.slice(0, 3).map((headers) => put('{}', 2, headers))];
    const refused = await sendEachRaw('uploads', wrong, wrong.length);
    expectClean([...kept, ...refused]);
    expect([kept, refused].map((answers) => [...new Set(answers.map(({ status }) => status))])).toEqual([[204], [400]]);
  });

  it('answers odd values that the schemas of the management API let through', async () => {
    // A password costs a tenth of a second, and the main suite tries those.
    const routes = ROUTES.filter(({ browserOnly }) => !browserOnly);
    const [others, last] = [false, true].map((ends) => routes.filter(({ name }) => ENDS.test(name) === ends));
    // Parts are taken away before their wholes.
    const ordered = [...others, ...last.toReversed().toSorted((a, b) => b.kinds.length - a.kinds.length)];
    const answers = await sendEach(ordered, (route) => [...fieldCases(route, 4, 0), {}]);
    expectClean(answers);
    // These need a token of their own, a temporary workspace or a connected account.
    expect(unreached(answers)).toEqual([
      'workspaces.allowHosts',
      'workspaces.claimStatus',
      'uploads.putContent',
      'objectives.downloadMedia',
      'connections.revoke',
    ]);
    // The watch sees what is written, and so would see what is half written.
    expect(answers.findLast(({ route }) => route === 'agents.create').wrote).toContain('INSERT agents');
  });

  it('has logged no error', () => {
    expect(loggedErrors()).toEqual([]);
  });
});
