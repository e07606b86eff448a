import type { AuditEvent } from '@cadenya/contract';
import { index, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import { accounts } from './accounts';
import { id, instant, owner } from './envelope';

/** Who did what. A row names things by id alone, with no foreign key, so that it outlasts them. */
export const auditEvents = pgTable(
  'audit_events',
  {
    id: id().primaryKey(),
    accountId: owner(() => accounts.id),
    /** Null for what an account's workspaces share. */
    workspaceId: id(),
    createdAt: instant().notNull().defaultNow(),
    action: text().notNull(),
    actorType: text().$type<AuditEvent['actor']['type']>().notNull(),
    /** An API key, a person's profile, a widget session or the caller of an MCP address. */
    actorId: text().notNull(),
    profileId: id(),
    address: text().notNull(),
    requestId: text().notNull(),
    targetId: text(),
    targetName: text(),
    fields: jsonb().$type<string[]>().notNull(),
    details: jsonb().$type<Record<string, string>>().notNull(),
  },
  (table) => [
    index('audit_events_by_account').on(table.accountId, table.id),

    index('audit_events_by_target').on(table.targetId, table.id),
  ],
);

export type NewAuditEvent = Omit<typeof auditEvents.$inferInsert, 'createdAt'>;
