import { type EventData, type ToolResult, presentFile, presentSentFiles } from '@cadenya/contract';
import type { CallRef, EventEntry } from '@cadenya/loop';
import type { ObjectiveRow } from '@cadenya/store';
import { opMetaOf } from '../../platform/resources/metadata';
import type { MediaLinks } from './media-links';

type Payload<K extends EventData['type']> = Extract<EventData, { type: K }> extends Record<K, infer P> ? P : never;

type Views = {
  [K in EventEntry['type']]: (
    entry: Extract<EventEntry, { type: K }>,
    objective: ObjectiveRow,
    links: MediaLinks,
  ) => Payload<K>;
};

/** The metadata of something that belongs to an objective. */
export const metaWithin = (objective: ObjectiveRow, id: string, at: number, profileId = objective.profileId) =>
  opMetaOf({
    accountId: objective.accountId,
    workspaceId: objective.workspaceId,
    id,
    profileId,
    externalId: null,
    labels: objective.labels,
    createdAt: new Date(at),
  });

const callOf = ({ callId, name, tool }: CallRef) => ({ toolCallId: callId, llmToolName: name, tool });

const told = ({ message }: { message: string }) => ({ message });

const textBlock = (text: string) => ({ type: 'text', text: { text } }) as const;

export const toolResultOf = (
  entry: Extract<EventEntry, { type: 'toolResult' }>,
  objective: ObjectiveRow,
  links: MediaLinks,
): ToolResult => ({
  content: [
    ...entry.texts.map(textBlock),
    ...links.to(objective, entry),
    ...(entry.footnote ? [textBlock(entry.footnote)] : []),
  ],
  files: entry.files?.map(presentFile),
});

/** Each field is picked by name, so whatever is added to an entry stays private. */
const VIEWS: Views = {
  userMessage: ({ text, files }) => ({ content: text, files: files?.map(presentFile) }),
  reasoning: ({ text, completionId }) => ({ content: text, completionId }),
  assistantMessage: ({ text, files, completionId, calls, model, usage }) => ({
    content: text,
    files: files?.map(presentFile),
    completionId,
    toolCalls: calls.map(({ name, argumentsText, callId, tool }) => ({
      functionName: name,
      arguments: argumentsText,
      toolCallId: callId,
      tool,
    })),
    model,
    usage,
  }),
  toolApprovalRequested: (entry) => ({
    ...callOf(entry),
    arguments: entry.arguments,
    request: entry.request,
    files: presentSentFiles(entry.files),
    reason: entry.reason,
    grantable: entry.toolVersion ? true : undefined,
    replacesToolCallId: entry.replacesCallId,
  }),
  toolApproved: (entry) => ({ ...callOf(entry), granted: entry.granted }),
  toolDenied: (entry) => ({ ...callOf(entry), memo: entry.memo }),
  toolCalled: (entry) => ({
    ...callOf(entry),
    arguments: entry.arguments,
    request: entry.request,
    files: presentSentFiles(entry.files),
    config: entry.config,
    grantedByToolCallId: entry.grantedBy,
  }),
  toolResult: (entry, objective, links) => ({
    ...callOf(entry),
    result: toolResultOf(entry, objective, links),
    source: entry.source,
  }),
  toolError: (entry) => ({
    ...callOf(entry),
    message: entry.message,
    outcomeUnknown: entry.outcomeUnknown,
    source: entry.source,
  }),
  memoryRead: ({ message, memoryLayerId, memoryEntryId }) => ({ message, memoryLayerId, memoryEntryId }),
  // A child has its parent's owner and labels.
  subAgentSpawned: ({ agent, childId, childCreatedAt, task }, parent) => ({
    agent,
    objective: metaWithin(parent, childId, childCreatedAt),
    task,
  }),
  subAgentUpdated: ({ agent, childId, state, message }) => ({
    agent,
    objective: { id: childId },
    status: state
      .replace('OBJECTIVE_STATE', 'STATUS')
      .replace('FINALIZED', 'COMPLETED') as Payload<'subAgentUpdated'>['status'],
    message,
  }),
  notice: ({ level, key, message, callId, connectUrl }) => ({ level, key, message, toolCallId: callId, connectUrl }),
  stateChanged: ({ from, to, message }) => ({ fromState: from, toState: to, message }),
  error: ({ code, message }) => ({ type: code, message }),
  contextWindowCompacted: ({ windowNumber, cleared, messagesCompacted, summary }, objective) => ({
    newContextWindow: {
      objectiveId: objective.id,
      previousWindowContinueInstructions: summary ?? '',
      sequence: windowNumber,
      promptTokens: 0,
      completionTokens: 0,
    },
    strategies: [...(cleared.length > 0 ? ['tool_result_clearing'] : []), ...(summary ? ['summarization'] : [])],
    messagesCompacted,
    summary,
  }),
  interrupted: told,
  cancelled: told,
  timedOut: told,
  finalized: ({ output }) => ({ output }),
};

/** An entry as the API's tagged union. */
export const eventDataOf = (entry: EventEntry, objective: ObjectiveRow, links: MediaLinks) =>
  ({ type: entry.type, [entry.type]: VIEWS[entry.type](entry as never, objective, links) }) as EventData;
