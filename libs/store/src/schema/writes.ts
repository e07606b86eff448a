import type { Attempt } from '@cadenya/contract/attempt';
import { sql } from 'drizzle-orm';
import { index, pgTable, text } from 'drizzle-orm/pg-core';
import { workspaces } from './accounts';
import { document, id, instant, owner } from './envelope';
import { objectives } from './objectives';

/**
 * Writes that are under way or of unknown outcome, where no one log knows of them: in a tree of sub-agents, over MCP
 * and in trials. A row is made before its write leaves, and deleted once the outcome is known.
 */
export const openWrites = pgTable(
  'open_writes',
  {
    /** A hash of the request and of who shares the doubt. */
    id: id().primaryKey(),
    /** The same, of the call as its model made it. */
    alias: text().notNull(),
    workspaceId: owner(() => workspaces.id),
    /** The top of the tree. */
    rootId: id().references(() => objectives.id, { onDelete: 'cascade' }),
    /** The objective that made the latest attempt or, with none, the call. */
    holderId: id().notNull(),
    attempt: document<Attempt>().notNull(),
    /** Null in a tree, whose doubts last as long as it does. */
    expiresAt: instant(),
  },
  (table) => [
    index('open_writes_by_alias').on(table.alias),
    index('open_writes_by_root')
      .on(table.rootId)
      .where(sql`${table.rootId} is not null`),
  ],
);

/** Questions whose answer comes in another request. The answer deletes the row, and so counts once. */
export const approvalTickets = pgTable('approval_tickets', {
  id: id().primaryKey(),
  workspaceId: owner(() => workspaces.id),
  /** A hash of what was asked, and of whom. */
  topic: text().notNull(),
  expiresAt: instant().notNull(),
});
