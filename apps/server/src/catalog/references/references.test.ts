import { startApp, violationsIn } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const make = async (path, name, spec) => (await app.api.post(path, { metadata: { name }, spec })).metadata.id;
const dependentsOf = async (id, api = app.api) =>
  (await api.get(`~/dependents?id=${id}`)).dependents.map(({ type, name, blocksDeletion }) => [
    type,
    name,
    blocksDeletion,
  ]);

it('lists what depends on a resource, and refuses to delete it for the same reasons', async () => {
  const { toolSet, agentId } = await app.agentWithApi();
  const widgetId = await make('~/widgets', 'Chat', { agentId });
  const poolId = await make('~/agent_pools', 'Desk', { description: 'Answers', assignments: [{ agentId }] });
  const schedule = { timezone: 'UTC', intervals: [{ every: '31536000s' }] };
  await make(`~/agents/${agentId}/schedules`, 'Yearly', { schedule, firstUserMessage: 'Report' });
  const caller = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId: agentId }] } });
  await app.api.patch(`~/agents/${caller}`, { metadata: { name: 'Boss' } });
  await app.agent({ variation: { systemPromptTemplate: `Never mention ${agentId}.` } });

  expect(await dependentsOf(agentId)).toEqual([
    ['widget', 'Chat', true],
    ['variation', 'Boss (default)', true],
    ['pool', 'Desk', true],
    ['schedule', 'Yearly', false],
  ]);
  expect(await dependentsOf(toolSet.metadata.id)).toEqual([['variation', 'agent (default)', true]]);
  expect(await dependentsOf(poolId)).toEqual([]);
  const { metadata: key } = await app.api.get('~/ai_provider_keys/scripted');
  expect(await dependentsOf(key.id)).toHaveLength(3);
  expect(await app.api.get(`~/agents/${caller}/reach`)).toMatchObject({ toolSetIds: [toolSet.metadata.id] });

  const reader = await app.server.key({ permissions: ['agents:read'] });
  expect((await dependentsOf(agentId, reader)).map(([type]) => type)).toEqual(['variation', 'schedule']);
  const operator = await app.server.operator();
  const other = (await operator.post('/v1/account/workspaces', { metadata: { name: 'other' } })).metadata.id;
  for (const id of [agentId, toolSet.metadata.id, key.id])
    expect(await operator.get(`/v1/workspaces/${other}/dependents?id=${id}`)).toEqual({ dependents: [] });

  await expect(app.api.delete(`~/agents/${agentId}`)).rejects.toThrow(/in use by .+Chat.+ and by 2 more/);
  for (const path of [`widgets/${widgetId}`, `agent_pools/${poolId}`, `agents/${caller}`, `agents/${agentId}`])
    await app.api.delete(`~/${path}`);
  expect(await dependentsOf(toolSet.metadata.id)).toEqual([]);
});

it('says that a widget and a pool do not work while their agent is unpublished', async () => {
  const agentId = await app.agent();
  const widget = `~/widgets/${await make('~/widgets', 'Chat', { agentId })}`;
  const pool = `~/agent_pools/${await make('~/agent_pools', 'Desk', { description: 'A', assignments: [{ agentId }] })}`;
  await app.api.post(`${pool}:activate`);
  const problems = () => Promise.all([widget, pool].map(async (path) => (await app.api.get(path)).info.problem));
  expect(await problems()).toEqual([undefined, undefined]);
  await app.api.post(`~/agents/${agentId}:unpublish`);
  expect(await problems()).toEqual([expect.stringContaining('not published'), expect.stringContaining('is published')]);
});

it('takes ordinary ids for tenants and subjects, and finds each again', async () => {
  const widgetId = await make('~/widgets', 'Chat', { agentId: await app.agent() });
  const mint = (id) =>
    app.api.attempt('POST', '~/widget_sessions', { spec: { widgetId, tenant: { id }, subject: { id } } });
  for (const id of [42, 'a+b@example.com', 'auth0|123', 'urn:org:7', 'a/b==', '用户 7', '50%', 'x'.repeat(180)]) {
    const { metadata } = (await mint(id)).body;
    const reference = encodeURIComponent(`external_id:${id}`);
    expect(await app.api.all(`~/tenants/${reference}/subjects`)).toMatchObject([
      { metadata: { externalId: String(id) } },
    ]);
    expect(await app.api.all(`~/widget_sessions?tenantId=${reference}&subjectId=${reference}`)).toMatchObject([
      { metadata },
    ]);
  }
  await mint('42');
  expect(await app.api.all('~/widget_sessions?tenantId=42&subjectId=42')).toHaveLength(2);

  // A rounded number would be someone else's id.
  for (const [id, why] of [
    [2 ** 53 + 2, 'must be'],
    [1.5, 'whole number'],
    [undefined, 'is required'],
    ['', 'must have at least 1 character'],
    ['x'.repeat(181), 'must have at most 180 characters'],
    ['external_id:42', 'must not begin with'],
    ['a\nb', 'control characters'],
  ])
    expect(JSON.stringify(violationsIn(await mint(id)))).toContain(why);
});

it('names a running evaluation among the dependents of all that its trials need', async () => {
  const config = { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${app.model.url}/v1` } };
  const idOf = async (path) => (await app.api.get(path)).metadata.id;
  for (const name of ['judges', 'users']) await app.addKey(name, { provider: 'AI_PROVIDER_OPENAI_COMPATIBLE', config });
  const { agentId, toolSet } = await app.agentWithApi();
  const [{ metadata: live, spec }] = await app.api.all(`~/agents/${agentId}/variations`);
  const variationId = await make(`~/agents/${agentId}/variations`, 'Careful', { ...spec, draft: true });
  const suiteId = await make('~/suites', 'Refunds', { agentId });
  const text = app.model.script([() => new Promise(() => {})]);
  await make(`~/suites/${suiteId}/cases`, 'Slow', { messages: [{ role: 'user', text }] });
  const models = { judgeModelId: 'judges.scripted', simulatedUser: { modelId: 'users.scripted' } };
  const { metadata } = await app.api.post('~/evaluations', {
    spec: { agentId, suiteId, variationId, baselineVariationId: live.id, checks: { rubric: 'Polite' }, ...models },
  });
  const relationsOf = async (id) =>
    (await app.api.get(`~/dependents?id=${id}`)).dependents.flatMap((one) =>
      one.id === metadata.id ? one.relation : [],
    );

  expect(await dependentsOf(variationId)).toEqual([['evaluation', 'Careful against default, on Refunds', false]]);
  for (const [id, relation] of [
    [live.id, 'whose baseline it is'],
    [await idOf('~/models/judges.scripted'), 'that it judges'],
    [await idOf('~/ai_provider_keys/users'), 'whose user it simulates'],
    [await idOf('~/models/scripted.scripted'), 'that runs on it'],
    [toolSet.metadata.id, 'that uses it'],
    [agentId, 'that tests it'],
  ])
    expect(await relationsOf(id)).toEqual([`a running evaluation ${relation}`]);
  await app.api.post(`~/evaluations/${metadata.id}:cancel`);
  expect(await dependentsOf(variationId)).toEqual([]);
});
