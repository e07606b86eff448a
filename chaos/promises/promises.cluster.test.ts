import { expect, it } from 'vitest';
import { buildWithout } from '../sabotage.mjs';
import { CHANNELS, casesOf } from './cases.mjs';
import { GUARDS } from './guards.mjs';
import { play } from './run.mjs';

const SEED = Number(process.env.PROMISES_SEED ?? 1);
const CASES = Number(process.env.PROMISES_CASES ?? 200);

it('keeps the promises on every channel', { timeout: CASES * 2000 }, async () => {
  const played = await play(casesOf(SEED, CASES));

  expect(played.filter(({ violations }) => violations.length > 0).map((one) => JSON.stringify(one))).toEqual([]);
  for (const channel of CHANNELS) {
    const records = played.filter((one) => one.channel === channel).map(({ record }) => record);
    const repeated = records.filter((record) => record.filter(({ type }) => type === 'received').length > 1);
    expect(repeated.length, `repeats on ${channel}`).toBeGreaterThan(0);
  }
});

it.each(Object.entries(GUARDS))('fails without %s', async (_, { edits, breaks, reaches }) => {
  const isEnough = (violations) => violations.includes(breaks);
  const played = await play(casesOf(SEED, 12, reaches), { program: buildWithout(edits), isEnough });
  expect(played.flatMap(({ violations }) => violations)).toContain(breaks);
});
