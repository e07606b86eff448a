import { API_KEY, cadenya, readRecordings, sharedPath, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

const WRITES =
  'book_reservation,cancel_reservation,send_certificate,update_reservation_baggages,update_reservation_flights,update_reservation_passengers';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

it("imports tau-bench's 200 conversations once, whole, and gives their published pass^k", async () => {
  const file = sharedPath('conversations', 'gpt-4o-airline.json.gz');
  const args = ['cases', 'import', file, '--suite', 'airline', '--agent', await app.agent(), '--write-tools', WRITES];
  const env = { CADENYA_BASE_URL: app.server.url, CADENYA_API_KEY: API_KEY };
  const load = () => cadenya([...args, '--goal-field', 'info.task.instruction'], { env });
  expect((await load()).stdout).toBe(
    '200 added, 0 changed, 0 unchanged. The suite airline has 200 cases.\n' +
      'Recorded scores: pass^1 0.420, pass^2 0.273, pass^3 0.220, pass^4 0.200\n',
  );
  expect((await load()).stdout).toMatch(/^0 added, 0 changed, 200 unchanged/);

  // Some of the conversations give two calls one id.
  const cases = await app.api.all('~/suites/airline/cases?sortOrder=asc');
  const results = cases.map(({ spec }) =>
    spec.messages.flatMap(({ calls = [] }) => calls.map(({ tool, result }) => [tool, result])),
  );
  const { conversations } = readRecordings();
  expect(results).toEqual(
    conversations.map((all) => all.flatMap(({ role, name, content }) => (role === 'tool' ? [[name, content]] : []))),
  );
  expect(cases.filter(({ info, spec }) => info.needsChecks || !spec.userGoal)).toEqual([]);
});
