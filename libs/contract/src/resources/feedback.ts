import { z } from 'zod';
import { OpMeta, OpMetaInput, Ref, createdBy, line, paging, reference } from '../envelope';
import { enumOf, timestamp } from '../wire';

export const Feedback = z
  .object({
    metadata: OpMeta,
    data: z.object({ score: z.number(), comment: z.string().optional() }),
    info: z.object({ submittedBy: createdBy, objective: Ref, agentVariation: Ref }),
  })
  .meta({ id: 'Feedback' });
export type Feedback = z.infer<typeof Feedback>;

export const CreateFeedback = z.strictObject({
  metadata: OpMetaInput.optional(),
  data: z.strictObject({ score: z.number().min(-1).max(1).default(0), comment: z.string().max(10_000).optional() }),
});

export const Sentiment = enumOf('FEEDBACK_SENTIMENT', ['POSITIVE', 'NEGATIVE']);

export const FeedbackQuery = z.strictObject({
  ...paging,
  query: line.optional().describe('Any part of the comment, in any case.'),
  sentiment: Sentiment.optional(),
  agentVariationId: reference.optional(),
  createdAfter: timestamp.optional(),
  createdBefore: timestamp.optional(),
});
