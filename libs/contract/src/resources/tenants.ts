import { z } from 'zod';
import { Meta, flag, line, pageOf, paging, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf } from '../wire';

/** With `external_id:` before it, it still fits a reference. */
const PARTY_ID_LIMIT = 180;

/** Names a tenant or a subject by the caller's own id, making it if it is new. */
export const Assertion = z
  .strictObject({
    id: z
      .union([line.min(1).max(PARTY_ID_LIMIT), z.int()], {
        error: ({ input }) =>
          input === undefined ? 'is required' : 'must be text, or a whole number of at most 15 digits',
      })
      // A lookup would take it for the id after the prefix, which is someone else's.
      .refine((id) => !String(id).startsWith('external_id:'), 'must not begin with "external_id:"')
      .describe('Your own id, such as a number, an email address or `auth0|123`. A number stands for its digits.'),
    name: line.max(64).optional(),
  })
  .meta({ id: 'Assertion' });
export type Assertion = z.infer<typeof Assertion>;

export const PartyRef = z
  .object({ id: z.string(), externalId: z.string(), name: z.string().optional() })
  .meta({ id: 'PartyRef' });
export type PartyRef = z.infer<typeof PartyRef>;

export const Tenant = z
  .object({
    metadata: Meta,
    info: z.object({ subjectCount: count, objectiveCount: count, widgetSessionCount: count }).optional(),
    state: enumOf('STATE', ['ACTIVE', 'ERASING']),
  })
  .meta({ id: 'Tenant' });
export type Tenant = z.infer<typeof Tenant>;

export const Subject = z
  .object({ metadata: Meta, info: z.object({ tenant: PartyRef, objectiveCount: count }).optional() })
  .meta({ id: 'Subject' });
export type Subject = z.infer<typeof Subject>;

const ALL = `${WORKSPACE}/tenants`;
const ONE = `${ALL}/{id}`;
const read = { method: 'GET', scope: 'tenants:read' } as const;
const search = z.strictObject({
  ...paging,
  query: line.optional().describe('Any part of the name or the external id.'),
});

export const partyFilters = { tenantId: reference.optional(), subjectId: reference.optional() };

export const tenantRoutes = {
  list: route({ ...read, path: ALL, summary: 'List tenants', query: search, response: pageOf(Tenant) }),
  retrieve: route({
    ...read,
    path: ONE,
    summary: 'Get a tenant',
    query: z.strictObject({ includeInfo: flag }),
    response: Tenant,
  }),
  delete: route({
    method: 'DELETE',
    scope: 'tenants:manage',
    path: ONE,
    summary: 'Erase a tenant with all its subjects, objectives and sessions',
    query: z.strictObject({ includeInfo: flag }),
    response: Tenant,
  }),
  listSubjects: route({
    ...read,
    path: `${ONE}/subjects`,
    summary: "List a tenant's subjects",
    query: search,
    response: pageOf(Subject),
  }),
  deleteSubject: route({
    method: 'DELETE',
    scope: 'tenants:manage',
    path: `${ALL}/{tenantId}/subjects/{id}`,
    summary: 'Erase a subject with its objectives, cases, memories, connections and sessions',
  }),
};
