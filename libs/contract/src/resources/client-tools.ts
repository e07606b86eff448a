import { z } from 'zod';
import { jsonObject } from '../wire';

const ClientTool = z
  .strictObject({
    name: z
      .string()
      .regex(/^(?!_)[\w-]{1,64}(?<!_)$/, 'must be 1 to 64 letters, digits, "-" or "_", with no "_" at either end'),
    description: z.string().max(10_000).optional(),
    parameters: jsonObject.optional(),
    requiresApproval: z.boolean().optional(),
  })
  .meta({ id: 'ClientTool' });
export type ClientTool = z.infer<typeof ClientTool>;

export const ClientTools = z.strictObject({ definitions: z.array(ClientTool).max(128).default([]) });
