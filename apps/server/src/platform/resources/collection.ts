import { type ListQuery, type MetaInput, type Page, externalIdIn } from '@cadenya/contract';
import { type IdPrefix, ulidTimeOf, newId } from '@cadenya/contract/ids';
import type { Queries } from '@cadenya/store';
import { type SQL, type SQLWrapper, and, asc, count, desc, eq, gt, ilike, inArray, lt, sql } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { touch } from '../database/audited';
import { invalid, notFound } from '../http/api-error';
import { columnsOf } from './metadata';

export const DEFAULT_PAGE_SIZE = 20;

/** How far the time in an id may be from its row's `createdAt`, which may come later and from another clock. */
const ID_DRIFT_MS = 86_400_000;

type ResourceTable = PgTable & {
  id: PgColumn;
  externalId: PgColumn;
  labels: PgColumn;
  createdAt: PgColumn;
  name?: PgColumn;
};

/** Who makes a resource. */
export interface Maker {
  accountId: string;
  profileId: string;
  workspaceId?: string;
}

function labelsIn(filter: string | undefined): [string, string][] {
  return (filter ? filter.split(',') : []).map((pair) => {
    const [key, value, extra] = pair.trim().split('=');
    if (!key || value === undefined || extra !== undefined)
      throw invalid('labels', 'must be key=value pairs, comma-separated');
    return [key, value];
  });
}

/** The first half lets PostgreSQL use an index that leaves out rows with no labels. */
const hasLabel = (labels: PgColumn, key: string, value: string) =>
  sql`${labels} <> '{}' and ${labels} @> ${JSON.stringify({ [key]: value })}::text::jsonb`;

export const likeText = (text: string) => text.replaceAll(/[\\%_]/g, '\\$&');

const CASED_BEYOND_ASCII = /(?!\p{ASCII})\p{Cased}/gu;

/** Whether a value has this text in it, in any case. In the C locale, PostgreSQL knows the case of ASCII alone. */
export function holdsText(value: SQLWrapper, text: string): SQL {
  if (!text.match(CASED_BEYOND_ASCII)) return sql`${value} ilike ${`%${likeText(text)}%`}`;
  const pattern = text
    .replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replaceAll(CASED_BEYOND_ASCII, (letter) => `(?:${letter}|${letter.toLowerCase()}|${letter.toUpperCase()})`);
  return sql`${value} ~* ${pattern}`;
}

export const foreignCursor = () => invalid('cursor', "must be this list's own nextCursor");

/** For a list whose cursor is the id of its last item. */
export function checkCursor(cursor: string | undefined, prefix: IdPrefix): void {
  if (cursor && !cursor.startsWith(`${prefix}_`)) throw foreignCursor();
}

/** Cuts rows that were read with one to spare into a page. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (last: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  return { items, pagination: { nextCursor: rows.length > limit ? cursorOf(items.at(-1)!) : '' } };
}

export async function mapPage<T, U>(page: Page<T>, present: (items: T[]) => U[] | Promise<U[]>): Promise<Page<U>> {
  return { ...page, items: await present(page.items) };
}

/**
 * The queries that every kind of resource needs. Each takes the id of the parent (an account, a workspace or
 * another resource), so that no lookup can stray outside what the caller reaches.
 */
export class Collection<T extends ResourceTable, Row extends { id: string } = T['$inferSelect'] & { id: string }> {
  constructor(
    private readonly table: T,
    private readonly kind: { noun: string; prefix: IdPrefix; parent: PgColumn },
  ) {}

  /** The condition for an id or an external id. */
  matching(reference: string): SQL {
    if (reference.startsWith(`${this.kind.prefix}_`)) return eq(this.table.id, reference);
    return eq(this.table.externalId, externalIdIn(reference));
  }

  /** A condition on the time of creation. It bounds the ids as well, so the index of the list serves it. */
  made(side: 'before' | 'after', time: Date): SQL {
    const [compare, drift] = side === 'before' ? [lt, ID_DRIFT_MS] : [gt, -ID_DRIFT_MS];
    const ulidTime = ulidTimeOf(Math.max(0, time.getTime() + drift));
    return and(compare(this.table.createdAt, time), compare(this.table.id, `${this.kind.prefix}_${ulidTime}`))!;
  }

  async find(db: Queries, parentId: string, reference: string): Promise<Row | undefined> {
    return touch(db, (await this.all(db, parentId, this.matching(reference)))[0]);
  }

  async get(db: Queries, parentId: string, reference: string): Promise<Row> {
    const row = await this.find(db, parentId, reference);
    if (!row) throw notFound(this.kind.noun, reference);
    return row;
  }

  /** For a reference in a body or a filter, where a miss is the fault of that field. */
  async named(db: Queries, parentId: string, reference: string, field: string): Promise<Row> {
    const row = await this.find(db, parentId, reference);
    if (!row) throw invalid(field, `there is no ${this.kind.noun} "${reference}"`);
    return row;
  }

  async all(db: Queries, parentId: string, where?: SQL): Promise<Row[]> {
    return (await this.select(db)
      .where(and(eq(this.kind.parent, parentId), where))
      .orderBy(this.table.id)) as Row[];
  }

  /** For ids that were read from rows which the caller reaches. */
  async byIds(db: Queries, ids: string[]): Promise<Map<string, Row>> {
    const rows =
      ids.length > 0 ? ((await this.select(db).where(inArray(this.table.id, [...new Set(ids)]))) as Row[]) : [];
    return new Map(rows.map((row) => [row.id, row]));
  }

  /** Newest first unless asked otherwise. The cursor is the last id, so a page never shifts under a writer. */
  async page(db: Queries, parentId: string, query: ListQuery, ...conditions: (SQL | undefined)[]): Promise<Page<Row>> {
    const { id, labels, name } = this.table;
    const { limit = DEFAULT_PAGE_SIZE, cursor, prefix, query: part } = query;
    checkCursor(cursor, this.kind.prefix);
    const ascending = query.sortOrder === 'asc';
    const rows = await this.select(db)
      .where(
        and(
          eq(this.kind.parent, parentId),
          cursor ? (ascending ? gt : lt)(id, cursor) : undefined,
          name && prefix ? ilike(name, `${likeText(prefix)}%`) : undefined,
          name && part ? holdsText(name, part) : undefined,
          ...labelsIn(query.labels).map(([key, value]) => hasLabel(labels, key, value)),
          ...conditions,
        ),
      )
      .orderBy((ascending ? asc : desc)(id))
      .limit(limit + 1);
    return toPage(rows as Row[], limit, (last) => last.id);
  }

  newId(): string {
    return newId(this.kind.prefix);
  }

  async insert(db: Queries, maker: Maker, metadata: MetaInput, values: OwnColumns<T>): Promise<Row> {
    const { accountId, profileId, workspaceId } = maker;
    const row = { id: this.newId(), accountId, profileId, workspaceId, ...columnsOf(metadata), ...values };
    const [made] = await db
      .insert(this.table as PgTable)
      .values(row)
      .returning();
    return touch(db, made as Row);
  }

  async update(db: Queries, { id }: { id: string }, values: Partial<T['$inferInsert']>): Promise<Row> {
    const changes = { ...values, updatedAt: new Date() };
    const [changed] = await db
      .update(this.table as PgTable)
      .set(changes)
      .where(eq(this.table.id, id))
      .returning();
    return touch(db, changed as Row);
  }

  async remove(db: Queries, row: { id: string }): Promise<void> {
    await db.delete(this.table).where(eq(this.table.id, touch(db, row).id));
  }

  private select(db: Queries) {
    return db.select().from(this.table as PgTable);
  }
}

type OwnColumns<T extends PgTable> = Omit<T['$inferInsert'], keyof Maker | keyof MetaInput | 'id'> & { id?: string };

/** Turns rows of `{id, count}` into a lookup that gives 0 for the rest. */
export function countsOf(rows: { id: string | null; count: number }[]): (id: string) => number {
  const counts = new Map(rows.map((row) => [row.id, row.count]));
  return (id) => counts.get(id) ?? 0;
}

/** Counts the rows that have each of some ids in a column, such as the variations of each agent. */
export async function countsBy(db: Queries, column: PgColumn, ids: string[], where?: SQL) {
  const rows = await db
    .select({ id: column, count: count() })
    .from(column.table)
    .where(and(inArray(column, ids), where))
    .groupBy(column);
  return countsOf(rows as { id: string; count: number }[]);
}

export const hasLabels = ({ labels }: { labels: Record<string, string> }, filter: string | undefined) =>
  labelsIn(filter).every(([key, value]) => labels[key] === value);
