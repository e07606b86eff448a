import type { Assertion, PartyRef } from '@cadenya/contract';
import { type Queries, subjects, tenants } from '@cadenya/store';
import { or, sql } from 'drizzle-orm';
import { invalid, wrongState } from '../../platform/http/api-error';
import { Collection, type Maker, holdsText } from '../../platform/resources/collection';

export type TenantRow = typeof tenants.$inferSelect;
export type SubjectRow = typeof subjects.$inferSelect;

export const Tenants = new Collection(tenants, { noun: 'tenant', prefix: 'tenant', parent: tenants.workspaceId });
export const Subjects = new Collection(subjects, { noun: 'subject', prefix: 'subj', parent: subjects.tenantId });
const WorkspaceSubjects = new Collection(subjects, { noun: 'subject', prefix: 'subj', parent: subjects.workspaceId });

/** Whom something belongs to. */
export interface Parties {
  tenantId: string | null;
  subjectId: string | null;
}

const renamed = (table: typeof tenants | typeof subjects) => ({
  name: sql`coalesce(nullif(excluded.name, ''), ${table.name})`,
});

/** Finds or makes the tenant and the subject that a request names. A given name replaces the one before. */
export async function assertParties(
  db: Queries,
  { accountId, workspaceId, profileId }: Required<Maker>,
  { tenant, subject }: { tenant?: Assertion; subject?: Assertion },
): Promise<Parties> {
  if (subject && !tenant) throw invalid('tenant', 'is required with a subject');
  if (!tenant) return { tenantId: null, subjectId: null };
  const rowOf = ({ id, name = '' }: Assertion) => ({ accountId, workspaceId, profileId, externalId: String(id), name });

  const [owner] = await db
    .insert(tenants)
    .values({ id: Tenants.newId(), ...rowOf(tenant) })
    .onConflictDoUpdate({ target: [tenants.workspaceId, tenants.externalId], set: renamed(tenants) })
    .returning();
  if (owner!.state === 'STATE_ERASING') throw wrongState('This tenant is being erased. Try again once it is gone.');
  if (!subject) return { tenantId: owner!.id, subjectId: null };

  const [member] = await db
    .insert(subjects)
    .values({ id: Subjects.newId(), tenantId: owner!.id, ...rowOf(subject) })
    .onConflictDoUpdate({ target: [subjects.tenantId, subjects.externalId], set: renamed(subjects) })
    .returning();
  return { tenantId: owner!.id, subjectId: member!.id };
}

/** Reads a list's `tenantId` and `subjectId` filters as canonical ids. */
export async function partiesInFilter(
  db: Queries,
  workspaceId: string,
  query: { tenantId?: string; subjectId?: string },
) {
  const tenant = query.tenantId ? await Tenants.named(db, workspaceId, query.tenantId, 'tenant_id') : undefined;
  if (!query.subjectId) return { tenantId: tenant?.id, subjectId: undefined };
  if (!tenant && !query.subjectId.startsWith('subj_'))
    throw invalid('subject_id', 'an external subject id needs tenantId too');
  const subject = await (tenant ? Subjects : WorkspaceSubjects).named(
    db,
    tenant?.id ?? workspaceId,
    query.subjectId,
    'subject_id',
  );
  return { tenantId: tenant?.id, subjectId: subject.id };
}

export const mentions = (table: typeof tenants | typeof subjects, text: string | undefined) =>
  text ? or(...[table.name, table.externalId].map((column) => holdsText(column, text))) : undefined;

export const partyRefOf = ({ id, externalId, name }: TenantRow | SubjectRow): PartyRef => ({
  id,
  externalId: externalId ?? '',
  name: name || undefined,
});

/** Looks up the tenant and the subject of each of some rows, for their `info`. */
export async function partyRefsOf(db: Queries, rows: Parties[]) {
  const owners = await Tenants.byIds(
    db,
    rows.flatMap(({ tenantId }) => tenantId ?? []),
  );
  const members = await Subjects.byIds(
    db,
    rows.flatMap(({ subjectId }) => subjectId ?? []),
  );
  return ({ tenantId, subjectId }: Parties) => {
    const [tenant, subject] = [owners.get(tenantId ?? ''), members.get(subjectId ?? '')];
    return { tenant: tenant && partyRefOf(tenant), subject: subject && partyRefOf(subject) };
  };
}
