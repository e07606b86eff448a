import { z } from 'zod';
import { flag, pageOf, pagePosition } from '../envelope';
import { route } from '../route';
import { count, enumOf, jsonObject, oneOf, timestamp } from '../wire';
import { ApprovalReason } from './events';
import { Attachments, ObjectiveFile, attachedFiles, givenFiles, sentFiles } from './files';
import { filename } from './uploads';
import { SessionCredentials } from './widgets';

export const Conversation = z.object({
  id: z.string(),
  title: z.string().optional(),
  state: enumOf('STATE', ['RESPONDING', 'OPEN', 'CLOSED']),
  createdAt: timestamp,
  lastActiveAt: timestamp.optional(),
});
export type Conversation = z.infer<typeof Conversation>;

export const QueuedMessage = z.object({
  id: z.string(),
  conversationId: z.string(),
  content: z.string(),
  files: attachedFiles,
  state: enumOf('STATE', ['QUEUED', 'SENT', 'REMOVED', 'DISCARDED']),
  createdAt: timestamp,
});
export type QueuedMessage = z.infer<typeof QueuedMessage>;

const decided = z.object({ toolCallId: z.string() });
const call = decided.extend({
  tool: z.object({ id: z.string(), name: z.string(), externalId: z.string().optional() }),
});
const nothing = z.object({});

/** What a visitor may know of an event. */
export const WidgetEvent = oneOf(
  {
    userMessage: z.object({ content: z.string(), files: attachedFiles }),
    assistantMessage: z.object({
      content: z.string(),
      files: givenFiles,
      completionId: z.string().optional(),
      stopped: z.boolean().optional().describe('The turn was interrupted, and this is as much as had been written.'),
    }),
    assistantMessageDelta: z.object({ completionId: z.string(), text: z.string(), offset: count }),
    toolApprovalRequested: call.extend({
      approver: z.enum(['backend', 'visitor']),
      arguments: jsonObject.optional(),
      files: sentFiles,
      reason: ApprovalReason.optional(),
    }),
    connectionRequired: decided.extend({ url: z.string(), service: z.string().optional() }),
    toolApproved: decided,
    toolDenied: decided,
    toolCalled: call.extend({ arguments: jsonObject.optional(), clientTool: z.boolean().optional() }),
    toolResult: call,
    toolError: call.extend({
      outcomeUnknown: z.boolean().optional().describe('The write may have taken effect.'),
      interrupted: z.boolean().optional(),
      code: z.string().optional().describe('`SECRET_MISSING` if the call needed a secret that is not set.'),
    }),
    stateChanged: z.object({
      toState: enumOf('WIDGET_OBJECTIVE_STATE', [
        'PENDING',
        'RUNNING',
        'WAITING',
        'FAILED',
        'CANCELLED',
        'FINALIZED',
        'TIMED_OUT',
      ]),
    }),
    error: z.object({
      message: z.string(),
      code: z.string().optional().describe('The kind of cause, such as `model_call_failed`.'),
    }),
    cancelled: nothing,
    timedOut: nothing,
    heartbeat: nothing,
  },
  { id: z.string(), conversationId: z.string(), createdAt: timestamp },
);
export type WidgetEvent = z.infer<typeof WidgetEvent>;

export const WidgetConfig = z.object({
  displayName: z.string(),
  attachments: z
    .object({ maxBytes: count, maxPerMessage: count })
    .optional()
    .describe('Present if visitors may attach files.'),
});
export type WidgetConfig = z.infer<typeof WidgetConfig>;

const ROOT = '/widgets/{dnsLabel}/v1';
const ONE = `${ROOT}/conversations/{id}`;
const CALL = `${ONE}/tool_calls/{toolCallId}`;
const get = { method: 'GET', auth: 'visitor', scope: 'objectives:read' } as const;
const post = { method: 'POST', auth: 'visitor', scope: 'objectives:manage' } as const;
const page = z.strictObject(pagePosition);
const eventId = z.string().regex(/^objevt_\w{1,64}$/, 'must be the id of an event');
const message = z.string().max(32_000).describe('May be empty if there are attachments.');

/** The browser API of a widget. It is apart from the route table, which is for API keys. */
export const conversationRoutes = {
  config: route({
    method: 'GET',
    auth: 'public',
    path: `${ROOT}/config`,
    summary: "Get the widget's name, and what it allows",
    response: WidgetConfig,
  }),
  renew: route({
    method: 'POST',
    auth: 'visitor',
    path: `${ROOT}/workspaces/{workspace}/session:renew`,
    summary: 'Get a fresh token',
    response: SessionCredentials,
  }),
  release: route({
    method: 'POST',
    auth: 'visitor',
    path: `${ROOT}/session:release`,
    summary: 'Say that the page has gone, so that this session is the first to make room for a new one',
  }),
  confirmConnection: route({
    ...post,
    path: `${ROOT}/connections:confirm`,
    summary: 'Finish connecting an account, with the code that consent gave',
    body: z.strictObject({ code: z.string().min(1).max(200) }),
  }),
  upload: route({
    ...post,
    path: `${ROOT}/uploads`,
    summary: 'Upload a file, to attach to a message',
    query: z.strictObject({ filename }),
    rawBody: true,
    response: z.object({ uploadId: z.string() }),
  }),
  list: route({
    ...get,
    path: `${ROOT}/conversations`,
    summary: 'List conversations',
    query: page,
    response: pageOf(Conversation),
  }),
  create: route({
    ...post,
    path: `${ROOT}/conversations`,
    summary: 'Start a conversation',
    idempotent: true,
    body: z.strictObject({ message, attachments: Attachments, clientTools: z.unknown().optional() }),
    response: Conversation,
  }),
  retrieve: route({ ...get, path: ONE, summary: 'Get a conversation', response: Conversation }),
  continue: route({
    ...post,
    path: `${ONE}:continue`,
    summary: 'Send the next message',
    idempotent: true,
    body: z.strictObject({ message, attachments: Attachments, enqueue: z.boolean().optional() }),
    response: oneOf({ conversation: Conversation, queuedMessage: QueuedMessage }),
  }),
  interrupt: route({ ...post, path: `${ONE}:interrupt`, summary: 'Stop the current turn' }),
  retry: route({
    ...post,
    path: `${ONE}:retry`,
    summary: 'Run a failed turn again',
    body: z.strictObject({
      lastEventId: eventId.optional().describe('If a turn has begun since this event, nothing is done.'),
    }),
  }),
  listEvents: route({
    ...get,
    path: `${ONE}/events`,
    summary: 'List events, oldest first',
    query: page,
    response: pageOf(WidgetEvent),
  }),
  streamEvents: route({
    ...get,
    path: `${ONE}/events:stream`,
    summary: 'Stream new events, or all that follow `Last-Event-ID`',
    query: z.strictObject({ includeDeltas: flag, fromStart: flag }),
    response: WidgetEvent,
    stream: true,
  }),
  listFiles: route({
    ...get,
    path: `${ONE}/files`,
    summary: 'List the files that the visitor attached or was given, oldest first',
    query: page,
    response: pageOf(ObjectiveFile),
  }),
  retrieveFile: route({
    ...get,
    path: `${ONE}/files/{fileId}`,
    summary: 'Get one of those files',
    response: ObjectiveFile,
  }),
  downloadFile: route({
    ...get,
    path: `${ONE}/files/{fileId}/content`,
    summary: 'Download one of those files',
    rawResponse: true,
  }),
  feedback: route({
    ...post,
    path: `${ONE}/feedback`,
    summary: 'Rate a conversation, or one reply in it',
    body: z.strictObject({
      score: z.number().min(-1).max(1),
      comment: z.string().max(4000).optional(),
      eventId: eventId.optional().describe('The reply that is rated. This replaces any earlier rating of it.'),
    }),
  }),
  approve: route({ ...post, path: `${CALL}:approve`, summary: 'Approve a call that the visitor may decide' }),
  deny: route({ ...post, path: `${CALL}:deny`, summary: 'Deny a call that the visitor may decide' }),
  connect: route({
    ...post,
    path: `${CALL}:connect`,
    summary: "Get a fresh link, for a call that waits for the visitor's account",
    response: z.object({ url: z.string() }),
  }),
  setContent: route({
    ...post,
    path: `${CALL}:setContent`,
    summary: 'Answer a call of a client tool',
    body: z.strictObject({ content: z.string().max(100_000) }),
  }),
  listQueued: route({
    ...get,
    path: `${ONE}/queued_messages`,
    summary: 'List queued messages',
    query: page.extend({ state: QueuedMessage.shape.state.optional() }),
    response: pageOf(QueuedMessage),
  }),
  removeQueued: route({
    ...post,
    path: `${ONE}/queued_messages/{queuedId}:remove`,
    summary: 'Take a queued message back',
    response: QueuedMessage,
  }),
};
