import { z } from 'zod';
import { Ref } from '../envelope';
import { WORKSPACE, route } from '../route';

export const trafficPercent = z
  .number()
  .min(0.01, 'must be at least 0.01; for no traffic, make the variation a draft')
  .max(100);

/**
 * The part of a variation's spec that says who gets it, and not what it does. Sharing, promoting and rolling back
 * change these fields, so a file that still holds the values which it began with must not set them again.
 */
export const rollOutFields = {
  draft: z.boolean().optional().describe('A draft gets no traffic but what names it.'),
  trafficPercent: trafficPercent
    .optional()
    .describe('Its share of new objectives. The live variations with no share divide the rest.'),
};

export const VariationTraffic = z
  .object({
    variation: Ref,
    draft: z.boolean(),
    percent: z.number().describe('Of new objectives. For one that takes the rest, all of the rest.'),
    takesRest: z.boolean().describe("It is live and has no share. Several such divide the rest by the agent's mode."),
    replaced: z.array(Ref).describe('Those that its promotion made drafts, and that rolling it back makes live again.'),
  })
  .meta({ id: 'VariationTraffic' });
export type VariationTraffic = z.infer<typeof VariationTraffic>;

export const Traffic = z
  .object({ message: z.string().describe('Who gets what, in a sentence.'), variations: z.array(VariationTraffic) })
  .meta({ id: 'Traffic' });
export type Traffic = z.infer<typeof Traffic>;

const step = <const V extends string>(verb: V, summary: string) =>
  route({
    method: 'POST',
    path: `${WORKSPACE}/agents/{agentId}/variations/{id}:${verb}` as const,
    summary,
    scope: 'agents:manage',
    response: Traffic,
  });

export const rollOutRoutes = {
  share: {
    ...step('share', 'Make a variation live with a share of new objectives'),
    body: z.strictObject({ percent: trafficPercent.describe('From 0.01 to 100.') }),
  },
  promote: step('promote', 'Give a variation all traffic, and make the others drafts'),
  rollBack: step('rollBack', 'Make a variation a draft, and bring back those that its promotion replaced'),
};

export const retrieveTraffic = route({
  method: 'GET',
  path: `${WORKSPACE}/agents/{id}/traffic`,
  summary: "Get how an agent's new objectives are divided among its variations",
  scope: 'agents:read',
  response: Traffic,
});
