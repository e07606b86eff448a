import type { AccessLoss, BodyOf, QueryOf, Role, routes } from '@cadenya/contract';
import { type Queries, invitations, members, profiles } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { invalid, notFound, wrongState } from '../../platform/http/api-error';
import { asAdmin } from '../access/current-access';
import type { Caller } from '../accounts/caller';
import { Profiles, Workspaces } from '../accounts/collections';
import { type ProfileRow, isDemotion } from '../accounts/roles';
import { type Loss, applyLoss, planLoss, presentLoss } from './access-loss';
import { presentPeople } from './members.service';

type Routes = typeof routes.workspaceAdmin;

async function getPerson(db: Queries, accountId: string, id: string): Promise<ProfileRow & { role: Role }> {
  const { role, ...profile } = await Profiles.get(db, accountId, id);
  if (!role) throw notFound('person', id);
  return { ...profile, role };
}

async function checkedPlan(db: Queries, person: ProfileRow, loss: Loss, keepKeys?: string[]) {
  if (person.role === 'ROLE_ADMIN') {
    if (loss.type === 'workspace') {
      throw wrongState('An admin reaches every workspace. Change their role first, or remove them from the account.');
    }
    const admins = await Profiles.all(db, person.accountId, eq(profiles.role, 'ROLE_ADMIN'));
    if (!admins.some(({ id, personId }) => personId && id !== person.id)) {
      throw wrongState('This is the last admin. Make another first.');
    }
  }
  return planLoss(db, person, loss, keepKeys);
}

/** Takes access from a person, and in the same commit from their keys. */
@Injectable()
export class RemovalsService {
  constructor(private readonly database: Database) {}

  async preview({ accountId }: Caller, id: string, query: QueryOf<Routes['previewRemoval']>): Promise<AccessLoss> {
    const { db } = this.database;
    const { workspaceId: workspace, role } = query;
    const person = await getPerson(db, accountId, id);
    if (role && !isDemotion(person.role, role)) return { keys: [], invitations: [], revealedKeys: [] };
    let loss: Loss = role ? { type: 'role', role } : { type: 'account' };
    if (workspace) {
      loss = { type: 'workspace', workspaceId: (await Workspaces.named(db, accountId, workspace, 'workspace_id')).id };
    }
    return presentLoss(db, await checkedPlan(db, person, loss));
  }

  /** The profile stays, with no role and no person, since what they made and did still names it. */
  fromAccount(caller: Caller, id: string, keepKeys?: string[]): Promise<AccessLoss> {
    return asAdmin(this.database, caller, async (tx) => {
      const person = await getPerson(tx, caller.accountId, id);
      const plan = await checkedPlan(tx, person, { type: 'account' }, keepKeys);
      await applyLoss(tx, caller, plan);
      await tx.delete(members).where(eq(members.profileId, person.id));
      await tx.delete(invitations).where(eq(invitations.profileId, person.id));
      await Profiles.update(tx, person, { role: null, personId: null });
      return presentLoss(tx, plan);
    });
  }

  fromWorkspace(caller: Caller, workspace: string, id: string, keepKeys?: string[]): Promise<void> {
    return asAdmin(this.database, caller, async (tx) => {
      const { id: workspaceId } = await Workspaces.get(tx, caller.accountId, workspace);
      const person = await getPerson(tx, caller.accountId, id);
      await applyLoss(tx, caller, await checkedPlan(tx, person, { type: 'workspace', workspaceId }, keepKeys));
      await tx.delete(members).where(and(eq(members.workspaceId, workspaceId), eq(members.profileId, person.id)));
      if ((await tx.$count(members, eq(members.profileId, person.id))) === 0) {
        await tx.delete(invitations).where(eq(invitations.profileId, person.id));
      }
    });
  }

  setRole(caller: Caller, id: string, { role, keepKeys }: BodyOf<Routes['setRole']>) {
    return asAdmin(this.database, caller, async (tx) => {
      const person = await getPerson(tx, caller.accountId, id);
      if (isDemotion(person.role, role)) {
        await applyLoss(tx, caller, await checkedPlan(tx, person, { type: 'role', role }, keepKeys));
      } else if (keepKeys?.length) throw invalid('keep_keys', 'goes only with a lesser role');
      return (await presentPeople(tx, [await Profiles.update(tx, person, { role })]))[0]!;
    });
  }
}
