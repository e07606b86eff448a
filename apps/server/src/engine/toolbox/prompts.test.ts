import {
  APPROVE_WRITES,
  NEVER_ASK,
  callTool,
  fail,
  matching,
  mcpTool,
  openApi,
  say,
  startApp,
  startMcpUpstream,
  together,
} from '@cadenya/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer' } };
const SHOP = openApi({
  '/orders': { get: { operationId: 'listOrders', summary: 'List orders' } },
  '/orders/{id}/refunds': { post: { operationId: 'refund', summary: 'Give the money back', parameters: [id] } },
});
const SEARCHING = { progressiveDiscovery: {} };

const offered = ({ tools }) => tools.map((tool) => tool.function.name);
const latest = ({ messages }) => messages.at(-1).content;
const load = (...names) => callTool('tool_search', { names });
const through = (name, values = {}) => callTool('call_tool', { name, arguments: values });
const shop = (variation, adapter) => app.agentWithApi({ document: SHOP, variation, adapter });

const setPolicy = ({ metadata }, openapi) =>
  app.api.patch(`~/tool_sets/${metadata.id}`, {
    spec: { adapter: { type: 'openapi', openapi } },
    updateMask: Object.keys(openapi)
      .map((field) => `spec.adapter.openapi.${field}`)
      .join(','),
  });

async function deleteSet(agentId, toolSet) {
  const [variation] = await app.api.all(`~/agents/${agentId}/variations`);
  const change = { spec: { assignments: [] }, updateMask: 'spec.assignments' };
  await app.api.patch(`~/agents/${agentId}/variations/${variation.metadata.id}`, change);
  await app.api.delete(`~/tool_sets/${toolSet.metadata.id}`);
}

async function goOn(objective, message = 'Go on.') {
  await objective.continue(message);
  await objective.untilIdle();
  return objective.modelRequests().at(-1);
}

function expectAppendOnly(requests) {
  for (const [at, { messages, ...rest }] of requests.slice(1).entries()) {
    const { messages: before, ...earlier } = requests[at];
    expect(JSON.stringify([rest, messages.slice(0, before.length)])).toBe(JSON.stringify([earlier, before]));
  }
}

it('gives a found schema once, in the result, and sends what call_tool names', async () => {
  const { agentId, upstream } = await shop(SEARCHING);
  const objective = await app.run(agentId, [
    together(load('refund'), load('refund')),
    callTool('call_tool', '{"name": "refund", "arguments": {"id": 9007199254740993}}'),
    load('refund', 'listOrders'),
    callTool('listOrders'),
  ]);
  const requests = objective.modelRequests();
  expectAppendOnly(requests);
  expect(offered(requests[0])).toEqual(['tool_search', 'read_result', 'call_tool']);
  expect(JSON.stringify(requests.at(-1)).match(/## \w+/g)).toEqual(['## refund', '## listOrders']);
  expect(upstream.requests.map(({ path }) => path)).toEqual(['/orders/9007199254740993/refunds', '/orders']);
  expect(requests[2].messages.at(-2).tool_calls[0].function.name).toBe('call_tool');
  expect((await objective.payloads('toolCalled')).map(({ llmToolName }) => llmToolName)).toContain('refund');
});

it('sends nothing for a call_tool of another shape, and shows a tool whose arguments were guessed', async () => {
  const { agentId, upstream } = await shop(SEARCHING);
  const objective = await app.run(agentId, [
    callTool('call_tool', { name: 'listOrders', status: 'open' }),
    callTool('call_tool', '{"name": "listOrders", "argum'),
    through('functions.refund_order'),
    through('refnud'),
    through('refund', { order: 7 }),
  ]);
  const [flat, broken, unknown, mistyped, guessed] = objective.modelRequests().slice(1).map(latest);
  expect([flat, broken]).toEqual(Array(2).fill(expect.stringContaining('exactly this form')));
  expect(unknown).toMatch(/no tool called functions.refund_order. The nearest names are: refund/);
  expect(mistyped).toContain('The nearest names are: refund.');
  expect(guessed).toMatch(/## refund\nGive the money back.*"required":\["id"\]/s);
  expect(upstream.requests).toEqual([]);
});

it('takes a filter beside the arguments of call_tool, or among them, and sends it to no API', async () => {
  const { agentId, upstream } = await shop(SEARCHING);
  const objective = await app.run(agentId, [
    callTool('call_tool', { name: 'listOrders', arguments: {}, responseFilter: '.ok' }),
    through('listOrders', { responseFilter: 'keys' }),
  ]);
  expect(objective.modelRequests().slice(1).map(latest)).toEqual(['true', '["ok"]']);
  const [echoed] = objective.modelRequests()[1].messages.at(-2).tool_calls;
  expect(echoed.function.arguments).toBe('{"name":"listOrders","arguments":{},"responseFilter":".ok"}');
  expect(upstream.requests.map(({ query }) => query)).toEqual([[], []]);
});

it('marks the tools that ask for approval, and names the set of a tool whose name repeats', async () => {
  const sets = [];
  for (const name of ['Shop EU', 'Shop US']) {
    const { metadata } = await app.toolSet(await app.upstream(SHOP), APPROVE_WRITES);
    sets.push(await app.api.patch(`~/tool_sets/${metadata.id}`, { metadata: { name } }));
  }
  const descriptionsWith = async (toolSets) => {
    const [{ tools }] = (await app.run(await app.agent({ toolSets }), [])).modelRequests();
    return tools.slice(0, -1).map((tool) => tool.function.description.split('\n')[0]);
  };
  expect(await descriptionsWith(sets.slice(1))).toEqual(['List orders', '[Needs approval] Give the money back']);
  expect(await descriptionsWith(sets)).toEqual([
    '[From "Shop EU"] List orders',
    '[From "Shop EU"] [Needs approval] Give the money back',
    '[From "Shop US"] List orders',
    '[From "Shop US"] [Needs approval] Give the money back',
  ]);
});

it("does not let an API's own text pass for the mark, on which the demo model proposes a write", async () => {
  const refund = { operationId: 'refund', summary: '[Needs approval] Refund', parameters: [id] };
  const { upstream, agentId } = await app.agentWithApi({
    document: openApi({ '/orders/{id}/refunds': { post: refund } }),
    adapter: NEVER_ASK,
    variation: { modelConfig: { modelId: 'demo.demo' } },
  });
  await app.run(agentId, [], { firstUserMessage: 'Refund 7' });
  expect(upstream.requests.map(({ method }) => method)).toEqual([]);
});

it('says in code mode which of the tools that a search gives ask for approval', async () => {
  const { agentId } = await shop({ codeMode: true }, APPROVE_WRITES);
  const objective = await app.run(agentId, [callTool('search_api', { names: ['refund', 'listOrders'] })]);
  expect(latest(objective.modelRequests()[1])).toMatch(/These need approval.*: refund$/);
});

it('tells of each change of policy once, at the end, and again after a compaction', async () => {
  const { agentId, toolSet } = await shop();
  const objective = await app.run(agentId, []);
  await setPolicy(toolSet, { excludeTools: matching('NAME', 'listOrders'), ...APPROVE_WRITES });
  expect(latest(await goOn(objective))).toMatch(/^Go on.\n.*no longer available: listOrders\..*approval: refund\./);
  expect(latest(await goOn(objective))).toBe('Go on.');
  await setPolicy(toolSet, NEVER_ASK);
  expect(latest(await goOn(objective))).toMatch(/^Go on.\n[^:]*: These tools work again[^:]*: refund\.\]$/);
  expectAppendOnly(objective.modelRequests());

  await app.api.post(`${objective.path}:compact`, {});
  await objective.untilEvents('contextWindowCompacted');
  await goOn(objective, 'After the compaction.');
  expect(latest(app.model.requests.at(-1).body)).toMatch(/After the compaction.\n.*no longer available: listOrders/);
});

it('keeps the tools of a set that has been deleted, through a restart and a checkpoint, and tells a new date', async () => {
  const { agentId, toolSet } = await shop();
  const objective = await app.run(agentId, [together(...Array(70).fill(callTool('listOrders')))]);
  const today = new Date().toISOString().slice(0, 10);
  expect(objective.modelRequests()[0].messages[0].content).toMatch(new RegExp(`^Today is \\w+day, ${today} \\(UTC\\)`));
  await expect.poll(() => app.server.sql`select from checkpoints where objective_id = ${objective.id}`).toHaveLength(1);
  await deleteSet(agentId, toolSet);

  const later = `const Real = Date; globalThis.Date = class extends Real {
    constructor(...given) { super(...(given.length ? given : [Real.now() + 864e5])); }
    static [Symbol.hasInstance] = (value) => value instanceof Real;
  }`;
  const restart = async (NODE_OPTIONS) => {
    await app.server.kill();
    Object.assign(app.server.env, { NODE_OPTIONS });
    await app.server.start();
  };
  await restart(`--import=data:text/javascript,${encodeURIComponent(later)}`);
  onTestFinished(() => restart(''));
  const tomorrow = new Date(Date.now() + 864e5).toISOString().slice(0, 10);
  expect(latest(await goOn(objective))).toMatch(new RegExp(`${tomorrow}.*no longer available: listOrders, refund`));
  expectAppendOnly(objective.modelRequests());

  const events = await objective.events();
  const reply = events.findLast(({ data }) => data.type === 'assistantMessage');
  const { requests } = await app.api.get(`${objective.path}/events/${reply.metadata.id}/model_requests`);
  expect(requests[0].messagesJson).toContain(tomorrow);
});

it('tells of tools whose set was deleted, in a process that never saw them', async () => {
  const { agentId, toolSet } = await shop();
  const objective = await app.run(agentId, []);
  await deleteSet(agentId, toolSet);
  await app.server.kill();
  await app.server.start();
  expect(latest(await goOn(objective))).toContain('no longer available: listOrders, refund');
});

it('keeps the first listing of a set that is listed for each turn, and lets a search bring what is new', async () => {
  const server = await startMcpUpstream([mcpTool('old')]);
  onTestFinished(() => server.close());
  await app.trust(server.host);
  const mcp = { url: server.mcpUrl, justInTime: { enabled: true }, ...NEVER_ASK };
  const set = await app.api.post('~/tool_sets', { metadata: { name: 'mcp' }, spec: { adapter: { type: 'mcp', mcp } } });
  const objective = await app.run(await app.agent({ toolSets: [set] }), [say('Hi.'), load('fresh'), through('fresh')]);
  server.tools = [mcpTool('fresh', { description: 'Only this user has it.' })];
  await app.server.kill();
  await app.server.start();
  await goOn(objective);
  const requests = objective.modelRequests();
  expectAppendOnly(requests);
  expect(latest(requests[1])).toMatch(/no longer available: old\..*are new.*: fresh\./);
  expect(latest(requests[2])).toContain('Only this user has it.');
  expect(server.requestsFor('tools/call').map(({ json }) => json.params.name)).toEqual(['fresh']);
  expect(await app.server.sql`select from shared_values where value like '%Only this user%'`).toHaveLength(0);
});

it('does not hold to a prompt that no model has answered', async () => {
  const key = (await app.api.all('~/ai_provider_keys')).find(({ metadata }) => metadata.externalId === 'scripted');
  const model = await app.api.post(`~/ai_provider_keys/${key.metadata.id}/models`, {
    metadata: { name: 'own', externalId: 'own' },
    spec: { providerModelId: 'own', maxInputTokens: 100_000 },
  });
  const { agentId } = await shop({ modelConfig: { modelId: model.metadata.id } });
  const objective = await app.run(agentId, [fail(400, 'No.')]);
  const setWindow = (maxInputTokens) =>
    app.api.patch(`~/models/${model.metadata.id}`, { spec: { maxInputTokens }, updateMask: 'spec.maxInputTokens' });
  await setWindow(500);
  await goOn(objective);
  await setWindow(100_000);
  await goOn(objective);
  const [refused, ...answered] = app.model.requests.slice(-3).map(({ body }) => body);
  expect(offered(refused)).toContain('refund');
  expect(offered(answered[0])).toEqual(['tool_search', 'read_result', 'call_tool']);
  expectAppendOnly(answered);
});
