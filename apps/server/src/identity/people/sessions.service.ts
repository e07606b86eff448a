import { SCOPES, type Session, holdsScope } from '@cadenya/contract';
import { accounts, profiles } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import { Database } from '../../platform/database/database';
import { Settings } from '../../platform/settings/settings';
import { workspacesOf } from '../accounts/reached-workspaces';
import { authorityOf } from '../accounts/roles';
import { hashOfToken } from '../accounts/tokens';
import { Links } from './links';
import type { Person } from './people';

@Injectable()
export class SessionsService {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly links: Links,
  ) {}

  async describe(person: Person | undefined): Promise<Session> {
    const { db } = this.database;
    const signUpOpen = this.settings.env.CADENYA_SIGN_UP;
    if (!person) return { accounts: [], signUpOpen };
    const rows = await db
      .select({ profile: profiles, name: accounts.name })
      .from(profiles)
      .innerJoin(accounts, eq(accounts.id, profiles.accountId))
      .where(eq(profiles.personId, person.id))
      .orderBy(profiles.id);
    const described = rows.map(async ({ profile, name }) => {
      const authority = await authorityOf(db, profile);
      const scopes = SCOPES.filter((scope) => holdsScope(authority.scopes, scope));
      const reached = await workspacesOf(db, authority);
      const workspaces = reached.map((workspace) => ({ id: workspace.id, name: workspace.name }));
      return { id: profile.accountId, name, profileId: profile.id, role: profile.role!, scopes, workspaces };
    });
    return { person: { name: person.name, email: person.email }, accounts: await Promise.all(described), signUpOpen };
  }

  async accept(request: FastifyRequest, person: Person, token: string): Promise<void> {
    await this.database.db.transaction((tx) => this.links.accept(tx, hashOfToken(token), person, request));
  }
}
