import { furnish, sampledRoutes, sendSample, startFencedServer, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { AUDITED_ACTIONS } from './actions';

let server;
beforeAll(async () => (server = await startFencedServer()));
afterAll(() => server.close());

const trail = async (filter = '') => (await server.operator()).all(`/v1/account/audit_events?sortOrder=asc&${filter}`);

/** What takes things away comes last, and children before their parents. */
const orderOf = ({ name, kinds }) =>
  /delete|archive$|remove|revoke/.test(name) && !name.endsWith('unarchive') ? 10 - kinds.length : 0;

it('leaves one event for each audited request that succeeds, and none for any other', async () => {
  const operator = await server.operator();
  const { metadata } = await operator.post('/v1/account/workspaces', { metadata: { name: 'audited' }, spec: {} });
  const party = await furnish(server, operator, metadata.id, 'audited');
  const targets = new Map(AUDITED_ACTIONS.map(({ name, target }) => [name, target]));
  const routes = sampledRoutes().filter(({ method, scope }) => method !== 'GET' && scope !== 'public');

  const [expected, failed] = [[], []];
  operator.headers['x-request-id'] = 'every-route';
  for (const route of routes.toSorted((a, b) => orderOf(a) - orderOf(b))) {
    const { status, body } = await sendSample(party, route);
    if (targets.has(route.name))
      (status < 300 ? expected : failed).push(
        status < 300
          ? route.name
          : route.name + JSON.stringify(body.details?.[0]?.fieldViolations ?? body.message) + '\n',
      );
  }
  const events = await trail('request=every-route');
  console.log(expected.length, failed.join(' '));
  expect(events.map(({ action }) => action)).toEqual(expected);
  const mistargeted = events.filter(({ action, target }) => target?.id.split('_')[0] !== targets.get(action));
  expect(mistargeted).toEqual([]);
  expect(expected.length).toBeGreaterThan(50);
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
