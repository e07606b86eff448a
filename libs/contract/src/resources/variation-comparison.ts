import { z } from 'zod';
import { Ref, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf } from '../wire';
import { Interval } from './evaluations';
import { days } from './insights';

export const Measure = z
  .object({
    value: z.number(),
    sampleSize: count,
    interval: Interval.optional().describe('At 95% confidence. Absent if the sample is too small for one.'),
    difference: Interval.optional().describe("Of its value less the baseline's, at 95% confidence."),
    verdict: enumOf('VERDICT', ['BETTER', 'WORSE', 'SAME', 'TOO_FEW']).optional().describe('Against the baseline.'),
  })
  .meta({ id: 'Measure' });
export type Measure = z.infer<typeof Measure>;

export const VariationFigures = z
  .object({
    variation: Ref,
    isBaseline: z.boolean(),
    objectives: count.describe('Those that started in the period.'),
    outcome: Measure.optional().describe('The part of its objectives that were answered without errors, from 0 to 1.'),
    cost: Measure.optional().describe('The mean cents of an objective. Absent if a model had no price.'),
    costUnknown: z.boolean().optional(),
    latency: Measure.optional().describe("The median milliseconds of a model's reply."),
    feedback: Measure.optional().describe('The mean score of its rated objectives, from -1 to 1.'),
    message: z.string().describe('How it compares with the baseline, in a sentence.'),
  })
  .meta({ id: 'VariationFigures' });
export type VariationFigures = z.infer<typeof VariationFigures>;

export const compareVariations = route({
  method: 'GET',
  path: `${WORKSPACE}/agents/{id}/comparison`,
  summary: "Compare an agent's variations on the outcome, cost, latency and feedback of live objectives",
  scope: 'objectives:read',
  query: z.strictObject({
    days: days.describe('The period, which ends now.'),
    baselineVariationId: reference
      .optional()
      .describe('The default is the one that takes the rest of the traffic or, after a promotion, the one replaced.'),
  }),
  response: z.object({ variations: z.array(VariationFigures).describe('The baseline comes first.') }),
});
