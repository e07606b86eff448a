import { z } from 'zod';
import { Meta, Ref, createBody, createdBy, line, pageOf, paging, reference, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes, route } from '../route';
import { count, duration, durationBetween, enumOf, jsonObject, oneOf, secondsOf } from '../wire';
import { Compaction } from './compaction';
import { Feedback, FeedbackQuery } from './feedback';
import { retrieveTraffic, rollOutFields, rollOutRoutes } from './roll-out';
import { scheduleRoutes } from './schedules';
import { DeliveryStatus, EventType, WebhookDelivery } from './webhooks';

export { Compaction, Feedback, WebhookDelivery };

const SelectionMode = enumOf('VARIATION_SELECTION_MODE', ['RANDOM', 'WEIGHTED']);
const AgentState = enumOf('STATE', ['DRAFT', 'PUBLISHED', 'ARCHIVED']);

export const AgentSpec = z
  .strictObject({
    description: z.string().max(4000).optional(),
    variationSelectionMode: SelectionMode.optional(),
    systemPromptDataSchema: jsonObject.optional(),
    webhookEventsUrl: line.max(2000).optional().describe('Each stored event of a new objective is posted here.'),
    outputDefinition: jsonObject.optional().describe('The JSON Schema of the object that ends an objective.'),
    enableEpisodicMemory: z.boolean().optional(),
    alwaysIncludeSubjectMemories: z.boolean().optional(),
    episodicMemoryTtl: duration.optional().describe('How long a memory lasts. 0s is for ever.'),
  })
  .meta({ id: 'AgentSpec' });
export type AgentSpec = z.infer<typeof AgentSpec>;

export const Agent = z
  .object({
    metadata: Meta,
    spec: AgentSpec,
    info: z.object({ variationCount: count, createdBy }),
    state: AgentState,
  })
  .meta({ id: 'Agent' });
export type Agent = z.infer<typeof Agent>;

export const ModelConfig = z
  .strictObject({
    modelId: line.max(200).optional().describe('A `model_` id, or `<key external id>.<model external id>`.'),
    temperature: z.number().min(0).max(1).optional(),
    topP: z.number().min(0).max(1).optional(),
    topK: count.optional(),
    maxOutputTokens: count.optional(),
    stopSequences: z.array(z.string().min(1).max(200)).max(100).optional(),
    reasoningEffort: enumOf('REASONING_EFFORT', ['NONE', 'LOW', 'MEDIUM', 'HIGH']).optional(),
    cachingEnabled: z.boolean().optional(),
    streamingEnabled: z.boolean().optional(),
  })
  .meta({ id: 'ModelConfig' });
export type ModelConfig = z.infer<typeof ModelConfig>;

export const Assignment = oneOf({
  toolId: reference,
  toolSetId: reference,
  subAgentId: reference,
  agentPoolId: reference,
}).meta({ id: 'Assignment' });
export type Assignment = z.infer<typeof Assignment>;

const THIRTY_DAYS = 2_592_000;

const Constraints = z
  .strictObject({
    maxToolCalls: count.optional().describe('For the whole objective. 0 is no limit.'),
    maxCostCents: z.number().min(0).optional().describe('For the objective and its sub-agents. 0 is no limit.'),
    maxSubObjectives: count.optional().describe('At any depth under the objective. 0 is no limit.'),
    inactivityTimeout: duration
      .refine((text) => secondsOf(text) === 0 || (secondsOf(text) >= 60 && secondsOf(text) <= THIRTY_DAYS), {
        error: `must be between 60s and ${THIRTY_DAYS}s, or 0s for no limit`,
      })
      .optional(),
    approvalTimeout: durationBetween(1, THIRTY_DAYS).optional(),
  })
  .meta({ id: 'Constraints' });

const LayerAssignment = z.strictObject({ memoryLayerId: reference, position: count.optional() });

const template = z.string().max(500_000);

export const VariationSpec = z
  .strictObject({
    description: z.string().max(4000).optional(),
    systemPromptTemplate: template.optional(),
    firstUserMessageTemplate: template.optional(),
    modelConfig: ModelConfig.optional(),
    assignments: z.array(Assignment).max(500).optional(),
    constraints: Constraints.optional(),
    progressiveDiscovery: z
      .strictObject({
        maxTools: z.int().min(0).max(100).optional(),
        hints: z.array(z.string().max(2000)).max(50).optional(),
      })
      .optional(),
    codeMode: z.boolean().optional(),
    compactionConfig: Compaction.optional(),
    memoryLayerAssignments: z.array(LayerAssignment).max(100).optional(),
    ...rollOutFields,
  })
  .meta({ id: 'VariationSpec' });
export type VariationSpec = z.infer<typeof VariationSpec>;

export const Variation = z
  .object({
    metadata: Meta,
    spec: VariationSpec,
    info: z.object({
      toolCount: count,
      toolSetCount: count,
      subAgentCount: count,
      agentPoolCount: count,
      memoryLayerCount: count,
      effectiveToolCount: count,
      feedbackCount: count,
      score: z.number(),
      model: Meta.optional(),
      assignmentMetadata: z.record(z.string(), Ref),
      createdBy,
    }),
  })
  .meta({ id: 'Variation' });
export type Variation = z.infer<typeof Variation>;

const scopes = { read: 'agents:read', manage: 'agents:manage' } as const;

const agents = resourceRoutes({
  path: `${WORKSPACE}/agents`,
  noun: 'an agent',
  plural: 'agents',
  ...scopes,
  resource: Agent,
  spec: AgentSpec,
  filters: { ...standardFilters, state: AgentState.optional(), variationSelectionMode: SelectionMode.optional() },
});

const variations = resourceRoutes({
  path: `${WORKSPACE}/agents/{agentId}/variations`,
  noun: 'a variation',
  plural: "an agent's variations",
  ...scopes,
  resource: Variation,
  spec: VariationSpec,
  filters: paging,
});

export const agentRoutes = {
  ...agents.crud,
  create: {
    ...agents.crud.create,
    body: createBody(AgentSpec.default({})).extend({ defaultVariation: createBody(VariationSpec).optional() }),
  },
  publish: agents.verb('publish', 'Publish an agent, so that it can run'),
  unpublish: agents.verb('unpublish', 'Make an agent a draft again'),
  archive: agents.verb('archive', 'Archive an agent'),
  unarchive: agents.verb('unarchive', 'Unarchive an agent, as a draft'),
  retrieveReach: route({
    method: 'GET',
    path: `${WORKSPACE}/agents/{id}/reach`,
    summary: 'Get the tool sets that an agent can call, through any live variation or sub-agent',
    scope: scopes.read,
    query: z.strictObject({ variationId: reference.optional().describe('A draft that counts too.') }),
    response: z.object({
      toolSetIds: z.array(z.string()),
      pinnedParameters: z.array(z.string()).describe('The pins that their overlays and templates name.'),
    }),
  }),
  retrieveTraffic,
  listFeedback: route({
    method: 'GET',
    path: `${WORKSPACE}/agents/{id}/feedback`,
    summary: "List the feedback on an agent's objectives",
    scope: scopes.read,
    query: FeedbackQuery,
    response: pageOf(Feedback),
  }),
  listWebhookDeliveries: route({
    method: 'GET',
    path: `${WORKSPACE}/agents/{id}/webhook_deliveries`,
    summary: "List an agent's webhook deliveries",
    scope: scopes.read,
    query: z.strictObject({
      ...paging,
      objectiveId: reference.optional(),
      eventType: EventType.optional(),
      status: DeliveryStatus.optional(),
    }),
    response: pageOf(WebhookDelivery),
  }),
  retrieveWebhookDelivery: route({
    method: 'GET',
    path: `${WORKSPACE}/agents/{agentId}/webhook_deliveries/{id}`,
    summary: 'Get a webhook delivery, with its payload. It needs objectives:read too',
    scope: scopes.read,
    response: WebhookDelivery.extend({ payload: jsonObject }),
  }),
  resendWebhookDelivery: route({
    method: 'POST',
    path: `${WORKSPACE}/agents/{agentId}/webhook_deliveries/{id}:resend`,
    summary: 'Send a webhook delivery again now, under the same id. It needs objectives:read too',
    scope: scopes.manage,
    response: WebhookDelivery,
  }),
  variations: {
    ...variations.crud,
    ...rollOutRoutes,
    addAssignment: {
      ...variations.verb('addAssignment', 'Give a variation a tool, a tool set, a sub-agent or a pool'),
      body: Assignment,
    },
    removeAssignment: { ...variations.verb('removeAssignment', 'Take an assignment away'), body: Assignment },
    addMemoryLayer: { ...variations.verb('addMemoryLayer', 'Give a variation a memory layer'), body: LayerAssignment },
    updateMemoryLayer: {
      ...variations.verb('updateMemoryLayer', 'Move a memory layer to another position'),
      body: LayerAssignment.required(),
    },
    removeMemoryLayer: {
      ...variations.verb('removeMemoryLayer', 'Take a memory layer away'),
      body: LayerAssignment.omit({ position: true }),
    },
  },
  schedules: scheduleRoutes,
};
