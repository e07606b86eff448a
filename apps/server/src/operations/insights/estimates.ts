// Estimates from live traffic, with intervals at 95% confidence. A user stays on one variation, and one user's
// objectives resemble each other, so what counts as independent is the user (or an objective that has none).
import type { Interval, Measure } from '@cadenya/contract';
import { percentilesOf, sizeOf } from '@cadenya/store';
import { studentT, wilson } from '../../platform/statistics/confidence';

/** Sums over users, of each one's `size` in objectives and `total` of their values. */
export interface Moments {
  users: number;
  size: number;
  total: number;
  sizeSquared: number;
  totalSquared: number;
  product: number;
}

/** With fewer users than these, an interval would promise more than it can keep. Costs are skewed, and need more. */
const LEAST_FOR_RATE = 10;
const LEAST_FOR_MEAN = 30;

/** A histogram's bucket reaches this far to either side. */
const BUCKET_REACH = 0.05;

/** The cluster-robust variance of the mean. */
function varianceOf({ users, size, total, sizeSquared, totalSquared, product }: Moments): number {
  const mean = total / size;
  const residuals = totalSquared - 2 * mean * product + mean ** 2 * sizeSquared;
  return (Math.max(0, residuals) * users) / (users - 1) / size ** 2;
}

/** For values from 0 to 1: Wilson's interval, on as many independent values as the sample is worth. */
export function rateOf(moments: Moments): Measure {
  const { users, size, total } = moments;
  const value = total / size;
  if (users < LEAST_FOR_RATE) return { value, sampleSize: size };
  const variance = varianceOf(moments);
  const worth = variance > 0 ? Math.min(size, (value * (1 - value)) / variance) : users;
  return { value, sampleSize: size, interval: wilson(value, worth) };
}

/** For values that cannot be negative. */
export function meanOf(moments: Moments): Measure {
  const { users, size, total } = moments;
  const value = total / size;
  if (users < LEAST_FOR_MEAN) return { value, sampleSize: size };
  const reach = studentT(users - 1) * Math.sqrt(varianceOf(moments));
  return { value, sampleSize: size, interval: { low: Math.max(0, value - reach), high: value + reach } };
}

/** The interval is between two order statistics, as wide as it would be with one value from each of `objectives`. */
export function medianOf(histogram: string, objectives: number): Measure | undefined {
  const sampleSize = sizeOf(histogram);
  if (sampleSize === 0) return undefined;
  const [value] = percentilesOf(histogram, [0.5]) as [number];
  const worth = Math.min(sampleSize, objectives);
  if (worth < LEAST_FOR_RATE) return { value, sampleSize };
  const ranks = wilson(0.5, worth);
  const [low, high] = percentilesOf(histogram, [ranks.low, ranks.high]) as [number, number];
  const interval = { low: Math.floor(low * (1 - BUCKET_REACH)), high: Math.ceil((high + 1) * (1 + BUCKET_REACH)) };
  return { value, sampleSize, interval };
}

export const mapMeasure = ({ value, sampleSize, interval }: Measure, map: (value: number) => number): Measure => ({
  value: map(value),
  sampleSize,
  interval: interval && { low: map(interval.low), high: map(interval.high) },
});

/** Newcombe's interval for a difference, which recovers each side's variance from its own interval. */
function differenceOf(own?: Measure, base?: Measure): Interval | undefined {
  if (!own?.interval || !base?.interval) return undefined;
  const centre = own.value - base.value;
  return {
    low: centre - Math.hypot(own.value - own.interval.low, base.interval.high - base.value),
    high: centre + Math.hypot(own.interval.high - own.value, base.value - base.interval.low),
  };
}

export interface Standard {
  isMoreBetter: boolean;
  /** A difference that is surely no greater than this is none. */
  marginAt: (baseline: number) => number;
}

export function judged(own: Measure, base: Measure | undefined, { isMoreBetter, marginAt }: Standard): Measure {
  const difference = differenceOf(own, base);
  if (!difference) return { ...own, verdict: 'VERDICT_TOO_FEW' };
  const { low, high } = difference;
  const isSame = Math.max(-low, high) <= marginAt(base!.value);
  const direction = low > 0 === isMoreBetter ? 'VERDICT_BETTER' : 'VERDICT_WORSE';
  return { ...own, difference, verdict: isSame ? 'VERDICT_SAME' : low > 0 || high < 0 ? direction : 'VERDICT_TOO_FEW' };
}
