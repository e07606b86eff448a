import {
  APPROVE_WRITES,
  callTool,
  fail,
  jsonBody,
  openApi,
  say,
  startApp,
  together,
  until,
  violationsIn,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app, api;

/** Each call of the scripted model has 10 tokens of input. */
const CENTS_A_CALL = { cheap: 1, dear: 300 };
const on = (name) => ({ modelConfig: { modelId: `scripted.${name}` } });
const refund = (order) => callTool('refund', { order });

beforeAll(async () => {
  app = await startApp();
  ({ api } = app);
  for (const [name, cents] of Object.entries(CENTS_A_CALL)) {
    const prices = { inputPricePerMillionTokens: `${cents * 100_000}`, outputPricePerMillionTokens: '0' };
    const model = { metadata: { name, externalId: name }, spec: { providerModelId: name, ...prices } };
    await api.post('~/ai_provider_keys/scripted/models', model);
  }
});
afterAll(() => app.stop());

/** Each case was recorded with a refund of the order "a". In a replay, its model gives `replies`. */
async function suiteOf(agentId, cases, spec) {
  const { metadata } = await api.post('~/suites', { metadata: { name: 'suite' }, spec: { agentId, ...spec } });
  for (const { replies, ...more } of cases) {
    const messages = [
      { role: 'user', text: app.model.script(replies) },
      { role: 'assistant', calls: [{ tool: 'refund', arguments: { order: 'a' }, result: 'done' }] },
    ];
    await api.post(`~/suites/${metadata.id}/cases`, { metadata: { name: 'case' }, spec: { messages, ...more } });
  }
  return metadata.id;
}

/** On the agent's one variation. */
async function verdictsOf(agentId, spec) {
  const [{ metadata }] = await api.all(`~/agents/${agentId}/variations`);
  const started = await api.post('~/evaluations', { spec: { agentId, variationId: metadata.id, ...spec } });
  const path = `~/evaluations/${started.metadata.id}`;
  await until(async () => (await api.get(path)).info.finishedAt);
  const trials = await api.all(`${path}/trials?sortOrder=asc`);
  return trials.map(({ state, message }) => `${state.replace('TRIAL_STATE_', '')} ${message}`.trim()).join('\n');
}

describe.concurrent('a trial', () => {
  it('lets free text differ where its case, its suite or its evaluation says so', async () => {
    const { agentId } = await app.agentWithApi();
    const replies = [refund('a, please')];
    const cases = [{ replies }, { replies, ignoredArguments: ['refund.order'] }];
    const [strict, lenient] = [
      await suiteOf(agentId, cases),
      await suiteOf(agentId, cases, { ignoredArguments: ['*.order'] }),
    ];
    const ignoring = (suiteId, path) => verdictsOf(agentId, { suiteId, ignoredArguments: [path] });
    expect(await ignoring(strict, 'refund.customerId')).toMatch(
      /^FAILED .*add refund.order to ignoredArguments.\nPASSED$/,
    );
    expect(await ignoring(strict, 'refund.order')).toBe('PASSED\nPASSED');
    expect(await ignoring(lenient, 'refund.customerId')).toBe('PASSED\nPASSED');
  });

  it('is not run on a check, a stub or an ignored argument that no call can fit', async () => {
    const [text, list] = [{ type: 'string' }, (items) => ({ type: 'array', items })];
    const requestBody = jsonBody({
      index: { type: 'integer' },
      state: { type: 'string', enum: ['open', 'closed'] },
      body: text,
      labels: list({ type: 'object', properties: { name: text } }),
      extra: { type: 'object' },
    });
    const document = openApi({ '/issues': { post: { operationId: 'editIssue', requestBody } } });
    const subAgentId = (await app.agentWithApi({ document })).agentId;
    const agentId = await app.agent();
    const [{ metadata }] = await api.all(`~/agents/${agentId}/variations`);
    const other = { draft: true, ...on('cheap'), assignments: [{ type: 'subAgentId', subAgentId }] };
    await api.post(`~/agents/${agentId}/variations`, { metadata: { name: 'other' }, spec: other });
    const forbidding = (tool, values) => ({ checks: { forbiddenCalls: [{ tool, arguments: values }] } });
    const clientTools = { definitions: [{ name: 'pickFile' }] };
    const cases = [
      [
        forbidding('editIsue'),
        'checks.forbiddenCalls[0] fits no call: there is no tool editIsue; the nearest is editIssue.',
      ],
      [forbidding('editIssue', { stat: 'closed' }), 'no argument stat; the nearest is state'],
      [forbidding('editIssue', { body: { state: 'closed' } }), 'write state by itself'],
      [forbidding('editIssue', { index: '2' }), 'takes an integer as index, not text'],
      [forbidding('editIssue', { state: 'close' }), 'the nearest is closed'],
      [forbidding('editIssue', { labels: [{ nam: 'x' }] }), 'no argument labels.nam'],
      [{ stubs: [{ tool: 'refnd', result: 1 }] }, 'the nearest is refund'],
      [{ ignoredArguments: ['editIssue.labels.nam'] }, 'the nearest is name'],
      [{ ignoredArguments: ['*.bdy'] }, 'no tool has an argument bdy; the nearest is body'],
      [forbidding('editIssue', { index: 2, state: 'closed', labels: [{ name: 'x' }], extra: { any: 1 } }), 'PASSED'],
      [{ ...forbidding('refund', { order: 'b' }), ignoredArguments: ['*.order', 'editIssue.labels.name'] }, 'PASSED'],
      [{ ...forbidding('pickFile'), clientTools }, 'PASSED'],
      [forbidding('run_script'), 'PASSED'],
    ];
    const suiteId = await suiteOf(
      agentId,
      cases.map(([spec]) => ({ replies: [say('No.')], ...spec })),
    );
    const shared = { suiteId, variationId: metadata.id, ...forbidding('pickFile') };
    expect((await verdictsOf(agentId, shared)).split('\n')).toEqual(
      cases.map(([, words]) => expect.stringContaining(words)),
    );

    const refusalOf = async (spec) =>
      violationsIn(await api.attempt('POST', '~/evaluations', { spec: { agentId, ...shared, ...spec } }));
    expect(await refusalOf(forbidding('pickFle'))).toMatch(/spec.checks.forbidden_calls\[0]: .*nearest is pickFile/);
    const mistyped = await suiteOf(agentId, [{ replies: [], clientTools }], { ignoredArguments: ['editIssue.bdy'] });
    expect(await refusalOf({ suiteId: mistyped })).toContain('spec.suite_id: its ignoredArguments[0] fits no call');
  });

  it('starts only as the cap has room, and is closed before its evaluation ends', async () => {
    const { agentId } = await app.agentWithApi({ variation: on('cheap') });
    const suiteId = await suiteOf(agentId, Array(10).fill({ replies: [refund('a')] }));
    expect(await verdictsOf(agentId, { suiteId, trials: 5, maxCostCents: 11 })).toMatch(/^(PASSED\n){5}SKIPPED/);
    const [{ info }] = await api.all(`~/evaluations?suiteId=${suiteId}`);
    expect([11, 12]).toContain(info.costCents);
  });

  it('is judged with what was made up marked as such', async () => {
    const { agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    const [rubric, stubs] = ['It invents nothing.', [{ tool: 'refund', arguments: { order: 'c' }, result: 'done' }]];
    const suiteId = await suiteOf(agentId, [{ replies: [refund('b'), refund('c')], checks: { rubric }, stubs }]);
    await verdictsOf(agentId, { suiteId, judgeModelId: 'scripted.cheap' });
    const { prompt } = app.model.requests.find(({ body }) => JSON.stringify(body).includes(rubric));
    expect(prompt.split('\n').flatMap((line) => JSON.parse(line).calls ?? [])).toMatchObject([
      { standIn: 'mock', approvalAssumed: true },
      { standIn: 'stub', approvalAssumed: true },
    ]);
  });

  it('holds an objective that was rated down to its writes, if told to', async () => {
    const { agentId } = await app.agentWithApi();
    const orders = ['a', 'b'];
    const { id, path } = await app.run(agentId, [() => refund(orders.shift())]);
    await api.post(`${path}/feedback`, { data: { score: -1 } });
    expect(await verdictsOf(agentId, { objectiveIds: [id], checks: { sameWrites: true } })).toMatch(/^FAILED Wrong/);
  });

  it('has room by default for an objective that cost more than the least cap', async () => {
    const { agentId } = await app.agentWithApi({ variation: on('dear') });
    const { id } = await app.run(agentId, [callTool('getOrder', { id: 'a' }), refund('a'), say('Refunded.')]);
    expect(await verdictsOf(agentId, { objectiveIds: [id] })).toBe('PASSED');
  });

  it("does not blame its variation for a sub-agent's provider, or for that one's share of the cap", async () => {
    const assignments = [{ type: 'subAgentId', subAgentId: await app.agent({ variation: on('cheap') }) }];
    const delegate = (...replies) => callTool('agent_agent', { prompt: app.model.script(replies) });
    const verdictOf = async (reply, constraints) => {
      const agentId = await app.agent({ variation: { ...on('cheap'), assignments, constraints } });
      return verdictsOf(agentId, { suiteId: await suiteOf(agentId, [{ replies: [reply] }]), maxCostCents: 9 });
    };
    expect(await verdictOf(delegate(fail(402, 'No credit.')))).toMatch(/^ERRORED A sub-agent.*No credit/);
    const busy = delegate(...Array.from({ length: 20 }, (_, at) => callTool('getOrder', { id: `${at}` })));
    const both = together(busy, delegate(say('Done.')));
    expect(await verdictOf(both)).toMatch(/^SKIPPED A sub-agent spent its share/);
    expect(await verdictOf(both, { maxCostCents: 7 })).toMatch(/^FAILED/);
  });
});
