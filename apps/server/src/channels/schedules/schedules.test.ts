import { callTool, gate, objectiveAt, say, startApp, startServer, until, violationsIn } from '@cadenya/testing';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';

let app;
beforeAll(async () => (app = await startApp({ CADENYA_RETENTION_DAYS: '30' })));
afterAll(() => app.stop());

const leapDays = { timezone: 'UTC', calendars: [{ month: [{ start: 2 }], dayOfMonth: [{ start: 29 }] }] };

async function scheduled(spec, agent) {
  const agentId = await app.agent(agent);
  const body = { metadata: { name: 'schedule' }, spec: { schedule: leapDays, firstUserMessage: 'Report', ...spec } };
  const { id } = (await app.api.post(`~/agents/${agentId}/schedules`, body)).metadata;
  const path = `~/agents/${agentId}/schedules/${id}`;
  return {
    id,
    agentId,
    path,
    objectives: () => app.api.all(`~/objectives?agentScheduleId=${id}`),
    /** Makes it due as of some time, and gives its info once that is dealt with. */
    async fallDue(at = new Date()) {
      await app.server.sql`update schedules set due_at = ${at} where id = ${id}`;
      return until(async () => {
        const { info } = await app.api.get(path);
        return new Date(info.nextFireAt) > at && info;
      });
    },
  };
}

it.concurrent('fires once with three workers, however many firings were missed', async () => {
  const workers = await Promise.all(
    [1, 2].map(() => startServer({ ...app.server.env, PORT: '0', CADENYA_ROLES: 'worker' })),
  );
  const spec = {
    schedule: { timezone: 'UTC', intervals: [{ every: '31536000s' }] },
    overlapPolicy: 'OVERLAP_POLICY_ALLOW',
  };
  const all = await Promise.all(Array.from({ length: 8 }, () => scheduled(spec)));
  const missed = new Date('2001-01-01');
  try {
    for (const info of await Promise.all(all.map((one) => one.fallDue(missed)))) {
      expect(info.totalFires).toBe(1);
      expect(Date.parse(info.nextFireAt)).toBeGreaterThan(Date.now());
    }
    // As if a worker had died between starting the objective and noting that.
    await all[0].fallDue(missed);
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
  }
  for (const one of all)
    expect(await one.objectives()).toMatchObject([{ configSnapshot: { agentSchedule: { spec } } }]);
});

it.concurrent('skips a firing while the last objective is under way', async () => {
  const reply = gate();
  const schedule = await scheduled({ firstUserMessage: app.model.script([() => reply.opened]) });
  const { lastObjectiveId } = await schedule.fallDue();
  expect(await schedule.fallDue()).toMatchObject({
    totalFires: 1,
    lastSkipReason: expect.stringContaining(lastObjectiveId),
    problem: expect.stringContaining('still under way'),
  });
  reply.open(say('Done.'));
  const objective = await objectiveAt(app.api, lastObjectiveId).untilIdle();
  expect((await app.api.get(schedule.path)).info.problem).toBeUndefined();
  await expect(objective.continue('More')).rejects.toThrow('cannot be continued');
  expect((await schedule.fallDue()).totalFires).toBe(2);
});

it.concurrent('follows its agent, and stays paused or archived if someone said so', async () => {
  const { agentId, path } = await scheduled();
  const agent = `~/agents/${agentId}`;
  const states = [];
  for (const step of [
    `${agent}:unpublish`,
    `${agent}:publish`,
    `${path}:pause`,
    `${agent}:unpublish`,
    `${agent}:publish`,
    `${path}:archive`,
    `${path}:resume`,
  ]) {
    await app.api.attempt('POST', step);
    const { state, info } = await app.api.get(path);
    expect(Boolean(info.nextFireAt)).toBe(state === 'STATE_ACTIVE');
    states.push(state.slice(6));
  }
  expect(states).toEqual(['PAUSED', 'ACTIVE', 'PAUSED', 'PAUSED', 'PAUSED', 'ARCHIVED', 'ARCHIVED']);
});

it.concurrent('refuses a schedule that could never run', async () => {
  const path = `~/agents/${await app.agent()}/schedules`;
  const refusalOf = async (spec) =>
    violationsIn(await app.api.attempt('POST', path, { metadata: { name: 'a' }, spec }));
  expect(await refusalOf({ schedule: { ...leapDays, timezone: 'Mars/Base' } })).toContain('IANA');
  expect(await refusalOf({ schedule: { timezone: 'UTC' } })).toContain('needs an interval');
  expect(await refusalOf({ schedule: leapDays })).toContain('first_user_message');
});

it.concurrent("checks its data against the agent's schema", async () => {
  const agent = { spec: { systemPromptDataSchema: { type: 'object', required: ['team'] } } };
  await expect(scheduled({}, agent)).rejects.toThrow('system_prompt_data');
  const { path } = await scheduled({ systemPromptData: { team: 'a' } }, agent);
  const change = { spec: { systemPromptData: { tem: 'b' } }, updateMask: 'spec.systemPromptData' };
  expect(violationsIn(await app.api.attempt('PATCH', path, change))).toContain('team');
});

it('fires the others while one schedule keeps failing', async () => {
  const [broken, sound] = [await scheduled(), await scheduled()];
  await app.server.sql`
    update schedules set due_at = '2001-01-01', spec = replace(spec::text, 'UTC', 'Mars/Base')::json where id = ${broken.id}`;
  expect((await sound.fallDue()).totalFires).toBe(1);
  expect((await app.api.get(broken.path)).info.totalFires).toBe(0);
  await app.api.delete(broken.path);
});

it('lets an agent be deleted just as its schedule falls due', async () => {
  const [doomed, other] = [await scheduled({}, { spec: { enableEpisodicMemory: true } }), await scheduled()];
  const sql = postgres(app.server.env.DATABASE_URL);
  onTestFinished(() => sql.end());
  await sql.begin(async (tx) => {
    await tx`set local lock_timeout = '5s'`;
    await tx`select from agents where id = ${doomed.agentId} for update`;
    await app.server.sql`update schedules set due_at = '2001-01-01' where id = ${doomed.id}`;
    await other.fallDue();
    expect((await tx`delete from schedules where id = ${doomed.id}`).count).toBe(1);
  });
});

it('purges objectives that ended before the retention period, and no others', async () => {
  const agentId = await app.agent();
  const [old, waiting, recent] = await Promise.all([1, 2, 3].map(() => app.run(agentId, [])));
  const age = (...ids) =>
    app.server.sql`update objectives set last_active_at = now() - interval '31 days' where id = any(${ids})`;
  await age(waiting.id, recent.id);
  for (const { path } of [old, recent]) await app.api.post(`${path}:cancel`);
  await until(
    async () => (await app.server.sql`select from objectives where id = ${old.id} and lease is null`).length === 1,
  );
  await age(old.id);
  await app.server.stop();
  await app.server.start();
  await until(async () => (await app.api.attempt('GET', old.path)).status === 404);
  expect(await app.api.all(`~/objectives?agentId=${agentId}`)).toHaveLength(2);
});

it.concurrent('runs now, once for each key, and leaves its set times alone', async () => {
  const reply = gate();
  const schedule = await scheduled({ firstUserMessage: app.model.script([() => reply.opened]) });
  const { nextFireAt } = (await app.api.get(schedule.path)).info;
  const run = (key) => app.api.post(`${schedule.path}:run`, {}, { headers: { 'idempotency-key': key } });
  await Promise.all([run('first'), run('first'), run('first')]);
  const { info } = await run('first');
  expect(info).toMatchObject({ totalFires: 1, nextFireAt });
  expect(await schedule.objectives()).toMatchObject([{ metadata: { id: info.lastObjectiveId } }]);
  await expect(run('second')).rejects.toThrow('was still under way');

  reply.open(say('Done.'));
  await objectiveAt(app.api, info.lastObjectiveId).untilIdle();
  await app.api.post(`${schedule.path}:pause`);
  expect(await run('second')).toMatchObject({ state: 'STATE_PAUSED', info: { totalFires: 2 } });
  await app.api.post(`${schedule.path}:archive`);
  await expect(run('third')).rejects.toThrow('archived schedule does not run');
});

it.concurrent('says why it drops its firings, until one starts', async () => {
  const { agentId, path: other } = await scheduled();
  await app.api.post(`~/agents/${agentId}:unpublish`);
  const { spec } = await app.api.get(other);
  const { metadata, info } = await app.api.post(`~/agents/${agentId}/schedules`, { metadata: { name: 'late' }, spec });
  expect(info.problem).toBe('Its agent is not published, so every firing is dropped.');

  const read = async () => (await app.api.all('~/schedules')).find((one) => one.metadata.id === metadata.id).info;
  await app.server.sql`update schedules set due_at = now() where id = ${metadata.id}`;
  await until(async () => (await read()).lastSkippedAt);
  await app.api.post(`~/agents/${agentId}:publish`);
  expect(await read()).toMatchObject({
    agent: { id: agentId },
    problem: 'Its last firing was dropped. No objective could start: agent must be published to create an objective.',
  });
  await app.api.post(`~/agents/${agentId}/schedules/${metadata.id}:run`);
  expect((await read()).problem).toBeUndefined();
});

it.concurrent('pins parameters for its runs, and refuses a pin that would confine nothing', async () => {
  const upstream = await app.upstream();
  const agent = { toolSets: [await app.toolSet(upstream)] };
  const firstUserMessage = app.model.script([callTool('refund', { order: '1', customerId: 7 }), say('Done.')]);
  const { path } = await scheduled({ firstUserMessage, pinnedParameters: { customerId: '42' } }, agent);
  const { info } = await app.api.post(`${path}:run`);
  await objectiveAt(app.api, info.lastObjectiveId).untilIdle();
  expect(upstream.requestsTo('POST /refunds').map(({ json }) => json)).toEqual([{ order: '1', customerId: 42 }]);

  const pinnedParameters = { custmerId: '42' };
  await expect(scheduled({ pinnedParameters }, agent)).rejects.toThrow('would confine nothing');
  await expect(app.api.patch(path, { spec: { pinnedParameters } })).rejects.toThrow('would confine nothing');
});
