import { furnish, sampledRoutes, sendSample, startFencedServer } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { AUDITED_ACTIONS } from './actions';

/** What takes things away comes last, and children before their parents. */
const orderOf = ({ name, kinds }) =>
  /delete|archive$|remove|revoke/.test(name) && !name.endsWith('unarchive') ? 10 - kinds.length : 0;

it('leaves one event for each audited request that succeeds, and none for any other', async () => {
  const server = await startFencedServer();
  onTestFinished(() => server.close());
  const operator = await server.operator();
  const { metadata } = await operator.post('/v1/account/workspaces', { metadata: { name: 'audited' }, spec: {} });
  const party = await furnish(server, operator, metadata.id, 'audited');
  const targets = new Map(AUDITED_ACTIONS.map(({ name, target }) => [name, target]));
  const routes = sampledRoutes().filter(({ method, scope }) => method !== 'GET' && scope !== 'public');

  const [expected, failed] = [[], []];
  operator.headers['x-request-id'] = 'every-route';
  for (const route of routes.toSorted((a, b) => orderOf(a) - orderOf(b))) {
    const { status } = await sendSample(party, route);
    if (targets.has(route.name)) (status < 300 ? expected : failed).push(route.name);
  }
  const events = await operator.all('/v1/account/audit_events?request=every-route&sortOrder=asc');
  console.log(expected.length, failed.join(' '));
  expect(events.map(({ action }) => action)).toEqual(expected);
  const mistargeted = events.filter(({ action, target }) => target?.id.split('_')[0] !== targets.get(action));
  expect(mistargeted).toEqual([]);
  expect(expected.length).toBeGreaterThan(50);
});
