import { type ApiKeySpec, type Role, SCOPES, withoutRedundant } from '@cadenya/contract';
import { type Queries, members, type profiles } from '@cadenya/store';
import { eq } from 'drizzle-orm';
import type { Caller } from './caller';

export type ProfileRow = typeof profiles.$inferSelect;

/** What these change or show is shared by every workspace. */
const ADMIN_ONLY = new Set(['account:manage', 'api_keys:admin', 'endpoints:manage', 'audit:read']);

export const SCOPES_OF_ROLE: Record<Role, ApiKeySpec['permissions']> = {
  ROLE_ADMIN: ['*'],
  ROLE_MEMBER: withoutRedundant(SCOPES.filter((scope) => !ADMIN_ONLY.has(scope))),
  ROLE_APPROVER: ['objectives:approve', 'workspaces:read'],
};

/** All that a person may do in an account. An admin reaches every workspace; others, those they are members of. */
export async function authorityOf(db: Queries, { id, accountId, role }: ProfileRow): Promise<Caller> {
  const isAdmin = role === 'ROLE_ADMIN';
  const memberships = isAdmin ? undefined : await db.select().from(members).where(eq(members.profileId, id));
  return {
    accountId,
    profileId: id,
    isAdmin,
    scopes: role ? SCOPES_OF_ROLE[role] : [],
    workspaces: memberships?.map(({ workspaceId }) => workspaceId) ?? 'all',
  };
}
