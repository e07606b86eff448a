import {
  type Callable,
  type EventData,
  type ObjectiveEvent,
  type WidgetEvent,
  presentSentFiles,
} from '@cadenya/contract';
import type { EventEntry } from '@cadenya/loop';

const TROUBLE = 'Something went wrong. Please try again.';

/** The notices that end a turn with no answer. Their text is for the operator. */
const ENDS_TURN = /^(model_|too_many_tools|limit_|context_)/;

function callOf({ toolCallId, llmToolName, tool }: { toolCallId: string; llmToolName: string; tool?: Callable }) {
  const id = tool?.type === 'tool' ? tool.tool.id : '';
  // A name that matches no tool is the model's own text.
  return { toolCallId, tool: { id, name: tool ? llmToolName : 'unknown' } };
}

/** Each field is picked by name, so that what is later added to an event stays hidden. */
function shown(data: EventData, entry?: EventEntry): [WidgetEvent['type'], object] | undefined {
  const visitor = entry && 'visitor' in entry ? entry.visitor : undefined;
  switch (data.type) {
    case 'userMessage':
      return [data.type, { content: data.userMessage.content, files: data.userMessage.files }];
    case 'assistantMessage': {
      const { content, files, completionId, toolCalls } = data.assistantMessage;
      if (!content?.trim() && toolCalls.length === 0) return ['error', { message: TROUBLE, code: 'empty_reply' }];
      return content ? [data.type, { content, files, completionId }] : undefined;
    }
    case 'assistantMessageDelta': {
      const { completionId, text, offset } = data.assistantMessageDelta;
      return [data.type, { completionId, text, offset }];
    }
    case 'interrupted': {
      const content = entry?.type === 'interrupted' && entry.written;
      return content ? ['assistantMessage', { content, stopped: true }] : undefined;
    }
    case 'toolApprovalRequested': {
      const approver = visitor?.mayApprove ? 'visitor' : 'backend';
      return [
        data.type,
        {
          ...callOf(data.toolApprovalRequested),
          approver,
          arguments: visitor?.arguments,
          files: presentSentFiles(visitor?.files),
          reason: data.toolApprovalRequested.reason,
        },
      ];
    }
    case 'toolApproved':
      return [data.type, { toolCallId: data.toolApproved.toolCallId }];
    case 'toolDenied':
      return [data.type, { toolCallId: data.toolDenied.toolCallId }];
    case 'toolCalled':
      return [
        data.type,
        { ...callOf(data.toolCalled), arguments: visitor?.arguments, clientTool: data.toolCalled.tool?.clientTool },
      ];
    case 'toolResult':
      return [data.type, callOf(data.toolResult)];
    case 'toolError': {
      const { outcomeUnknown, interrupted, lacksSecret } = entry?.type === 'toolError' ? entry : {};
      const code = lacksSecret && 'SECRET_MISSING';
      return [data.type, { ...callOf(data.toolError), outcomeUnknown, interrupted, code }];
    }
    case 'stateChanged':
      return [data.type, { toState: `WIDGET_${data.stateChanged.toState.replace('INTERRUPTING', 'RUNNING')}` }];
    case 'notice': {
      const { key, toolCallId, connectUrl: url } = data.notice;
      const service = entry?.type === 'notice' ? entry.service : undefined;
      if (url) return ['connectionRequired', { toolCallId, url, service }];
      return ENDS_TURN.test(key) ? ['error', { message: TROUBLE, code: key }] : undefined;
    }
    case 'error':
      return [data.type, { message: TROUBLE, code: entry?.type === 'error' ? entry.code : undefined }];
    case 'cancelled':
    case 'timedOut':
    case 'heartbeat':
      return [data.type, {}];
    default:
      return undefined;
  }
}

/** What a visitor may see of an event: never a prompt, a secret, a pin, a result or an error's text. */
export function visitorEvent(
  conversationId: string,
  { metadata, data }: ObjectiveEvent,
  entry?: EventEntry,
): WidgetEvent | undefined {
  const [type, payload] = shown(data, entry) ?? [];
  return (
    type && ({ type, [type]: payload, id: metadata.id, conversationId, createdAt: metadata.createdAt } as WidgetEvent)
  );
}
