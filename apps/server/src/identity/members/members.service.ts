import { type BodyOf, type ListQuery, type Member, NAME_LIMIT, type Role, type routes } from '@cadenya/contract';
import { type Queries, members, profiles } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, inArray, isNotNull, or, sql } from 'drizzle-orm';
import { touch } from '../../platform/database/audited';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { holdsText, mapPage } from '../../platform/resources/collection';
import { accountMetaOf } from '../../platform/resources/metadata';
import { asAdmin } from '../access/current-access';
import { type Caller, reaches } from '../accounts/caller';
import { Profiles, Workspaces } from '../accounts/collections';
import { createPersonProfile } from '../accounts/provision';
import { type ProfileRow, authoritiesOf, authorityOf, isDemotion } from '../accounts/roles';
import { Links } from '../people/links';
import { People } from '../people/people';
import { planLoss } from './access-loss';

type NewMember = BodyOf<typeof routes.workspaceAdmin.addMember>;

const EMAIL = sql`${profiles.spec}::jsonb ->> 'email'`;

const IS_PERSON = isNotNull(profiles.role);

export async function presentPeople(db: Queries, rows: ProfileRow[]) {
  const authorities = await authoritiesOf(db, rows);
  return rows.map((row) => {
    const { workspaces } = authorities.get(row.id)!;
    return {
      metadata: accountMetaOf(row),
      spec: row.spec,
      role: row.role!,
      invited: !row.personId,
      workspaceIds: workspaces === 'all' ? undefined : [...workspaces],
    };
  });
}

const memberOf = ({ id, spec, role, personId }: ProfileRow, addedAt: Date | undefined): Member => ({
  profileId: id,
  actorId: id,
  name: spec.name,
  email: spec.email,
  addedAt: addedAt?.toISOString(),
  role: role!,
  invited: !personId,
});

/** A role holds in every workspace, so an invitation changes it only where that takes and gives nothing elsewhere. */
async function inNewRole(tx: Queries, person: ProfileRow, role: Role, workspaceId: string): Promise<ProfileRow> {
  const refusal = (why: string) =>
    invalid(
      'role',
      `cannot differ here, since ${why}. A role holds in every workspace: keep theirs, or change it first`,
    );
  if (person.role === 'ROLE_ADMIN') throw refusal(`${person.name} is an admin`);
  // An archived workspace counts too, since it can be restored.
  const authority = await authorityOf(tx, person);
  const held = (await Workspaces.all(tx, person.accountId)).filter(
    ({ id }) => reaches(authority, id) && (person.personId || id !== workspaceId),
  );
  const title = person.role === 'ROLE_MEMBER' ? 'a member' : 'an approver';
  if (held.length > 0) throw refusal(`${person.name} is ${title} in ${held.map(({ name }) => name).join(', ')}`);
  if (isDemotion(person.role!, role) && (await planLoss(tx, person, { type: 'role', role })).keys.length > 0)
    throw refusal(`keys that ${person.name} made as ${title} would stop`);
  return Profiles.update(tx, person, { role });
}

async function profileFor(
  tx: Queries,
  accountId: string,
  workspaceId: string,
  { profileId, email = '', role }: NewMember,
) {
  const [known] = profileId
    ? [await Profiles.named(tx, accountId, profileId, 'profile_id')]
    : await Profiles.all(tx, accountId, and(IS_PERSON, eq(EMAIL, email)));
  if (!known)
    return createPersonProfile(tx, accountId, role ?? 'ROLE_MEMBER', { name: email.slice(0, NAME_LIMIT), email });
  if (known.spec.type === 'PROFILE_TYPE_API_KEY')
    throw invalid('profile_id', "is an API key's profile; give the key the workspace instead");
  if (!known.role) throw invalid('profile_id', 'was removed from the account; invite them again by email');
  return role && role !== known.role ? inNewRole(tx, known, role, workspaceId) : known;
}

/** Whoever holds a reset link becomes the person, so an admin gets one only for someone who is in no other account. */
async function emailToReset(db: Queries, accountId: string, id: string): Promise<string> {
  const { personId, spec } = await Profiles.get(db, accountId, id);
  if (!personId)
    throw wrongState('This profile has no password. For an invited person, add them again for a new link.');
  if ((await db.$count(profiles, eq(profiles.personId, personId))) > 1)
    throw wrongState(
      'This person is in another account too. The operator can make a link with CADENYA_RESET_PASSWORD.',
    );
  return spec.email;
}

@Injectable()
export class MembersService {
  constructor(
    private readonly database: Database,
    private readonly links: Links,
    private readonly people: People,
  ) {}

  async listProfiles({ accountId }: Caller, { query: part, ...query }: ListQuery) {
    const matches = or(...[profiles.name, EMAIL].map((column) => holdsText(column, part ?? '')));
    const page = await Profiles.page(this.database.db, accountId, query, IS_PERSON, matches);
    return mapPage(page, (rows) => presentPeople(this.database.db, rows));
  }

  async resetLink(caller: Caller, id: string): Promise<string> {
    // The link is stored on another connection, so it is given out only if its maker is still an admin afterwards.
    // A removal that comes later than that finds it, and ends it.
    const link = await this.people.resetLink(await emailToReset(this.database.db, caller.accountId, id));
    await asAdmin(this.database, caller, (tx) => emailToReset(tx, caller.accountId, id));
    return link!;
  }

  /** Admins reach every workspace, so they are listed whether or not they were added. */
  async list({ accountId }: Caller, workspace: string, query: ListQuery) {
    const { db } = this.database;
    const { id } = await Workspaces.get(db, accountId, workspace);
    const all = await db.select().from(members).where(eq(members.workspaceId, id));
    const added = new Map(all.map(({ profileId, addedAt }) => [profileId, addedAt]));
    const reachesIt = or(inArray(profiles.id, [...added.keys()]), eq(profiles.role, 'ROLE_ADMIN'));
    const page = await Profiles.page(db, accountId, query, reachesIt);
    return mapPage(page, (rows) => rows.map((row) => memberOf(row, added.get(row.id))));
  }

  add(caller: Caller, workspace: string, body: NewMember): Promise<Member> {
    const { accountId } = caller;
    return asAdmin(this.database, caller, async (tx) => {
      const { id: workspaceId } = await Workspaces.get(tx, accountId, workspace);
      const profile = touch(tx, await profileFor(tx, accountId, workspaceId, body));
      const [member] = await tx
        .insert(members)
        .values({ workspaceId, profileId: profile.id })
        .onConflictDoUpdate({ target: [members.profileId, members.workspaceId], set: { workspaceId } })
        .returning();
      const invitationUrl = profile.personId ? undefined : await this.links.invite(tx, profile.id, caller.profileId);
      return { ...memberOf(profile, member!.addedAt), invitationUrl };
    });
  }
}
