import { mcpClient } from '@cadenya/gateway/testing';
import {
  APPROVE_WRITES,
  MODEL_KEY,
  PASSWORD,
  apiClient,
  callTool,
  logInDevice,
  matching,
  objectiveAt,
  signUp,
  startApp,
  until,
} from '@cadenya/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { AUDITED_ACTIONS, NAMED_ROUTES, NOT_AUDITED } from './actions';

const TRAIL = '/v1/account/audit_events';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const trail = (filter, api = app.api) => api.all(`${TRAIL}?sortOrder=asc&${filter}`);
const refund = callTool('refund', { order: 'a' });

/** Makes every write to the trail fail, for the rest of a test. */
async function breakTrail() {
  await app.server.sql`alter table audit_events add constraint broken check (false) not valid`;
  let mended;
  const mend = () => (mended ??= app.server.sql`alter table audit_events drop constraint broken`);
  onTestFinished(mend);
  return mend;
}

it('has every route that is no GET as either audited or not, once', () => {
  const mutating = [...NAMED_ROUTES].flatMap(([name, { method }]) => (method === 'GET' ? [] : [name]));
  const classified = [...AUDITED_ACTIONS.map(({ name }) => name), ...Object.values(NOT_AUDITED).flat()];
  expect(classified.toSorted()).toEqual([...mutating, 'accounts.retrieve'].toSorted());
});

it('tells who changed a secret, from where, and which fields, but never their values', async () => {
  const key = await app.server.key({ permissions: ['secrets:manage'] });
  const metadata = { name: 'STRIPE', externalId: 'stripe' };
  const made = await key.post('~/workspace_secrets', { metadata, spec: { value: 'the-first-value' } });
  const headers = { 'x-request-id': 'deploy-1234' };
  await key.patch('~/workspace_secrets/stripe', { metadata, spec: { value: 'the-second-value' } }, { headers });
  await key.delete('~/workspace_secrets/stripe');
  await app.api.delete(`/v1/account/api_keys/${key.id}`);

  const events = await trail(`actor=${key.id}`);
  expect(events.map(({ action, fields }) => [action, ...fields])).toEqual([
    ['workspaceSecrets.create', 'metadata.externalId', 'metadata.name', 'spec.value'],
    ['workspaceSecrets.update', 'spec.value'],
    ['workspaceSecrets.delete'],
  ]);
  for (const event of events) {
    expect(event).toMatchObject({
      workspaceId: made.metadata.workspaceId,
      actor: { type: 'ACTOR_TYPE_API_KEY', id: key.id, profile: { name: 'test' }, address: '127.0.0.1' },
      target: { id: made.metadata.id, name: 'STRIPE' },
    });
    expect(event.details).toEqual({});
  }
  expect(await trail('request=deploy-1234')).toEqual([events[1]]);
  const dump = await app.server.dump();
  for (const value of ['the-first-value', 'the-second-value', key.token, MODEL_KEY]) expect(dump).not.toContain(value);
});

it('names a change of policy, and leaves out what a request only repeats', async () => {
  const { metadata, spec } = await app.toolSet(await app.upstream(), { toolApprovals: undefined });
  const openapi = { ...spec.adapter.openapi, toolApprovals: { type: 'always', always: true } };
  await app.api.patch(`~/tool_sets/${metadata.id}`, { spec: { adapter: { type: 'openapi', openapi } } });
  const [, update] = await trail(`target=${metadata.id}`);
  expect(update.fields).toEqual(['type', 'always'].map((name) => `spec.adapter.openapi.toolApprovals.${name}`));
});

it('keeps what a key was granted by an update that replaces it whole', async () => {
  const { id } = await app.server.key({ permissions: ['agents:read'] });
  const whole = { metadata: { name: 'test' }, spec: { permissions: ['*'], allWorkspaces: true }, updateMask: '*' };
  await app.api.patch(`/v1/account/api_keys/${id}`, whole);
  const [, update] = await trail(`target=${id}`);
  expect(update.details).toEqual({ 'spec.permissions': '*', 'spec.allWorkspaces': 'true' });
});

it("tells who was shown the account's secrets", async () => {
  const blind = await app.server.key({ permissions: ['agents:read'] });
  await blind.get('/v1/account');
  await app.api.get('/v1/account', undefined, { headers: { 'x-request-id': 'saw-the-secrets' } });
  expect(await trail('action=accounts.retrieve')).toMatchObject([{ requestId: 'saw-the-secrets' }]);
});

it('follows a person from their invitation to their logout, with what they were granted', async () => {
  const operator = await app.server.operator();
  const email = 'member@example.com';
  const { invitationUrl, profileId } = await operator.post('/v1/account/workspaces/default/members', { email });
  const member = await signUp(app.server, email, invitationUrl);
  await operator.post(`/v1/account/profiles/${profileId}:setRole`, { role: 'ROLE_APPROVER' });
  const newPassword = 'another long password';
  await member.post('/v1/session:changePassword', { currentPassword: PASSWORD, newPassword });
  const { resetUrl } = await operator.post(`/v1/account/profiles/${profileId}:createResetLink`);
  const login = await logInDevice(app.server, { device_name: 'laptop' });
  const [account] = (await member.get('/v1/session')).accounts;
  await member.post('/v1/session:approveDevice', { userCode: login.user_code, accountId: account.id });
  await apiClient(() => app.server.url, (await login.poll()).access_token).post('/v1/logout');
  await member.post('/v1/session:resetPassword', { token: resetUrl.split('#')[1], newPassword });
  await member.post('/v1/session:signIn', { email, password: newPassword });

  const done = await trail(`target=${profileId}`);
  expect(done.map(({ action, actor, details }) => [action, actor.type, actor.profile.name, details.role])).toEqual([
    ['workspaceAdmin.addMember', 'ACTOR_TYPE_PERSON', 'operator', undefined],
    ['profiles.join', 'ACTOR_TYPE_PERSON', 'member', 'ROLE_MEMBER'],
    ['sessions.signIn', 'ACTOR_TYPE_PERSON', 'member', undefined],
    ['workspaceAdmin.setRole', 'ACTOR_TYPE_PERSON', 'operator', 'ROLE_APPROVER'],
    ['sessions.changePassword', 'ACTOR_TYPE_PERSON', 'member', undefined],
    ['workspaceAdmin.createResetLink', 'ACTOR_TYPE_PERSON', 'operator', undefined],
    ['sessions.resetPassword', 'ACTOR_TYPE_PERSON', 'member', undefined],
    ['sessions.signIn', 'ACTOR_TYPE_PERSON', 'member', undefined],
  ]);
  expect(done[0].details).toEqual({ id: account.workspaces[0].id });
  const theirs = await trail(`actor=${profileId}&action=profiles`);
  expect(theirs.slice(1).map(({ action, target }) => `${action} ${target.name}`)).toEqual([
    'profiles.login laptop',
    'profiles.logout laptop',
  ]);
  expect((await member.attempt('GET', TRAIL)).status).toBe(403);
});

it("tells who approved and who denied which call, a visitor and a sub-agent's call too", async () => {
  const toolApprovals = { type: 'only', only: matching('METHOD', 'POST'), approver: 'visitor' };
  const { agentId: subAgentId } = await app.agentWithApi({ adapter: { toolApprovals } });
  const boss = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId }] } });
  const staff = await app.server.key({ permissions: ['objectives:approve'] });
  const parent = await app.start(boss, [callTool('agent_agent', { prompt: app.model.script([refund]) })]);
  const [first] = await parent.untilEvents('toolApprovalRequested');
  await objectiveAt(staff, parent.id).approve(first);
  await expect(parent.deny(first)).rejects.toThrow('not waiting');
  const [{ objective: child }] = await parent.payloads('subAgentSpawned');
  expect(await trail(`target=${first.toolCallId}`)).toMatchObject([
    {
      action: 'toolCalls.approve',
      actor: { id: staff.id },
      target: { name: 'refund' },
      details: { objectiveId: child.id },
    },
  ]);

  const origin = 'https://shop.example.com';
  const widget = await app.api.post('~/widgets', {
    metadata: { name: 'Help' },
    spec: { agentId: subAgentId, originAllowlist: [origin] },
  });
  const spec = { widgetId: widget.metadata.id, tenant: { id: 'shop' }, subject: { id: 'one' } };
  const { metadata: session, credentials } = await app.api.post('~/widget_sessions', { spec });
  const visitor = apiClient(() => credentials.baseUrl, credentials.token, '', { headers: { origin } });
  const { id } = await visitor.post('/v1/conversations', { message: app.model.script([refund]) });
  const [second] = await objectiveAt(app.api, id).untilEvents('toolApprovalRequested');
  await visitor.post(
    `/v1/conversations/${id}/tool_calls/${second.toolCallId}:deny`,
    {},
    { headers: { 'x-request-id': 'deploy-1234' } },
  );
  expect(await trail(`target=${second.toolCallId}`)).toMatchObject([
    {
      action: 'toolCalls.deny',
      actor: { type: 'ACTOR_TYPE_VISITOR', id: session.id, address: '127.0.0.1' },
      requestId: expect.stringMatching(/^req_/),
      details: { objectiveId: id, subjectId: expect.stringMatching(/^subj_/) },
    },
  ]);

  await app.api.delete('~/tenants/shop');
  await until(async () => (await app.api.attempt('GET', '~/tenants/shop')).status === 404);
  expect((await trail('action=toolCalls')).map(({ actor }) => actor.address)).toEqual(['127.0.0.1', '']);
});

it('tells who answered a question over MCP', async () => {
  const { metadata } = await app.toolSet(await app.upstream(), APPROVE_WRITES);
  const key = await app.server.key({ permissions: ['mcp:call', 'mcp:approve'] });
  const answers = [true, false];
  const address = `${app.server.url}/v1/workspaces/default/tool_sets/${metadata.id}/mcp`;
  const peer = await mcpClient(2, address, { token: key.token, answer: () => answers.shift() });
  for (const order of ['a', 'b']) await peer.call('refund', { order });
  const events = (await trail('action=toolCalls')).filter(({ details }) => details.addressId === metadata.id);
  const { profile } = await key.get('/v1/whoami');
  const told = { actor: { type: 'ACTOR_TYPE_MCP_CLIENT', id: profile.metadata.id }, target: { name: 'refund' } };
  expect(events).toMatchObject([
    { action: 'toolCalls.approve', ...told },
    { action: 'toolCalls.deny', ...told },
  ]);
});

it('makes no change, shows no key and sends no approved call unless its event is stored too', async () => {
  const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const key = await app.server.key({ permissions: ['agents:read'] });
  const mend = await breakTrail();
  const objective = await app.start(agentId, [refund]);
  const [call] = await objective.untilEvents('toolApprovalRequested');

  await expect(objective.approve(call)).rejects.toThrow('500');
  await expect(app.api.post(`/v1/account/api_keys/${key.id}:reveal`)).rejects.toThrow('500');
  await expect(app.api.get('/v1/account')).rejects.toThrow('500');
  const { status, headers, body } = await app.api.attempt('POST', `~/agents/${agentId}:unpublish`);
  expect(status).toBe(500);
  expect((await app.api.get(`~/agents/${agentId}`)).state).toBe('STATE_PUBLISHED');
  expect(await objective.kinds()).not.toContain('toolApproved');

  const requestId = headers.get('x-request-id');
  expect(body.message).toContain(requestId);
  await until(() => app.server.process.stderr.includes(`"requestId":"${requestId}"`));

  await mend();
  await objective.approve(call);
  await objective.untilIdle();
  expect(upstream.requests).toHaveLength(1);
  expect(upstream.requests[0].headers).not.toHaveProperty('traceparent');
});

it("shows an admin a workspace's people and keys, also those that are gone, and not another's", async () => {
  const operator = await app.server.operator();
  const W = '/v1/account/workspaces';
  for (const name of ['east', 'west']) {
    await operator.post(W, { metadata: { name, externalId: name } });
    const { profileId } = await operator.post(`${W}/${name}/members`, { email: `${name}@example.com` });
    await operator.post(`${W}/default/members`, { profileId });
    await operator.post(`/v1/account/profiles/${profileId}:setRole`, { role: 'ROLE_APPROVER' });
    await operator.post(`/v1/account/profiles/${profileId}:remove`, {});
    const spec = { permissions: ['agents:read'], workspaceAssignments: [{ workspaceId: name }] };
    const key = await operator.post('/v1/account/api_keys', { metadata: { name: `${name} key` }, spec });
    await operator.delete(`/v1/account/api_keys/${key.metadata.id}`);
  }
  const events = await trail('workspaceId=east&query=east');
  expect(events.map(({ action, target }) => `${action} ${target.name}`)).toEqual([
    'workspaceAdmin.create east',
    'workspaceAdmin.addMember east@example.com',
    'workspaceAdmin.setRole east@example.com',
    'workspaceAdmin.removeProfile east@example.com',
    'apiKeys.create east key',
    'apiKeys.delete east key',
  ]);
  expect(await trail('workspaceId=east&query=west')).toEqual([]);
  expect(await trail('workspaceId=east', await app.server.key({ permissions: ['audit:read'] }, 'east'))).toEqual([]);
});

it("shows a workspace's key that workspace alone, and pages and filters", async () => {
  const operator = await app.server.operator();
  await operator.post('/v1/account/workspaces', { metadata: { name: 'other', externalId: 'other' }, spec: {} });
  const key = await app.server.key({ permissions: ['audit:read', 'secrets:manage'] }, 'other');
  for (const name of ['A', 'B', 'C'])
    await key.post('~/workspace_secrets', { metadata: { name }, spec: { value: name } });
  await key.attempt('POST', '~/workspace_secrets', { metadata: { name: 'A' }, spec: { value: 'refused' } });

  const names = (events) => events.map(({ target }) => target.name).join('');
  const all = await trail('', key);
  expect(names(all)).toBe('ABC');
  expect(await trail('workspaceId=other&action=agents,workspaceSecrets')).toEqual(all);
  expect(names(await trail('query=b', key))).toBe('B');
  expect(await trail('workspaceId=default', key)).toEqual([]);
  const { items, pagination } = await key.get(`${TRAIL}?limit=2`);
  expect([items, (await key.get(`${TRAIL}?cursor=${pagination.nextCursor}`)).items].map(names)).toEqual(['CB', 'A']);
  expect(await trail('action=workspaceSecrets', key)).toEqual(all);
  expect(await trail('action=workspace', key)).toEqual([]);
  expect(await trail(`since=${all[0].createdAt}`, key)).toEqual(all);
  expect(await trail(`until=${all[0].createdAt}`, key)).toEqual([]);
  expect((await trail(`target=${key.id}`))[0].details).toEqual({
    'spec.permissions': 'audit:read secrets:manage',
    'spec.workspaceAssignments': 'other',
  });
});

it("puts an id on every answer, and takes a caller's only if it is well formed", async () => {
  const idOf = async (path, headers) => (await fetch(app.server.url + path, { headers })).headers.get('x-request-id');
  for (const path of ['/healthz', '/v1/account', '/v1/nowhere', '/v1/workspaces/%zz/agents', '/widgets/none/v1/config'])
    expect(await idOf(path)).toMatch(/^req_\w{26}$/);
  const given = crypto.randomUUID();
  expect(await idOf('/healthz', { 'x-request-id': given })).toBe(given);
  for (const bad of ['short', 'a'.repeat(129), 'two words here', '"quoted-text"'])
    expect(await idOf('/healthz', { 'x-request-id': bad })).toMatch(/^req_/);
  const stream = await app.api.stream('GET', `${(await app.run(await app.agent(), [])).path}/events:stream`);
  stream.close();
  expect(stream.headers.get('x-request-id')).toMatch(/^req_/);
});
