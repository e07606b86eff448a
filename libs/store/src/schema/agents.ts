import type { AgentSpec, Model, Prices, ProviderKeySpec, VariationSpec } from '@cadenya/contract';
import { boolean, index, integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import { inWorkspace } from './accounts';
import { bytes, document, id, instant, owner, within } from './envelope';
import { toolSets, tools } from './tools';

export const providerKeys = pgTable(
  'provider_keys',
  {
    ...inWorkspace(),
    spec: document<Omit<ProviderKeySpec, 'credentials'>>().notNull(),
    sealedCredentials: bytes(),
    /** The key of the scripted demo model, which every workspace has. */
    isDemo: boolean().notNull().default(false),
  },
  (table) => within('provider_keys', table.workspaceId, table),
);

export const models = pgTable(
  'models',
  {
    ...inWorkspace(),
    providerKeyId: owner(() => providerKeys.id),
    spec: document<Omit<Model['spec'], keyof Prices>>().notNull(),
    /** Null when no price is known. */
    basePricing: document<Prices>(),
    pricingOverride: document<Partial<Prices>>(),
    state: text().$type<'STATE_ENABLED' | 'STATE_DISABLED'>().notNull().default('STATE_ENABLED'),
    lastUsedAt: instant(),
    provenance: text().$type<Model['provenance']>().notNull(),
  },
  (table) => [
    ...within('models', table.providerKeyId, table),
    index('models_by_workspace').on(table.workspaceId, table.id),
  ],
);

export const agents = pgTable(
  'agents',
  {
    ...inWorkspace(),
    spec: document<AgentSpec>().notNull(),
    selectionMode: text().notNull(),
    state: text().$type<'STATE_DRAFT' | 'STATE_PUBLISHED' | 'STATE_ARCHIVED'>().notNull().default('STATE_DRAFT'),
  },
  (table) => within('agents', table.workspaceId, table),
);

export const variations = pgTable(
  'variations',
  {
    ...inWorkspace(),
    agentId: owner(() => agents.id),
    /** With canonical ids. The model and the assignments are repeated in columns and rows, to be searched. */
    spec: document<VariationSpec>().notNull(),
    modelId: id().notNull(),
    /** The variations that its promotion made drafts, with the shares that they had. */
    replaced: document<{ id: string; trafficPercent?: number }[]>(),
  },
  (table) => [...within('variations', table.agentId, table), index('variations_by_model').on(table.modelId)],
);

export const assignments = pgTable(
  'assignments',
  {
    variationId: owner(() => variations.id),
    position: integer().notNull(),
    toolSetId: owner(() => toolSets.id),
    /** Null when the whole set is assigned. */
    toolId: id().references(() => tools.id, { onDelete: 'cascade' }),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.variationId, table.position] }),
    index('assignments_by_set').on(table.toolSetId),
    index('assignments_by_tool').on(table.toolId),
  ],
);
