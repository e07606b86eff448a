import { sql } from 'drizzle-orm';
import { index, pgTable, text } from 'drizzle-orm/pg-core';
import { inWorkspace } from './accounts';
import { byLabels, owner, within } from './envelope';

/** All that is kept about a tenant hangs off this row by cascading keys, so deleting it erases them. */
export const tenants = pgTable(
  'tenants',
  { ...inWorkspace(), state: text().$type<'STATE_ACTIVE' | 'STATE_ERASING'>().notNull().default('STATE_ACTIVE') },
  (table) => [
    ...within('tenants', table.workspaceId, table),
    byLabels('tenants', table),
    index('tenants_erasing')
      .on(table.id)
      .where(sql`${table.state} = 'STATE_ERASING'`),
  ],
);

export const subjects = pgTable('subjects', { ...inWorkspace(), tenantId: owner(() => tenants.id) }, (table) =>
  within('subjects', table.tenantId, table),
);
