// What 100,000 objectives that wait for approval, and as many sub-agents, cost an idle deployment.
import { setTimeout as sleep } from 'node:timers/promises';
import { objectiveAt, until } from '@cadenya/testing';
import { check, cpuOf, printTable, timed } from '../measure.mjs';
import { printTargets } from '../targets.mjs';
import { copyObjectives, settle } from './copy.mjs';
import { PROBED, heldBy } from './memory.mjs';
import { list } from './reads.mjs';
import { inLanes, withRig } from './rig.mjs';

const WAITING = 100_000;
/** These pass through the server, which would show if it kept anything of them. The rest are copies. */
const STARTED = 2000;
const IDLE_SECONDS = 6;
const SWEEP_MS = 2000;

/** Noise: two clock ticks of CPU in the idle time, and half a kilobyte for each objective that was started. */
const [CPU_NOISE, MEMORY_NOISE] = [20 / IDLE_SECONDS, 1];

export default () =>
  withRig(PROBED, async ({ server, postgresPid, standIns, addAgent, start }) => {
    const { api, db } = server;
    const countParked = async () =>
      (await db`select count(*)::int from objectives where state = 'OBJECTIVE_STATE_RUNNING' and lease is null`)[0]
        .count;

    async function startWaiting(count) {
      const wanted = (await countParked()) + count;
      const started = await inLanes(count, 32, () => start('gated', 1));
      await until(async () => (await countParked()) === wanted);
      return started;
    }

    async function waitingChild() {
      await addAgent('boss', { assignments: [{ type: 'subAgentId', subAgentId: 'gated' }] });
      const parent = await start('boss', 1);
      await parent.untilEvents('toolApprovalRequested');
      await until(async () => (await countParked()) === WAITING + 1);
      await sleep(SWEEP_MS);
      return (await db`select id from objectives where parent_id = ${parent.id}`)[0];
    }

    async function cpuRates() {
      const pids = [server.process.child.pid, postgresPid];
      const before = pids.map(cpuOf);
      await sleep(IDLE_SECONDS * 1000);
      return pids.map((pid, index) => (cpuOf(pid) - before[index]) / IDLE_SECONDS);
    }

    /** The quieter of two spells, since one may hold the tail of the work before it. */
    async function idle() {
      await settle(server);
      await heldBy(server);
      const [first, second] = [await cpuRates(), await cpuRates()];
      return [...first.map((rate, index) => Math.min(rate, second[index])), await heldBy(server)];
    }

    // The same work warms the server up. Cancelled, it leaves nothing waiting.
    await addAgent('gated', { gated: true });
    const warmers = await startWaiting(STARTED / 2);
    await inLanes(warmers.length, 32, (index) => api.post(`${warmers[index].path}:cancel`));
    await until(async () => (await db`select from objectives where due_at is not null`).length === 0);
    const none = await idle();

    const [first] = await startWaiting(STARTED);
    await copyObjectives(server, [first], { times: WAITING - STARTED });
    const all = await idle();
    check((await countParked()) === WAITING, `${WAITING} objectives wait`);

    const inbox = await timed(() => list('~/approvals')({ server }));
    const [oldest] = (await api.get('~/approvals')).items;
    await objectiveAt(api, oldest.objectiveId).approve(oldest);
    await objectiveAt(api, oldest.objectiveId).untilIdle();
    check(inbox.result === 20 && (await standIns.counts()).tool === 1, 'the approved call, and no other, was sent');

    // The copies keep what a real child's row has once its parent has heard that it waits.
    const child = await waitingChild();
    await copyObjectives(server, [child], { times: WAITING - 1 });
    const withChildren = await idle();
    check((await countParked()) === 2 * WAITING, `${WAITING} sub-agents wait too`);

    const titles = ["the server's CPU, ms a second", "PostgreSQL's CPU, ms a second", 'MB that the server holds'];
    const noise = [CPU_NOISE, CPU_NOISE, MEMORY_NOISE];
    printTable(
      'Idle, with objectives waiting for approval',
      ['', 'none', '100,000', 'and 100,000 sub-agents'],
      titles.map((title, at) => [title, ...[none, all, withChildren].map((figures) => figures[at].toFixed(1))]),
    );
    printTargets(
      Object.entries({ objectives: [none, all], 'sub-agents': [all, withChildren] }).flatMap(
        ([which, [before, after]]) =>
          titles.map((title, at) => [`Added by the ${which}: ${title}`, after[at] - before[at], { atMost: noise[at] }]),
      ),
    );
  });
