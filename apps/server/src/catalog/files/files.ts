import {
  type Chunks,
  FILE_LIMIT_BYTES,
  FileLimitError,
  type FileStore,
  type StoredFile,
  cleanAbout,
} from '@cadenya/contract/files';
import { newId } from '@cadenya/contract/ids';
import {
  type ObjectiveRow,
  type Queries,
  files,
  inheritedFiles,
  isAmong,
  rootOf,
  untilAvailable,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, and, eq, gt, inArray, isNotNull, isNull, lt, or, sql, sum } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { Sweep } from '../../platform/queues/sweeps';
import { DEFAULT_PAGE_SIZE, checkCursor, toPage } from '../../platform/resources/collection';
import { FILE_COLUMNS, type Retrying, readParts, writeParts } from './parts';

export const TREE_LIMIT_BYTES = 2 ** 30;

export const TREE_IS_FULL = `An objective's files may have ${TREE_LIMIT_BYTES / 2 ** 30} GiB in all. Start another.`;

const PURGED_AT_ONCE = 10;

/** Every statement here can be repeated, so a file outlasts an outage of the database as a result does. */
export class TreeFiles implements FileStore {
  constructor(
    private readonly db: Queries,
    private readonly rootId: string,
    private readonly limitBytes = TREE_LIMIT_BYTES,
    private readonly retrying: Retrying = untilAvailable,
    /** Files of others that it may read too. Asked only for a query, since most calls name no file. */
    private readonly borrowed?: () => SQL | undefined,
  ) {}

  async find(ids: readonly string[]) {
    return ids.length > 0 ? this.whole(inArray(files.id, [...ids])) : [];
  }

  /** Oldest first. With `among`, only those. */
  async page({ limit = DEFAULT_PAGE_SIZE, cursor }: { limit?: number; cursor?: string }, among?: string[]) {
    checkCursor(cursor, 'file');
    const found = await this.whole(
      and(cursor ? gt(files.id, cursor) : undefined, among && isAmong(files.id, among)),
      limit + 1,
    );
    return toPage(found, limit, (last) => last.id);
  }

  read(file: StoredFile) {
    return readParts(this.db, file, this.retrying);
  }

  async add(content: Chunks, about: Pick<StoredFile, 'name' | 'mimeType'>): Promise<StoredFile> {
    const [id, { name, mimeType }] = [newId('file'), cleanAbout(about)];
    // It names no other column, since an upgrade adds files before the later migrations have run.
    const insert = sql`
      insert into files (id, objective_id, name, mime_type) values (${id}, ${this.rootId}, ${name}, ${mimeType})
      on conflict do nothing`;
    const discard = () => this.db.delete(files).where(eq(files.id, id));
    await this.retrying(() => this.db.execute(insert));
    try {
      const { size, sha256 } = await this.write(id, content);
      const [same] = await this.whole(
        and(eq(files.sha256, sha256), eq(files.name, name), eq(files.mimeType, mimeType)),
      );
      await this.retrying<unknown>(() =>
        same ? discard() : this.db.update(files).set({ size, sha256 }).where(eq(files.id, id)),
      );
      return same ?? { id, name, mimeType, size, sha256 };
    } catch (error) {
      // What cannot be discarded now is never found, and is swept later.
      await discard().catch(() => {});
      throw error;
    }
  }

  private async write(fileId: string, content: Chunks) {
    const room = await this.room();
    return writeParts(this.db, fileId, content, this.retrying, (size) => {
      if (size > FILE_LIMIT_BYTES) throw new FileLimitError();
      if (size > room) throw new FileLimitError(TREE_IS_FULL);
    });
  }

  private async room() {
    const used = { bytes: sum(files.size).mapWith(Number) };
    const [row] = await this.retrying(() => this.db.select(used).from(files).where(eq(files.objectiveId, this.rootId)));
    return this.limitBytes - (row?.bytes ?? 0);
  }

  private whole(matching: SQL | undefined, limit?: number) {
    const isHeld = or(eq(files.objectiveId, this.rootId), this.borrowed?.());
    const where = and(isHeld, isNotNull(files.sha256), matching);
    const select = () => this.db.select(FILE_COLUMNS).from(files).where(where).orderBy(files.id);
    return this.retrying(() => (limit ? select().limit(limit) : select())) as Promise<StoredFile[]>;
  }
}

/** What a fork has inherited, and what a replay's scenario names. */
function isBorrowedBy(rootId: string, replayed?: string[]) {
  const inherited = sql`select ${inheritedFiles.fileId} from ${inheritedFiles} where ${inheritedFiles.objectiveId} = ${rootId}`;
  return or(sql`${files.id} = any(array(${inherited}))`, replayed && isAmong(files.id, replayed));
}

/** A file belongs to the top of an objective's tree, so its sub-agents share it and it is erased with them. */
@Injectable()
export class Files {
  constructor(private readonly database: Database) {}

  of(objective: Pick<ObjectiveRow, 'id' | 'setup'>): TreeFiles {
    const rootId = rootOf(objective);
    const borrowed = () => isBorrowedBy(rootId, objective.setup.replay?.fileIds);
    return new TreeFiles(this.database.db, rootId, undefined, undefined, borrowed);
  }

  /** What a process was writing when it died. */
  @Sweep('unfinished files')
  async purgeUnfinished() {
    const { db } = this.database;
    const isAbandoned = and(isNull(files.sha256), lt(files.createdAt, sql`now() - interval '1 day'`));
    const some = db.select({ id: files.id }).from(files).where(isAbandoned).limit(PURGED_AT_ONCE);
    const { count } = await db.delete(files).where(inArray(files.id, some));
    return { hasMore: count === PURGED_AT_ONCE };
  }
}
