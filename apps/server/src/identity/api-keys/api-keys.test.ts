import { apiClient, startServer, until, violationsIn } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

const K = '/v1/account/api_keys';
const reasonOf = ({ body }) => body.details?.find(({ reason }) => reason)?.reason;
const newKey = (spec) => ({
  metadata: { name: 'key' },
  spec: { workspaceAssignments: [{ workspaceId: 'default' }], ...spec },
});

let server, api, second;
beforeAll(async () => {
  server = await startServer();
  api = server.api;
  second = (await (await server.operator()).post('/v1/account/workspaces', { metadata: { name: 'second' } })).metadata
    .id;
});
afterAll(() => server.kill());

it('shows a token only when asked, and ends it at once by disable, rotate and delete', async () => {
  const key = await server.key({ permissions: ['agents:read', 'agents:manage'] });
  const path = `${K}/${key.id}`;
  expect((await api.get(path)).spec).toMatchObject({ token: '', permissions: ['agents:manage'], default: false });
  expect((await api.post(`${path}:reveal`)).spec.token).toBe(key.token);
  expect(await server.dump()).not.toContain(key.token);

  await api.post(`${path}:disable`);
  expect(reasonOf(await key.attempt('GET', '~/agents'))).toBe('API_KEY_DISABLED');
  await api.post(`${path}:enable`);
  await key.get('~/agents');

  const rotated = apiClient(() => server.url, (await api.post(`${path}:rotate`)).spec.token);
  expect(reasonOf(await key.attempt('GET', '~/agents'))).toBe('AUTH_TOKEN_INVALID');
  await rotated.get('~/agents');
  await api.delete(path);
  expect(reasonOf(await rotated.attempt('GET', '~/agents'))).toBe('AUTH_TOKEN_INVALID');
});

it.each([
  [{ workspaceAssignments: [] }, 'spec.workspace_assignments: must name'],
  [{ permissions: ['tools:manage'] }, 'needs secrets:manage too'],
  [{ permissions: ['everything'] }, 'spec.permissions[0]'],
  [{ token: 'mine' }, 'spec.token'],
  [{ permissions: ['*'], mcpTarget: { type: 'agentId', agentId: 'a' } }, 'must be mcp:call'],
  [{ permissions: ['mcp:call'], mcpTarget: { type: 'agentId', agentId: 'a' } }, 'there is no agent "a"'],
])('refuses %j', async (spec, cause) => {
  expect(violationsIn(await api.attempt('POST', K, newKey(spec)))).toContain(cause);
});

it('lets no key hand out, or read the token of, more than it holds', async () => {
  const maker = await server.key({ permissions: ['api_keys:manage', 'agents:read'] });
  const reason = async (...request) => reasonOf(await maker.attempt(...request));
  expect(await reason('POST', K, newKey({ permissions: ['agents:manage'] }))).toBe('SCOPE_NOT_HELD');
  expect(await reason('POST', K, newKey({ permissions: ['*'] }))).toBe('SCOPE_NOT_HELD');
  expect(await reason('POST', K, newKey({ allWorkspaces: true }))).toBe('WORKSPACE_NOT_HELD');
  expect(await reason('POST', `${K}/default:reveal`)).toBe('API_KEY_NOT_OWNED');
  expect(await reason('GET', `${K}/default`)).toBe('WORKSPACE_NOT_HELD');
  expect((await maker.all(K)).some(({ spec }) => spec.default)).toBe(false);

  const path = `${K}/${(await maker.post(K, newKey({ permissions: ['agents:read'] }))).metadata.id}`;
  expect(await reason('PATCH', path, { spec: { permissions: ['*'] } })).toBe('SCOPE_NOT_HELD');
  expect(await reason('POST', `${path}:addWorkspace`, { workspaceId: second })).toBe('WORKSPACE_NOT_HELD');
  await api.patch(path, { spec: { permissions: ['*'] } });
  expect(await reason('POST', `${path}:reveal`)).toBe('SCOPE_NOT_HELD');
});

it('keeps the list of workspaces when allWorkspaces is turned off', async () => {
  const key = await server.key({ permissions: ['agents:read'], allWorkspaces: true });
  const path = `${K}/${key.id}`;
  expect((await api.patch(path, { updateMask: 'spec.allWorkspaces' })).spec.workspaceAssignments).toHaveLength(2);
  await api.post(`${path}:removeWorkspace`, { workspaceId: 'default' });
  expect(reasonOf(await key.attempt('GET', '~/agents'))).toBe('WORKSPACE_ACCESS_DENIED');
  expect((await api.all(`${K}?workspaceId=${second}`)).map(({ metadata }) => metadata.id)).toContain(key.id);
  expect((await api.all(`${K}?workspaceId=default`)).map(({ metadata }) => metadata.id)).not.toContain(key.id);
  expect((await api.attempt('POST', `${path}:removeWorkspace`, { workspaceId: second })).status).toBe(400);
});

it("rotates each of the account's secrets alone, and stores neither in clear", async () => {
  const before = (await api.get('/v1/account')).info;
  const { challengeToken } = await api.post('/v1/account:rotateChallengeToken');
  expect(challengeToken).not.toBe(before.challengeToken);
  expect((await api.get('/v1/account')).info).toEqual({ ...before, challengeToken });
  const { webhookEventsHmacSecret } = await api.post('/v1/account:rotateWebhookSigningKey');
  expect((await api.get('/v1/account')).info).toEqual({ challengeToken, webhookEventsHmacSecret });
  const dump = await server.dump();
  expect([challengeToken, webhookEventsHmacSecret].filter((secret) => dump.includes(secret))).toEqual([]);
});

it('notes when a key was last used, at most once a minute', async () => {
  const key = await server.key({ permissions: ['agents:read'] });
  const lastUse = async () => (await api.get(`${K}/${key.id}`)).info.lastUsedAt;
  expect(await lastUse()).toBeUndefined();
  await key.get('~/agents');
  const first = await until(lastUse);
  for (let uses = 0; uses < 5; uses++) await key.get('~/agents');
  expect(await lastUse()).toBe(first);

  await server.sql`update api_keys set last_used_at = now() - interval '61 s' where id = ${key.id}`;
  await key.get('~/agents');
  await until(async () => (await lastUse()) > first);
});
