import { z } from 'zod';
import { Meta, OpMeta, createdBy, flag, line, pageOf, paging, reference, repeated, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes, route } from '../route';
import { count, enumOf, jsonObject, oneOf, timestamp } from '../wire';
import { Agent } from './agents';
import { Secret, SecretSpec, secretName, secretValue } from './secrets';
import { Adapter, HeaderMap } from './tool-adapters';
import { Overlay, liquidTemplate } from './tool-policy';

export * from './tool-adapters';
export * from './tool-policy';

export const ToolSetSpec = z
  .strictObject({
    description: z.string().max(4000).optional(),
    adapter: Adapter,
    overlays: z.array(Overlay).max(200).optional(),
    secrets: z
      .array(z.strictObject({ name: secretName, value: secretValue.optional().describe('Write-only.') }))
      .max(64)
      .optional(),
    perUserSecrets: z
      .array(secretName)
      .max(64)
      .optional()
      .describe('Secrets that must come from the objective or the session, with no fallback.'),
  })
  .meta({ id: 'ToolSetSpec' });
export type ToolSetSpec = z.infer<typeof ToolSetSpec>;

const ToolSetState = enumOf('STATE', ['ACTIVE', 'ARCHIVED']);

export const SkippedOperation = z.object({ operation: z.string(), reason: z.string() });
export type SkippedOperation = z.infer<typeof SkippedOperation>;

export const NeededCredential = z.object({
  scheme: z.string().optional().describe('A security scheme that some tool needs and that has no secret.'),
  type: z.string().optional().describe("The scheme's kind: bearer, basic or apiKey."),
  description: z.string().optional().describe("The document's own note on the scheme, such as a prefix that it wants."),
  secret: z.string().optional().describe('A secret that the set names and that neither it nor the workspace has.'),
});
export type NeededCredential = z.infer<typeof NeededCredential>;

export const SecretSource = z
  .object({
    name: z.string(),
    level: enumOf('LEVEL', ['USER', 'TOOL_SET', 'WORKSPACE']).optional().describe('Absent if no level has it.'),
    overridesWorkspace: z.boolean().describe('The workspace has a secret of this name, which this set does not use.'),
  })
  .meta({ id: 'SecretSource' });
export type SecretSource = z.infer<typeof SecretSource>;

const SignInStatus = z.object({
  type: z.string().describe("The kind of the set's auth."),
  isForOtherOrigins: z.boolean().describe('The set has moved since, so calls are refused until it is set again.'),
  needsOwnConnection: z.boolean().describe('Calls use a shared account, and none is connected.'),
});

export const ToolSet = z
  .object({
    metadata: Meta,
    spec: ToolSetSpec,
    info: z
      .object({
        toolCount: count,
        availableTools: count,
        omittedTools: count,
        agentCount: count,
        lastSync: timestamp.optional(),
        skippedOperations: z.array(SkippedOperation).optional(),
        warnings: z.array(z.string()).optional().describe('Mistakes that the last sync found, and that cost no tool.'),
        credentialsNeeded: z.array(NeededCredential).optional(),
        syncDeferred: z.string().optional().describe('Why the set is waiting to sync.'),
        syncError: z.string().optional().describe('Why the last sync failed, if it did.'),
        untrustedHosts: z.array(z.string()).optional().describe('Hosts that the set needs and may not reach.'),
        needsBaseUrl: z.boolean().optional().describe('Its document names no server, so no tool can be called.'),
        signIn: SignInStatus.optional(),
        secretSources: z
          .array(SecretSource)
          .optional()
          .describe('Where each secret that the set names or holds comes from, unless a user brings their own.'),
        challengeToken: z
          .string()
          .optional()
          .describe('What an MCP server gets in X-Cadenya-Challenge-Token. Needs tools:manage.'),
        createdBy,
      })
      .optional(),
    state: ToolSetState,
    clientToolsAgentId: z.string().optional(),
  })
  .meta({ id: 'ToolSet' });
export type ToolSet = z.infer<typeof ToolSet>;

const HttpConfig = z.strictObject({
  requestMethod: z.enum(['HTTP_METHOD_UNSPECIFIED', 'GET', 'POST', 'PUT', 'PATCH', 'DELETE']),
  path: line.max(4096).optional(),
  query: line.max(4096).optional(),
  headers: HeaderMap.optional(),
  requestBodyTemplate: liquidTemplate.optional(),
  requestBodyContentType: line.max(256).optional(),
});
export type HttpConfig = z.infer<typeof HttpConfig>;

const hint = z.boolean().optional();

export const McpAnnotations = z.object({
  title: z.string().optional(),
  readOnlyHint: hint,
  destructiveHint: hint,
  idempotentHint: hint,
  openWorldHint: hint,
});
export type McpAnnotations = z.infer<typeof McpAnnotations>;

const ScriptTool = z.strictObject({
  toolSetId: reference,
  name: line.min(1).max(200).describe("The tool's llmToolName."),
  as: line.min(1).max(64).optional().describe('What the script calls it, if not by its name.'),
  skipApproval: z.boolean().optional().describe("The script's calls of it do not ask, though its own policy would."),
});

export const ToolScript = z
  .strictObject({
    code: z
      .string()
      .min(1)
      .max(100_000)
      .describe('A TypeScript module whose default export is a function of the arguments and the tools.'),
    tools: z.array(ScriptTool).max(50).optional().describe('All that it may call. An agent need not have them.'),
  })
  .meta({ id: 'ToolScript' });
export type ToolScript = z.infer<typeof ToolScript>;

export const ToolConfig = oneOf({
  http: HttpConfig,
  mcp: z.strictObject({ annotations: McpAnnotations.optional() }),
  bare: z.strictObject({ alwaysSetResult: z.string().max(100_000).optional(), script: ToolScript.optional() }),
  openapi: z.strictObject({
    path: z.string().optional(),
    method: z.string().optional(),
    serverUrl: z.string().optional(),
  }),
}).meta({ id: 'ToolConfig' });
export type ToolConfig = z.infer<typeof ToolConfig>;

export const ToolSpec = z.strictObject({
  description: z.string().max(100_000).default(''),
  requiresApproval: z.boolean().default(false),
  parameters: jsonObject,
  config: ToolConfig,
  llmToolName: z.string().optional().describe('The name that models see. Made from the name unless it is given.'),
  tags: z.array(line.max(256)).max(100).optional(),
});
export type ToolSpec = z.infer<typeof ToolSpec>;

const ToolState = enumOf('STATE', ['AVAILABLE', 'OMITTED', 'ARCHIVED']);

export const Tool = z
  .object({
    metadata: Meta,
    spec: ToolSpec,
    info: z
      .object({
        toolSet: Meta.optional(),
        createdBy,
        signature: z.string(),
        overlays: z.array(z.string()).optional(),
        effectiveParameters: jsonObject.optional(),
        omittedBecause: z.string().optional().describe('Why the tool stays omitted until it is restored.'),
        filteredOut: z
          .boolean()
          .optional()
          .describe("The set's filters reject it, so a restore would last only until the next sync."),
      })
      .optional(),
    state: ToolState,
  })
  .meta({ id: 'Tool' });
export type Tool = z.infer<typeof Tool>;

const explained = z.array(z.object({ tool: z.string(), reason: z.string() }));

export const ToolChanges = z.object({
  added: z.array(z.string()),
  changed: z.array(z.string()),
  removed: z.array(z.string()),
  breaking: explained.describe('Changes that a call which worked before may not survive.'),
  withheld: explained.describe('Tools that the sync omitted, until they are restored, so as not to loosen a policy.'),
});
export type ToolChanges = z.infer<typeof ToolChanges>;

const ChangeCounts = z
  .object({ added: count, changed: count, removed: count, breaking: count, withheld: count })
  .describe('The full numbers, of which `changes` may list only the first.');

export const ToolSetEvent = z
  .object({
    metadata: OpMeta,
    toolSetId: z.string(),
    info: z.object({ toolSet: Meta.optional(), createdBy }).optional(),
    event: oneOf({
      syncStarted: z.object({ message: z.string() }),
      syncCompleted: z.object({
        toolsSynced: count,
        message: z.string(),
        changes: ToolChanges.optional(),
        counts: ChangeCounts.optional(),
        details: explained.optional().describe('What differs in each changed tool.'),
      }),
      syncFailed: z.object({ error: z.boolean(), message: z.string(), errorType: z.string() }),
    }),
  })
  .meta({ id: 'ToolSetEvent' });
export type ToolSetEvent = z.infer<typeof ToolSetEvent>;

const ToolSetUsage = z
  .object({ agent: Meta, agentVariation: Meta, model: Meta.optional(), assignedAt: timestamp })
  .meta({ id: 'ToolSetUsage' });

const sets = resourceRoutes({
  path: `${WORKSPACE}/tool_sets`,
  noun: 'a tool set',
  plural: 'tool sets',
  read: 'tools:read',
  manage: 'tools:manage',
  resource: ToolSet,
  spec: ToolSetSpec,
  filters: { ...standardFilters, state: ToolSetState.optional() },
});

const tools = resourceRoutes({
  path: `${WORKSPACE}/tool_sets/{toolSetId}/tools`,
  noun: 'a tool',
  plural: "a tool set's tools",
  read: 'tools:read',
  manage: 'tools:manage',
  resource: Tool,
  spec: ToolSpec,
  filters: {
    ...standardFilters,
    requiresApproval: flag,
    names: repeated(line),
    states: repeated(ToolState),
    overlays: repeated(line),
  },
});

const searchTools = {
  ...tools.crud.list,
  path: `${WORKSPACE}/tool_sets/{toolSetId}/tools:search` as const,
  summary: "Search a tool set's tools, ranked as a model's search is",
  query: z.strictObject({
    query: z.string().trim().min(1).max(1000).describe('What you want to do, in plain words.'),
    limit: standardFilters.limit,
    includeInfo: flag,
  }),
  response: z.object({ items: z.array(Tool) }),
};

const secrets = resourceRoutes({
  path: `${WORKSPACE}/tool_sets/{toolSetId}/secrets`,
  noun: "a tool set's secret",
  plural: "a tool set's secrets",
  read: 'tools:read',
  manage: 'tools:manage',
  resource: Secret,
  spec: SecretSpec,
  filters: standardFilters,
});

const RULES = `${WORKSPACE}/tool_sets/{toolSetId}/rules` as const;
const reading = { method: 'GET', scope: 'tools:read' } as const;
const { limit, cursor, sortOrder } = paging;

export const toolSetRoutes = {
  ...sets.crud,
  archive: sets.verb('archive', 'Archive a tool set'),
  unarchive: sets.verb('unarchive', 'Unarchive a tool set'),
  sync: sets.verb('sync', 'Sync a tool set now'),
  listEvents: route({
    ...reading,
    path: `${WORKSPACE}/tool_sets/{id}/events`,
    summary: "List a tool set's sync events",
    query: z.strictObject(paging),
    response: pageOf(ToolSetEvent),
  }),
  retrieveOpenApiSpec: route({
    ...reading,
    path: `${WORKSPACE}/tool_sets/{id}/openapi_spec`,
    summary: 'Get the OpenAPI document that a tool set consumed',
    response: z.object({ spec: z.string() }),
  }),
  listUsage: route({
    ...reading,
    path: `${WORKSPACE}/tool_sets/{id}/usage`,
    summary: 'List the variations that hold a tool set',
    query: z.strictObject({ limit, cursor, sortOrder, toolId: reference.optional() }),
    response: pageOf(ToolSetUsage),
  }),
  search: route({
    ...reading,
    path: `${WORKSPACE}/search/tools_or_tool_sets`,
    summary: 'Find tools, tool sets and agents by name',
    query: z.strictObject({ query: line.min(1).max(200) }),
    response: z.object({ tools: z.array(Tool), toolSets: z.array(ToolSet), agents: z.array(Agent) }),
  }),
  tools: {
    ...tools.crud,
    omit: tools.verb('omit', 'Omit a tool'),
    restore: tools.verb('restore', 'Restore an omitted tool'),
    search: searchTools,
  },
  secrets: secrets.crud,
  rules: {
    list: route({ ...reading, path: RULES, summary: 'Not supported: use overlays' }),
    create: route({ method: 'POST', scope: 'tools:manage', path: RULES, summary: 'Not supported: use overlays' }),
  },
};
