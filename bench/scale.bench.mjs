// One machine under load and with much stored. `BENCH_PARTS=lists,long` runs only those parts.
import bursts from './scale/bursts.mjs';
import crowd from './scale/crowd.mjs';
import large from './scale/large.mjs';
import lists from './scale/lists.mjs';
import long from './scale/long.mjs';
import resources from './scale/resources.mjs';
import waiting from './scale/waiting.mjs';

const PARTS = { crowd, waiting, lists, long, large, resources, bursts };

export default async function scaleBench() {
  const wanted = process.env.BENCH_PARTS?.split(',') ?? Object.keys(PARTS);
  if (!wanted.every((name) => Object.hasOwn(PARTS, name)))
    throw new Error(`BENCH_PARTS must list some of ${Object.keys(PARTS).join(', ')}.`);
  for (const name of wanted) await PARTS[name]();
}
