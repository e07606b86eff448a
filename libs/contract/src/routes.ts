import { accountRoutes } from './resources/accounts';
import { agentPoolRoutes } from './resources/agent-pools';
import { agentRoutes } from './resources/agents';
import { auditEventRoutes } from './resources/audit';
import { bundleRoutes } from './resources/bundles';
import { dependentRoutes } from './resources/dependents';
import { evaluationRoutes } from './resources/evaluations';
import { gatewayRoutes } from './resources/gateway';
import { insightRoutes } from './resources/insights';
import { memoryLayerRoutes } from './resources/memory';
import { modelRoutes, providerKeyRoutes } from './resources/models';
import { oauthRoutes } from './resources/oauth';
import { objectiveRoutes } from './resources/objectives';
import { workspaceSecretRoutes } from './resources/secrets';
import { suiteRoutes } from './resources/suites';
import { tenantRoutes } from './resources/tenants';
import { toolSetRoutes } from './resources/tool-sets';
import { trustedEndpointRoutes } from './resources/trusted-endpoints';
import { uploadRoutes } from './resources/uploads';
import { compareVariations } from './resources/variation-comparison';
import { widgetRoutes, widgetSessionRoutes } from './resources/widgets';
import type { Route } from './route';

/** Every route of the API. A route's place in this tree is its operation id, SDK method and CLI command. */
export const routes = {
  ...accountRoutes,
  trustedEndpoints: trustedEndpointRoutes,
  auditEvents: auditEventRoutes,
  workspaceSecrets: workspaceSecretRoutes,
  uploads: uploadRoutes,
  toolSets: toolSetRoutes,
  aiProviderKeys: providerKeyRoutes,
  models: modelRoutes,
  agents: { ...agentRoutes, compareVariations },
  agentPools: agentPoolRoutes,
  memoryLayers: memoryLayerRoutes,
  objectives: objectiveRoutes,
  ...gatewayRoutes,
  ...oauthRoutes,
  suites: suiteRoutes,
  evaluations: evaluationRoutes,
  insights: insightRoutes,
  dependents: dependentRoutes,
  bundles: bundleRoutes,
  widgets: widgetRoutes,
  widgetSessions: widgetSessionRoutes,
  tenants: tenantRoutes,
};

type RouteTree = { [name: string]: Route | RouteTree };

const isRoute = (node: Route | RouteTree): node is Route => typeof node.method === 'string';

export function listRoutes(tree: RouteTree = routes, above: string[] = []): { names: string[]; route: Route }[] {
  return Object.entries(tree).flatMap(([name, node]) =>
    isRoute(node) ? [{ names: [...above, name], route: node }] : listRoutes(node, [...above, name]),
  );
}
