// Mixed work at a steady rate, to see that memory stays flat. BENCH_SOAK_SECONDS and BENCH_SOAK_RATE (jobs a second)
// set its length and its pace.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@cadenya/testing';
import { check, median, printTable, slopeOf } from './measure.mjs';
import { PROBED, familyOf, heldBy, residentOf } from './scale/memory.mjs';
import { mixedJobs } from './scale/mixed-jobs.mjs';
import { withRig } from './scale/rig.mjs';
import { printTargets } from './targets.mjs';

const SECONDS = Number(process.env.BENCH_SOAK_SECONDS ?? 600);
const RATE = Number(process.env.BENCH_SOAK_RATE ?? 30);
const SAMPLES = 40;

/** Less than one entry of a map that is keyed by an id. Being by the job, it is no easier to meet in a short soak. */
const BYTES_A_JOB = 100;
const RESIDENT_GROWTH = 1.1;

/** The first half goes to compiling code and filling caches. */
function judge(samples) {
  const late = samples.slice(SAMPLES / 2);
  const { slope, atMost } = slopeOf(late.map(({ jobs, held }) => [jobs, held * 2 ** 20]));
  const [third, fourth] = [late.slice(0, SAMPLES / 4), late.slice(SAMPLES / 4)].map((quarter) =>
    median(quarter.map(({ resident }) => resident)),
  );
  printTargets([
    [`Bytes kept for each job in the second half: ${slope.toFixed(0)}, or up to`, atMost, { atMost: BYTES_A_JOB }],
    ['Resident memory, the last quarter over the third', fourth / third, { atMost: RESIDENT_GROWTH }],
  ]);
}

export default function soakBench() {
  if (!(SECONDS > 0 && RATE > 0)) throw new Error('BENCH_SOAK_SECONDS and BENCH_SOAK_RATE must be positive numbers.');
  return withRig(PROBED, async (rig) => {
    const { server, postgresPid } = rig;
    const jobs = await mixedJobs(rig);
    const [samples, failures, running] = [[], [], new Set()];
    const perSample = Math.ceil((SECONDS * RATE) / SAMPLES);
    const began = performance.now();

    for (let index = 0; index < perSample * SAMPLES && failures.length === 0; index++) {
      await sleep(Math.max(0, began + (1000 * index) / RATE - performance.now()));
      const job = jobs[index % jobs.length](index)
        .catch((error) => failures.push(error))
        .finally(() => running.delete(job));
      running.add(job);
      if ((index + 1) % perSample > 0) continue;
      // What jobs in flight hold would blur a slow leak. Those that fall due meanwhile are made up for.
      await Promise.all(running);
      samples.push({
        seconds: (performance.now() - began) / 1000,
        jobs: index + 1,
        resident: residentOf(server.process.child.pid),
        held: await heldBy(server),
        postgres: familyOf(postgresPid),
      });
    }
    await Promise.all(running);
    if (failures.length > 0) throw failures[0];
    await until(async () => (await server.db`select from webhook_deliveries where due_at is not null`).length === 0);
    const [{ failed }] = await server.db`
      select count(*)::int as failed from webhook_deliveries where status <> 'WEBHOOK_DELIVERY_STATUS_COMPLETED'`;
    check(failed === 0, 'every webhook was delivered');

    const { seconds, jobs: done } = samples.at(-1);
    printTable(
      `A soak of ${seconds.toFixed(0)} s at ${(done / seconds).toFixed(1)} jobs a second`,
      ['seconds', 'jobs done', "the server's MB, resident", 'held after a collection', "PostgreSQL's MB"],
      samples.map((sample) => Object.values(sample).map((figure, at) => figure.toFixed(at < 2 ? 0 : 1))),
    );
    judge(samples);
  });
}
