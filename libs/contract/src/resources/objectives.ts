import { z } from 'zod';
import {
  Meta,
  OpMeta,
  OpMetaInput,
  Profile,
  Ref,
  createdBy,
  flag,
  line,
  pageOf,
  pagePosition,
  paging,
  reference,
} from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf, jsonObject, oneOf, stringMap, timestamp } from '../wire';
import { Agent, Variation } from './agents';
import { Compaction, WindowData } from './compaction';
import { Callable, ObjectiveEvent, ObjectiveState, ToolResult, grantedByToolCallId } from './events';
import { CreateFeedback, Feedback } from './feedback';
import { Attachments, attachedFiles, fileRoutes, sentFiles } from './files';
import { MEMORY_LAYER_LIMIT, MemoryRef } from './memory';
import { ObjectiveFilters, ObjectiveOutcome } from './objective-filters';
import { Schedule } from './schedules';
import { SecretValues } from './secrets';
import { Assertion, PartyRef } from './tenants';
import { Tool } from './tool-sets';

const message = z.string().max(1_000_000);

const ClientTool = z
  .strictObject({
    name: z
      .string()
      .regex(/^(?!_)[\w-]{1,64}(?<!_)$/, 'must be 1 to 64 letters, digits, "-" or "_", with no "_" at either end'),
    description: z.string().max(10_000).optional(),
    parameters: jsonObject.optional(),
    requiresApproval: z.boolean().optional(),
  })
  .meta({ id: 'ClientTool' });
export type ClientTool = z.infer<typeof ClientTool>;

const ClientTools = z.strictObject({ definitions: z.array(ClientTool).max(128).default([]) });

export const CreateObjective = z.strictObject({
  agentId: reference,
  variationId: line.max(200).optional(),
  firstUserMessage: message.optional(),
  attachments: Attachments,
  metadata: OpMetaInput.optional(),
  systemPromptData: jsonObject.optional(),
  firstUserMessageData: jsonObject.optional(),
  secrets: SecretValues.optional(),
  pinnedParameters: z
    .record(line.min(1).max(128), z.string().max(4096))
    .refine((pins) => Object.keys(pins).length <= 64, 'at most 64 parameters can be pinned')
    .optional(),
  memoryCascade: z.array(MemoryRef).max(MEMORY_LAYER_LIMIT).optional(),
  episodicMemory: z.strictObject({ key: line.max(256).optional() }).optional(),
  tenant: Assertion.optional(),
  subject: Assertion.optional(),
  clientTools: ClientTools.optional(),
});
export type CreateObjective = z.infer<typeof CreateObjective>;

export const Objective = z
  .object({
    metadata: OpMeta,
    state: ObjectiveState,
    stateMessage: z.string(),
    systemPrompt: z.string(),
    firstUserMessage: z.string(),
    parentObjectiveId: z.string(),
    configSnapshot: z.object({ agent: Agent, agentVariation: Variation, agentSchedule: Schedule.optional() }),
    secrets: z.array(z.object({ name: z.string() })),
    pinnedParameters: stringMap,
    memoryCascade: z.array(MemoryRef),
    episodicMemory: z
      .object({ key: z.string(), memoryLayerId: z.string(), includedMemoryLayerIds: z.array(z.string()).optional() })
      .optional(),
    systemPromptData: jsonObject.optional(),
    firstUserMessageData: jsonObject.optional(),
    output: jsonObject.optional(),
    info: z
      .object({
        totalEvents: count,
        totalToolCalls: count,
        totalInputTokens: z.int(),
        totalOutputTokens: z.int(),
        totalCostCents: z.number().describe('Of the model calls whose price is known.'),
        costUnknown: z.boolean().optional().describe('True if its cost leaves out a model call that had no price.'),
        totalContextWindows: count,
        totalIterations: count,
        currentContextWindowId: z.string(),
        outcome: ObjectiveOutcome.optional(),
        needsAttention: z.boolean().optional().describe('As in the filter of that name.'),
        calledTools: z.array(z.string()).optional().describe('The `llmToolName` of each tool that it has called.'),
        lastTurn: enumOf('TURN_OUTCOME', ['COMPLETED', 'STOPPED', 'INTERRUPTED', 'CANCELLED', 'FAILED'])
          .optional()
          .describe('Absent while a turn is under way. A `STOPPED` turn gave no answer, but the objective can go on.'),
        pendingApprovals: count.optional().describe("Its own calls that wait. A sub-agent's are counted there."),
        unknownWrites: count.optional().describe('Writes that may have taken effect, and have not been settled.'),
        agent: Meta,
        agentVariation: Meta,
        effectiveMemoryCascade: z.array(MemoryRef),
        tenant: PartyRef.optional(),
        subject: PartyRef.optional(),
        widget: Ref.optional(),
        createdBy,
      })
      .optional(),
  })
  .meta({ id: 'Objective' });
export type Objective = z.infer<typeof Objective>;

export const ResolvedSecret = z.object({
  key: z.string(),
  source: enumOf('RESOLVED_SECRET_SOURCE', ['WORKSPACE', 'TOOLSET', 'OBJECTIVE']),
});
export type ResolvedSecret = z.infer<typeof ResolvedSecret>;

export const ToolCall = z
  .object({
    metadata: OpMeta,
    parentToolCallId: z.string().optional().describe('The call of a built-in tool or a sub-agent that made this one.'),
    status: enumOf('TOOL_CALL_STATUS', ['AUTO_APPROVED', 'WAITING_FOR_APPROVAL', 'APPROVED', 'DENIED']),
    executionStatus: enumOf('TOOL_CALL_EXECUTION_STATUS', [
      'PENDING',
      'RUNNING',
      'WAITING_FOR_CONTENT',
      'COMPLETED',
      'ERRORED',
      'INTERRUPTED',
    ]),
    grantedByToolCallId,
    outcomeUnknown: z
      .boolean()
      .optional()
      .describe('Its write may have taken effect, and neither a repeat nor a dismissal has settled that.'),
    tookEffect: z.boolean().optional().describe('Its outcome was unknown, and someone has found that it took effect.'),
    data: z.object({
      callable: Callable.optional().describe('Absent when the model named a tool that does not exist.'),
      arguments: jsonObject,
      files: sentFiles,
      memo: z.string().optional(),
      statusChangedBy: Profile.optional(),
      decidedByVisitor: z
        .boolean()
        .optional()
        .describe("A widget's visitor decided, and `statusChangedBy` only made their session."),
      resolvedSecrets: z.array(ResolvedSecret),
    }),
    info: z.object({ objective: OpMeta, tool: Ref.optional(), toolSet: Ref.optional(), createdBy }).optional(),
  })
  .meta({ id: 'ToolCall' });
export type ToolCall = z.infer<typeof ToolCall>;

const CALLS_A_DECISION = 1000;

const toolCallIds = z
  .array(reference)
  .min(1)
  .max(CALLS_A_DECISION)
  .describe('The calls that were shown to whoever decides. No other call is decided.');

const BatchDecision = z
  .object({
    decided: z.array(z.string()).describe('The ids of the calls that this request decided.'),
    late: z
      .array(z.object({ toolCallId: z.string(), reason: z.string(), message: z.string() }))
      .describe('The calls that no longer waited, each with the `TOOL_CALL_…` reason that says what became of it.'),
    grantedTools: z.array(z.string()).describe('The tools that this request granted.'),
  })
  .meta({ id: 'BatchDecision' });
export type BatchDecision = z.infer<typeof BatchDecision>;

const media = (kind: string) =>
  z.strictObject({
    data: z.base64().min(1).max(7_000_000),
    mimeType: z.string().regex(new RegExp(`^${kind}/[\\w.+-]{1,100}$`), `must be a type that starts with ${kind}/`),
  });

const ToolContent = z
  .array(oneOf({ text: z.strictObject({ text: message }), image: media('image'), audio: media('audio') }))
  .max(32);

const QueuedActionData = oneOf({
  userMessage: z.object({ content: z.string(), files: attachedFiles }),
  compaction: z.object({ compactionConfig: Compaction.optional() }),
});
export type QueuedActionData = z.infer<typeof QueuedActionData>;

export const QueuedAction = z
  .object({
    metadata: OpMeta,
    objectiveId: z.string(),
    objectiveEventId: z.string().optional(),
    state: enumOf('STATE', ['QUEUED', 'SENT', 'REMOVED', 'DISCARDED']),
    sentAt: timestamp.optional(),
    data: QueuedActionData,
  })
  .meta({ id: 'QueuedAction' });
export type QueuedAction = z.infer<typeof QueuedAction>;

const ContextWindow = z
  .object({ metadata: OpMeta, data: WindowData, info: z.object({ objective: OpMeta, createdBy }).optional() })
  .meta({ id: 'ContextWindow' });

const Diagnostics = z
  .object({
    inputTokens: count,
    cachedInputTokens: count,
    contextLengths: z.object({
      systemPrompt: count,
      skillsMemory: count,
      episodicMemory: count,
      availableTools: count,
      toolDefinitions: count,
      userMessages: count,
      assistantMessages: count,
      toolResults: count,
    }),
  })
  .meta({ id: 'Diagnostics' });

export const ObjectiveFrame = oneOf({ objective: Objective, event: ObjectiveEvent }).meta({ id: 'ObjectiveFrame' });
export type ObjectiveFrame = z.infer<typeof ObjectiveFrame>;

const ALL = `${WORKSPACE}/objectives`;
const ONE = `${ALL}/{id}`;
const CALL = `${ALL}/{objectiveId}/tool_calls/{id}`;
const read = { method: 'GET', scope: 'objectives:read' } as const;
const write = { method: 'POST', scope: 'objectives:manage' } as const;
const decide = { method: 'POST', scope: 'objectives:approve' } as const;
const freshSecrets = SecretValues.optional().describe("Replaces the objective's secrets of these names.");
const memo = z.string().max(10_000).optional();

export const objectiveRoutes = {
  list: route({
    ...read,
    path: ALL,
    summary: 'List objectives',
    query: ObjectiveFilters,
    response: pageOf(Objective),
  }),
  create: route({
    ...write,
    path: ALL,
    summary: 'Start an objective',
    idempotent: true,
    body: CreateObjective,
    response: Objective,
  }),
  createAndStream: route({
    ...write,
    path: `${ALL}:stream`,
    summary: 'Start an objective, or attach to the one with this external id, and stream its turn',
    body: CreateObjective.extend({ includeDeltas: z.boolean().optional() }),
    response: ObjectiveFrame,
    stream: true,
  }),
  retrieve: route({ ...read, path: ONE, summary: 'Get an objective', response: Objective }),
  continue: route({
    ...write,
    path: `${ONE}:continue`,
    summary: 'Send the next user message',
    idempotent: true,
    body: z.strictObject({
      message: message.describe('May be empty if there are attachments.'),
      attachments: Attachments,
      enqueue: z.boolean().optional(),
      secrets: freshSecrets,
    }),
    response: oneOf({ event: ObjectiveEvent, queuedAction: QueuedAction }),
  }),
  retry: route({
    ...write,
    path: `${ONE}:retry`,
    summary: 'Run a failed turn again from where it stopped, with no new message',
    body: z.strictObject({
      lastEventId: reference
        .optional()
        .describe('The latest event that the caller has seen. If a turn has begun since, nothing is done.'),
      secrets: freshSecrets,
    }),
    response: Objective,
  }),
  dismissFailure: route({
    ...write,
    path: `${ONE}:dismissFailure`,
    summary: 'Leave a failed turn as it is, so that it no longer needs attention',
    body: z.strictObject({}),
    response: Objective,
  }),
  interrupt: route({
    ...write,
    path: `${ONE}:interrupt`,
    summary: 'Stop the turn, and keep the conversation',
    body: z.strictObject({}),
    response: ObjectiveEvent,
  }),
  cancel: route({
    ...write,
    path: `${ONE}:cancel`,
    summary: 'End an objective',
    body: z.strictObject({ reason: z.string().max(10_000).optional() }),
    response: Objective,
  }),
  compact: route({
    ...write,
    path: `${ONE}:compact`,
    summary: 'Compact the conversation before the next model call',
    body: z.strictObject({ compactionConfig: Compaction.optional() }),
    response: QueuedAction,
  }),
  setSecrets: route({
    ...write,
    path: `${ONE}:setSecrets`,
    summary: "Add or replace an objective's secrets",
    body: z.strictObject({ secrets: SecretValues }),
    response: Objective,
  }),
  listQueuedActions: route({
    ...read,
    path: `${ONE}/queued_actions`,
    summary: "List an objective's queued actions, oldest first",
    query: z.strictObject({ ...paging, state: QueuedAction.shape.state.optional() }),
    response: pageOf(QueuedAction),
  }),
  removeQueuedAction: route({
    ...write,
    path: `${ALL}/{objectiveId}/queued_actions/{id}:remove`,
    summary: 'Take back an action that still waits',
    body: z.strictObject({}),
    response: QueuedAction,
  }),
  listTools: route({
    ...read,
    path: `${ONE}/tools`,
    summary: 'List the tools that an objective started with',
    query: z.strictObject(pagePosition),
    response: pageOf(z.object({ metadata: Ref, snapshot: Tool })),
  }),
  listContextWindows: route({
    ...read,
    path: `${ONE}/context_windows`,
    summary: "List an objective's latest five context windows",
    query: z.strictObject(paging),
    response: pageOf(ContextWindow),
  }),
  retrieveDiagnostics: route({
    ...read,
    path: `${ONE}/diagnostics`,
    summary: 'See what filled the context of the latest model call',
    response: z.object({ diagnostics: Diagnostics }),
  }),
  listFeedback: route({
    ...read,
    path: `${ONE}/feedback`,
    summary: 'List the feedback on an objective',
    query: z.strictObject(paging),
    response: pageOf(Feedback),
  }),
  createFeedback: route({
    ...write,
    path: `${ONE}/feedback`,
    summary: 'Score an objective from -1 to 1',
    body: CreateFeedback,
    response: Feedback,
  }),
  ...fileRoutes,
  listEvents: route({
    ...read,
    path: `${ONE}/events`,
    summary: "List an objective's events",
    query: z.strictObject({ ...paging, sinceEventId: reference.optional(), windowId: reference.optional() }),
    response: pageOf(ObjectiveEvent),
  }),
  streamEvents: route({
    ...read,
    path: `${ONE}/events:stream`,
    summary: 'Stream new events, or all that follow `Last-Event-ID`',
    query: z.strictObject({ includeDeltas: flag }),
    response: ObjectiveEvent,
    stream: true,
  }),
  listToolCalls: route({
    ...read,
    path: `${ONE}/tool_calls`,
    summary: "List an objective's tool calls",
    query: z.strictObject({
      ...paging,
      status: ToolCall.shape.status.optional(),
      executionStatus: ToolCall.shape.executionStatus.optional(),
      outcomeUnknown: flag,
    }),
    response: pageOf(ToolCall),
  }),
  retrieveToolCall: route({
    ...read,
    path: CALL,
    summary: 'Get a tool call with its result',
    response: ToolCall.extend({ result: ToolResult.optional(), resolvedSecrets: z.array(ResolvedSecret) }),
  }),
  approveToolCall: route({
    ...decide,
    path: `${CALL}:approve`,
    summary: 'Approve a waiting tool call',
    body: z.strictObject({
      grant: z.boolean().optional().describe('Also lets later calls of this tool go unasked, until the turn ends.'),
      secrets: freshSecrets,
    }),
    response: ToolCall,
  }),
  setToolCallContent: route({
    ...write,
    path: `${CALL}:setContent`,
    summary: 'Give the result of a call to a bare or client tool',
    body: z.strictObject({ content: ToolContent }),
    response: ToolCall,
  }),
  dismissToolCall: route({
    ...decide,
    path: `${CALL}:dismiss`,
    summary: 'End the doubt over a write of unknown outcome, so that the same request counts as a new one',
    body: z.strictObject({
      tookEffect: z
        .boolean()
        .optional()
        .describe('It no longer needs attention, but the same request is still a repeat.'),
    }),
    response: ToolCall,
  }),
  denyToolCall: route({
    ...decide,
    path: `${CALL}:deny`,
    summary: 'Deny a waiting tool call',
    body: z.strictObject({ memo }),
    response: ToolCall,
  }),
  approveToolCalls: route({
    ...decide,
    path: `${ONE}/tool_calls:approve`,
    summary: 'Approve several waiting tool calls at once',
    body: z.strictObject({
      toolCallIds,
      grantTools: z
        .array(line.min(1).max(200))
        .max(CALLS_A_DECISION)
        .optional()
        .describe('The `llmToolName` of any of these calls. Later calls of that tool go unasked, until the turn ends.'),
      secrets: freshSecrets,
    }),
    response: BatchDecision,
  }),
  denyToolCalls: route({
    ...decide,
    path: `${ONE}/tool_calls:deny`,
    summary: 'Deny several waiting tool calls at once',
    body: z.strictObject({ toolCallIds, memo }),
    response: BatchDecision,
  }),
};
