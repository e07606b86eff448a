import type { Ref, Tally } from '@cadenya/sdk';
import type { Field } from '../resources/fields';

export const nameOf = ({ id, name }: Ref) => name || id;

/** Only all is 100%, and only none is 0%. */
export function percent(rate: number): string {
  const whole = Math.round(100 * rate);
  if (whole === 100 && rate < 1) return '>99%';
  return whole === 0 && rate > 0 ? '<1%' : `${whole}%`;
}

export const passRate = ({ passK: [rate] }: Tally) => (rate === undefined ? 'None yet' : percent(rate));

export const intervalOf = ({ interval }: Tally) => interval && `${percent(interval.low)} to ${percent(interval.high)}`;

export const PASS_K = 'pass^k is the chance that k trials of one task all pass.';

/** A field in dollars, as costs are shown, for a value in cents. */
export const IN_DOLLARS: Partial<Field> = {
  type: 'number',
  read: (cents: number) => String(Number((cents / 100).toPrecision(12))),
  write: (dollars: string) => (dollars === '' ? undefined : Number((Number(dollars) * 100).toPrecision(12))),
};
