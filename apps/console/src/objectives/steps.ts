import type { ApprovalReason, ObjectiveEvent, ObjectiveFile, ResultSource, SentFile, Usage } from '@cadenya/sdk';
import { json, wordsOf } from '../ui/format';

export interface Call {
  status: 'PENDING' | 'NEEDS_APPROVAL' | 'RUNNING' | 'COMPLETED' | 'FAILED' | 'UNKNOWN' | 'DENIED';
  argumentsJson?: string;
  request?: { method: string; url: string };
  files?: SentFile[];
  reason?: ApprovalReason;
  grantable?: boolean;
  decision?: 'Approved' | 'Denied';
  wasGranted?: boolean;
  result?: string;
  /** In a replay. */
  source?: ResultSource;
}

/** One line of a timeline. All the events of a tool call make one step. */
export interface Step {
  id: string;
  kind: 'User' | 'Model' | 'Thought' | 'Tool' | 'Note' | 'Problem';
  text: string;
  at: string;
  ms?: number;
  usage?: Usage;
  model?: string;
  files?: ObjectiveFile[];
  /** The objective of a sub-agent that this step started. */
  childId?: string;
  /** The tools that a reply calls. */
  asksFor?: string;
  /** Its latest event, and whether a fork has that from its original. */
  eventId?: string;
  inherited?: boolean;
  /** A request to a model may be on record for it. */
  wasAsked?: boolean;
  call?: Call;
}

const precedesMessage = ({ data }: ObjectiveEvent) =>
  data.type === 'notice' ||
  data.type === 'contextWindowCompacted' ||
  (data.type === 'stateChanged' && data.stateChanged.toState === 'OBJECTIVE_STATE_RUNNING');

/** A turn that opens with no message is a retry. A queued message comes only once the turn has begun. */
function isRetry(events: ObjectiveEvent[], index: number): boolean {
  const first = events.find((event, at) => at > index && !precedesMessage(event));
  return first !== undefined && first.data.type !== 'userMessage';
}

export function stepsOf(events: ObjectiveEvent[]): Step[] {
  const steps = new Map<string, Step>();

  for (const [index, { metadata, data, duration, inherited }] of events.entries()) {
    const { id, createdAt: at } = metadata;
    const ms = duration ? Number.parseFloat(duration) * 1000 : undefined;
    const latest = { eventId: id, inherited };
    const add = (kind: Step['kind'], text: string, more?: Partial<Step>) =>
      steps.set(id, { id, kind, text, at, ms, ...latest, ...more });
    const advance = (about: { toolCallId: string; llmToolName: string }, change: Call) => {
      const { toolCallId, llmToolName: text } = about;
      const before = steps.get(toolCallId);
      const argumentsJson = change.argumentsJson ?? before?.call?.argumentsJson;
      const call = { ...before?.call, ...change, argumentsJson };
      steps.set(toolCallId, {
        id: toolCallId,
        kind: 'Tool',
        text,
        at: before?.at ?? at,
        ms: before && ms,
        call,
        ...latest,
      });
    };

    switch (data.type) {
      case 'userMessage':
        add('User', data.userMessage.content, { files: data.userMessage.files });
        break;
      case 'reasoning':
        add('Thought', data.reasoning.content);
        break;
      case 'assistantMessage': {
        const { content = '', files, usage, model, toolCalls } = data.assistantMessage;
        const asksFor = [...new Set(toolCalls.map((call) => call.functionName))].join(', ');
        add('Model', content, { files, usage, model: model?.name, asksFor, wasAsked: true });
        for (const { toolCallId, functionName, arguments: argumentsJson } of toolCalls)
          advance({ toolCallId, llmToolName: functionName }, { status: 'PENDING', argumentsJson });
        break;
      }
      case 'toolApprovalRequested': {
        const asked = data.toolApprovalRequested;
        advance(asked, {
          status: 'NEEDS_APPROVAL',
          request: asked.request,
          files: asked.files,
          reason: asked.reason,
          grantable: asked.grantable,
          argumentsJson: json(asked.arguments),
        });
        break;
      }
      case 'toolApproved':
        advance(data.toolApproved, { status: 'PENDING', decision: 'Approved' });
        break;
      case 'toolDenied':
        advance(data.toolDenied, { status: 'DENIED', decision: 'Denied', result: data.toolDenied.memo });
        break;
      case 'toolCalled':
        advance(data.toolCalled, {
          status: 'RUNNING',
          argumentsJson: json(data.toolCalled.arguments),
          ...(data.toolCalled.request && { request: data.toolCalled.request, files: data.toolCalled.files }),
          wasGranted: Boolean(data.toolCalled.grantedByToolCallId),
        });
        break;
      case 'toolResult': {
        const blocks = data.toolResult.result.content;
        const result = blocks.map((block) => (block.type === 'text' ? block.text.text : `[${block.type}]`)).join('\n');
        advance(data.toolResult, { status: 'COMPLETED', result, source: data.toolResult.source });
        break;
      }
      case 'toolError': {
        const { outcomeUnknown, message, source } = data.toolError;
        advance(data.toolError, { status: outcomeUnknown ? 'UNKNOWN' : 'FAILED', result: message, source });
        break;
      }
      case 'notice': {
        const { level, key, message } = data.notice;
        const wasAsked = key === 'model_call_failed' || key === 'compaction_skipped';
        const text = key === 'left_recording' ? `Left the recording here. ${message}` : message;
        add(level === 'LEVEL_WARN' ? 'Problem' : 'Note', text, { wasAsked });
        break;
      }
      case 'stateChanged':
        if (data.stateChanged.fromState === 'OBJECTIVE_STATE_UNSPECIFIED') break;
        if (data.stateChanged.toState === 'OBJECTIVE_STATE_PENDING' && isRetry(events, index)) add('Note', 'Retried.');
        break;
      case 'error':
        add('Problem', data.error.message);
        break;
      case 'timedOut':
        add('Note', 'Ended, since nobody wrote for a while.');
        break;
      case 'interrupted':
        add('Note', data.interrupted.message);
        break;
      case 'cancelled':
        add('Note', `Closed. ${data.cancelled.message}`);
        break;
      case 'contextWindowCompacted':
        add('Note', `Compacted ${data.contextWindowCompacted.messagesCompacted} messages.`, { wasAsked: true });
        break;
      case 'finalized':
        add('Note', `Finished. ${json(data.finalized.output) ?? ''}`);
        break;
      case 'memoryRead':
        add('Note', data.memoryRead.message);
        break;
      case 'subAgentSpawned': {
        const { agent, task, objective } = data.subAgentSpawned;
        add('Note', `Asked ${agent.name}: ${task}`, { childId: objective.id });
        break;
      }
      case 'subAgentUpdated': {
        const { agent, status, objective } = data.subAgentUpdated;
        add('Note', `${agent?.name ?? 'Sub-agent'}: ${wordsOf(status)}`, { childId: objective?.id });
        break;
      }
      default:
    }
  }
  return [...steps.values()];
}
