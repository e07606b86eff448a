import { z } from 'zod';
import { Ref, line, pageOf, paging, reference } from '../envelope';
import { route } from '../route';
import { enumOf, stringMap, timestamp } from '../wire';

export const AuditEvent = z
  .object({
    id: z.string(),
    createdAt: timestamp,
    workspaceId: z.string().optional().describe("Absent for what an account's workspaces share."),
    action: z.string().describe('What was done, such as `apiKeys.reveal`.'),
    actor: z.object({
      type: enumOf('ACTOR_TYPE', ['API_KEY', 'PERSON', 'VISITOR', 'MCP_CLIENT', 'SERVER_OWNER']),
      id: z.string().describe("An API key, a person's profile, a widget session or the caller of an MCP address."),
      profile: Ref.optional().describe('The person or key that it acted as.'),
      address: z.string(),
    }),
    requestId: z.string(),
    target: Ref.optional(),
    fields: z.array(z.string()).describe('The names of the fields that were set or changed.'),
    details: stringMap,
  })
  .meta({ id: 'AuditEvent' });
export type AuditEvent = z.infer<typeof AuditEvent>;

const { limit, cursor, sortOrder } = paging;

export const auditEventRoutes = {
  list: route({
    method: 'GET',
    path: '/v1/account/audit_events',
    summary: 'List who changed what, and who approved what',
    scope: 'audit:read',
    query: z.strictObject({
      limit,
      cursor,
      sortOrder,
      workspaceId: reference.optional().describe('Its own events, and those of the people and keys that reach it.'),
      action: line.optional().describe('One action, or a group such as `apiKeys`. Separate several with commas.'),
      actor: line.optional().describe("The id of an actor, or of a person's or key's profile."),
      target: line.optional().describe('The id of what was acted on.'),
      query: line.optional().describe('Any part of the name of what was acted on.'),
      request: line.optional().describe('A request id.'),
      since: timestamp.optional(),
      until: timestamp.optional(),
    }),
    response: pageOf(AuditEvent),
  }),
};
