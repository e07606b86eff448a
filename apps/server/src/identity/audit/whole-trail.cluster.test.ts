import { MODEL_KEY, furnish, sampledRoutes, sendSample, startFencedServer, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { AUDITED_ACTIONS } from './actions';

let server;
beforeAll(async () => (server = await startFencedServer()));
afterAll(() => server.close());

const trail = async (filter = '') => (await server.operator()).all(`/v1/account/audit_events?sortOrder=asc&${filter}`);

const metadata = { name: 'made' };
const modelConfig = { modelId: 'demo.demo' };

/** For the routes that refuse the smallest request that their schema allows. */
const partsFor = ({ url, workspaceId, ids }, first) => ({
  'workspaceAdmin.addMember': { body: { email: 'member@example.com' } },
  'workspaceAdmin.setRole': { ids: [ids.members] },
  'apiKeys.create': {
    body: { metadata, spec: { permissions: ['agents:read'], workspaceAssignments: [{ workspaceId: 'default' }] } },
  },
  'apiKeys.removeWorkspace': { body: { workspaceId } },
  'workspaceSecrets.create': { body: { metadata, spec: { value: 'hidden' } } },
  'toolSets.create': { body: { metadata, spec: { adapter: { type: 'http', http: { baseUrl: url } } } } },
  'toolSets.sync': { ids: [first.tool_sets] },
  'toolSets.tools.create': {
    body: {
      metadata,
      spec: {
        description: 'A tool.',
        parameters: { type: 'object' },
        config: { type: 'http', http: { requestMethod: 'GET', path: '/' } },
      },
    },
  },
  'toolSets.secrets.create': { body: { metadata, spec: { value: 'hidden' } } },
  'toolSetAuth.set': {
    body: {
      spec: { type: 'clientCredentials', clientCredentials: { tokenUrl: url, clientId: 'a', clientSecret: 'hidden' } },
    },
  },
  'aiProviderKeys.create': {
    body: {
      metadata,
      spec: {
        provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
        credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } },
        config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${url}/v1` } },
      },
    },
  },
  'models.update': { body: { metadata, updateMask: 'metadata.name' } },
  'models.swapOnVariations': { body: { modelSwaps: [{ currentModelId: ids.models, nextModelId: first.models }] } },
  'agents.create': { body: { metadata, spec: {}, defaultVariation: { metadata, spec: { modelConfig } } } },
  'agents.variations.create': { body: { metadata: { name: 'second' }, spec: { modelConfig } } },
  'agents.variations.addAssignment': { body: { type: 'toolSetId', toolSetId: first.tool_sets } },
  'agents.variations.removeAssignment': { body: { type: 'toolSetId', toolSetId: first.tool_sets } },
  'agents.schedules.create': {
    body: {
      metadata,
      spec: { schedule: { timezone: 'UTC', intervals: [{ every: '31622400s' }] }, firstUserMessage: 'Go.' },
    },
  },
  'agents.schedules.run': { ids: [first.agents, first.schedules] },
  'agents.schedules.resume': { ids: [first.agents, first.schedules] },
  'agents.schedules.pause': { ids: [first.agents, first.schedules] },
  // With a call that does not wait, these would succeed and decide nothing.
  'objectives.approveToolCalls': { body: { toolCallIds: ['none'] } },
  'objectives.denyToolCalls': { body: { toolCallIds: ['none'] } },
  'agentPools.activate': { ids: [first.agent_pools] },
  'widgetSessions.deleteTenant': { query: { tenantId: 'shop' } },
  'tenants.deleteSubject': { ids: ['shop', 'one'] },
  'widgetSessions.create': {
    body: { spec: { widgetId: first.widgets, tenant: { id: 'shop' }, subject: { id: 'one' } } },
  },
  'widgets.create': { body: { metadata, spec: { agentId: first.agents, originAllowlist: [url] } } },
});

/** What takes things away comes last: parts before wholes, and later resources before those that they use. */
function inWorkableOrder(routes) {
  const removes = ({ name }) => /\.(delete|remove|revoke|cancel)|workspaceAdmin.archive/.test(name);
  const rankOf = ({ name, kinds }) => {
    if (/^tenants|deleteTenant|workspaceAdmin.archive/.test(name)) return 9;
    return name.endsWith('.delete') && name !== 'toolSetAuth.delete' ? 5 - kinds.length : 0;
  };
  const last = routes
    .filter(removes)
    .toReversed()
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  return [...routes.filter((route) => !removes(route)), ...last];
}

it('leaves one event for each audited request that succeeds, and none for any other', async () => {
  const operator = await server.operator();
  const workspace = await operator.post('/v1/account/workspaces', { metadata: { name: 'audited' }, spec: {} });
  const party = await furnish(server, operator, workspace.metadata.id, 'audited');
  const first = { ...party.ids };
  const targets = new Map(AUDITED_ACTIONS.map(({ name, target }) => [name, target]));
  const routes = sampledRoutes().filter(({ method, auth }) => method !== 'GET' && auth === 'account');

  const [done, refused] = [[], []];
  operator.headers['x-request-id'] = 'every-route';
  for (const route of inWorkableOrder(routes)) {
    const { status, body } = await sendSample(party, route, partsFor(party, first)[route.name]);
    if (!targets.has(route.name)) continue;
    (status < 300 ? done : refused).push(route.name);
    const kind = route.path.split('/').at(-1);
    if (status < 300 && kind in { ...party.ids, secrets: '' } && kind !== 'workspaces')
      party.ids[kind] = body?.metadata?.id ?? body?.profileId;
  }
  const events = await trail('request=every-route');
  expect(events.map(({ action }) => action)).toEqual(done);
  expect(events.filter(({ action, target }) => target?.id.split('_')[0] !== targets.get(action))).toEqual([]);
  expect(JSON.stringify(events)).not.toMatch(new RegExp(`hidden|${MODEL_KEY}`));
  // These need more setting up, and have tests of their own.
  expect(refused).toEqual([
    'profiles.logout',
    'objectives.approveToolCall',
    'objectives.dismissToolCall',
    'objectives.denyToolCall',
    'objectives.approveToolCalls',
    'objectives.denyToolCalls',
    'connections.confirm',
    'connections.revoke',
    'workspaceAdmin.removeProfile',
  ]);
});

it('forgets events after CADENYA_AUDIT_DAYS, and no others', async () => {
  const [first, second, ...rest] = await trail();
  await server.kill();
  await server.sql`update audit_events set created_at = now() - interval '31 days' where id = ${first.id}`;
  await server.sql`update audit_events set created_at = now() - interval '29 days' where id = ${second.id}`;
  server.env.CADENYA_AUDIT_DAYS = '30';
  await server.start();
  await until(async () => (await trail())[0].id === second.id);
  expect(await trail()).toHaveLength(rest.length + 1);
});
