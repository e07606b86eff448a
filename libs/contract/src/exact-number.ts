import { compareNumber } from 'lossless-json';

let serialized = 0;

/** A JSON number that a double would change, such as 0.10000000000000000001 or 1e400, as it was written. */
export class ExactDecimal {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  /** The nearest double, for comparisons. */
  valueOf(): number {
    return Number(this.digits);
  }

  /** `JSON.stringify` cannot write raw digits, so it gets them as a string. */
  toJSON(): string {
    serialized++;
    return this.digits;
  }
}

/** Rises whenever `JSON.stringify` meets an `ExactDecimal`, which shows that a value holds one without walking it. */
export const decimalsSerialized = () => serialized;

export type ExactNumber = bigint | ExactDecimal;

export const isExactNumber = (value: unknown): value is ExactNumber =>
  typeof value === 'bigint' || value instanceof ExactDecimal;

/** A double if that is written back with the same value. Otherwise a `bigint` for plain digits, or an `ExactDecimal`. */
export function parseNumber(digits: string): number | ExactNumber {
  const value = Number(digits);
  if (/^-?\d+$/.test(digits)) return Number.isSafeInteger(value) ? value : BigInt(digits);
  if (String(value) === digits) return value;
  return Number.isFinite(value) && compareNumber(digits, String(value)) === 0 ? value : new ExactDecimal(digits);
}

/**
 * A double that compares with round numbers as the exact one does: 100.00000000000000000001 is above 100 and no
 * integer, and 1e-400 is above 0. The nearest double would be equal to them.
 */
export function comparableDouble(exact: ExactNumber): number {
  const nearest = Number(exact);
  if (!Number.isFinite(nearest)) return Math.sign(nearest) * Number.MAX_VALUE;
  const isRound = Number.isSafeInteger(nearest) || Number(nearest.toPrecision(15)) === nearest;
  if (typeof exact === 'bigint' || !isRound) return nearest;
  const step = Math.max(Math.abs(nearest) * Number.EPSILON, Number.MIN_VALUE);
  return nearest + compareNumber(exact.digits, String(nearest)) * step;
}
