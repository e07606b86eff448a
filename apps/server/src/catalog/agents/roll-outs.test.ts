import { mcpClient } from '@cadenya/gateway/testing';
import { API_KEY, apiClient, cadenya, callTool, fail, openApi, say, startApp, violationsIn } from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app, api;
beforeAll(async () => {
  app = await startApp();
  ({ api } = app);
});
afterAll(() => app.stop());

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, at) => make(at)));
const userOf = (id) => ({ tenant: { id: 'shop' }, subject: { id } });

/** A published agent whose live variation is "default", with more of these names. */
async function agentWith(more, agentId?) {
  const id = agentId ?? (await app.agent());
  const [first] = await api.all(`~/agents/${id}/variations`);
  const at = (name) => `~/agents/${id}/variations/${name}`;
  await api.patch(at(first.metadata.id), { metadata: { name: 'default', externalId: 'default' } });
  const add = (name, spec) =>
    api.attempt('POST', `~/agents/${id}/variations`, {
      metadata: { name, externalId: name },
      spec: { modelConfig: { modelId: 'scripted.scripted' }, ...spec },
    });
  for (const [name, spec] of Object.entries(more)) expect((await add(name, spec)).status).toBe(200);
  const start = (body) => api.attempt('POST', '~/objectives', { agentId: id, firstUserMessage: 'Hi', ...body });
  return {
    id,
    at,
    add,
    start,
    served: async (body) => (await start(body)).body.configSnapshot.agentVariation.metadata.name,
    /** Takes a step, and gives the sentence of its answer or its refusal. */
    step: async (name, verb, body) => (await api.attempt('POST', `${at(name)}:${verb}`, body)).body.message,
    patch: (name, spec) => api.attempt('PATCH', at(name), { spec }),
  };
}

const DRAFT = { draft: true };
const variationsRun = async (agentId) =>
  (await api.all(`~/objectives?agentId=${agentId}`)).map((one) => one.configSnapshot.agentVariation.metadata.name);

describe('a draft', () => {
  it('gets only what names it, on every channel', async () => {
    const drafts = Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((name) => [name, DRAFT]));
    const agent = await agentWith(drafts);
    const whole = { spec: { modelConfig: { modelId: 'scripted.scripted' } }, updateMask: 'spec' };
    expect((await api.patch(agent.at('a'), whole)).spec.draft).toBe(true);
    const pool = await api.post('~/agent_pools', {
      metadata: { name: 'pool' },
      spec: { description: 'Helps.', assignments: [{ agentId: agent.id }] },
    });
    await api.post(`~/agent_pools/${pool.metadata.id}:activate`);
    const assignments = [
      { type: 'subAgentId', subAgentId: agent.id },
      { type: 'agentPoolId', agentPoolId: pool.metadata.id },
    ];
    const boss = await app.agent({ variation: { assignments } });
    const origin = 'https://shop.example.com';
    async function chat(variationId?) {
      const widget = await api.post('~/widgets', {
        metadata: { name: 'chat' },
        spec: { agentId: agent.id, variationId, originAllowlist: [origin] },
      });
      const { credentials } = await api.post('~/widget_sessions', {
        spec: { widgetId: widget.metadata.id, ...userOf('u') },
      });
      await apiClient(() => credentials.baseUrl, credentials.token).post(
        '/v1/conversations',
        { message: 'Hi' },
        { headers: { origin } },
      );
    }
    async function fire(variationId?) {
      const schedule = { timezone: 'UTC', intervals: [{ every: '31622400s' }] };
      const all = `~/agents/${agent.id}/schedules`;
      const made = await api.post(all, {
        metadata: { name: 'yearly' },
        spec: { schedule, firstUserMessage: 'Hi', variationId },
      });
      await api.post(`${all}/${made.metadata.id}:run`);
    }
    const delegations = [
      callTool('agent_agent', { prompt: 'Hi' }),
      callTool('pool_pool', { prompt: 'Hi', assign_to: 'agent' }),
    ];
    await times(2, () => Promise.all([agent.start(), chat(), fire(), app.run(boss, delegations)]));
    expect(await variationsRun(agent.id)).toEqual(Array(10).fill('default'));

    await Promise.all([agent.start({ variationId: 'a' }), chat('b'), fire('c')]);
    expect((await variationsRun(agent.id)).slice(0, 3).toSorted()).toEqual(['a', 'b', 'c']);
  });

  it('adds nothing to what live objectives may pin or call', async () => {
    const { agentId, toolSet: orders, upstream } = await app.agentWithApi();
    const parameters = [{ name: 'region', in: 'query', schema: { type: 'string' } }];
    const stock = await app.toolSet(
      await app.upstream(openApi({ '/stock': { get: { operationId: 'stock', parameters } } })),
    );
    const having = (...sets) => sets.map(({ metadata }) => ({ type: 'toolSetId', toolSetId: metadata.id }));
    const agent = await agentWith({ wide: { ...DRAFT, assignments: having(orders, stock) }, bare: DRAFT }, agentId);

    const pinnedParameters = { region: 'north' };
    expect(violationsIn(await agent.start({ pinnedParameters }))).toContain('pinned_parameters.region');
    expect(await agent.served({ pinnedParameters, variationId: 'wide' })).toBe('wide');
    expect(await agent.served({ pinnedParameters: { customerId: '7' }, variationId: 'bare' })).toBe('bare');
    expect((await api.get(`~/agents/${agentId}/reach`)).toolSetIds).toEqual([orders.metadata.id]);
    expect((await api.get(`~/agents/${agentId}/reach?variationId=wide`)).toolSetIds).toHaveLength(2);

    const { token } = await app.server.key({ permissions: ['mcp:call'] });
    async function offered(query = '') {
      const { client } = await mcpClient(2, `${app.server.url}/v1/workspaces/default/agents/${agentId}/mcp${query}`, {
        token,
      });
      const { tools } = await client.listTools();
      await client.close();
      return tools.length;
    }
    const begun = await app.run(agentId, [say('Hello.'), callTool('getOrder', { id: '1' })]);
    await agent.step('wide', 'share', { percent: 99 });
    expect([await offered(), await offered('?variation=wide')]).toEqual([2, 3]);
    await agent.step('bare', 'promote');
    expect(await offered()).toBe(0);

    // With its own variation gone, only a draft still has the tool.
    await api.delete(agent.at('default'));
    await begun.continue('Go on.');
    await begun.untilEvents('toolError');
    expect(upstream.requests).toEqual([]);
  });

  it('cannot be all that a published agent has', async () => {
    const agent = await agentWith({ next: DRAFT });
    const refusals = [await agent.patch('default', DRAFT), await api.attempt('DELETE', agent.at('default'))];
    await api.post(`~/agents/${agent.id}:unpublish`);
    expect((await agent.patch('default', DRAFT)).status).toBe(200);
    refusals.push(await api.attempt('POST', `~/agents/${agent.id}:publish`));
    for (const { body } of refusals) expect(body.message).toContain('needs a live variation');
    await agent.step('next', 'promote');
    await api.post(`~/agents/${agent.id}:publish`);
    expect(await agent.served()).toBe('next');
  });

  it('does not stand in the way of a schedule, nor go live if that would stop one', async () => {
    const agent = await agentWith({ next: DRAFT }, await app.agent({ variation: { firstUserMessageTemplate: 'Go.' } }));
    const schedule = { timezone: 'UTC', intervals: [{ every: '31622400s' }] };
    await api.post(`~/agents/${agent.id}/schedules`, { metadata: { name: 'yearly' }, spec: { schedule } });
    const refusals = [await agent.step('next', 'promote'), (await agent.patch('next', { draft: false })).body.message];
    for (const message of refusals) expect(message).toContain('The schedule "yearly" has no first message');
  });
});

describe('a roll-out', () => {
  it('gives a share its part, and keeps a user on one side', async () => {
    const agent = await agentWith({ next: DRAFT });
    expect(await agent.step('next', 'share', { percent: 25 })).toBe('"next" gets 25%, "default" gets the other 75%.');
    const served = await times(40, () => agent.served());
    expect(Math.abs(served.filter((name) => name === 'next').length - 10)).toBeLessThanOrEqual(2);
    await agent.step('next', 'share', { percent: 50 });
    const byUsers = () => times(20, (at) => agent.served(userOf(`user-${at}`)));
    const first = await byUsers();
    expect([await byUsers(), new Set(first).size]).toEqual([first, 2]);
  });

  it('refuses shares that cannot add up, and changes nothing', async () => {
    const agent = await agentWith({ a: { trafficPercent: 70 }, b: DRAFT });
    expect(await agent.step('b', 'share', { percent: 40 })).toContain('add up to 110%');
    expect((await agent.add('c', { trafficPercent: 31 })).body.message).toContain('add up to 101%');
    expect(await agent.step('default', 'share', { percent: 10 })).toContain('No variation would take the rest');
    expect((await api.attempt('DELETE', agent.at('default'))).body.message).toContain(
      'No variation would take the rest',
    );
    expect(violationsIn(await agent.patch('b', { trafficPercent: 5 }))).toContain('a draft gets no traffic');
    expect(violationsIn(await agent.patch('a', { trafficPercent: 0 }))).toContain('make the variation a draft');
    expect((await api.get(`~/agents/${agent.id}/traffic`)).message).toBe('"a" gets 70%, "default" gets the other 30%.');
    expect((await agent.patch('a', DRAFT)).body.spec).not.toHaveProperty('trafficPercent');
  });

  it('is promoted and rolled back once, however often that is asked for', async () => {
    const agent = await agentWith({ other: { trafficPercent: 5 }, next: { trafficPercent: 10 }, last: DRAFT });
    const twice = async (name, verb) => [...new Set(await times(2, () => agent.step(name, verb)))];
    expect(await twice('next', 'promote')).toEqual(['"next" gets all traffic.']);
    expect(await twice('last', 'promote')).toEqual(['"last" gets all traffic.']);
    expect(await agent.served()).toBe('last');
    expect(await agent.step('next', 'rollBack')).toContain('is a draft already. To go back to it, roll back');
    expect(await twice('last', 'rollBack')).toEqual(['"next" gets all traffic.']);
    expect(await twice('next', 'rollBack')).toEqual(['"other" gets 5%, "default" gets the other 95%.']);
    expect(await twice('other', 'rollBack')).toEqual(['"default" gets all traffic.']);
    expect(await agent.step('default', 'rollBack')).toContain('it replaced no other');

    await agent.step('next', 'promote');
    await agent.step('last', 'promote');
    await agent.step('next', 'share', { percent: 10 });
    expect(await agent.step('next', 'rollBack')).toBe('"last" gets all traffic.');
    const { dependents } = await api.get(`~/dependents?id=${(await api.get(agent.at('next'))).metadata.id}`);
    expect(dependents).toMatchObject([{ name: 'agent (last)', blocksDeletion: false }]);
    await api.delete(agent.at('next'));
    expect(await agent.step('last', 'rollBack')).toContain('what it replaced has been deleted');

    const trail = await (await app.server.operator()).all('/v1/account/audit_events');
    expect(trail.filter(({ details }) => details.agentId === agent.id && !details.id).slice(1, 4)).toMatchObject([
      { action: 'agents.variations.rollBack', target: { name: 'next' } },
      { action: 'agents.variations.share', target: { name: 'next' }, details: { percent: '10' } },
      { action: 'agents.variations.promote', target: { name: 'last' } },
    ]);
  });

  it('can be moved by the files of a bundle, in any order', async () => {
    async function apply(rollOuts) {
      const variations = Object.entries(rollOuts).map(([name, rollOut]) => ({
        kind: 'agents.variations',
        names: ['bundled', name],
        metadata: { name },
        spec: { modelConfig: { modelId: 'scripted.scripted' }, ...rollOut },
      }));
      const agent = { kind: 'agents', names: ['bundled'], metadata: { name: 'bundled' }, spec: {}, state: 'published' };
      await api.post('~/bundles:apply', { bundleKey: 'moving', resources: [agent, ...variations] });
      return (await api.get('~/agents/bundled/traffic')).variations
        .toSorted((one, other) => one.variation.name.localeCompare(other.variation.name))
        .map(({ percent }) => percent);
    }
    const [live, at] = [{ draft: false }, (trafficPercent) => ({ trafficPercent })];
    expect(await apply({ a: live, b: at(10), c: at(60) })).toEqual([30, 10, 60]);
    expect(await apply({ a: live, b: at(60), c: at(10) })).toEqual([30, 60, 10]);
    expect(await apply({ a: at(95), b: DRAFT, c: live })).toEqual([95, 0, 5]);
    expect(await apply({ a: DRAFT, c: DRAFT, b: live })).toEqual([0, 100, 0]);
  });

  it('leaves a conversation on its variation, and costs no snapshot', async () => {
    const { agentId, upstream } = await app.agentWithApi({ variation: { systemPromptTemplate: 'The first prompt.' } });
    const agent = await agentWith({}, agentId);
    const begun = await app.run(agentId, [say('Hello.'), callTool('getOrder', { id: '1' }), say('Found.')]);
    await agent.add('next', { ...DRAFT, systemPromptTemplate: 'The next prompt.' });
    for (const verb of ['share', 'promote', 'rollBack', 'promote']) {
      await agent.step('next', verb, verb === 'share' ? { percent: 50 } : undefined);
      await Promise.all(['default', 'next'].map((variationId) => agent.start({ variationId })));
    }
    await begun.continue('Go on.');
    await begun.untilEvents('assistantMessage', 3);
    expect(upstream.requests).toHaveLength(1);
    expect(begun.modelRequests().at(-1).messages[0]).toEqual(begun.modelRequests()[0].messages[0]);
    expect(await app.server.sql`select distinct snapshot_id from objectives where agent_id = ${agentId}`).toHaveLength(
      2,
    );
  });
});

it('compares variations on their live objectives', async () => {
  const unpriced = await app.agent();
  await app.run(unpriced, [say('Hello.')]);
  const [{ cost, costUnknown }] = (await api.get(`~/agents/${unpriced}/comparison`)).variations;
  expect([cost, costUnknown]).toEqual([undefined, true]);
  const model = (await api.all('~/models')).find(({ metadata }) => metadata.name === 'scripted');
  const pricingOverride = { inputPricePerMillionTokens: '300', outputPricePerMillionTokens: '1500' };
  const updateMask = Object.keys(pricingOverride)
    .map((name) => `pricingOverride.${name}`)
    .join();
  await api.patch(`~/models/${model.metadata.id}`, { pricingOverride, updateMask });

  const agent = await agentWith({ next: { trafficPercent: 10 }, idle: DRAFT });
  const compare = async (query = '') => (await api.get(`~/agents/${agent.id}/comparison${query}`)).variations;
  async function run(variationId, replies, score?, more?) {
    const objective = await app.run(agent.id, replies, { variationId, ...more });
    if (score) await times(2, () => api.post(`${objective.path}/feedback`, { data: { score } }));
  }
  await Promise.all([run('default', [say('Hello.')], 1), run('next', [fail(400, 'No.')], -1)]);
  expect((await compare())[1].message).toBe('Too few objectives to tell on outcome, cost, and feedback.');

  await times(11, () => Promise.all([run('default', [say('Hello.')], 1), run('next', [fail(400, 'No.')], -1)]));
  await run('next', [say('Hello.')], undefined, { metadata: { labels: { source: 'playground' } } });
  const [base, next, idle] = await compare();
  expect(base).toMatchObject({
    isBaseline: true,
    objectives: 12,
    outcome: { value: 1, sampleSize: 12, interval: { low: expect.closeTo(0.7575, 3), high: 1 } },
    cost: { value: expect.closeTo(0.0105, 6), sampleSize: 12 },
    latency: { sampleSize: 12, interval: {} },
    feedback: { value: 1, sampleSize: 12 },
  });
  expect(next).toMatchObject({ objectives: 13, outcome: { value: 0, sampleSize: 12 }, feedback: { value: -1 } });
  expect(next.message).toBe('Worse on outcome and feedback. Too few objectives to tell on cost and latency.');
  expect(idle).toMatchObject({ objectives: 0, message: 'No objective to go by in this period.' });
  expect((await compare('?baselineVariationId=next'))[1].outcome.verdict).toBe('VERDICT_BETTER');

  await agent.step('next', 'promote');
  const env = { CADENYA_BASE_URL: app.server.url, CADENYA_API_KEY: API_KEY };
  const { stdout } = await cadenya(['agents', 'compare-variations', agent.id], { env });
  expect(stdout).toMatch(/Answered without errors +100% \(75\.8% to 100%, n=12\) +0% \(0% to 24\.2%, n=12\) +-/);
  expect(stdout).toContain('"next" against "default": Worse on outcome and feedback.');
});
