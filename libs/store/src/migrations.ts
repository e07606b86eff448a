import { type MigrationMeta as Migration, readMigrationFiles } from 'drizzle-orm/migrator';
import type { Sql } from 'postgres';
import { type Queries, orm } from './database';

export type { Migration };

/** Held by whoever changes the tables' shape. */
export const MIGRATION_LOCK = 0x636164;

/** One transaction, as a plain client and through Drizzle. */
export interface Transaction {
  sql: Sql;
  db: Queries;
}

/** Oldest first. A migration is known by its `folderMillis`, and a database's version is that of its last one. */
export const readMigrations = (migrationsFolder: string): Migration[] => readMigrationFiles({ migrationsFolder });

/** 0 for a database that no server has started on. */
export async function versionOf(sql: Sql): Promise<number> {
  const [found] = await sql`select where to_regclass('drizzle.__drizzle_migrations') is not null`;
  if (!found) return 0;
  const [last] = await sql<{ version: string | null }[]>`
    select max(created_at) as version from drizzle.__drizzle_migrations`;
  return Number(last!.version);
}

/**
 * Applies those of `migrations` that the database lacks, and records them as Drizzle's migrator does. That one commits
 * by itself, so nothing that follows could undo it.
 */
export async function migrate(sql: Sql, migrations: Migration[]): Promise<void> {
  const version = await versionOf(sql);
  if (version === 0) {
    await sql`create schema if not exists drizzle`;
    await sql`
      create table if not exists drizzle.__drizzle_migrations (id serial primary key, hash text not null, created_at bigint)`;
  }
  for (const { sql: statements, hash, folderMillis } of migrations.filter((one) => one.folderMillis > version)) {
    for (const statement of statements) await sql.unsafe(statement);
    await sql`insert into drizzle.__drizzle_migrations (hash, created_at) values (${hash}, ${folderMillis})`;
  }
}

/** Fails with the error of `work`, even if the rollback fails too, as it does in the middle of a COPY. */
export async function inTransaction<T>(client: Sql, mode: string, work: (sql: Sql) => Promise<T>): Promise<T> {
  let cause: unknown;
  const run = (tx: unknown) =>
    work(tx as Sql).catch((error: unknown) => {
      throw (cause = error);
    });
  return (await client.begin(mode, run).catch((error: unknown) => {
    throw cause ?? error;
  })) as T;
}

/** Runs `change` in one transaction, while other starting processes wait. */
export const exclusively = <T>(client: Sql, change: (tx: Transaction) => Promise<T>) =>
  inTransaction(client, 'isolation level read committed', async (sql) => {
    await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`;
    // Drizzle reads a client's options, which a transaction does not repeat.
    return change({ sql, db: orm(Object.assign(sql, { options: client.options })) });
  });
