import { parseJson, stringifyJson } from '@cadenya/contract/json';
import { sql } from 'drizzle-orm';
import {
  type AnyPgColumn,
  type ExtraConfigColumn,
  customType,
  index,
  jsonb,
  text,
  timestamp,
  uniqueIndex,
} from 'drizzle-orm/pg-core';
import { pack, unpack } from '../log/pack';

/** Ids compare byte by byte whatever the database's locale, so their order is the order of creation. */
export const id = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

export const bytes = customType<{ data: Buffer }>({ dataType: () => 'bytea' });

/** JSON kept as text: unlike jsonb, it keeps the order of keys and takes any string. */
export const document = <T>() =>
  customType<{ data: T; driverData: string }>({
    dataType: () => 'text',
    toDriver: (value) => JSON.stringify(value),
    fromDriver: (value) => JSON.parse(value) as T,
  })();

/** The same, for JSON whose numbers must keep every digit. */
export const exactDocument = <T>() =>
  customType<{ data: T; driverData: string }>({
    dataType: () => 'text',
    toDriver: (value) => stringifyJson(value),
    fromDriver: (value) => parseJson(value) as T,
  })();

/** JSON with exact numbers, compressed. */
export const packed = <T>() =>
  customType<{ data: T; driverData: Buffer }>({
    dataType: () => 'bytea',
    toDriver: pack,
    fromDriver: (value) => unpack(value) as T,
  })();

export const instant = () => timestamp({ withTimezone: true, precision: 3 });

export const owner = (column: () => AnyPgColumn) => id().notNull().references(column, { onDelete: 'cascade' });

/** The columns that every resource has. */
export const envelope = () => ({
  id: id().primaryKey(),
  accountId: id().notNull(),
  profileId: id().notNull(),
  externalId: text(),
  labels: jsonb().$type<Record<string, string>>().notNull().default({}),
  createdAt: instant().notNull().defaultNow(),
});

export const named = () => ({ ...envelope(), name: text().notNull(), updatedAt: instant().notNull().defaultNow() });

/** Lists page by id within the parent, where an external id is unique. */
export const within = (table: string, parent: AnyPgColumn, columns: { id: AnyPgColumn; externalId: AnyPgColumn }) => [
  index(`${table}_by_parent`).on(parent, columns.id),
  uniqueIndex(`${table}_by_external_id`).on(parent, columns.externalId),
];

/** For tables that grow with traffic. A row with no labels costs it nothing. */
export const byLabels = (table: string, { labels }: { labels: ExtraConfigColumn }) =>
  index(`${table}_by_labels`)
    .using('gin', labels.op('jsonb_path_ops'))
    // With a pending list, each search would read all that was written since the last vacuum.
    .with({ fastupdate: false })
    .where(sql`${labels} <> '{}'`);
