import { AIRLINE_WRITES, callsOf, startRecordedSuite, startServer } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

const WAIT_MS = 400_000;

let server, api, suite;
const workers = [];

async function addWorker() {
  workers.push(await startServer({ ...server.env, PORT: '0', CADENYA_ROLES: 'worker' }));
  return workers.at(-1);
}

beforeAll(async () => {
  server = await startServer({ CADENYA_ROLES: 'api', CADENYA_LEASE_SECONDS: '5' });
  ({ api } = server);
  await addWorker();
  suite = await startRecordedSuite(server);
  // A webhook would be one more request to the API.
  await api.patch('~/agents/recorded', { spec: { webhookEventsUrl: `${suite.upstream.url}/webhook` } });
}, WAIT_MS);
afterAll(() => Promise.all([suite?.close(), ...[server, ...workers].map((one) => one.kill())]));

async function start() {
  const spec = { agentId: 'recorded', variationId: 'recorded', suiteId: 'recorded' };
  const { id } = (await api.post('~/evaluations', { spec })).metadata;
  const path = `~/evaluations/${id}`;
  const polled = (field) =>
    expect.poll(async () => (await api.get(path)).info[field], { interval: 200, timeout: WAIT_MS });
  async function ended() {
    await polled('finishedAt').toBeDefined();
    return { ...(await api.get(path)), trials: await api.all(`${path}/trials?sortOrder=asc`) };
  }
  return { id, path, polled, ended };
}

const liveFigures = async () => ({
  objectives: await api.all('~/objectives'),
  attention: await api.get('~/attention'),
  agent: (await api.get('~/agents/recorded')).info,
  variation: (await api.get('~/agents/recorded/variations/recorded')).info,
  totals: [...(await server.sql`select * from hourly_totals`)],
  deliveries: [...(await server.sql`select * from webhook_deliveries`)],
});

let asRecorded;

it(
  'passes all 200 conversations with a model that answers as recorded, and touches nothing live',
  { timeout: WAIT_MS },
  async () => {
    const before = await liveFigures();
    asRecorded = await start();
    const { info, trials } = await asRecorded.ended();
    expect(trials.filter(({ state }) => state !== 'TRIAL_STATE_PASSED')).toEqual([]);
    expect(info).toMatchObject({ passed: true, candidate: { passed: 200 } });
    // Each request had the recorded messages and results, so nothing passed by a mock.
    expect([...suite.differing]).toEqual([]);
    expect(trials.filter(({ leftRecording, mockedCalls }) => leftRecording ?? mockedCalls)).toEqual([]);
    // The model is also asked once after each of the 51 recordings that end with a result.
    expect(trials.reduce((sum, { modelCalls }) => sum + modelCalls, 0)).toBe(2454 + 51);
    expect(suite.upstream.requests).toEqual([]);
    expect(await liveFigures()).toEqual(before);
  },
);

const calling = (name, values) => ({
  tool_calls: [{ id: 'seeded', function: { name, arguments: JSON.stringify(values) } }],
});
const isWrite = (reply) => AIRLINE_WRITES.includes(callsOf(reply)[0]?.name);
const withValues = (reply, change) => calling(callsOf(reply)[0].name, change(JSON.parse(callsOf(reply)[0].arguments)));

/** Each gives what stands in for a reply that writes, and what its trial must then say. */
const CHANGES = [
  [
    (write) => [
      withValues(write, (values) => ({ ...values, ['user_id' in values ? 'user_id' : 'reservation_id']: 'X' })),
    ],
    /^Wrong arguments/,
  ],
  [() => [], /^Missing write/],
  [
    (write) => [write, calling('send_certificate', { user_id: 'seeded', amount: 50 })],
    /^Extra write: send_certificate/,
  ],
  [(write) => [write, write], /^Extra write/],
  // These change no write, and must pass.
  [(write) => [calling('get_user_details', { user_id: 'seeded' }), { ...write, content: 'In other words.' }], /^$/],
  [(write) => [withValues(write, (values) => Object.fromEntries(Object.entries(values).toReversed()))], /^$/],
];

it(
  'fails exactly the conversations with a changed write, though a worker is killed midway',
  { timeout: WAIT_MS },
  async () => {
    let seed = 20;
    const pick = (list) => list[(seed = (seed * 48_271) % 2_147_483_647) % list.length];
    const expected = suite.replies.map(() => /^$/);
    while (suite.changed.size < 10 * CHANGES.length) {
      const at = pick(
        [...suite.replies.keys()].filter((one) => !suite.changed.has(one) && suite.replies[one].some(isWrite)),
      );
      const [[change, words], write] = [
        CHANGES[suite.changed.size % CHANGES.length],
        pick(suite.replies[at].filter(isWrite)),
      ];
      suite.changed.set(
        at,
        suite.replies[at].flatMap((reply) => (reply === write ? change(write) : [reply])),
      );
      expected[at] = words;
    }

    const evaluation = await start();
    await evaluation.polled('finishedTrials').toBeGreaterThan(60);
    await workers[0].kill();
    const cutOff = await api.all(`${evaluation.path}/trials?state=TRIAL_STATE_RUNNING`);
    expect(cutOff.length).toBeGreaterThan(0);
    await Promise.all([addWorker(), addWorker()]);
    const { info, trials } = await evaluation.ended();

    expect(trials.map((trial) => [trial.case.id, trial.message])).toEqual(
      expected.map((words, at) => [suite.caseIds[at], expect.stringMatching(words)]),
    );
    expect(info).toMatchObject({ passed: false, candidate: { passed: 160, failed: 40 } });
    expect([[...suite.differing], suite.upstream.requests]).toEqual([[], []]);
    const replays = (await server.sql`select id from objectives`).map(({ id }) => id);
    expect(replays).toHaveLength(400);
    expect(replays).toEqual(expect.arrayContaining([...cutOff, ...trials].map(({ objectiveId }) => objectiveId)));

    const comparison = await api.get(`${evaluation.path}/comparison?baselineEvaluationId=${asRecorded.id}`);
    expect(comparison).toMatchObject({ cases: 200, difference: -0.2, verdict: 'VERDICT_WORSE', improved: [] });
  },
);
