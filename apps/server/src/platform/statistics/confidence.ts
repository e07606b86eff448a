// What every interval at 95% confidence is made of.
import type { Interval } from '@cadenya/contract';

const Z = 1.959_963_984_540_054;

/** Student's 97.5% quantile, by the series in Abramowitz and Stegun, 26.7.5. Within 1% from 2 degrees on. */
export function studentT(degrees: number): number {
  const terms = [
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
    (79 * Z ** 9 + 776 * Z ** 7 + 1482 * Z ** 5 - 1920 * Z ** 3 - 945 * Z) / 92_160,
  ];
  return terms.reduce((sum, term, at) => sum + term / degrees ** (at + 1), Z);
}

/** Wilson's interval for a rate in `n` independent observations. */
export function wilson(rate: number, n: number): Interval {
  const centre = (n * rate + Z ** 2 / 2) / (n + Z ** 2);
  const reach = (Z * Math.sqrt(n * rate * (1 - rate) + Z ** 2 / 4)) / (n + Z ** 2);
  // Rounding must not leave a rate of 0 or 1 outside.
  return { low: Math.min(rate, Math.max(0, centre - reach)), high: Math.max(rate, Math.min(1, centre + reach)) };
}
