import { z } from 'zod';
import { Meta, OpMeta, Ref, createdBy } from '../envelope';
import { count, duration, enumOf, int64Text, jsonObject, oneOf, timestamp } from '../wire';
import { WindowData } from './compaction';
import { ObjectiveFile, attachedFiles, givenFiles, sentFiles } from './files';
import { ToolConfig } from './tool-sets';

export const ObjectiveState = enumOf('OBJECTIVE_STATE', [
  'PENDING',
  'RUNNING',
  'WAITING',
  'INTERRUPTING',
  'FINALIZED',
  'FAILED',
  'CANCELLED',
  'TIMED_OUT',
]).meta({ id: 'ObjectiveState' });
export type ObjectiveState = z.infer<typeof ObjectiveState>;

export const Callable = oneOf(
  { tool: Meta, agent: Meta, agentPool: Meta, cadenyaProvidedTool: Meta },
  { clientTool: z.boolean().optional() },
).meta({ id: 'Callable' });
export type Callable = z.infer<typeof Callable>;

const text = z.object({ text: z.string(), sizeBytes: int64Text.optional() });
const media = z.object({ url: z.string(), mimeType: z.string(), sizeBytes: int64Text, expiresAt: timestamp });

export const ToolResult = z
  .object({
    content: z.array(oneOf({ text, image: media, audio: media })),
    files: z.array(ObjectiveFile).optional().describe('All of its files, images and sounds included.'),
  })
  .meta({ id: 'ToolResult' });
export type ToolResult = z.infer<typeof ToolResult>;

export const Usage = z
  .object({
    inputTokens: count,
    outputTokens: count,
    cacheReadInputTokens: count.optional(),
    cacheWriteInputTokens: count.optional(),
    reasoningOutputTokens: count.optional(),
  })
  .meta({ id: 'Usage' });
export type Usage = z.infer<typeof Usage>;

export const ApprovalReason = enumOf('APPROVAL_REASON', [
  'POLICY',
  'WRITE',
  'OUTCOME_UNKNOWN',
  'RESTORED',
  'MADE_BY_ORIGINAL',
  'REQUEST_CHANGED',
])
  .describe(
    'With `OUTCOME_UNKNOWN`, `RESTORED` and `MADE_BY_ORIGINAL`, the same request may already have taken effect.',
  )
  .meta({ id: 'ApprovalReason' });
export type ApprovalReason = z.infer<typeof ApprovalReason>;

export const ResultSource = enumOf('RESULT_SOURCE', ['RECORDED', 'STUB', 'MOCK', 'LIVE'])
  .describe('Where a replay got a result. A `MOCK` is made up from the schema of the answer.')
  .meta({ id: 'ResultSource' });
export type ResultSource = z.infer<typeof ResultSource>;

export const grantable = z
  .boolean()
  .optional()
  .describe('Its approval can also grant the tool for the rest of the turn.');

export const grantedByToolCallId = z
  .string()
  .optional()
  .describe('It was sent without asking, because the approval of that call granted its tool.');

const call = z.object({ toolCallId: z.string(), llmToolName: z.string(), tool: Callable.optional() });
const request = z
  .object({ method: z.string(), url: z.string() })
  .optional()
  .describe('What is called, with any secret shown by name.');
const told = z.object({ message: z.string() });
const delta = z.object({ completionId: z.string(), text: z.string(), afterSequence: count, offset: count });

export const EventData = oneOf({
  userMessage: z.object({ content: z.string(), files: attachedFiles }),
  assistantMessage: z.object({
    content: z.string().optional(),
    files: givenFiles,
    completionId: z.string().optional(),
    toolCalls: z.array(
      z.object({ functionName: z.string(), arguments: z.string(), toolCallId: z.string(), tool: Callable.optional() }),
    ),
    model: Meta.optional(),
    usage: Usage.optional(),
  }),
  reasoning: z.object({ content: z.string(), completionId: z.string().optional() }),
  toolApprovalRequested: call.extend({
    arguments: jsonObject.optional(),
    request,
    files: sentFiles,
    reason: ApprovalReason.optional(),
    grantable,
    replacesToolCallId: z
      .string()
      .optional()
      .describe('The call that this one stands in for, whose approval no longer fits.'),
  }),
  toolApproved: call.extend({
    granted: z.boolean().optional().describe("The turn's later calls of this tool will not ask."),
  }),
  toolDenied: call.extend({ memo: z.string() }),
  toolCalled: call.extend({
    arguments: jsonObject.optional(),
    request,
    files: sentFiles,
    config: ToolConfig.optional(),
    grantedByToolCallId,
  }),
  toolResult: call.extend({ result: ToolResult, source: ResultSource.optional() }),
  toolError: call.extend({
    message: z.string(),
    outcomeUnknown: z.boolean().optional().describe('The call was a write, and may have taken effect.'),
    source: ResultSource.optional(),
  }),
  memoryRead: told.extend({ memoryLayerId: z.string(), memoryEntryId: z.string() }),
  subAgentSpawned: z.object({ agent: Meta, objective: OpMeta, task: z.string() }),
  subAgentUpdated: z.object({
    agent: Ref.optional(),
    objective: Ref.optional(),
    status: enumOf('STATUS', ['PENDING', 'RUNNING', 'WAITING', 'COMPLETED', 'FAILED', 'CANCELLED', 'TIMED_OUT']),
    message: z.string().optional(),
  }),
  notice: z.object({
    level: enumOf('LEVEL', ['INFO', 'WARN']),
    key: z.string(),
    message: z.string(),
    toolCallId: z.string().optional(),
    connectUrl: z.string().optional().describe('Where the user connects the account that the call needs.'),
  }),
  stateChanged: z.object({ fromState: ObjectiveState, toState: ObjectiveState, message: z.string().optional() }),
  error: z.object({ type: z.string(), message: z.string() }),
  contextWindowCompacted: z.object({
    newContextWindow: WindowData,
    strategies: z.array(z.string()),
    messagesCompacted: count,
    summary: z.string().optional(),
  }),
  interrupted: told,
  cancelled: told,
  timedOut: told,
  finalized: z.object({ output: jsonObject.optional() }),
  heartbeat: z.object({ lastSequence: count.optional() }),
  assistantMessageDelta: delta,
  reasoningDelta: delta,
}).meta({ id: 'EventData' });
export type EventData = z.infer<typeof EventData>;

export const ObjectiveEvent = z
  .object({
    metadata: OpMeta,
    data: EventData,
    contextWindowId: z.string(),
    sequence: count.optional(),
    inherited: z.boolean().optional().describe('In a fork: it happened in the original.'),
    startedAt: timestamp.optional(),
    duration: duration.optional(),
    info: z.object({ objective: OpMeta.optional(), createdBy }).optional(),
  })
  .meta({ id: 'ObjectiveEvent' });
export type ObjectiveEvent = z.infer<typeof ObjectiveEvent>;
