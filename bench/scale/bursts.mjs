// Background work that comes all at once: webhooks, an erasure, and the first purge under a retention setting.
import { until } from '@cadenya/testing';
import { check, printTable, timed } from '../measure.mjs';
import { copyObjectives, copyRows, moved, settle } from './copy.mjs';
import { inLanes, withRig } from './rig.mjs';

const RUNS = 100;
const ROWS = 10_000;

export default () =>
  withRig({}, async ({ server, standIns, addAgent, addWidget, start, visit }) => {
    const { api, db } = server;
    const count = async (from) => (await db.unsafe(`select count(*)::int from ${from}`))[0].count;
    const untilNo = (from) => until(async () => (await count(`(select from ${from} limit 1) found`)) === 0, from);
    const rows = [];
    const report = (title, items, { ms }) =>
      rows.push([title, items, (ms / 1000).toFixed(1), ((1000 * items) / ms).toFixed(0)]);

    await addAgent('hooked', { spec: { webhookEventsUrl: `${standIns.url}/hook` } });
    const burst = await timed(async () => {
      await inLanes(RUNS, 64, () => start('hooked', 4));
      await untilNo(`objectives where state <> 'OBJECTIVE_STATE_WAITING'`);
      await untilNo('webhook_deliveries where due_at is not null');
    });
    const [{ events }] = await db`select sum(total_events)::int as events from objectives`;
    check((await standIns.counts()).tool === 4 * RUNS + events, 'each event was delivered once');
    report(`webhooks of ${RUNS} runs of one agent`, events, burst);

    await addWidget('chat', 'bench');
    const visitor = await visit('chat', 'large');
    const chat = await (await visitor.chat(4)).untilIdle();
    const many = { times: ROWS, until: Date.now() };
    await copyObjectives(server, [chat], { times: ROWS });
    await copyRows(server, 'subjects', { ...many, where: 'true', changes: { external_id: moved('id') } });
    await copyRows(server, 'widget_sessions', { ...many, where: 'true' });
    await settle(server);
    const erasure = await timed(async () => {
      await api.delete('~/tenants/large');
      await untilNo('tenants');
    });
    check((await count('objectives')) === RUNS && (await count('subjects')) === 0, 'only the tenant was erased');
    report("erasing a tenant's conversations, with as many subjects and sessions", ROWS, erasure);

    const [kept] = await db`select id from objectives limit 1`;
    const old = { state: `'OBJECTIVE_STATE_TIMED_OUT'`, due_at: 'null', last_active_at: `now() - interval '2 days'` };
    await copyObjectives(server, [kept], { times: ROWS, along: ['webhook_deliveries'], changes: old });
    await settle(server);
    await server.stop();
    server.env.CADENYA_RETENTION_DAYS = '1';
    await server.start();
    const purge = await timed(() => untilNo(`objectives where state = 'OBJECTIVE_STATE_TIMED_OUT'`));
    check((await count('objectives')) === RUNS, 'only the old objectives were purged');
    report('purging objectives, with their logs and deliveries', ROWS, purge);

    printTable('Bursts of background work', ['', 'items', 'seconds', 'a second'], rows);
  });
