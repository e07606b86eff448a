import { printTable } from './measure.mjs';

export const verdict = (met) => (met ? 'met' : 'MISSED');

function verdictOf(value, { atLeast, atMost, under }) {
  if (atLeast !== undefined) return [`at least ${atLeast}`, value >= atLeast];
  return atMost === undefined ? [`under ${under}`, value < under] : [`at most ${atMost}`, value <= atMost];
}

/** Each row is what was measured, its figure, and one of `{atLeast}`, `{atMost}` and `{under}`. */
export function printTargets(rows) {
  const cells = rows.map(([what, value, bound]) => {
    const [target, met] = verdictOf(value, bound);
    return [what, Number.isInteger(value) ? value : value.toFixed(2), target, verdict(met)];
  });
  printTable('Targets', ['', 'Measured', 'Target', ''], cells);
}
