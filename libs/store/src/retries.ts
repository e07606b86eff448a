import { setTimeout as sleep } from 'node:timers/promises';
import { isTransient, postgresErrorOf } from './database';

const RETRY_DELAYS_MS = [50, 200, 500, 1000, 2000, 2000, 2000, 2000];
const DISK_FULL = '53100';
const FULL_DISK_DELAY_MS = 1000;

/**
 * Rides out a restart of the database. Every statement given to it is safe to run twice. On a full disk a runner
 * waits for room, since it holds results that exist nowhere else; anyone else is refused at once.
 */
export async function withRetries<T>(
  statement: () => PromiseLike<T>,
  isRunner = false,
): Promise<{ result: T; retried: boolean }> {
  const delays = RETRY_DELAYS_MS.values();
  for (let retried = false; ; retried = true) {
    try {
      return { result: await statement(), retried };
    } catch (error) {
      const isFull = postgresErrorOf(error)?.code === DISK_FULL;
      const delay = isFull ? isRunner && FULL_DISK_DELAY_MS : isTransient(error) && delays.next().value;
      if (!delay) throw error;
      await sleep(delay);
    }
  }
}
