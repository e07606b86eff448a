import type { FileStore } from '@cadenya/contract/files';
import { parseJson } from '@cadenya/contract/json';
import { type Entry, apply, emptyState } from '@cadenya/loop';
import {
  type ObjectiveRow,
  type Transaction,
  importLogs,
  isAmong,
  objectives,
  rootOf,
  snapshots,
} from '@cadenya/store';
import { getTableColumns, sql } from 'drizzle-orm';
import { TreeFiles } from '../../../catalog/files/files';
import { StartupError } from '../../../platform/settings/settings';
import { type OldEntry, convertEntry } from './convert-entry';

/** A batch is one transaction, and is in memory at once. A single log may be larger. */
const BATCH_OBJECTIVES = 100;
const BATCH_BYTES = 16 * 2 ** 20;

/** An objective gets its variation's id in the commit that converts its log. */
const nextBatch = (tx: Transaction, after: string) => tx.sql<{ id: string }[]>`
  select id from (
    select id, sum(bytes) over (order by id) - bytes as before from (
      select id, (select coalesce(sum(octet_length(entry)), 0) from text_log where objective_id = o.id) as bytes
      from objectives o
      where id > ${after} and variation_id is null
      order by id limit ${BATCH_OBJECTIVES}
    ) sized
  ) summed where before < ${BATCH_BYTES} order by id`;

async function storeMedia({ private: hidden }: OldEntry, store: FileStore): Promise<void> {
  for (const { mimeType, data } of hidden?.media ?? []) {
    const file = await store.add([Buffer.from(data, 'base64')], { name: mimeType.replace('/', '.'), mimeType });
    (hidden!.files ??= []).push(file);
  }
}

async function convertLog({ db }: Transaction, objective: ObjectiveRow, texts: string[]) {
  const [state, entries] = [emptyState(), [] as Entry[]];
  // A failure ends the transaction, so another try would only hide its cause, such as a full disk.
  const store = new TreeFiles(db, rootOf(objective), Number.POSITIVE_INFINITY, async (statement) => statement());
  for (const [index, text] of texts.entries()) {
    const old = readably(objective, index, () => parseJson(text) as OldEntry);
    await storeMedia(old, store);
    entries.push(readably(objective, index, () => convertEntry(old, state)));
    readably(objective, index, () => apply(state, entries.at(-1)!));
  }
  return { objective, entries, state };
}

function readably<T>(objective: ObjectiveRow, index: number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new StartupError(
      `Entry ${index + 1} of ${objective.id}, in the table text_log, cannot be read (${(error as Error).message}). ` +
        'Nothing was lost. Mend it, or delete that row of the table objectives, and start again.',
    );
  }
}

export async function countUnconverted(tx: Transaction): Promise<number> {
  const [row] = await tx.sql<{ count: number }[]>`select count(*)::int from objectives where variation_id is null`;
  return row!.count;
}

/** Converts the next few logs, with their projections and their part of the hourly totals. Gives their ids. */
export async function convertSomeLogs(tx: Transaction, after: string): Promise<string[]> {
  const ids = (await nextBatch(tx, after)).map(({ id }) => id);
  if (ids.length === 0) return ids;
  // Later migrations add columns.
  const columns = { ...getTableColumns(objectives), isReplay: sql<boolean>`false` };
  const rows = await tx.db.select(columns).from(objectives).where(isAmong(objectives.id, ids));
  const snapshotIds = [...new Set(rows.map(({ snapshotId }) => snapshotId))];
  const used = await tx.db.select().from(snapshots).where(isAmong(snapshots.id, snapshotIds));
  const variationIds = new Map(used.map(({ id, content }) => [id, content.variation.metadata.id]));
  const texts = new Map(ids.map((id): [string, string[]] => [id, []]));
  for (const { id, entry } of await tx.sql<{ id: string; entry: string }[]>`
    select objective_id as id, entry from text_log where objective_id = any(${ids}::text[]) order by objective_id, position`)
    texts.get(id)!.push(entry);
  const logs = [];
  for (const row of rows)
    logs.push(await convertLog(tx, { ...row, variationId: variationIds.get(row.snapshotId)! }, texts.get(row.id)!));
  await importLogs(tx.sql, logs);
  return ids;
}
