// Runs the loop workload on several contenders, taking turns, so that a drift in the machine's speed falls on all alike.
import { spawnSync } from 'node:child_process';
import { cadenya, peer, startStandIns } from './contenders.mjs';
import { check, cpuOf, median, sum } from './measure.mjs';

export const hasRedis = !spawnSync('redis-server', ['--version']).error;

export const CONTENDERS = {
  DBOS: (url) => peer('dbos', url, `dbos.workflow_status where status = 'SUCCESS'`),
  'Cadenya, queue on PostgreSQL': (url) => cadenya(url),
  ...(hasRedis && { 'Cadenya, queue on Redis': (url) => cadenya(url, { onRedis: true }) }),
  LangGraph: (url) => peer('langgraph', url, '(select distinct thread_id from checkpoints) threads'),
  'OpenAI Agents SDK, not durable': (url) => peer('openai-agents', url),
  'A bare undici loop, not durable': (url) => peer('bare', url),
};

export const p50 = ({ times }) => median(times);
export const cpuPerRun = ({ cpu, times }) => cpu / times.length;

/** `CONTENDERS=DBOS,Redis` keeps those whose names hold one of these. */
const isWanted = (name) => (process.env.CONTENDERS ?? '').split(',').some((part) => name.includes(part));

async function sample({ pids, run }, load) {
  const cpuNow = () => sum(pids.filter(Boolean).map(cpuOf));
  const before = cpuNow();
  const times = await run(load);
  return { times, cpu: cpuNow() - before };
}

/**
 * Starts the contenders and gives `use` a function that takes one measure of them all, as a map from name to median.
 * A measure marked `together` runs them at once, which suits loads that are nearly all waiting. With `leadIn`, each
 * sample follows a third as many runs that do not count: a process is slow at first after waiting for the others.
 */
export async function race(starters, use) {
  const standIns = await startStandIns();
  const contenders = new Map();
  let runsEach = 0;

  /** Also checks, at the stand-ins, that every call was really made. */
  async function heat(names, load) {
    const before = await standIns.counts();
    const samples = await Promise.all(names.map((name) => sample(contenders.get(name), load)));
    const after = await standIns.counts();
    const runs = load.runs * names.length;
    check(after.tool - before.tool === runs * load.calls, 'each tool call was made once');
    check(after.model - before.model === runs * (load.calls + 1), 'each model call was made once');
    return samples;
  }

  async function measure({ load, of = p50, rounds = 3, together = false, leadIn = false }) {
    const lead = leadIn ? Math.ceil(load.runs / 3) : 0;
    const names = [...contenders.keys()];
    const figures = new Map(names.map((name) => [name, []]));
    for (let round = 0; round < rounds; round++) {
      for (const group of together ? [names] : names.map((name) => [name])) {
        if (lead > 0) await heat(group, { ...load, runs: lead });
        (await heat(group, load)).forEach((one, index) => figures.get(group[index]).push(of(one)));
      }
    }
    runsEach += rounds * (lead + load.runs);
    return new Map(names.map((name) => [name, median(figures.get(name))]));
  }

  try {
    for (const [name, start] of Object.entries(starters))
      if (isWanted(name)) contenders.set(name, await start(standIns.url));
    if (contenders.size === 0) throw new Error(`CONTENDERS must name some of: ${Object.keys(starters).join('; ')}.`);
    await measure({ load: { runs: 2000, atOnce: 64, calls: 4 }, rounds: 1 });
    await use(measure);
    for (const [name, { stored }] of contenders)
      if (stored) check((await stored()) === runsEach, `${name} stored each of its ${runsEach} runs`);
  } finally {
    for (const contender of contenders.values()) await contender.stop();
    await standIns.stop();
  }
}
