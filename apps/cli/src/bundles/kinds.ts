import { type BundleKind, fieldsOf, listRoutes } from '@cadenya/contract';

/**
 * Where each kind's files are. A child's are in a folder named after its parent's file, or in this subfolder of that.
 */
export const FOLDERS: Record<BundleKind, string> = {
  toolSets: 'toolSets',
  'toolSets.tools': '',
  memoryLayers: 'memoryLayers',
  'memoryLayers.entries': '',
  agents: 'agents',
  agentPools: 'agentPools',
  'agents.variations': '',
  'agents.schedules': 'schedules',
  widgets: 'widgets',
  suites: 'suites',
  'suites.cases': '',
};

export const MANIFEST = 'cadenya.yaml';
export const RESOURCE_DIR = '.cadenya';

const CREATES = new Map(listRoutes().map(({ names, route }) => [names.join('.'), route.body]));

export const createBodyOf = (kind: BundleKind) => CREATES.get(`${kind}.create`)!;
export const specFieldsOf = (kind: BundleKind) => Object.keys(fieldsOf(fieldsOf(createBodyOf(kind))!.spec!)!);
