import { describe, expect, it } from 'vitest';
import { studentT } from '../../platform/statistics/confidence';
import { comparePaired, rateInterval } from './statistics';

/** `[value, how many]` pairs, each case a task of its own. */
const sample = (...counts) =>
  counts.flatMap(([value, times]) => Array(times).fill(value)).map((value, at) => ({ task: `${at}`, value }));

const near = (low, high) => ({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });

describe('known values', () => {
  it("gives Student's quantiles", () => {
    const table = { 2: 4.303, 3: 3.182, 5: 2.571, 10: 2.228, 30: 2.042, 1000: 1.962 };
    for (const [degrees, t] of Object.entries(table)) expect(Math.abs(studentT(degrees) / t - 1)).toBeLessThan(0.01);
  });

  it("gives Wilson's intervals", () => {
    expect(rateInterval(sample([1, 81], [0, 182]))).toEqual(near(0.2553, 0.3662));
    expect(rateInterval(sample([1, 15], [0, 133]))).toEqual(near(0.0624, 0.1605));
    expect(rateInterval(sample([0, 20]))).toEqual({ low: 0, high: expect.closeTo(0.1611, 3) });
    expect(rateInterval(sample([1, 20]))).toEqual({ low: expect.closeTo(0.8389, 3), high: 1 });
    expect(rateInterval([])).toBeUndefined();
  });

  it("gives Bonett and Price's interval, by their formula for counts", () => {
    const [better, worse] = [13 / 102, 5 / 102];
    const reach = 1.9842 * Math.sqrt((better + worse - (better - worse) ** 2) / 102);
    expect(comparePaired(sample([1, 12], [-1, 4], [0, 84]))).toMatchObject({
      difference: 0.08,
      interval: near(better - worse - reach, better - worse + reach),
    });
  });

  it('needs six cases that all change one way, as the exact sign test does', () => {
    for (const unchanged of [0, 194]) {
      const verdicts = [1, 2, 3, 4, 5, 6].map((n) => comparePaired(sample([-1, n], [0, unchanged])).verdict);
      expect(verdicts.indexOf('WORSE')).toBe(5);
    }
    expect(comparePaired(sample([1, 6])).verdict).toBe('BETTER');
    expect(comparePaired(sample([1, 3]))).toMatchObject({ verdict: 'TOO_FEW_CASES', casesNeeded: 6 });
  });

  it('takes no variance in a few cases for certainty', () => {
    expect(comparePaired([])).toEqual({ difference: 0, interval: { low: -1, high: 1 }, verdict: 'TOO_FEW_CASES' });
    const few = comparePaired(sample([0, 10]));
    expect(few).toMatchObject({ verdict: 'TOO_FEW_CASES', interval: near(-0.2666, 0.2666) });
    expect(comparePaired(sample([0, few.casesNeeded])).verdict).toBe('SAME');
    expect(comparePaired(sample([0, few.casesNeeded - 5])).verdict).toBe('TOO_FEW_CASES');
  });

  it('learns nothing from copies of a task', () => {
    const once = sample([1, 4], [0, 6]);
    const often = [...once, ...once, ...once, ...once];
    for (const intervalOf of [rateInterval, (cases) => comparePaired(cases).interval])
      expect(intervalOf(often)).toEqual(near(intervalOf(once).low, intervalOf(once).high));
  });
});

describe('a seeded simulation', () => {
  const RUNS = 1000;
  let seed = 20;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const rateOver = (trials, chance) => Array.from({ length: trials }).filter(() => random() < chance).length / trials;

  /** Each draws a task's chances of passing on the baseline and on the candidate, whose means are known. */
  const WORLDS = {
    'coin tosses': { draw: () => [0.5, 0.5], means: [0.5, 0.5] },
    'tasks that each side always passes or always fails': {
      draw: () => [Number(random() < 0.6), Number(random() < 0.6)],
      means: [0.6, 0.6],
    },
    'a rare regression': { draw: () => [1, Number(random() > 0.08)], means: [1, 0.92] },
    'a gain on tasks of every difficulty': {
      draw: (chance = random()) => [chance, Math.sqrt(chance)],
      means: [1 / 2, 2 / 3],
    },
  };
  const SHAPES = [
    { sizes: [1, 1, 1], trials: 1 },
    { sizes: Array(5).fill(1), trials: 8 },
    { sizes: Array(12).fill(1), trials: 1 },
    { sizes: Array(20).fill(4), trials: 2 },
    { sizes: [30, 10, ...Array(10).fill(1)], trials: 1 },
    { sizes: Array(100).fill(1), trials: 1 },
  ];

  function simulate({ draw }, { sizes, trials }) {
    const cases = sizes.flatMap((size, task) => {
      const chances = draw();
      return Array.from({ length: size }, () => [`${task}`, ...chances.map((chance) => rateOver(trials, chance))]);
    });
    return {
      ...comparePaired(cases.map(([task, before, after]) => ({ task, value: after - before }))),
      rate: rateInterval(cases.map(([task, , value]) => ({ task, value }))),
    };
  }

  const covers = ({ low, high }, truth) => low <= truth && truth <= high;

  it.each(Object.entries(WORLDS))('covers the truth, and seldom cries wolf, with %s', (_, world) => {
    const [before, after] = world.means;
    for (const shape of SHAPES) {
      const runs = Array.from({ length: RUNS }, () => simulate(world, shape));
      const shareThat = (holds) => runs.filter(holds).length / RUNS;
      // The bounds leave three standard errors for chance. Wilson's interval swings about its level at a small n.
      expect(shareThat(({ interval }) => covers(interval, after - before))).toBeGreaterThan(0.93);
      expect(shareThat(({ rate }) => covers(rate, after))).toBeGreaterThan(0.9);
      const wrong = [after >= before && 'WORSE', after <= before && 'BETTER'];
      expect(shareThat(({ verdict }) => wrong.includes(verdict))).toBeLessThan(0.07);
      if (shape.sizes.length === 100 && after !== before)
        expect(shareThat(({ verdict }) => verdict === (after > before ? 'BETTER' : 'WORSE'))).toBeGreaterThan(0.75);
    }
  });
});
