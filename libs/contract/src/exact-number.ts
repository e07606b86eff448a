import { compareNumber } from 'lossless-json';

let serialized = 0;

/** What decides its own comparisons: another `ExactDecimal`, or Liquid's `nil` and `empty`. */
type Ordered = Record<'gt' | 'geq' | 'lt' | 'leq', (other: number) => boolean>;
type Operand = Ordered | number;

const isOrdered = (value: unknown): value is Ordered => typeof (value as Partial<Ordered> | null)?.gt === 'function';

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

  // Liquid compares objects by identity unless they have these five methods.
  equals(other: unknown): boolean {
    return this.valueOf() === (other instanceof ExactDecimal ? other.valueOf() : other);
  }

  gt(other: Operand): boolean {
    return isOrdered(other) ? other.lt(this.valueOf()) : this.valueOf() > other;
  }

  geq(other: Operand): boolean {
    return isOrdered(other) ? other.leq(this.valueOf()) : this.valueOf() >= other;
  }

  lt(other: Operand): boolean {
    return isOrdered(other) ? other.gt(this.valueOf()) : this.valueOf() < other;
  }

  leq(other: Operand): boolean {
    return isOrdered(other) ? other.geq(this.valueOf()) : this.valueOf() <= other;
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
  // Making a bigint takes more than linear time, so none is made beyond a double's range.
  if (!Number.isFinite(value)) return new ExactDecimal(digits);
  if (/^-?\d+$/.test(digits)) return Number.isSafeInteger(value) ? value : BigInt(digits);
  if (String(value) === digits) return value;
  return compareNumber(digits, String(value)) === 0 ? value : new ExactDecimal(digits);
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
