import {
  PASSWORD,
  apiClient,
  browserClient,
  logInDevice,
  setUpLinkOf,
  signUp,
  startServer,
  until,
  violationsIn,
} from '@cadenya/testing';
import postgres from 'postgres';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';

const W = '/v1/account/workspaces';
const reasonOf = ({ body }) => body.details?.find(({ reason }) => reason)?.reason;

let server, operator;
beforeAll(async () => {
  server = await startServer({ CADENYA_TEMPORARY_WORKSPACES: 'on' });
  operator = await server.operator();
});
afterAll(() => server.kill());

const trySignUp = (email, link) =>
  browserClient(server).attempt('POST', '/v1/session:signUp', {
    name: 'someone',
    email,
    password: PASSWORD,
    token: link?.split('#')[1],
  });

async function invite(email, role) {
  const member = await operator.post(`${W}/default/members`, { email, role });
  return { ...(await signUp(server, email, member.invitationUrl)), profileId: member.profileId };
}

async function logIn(person, workspaceIds) {
  const login = await logInDevice(server, { device_name: 'laptop' });
  const accountId = (await person.get('/v1/account')).metadata.id;
  await person.post('/v1/session:approveDevice', { userCode: login.user_code.toLowerCase(), accountId, workspaceIds });
  const answer = await login.poll();
  return { ...apiClient(() => server.url, answer.access_token), answer, login };
}

describe('signing up and in', () => {
  it('is closed without a link, and a link works once', async () => {
    expect(reasonOf(await trySignUp('stranger@example.com'))).toBe('SIGN_UP_CLOSED');
    expect(reasonOf(await trySignUp('stranger@example.com', setUpLinkOf(server)))).toBe('CLAIM_INVALID');

    const { invitationUrl } = await operator.post(`${W}/default/members`, { email: 'race@example.com' });
    const answers = await Promise.all([1, 2, 3].map((n) => trySignUp(`race${n}@example.com`, invitationUrl)));
    expect(answers.filter(({ status }) => status === 204)).toHaveLength(1);
    expect(await server.sql`select 1 from people where email like 'race%'`).toHaveLength(1);
  });

  it('leaves the link good when the address is taken, and refuses it once expired', async () => {
    const { invitationUrl } = await operator.post(`${W}/default/members`, { email: 'late@example.com' });
    expect(violationsIn(await trySignUp('Operator@example.com', invitationUrl))).toContain('email: is in use');
    const token = invitationUrl.split('#')[1];
    expect(await operator.post('/v1/session:inspectLink', { token })).toMatchObject({ email: 'late@example.com' });
    await server.sql`update invitations set expires_at = now()`;
    expect(reasonOf(await trySignUp('late@example.com', invitationUrl))).toBe('CLAIM_INVALID');
  });

  it('signs in, ends other sessions with a new password, and signs out', async () => {
    const [first, second] = [await invite('invited@example.com'), browserClient(server)];
    const signIn = (email, password) => second.attempt('POST', '/v1/session:signIn', { email, password });
    const wrong = await signIn('invited@example.com', 'not the password');
    expect(wrong.status).toBe(401);
    expect((await signIn('nobody@example.com', PASSWORD)).body).toEqual(wrong.body);
    expect((await signIn('INVITED@example.com', PASSWORD)).headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);

    await second.post('/v1/session:changePassword', { currentPassword: PASSWORD, newPassword: 'another long one' });
    expect((await first.attempt('GET', '/v1/whoami')).status).toBe(403);
    expect((await second.get('/v1/whoami')).profile.spec.email).toBe('invited@example.com');

    const { cookie } = second.headers;
    await second.post('/v1/session:signOut');
    expect((await second.attempt('GET', '/v1/whoami', undefined, { headers: { cookie } })).status).toBe(403);
    expect(await server.dump()).not.toMatch(/long test password|another long one/);
  });

  it('lets an admin reset the password of someone who is in no other account', async () => {
    const person = await invite('lost@example.com');
    const path = `/v1/account/profiles/${person.profileId}:createResetLink`;
    const token = (await operator.post(path)).resetUrl.split('#')[1];
    expect(await server.dump()).not.toContain(token);
    const reset = () => person.attempt('POST', '/v1/session:resetPassword', { token, newPassword: 'a newer password' });
    expect((await reset()).status).toBe(204);
    expect(violationsIn(await reset())).toContain('used or expired');
    expect((await person.get('/v1/session')).person).toBeUndefined();

    await person.post('/v1/session:signIn', { email: 'lost@example.com', password: 'a newer password' });
    await person.post('/v1/session:acceptLink', { token: (await person.post('/v1/temporary_workspaces')).claimToken });
    expect((await operator.attempt('POST', path)).body.message).toContain('in another account too');
  });

  it('refuses the slower of two sign-ups with one address', async () => {
    const { claimToken } = await operator.post('/v1/temporary_workspaces');
    const quicker = postgres(server.env.DATABASE_URL);
    onTestFinished(() => quicker.end());
    const { slower } = await quicker.begin(async (sql) => {
      await sql`insert into people (id, name, email, email_verified, created_at, updated_at)
        values ('quicker', 'someone', 'double@example.com', false, now(), now())`;
      const answer = trySignUp('double@example.com', `#${claimToken}`);
      const waiting = () =>
        sql`select 1 from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`;
      await until(async () => (await waiting()).length > 0);
      return { slower: answer };
    });
    expect(violationsIn(await slower)).toContain('email: is in use');
  });

  it('ends reset links when the password changes, or the person joins another account', async () => {
    const person = await invite('links@example.com');
    const link = async () =>
      (await operator.post(`/v1/account/profiles/${person.profileId}:createResetLink`)).resetUrl.split('#')[1];
    const reset = async (token) =>
      (await person.attempt('POST', '/v1/session:resetPassword', { token, newPassword: PASSWORD })).status;
    const signIn = () => person.post('/v1/session:signIn', { email: 'links@example.com', password: PASSWORD });

    const [older, newer] = [await link(), await link()];
    const statuses = [await reset(newer), await reset(older)];
    await signIn();
    const beforeChange = await link();
    await person.post('/v1/session:changePassword', { currentPassword: PASSWORD, newPassword: PASSWORD });
    statuses.push(await reset(beforeChange));
    await signIn();
    const beforeJoining = await link();
    await person.post('/v1/session:acceptLink', { token: (await person.post('/v1/temporary_workspaces')).claimToken });
    expect([...statuses, await reset(beforeJoining)]).toEqual([204, 400, 400, 400]);
  });

  it("takes a cookie only from the server's own pages", async () => {
    const bare = apiClient(() => server.url, undefined, 'default', { headers: { cookie: operator.headers.cookie } });
    const body = { metadata: { name: 'forged' }, spec: {} };
    expect((await bare.attempt('POST', W, body)).status).toBe(403);
    expect(reasonOf(await bare.attempt('POST', '/v1/session:signOut'))).toBe('CROSS_SITE_REQUEST');
    const sibling = { headers: { 'sec-fetch-site': 'same-site' } };
    expect(reasonOf(await operator.attempt('POST', W, body, sibling))).toBe('CROSS_SITE_REQUEST');
    const elsewhere = { headers: { 'cadenya-account': 'account_other' } };
    expect((await operator.attempt('GET', '/v1/whoami', undefined, elsewhere)).status).toBe(403);
  });
});

describe('workspaces and roles', () => {
  it('archives any workspace but the last', async () => {
    expect((await operator.attempt('DELETE', `${W}/default`)).body.code).toBe(9);
    await operator.post(W, { metadata: { name: 'old', externalId: 'old' } });
    const bad = await operator.attempt('PATCH', `${W}/old`, { spec: { defaultModelId: 'demo.none' } });
    expect(violationsIn(bad)).toContain('spec.default_model_id');
    await operator.delete(`${W}/old`);
    expect(reasonOf(await server.api.attempt('GET', '/v1/workspaces/old/agents'))).toBe('WORKSPACE_ARCHIVED');
    expect(await operator.all(W)).toHaveLength(1);
    expect(await operator.all(`${W}?includeArchived=true`)).toHaveLength(2);
  });

  it('holds a member to their workspaces, and an approver to approving', async () => {
    await operator.post(W, { metadata: { name: 'private', externalId: 'private' } });
    const [member, approver] = [await invite('member@example.com'), await invite('ok@example.com', 'ROLE_APPROVER')];
    const reason = async (who, ...request) => reasonOf(await who.attempt(...request));
    await member.get('~/agents');
    expect(await reason(member, 'GET', '/v1/workspaces/private/agents')).toBe('WORKSPACE_ACCESS_DENIED');
    expect(await reason(member, 'GET', W)).toBe('ADMIN_ROLE_REQUIRED');
    expect(await reason(member, 'POST', '/v1/account/trusted_endpoints')).toBe('SCOPE_MISSING');
    expect((await member.get('/v1/account')).info.webhookEventsHmacSecret).toBe('');

    await approver.get('~/objectives');
    expect(await reason(approver, 'POST', '~/objectives')).toBe('SCOPE_MISSING');
    expect(await reason(approver, 'GET', '~/tool_sets')).toBe('SCOPE_MISSING');
  });

  it('adds a member once, keeps a removed profile, and keeps one admin', async () => {
    const { profileId } = await invite('twice@example.com');
    const again = await operator.post(`${W}/default/members`, { email: 'Twice@example.com' });
    expect(again).toMatchObject({ profileId, invited: false });
    expect(again.invitationUrl).toBeUndefined();
    await operator.delete(`${W}/default/members/${profileId}`);
    expect(JSON.stringify(await operator.all(`${W}/default/members`))).not.toContain(profileId);
    expect(await operator.all('/v1/account/profiles?query=twice@')).toHaveLength(1);

    const { profile } = await operator.get('/v1/whoami');
    const path = `/v1/account/profiles/${profile.metadata.id}:setRole`;
    expect((await operator.attempt('POST', path, { role: 'ROLE_MEMBER' })).body.message).toContain('last admin');
  });
});

describe('device login', () => {
  it('waits, slows a hasty client, and reports refusal and expiry', async () => {
    const login = await logInDevice(server);
    const [one, two] = await Promise.all([login.poll(), login.poll()]);
    expect(new Set([one.error, two.error])).toEqual(new Set(['authorization_pending', 'slow_down']));
    await operator.post('/v1/session:denyDevice', { userCode: login.user_code });
    expect(await login.poll()).toEqual({ error: 'access_denied' });
    await server.sql`update device_logins set expires_at = now()`;
    expect(await login.poll()).toEqual({ error: 'expired_token' });
    expect((await logInDevice(server, { client_id: 'other' })).error).toBe('invalid_client');
  });

  it('gives the token once, and the admin role only with all workspaces', async () => {
    const whole = await logIn(operator);
    await whole.get(W);
    expect(await whole.login.poll()).toEqual({ error: 'expired_token' });

    const [workspace] = whole.answer.workspaces;
    const narrow = await logIn(operator, [workspace.id]);
    expect(narrow.answer.workspaces).toEqual([workspace]);
    expect(reasonOf(await narrow.attempt('GET', W))).toBe('ADMIN_ROLE_REQUIRED');
    await narrow.post('/v1/logout');
    expect((await narrow.attempt('GET', '/v1/whoami')).status).toBe(403);
    expect((await server.api.attempt('POST', '/v1/logout')).body.code).toBe(9);
  });

  it('makes a key that nobody else can read, and that shrinks with its person', async () => {
    const person = await invite('leaver@example.com');
    const cli = await logIn(person);
    await cli.get('~/agents');
    const [key] = await server.api.all('/v1/account/api_keys');
    const reveal = await server.api.attempt('POST', `/v1/account/api_keys/${key.metadata.id}:reveal`);
    expect(reasonOf(reveal)).toBe('API_KEY_NOT_OWNED');

    await operator.post(`/v1/account/profiles/${person.profileId}:setRole`, { role: 'ROLE_APPROVER' });
    expect(reasonOf(await cli.attempt('GET', '~/agents'))).toBe('SCOPE_MISSING');
    await operator.delete(`${W}/default/members/${person.profileId}`);
    expect(reasonOf(await cli.attempt('GET', '~/objectives'))).toBe('WORKSPACE_ACCESS_DENIED');
  });
});

describe('taking access away', () => {
  const [KEYS, P] = ['/v1/account/api_keys', '/v1/account/profiles'];
  beforeAll(() => operator.post(W, { metadata: { name: 'second', externalId: 'second' } }));

  async function makeKey(maker, name, workspaces = ['default'], permissions = ['api_keys:manage', 'agents:read']) {
    const reach =
      workspaces === 'all'
        ? { allWorkspaces: true }
        : { workspaceAssignments: workspaces.map((workspaceId) => ({ workspaceId })) };
    const { metadata, spec } = await maker.post(KEYS, { metadata: { name }, spec: { permissions, ...reach } });
    return { ...apiClient(() => server.url, spec.token), id: metadata.id };
  }
  const outcomes = (clients, workspace = 'default') =>
    Promise.all(
      clients.map(async (one) => reasonOf(await one.attempt('GET', `/v1/workspaces/${workspace}/agents`)) ?? 'works'),
    );
  const effects = ({ keys }) => keys.map(({ name, effect }) => `${name} ${effect}`);
  const names = (items) => items.map(({ name }) => name);

  it('disables the keys that descend from a removed person, but for those that are kept', async () => {
    const person = await invite('gone@example.com');
    const cli = await logIn(person);
    const parent = await makeKey(cli, 'parent');
    const middle = await makeKey(parent, 'middle');
    const kept = await makeKey(middle, 'kept');
    const [last, unrelated] = [await makeKey(kept, 'last'), await makeKey(operator, 'unrelated')];
    await parent.delete(`${KEYS}/${middle.id}`);
    const pending = await logInDevice(server);
    const accountId = (await person.get('/v1/account')).metadata.id;
    await person.post('/v1/session:approveDevice', { userCode: pending.user_code, accountId });

    const path = `${P}/${person.profileId}`;
    const all = ['laptop', 'parent', 'kept', 'last'].map((name) => `${name} EFFECT_DISABLED`);
    expect(effects(await operator.get(`${path}/removal_preview`))).toEqual(all);
    const refusal = async (name) =>
      violationsIn(await operator.attempt('POST', `${path}:remove`, { keepKeys: [name] }));
    expect(await refusal('unrelated')).toContain('is not among the keys');
    expect(await refusal('laptop')).toContain('cannot be kept');
    expect(await outcomes([person, cli, parent])).toEqual(['works', 'works', 'works']);

    const done = await operator.post(
      `${path}:remove`,
      { keepKeys: ['kept'] },
      { headers: { 'x-request-id': 'removal-request' } },
    );
    expect(effects(done)).toEqual(all.with(2, 'kept EFFECT_KEPT'));
    expect(await outcomes([cli, parent, last])).toEqual(Array(3).fill('API_KEY_DISABLED'));
    expect(await outcomes([person, kept, unrelated])).toEqual(['AUTH_TOKEN_INVALID', 'works', 'works']);
    expect(await pending.poll()).toEqual({ error: 'access_denied' });
    expect((await person.get('/v1/session')).accounts).toEqual([]);
    expect(await operator.all(`${P}?query=gone@`)).toEqual([]);
    const trail = await operator.all('/v1/account/audit_events?request=removal-request&sortOrder=asc');
    expect(trail.map(({ action, target }) => `${action} ${target.name}`)).toEqual([
      'apiKeys.disable laptop',
      'apiKeys.disable parent',
      'apiKeys.keep kept',
      'apiKeys.disable last',
      'workspaceAdmin.removeProfile gone',
    ]);

    const { invitationUrl } = await operator.post(`${W}/default/members`, { email: 'gone@example.com' });
    await person.post('/v1/session:acceptLink', { token: invitationUrl.split('#')[1] });
    await operator.post(`${KEYS}/${done.keys[0].id}:enable`);
    expect(await outcomes([person, parent, cli])).toEqual(['works', 'API_KEY_DISABLED', 'AUTH_TOKEN_INVALID']);
  });

  it('takes a workspace from the keys of someone who leaves it', async () => {
    const person = await invite('mover@example.com');
    await operator.post(`${W}/second/members`, { profileId: person.profileId });
    const both = await makeKey(person, 'both', ['default', 'second']);
    const [only, kept] = [await makeKey(both, 'only'), await makeKey(person, 'kept')];
    const elsewhere = await makeKey(person, 'elsewhere', ['second']);
    expect(effects(await operator.get(`${P}/${person.profileId}/removal_preview?workspaceId=default`))).toEqual([
      'both EFFECT_LOSES_WORKSPACE',
      'only EFFECT_DISABLED',
      'kept EFFECT_DISABLED',
    ]);
    await operator.delete(`${W}/default/members/${person.profileId}?keepKeys=${kept.id}`);
    await operator.post(`${KEYS}/${only.id}:enable`);
    expect(await outcomes([both, only, kept])).toEqual(['WORKSPACE_ACCESS_DENIED', 'WORKSPACE_ACCESS_DENIED', 'works']);
    expect(await outcomes([person, both, elsewhere], 'second')).toEqual(['works', 'works', 'works']);
  });

  it('lists admins in every workspace, and leaves a demoted one neither keys nor links', async () => {
    const [admin, colleague] = [await invite('boss@example.com', 'ROLE_ADMIN'), await invite('peer@example.com')];
    const listed = (await operator.all(`${W}/second/members`)).map(({ email }) => email);
    expect(listed).toEqual(expect.arrayContaining(['boss@example.com', 'operator@example.com']));
    const refused = await operator.attempt('DELETE', `${W}/default/members/${admin.profileId}`);
    expect(refused.body.message).toContain('An admin reaches every workspace');

    const keys = [
      await makeKey(admin, 'every workspace', 'all'),
      await makeKey(admin, 'every scope', ['default'], ['*']),
      await makeKey(admin, 'modest'),
    ];
    for (const name of ['seen', 'seen and rotated']) {
      const { id } = await makeKey(operator, name, 'all');
      await admin.post(`${KEYS}/${id}:reveal`);
      if (name !== 'seen') await operator.post(`${KEYS}/${id}:rotate`);
    }
    const invitation = (by, email) => by.post(`${W}/default/members`, { email, role: 'ROLE_ADMIN' });
    const [theirs, others] = [
      await invitation(admin, 'alias@example.com'),
      await invitation(operator, 'next@example.com'),
    ];
    const { resetUrl } = await admin.post(`${P}/${colleague.profileId}:createResetLink`);
    const preview = await operator.get(`${P}/${admin.profileId}/removal_preview?role=ROLE_MEMBER`);
    expect([names(preview.invitations), names(preview.revealedKeys)]).toEqual([['alias@example.com'], ['seen']]);

    await operator.post(`${P}/${admin.profileId}:setRole`, { role: 'ROLE_MEMBER' });
    expect(await outcomes(keys)).toEqual(['API_KEY_DISABLED', 'API_KEY_DISABLED', 'works']);
    expect(reasonOf(await trySignUp('alias@example.com', theirs.invitationUrl))).toBe('CLAIM_INVALID');
    await operator.post('/v1/session:inspectLink', { token: others.invitationUrl.split('#')[1] });
    const reset = { token: resetUrl.split('#')[1], newPassword: PASSWORD };
    expect(violationsIn(await admin.attempt('POST', '/v1/session:resetPassword', reset))).toContain('used or expired');
  });

  it('keeps the last admin, and warns that the operator has seen the first key', async () => {
    const path = `${P}/${(await operator.get('/v1/whoami')).profile.metadata.id}`;
    expect((await operator.attempt('POST', `${path}:remove`)).body.message).toContain('last admin');
    const heir = await invite('heir@example.com', 'ROLE_ADMIN');
    await makeKey(server.api, 'from default');
    expect(names((await heir.get(`${path}/removal_preview`)).revealedKeys)).toEqual(['default', 'from default']);
    await heir.post(`${P}/${heir.profileId}:remove`);
  });

  it('lists the keys that a revealed key made, even once it is rotated or deleted', async () => {
    const admin = await invite('reader@example.com', 'ROLE_ADMIN');
    const [rotated, deleted] = [await makeKey(operator, 'rotated'), await makeKey(operator, 'deleted')];
    await makeKey(rotated, 'too early');
    for (const { id } of [rotated, deleted]) await admin.post(`${KEYS}/${id}:reveal`);
    await makeKey(await makeKey(rotated, 'child'), 'grandchild');
    await makeKey(deleted, 'orphan');
    await operator.delete(`${KEYS}/${deleted.id}`);
    const { token } = (await operator.post(`${KEYS}/${rotated.id}:rotate`)).spec;
    const renewed = apiClient(() => server.url, token);
    await makeKey(renewed, 'too late');
    const { revealedKeys } = await operator.post(`${P}/${admin.profileId}:remove`);
    expect(names(revealedKeys)).toEqual(['child', 'grandchild', 'orphan']);
  });

  it('ends the widget sessions of a person or a key that may no longer mint them', async () => {
    const agent = await operator.post('/v1/workspaces/default/agents', { metadata: { name: 'Help' }, spec: {} });
    await server.sql`update agents set state = 'STATE_PUBLISHED' where id = ${agent.metadata.id}`;
    const origin = 'https://shop.example.com';
    const spec = { agentId: agent.metadata.id, originAllowlist: [origin] };
    const widget = await server.api.post('~/widgets', { metadata: { name: 'Help' }, spec });
    const person = await invite('minter@example.com');
    const key = await makeKey(operator, 'minter', ['default'], ['widget_sessions:manage', 'objectives:manage']);
    const visitors = [];
    for (const minter of [person, key]) {
      const { credentials } = await minter.post('/v1/workspaces/default/widget_sessions', {
        spec: { widgetId: widget.metadata.id, tenant: { id: 't' }, subject: { id: 's' } },
      });
      visitors.push(apiClient(() => credentials.baseUrl, credentials.token));
    }
    const read = (one) => one.attempt('GET', '/v1/conversations', undefined, { headers: { origin } });
    const statuses = async () => (await Promise.all(visitors.map(read))).map(({ status }) => status);
    expect(await statuses()).toEqual([200, 200]);
    await operator.post(`${P}/${person.profileId}:setRole`, { role: 'ROLE_APPROVER' });
    expect(await statuses()).toEqual([403, 200]);
    await operator.patch(`${KEYS}/${key.id}`, { spec: { permissions: ['agents:read'] } });
    expect(await statuses()).toEqual([403, 403]);
  });

  const blocked = (count) =>
    until(
      async () =>
        (await server.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`)
          .length === count,
    );

  it("leaves no reset link that was asked for just before its maker's removal", async () => {
    const [admin, person] = [await invite('outgoing@example.com', 'ROLE_ADMIN'), await invite('reset@example.com')];
    const sql = postgres(server.env.DATABASE_URL);
    onTestFinished(() => sql.end());
    const { link } = await sql.begin(async (outer) => {
      const answers = await sql.begin(async (tx) => {
        await tx`select from accounts for no key update`;
        const asked = admin.post(`${P}/${person.profileId}:createResetLink`);
        await blocked(1);
        const removal = operator.post(`${P}/${admin.profileId}:remove`);
        await blocked(2);
        // Holds up any link that is not stored yet until the removal is done.
        await outer`lock table people`;
        return { link: asked, removal };
      });
      await answers.removal;
      return answers;
    });
    const reset = { token: (await link).resetUrl.split('#')[1], newPassword: PASSWORD };
    expect(violationsIn(await admin.attempt('POST', '/v1/session:resetPassword', reset))).toContain('used or expired');
  });

  it('lets no key be made by a request that a removal overtakes', async () => {
    const person = await invite('racer@example.com');
    const key = await makeKey(person, 'racing');
    const sql = postgres(server.env.DATABASE_URL);
    onTestFinished(() => sql.end());
    const answers = await sql.begin(async (tx) => {
      await tx`select from accounts for no key update`;
      const removal = operator.post(`${P}/${person.profileId}:remove`);
      await blocked(1);
      const creation = makeKey(key, 'survivor').catch(({ message }) => message);
      await blocked(2);
      return { removal, creation };
    });
    await answers.removal;
    expect(await answers.creation).toContain('has just ended');
  });
});

it('offers no set-up link once the operator has used one, keeps sessions through a restart, and prints a reset link', async () => {
  await server.stop();
  server.env.CADENYA_RESET_PASSWORD = 'Operator@example.com';
  await server.start();
  expect(server.process.stdout).toMatch(/\/reset-password#\w{20}/);
  expect(setUpLinkOf(server)).toBeUndefined();
  expect((await operator.get('/v1/session')).person.email).toBe('operator@example.com');
});
