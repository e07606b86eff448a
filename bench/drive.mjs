import { setTimeout as sleep } from 'node:timers/promises';
import { ANSWER, promptFor } from './workload.mjs';

/** Does `runs` runs, `atOnce` at a time, and gives each one's milliseconds. A wrong answer throws. */
export async function drive(runOnce, { runs, atOnce, ...script }) {
  const prompt = promptFor(script);
  const times = [];
  let started = 0;
  const lane = async (_, index) => {
    // Runs in step with each other would share more commits than real ones do.
    if (script.thinkMs) await sleep((script.thinkMs * index) / atOnce);
    while (started++ < runs) {
      const start = performance.now();
      if ((await runOnce(prompt)) !== ANSWER) throw new Error('A run ended with the wrong answer.');
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return times;
}

/** For a peer's process: drives its loop whenever the benchmark asks. */
export function serveParent(runOnce) {
  process.on('message', async (load) => process.send(await drive(runOnce, load)));
  process.on('disconnect', () => process.exit());
  process.send('ready');
}
