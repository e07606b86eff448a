import { type ApiKeySpec, Role, SCOPES, withoutRedundant } from '@cadenya/contract';
import { type Queries, isAmong, members, type profiles } from '@cadenya/store';
import type { Caller } from './caller';

export type ProfileRow = typeof profiles.$inferSelect;

/** What these change or show is shared by every workspace. */
const ADMIN_ONLY = new Set(['account:manage', 'api_keys:admin', 'endpoints:manage', 'audit:read']);

export const SCOPES_OF_ROLE: Record<Role, ApiKeySpec['permissions']> = {
  ROLE_ADMIN: ['*'],
  ROLE_MEMBER: withoutRedundant(SCOPES.filter((scope) => !ADMIN_ONLY.has(scope))),
  ROLE_APPROVER: ['objectives:approve', 'workspaces:read'],
};

/** `Role` lists the roles from the greatest to the least. */
export const isDemotion = (from: Role, to: Role) => Role.options.indexOf(to) > Role.options.indexOf(from);

type Holder = Pick<ProfileRow, 'id' | 'accountId' | 'role'>;

/** All that each person may do in an account. An admin reaches every workspace; others, those they are members of. */
export async function authoritiesOf(db: Queries, people: Holder[]): Promise<Map<string, Caller>> {
  const joined = new Map(people.flatMap(({ id, role }) => (role === 'ROLE_ADMIN' ? [] : [[id, [] as string[]]])));
  const memberships =
    joined.size > 0
      ? await db
          .select()
          .from(members)
          .where(isAmong(members.profileId, [...joined.keys()]))
      : [];
  for (const { profileId, workspaceId } of memberships) joined.get(profileId)!.push(workspaceId);
  return new Map(
    people.map(({ id, accountId, role }) => [
      id,
      {
        accountId,
        profileId: id,
        isAdmin: role === 'ROLE_ADMIN',
        scopes: role ? SCOPES_OF_ROLE[role] : [],
        workspaces: joined.get(id) ?? 'all',
      },
    ]),
  );
}

export const authorityOf = async (db: Queries, person: Holder) => (await authoritiesOf(db, [person])).get(person.id)!;
