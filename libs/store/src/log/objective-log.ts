import type { Entry } from '@cadenya/loop';
import type { PendingQuery, Sql } from 'postgres';
import { Batcher } from '../batcher';
import { connect, type DatabaseAddress } from '../database';
import { untilAvailable, withRetries } from '../retries';
import type { ObjectiveRow } from '../schema';
import { decodeCommit, encodeMerged, resolveShared, sharedIdsIn, storedFormOf } from './commit-format';
import { SharedValues, type Unsaved } from './shared-values';
import {
  type Append,
  type Moved,
  type NewObjective,
  type Encoded,
  sliced,
  writeAppends,
  writeCreations,
} from './statements';

export { type Alongside, needsRelay } from './statements';

export interface Verdict {
  committed: boolean;
  /** Who holds the turn now. */
  lease: string | null;
  /** The workspace's configuration revision. */
  revision: number;
}

interface CommitRow {
  position: number;
  entries: Buffer;
}

const LAST_POSITION = 2 ** 31 - 1;

/** Compressing more would hold up the process, and commits that large gain little from each other. */
const MERGE_LIMIT_CHARACTERS = 400_000;

const LOST_RACE = new Error('Another writer appended first.');

const idOf = ({ objective }: NewObjective) => objective.id;

/** The append-only logs of all objectives. */
export class ObjectiveLog {
  readonly sql: Sql;
  private readonly shared: SharedValues;
  private readonly appends = new Batcher<Encoded<Append>, Moved | undefined>(idOf, async (batch) => {
    const moved = new Map((await writeAppends(this.sql, batch, this.leaseSeconds)).map((row) => [row.id, row]));
    return batch.map((append) => moved.get(idOf(append)));
  });
  private readonly creations = new Batcher<Encoded<NewObjective>, boolean>(idOf, async (batch) => {
    const made = new Set((await writeCreations(this.sql, batch, this.leaseSeconds)).map(({ id }) => id));
    return batch.map((one) => made.has(idOf(one)));
  });

  constructor(
    address: DatabaseAddress | Sql,
    private readonly leaseSeconds: number,
  ) {
    this.sql = typeof address === 'function' ? address : connect(address, 6);
    this.shared = new SharedValues(this.sql);
  }

  /** False if its external id or idempotency key is taken. */
  async create(creation: NewObjective): Promise<boolean> {
    const isMade = await withRetries(async () => {
      const encoded = await this.encode(creation);
      return creation.alongside ? this.createAlone(encoded) : this.creations.add(encoded);
    });
    return isMade || withRetries(() => this.holds(creation));
  }

  /**
   * Appends on the condition that nobody else has, and that a runner's lease is still its own. A runner holds results
   * that exist nowhere else, so it waits for the database however long that takes.
   */
  async append(append: Append): Promise<Verdict> {
    const retrying = append.lease.op === 'wake' ? withRetries : untilAvailable;
    const moved = await retrying(async () => this.appends.add(await this.encode(append)));
    return moved
      ? { committed: true, lease: moved.lease, revision: moved.revision }
      : retrying(() => this.verdictOn(append));
  }

  /** Appends to several logs in one commit. If anyone else has appended to one of them, none is written. */
  async appendTogether(appends: Append[]): Promise<Verdict[]> {
    if (appends.length < 2 && !appends[0]?.alongside) return Promise.all(appends.map((append) => this.append(append)));
    // Rows are locked in the order that batches lock them.
    const inOrder = appends.toSorted((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
    const encoded = await withRetries(() => Promise.all(inOrder.map((append) => this.encode(append))));
    const write = () =>
      this.sql.begin(async (tx) => {
        const moved = new Map<string, Verdict>();
        for (const append of encoded) {
          const [row] = await writeAppends(tx as unknown as Sql, [append], this.leaseSeconds);
          if (!row) throw LOST_RACE;
          await append.alongside?.(tx as unknown as Sql, row.id);
          moved.set(row.id, { committed: true, lease: row.lease, revision: row.revision });
        }
        return appends.map((append) => moved.get(idOf(append))!);
      });
    try {
      return await withRetries(write);
    } catch (error) {
      if (error !== LOST_RACE) throw error;
      return withRetries(() => Promise.all(appends.map((append) => this.verdictOn(append))));
    }
  }

  /** Entries after a position, oldest first. */
  async read(objectiveId: string, after = 0, limit = LAST_POSITION): Promise<Entry[]> {
    if (limit <= 0) return [];
    const last = Math.min(after + limit, LAST_POSITION);
    return withRetries(() => this.between(objectiveId, after, last));
  }

  /** Entries before a position that is at most one past the end, newest first. */
  async readBack(objectiveId: string, before: number, limit: number): Promise<Entry[]> {
    const after = Math.max(0, before - 1 - limit);
    return (await this.read(objectiveId, after, before - 1 - after)).toReversed();
  }

  /** One entry for each of these places, in any logs. Undefined where there is none. */
  async readEach(places: { objectiveId: string; position: number }[]): Promise<(Entry | undefined)[]> {
    const commits = await this.decoded(this.sql`
      select c.position, c.entries
      from rows from (json_to_recordset(${JSON.stringify(places)}::text::json) as ("objectiveId" text, position int))
        with ordinality as p(id, position, n)
      left join lateral (
        select position, entries from log_commits
        where log_id = (select log_id from objectives where id = p.id collate "C") and position >= p.position
        order by position limit 1
      ) c on true
      order by n`);
    return places.map(({ position }, index) => commits[index]!.find((entry) => entry.position === position));
  }

  /** Several whole logs in one statement, for a search of their texts. What they name by id is left as ids. */
  async skim(objectiveIds: string[]): Promise<Map<string, Entry[]>> {
    const logs = new Map(objectiveIds.map((id): [string, Entry[]] => [id, []]));
    const commits = await this.sql<(CommitRow & { id: string })[]>`
      select o.id, c.position, c.entries from objectives o
      cross join lateral (select position, entries from log_commits where log_id = o.log_id order by position) c
      where o.id = any(${objectiveIds}::text[])`;
    for (const { id, position, entries } of commits) logs.get(id)!.push(...decodeCommit(position, entries));
    return logs;
  }

  /**
   * Rewrites the end of a log in a few rows, which compress far better than its many commits. The entries stay the
   * same. It does nothing if the log has grown, if the first entry does not begin a row, or if the entries are large.
   */
  async merge({ id, workspaceId }: Pick<ObjectiveRow, 'id' | 'workspaceId'>, entries: readonly Entry[]): Promise<void> {
    const unsaved: Unsaved = new Map();
    const rows = encodeMerged(
      entries,
      (value) => this.shared.idOf(workspaceId, value, unsaved),
      // A fork's history comes as one commit of any size, all of which each page of it would read.
      entries[0]!.isInherited ? undefined : MERGE_LIMIT_CHARACTERS,
    );
    if (!rows) return;
    if (unsaved.size > 0) await this.shared.save(unsaved);
    const { records, bytes } = sliced(
      rows,
      ({ packed }) => packed,
      ({ position }) => ({ position }),
    );
    const [after, last] = [entries[0]!.position - 1, entries.at(-1)!.position];
    await this.sql`
      with log as (
        select log_id as id from objectives o where id = ${id} and position = ${last}
          and (${after}::int = 0 or exists (select from log_commits where log_id = o.log_id and position = ${after}))
        for no key update
      ), replaced as (
        delete from log_commits where log_id = (select id from log) and position > ${after} returning 1
      )
      insert into log_commits (log_id, position, entries)
      select (select id from log), position, substring(${bytes}::bytea, start, length)
      from json_to_recordset(${records}::text::json) as c(position int, start int, length int)
      where (select count(*) from replaced) > 0`;
  }

  /** The last position of each log that exists. */
  async heads(objectiveIds: string[]): Promise<Map<string, number>> {
    const rows = await this.sql<{ id: string; position: number }[]>`
      select id, position from objectives where id = any(${objectiveIds}::text[])`;
    return new Map(rows.map(({ id, position }) => [id, position]));
  }

  async close(): Promise<void> {
    await this.sql.end({ timeout: 5 });
  }

  private createAlone(creation: Encoded<NewObjective>): Promise<boolean> {
    return this.sql.begin(async (tx) => {
      const [made] = await writeCreations(tx as unknown as Sql, [creation], this.leaseSeconds);
      if (made) await creation.alongside?.(tx as unknown as Sql, made.id);
      return made !== undefined;
    });
  }

  private async encode<T extends NewObjective>(write: T): Promise<Encoded<T>> {
    const unsaved: Unsaved = new Map();
    const stored = storedFormOf(write.entries, (value) =>
      this.shared.idOf(write.objective.workspaceId, value, unsaved),
    );
    if (unsaved.size > 0) await this.shared.save(unsaved);
    return { ...write, stored };
  }

  private async between(objectiveId: string, after: number, last: number): Promise<Entry[]> {
    const commits = await this.decoded(this.sql`
      with log as (select log_id as id from objectives where id = ${objectiveId})
      select position, entries from log_commits
      where log_id = (select id from log) and position > ${after} and position <= coalesce(
        (select min(position) from log_commits where log_id = (select id from log) and position >= ${last}), ${last})
      order by position`);
    return commits.flat().filter(({ position }) => position > after && position <= last);
  }

  private async decoded(query: PendingQuery<Partial<CommitRow>[]>): Promise<Entry[][]> {
    const commits = (await query).map(({ position, entries }) => (entries ? decodeCommit(position!, entries) : []));
    const all = commits.flat();
    resolveShared(all, await this.shared.load(sharedIdsIn(all)));
    return commits;
  }

  /** An attempt whose answer was lost may have been committed, so the first entry's id is looked up. */
  private async holds({ objective, entries: [first] }: NewObjective): Promise<boolean> {
    const [stored] = await this.between(objective.id, first!.position - 1, first!.position);
    return stored?.id === first!.id;
  }

  private async verdictOn(append: Append): Promise<Verdict> {
    const [row] = await this.sql<Omit<Moved, 'id'>[]>`
      select o.lease, w.revision from objectives o join workspaces w on w.id = o.workspace_id
      where o.id = ${idOf(append)}`;
    return { committed: await this.holds(append), lease: row?.lease ?? null, revision: row?.revision ?? 0 };
  }
}
