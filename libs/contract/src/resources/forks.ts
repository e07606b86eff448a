import { z } from 'zod';
import { OpMetaInput, line, reference } from '../envelope';
import { message } from './objective-routes';
import { SecretValues } from './secrets';
import { ReplayOptions } from './transcripts';

export const ForkObjective = z.strictObject({
  eventId: reference.optional().describe("The last event that the fork keeps. By default, the user's first message."),
  variationId: line
    .min(1)
    .max(200)
    .optional()
    .describe('A variation of the same agent, as it is today. By default, the configuration that the original had.'),
  message: message.optional().describe("Takes the place of the user's message at that event, or else of the next one."),
  live: z
    .boolean()
    .optional()
    .describe('Calls reach their APIs, and a write that the original made asks first. By default, it is a replay.'),
  secrets: SecretValues.optional().describe("For `live` or `liveReads`: each of the original's, which are not copied."),
  useConnections: z
    .boolean()
    .optional()
    .describe("For `live` or `liveReads`: lets it act with the accounts that the original's user has connected."),
  ...ReplayOptions.shape,
  metadata: OpMetaInput.optional(),
});
export type ForkObjective = z.infer<typeof ForkObjective>;

export const ForkedFrom = z
  .object({
    objectiveId: z.string().describe('It may have been purged since.'),
    eventId: z.string().describe("The original's event at which it was forked."),
  })
  .meta({ id: 'ForkedFrom' });
export type ForkedFrom = z.infer<typeof ForkedFrom>;
