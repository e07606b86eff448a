// Intervals at 95% confidence. Trials of one case are not independent, and neither are cases of one task. So the unit
// is the task: more trials make a case's rate more exact, but never count as more cases.
import type { Interval } from '@cadenya/contract';
import { studentT, wilson } from '../../platform/statistics/confidence';
import { sumOf } from '../../platform/statistics/sum';

/** Two sides are the same if the whole interval of their difference is within this of none. */
export const MARGIN = 0.05;

/** One case's pass rate, or its difference between two sides. */
export interface Observation {
  task: string;
  value: number;
}

/** A task's mean. The weights add up to the number of independent observations that the sample is worth. */
interface Unit {
  mean: number;
  weight: number;
}

export type Verdict = 'BETTER' | 'WORSE' | 'SAME' | 'TOO_FEW_CASES';

/** Tasks of unequal size are worth fewer than their number (Kish's effective sample size). */
function unitsOf(observations: Observation[]): Unit[] {
  const tasks = new Map<string, { total: number; size: number }>();
  for (const { task, value } of observations) {
    const { total = 0, size = 0 } = tasks.get(task) ?? {};
    tasks.set(task, { total: total + value, size: size + 1 });
  }
  const scale = observations.length / sumOf([...tasks.values()], ({ size }) => size ** 2);
  return [...tasks.values()].map(({ total, size }) => ({ mean: total / size, weight: size * scale }));
}

const meanOf = (observations: Observation[]) => sumOf(observations, ({ value }) => value) / (observations.length || 1);

/** Wilson's interval for the mean pass rate of some cases. */
export function rateInterval(rates: Observation[]): Interval | undefined {
  if (rates.length === 0) return undefined;
  const worth = sumOf(unitsOf(rates), ({ weight }) => weight);
  return wilson(meanOf(rates), worth);
}

/**
 * Bonett and Price's interval for paired proportions, with Student's quantile. It adds one case that got better and
 * one that got worse, so a few cases that all agree do not pass for certainty. `copies` repeats the sample.
 */
function differenceInterval(units: Unit[], copies = 1): Interval {
  const n = copies * sumOf(units, ({ weight }) => weight);
  if (n < 2) return { low: -1, high: 1 };
  const centre = (copies * sumOf(units, ({ mean, weight }) => weight * mean)) / (n + 2);
  const observed = copies * sumOf(units, ({ mean, weight }) => (weight * (mean - centre)) ** 2);
  const added = (1 - centre) ** 2 + (1 + centre) ** 2;
  const reach = (studentT(n - 1) * Math.sqrt(observed + added)) / (n + 2);
  return { low: Math.max(-1, centre - reach), high: Math.min(1, centre + reach) };
}

function verdictOf({ low, high }: Interval): Verdict {
  if (low > 0) return 'BETTER';
  if (high < 0) return 'WORSE';
  return low >= -MARGIN && high <= MARGIN ? 'SAME' : 'TOO_FEW_CASES';
}

/** How many cases would give a verdict if they fell as these did. It grows by a twentieth, so it is rough. */
function casesToTell(units: Unit[], cases: number): number {
  let needed = cases;
  while (verdictOf(differenceInterval(units, needed / cases)) === 'TOO_FEW_CASES') needed = Math.ceil(needed * 1.05);
  const step = 10 ** Math.max(0, String(needed).length - 2);
  return Math.ceil(needed / step) * step;
}

/** Compares two sides by each case's difference in pass rate. */
export function comparePaired(differences: Observation[]) {
  const units = unitsOf(differences);
  const interval = differenceInterval(units);
  const verdict = verdictOf(interval);
  const isShort = verdict === 'TOO_FEW_CASES' && differences.length > 0;
  const casesNeeded = isShort ? casesToTell(units, differences.length) : undefined;
  return { difference: meanOf(differences), interval, verdict, casesNeeded };
}
