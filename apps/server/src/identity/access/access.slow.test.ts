import { SCOPES, conversationRoutes, holdsScope, withoutRedundant } from '@cadenya/contract';
import {
  API_KEY,
  PASSWORD,
  apiClient,
  browserClient,
  furnish,
  idsFor,
  sampledRoutes,
  sendSample,
  signUp,
  startFencedServer,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

// Everything here comes from the route table, so a new route is tried as soon as it is declared.

const ALL = [...sampledRoutes(), ...sampledRoutes({ conversations: conversationRoutes })];
const taking = (...kinds) => ALL.filter(({ auth }) => kinds.includes(auth));
const ROUTES = taking('account');
const inWorkspace = ({ path }) => path.includes('{workspaceId}');

let server, victim, neighbour, stranger;

// Reading the account is audited, so looking would itself change the trail.
const READS = ROUTES.filter(({ method, stream, name }) => method === 'GET' && !stream && name !== 'auditEvents.list');
// A key's last use moves with the very requests that are tried.
const everythingOf = async (party) =>
  JSON.parse(JSON.stringify(await Promise.all(READS.map((route) => sendSample(party, route)))), (name, value) =>
    name === 'lastUsedAt' ? undefined : value,
  );

beforeAll(async () => {
  server = await startFencedServer({ CADENYA_SIGN_UP: 'on' });
  const [operator, other] = await Promise.all([server.operator(), signUp(server, 'stranger@example.com')]);
  const defaultOf = async (api) => (await api.get('/v1/whoami')).defaultWorkspace.id;
  const second = await operator.post('/v1/account/workspaces', { metadata: { name: 'second' } });
  const { token } = (await other.post('/v1/account/api_keys/default:reveal')).spec;
  victim = await furnish(server, operator, await defaultOf(operator), 'victim');
  neighbour = await furnish(
    server,
    await server.key({ permissions: ['*'] }, second.metadata.id),
    second.metadata.id,
    'neighbour',
  );
  stranger = {
    ...(await furnish(server, other, await defaultOf(other), 'stranger')),
    key: apiClient(() => server.url, token),
  };
});
afterAll(() => server.close());

describe('every route', () => {
  /** Lists the routes that do not refuse as they should. Streams give a status and no reason. */
  async function lettingIn(routes, apiFor, reason) {
    const wrong = [];
    for (const route of routes) {
      const answer = await sendSample(victim, route, { api: await apiFor(route) });
      const status = route.stream && reason === 'AUTH_TOKEN_INVALID' ? 401 : 403;
      if (answer.status !== status || (!route.stream && answer.reason !== reason)) wrong.push([route.name, answer]);
    }
    expect(routes.length).toBeGreaterThan(5);
    return wrong;
  }

  it.each([undefined, 'cdy_unknown'])('refuses the key %s', async (key) => {
    expect(await lettingIn(ROUTES, () => apiClient(() => server.url, key), 'AUTH_TOKEN_INVALID')).toEqual([]);
  });

  it.each([
    ["another account's key", () => stranger.key],
    ["another account's admin", () => stranger.api],
    ["another workspace's key", () => neighbour.api],
  ])('keeps %s out of a workspace', async (_, api) => {
    expect(await lettingIn(ROUTES.filter(inWorkspace), api, 'WORKSPACE_ACCESS_DENIED')).toEqual([]);
  });

  it('refuses a key with every scope but the one it needs', async () => {
    const keys = {};
    const lacking = ({ scope }) => {
      const others = SCOPES.filter((one) => !holdsScope([one], scope) && !one.startsWith('mcp:'));
      const permissions = withoutRedundant(
        others.filter((one) => one !== 'tools:manage' || scope !== 'secrets:manage'),
      );
      return (keys[scope] ??= server.key({ permissions }, victim.workspaceId));
    };
    const scoped = ROUTES.filter(({ scope }) => SCOPES.includes(scope));
    expect(await lettingIn(scoped, lacking, 'SCOPE_MISSING')).toEqual([]);
    const forAdmins = ROUTES.filter(({ scope }) => scope === 'admin');
    expect(await lettingIn(forAdmins, () => server.api, 'ADMIN_ROLE_REQUIRED')).toEqual([]);
  });

  it('refuses a key that is for one MCP address', async () => {
    const mcpTarget = { type: 'toolSetId', toolSetId: victim.ids.tool_sets };
    const key = await server.key({ permissions: ['mcp:call'], mcpTarget }, victim.workspaceId);
    expect(await lettingIn(ROUTES, () => key, 'ROUTE_NOT_HELD')).toEqual([]);
  });

  it.each([
    ['another account', () => stranger, ROUTES],
    ['another workspace', () => neighbour, ROUTES.filter(inWorkspace)],
  ])("treats an id from %s, in a path, a query or a body, as one that doesn't exist", async (_, partyOf, routes) => {
    const [party, before] = [partyOf(), await everythingOf(victim)];
    const [told, refusedAsUnknown] = [[], new Set()];
    async function compare(route, place, foreign, partsWith) {
      if (Object.values(party.ids).includes(foreign) || (party === neighbour && /^(apikey|te|profile)_/.test(foreign)))
        return;
      const unknown = `${foreign.slice(0, -6)}000000`;
      const answers = [
        await sendSample(party, route, partsWith(foreign)),
        await sendSample(party, route, partsWith(unknown)),
      ];
      // What is made differs in its own id and times.
      const [forForeign, forUnknown] = answers.map(({ status, body }) =>
        status < 300 ? `${status} ${body?.items?.length}` : JSON.stringify(body).replaceAll(unknown, foreign),
      );
      if (forForeign !== forUnknown) told.push({ route: route.name, place, forForeign, forUnknown });
      if (answers[1].status >= 400 && forUnknown.includes(foreign)) refusedAsUnknown.add(`${route.name} ${place}`);
    }

    for (const route of routes) {
      for (const [at, kind] of route.kinds.entries()) {
        const idsWith = (id) =>
          route.kinds.map((one, index) => (index === at ? id : (index < at ? party : victim).ids[one]));
        if (victim.ids[kind]) await compare(route, kind, victim.ids[kind], (id) => ({ ids: idsWith(id) }));
      }
      for (const [part, { withIds }] of Object.entries({ body: route.bodies, query: route.queries })) {
        for (const { path, value } of withIds) {
          for (const id of idsFor(victim, path.at(-1)))
            await compare(route, path.join('.'), id, (tried) => ({ [part]: value, tried }));
        }
      }
    }
    expect(told).toEqual([]);
    expect(await everythingOf(victim)).toEqual(before);
    // These show that the made-up requests get as far as looking their ids up.
    expect([...refusedAsUnknown]).toEqual(
      expect.arrayContaining([
        'agents.retrieve agents',
        'objectives.retrieveToolCall tool_calls',
        'objectives.create agentId',
        'agents.variations.create spec.modelConfig.modelId',
        'agents.variations.update spec.assignments.toolSetId',
        'toolSets.create spec.adapter.openapi.uploadId',
      ]),
    );
  });
});

describe("every route that takes no account's credential", () => {
  const SITE = 'https://shop.example.com';
  let widget, otherWidget, callers;

  async function widgetOf({ api, workspaceId, ids }) {
    const at = `/v1/workspaces/${workspaceId}`;
    const spec = { agentId: ids.agents, originAllowlist: [SITE] };
    const widgetId = (await api.post(`${at}/widgets`, { metadata: { name: 'help' }, spec })).metadata.id;
    async function mint(minter = api) {
      const session = { widgetId, tenant: { id: 'shop' }, subject: { id: 'one' } };
      return (await minter.post(`${at}/widget_sessions`, { spec: session })).credentials;
    }
    const { token, baseUrl } = await mint();
    return { token, path: new URL(baseUrl).pathname, mint };
  }

  const bearing = (token) => apiClient(() => server.url, token, 'default', { headers: { origin: SITE } });

  beforeAll(async () => {
    [widget, otherWidget] = [await widgetOf(victim), await widgetOf(stranger)];
    callers = {
      nobody: bearing(),
      key: bearing(API_KEY),
      visitor: bearing(widget.token),
      otherVisitor: bearing(otherWidget.token),
      signedOut: browserClient(server),
      person: victim.api,
      otherSite: apiClient(() => server.url, undefined, 'default', {
        headers: { ...victim.api.headers, origin: SITE, 'sec-fetch-site': 'cross-site' },
      }),
    };
  });

  /** The different answers that the routes give, each as its status and reason. */
  async function answersTo(api, routes, parts) {
    const answers = new Set();
    for (const route of routes) {
      const path = route.path.replace('/widgets/{dnsLabel}', widget.path).replace('{workspace}', victim.workspaceId);
      const kinds = route.kinds.filter((kind) => path.includes(`${kind}/{`));
      // The sample's password is too short to get past validation.
      const body =
        route.name === 'sessions.changePassword' ? { currentPassword: '', newPassword: PASSWORD } : undefined;
      const { status, reason } = await sendSample(victim, { ...route, path, kinds }, { api, body, ...parts });
      answers.add([status, reason].join(' ').trim());
    }
    return [...answers];
  }

  const REFUSALS = [
    ['visitor', ['nobody', 'key', 'otherVisitor', 'otherSite'], ['401 TOKEN_INVALID', '401']],
    ['person', ['nobody', 'key', 'visitor', 'otherSite'], ['403 CROSS_SITE_REQUEST']],
    ['person', ['signedOut'], ['403 AUTH_TOKEN_INVALID']],
    ['browser', ['nobody', 'key', 'visitor', 'otherSite'], ['403 CROSS_SITE_REQUEST']],
    ['owner', ['nobody', 'key', 'visitor', 'person'], ['403 OWNER_TOKEN_REQUIRED']],
    ['uploadLink', ['nobody', 'key', 'visitor', 'person'], ['403']],
    ['mediaLink', ['nobody', 'key', 'visitor', 'person'], ['404']],
  ];

  it.each(REFUSALS)('that takes %s refuses %j', async (kind, names, expected) => {
    for (const name of names) expect([name, await answersTo(callers[name], taking(kind))]).toEqual([name, expected]);
  });

  it('is tried above, but for the two that are open to anyone', () => {
    const tried = ['account', ...REFUSALS.map(([kind]) => kind)];
    expect(ALL.filter(({ auth }) => !tried.includes(auth)).map(({ name }) => name)).toEqual([
      'workspaces.createTemporary',
      'conversations.config',
    ]);
  });

  it("keeps a visitor out of an account's routes", async () => {
    expect(await answersTo(callers.visitor, ROUTES)).toEqual(['403 AUTH_TOKEN_INVALID', '401']);
  });

  it("holds a visitor to the scopes of the session's key", async () => {
    const permissions = ['widget_sessions:manage', 'objectives:read'];
    const reader = bearing((await widget.mint(await server.key({ permissions }, victim.workspaceId))).token);
    const needing = (scope) => taking('visitor').filter((route) => route.scope === scope);
    expect(await answersTo(reader, needing('objectives:manage'))).toEqual(['403 SCOPE_MISSING']);
    expect(await answersTo(reader, needing('objectives:read'))).toEqual(['200', '404 NOT_FOUND', '404']);
    expect(await answersTo(reader, needing(undefined))).toEqual(['200', '204']);
  });

  it('refuses a bad body ahead of a missing credential', async () => {
    const withBody = (kind) => taking(kind).filter(({ body }) => body);
    const parts = { body: { unknownField: 1 } };
    expect(await answersTo(callers.nobody, [...withBody('visitor'), ...withBody('owner')], parts)).toEqual(['400']);
    expect(await answersTo(callers.signedOut, withBody('person'), parts)).toEqual(['400']);
  });

  it.each([
    ['POST', () => `/v1/workspaces/${victim.workspaceId}/tool_sets/${victim.ids.tool_sets}/mcp`, 401],
    ['POST', () => `/v1/workspaces/${victim.workspaceId}/agents/${victim.ids.agents}/mcp`, 401],
    ['GET', () => '/oauth/connect/unknown', 400],
    ['POST', () => '/oauth/connect/unknown', 400],
    ['GET', () => `/oauth/callback/${victim.ids.tool_sets}?state=unknown&code=1`, 400],
  ])("outside the table refuses a person's cookie (%#)", async (method, pathOf, status) => {
    expect((await fetch(server.url + pathOf(), { method, headers: victim.api.headers })).status).toBe(status);
  });
});
