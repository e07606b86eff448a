import { z } from 'zod';
import { Ref, pageOf, paging, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf, stringMap, timestamp } from '../wire';
import { ApprovalReason, grantable } from './events';
import { sentFiles } from './files';
import { Curation, Overlay } from './tool-policy';

export const days = z.coerce.number().int().min(1).max(30).default(7);

const Latency = z.object({ medianMs: count, p95Ms: count }).describe('Within 5%.').meta({ id: 'Latency' });

export const StatisticsBucket = z
  .object({
    startsAt: timestamp,
    objectives: count.describe('Those that started in this hour or day.'),
    sampled: count.describe('How many of them were looked at for errors, which is all.'),
    sampledWithErrors: count.describe('Those of them that have had a failed tool call, a warning or an error.'),
    turns: count.describe('Those that ended in this hour or day. The figures below are also of what happened in it.'),
    failedTurns: count,
    modelCalls: count.describe('Those that gave a reply.'),
    tokens: z.number(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    costCents: z.number().describe('Of the tokens whose price is known.'),
    unpricedTokens: z.number().optional().describe('Those of models with no price, whose cost is unknown.'),
    toolCalls: count.describe('Those that ended, denied ones included.'),
    toolErrors: count,
    modelLatency: Latency.optional(),
    toolLatency: Latency.optional(),
  })
  .meta({ id: 'StatisticsBucket' });
export type StatisticsBucket = z.infer<typeof StatisticsBucket>;

const request = { method: z.string(), url: z.string() };

export const PendingApproval = z
  .object({
    objectiveId: z.string(),
    toolCallId: z.string(),
    agent: Ref,
    llmToolName: z.string(),
    argumentsJson: z.string().describe('As text, so that no client rounds a number.'),
    request: z.object(request).optional(),
    files: sentFiles,
    reason: ApprovalReason.optional(),
    grantable,
    lastUserMessage: z.string().describe('Its first 500 characters, and `…` if it has more.'),
    queuedMessages: z
      .array(z.string())
      .optional()
      .describe('What the user has written since, which the model has not read. Each is cut in the same way.'),
    rootObjectiveId: z.string().optional().describe("For a sub-agent's call, the objective that the user talks to."),
    subject: z.string().optional(),
    requestedAt: timestamp,
    expiresAt: timestamp,
  })
  .meta({ id: 'PendingApproval' });
export type PendingApproval = z.infer<typeof PendingApproval>;

export const PreviewedTool = z
  .object({
    id: z.string(),
    name: z.string(),
    summary: z.string().describe('The start of its description.'),
    method: z.string(),
    offered: z.boolean(),
    requiresApproval: z.boolean(),
    overlays: z.array(z.string()),
    confinedBy: z.array(z.string()).optional().describe('The pins whose value is in each of its requests.'),
    checkedBy: z
      .array(z.string())
      .optional()
      .describe('The pins that hold only if the model gives a nested parameter.'),
    tokens: count.describe('An estimate, at four characters a token.'),
  })
  .meta({ id: 'PreviewedTool' });
export type PreviewedTool = z.infer<typeof PreviewedTool>;

export const ToolTrial = z
  .object({
    outcome: enumOf('OUTCOME', ['RESULT', 'ERROR', 'UNKNOWN', 'NEEDS_APPROVAL']),
    request: z.object({ ...request, headers: stringMap, body: z.string().optional() }).describe('Secrets are names.'),
    text: z.string().optional().describe('What a model would be given.'),
    durationMs: count.optional(),
    seal: z.string().optional().describe('Send it back as `approvedSeal` to send exactly this request, once.'),
    reason: ApprovalReason.optional(),
  })
  .meta({ id: 'ToolTrial' });
export type ToolTrial = z.infer<typeof ToolTrial>;

export const ModelRequest = z
  .object({
    model: z.string().describe("The provider's own id."),
    settingsJson: z.string(),
    system: z.string(),
    toolsJson: z.string().describe('As text, so that no client rounds a number.'),
    messagesJson: z.string(),
  })
  .meta({ id: 'ModelRequest' });
export type ModelRequest = z.infer<typeof ModelRequest>;

export const insightRoutes = {
  retrieveStatistics: route({
    method: 'GET',
    path: `${WORKSPACE}/statistics`,
    summary: 'Get volume, errors, latency and cost over time',
    scope: 'objectives:read',
    query: z.strictObject({
      days: days.describe('One day comes by the hour, more by the UTC day.'),
      agentId: reference.optional(),
      variationId: reference.optional().describe('It needs `agentId`.'),
      toolId: z
        .string()
        .regex(/^tool_\w{26}$/, 'must be the id of a tool')
        .optional()
        .describe('Only calls are counted for a tool.'),
      tenantId: reference.optional(),
      subjectId: reference.optional(),
    }),
    response: z.object({ buckets: z.array(StatisticsBucket) }),
  }),
  retrieveAttention: route({
    method: 'GET',
    path: `${WORKSPACE}/attention`,
    summary: 'Count what waits for a person',
    scope: 'objectives:read',
    response: z.object({
      pendingApprovals: count.describe('Tool calls.'),
      failed: count.describe('Objectives with this outcome that need attention.'),
      outcomeUnknown: count.describe('Objectives with this outcome.'),
    }),
  }),
  listApprovals: route({
    method: 'GET',
    path: `${WORKSPACE}/approvals`,
    summary: 'List the tool calls that wait for approval',
    scope: 'objectives:read',
    query: z.strictObject({ limit: paging.limit.describe('Counts objectives, not calls.'), cursor: paging.cursor }),
    response: pageOf(PendingApproval),
  }),
  retrieveCosts: route({
    method: 'GET',
    path: `${WORKSPACE}/objectives/{id}/costs`,
    summary: "Get the cost of each of an objective's model calls",
    scope: 'objectives:read',
    response: z.object({
      centsByEvent: z.record(z.string(), z.number()),
      unpricedEvents: z
        .array(z.string())
        .optional()
        .describe('Those whose model had no price, so that their cost is unknown.'),
    }),
  }),
  retrieveModelRequests: route({
    method: 'GET',
    path: `${WORKSPACE}/objectives/{objectiveId}/events/{id}/model_requests`,
    summary: 'Get what a model was asked, for a reply, a compaction or the notice that one failed',
    scope: 'objectives:read',
    response: z.object({ requests: z.array(ModelRequest) }),
  }),
  previewToolSet: route({
    method: 'POST',
    path: `${WORKSPACE}/tool_sets/{id}:preview`,
    summary: 'See what a model would be offered under a policy, without saving it',
    scope: 'tools:read',
    body: z.strictObject({
      policy: Curation.extend({ overlays: z.array(Overlay).max(200).optional() })
        .optional()
        .describe("In place of the set's own."),
      toolId: reference.optional().describe('A tool to show in full.'),
      pins: z
        .array(z.string().min(1).max(256))
        .max(20)
        .optional()
        .describe('More names of pins to judge the tools by.'),
    }),
    response: z.object({
      tools: z.array(PreviewedTool),
      pins: z
        .array(z.string())
        .describe('Those asked for, those that the policy names, and those that objectives have set.'),
      parameters: z.array(z.string()).describe("The offered tools' commonest parameters, as an overlay's paths."),
      definitionJson: z.string().optional().describe('The tool of `toolId`, as a model gets it.'),
    }),
  }),
  tryTool: route({
    method: 'POST',
    path: `${WORKSPACE}/tool_sets/{toolSetId}/tools/{id}:try`,
    summary: 'Call a tool once, with no model. It also needs objectives:manage',
    scope: 'tools:manage',
    body: z.strictObject({
      argumentsJson: z.string().max(262_144).default('{}'),
      pinnedParameters: stringMap.optional(),
      secrets: stringMap.optional().describe("An end user's own secrets, for this call alone."),
      approvedSeal: z.string().max(100).optional(),
    }),
    response: ToolTrial,
  }),
};
