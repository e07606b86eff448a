import { z } from 'zod';
import { OpMeta, Profile, Ref, createdBy, flag, line, pageOf, paging, reference } from '../envelope';
import { route } from '../route';
import { enumOf, jsonObject, oneOf } from '../wire';
import { Callable, ToolResult, grantedByToolCallId } from './events';
import { sentFiles } from './files';
import { ALL, ONE, freshSecrets, message, read, write } from './objective-routes';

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

const CALL = `${ALL}/{objectiveId}/tool_calls/{id}`;
const decide = { method: 'POST', scope: 'objectives:approve' } as const;
const memo = z.string().max(10_000).optional();

export const toolCallRoutes = {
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
