import { setTimeout as sleep } from 'node:timers/promises';
import { callTool, gate, startApp, until, violationsIn } from '@cadenya/testing';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

async function agentWithHook(answer = () => ({})) {
  const receiver = Object.assign(await app.upstream(), { answer });
  const agentId = await app.agent({ spec: { webhookEventsUrl: `${receiver.url}/hook` } });
  const deliveries = async (query = '') =>
    (await app.api.all(`~/agents/${agentId}/webhook_deliveries?sortOrder=asc${query}`)).map(({ data }) => data);
  /** Skips the waits between attempts, until no delivery is pending. */
  const settled = () =>
    until(async () => {
      await app.server.sql`update webhook_deliveries set due_at = now() where agent_id = ${agentId} and due_at > now()
        and last_attempt is not null and due_at not between now() + interval '15 s' and now() + interval '45 s'`;
      const all = await deliveries();
      return all.every(({ status }) => !status.endsWith('PENDING')) && all;
    });
  return { agentId, receiver, deliveries, settled };
}

it.concurrent('posts each stored event once, signed', async () => {
  const { agentId, receiver, deliveries, settled } = await agentWithHook();
  const objective = await app.run(agentId, [callTool('nothing')]);
  const all = await settled();

  const verifier = new Webhook((await app.api.get('/v1/account')).info.webhookEventsHmacSecret);
  const bodies = receiver.requests.map(({ text, headers }) => verifier.verify(text, headers));
  const events = bodies.map(({ data }) => data.objectiveEvent).toSorted((a, b) => a.sequence - b.sequence);
  expect(events).toEqual(await objective.events());
  expect(bodies.map(({ type }) => type)).toContain('objective_event.tool_error');
  expect(all.map(({ webhookId }) => webhookId)).toEqual(
    receiver.requests.map(({ headers }) => headers['webhook-id']).toSorted(),
  );
  expect(await deliveries(`&objectiveId=${objective.id}&eventType=OBJECTIVE_EVENT_TYPE_USER_MESSAGE`)).toMatchObject([
    {
      status: 'WEBHOOK_DELIVERY_STATUS_COMPLETED',
      attemptCount: 1,
      httpStatusCode: 200,
      objectiveEventId: events[1].metadata.id,
    },
  ]);
});

it.concurrent('tries five times under one id, but not after a 410', async () => {
  const statuses = { 1: [500, 204], 2: [410], 3: Array(9).fill(503) };
  const { agentId, receiver, settled } = await agentWithHook(({ json }) => ({
    status: statuses[json.data.objectiveEvent.sequence]?.shift(),
  }));
  await app.run(agentId, []);
  const all = await settled();

  expect(all.slice(0, 3)).toMatchObject([
    { status: 'WEBHOOK_DELIVERY_STATUS_COMPLETED', attemptCount: 2, errorMessage: '' },
    { status: 'WEBHOOK_DELIVERY_STATUS_DISABLED', attemptCount: 1 },
    { status: 'WEBHOOK_DELIVERY_STATUS_FAILED', attemptCount: 5, httpStatusCode: 503 },
  ]);
  expect(receiver.requests.filter(({ headers }) => headers['webhook-id'] === all[2].webhookId)).toHaveLength(5);
});

it.concurrent('shows what a failed delivery holds, and sends it again under its id', async () => {
  const { agentId, receiver, deliveries, settled } = await agentWithHook(({ json }) => ({
    status: json.data.objectiveEvent.sequence === 2 ? 500 : 200,
  }));
  await app.run(agentId, []);
  await until(async () => (await deliveries()).some((one) => one.errorMessage && one.nextAttemptAt));
  await settled();
  const list = `~/agents/${agentId}/webhook_deliveries`;
  const [failed, ...others] = await app.api.all(`${list}?status=WEBHOOK_DELIVERY_STATUS_FAILED`);
  expect([others, failed.data.nextAttemptAt]).toEqual([[], undefined]);

  const path = `${list}/${failed.metadata.id}`;
  const blind = await app.server.key({ permissions: ['agents:manage'] });
  expect((await blind.attempt('GET', path)).status).toBe(403);
  expect((await blind.attempt('POST', `${path}:resend`)).status).toBe(403);
  expect((await app.api.attempt('GET', path.replace(agentId, await app.agent()))).status).toBe(404);

  receiver.answer = () => ({});
  await app.api.post(`${path}:resend`);
  expect((await settled())[1]).toMatchObject({ status: 'WEBHOOK_DELIVERY_STATUS_COMPLETED', attemptCount: 6 });
  const { headers, json } = receiver.requests.at(-1);
  expect([headers['webhook-id'], json]).toEqual([failed.data.webhookId, (await app.api.get(path)).payload]);

  await app.api.patch(`~/agents/${agentId}`, { spec: {}, updateMask: 'spec.webhookEventsUrl' });
  expect((await app.api.attempt('POST', `${path}:resend`)).body.message).toContain('no webhook URL');
});

it.concurrent('waits as long as Retry-After asks, up to an hour, and spreads the next attempts', async () => {
  const asked = { 1: '99999999999999999999', 2: new Date(Date.now() + 86_400_000).toUTCString() };
  const { agentId } = await agentWithHook(({ json }) => ({
    status: 429,
    headers: { 'retry-after': asked[json.data.objectiveEvent.sequence] ?? '3600' },
  }));
  await app.run(agentId, []);
  const minutes = await until(async () => {
    const rows = await app.server.sql`select extract(epoch from due_at - now())::float / 60 as wait
      from webhook_deliveries where agent_id = ${agentId} and last_attempt is not null`;
    return rows.length === 5 && rows.map(({ wait }) => wait);
  });
  expect(minutes.filter((wait) => wait < 58 || wait > 72)).toEqual([]);
  expect(Math.max(...minutes)).toBeGreaterThan(60);
});

it.concurrent('lets a stuck endpoint hold up nothing else, and sends no more once its URL is gone', async () => {
  const stuck = gate();
  const [slow, quick] = [await agentWithHook(() => stuck.opened), await agentWithHook()];
  await app.run(slow.agentId, []);
  await until(() => slow.receiver.requests.length === 4);
  await app.run(quick.agentId, []);
  expect(await quick.settled()).toHaveLength(5);

  await app.api.patch(`~/agents/${slow.agentId}`, { spec: {}, updateMask: 'spec.webhookEventsUrl' });
  stuck.open({});
  expect((await slow.settled()).at(-1)).toMatchObject({ status: 'WEBHOOK_DELIVERY_STATUS_DISABLED', attemptCount: 0 });
  expect(slow.receiver.requests).toHaveLength(4);
});

it.concurrent('sends a backlog once each, and counts no attempt for what a slow answer kept waiting', async () => {
  const backlog = gate();
  let answered = 0;
  const { agentId, receiver, settled } = await agentWithHook(async () => {
    await backlog.opened;
    if (++answered % 20 === 0) await sleep(300);
    return {};
  });
  await Promise.all(Array.from({ length: 20 }, () => app.run(agentId, [])));
  backlog.open();

  const all = await settled();
  expect(all).toHaveLength(100);
  expect(new Set(all.map(({ status, attemptCount }) => `${status} ${attemptCount}`))).toEqual(
    new Set(['WEBHOOK_DELIVERY_STATUS_COMPLETED 1']),
  );
  expect(receiver.requests.map(({ json }) => json.data.objectiveEvent.metadata.id).toSorted()).toEqual(
    all.map(({ objectiveEventId }) => objectiveEventId),
  );
});

it.concurrent('keeps no outbox for an agent with no webhook', async () => {
  const agentId = await app.agent();
  await app.run(agentId, []);
  expect(await app.api.all(`~/agents/${agentId}/webhook_deliveries`)).toEqual([]);
});

it.each(['http://hooks.example.com', 'https://me:word@hooks.example.com', 'hooks'])(
  'refuses %s',
  async (webhookEventsUrl) => {
    const answer = await app.api.attempt('POST', '~/agents', { metadata: { name: 'a' }, spec: { webhookEventsUrl } });
    expect(violationsIn(answer)).toContain('spec.webhook_events_url: must');
  },
);
