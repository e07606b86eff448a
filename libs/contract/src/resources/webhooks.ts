import { z } from 'zod';
import { OpMeta } from '../envelope';
import { count, enumOf, int64Text, stringMap, timestamp } from '../wire';

export const EventType = enumOf('OBJECTIVE_EVENT_TYPE', [
  'USER_MESSAGE',
  'ASSISTANT_MESSAGE',
  'REASONING',
  'TOOL_APPROVAL_REQUESTED',
  'TOOL_APPROVED',
  'TOOL_DENIED',
  'TOOL_CALLED',
  'TOOL_RESULT',
  'TOOL_ERROR',
  'MEMORY_READ',
  'CONTEXT_WINDOW_COMPACTED',
  'SUB_AGENT_SPAWNED',
  'SUB_AGENT_UPDATED',
  'NOTICE',
  'STATE_CHANGED',
  'INTERRUPTED',
  'CANCELLED',
  'TIMED_OUT',
  'ERROR',
  'FINALIZED',
]);

export const DeliveryStatus = enumOf('WEBHOOK_DELIVERY_STATUS', ['PENDING', 'COMPLETED', 'FAILED', 'DISABLED']);

export const WebhookDelivery = z
  .object({
    metadata: OpMeta,
    data: z.object({
      agentId: z.string(),
      objectiveId: z.string(),
      objectiveEventId: z.string(),
      webhookUrl: z.string(),
      webhookId: z.string(),
      errorMessage: z.string(),
      status: DeliveryStatus,
      eventType: EventType,
      attemptCount: count,
      httpStatusCode: count,
      latencyMs: count,
      lastAttemptAt: timestamp.describe('Until the first attempt, when the delivery was made.'),
      nextAttemptAt: timestamp.optional().describe('Present while it is pending.'),
      responseHeaders: stringMap,
      responseContentLength: int64Text,
    }),
  })
  .meta({ id: 'WebhookDelivery' });
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;
