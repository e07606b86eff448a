import { Egress, parseNetwork } from '@cadenya/egress';
import { startUpstream } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { defineTool, prepare, send } from './index';

const egress = new Egress({ allowedNetworks: [parseNetwork('127.0.0.1/32')] });
let upstream;
beforeAll(async () => (upstream = await startUpstream()));
afterAll(() => (upstream.close(), egress.close()));

/** The API gives these answers in turn: a status, a status with a location, or a reset. */
async function exchange(kind, ...answers) {
  upstream.requests.length = 0;
  upstream.answer = (_, response) => {
    const [status, location] = [answers.shift() ?? 200].flat();
    return status === 'reset'
      ? response.destroy()
      : { status, headers: { 'content-type': 'text/plain', ...(location && { location }) }, body: 'its words' };
  };
  const [method, idempotencyHeader] = [
    kind === 'read' ? 'GET' : 'POST',
    kind === 'keyed' ? 'idempotency-key' : undefined,
  ];
  const operation = { method, path: '/things', serverUrl: upstream.url, parameters: [], idempotencyHeader };
  const call = prepare(defineTool('', { name: 'act' }, { type: 'openapi', operation }), { headers: {} }, '{}');
  const http = egress.clientFor({ granted: new Set() });
  return send(call, { callId: 'call', http, credentials: { find: () => undefined } });
}

it.each([
  ['write', [408], 'unknown', 1],
  ['write', [500], 'unknown', 1],
  ['write', [524], 'unknown', 1],
  ['keyed', [503], 'unknown', 1],
  ['write', [409], 'error', 1],
  ['read', [500], 'error', 1],
  ['write', ['reset'], 'unknown', 1],
  ['keyed', ['reset'], 'result', 2],
  ['keyed', ['reset', 409], 'unknown', 2],
  ['read', ['reset', 'reset'], 'error', 2],
  ['write', [[307, '/things/']], 'result', 2],
  ['write', [[308, '/things/']], 'result', 2],
  ['write', [[307, '/ui/']], 'error', 1],
  ['write', [[308, '/things/?other=1']], 'error', 1],
  ['write', [[303, '/things/1']], 'result', 1],
  ['write', [[301, '/things/']], 'unknown', 1],
  ['write', [[302, '/sign-in']], 'unknown', 1],
  ['read', [[307, '/others']], 'result', 2],
])('a %s that is answered %j is a(n) %s, after %i request(s)', async (kind, answers, outcome, requests) => {
  expect((await exchange(kind, ...answers)).kind).toBe(outcome);
  expect(upstream.requests).toHaveLength(requests);
});

it("keeps the API's words, and says whether a repeat is safe", async () => {
  expect((await exchange('write', 500)).text).toMatch(/^outcome unknown: .*HTTP 500.*needs approval\.\nits words$/);
  expect((await exchange('keyed', 500)).text).toContain('again is safe');
});
