import type { MemoryLayer } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { customType, index, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { inWorkspace } from './accounts';
import { agents } from './agents';
import { id, instant, owner, within } from './envelope';
import { subjects, tenants } from './tenants';

const tsvector = customType<{ data: string }>({ dataType: () => 'tsvector' });

export const memoryLayers = pgTable(
  'memory_layers',
  {
    ...inWorkspace(),
    type: text().$type<NonNullable<MemoryLayer['spec']['type']>>().notNull(),
    description: text().notNull().default(''),
    tenantId: id().references(() => tenants.id, { onDelete: 'cascade' }),
    subjectId: id().references(() => subjects.id, { onDelete: 'cascade' }),
    /** Set on the episodic layers that the platform makes: whose they are, and that identity as one text. */
    agentId: id().references(() => agents.id, { onDelete: 'cascade' }),
    episodicKey: text().notNull().default(''),
    episode: text().unique(),
    expiresAt: instant(),
  },
  (table) => [
    ...within('memory_layers', table.workspaceId, table),
    index('memory_layers_by_tenant').on(table.tenantId, table.subjectId),
    // Erasing a tenant looks here once for each of its subjects.
    index('memory_layers_by_subject').on(table.subjectId),
    index('memory_layers_expiring')
      .on(table.expiresAt)
      .where(sql`${table.expiresAt} is not null`),
  ],
);

export const memoryEntries = pgTable(
  'memory_entries',
  {
    ...inWorkspace(),
    layerId: owner(() => memoryLayers.id),
    key: text().notNull(),
    description: text().notNull(),
    content: text().notNull(),
    /** Only the start of a long entry is searched, which keeps the vector under PostgreSQL's limit. */
    words: tsvector().generatedAlwaysAs(
      sql`setweight(to_tsvector('english', translate(key, '/-_.', '    ') || ' ' || description), 'A') || to_tsvector('english', left(content, 100000))`,
    ),
    expiresAt: instant(),
  },
  (table) => [
    ...within('memory_entries', table.layerId, table),
    uniqueIndex('memory_entries_by_key').on(table.layerId, table.key),
    index('memory_entries_expiring')
      .on(table.expiresAt)
      .where(sql`${table.expiresAt} is not null`),
  ],
);
