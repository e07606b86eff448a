import type { Upload } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { index, integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { inWorkspace } from './accounts';
import { bytes, document, id, instant, owner, within } from './envelope';
import { objectives } from './objectives';
import { cases } from './suites';
import { subjects } from './tenants';

export const uploads = pgTable(
  'uploads',
  {
    ...inWorkspace(),
    spec: document<Upload['spec']>().notNull(),
    status: text().$type<Upload['info']['status']>().notNull().default('UPLOAD_STATUS_PENDING'),
    tokenHash: text().notNull(),
    expiresAt: instant().notNull(),
    /** Its content, once that is complete. */
    fileId: id(),
    /** The widget's visitor who made it, and the objective that it was attached to. It is erased with either. */
    subjectId: id().references(() => subjects.id, { onDelete: 'cascade' }),
    objectiveId: id().references(() => objectives.id, { onDelete: 'cascade' }),
  },
  (table) => [
    ...within('uploads', table.workspaceId, table),
    index('uploads_by_subject')
      .on(table.subjectId)
      .where(sql`${table.subjectId} is not null`),
    index('uploads_by_objective')
      .on(table.objectiveId)
      .where(sql`${table.objectiveId} is not null`),
  ],
);

/** A file has one owner: an objective, a case, or an upload until that is attached to a message. */
export const files = pgTable(
  'files',
  {
    id: id().primaryKey(),
    /** The top of its tree. */
    objectiveId: id().references(() => objectives.id, { onDelete: 'cascade' }),
    uploadId: id().references(() => uploads.id, { onDelete: 'cascade' }),
    caseId: id().references(() => cases.id, { onDelete: 'cascade' }),
    name: text().notNull(),
    mimeType: text().notNull(),
    size: integer().notNull().default(0),
    /** Null until all its parts are stored. */
    sha256: text(),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [
    index('files_by_objective').on(table.objectiveId, table.id),
    index('files_by_case')
      .on(table.caseId)
      .where(sql`${table.caseId} is not null`),
    index('files_by_upload')
      .on(table.uploadId)
      .where(sql`${table.uploadId} is not null`),
  ],
);

/** Content is kept in parts, so that no process holds a whole file and no transaction waits for a slow sender. */
export const fileParts = pgTable(
  'file_parts',
  { fileId: owner(() => files.id), part: integer().notNull(), content: bytes().notNull() },
  (table) => [primaryKey({ columns: [table.fileId, table.part] })],
);
