import { BundleKind, type Route } from '@cadenya/contract';
import {
  agentPools,
  agents,
  cases,
  memoryEntries,
  memoryLayers,
  schedules,
  suites,
  toolSets,
  tools,
  variations,
  widgets,
} from '@cadenya/store';
import { type SQL, and, isNull } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { IN_SOURCE } from '../../catalog/tool-sets/collections';
import { NAMED_ROUTES } from '../../identity/audit/actions';

type Table = PgTable & Record<'id' | 'workspaceId' | 'name' | 'externalId' | 'labels', PgColumn> & { state?: PgColumn };

interface Kind {
  noun: string;
  table: Table;
  /** For a child, the column that holds its parent's id. */
  parentColumn?: PgColumn;
  /** Leaves out the rows that are no configuration. */
  where?: SQL;
  /** The places in its spec that name another resource. A path goes through lists. */
  references?: Record<string, BundleKind | 'models'>;
  /** What the server stores for a field that is left out. */
  defaults?: Record<string, unknown>;
  /** The route that leads to each state. */
  verbs?: Record<string, string>;
}

const ARCHIVAL = { active: 'unarchive', archived: 'archive' };

export const KINDS: Record<BundleKind, Kind> = {
  toolSets: { noun: 'tool set', table: toolSets, where: isNull(toolSets.clientToolsAgentId), verbs: ARCHIVAL },
  'toolSets.tools': {
    noun: 'tool',
    table: tools,
    parentColumn: tools.toolSetId,
    where: IN_SOURCE,
    references: { 'config.bare.script.tools.toolSetId': 'toolSets' },
    defaults: { requiresApproval: false },
    verbs: { available: 'restore', omitted: 'omit' },
  },
  memoryLayers: {
    noun: 'memory layer',
    table: memoryLayers,
    where: and(isNull(memoryLayers.agentId), isNull(memoryLayers.tenantId)),
    defaults: { type: 'MEMORY_LAYER_TYPE_SKILLS' },
  },
  'memoryLayers.entries': { noun: 'memory entry', table: memoryEntries, parentColumn: memoryEntries.layerId },
  agents: {
    noun: 'agent',
    table: agents,
    defaults: { variationSelectionMode: 'VARIATION_SELECTION_MODE_WEIGHTED' },
    verbs: { draft: 'unpublish', published: 'publish', archived: 'archive' },
  },
  agentPools: {
    noun: 'agent pool',
    table: agentPools,
    references: { 'assignments.agentId': 'agents' },
    verbs: { active: 'activate', inactive: 'deactivate', archived: 'archive' },
  },
  'agents.variations': {
    noun: 'variation',
    table: variations,
    parentColumn: variations.agentId,
    references: {
      'modelConfig.modelId': 'models',
      'assignments.toolSetId': 'toolSets',
      'assignments.toolId': 'toolSets.tools',
      'assignments.subAgentId': 'agents',
      'assignments.agentPoolId': 'agentPools',
      'memoryLayerAssignments.memoryLayerId': 'memoryLayers',
    },
    defaults: { draft: false },
  },
  'agents.schedules': {
    noun: 'schedule',
    table: schedules,
    parentColumn: schedules.agentId,
    references: { variationId: 'agents.variations' },
    verbs: { active: 'resume', paused: 'pause', archived: 'archive' },
  },
  widgets: {
    noun: 'widget',
    table: widgets,
    references: { agentId: 'agents', variationId: 'agents.variations' },
    verbs: ARCHIVAL,
  },
  suites: { noun: 'suite', table: suites, references: { agentId: 'agents', judgeModelId: 'models' } },
  'suites.cases': {
    noun: 'case',
    table: cases,
    parentColumn: cases.suiteId,
    references: { 'memoryCascade.memoryLayerId': 'memoryLayers' },
  },
};

export const ORDER = BundleKind.options;

export const routeOf = (kind: BundleKind, verb: string): Route => NAMED_ROUTES.get(`${kind}.${verb}`)!;

export interface Named {
  kind: BundleKind;
  names: string[];
}

/** Such as `variation helper/main`. */
export const titleOf = ({ kind, names }: Named) => `${KINDS[kind].noun} ${names.join('/')}`;
