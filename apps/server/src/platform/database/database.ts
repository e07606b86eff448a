import { type Queries, accounts, orm, workspaces } from '@cadenya/store';
import { FairSlots } from '@cadenya/tools';
import { type SQL, eq, sql } from 'drizzle-orm';
import type { PgTransactionConfig } from 'drizzle-orm/pg-core';
import type { Sql } from 'postgres';
import { type Orm, ambientTransaction, ambiently } from './ambient';
import { type Audited, audited } from './audited';
import { limitTransactions, transactionPlacesOf } from './limit-transactions';

const revise = (tx: Queries, which: SQL) =>
  tx
    .update(workspaces)
    .set({ revision: sql`${workspaces.revision} + 1` })
    .where(which);

/** Makes changes to an account's people and workspaces run one at a time. Take it before any workspace's row. */
export async function lockAccount(tx: Queries, accountId: string) {
  const [account] = await tx.select().from(accounts).where(eq(accounts.id, accountId)).for('no key update');
  return account!;
}

export class Database {
  readonly client;
  private readonly pool;
  private readonly longTransactions;

  constructor(client: Sql) {
    this.client = limitTransactions(client);
    this.pool = orm(this.client);
    this.longTransactions = new FairSlots(Math.ceil(transactionPlacesOf(client) / 3));
  }

  /** Within `configureAsOne` or `readAsOne` this is their transaction, so read it anew for each piece of work. */
  get db(): Orm {
    return ambientTransaction() ?? this.pool;
  }

  /** The same view, at its workspace's revision of this moment. */
  async latest<View extends { workspaceId: string; revision: number }>(view: View): Promise<View> {
    const [row] = await this.db
      .select({ revision: workspaces.revision })
      .from(workspaces)
      .where(eq(workspaces.id, view.workspaceId));
    return { ...view, revision: row?.revision ?? view.revision + 1 };
  }

  /** A transaction that also writes the caller's audit event, if its request has one. */
  transact<T>(caller: Audited, change: (tx: Queries) => Promise<T>): Promise<T> {
    return this.db.transaction((tx) => audited(caller, tx, change));
  }

  /**
   * Changes a workspace's configuration. Raising its revision first makes such changes run one at a time, so a
   * rule checked inside still holds at commit, and it retires what every process has cached.
   */
  configure<T>(caller: { workspaceId: string } & Audited, change: (tx: Queries) => Promise<T>): Promise<T> {
    return this.transact(caller, async (tx) => {
      if (!ambientTransaction()) await revise(tx, eq(workspaces.id, caller.workspaceId));
      return change(tx);
    });
  }

  /** Makes all that services do for `changes` one such change, which is rolled back unless `commits` says so. */
  configureAsOne<T>(workspaceId: string, changes: () => Promise<T>, commits: (result: T) => boolean): Promise<T> {
    const revised = () => revise(this.db, eq(workspaces.id, workspaceId)).then(changes);
    return ambiently((work) => this.inTurn(workspaceId, work), revised, commits);
  }

  /** Shows all that services read for `reads` as it was at one moment. */
  readAsOne<T>(workspaceId: string, reads: () => Promise<T>): Promise<T> {
    const config = { isolationLevel: 'repeatable read', accessMode: 'read only' } as const;
    return ambiently(
      (work) => this.inTurn(workspaceId, work, config),
      reads,
      () => true,
    );
  }

  /** As `configure`, for what all of an account's workspaces share. */
  configureAccount<T>(caller: { accountId: string } & Audited, change: (tx: Queries) => Promise<T>): Promise<T> {
    return this.transact(caller, async (tx) => {
      // An update locks its rows in no set order, so two at once could deadlock.
      await lockAccount(tx, caller.accountId);
      await revise(tx, eq(workspaces.accountId, caller.accountId));
      return change(tx);
    });
  }

  /** Long transactions wait here, with no connection, so that they leave most of the pool to live traffic. */
  private async inTurn<T>(workspaceId: string, work: (tx: Orm) => Promise<T>, config?: PgTransactionConfig) {
    const release = await this.longTransactions.take({ workspaceId, id: workspaceId });
    return this.pool.transaction(work, config).finally(release);
  }
}
