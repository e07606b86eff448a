import type { WidgetSpec } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, pgTable, text } from 'drizzle-orm/pg-core';
import { inWorkspace, workspaces } from './accounts';
import { byLabels, bytes, document, envelope, id, instant, owner, within } from './envelope';
import { subjects, tenants } from './tenants';

export const widgets = pgTable(
  'widgets',
  {
    ...inWorkspace(),
    /** With canonical ids, which the columns repeat to be searched. */
    spec: document<WidgetSpec>().notNull(),
    agentId: id().notNull(),
    variationId: id(),
    dnsLabel: text().notNull().unique(),
    state: text().$type<'STATE_ACTIVE' | 'STATE_ARCHIVED'>().notNull().default('STATE_ACTIVE'),
  },
  (table) => [...within('widgets', table.workspaceId, table), index('widgets_by_agent').on(table.agentId)],
);

export const widgetSessions = pgTable(
  'widget_sessions',
  {
    ...envelope(),
    workspaceId: owner(() => workspaces.id),
    /** Not a foreign key: a session outlives its widget, revoked. */
    widgetId: id().notNull(),
    tenantId: owner(() => tenants.id),
    subjectId: owner(() => subjects.id),
    /** What the widget was bound to, and what the minting key could do, when the session began. */
    agentId: id().notNull(),
    variationId: id(),
    scopes: document<readonly string[]>().notNull(),
    /** The API key that minted it, if one did. The session works only while that key does. */
    keyId: id(),
    pinnedParameters: document<Record<string, string>>().notNull(),
    sealedSecrets: bytes(),
    /** Signs this session's tokens and no other's. */
    sealedSigningKey: bytes().notNull(),
    expiresAt: instant().notNull(),
    revoked: boolean().notNull().default(false),
    /** Its page has gone, so it is the first to make room for a new session. */
    released: boolean().notNull().default(false),
    /** It was revoked only to make that room, so its page may ask for another. */
    displaced: boolean().notNull().default(false),
    messageCount: integer().notNull().default(0),
    lastActiveAt: instant(),
    /** Renewals since `renewalsSince`, for their limit. */
    renewals: integer().notNull().default(0),
    renewalsSince: instant().notNull().defaultNow(),
  },
  (table) => [
    ...within('widget_sessions', table.workspaceId, table),
    index('widget_sessions_by_subject').on(table.subjectId, table.widgetId, table.id),
    index('widget_sessions_by_tenant').on(table.tenantId),
    index('widget_sessions_by_widget').on(table.widgetId, table.id),
    index('widget_sessions_by_end').on(table.workspaceId, table.revoked, table.expiresAt),
    byLabels('widget_sessions', table),
    index('widget_sessions_with_secrets')
      .on(table.expiresAt)
      .where(sql`${table.sealedSecrets} is not null`),
  ],
);
