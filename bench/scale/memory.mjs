// All in MB. Linux only.
import { readFileSync } from 'node:fs';
import { sum } from '../measure.mjs';

const read = (pid, file, field) =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))[1]) / 1024;

export const residentOf = (pid) => read(pid, 'status', 'VmRSS');
export const peakOf = (pid) => read(pid, 'status', 'VmHWM');

function shareOf(child) {
  try {
    return read(child, 'smaps_rollup', 'Pss');
  } catch (error) {
    // An autovacuum worker may end between the listing and the reading.
    if (['ENOENT', 'ESRCH'].includes(error.code)) return 0;
    throw error;
  }
}

/** A process and its children, with the pages that they share counted once. */
export function familyOf(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return read(pid, 'smaps_rollup', 'Pss') + sum(children.map(shareOf));
}

/** The settings that `heldBy` needs. */
export const PROBED = { NODE_OPTIONS: `--import ${new URL('heap-probe.mjs', import.meta.url).href}` };

/** What a server's heap and buffers hold after a garbage collection. */
export async function heldBy({ process: running }) {
  running.probes = (running.probes ?? 0) + 1;
  running.child.kill('SIGUSR2');
  const [, bytes] = await running.printed(new RegExp(`held ${running.probes}: (\\d+) bytes`));
  return bytes / 2 ** 20;
}
