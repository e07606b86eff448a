import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

/** The CPU milliseconds that a process and its descendants, living or not, have used. Linux only. */
export function cpuOf(pid) {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return sum(ticks.map(Number)) * MS_PER_TICK + sum(children.map(cpuOf));
  } catch (error) {
    if (error.code === 'ENOENT') return 0;
    throw error;
  }
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function printTable(title, header, rows) {
  console.log(`\n## ${title}\n`);
  for (const cells of [header, header.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
}

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

export function check(holds, what) {
  if (!holds) throw new Error(`The work was not done: ${what}.`);
}

/** The slope of the least-squares line through `[x, y]` points, and the most that their scatter allows it to be. */
export function slopeOf(points) {
  const [meanX, meanY] = [0, 1].map((axis) => sum(points.map((point) => point[axis])) / points.length);
  const centred = points.map(([x, y]) => [x - meanX, y - meanY]);
  const spread = sum(centred.map(([x]) => x * x));
  const slope = sum(centred.map(([x, y]) => x * y)) / spread;
  const variance = sum(centred.map(([x, y]) => (y - slope * x) ** 2)) / (points.length - 2);
  return { slope, atMost: slope + 2 * Math.sqrt(variance / spread) };
}
