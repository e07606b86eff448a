import { median, printTable } from '../measure.mjs';

const [WARM_UPS, SAMPLES] = [2, 9];

/** A slow read gets fewer samples. */
const PATIENCE_MS = 2000;

export function check(holds, what) {
  if (!holds) throw new Error(`The work was not done: ${what}.`);
}

export const verdict = (met) => (met ? 'met' : 'MISSED');

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/**
 * Times each read on a small and a large side, interleaved, and prints the ratios. A read gives how many items it
 * got. The two sides must agree on that, and only a read whose title says "none" may get nothing.
 */
export async function compareReads(title, sides, reads) {
  const [rows, wrong] = [[], new Set()];
  for (const [name, read] of reads) {
    const times = [[], []];
    const deadline = performance.now() + PATIENCE_MS;
    for (let round = 0; round < WARM_UPS + SAMPLES && (round <= WARM_UPS || performance.now() < deadline); round++) {
      const counts = [];
      for (const [index, side] of Object.values(sides).entries()) {
        const { ms, result } = await timed(() => read(side));
        times[index].push(ms);
        counts.push(result);
      }
      if (counts[0] !== counts[1] || (counts[0] === 0) !== name.includes('none'))
        wrong.add(`${name} gave ${counts.join(' and ')}`);
    }
    const [small, large] = times.map((all) => median(all.slice(WARM_UPS)));
    const figures = [small, large, times[1][0], large / small].map((figure) => figure.toFixed(1));
    rows.push([name, ...figures, verdict(large <= 2 * small)]);
  }
  const [small, large] = Object.keys(sides);
  printTable(title, ['', `p50 ms, ${small}`, `p50 ms, ${large}`, 'its first read', 'ratio', 'target: 2'], rows);
  check(wrong.size === 0, [...wrong].join('; '));
}
