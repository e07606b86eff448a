// A transaction that services join without knowing of it, so that several of their changes can commit as one.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { orm } from '@cadenya/store';
import { sql } from 'drizzle-orm';

export type Orm = Omit<ReturnType<typeof orm>, '$client'>;

interface Round {
  /** Timers and sockets that were made within it outlive it, and must not find it then. */
  isOver: boolean;
  /** Slow work by its key: what was done before this round, and what it asks for. */
  done: Map<string, Promise<unknown>>;
  postponed: Map<string, () => Promise<unknown>>;
}

const MOST_ROUNDS = 6;
const POSTPONED_AT_ONCE = 4;

const storage = new AsyncLocalStorage<{ tx: Orm; round: Round }>();
let roundsUnderWay = 0;

function current() {
  const ambient = storage.getStore();
  return ambient?.round.isOver ? undefined : ambient;
}

export const ambientTransaction = (): Orm | undefined => current()?.tx;

/** Thrown in place of slow work. The transaction is run again once that has been done, a few times at most. */
export class Postponed extends Error {}

class Discarded<T> extends Error {
  constructor(readonly result: T) {
    super();
  }
}

/** Starts a transaction or a savepoint. */
type Begin = <T>(work: (tx: Orm) => Promise<T>) => Promise<T>;

/** Rolls back unless `keeps` says so of the result. */
async function enter<T>(begin: Begin, round: Round, work: () => Promise<T>, keeps: (result: T) => boolean): Promise<T> {
  try {
    return await begin(async (tx) => {
      const result = await storage.run({ tx, round }, work);
      if (!keeps(result)) throw new Discarded(result);
      return result;
    });
  } catch (error) {
    if (error instanceof Discarded) return error.result as T;
    throw error;
  }
}

async function catchUp({ done, postponed }: Round): Promise<void> {
  const queue = postponed.entries();
  async function take(): Promise<void> {
    for (const [key, work] of queue) {
      done.set(key, work());
      await Promise.allSettled([done.get(key)]);
    }
  }
  await Promise.all(Array.from({ length: POSTPONED_AT_ONCE }, take));
}

/** Runs `work` with a transaction as every service's database. It may run more than once, and commits at most once. */
export async function ambiently<T>(begin: Begin, work: () => Promise<T>, commits: (result: T) => boolean): Promise<T> {
  const done: Round['done'] = new Map();
  for (let count = 1; ; count++) {
    const round: Round = { isOver: false, done, postponed: new Map() };
    roundsUnderWay++;
    try {
      return await enter(begin, round, work, commits);
    } catch (error) {
      if (!(error instanceof Postponed) || count === MOST_ROUNDS) throw error;
    } finally {
      round.isOver = true;
      // While it is enabled, every promise of the process pays for it.
      if (--roundsUnderWay === 0) storage.disable();
    }
    await catchUp(round);
  }
}

/** A part of the ambient transaction that is undone if it fails, or if `keeps` says no. */
export async function tentatively<T>(work: () => Promise<T>, keeps = (_result: T) => true): Promise<T> {
  const { tx, round } = current()!;
  // The driver never releases its savepoints, and each would hold a lock to the end.
  await tx.execute(sql`savepoint part`);
  try {
    return await enter((part) => tx.transaction(part), round, work, keeps);
  } finally {
    await tx.execute(sql`release savepoint part`);
  }
}

/** For work that waits on a network or a thread, so that no ambient transaction does. `inputs` are all that decide it. */
export async function withNoLock<T>(inputs: unknown[], work: () => Promise<T>): Promise<T> {
  const round = current()?.round;
  if (!round) return work();
  const key = JSON.stringify(inputs);
  if (round.done.has(key)) return round.done.get(key) as Promise<T>;
  round.postponed.set(key, work);
  throw new Postponed();
}
