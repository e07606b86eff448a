import { z } from 'zod';
import {
  Meta,
  OpMeta,
  OpMetaInput,
  Ref,
  createdBy,
  flag,
  line,
  pageOf,
  pagePosition,
  paging,
  reference,
  pins,
} from '../envelope';
import { route } from '../route';
import { count, enumOf, jsonObject, oneOf, stringMap, timestamp } from '../wire';
import { Agent, Variation } from './agents';
import { ClientTools } from './client-tools';
import { Compaction, WindowData } from './compaction';
import { ObjectiveEvent, ObjectiveState } from './events';
import { CreateFeedback, Feedback } from './feedback';
import { Attachments, attachedFiles, fileRoutes } from './files';
import { ForkObjective, ForkedFrom } from './forks';
import { MEMORY_LAYER_LIMIT, MemoryRef } from './memory';
import { ObjectiveFilters, ObjectiveOutcome } from './objective-filters';
import { ALL, ONE, freshSecrets, message, read, write } from './objective-routes';
import { Schedule } from './schedules';
import { SecretValues } from './secrets';
import { Assertion, PartyRef } from './tenants';
import { toolCallRoutes } from './tool-calls';
import { Tool } from './tool-sets';
import { Transcript } from './transcripts';

export const CreateObjective = z.strictObject({
  agentId: reference,
  variationId: line.max(200).optional(),
  firstUserMessage: message.optional(),
  attachments: Attachments,
  metadata: OpMetaInput.optional(),
  systemPromptData: jsonObject.optional(),
  firstUserMessageData: jsonObject.optional(),
  secrets: SecretValues.optional(),
  pinnedParameters: pins.optional(),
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
    forkedFrom: ForkedFrom.optional(),
    replay: z
      .object({ evaluationId: z.string().optional(), liveReads: z.boolean().optional() })
      .optional()
      .describe('Present for a replay, whose writes reach no API.'),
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
  fork: route({
    ...write,
    path: `${ONE}:fork`,
    summary: 'Start a new objective from a point of this one: as a replay, unless it is live',
    idempotent: true,
    body: ForkObjective,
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
  retrieveTranscript: route({
    ...read,
    path: `${ONE}/transcript`,
    summary: "Get an objective's messages, with their calls and results",
    response: Transcript,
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
  ...toolCallRoutes,
};
