import { z } from 'zod';
import { flag, line, paging, reference } from '../envelope';
import { enumOf, timestamp } from '../wire';
import { ObjectiveState } from './events';
import { Sentiment } from './feedback';

export const ObjectiveOutcome = enumOf('OBJECTIVE_OUTCOME', [
  'RUNNING',
  'NEEDS_APPROVAL',
  'ANSWERED',
  'ANSWERED_WITH_ERRORS',
  'FAILED',
  'UNKNOWN',
  'INTERRUPTED',
  'CLOSED',
])
  .describe('What has come of it so far. `UNKNOWN` holds a write that may have taken effect.')
  .meta({ id: 'ObjectiveOutcome' });
export type ObjectiveOutcome = z.infer<typeof ObjectiveOutcome>;

const words = line.max(200).optional();

export const ObjectiveFilters = z.strictObject({
  ...paging,
  agentId: reference.optional(),
  variationId: reference.optional().describe('An external id needs `agentId`.'),
  parentObjectiveId: reference.optional(),
  agentScheduleId: reference.optional(),
  profileId: reference.optional(),
  tenantId: reference.optional(),
  subjectId: reference.optional(),
  user: words.describe('Any part of the name or the external id of its subject or its tenant.'),
  widgetId: reference.optional(),
  widgetSessionId: reference.optional(),
  state: ObjectiveState.optional(),
  outcome: ObjectiveOutcome.optional(),
  needsAttention: flag.describe('Whether its last turn failed, or it holds a write of unknown outcome.'),
  hasErrors: flag.describe('Whether it has had a failed tool call, a warning or an error.'),
  replays: flag.describe('Lists replays, which are otherwise left out.'),
  sentiment: Sentiment.optional().describe('It has feedback of this kind: `NEGATIVE` is rated down.'),
  toolName: words.describe('The `llmToolName` of a tool that it has called.'),
  createdAfter: timestamp.optional(),
  createdBefore: timestamp.optional(),
  activeAfter: timestamp.optional().describe('A model answered, or a call ended, after this time.'),
  query: words.describe('Its id, or any part of its first message or its external id, in any case.'),
  inMessages: flag.describe(
    'Looks for `query` in every message and call. A page may then be short or empty, and still have a cursor.',
  ),
});
export type ObjectiveFilters = z.infer<typeof ObjectiveFilters>;
