import { FILTER_NAME } from '@cadenya/contract/filter-name';
import {
  APPROVE_WRITES,
  ORDERS_API,
  callTool,
  fail,
  gate,
  listen,
  mcpTool,
  NEVER_ASK,
  say,
  startApp,
  startMcpUpstream,
  together,
  trialsOn,
  until,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app, evaluate, replay, runCase;
beforeAll(async () => {
  app = await startApp();
  ({ evaluate, replay, runCase } = trialsOn(app));
});
afterAll(() => app.stop());

const getOrder = (id) => callTool('getOrder', { id });
const refund = (order, more) => callTool('refund', { order, ...more });
const callsOf = ({ messages }) => messages.flatMap(({ calls = [] }) => calls);
const sourcesOf = (run) => callsOf(run).map(({ source }) => source?.replace('RESULT_SOURCE_', ''));
const resultsIn = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

const withoutIds = (bodies) => JSON.stringify(bodies).replaceAll(/toolcall_\w+/g, '');
const delegate = (...replies) => callTool('agent_agent', { prompt: app.model.script(replies) });
const bossOf = ({ agentId: subAgentId, toolSet }) => {
  const assignments = [
    { type: 'subAgentId', subAgentId },
    { type: 'toolSetId', toolSetId: toolSet.metadata.id },
  ];
  return app.agent({ variation: { assignments, codeMode: true } });
};

/** Replays an objective on its own variation, whose model must get the same requests. */
async function expectFaithful(original) {
  const asked = original.modelRequests();
  const trial = await replay(original);
  expect(JSON.parse(withoutIds(trial.requests))).toEqual(JSON.parse(withoutIds(asked)));
  expect([trial.passed, trial.run.leftRecording]).toEqual([true, undefined]);
  return trial;
}

describe.concurrent('a replay', () => {
  it('sends its model the same requests as the original, and touches nothing outside itself', async () => {
    const hooks = [];
    const receiver = await listen((request, response) => response.end(void hooks.push(request.text)));
    await app.trust(new URL(receiver.url).host);
    const spec = { webhookEventsUrl: receiver.url, enableEpisodicMemory: true };
    const { agentId, upstream } = await app.agentWithApi({ spec });
    let status = 'paid';
    upstream.answer = ({ method, path }) => {
      if (path === '/orders/gone') return { status: 404, body: { error: 'no such order' } };
      if (method === 'POST') return { body: { status: (status = 'refunded'), id: 1 } };
      return {
        headers: { 'content-type': 'application/json', link: '</orders?page=2>; rel="next"' },
        body: { status },
      };
    };
    const note = callTool('store_memory', { key: 'tone', content: 'Brief.' });
    const first = [together(getOrder('a'), getOrder('gone')), say('Shall I?')];
    const second = [refund('a', { customerId: 666 }), getOrder('a'), note, say('Done.')];
    const more = { pinnedParameters: { customerId: '7' }, episodicMemory: { key: 'one' } };
    const original = await app.run(agentId, [...first, ...second], more);
    await original.continue('Yes.');
    await original.untilEvents('assistantMessage', 6);
    await original.untilIdle();
    const [asked, { memoryLayerId }] = [original.modelRequests(), (await app.api.get(original.path)).episodicMemory];
    const [entry] = await app.api.all(`~/memory_layers/${memoryLayerId}/entries`);
    await app.api.delete(`~/memory_layers/${memoryLayerId}/entries/${entry.metadata.id}`);
    const outside = () =>
      app.server
        .sql`select (select sum(objectives + model_calls + tool_calls) from hourly_totals where agent_id = ${agentId}),
        (select count(*) from webhook_deliveries where agent_id = ${agentId}) as hooks,
        (select updated_at from memory_layers where id = ${memoryLayerId}) as layer,
        (select count(*) from memory_entries where layer_id = ${memoryLayerId}) as notes`;
    const [before, sent] = [await outside(), upstream.requests.length];

    const { passed, run, requests, objective } = await replay(original);
    expect(withoutIds(requests)).toBe(withoutIds(asked));
    expect([passed, run.leftRecording]).toEqual([true, undefined]);
    expect(sourcesOf(run)).toEqual(['RECORDED', 'RECORDED', 'RECORDED', 'RECORDED', 'MOCK']);
    expect(callsOf(run)[2].arguments).toEqual({ order: 'a', customerId: 7 });
    expect([upstream.requests.length, await outside()]).toEqual([sent, before]);
    expect(hooks.filter((text) => text.includes(objective.id))).toEqual([]);

    const listed = async (query) =>
      (await app.api.all(`~/objectives?agentId=${agentId}${query}`)).map((one) => one.metadata.id);
    expect([await listed(''), await listed('&replays=true')]).toEqual([[original.id], [objective.id]]);
    await expect(app.api.post(`${objective.path}/feedback`, { data: { score: 1 } })).rejects.toThrow(
      'takes no feedback',
    );
    receiver.close();
  });

  it('answers a read with what was true after the writes that it has made', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    upstream.answer = () => ({ body: { refunds: upstream.requestsTo('POST /refunds').length } });
    const original = await app.run(agentId, [getOrder('a'), refund('a'), getOrder('a'), say('Done.')]);
    const reads = async (...replies) =>
      callsOf((await replay(original, replies)).run).flatMap(({ tool, result }) =>
        tool === 'getOrder' ? JSON.parse(result).refunds : [],
      );
    expect(await reads(refund('a'), getOrder('a'), getOrder('a'))).toEqual([1, 1]);
    expect(await reads(getOrder('a'), getOrder('a'), refund('a'), getOrder('a'))).toEqual([0, 0, 1]);
  });

  it('says where it leaves the recording, and mocks what was not recorded from the schema of the answer', async () => {
    const document = structuredClone(ORDERS_API);
    const properties = { id: { type: 'integer', minimum: 10 }, order: { type: 'string' }, state: { enum: ['sent'] } };
    const content = { 'application/json': { schema: { type: 'object', properties } } };
    document.paths['/refunds'].post.responses = { 201: { description: '', content } };
    const { agentId, upstream } = await app.agentWithApi({ document });
    const original = await app.run(agentId, [refund('a'), say('Done.')]);

    const twice = await replay(original, [refund('a'), refund('a'), getOrder('b'), say('Done.')]);
    expect([twice.passed, sourcesOf(twice.run)]).toEqual([false, ['RECORDED', 'MOCK', 'MOCK']]);
    expect(JSON.parse(callsOf(twice.run)[1].result)).toEqual({ id: 10, order: 'a', state: 'sent' });
    expect(resultsIn(twice.requests.at(-1))[1]).toContain('[Mock:');
    expect(twice.run.leftRecording).toEqual({ message: 2, reason: expect.stringContaining('refund') });
    expect((await twice.objective.payloads('toolResult'))[1].source).toBe('RESULT_SOURCE_MOCK');

    const none = await replay(original, [say('No.')]);
    expect([none.passed, none.run.leftRecording.reason]).toEqual([
      false,
      expect.stringContaining('without the recorded call of refund'),
    ]);
    expect(upstream.requests).toHaveLength(1);
  });

  it('takes stubs, ignores the arguments that its case names, and tells the model its date', async () => {
    const { agentId } = await app.agentWithApi();
    const calls = [{ tool: 'refund', arguments: { order: 'a', customerId: 1 }, result: 'ok', isWrite: true }];
    const { passed, run, requests } = await runCase(
      agentId,
      [getOrder('a'), getOrder('b'), refund('a', { customerId: 2 })],
      {
        messages: [{ role: 'assistant', calls }],
        stubs: [
          { tool: 'getOrder', arguments: { id: 'b' }, result: 'HTTP 404', isError: true },
          { tool: 'getOrder', result: { total: 5 } },
        ],
        ignoredArguments: ['refund.customerId'],
        date: '2024-05-15',
      },
    );
    expect(callsOf(run)).toMatchObject([
      { result: '{"total":5}' },
      { result: 'HTTP 404', isError: true },
      { result: 'ok' },
    ]);
    expect([passed, sourcesOf(run)]).toEqual([true, ['STUB', 'STUB', 'RECORDED']]);
    expect(JSON.stringify(requests[0])).toContain('Wednesday, 2024-05-15');
  });

  it('counts a write that its case does not name, and needs none that the API had refused', async () => {
    const { agentId } = await app.agentWithApi();
    const recorded = (...calls) => [{ role: 'assistant', text: 'No.', calls }];
    const unnamed = { messages: recorded(), writeTools: [] };
    expect((await runCase(agentId, [refund('a')], unnamed)).message).toContain('Extra write');
    expect((await runCase(agentId, [refund('a')], { ...unnamed, readTools: ['refund'] })).passed).toBe(true);
    const refused = { tool: 'refund', arguments: { order: 'a' }, result: 'HTTP 409', isError: true, isWrite: true };
    for (const replies of [[refund('a')], [say('No.')]])
      expect(await runCase(agentId, replies, { messages: recorded(refused) })).toMatchObject({ passed: true });
  });

  it("makes live reads only if asked, never a write, and never with a shared secret in place of a user's", async () => {
    const { agentId, upstream } = await app.agentWithApi({
      adapter: { headers: { 'x-key': '{{ secrets.REPLAYED }}' } },
    });
    await app.api.post('~/workspace_secrets', { metadata: { name: 'REPLAYED' }, spec: { value: 'the-shared-value' } });
    const original = await app.run(agentId, [getOrder('a')], {
      secrets: [{ name: 'REPLAYED', value: 'the-users-value' }],
    });
    const replies = [getOrder('a'), getOrder('b'), refund('b')];
    const lacking = await replay(original, replies, { liveReads: true });
    expect([callsOf(lacking.run)[1].isError, upstream.requests.length]).toEqual([true, 1]);

    const unused = await app.run(agentId, [], { secrets: [{ name: 'REPLAYED', value: 'the-users-value' }] });
    await replay(unused, replies, { liveReads: true });
    expect(upstream.requests).toHaveLength(1);

    const { run } = await replay(
      original,
      replies,
      { liveReads: true },
      { secrets: [{ name: 'REPLAYED', value: 'a-test-value' }] },
    );
    expect(sourcesOf(run)).toEqual(['RECORDED', 'LIVE', 'MOCK']);
    expect(upstream.requests.slice(1).map(({ path, headers }) => [path, headers['x-key']])).toEqual([
      ['/orders/b', 'a-test-value'],
    ]);
  });

  it('gets the recorded decisions, and notes an approval that it takes as given', async () => {
    const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    const replies = [refund('a'), refund('a'), refund('b')];
    const original = await app.start(agentId, replies.slice(0, 2));
    await original.deny((await original.untilEvents('toolApprovalRequested'))[0], 'Check first.');
    await original.approve((await original.untilEvents('toolApprovalRequested', 2))[1]);
    await original.untilIdle();

    const same = await replay(original, replies);
    expect(callsOf(same.run).map(({ decision }) => decision)).toEqual([
      'DECISION_DENIED',
      'DECISION_APPROVED',
      'DECISION_ASSUMED',
    ]);
    expect(resultsIn(same.requests[2])).toEqual(resultsIn(original.modelRequests()[2]));
    expect((await same.objective.payloads('notice')).map(({ key }) => key)).toEqual([
      'approval_assumed',
      'left_recording',
    ]);
    expect([same.assumedApprovals, upstream.requests.length]).toEqual([1, 1]);
  });

  it('keeps a write of unknown outcome in doubt, so that the gate asks before a repeat', async () => {
    const { agentId } = await app.agentWithApi();
    const calls = [
      {
        tool: 'refund',
        arguments: { order: 'a' },
        result: 'Lost.',
        isError: true,
        outcomeUnknown: true,
        isWrite: true,
      },
    ];
    const { objective } = await runCase(agentId, [refund('a'), refund('a')], {
      messages: [{ role: 'assistant', calls }],
    });
    expect(await objective.payloads('toolApprovalRequested')).toMatchObject([
      { reason: 'APPROVAL_REASON_OUTCOME_UNKNOWN' },
    ]);
  });

  it('runs scripts and sub-agents anew, and answers their calls from the recording', async () => {
    const worker = await app.agentWithApi({ adapter: APPROVE_WRITES });
    const { upstream } = worker;
    const lines = Array.from({ length: 3000 }, (_, id) => ({ id, name: `line ${id}` }));
    upstream.answer = () => ({ body: { lines } });
    const script = callTool('run_script', { code: "return (await tools.getOrder({ id: 'a' })).lines.length" });
    const refunding = delegate(refund('a'), say('Refunded.'));
    const original = await app.start(await bossOf(worker), [script, refunding]);
    await original.approve((await original.untilEvents('toolApprovalRequested'))[0]);
    await original.untilIdle();

    const same = await replay(original);
    expect(callsOf(same.run)).toMatchObject([
      { tool: 'run_script', isBuiltIn: true, result: '3000' },
      { tool: 'getOrder', through: 'run_script', source: 'RESULT_SOURCE_RECORDED' },
      { tool: 'agent_agent', result: 'Refunded.' },
      { tool: 'refund', through: 'agent_agent', source: 'RESULT_SOURCE_RECORDED', decision: 'DECISION_APPROVED' },
    ]);
    expect([same.passed, same.run.leftRecording, same.run.modelCalls]).toEqual([true, undefined, 5]);
    expect((await replay(original, [together(refunding, refunding)])).passed).toBe(false);
    expect(upstream.requests).toHaveLength(2);
  });

  it('knows in the whole tree which writes have been made', async () => {
    const worker = await app.agentWithApi();
    worker.upstream.answer = () => ({ body: { refunds: worker.upstream.requestsTo('POST /refunds').length } });
    const [first, second] = [delegate(refund('a')), delegate(getOrder('a'), refund('a'))];
    const original = await app.run(await bossOf(worker), [getOrder('a'), first, getOrder('a'), second, say('Done.')]);
    const resultsOf = (run) => callsOf(run).map(({ result }) => result);
    const { run } = await expectFaithful(original);
    expect(resultsOf(run)).toEqual(resultsOf(await app.api.get(`${original.path}/transcript`)));
    expect((await replay(original, [first])).run.leftRecording.reason).toContain('without the recorded call');
  });

  it('gives every kind of result as the original got it', async () => {
    const { agentId, upstream } = await app.agentWithApi({ variation: { codeMode: true } });
    const rows = (length) => Array.from({ length }, (_, id) => ({ id, name: `line ${id}` }));
    const answers = {
      large: { body: rows(3000) },
      list: { body: rows(300) },
      empty: { status: 204, body: '' },
      binary: { headers: { 'content-type': 'application/zip' }, body: Buffer.from([80, 75, 3, 4, 0, 255]) },
      refused: { status: 400, body: rows(3000) },
      paged: { headers: { 'content-type': 'application/json', link: '</orders?page=2>; rel="next"' }, body: [1] },
    };
    upstream.answer = ({ path }) => answers[path.split('/').at(-1)];
    const ids = Object.keys(answers);
    const code = `const all = []; for (const id of ${JSON.stringify(ids)})
      all.push(await tools.getOrder({ id }).then((one) => JSON.stringify(one)?.slice(0, 99), (error) => error.status));
      return all`;
    const filtered = ids.map((id) => callTool('getOrder', { id, [FILTER_NAME]: '.[0]' }));
    const replies = [together(...ids.map(getOrder)), together(...filtered), callTool('run_script', { code })];
    const own = [together(callTool('list'), callTool('look'))];
    const clientTools = { definitions: [{ name: 'list' }, { name: 'look' }] };
    const original = await app.start(agentId, [...own, ...replies, say('Done.')], { clientTools });
    const contents = [
      { type: 'text', text: { text: JSON.stringify(rows(3000)) } },
      { type: 'image', image: { data: 'R0lGODlhAQABAAAAACw=', mimeType: 'image/gif' } },
    ];
    for (const [at, { toolCallId }] of (await original.untilEvents('toolCalled', 2)).entries())
      await app.api.post(`${original.path}/tool_calls/${toolCallId}:setContent`, { content: [contents[at]] });
    await original.untilEvents('assistantMessage', 5);
    const { run } = await expectFaithful(await original.untilIdle());
    expect(sourcesOf(run).filter((source) => source === 'RECORDED')).toHaveLength(20);
  });

  it('lets the user cut in where they did, by a queued message or an interrupt', async () => {
    for (const interrupts of [false, true]) {
      const { agentId, upstream } = await app.agentWithApi();
      const held = gate();
      upstream.answer = () => held.opened.then(() => ({ body: {} }));
      const obey = ({ messages }) => (messages.at(-1).content === 'Stop.' ? say('Stopped.') : refund('a'));
      const original = await app.start(agentId, [getOrder('a'), obey]);
      await until(() => upstream.requests.length === 1);
      await app.api.post(`${original.path}:continue`, { message: 'Stop.', enqueue: true });
      if (interrupts) await app.api.post(`${original.path}:interrupt`, {});
      else held.open();
      await original.untilEvents('assistantMessage', 2);
      held.open();
      expect(callsOf((await expectFaithful(await original.untilIdle())).run)).toHaveLength(1);
    }
  });

  it("gives overlays the original's id and labels, and the model the day of each message", async () => {
    const { agentId, toolSet } = await app.agentWithApi();
    const set = { path: 'order', valueTemplate: '{{ objective.labels.shop }}-{{ objective.id }}' };
    const overlays = [{ key: 'own', selector: {}, parameterActions: [{ type: 'set', set }] }];
    const earlier = await app.run(agentId, [refund('a')], { metadata: { labels: { shop: 'a' } } });
    await app.api.patch(`~/tool_sets/${toolSet.metadata.id}`, { spec: { overlays } });
    expect((await replay(earlier)).message).toContain('Wrong arguments to refund');
    await expectFaithful(await app.run(agentId, [callTool('refund', {})], { metadata: { labels: { shop: 'a' } } }));

    const messages = [{ role: 'user', text: 'And tomorrow?', date: '2024-05-17' }];
    const { requests } = await runCase(agentId, [], { messages, date: '2024-05-15', checks: { sameWrites: true } });
    expect(requests.map((body) => JSON.stringify(body).includes('2024-05-17'))).toEqual([false, true]);
  });

  it('stands in for the tools that a server listed, under pins, and only where a server would list them', async () => {
    const properties = { text: { type: 'string' }, customerId: { type: 'string' } };
    const mcp = await startMcpUpstream([{ ...mcpTool('echo'), inputSchema: { type: 'object', properties } }]);
    await app.trust(new URL(mcp.url).host);
    const adapter = { type: 'mcp', mcp: { url: mcp.mcpUrl, justInTime: { enabled: true }, ...NEVER_ASK } };
    const toolSet = await app.api.post('~/tool_sets', { metadata: { name: 'mcp' }, spec: { adapter } });
    const agentId = await app.agent({ toolSets: [toolSet] });
    const pinned = { pinnedParameters: { customerId: '7' } };
    const original = await app.run(agentId, [callTool('echo', { text: 'hi' })], pinned);
    await expectFaithful(original);
    const spec = { modelConfig: { modelId: 'scripted.scripted' }, draft: true };
    const bare = await app.api.post(`~/agents/${agentId}/variations`, { metadata: { name: 'bare' }, spec });
    expect((await replay(original, undefined, { variationId: bare.metadata.id })).passed).toBe(false);
    mcp.close();
  });

  it('answers client tools, shows attachments, and asks no server for the tools that it listed', async () => {
    const mcp = await startMcpUpstream([mcpTool('echo')]);
    await app.trust(new URL(mcp.url).host);
    const adapter = { type: 'mcp', mcp: { url: mcp.mcpUrl, justInTime: { enabled: true }, ...NEVER_ASK } };
    const toolSet = await app.api.post('~/tool_sets', { metadata: { name: 'mcp' }, spec: { adapter } });
    const readFile = (body) => callTool('read_result', { id: /file_\w+/.exec(JSON.stringify(body.messages))[0] });
    const original = await app.start(
      await app.agent({ toolSets: [toolSet] }),
      [callTool('locate'), callTool('echo', { text: 'hi' }), readFile],
      {
        clientTools: { definitions: [{ name: 'locate' }] },
        attachments: [{ uploadId: await app.upload('the invoice', 'text/plain') }],
      },
    );
    const [{ toolCallId }] = await original.untilEvents('toolCalled');
    await app.api.post(`${original.path}/tool_calls/${toolCallId}:setContent`, {
      content: [{ type: 'text', text: { text: 'Oslo' } }],
    });
    await original.untilIdle();
    const sent = mcp.requests.length;

    const { passed, run } = await replay(original);
    expect(callsOf(run).map(({ result }) => result)).toEqual(['Oslo', expect.stringContaining('"hi"'), 'the invoice']);
    expect([passed, mcp.requests.length]).toEqual([true, sent]);

    const agentId = (await app.api.get(original.path)).configSnapshot.agent.metadata.id;
    const suiteId = (await app.api.post('~/suites', { metadata: { name: 's' }, spec: { agentId } })).metadata.id;
    await app.api.post(`~/suites/${suiteId}/cases:keep`, { objectiveIds: [original.id] });
    await app.server.sql`delete from objectives where id = ${original.id}`;
    expect(callsOf((await evaluate(agentId, { suiteId })).run).at(-1).result).toBe('the invoice');
    mcp.close();
  });

  it('fails at a turn that fails, and needs no attention', async () => {
    const original = await app.run(await app.agent(), [say('Hello.')]);
    const { passed, run, objective } = await replay(original, [fail(400, 'No such parameter.')]);
    expect([passed, run.failure]).toEqual([false, expect.stringContaining('No such parameter.')]);
    expect((await app.api.get(objective.path)).state).toBe('OBJECTIVE_STATE_FAILED');
    expect(await app.api.all('~/objectives?needsAttention=true')).toEqual([]);
  });

  it('hands over to a simulated user where it leaves the recording, who sees no result', async () => {
    const { agentId } = await app.agentWithApi();
    const [answers, asked] = [['Order a.', 'Yes.', '[DONE]'], []];
    app.model.otherwise = ({ messages }) => {
      if (!messages[0].content.startsWith('You play the user')) return say('OK');
      return say(answers[asked.push(JSON.parse(messages[1].content)) - 1]);
    };
    const calls = [{ tool: 'refund', arguments: { order: 'a' }, result: 'a-hidden-result', isWrite: true }];
    const messages = [
      { role: 'assistant', calls, text: 'Refunded.' },
      { role: 'user', text: 'Thanks.' },
    ];
    const replies = [say('Which order?'), say('Sure?'), refund('a'), say('Refunded it.')];
    const { passed, run } = await runCase(
      agentId,
      replies,
      { messages, userGoal: 'A refund.' },
      { simulatedUser: { modelId: 'scripted.scripted' } },
    );
    const said = run.messages.filter(({ role }) => role === 'user').slice(1);
    expect(said).toMatchObject([
      { text: 'Order a.', isSimulated: true },
      { text: 'Yes.', isSimulated: true },
    ]);
    expect([passed, asked.length, asked[0].goal, asked[2].now.at(-1)]).toEqual([
      true,
      3,
      'A refund.',
      { assistant: 'Refunded it.' },
    ]);
    expect(JSON.stringify(asked)).not.toContain('a-hidden-result');
  });
});
