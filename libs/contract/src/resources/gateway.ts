import { z } from 'zod';
import { Ref, line, pageOf, pagePosition, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf, timestamp } from '../wire';
import { oauthScope, oauthScopes, webUrl } from './oauth';
import { partyFilters } from './tenants';

const origin = z
  .string()
  .max(2048)
  .refine((text) => URL.parse(text)?.origin === text, 'must be an origin with no path, such as https://example.com');
const claim = line.min(1).max(200);

export const McpIssuer = z
  .strictObject({
    issuer: webUrl,
    jwksUri: webUrl.optional().describe("By default, the one in the issuer's metadata."),
    toolSetIds: z.array(reference).max(200).default([]).describe('The tool sets whose addresses take its tokens.'),
    agentIds: z.array(reference).max(200).default([]).describe('The agents whose addresses take its tokens.'),
    audiences: z
      .array(claim)
      .max(20)
      .default([])
      .describe("Taken beside an address's own URL, at every listed address."),
    requiredScopes: oauthScopes.default([]),
    approveScope: oauthScope.optional().describe('Lets a token approve any call, and not only those left to visitors.'),
    subjectClaim: claim.default('sub'),
    tenantClaim: claim.optional().describe('Without it, every subject belongs to the tenant `default`.'),
    pinnedClaims: z.record(claim, claim).default({}).describe('Pinned parameters, each with the claim that fills it.'),
  })
  .meta({ id: 'McpIssuer' });
export type McpIssuer = z.infer<typeof McpIssuer>;

export const McpSettings = z
  .strictObject({
    allowedOrigins: z.array(origin).max(32).default([]).describe('The web pages that may call the MCP addresses.'),
    oauth: McpIssuer.optional(),
  })
  .meta({ id: 'McpSettings' });
export type McpSettings = z.infer<typeof McpSettings>;

const McpOutcome = enumOf('OUTCOME', ['RESULT', 'ERROR', 'UNKNOWN', 'REFUSED']);

export const McpCall = z
  .object({
    id: z.string(),
    addressId: z.string().describe('The tool set or agent whose address was called.'),
    tool: Ref,
    callerId: z.string().describe("An API key's profile, a widget session, or the subject of an OAuth token."),
    subjectId: z.string().optional(),
    outcome: McpOutcome,
    approved: z.boolean(),
    durationMs: count,
    createdAt: timestamp,
  })
  .meta({ id: 'McpCall' });
export type McpCall = z.infer<typeof McpCall>;

const SETTINGS = `${WORKSPACE}/mcp_settings` as const;

export const gatewayRoutes = {
  mcpSettings: {
    retrieve: route({
      method: 'GET',
      path: SETTINGS,
      summary: "Get the settings of the workspace's MCP addresses",
      scope: 'tools:read',
      response: McpSettings,
    }),
    set: route({
      method: 'PUT',
      path: SETTINGS,
      summary: "Replace the settings of the workspace's MCP addresses",
      scope: 'tools:manage',
      body: McpSettings,
      response: McpSettings,
    }),
  },
  mcpCalls: {
    list: route({
      method: 'GET',
      path: `${WORKSPACE}/mcp_calls`,
      summary: 'List the tool calls made over MCP',
      scope: 'tools:read',
      query: z.strictObject({
        ...pagePosition,
        ...partyFilters,
        toolSetId: reference.optional(),
        agentId: reference.optional(),
        outcome: McpOutcome.optional(),
      }),
      response: pageOf(McpCall),
    }),
  },
};
