import type { CaseSpec, SuiteSpec } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { boolean, doublePrecision, index, integer, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { inWorkspace } from './accounts';
import { agents } from './agents';
import { id, owner, packed, within } from './envelope';
import { subjects, tenants } from './tenants';

export const suites = pgTable(
  'suites',
  {
    ...inWorkspace(),
    /** With canonical ids, which are repeated in columns to be searched. */
    spec: packed<SuiteSpec>().notNull(),
    agentId: owner(() => agents.id),
    judgeModelId: id(),
  },
  (table) => [...within('suites', table.workspaceId, table), index('suites_by_agent').on(table.agentId)],
);

export const cases = pgTable(
  'cases',
  {
    ...inWorkspace(),
    suiteId: owner(() => suites.id),
    spec: packed<CaseSpec>().notNull(),
    /** The objective that it was kept from. No foreign key, since the case outlives it. */
    objectiveId: id(),
    tenantId: id().references(() => tenants.id, { onDelete: 'cascade' }),
    subjectId: id().references(() => subjects.id, { onDelete: 'cascade' }),
    /** Where its conversation was held, so that it goes with a tenant's sessions. */
    widgetSessionId: id(),

    // From the spec, so that a suite's totals read none.
    specBytes: integer().notNull(),
    needsChecks: boolean().notNull(),
    task: text(),
    score: doublePrecision(),
  },
  (table) => [
    ...within('cases', table.suiteId, table),
    uniqueIndex('cases_by_objective').on(table.suiteId, table.objectiveId),
    index('cases_by_workspace').on(table.workspaceId),
    index('cases_by_tenant')
      .on(table.tenantId)
      .where(sql`${table.tenantId} is not null`),
    index('cases_by_subject')
      .on(table.subjectId)
      .where(sql`${table.subjectId} is not null`),
  ],
);
