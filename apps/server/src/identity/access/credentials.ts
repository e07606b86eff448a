import { setImmediate } from 'node:timers/promises';
import { type ApiKeySpec, type Route, externalIdIn, routes } from '@cadenya/contract';
import { profiles, temporaryWorkspaces } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import { Database } from '../../platform/database/database';
import { ApiError, denied } from '../../platform/http/api-error';
import type { Caller } from '../accounts/caller';
import { Workspaces } from '../accounts/collections';
import { authorityOf } from '../accounts/roles';
import { bearerOf, hashOfToken } from '../accounts/tokens';
import { ACCOUNT_HEADER, People, checkSameOrigin } from '../people/people';
import { callersOfKeys } from './key-callers';
import { KeyUse } from './key-use';

/** What a credential proves. `AccountAuthenticator` decides whether that is enough. */
export interface Identity {
  caller: Caller;
  /** The workspace that the path names, if the caller's account has it. */
  workspace?: { id: string; status: string; revision: number };
}

interface KeyRow {
  keyId: string;
  accountId: string;
  profileId: string;
  spec: string;
  state: string;
  kind: string;
  wasJustUsed: boolean | null;
  workspaceId: string | null;
  status: string;
  revision: number;
}

/** Tells who is behind an API key or a person's cookie. `reference` is the workspace in the path. */
@Injectable()
export class Credentials {
  private readonly unsent = new Map<string, Promise<KeyRow | undefined>>();

  constructor(
    private readonly database: Database,
    private readonly people: People,
    private readonly keyUse: KeyUse,
  ) {}

  identify(request: FastifyRequest, route: Route, reference: string | undefined): Promise<Identity | undefined> {
    const token = bearerOf(request);
    return token === undefined ? this.ofCookie(request, reference) : this.ofKey(token, reference, route);
  }

  async ofKey(token: string, reference: string | undefined, route?: Route): Promise<Identity | undefined> {
    const tokenHash = hashOfToken(token);
    const key = await this.lookUp(tokenHash, reference);
    if (!key || key.kind === 'temporary') {
      const ended = await this.ofEndedKey(tokenHash, route);
      if (ended || !key) return ended;
    }
    if (key.state !== 'STATE_ENABLED') throw denied('API_KEY_DISABLED', 'this API key is disabled');

    const spec = JSON.parse(key.spec) as ApiKeySpec;
    const caller = (await callersOfKeys(this.database.db, [{ ...key, spec, tokenHash }])).get(tokenHash);
    if (!caller) return undefined;
    if (!key.wasJustUsed) this.keyUse.note(key.keyId);
    return {
      caller,
      workspace: key.workspaceId ? { id: key.workspaceId, status: key.status, revision: key.revision } : undefined,
    };
  }

  /**
   * Uncached, so that a disabled key stops working at once in every process. Requests that arrive together share a
   * look-up, but only until it is sent: none is answered from a read that began before it came.
   */
  private lookUp(tokenHash: string, reference = ''): Promise<KeyRow | undefined> {
    const key = `${tokenHash} ${reference}`;
    let shared = this.unsent.get(key);
    if (!shared) {
      shared = setImmediate().then(() => {
        this.unsent.delete(key);
        return this.read(tokenHash, reference);
      });
      this.unsent.set(key, shared);
    }
    return shared;
  }

  private async read(tokenHash: string, reference: string): Promise<KeyRow | undefined> {
    const [id, externalId] = reference.startsWith('workspace_') ? [reference, ''] : ['', externalIdIn(reference)];
    const [row] = await this.database.client<KeyRow[]>`
      select k.id as "keyId", k.account_id as "accountId", k.actor_id as "profileId", k.spec, k.state, k.kind,
        k.last_used_at > now() - interval '1 minute' as "wasJustUsed",
        w.id as "workspaceId", w.status, w.revision
      from api_keys k
      left join workspaces w on w.account_id = k.account_id and (w.id = ${id} or w.external_id = ${externalId})
      where k.token_hash = ${tokenHash}`;
    return row;
  }

  /** The key of a claimed or expired workspace can only ask what became of it. */
  private async ofEndedKey(tokenHash: string, route?: Route): Promise<Identity | undefined> {
    const [row] = await this.database.db
      .select()
      .from(temporaryWorkspaces)
      .where(eq(temporaryWorkspaces.keyHash, tokenHash));
    if (!row || (!row.claimedAt && row.expiresAt > new Date())) return undefined;
    const { accountId, workspaceId } = row;
    if (route === routes.workspaces.claimStatus) {
      return {
        caller: { accountId, profileId: '', scopes: [], workspaces: [workspaceId], isTemporary: true },
        workspace: { id: workspaceId, status: 'STATUS_ENABLED', revision: 0 },
      };
    }
    const [reason, message] = row.claimedAt
      ? ['TEMPORARY_WORKSPACE_CLAIMED', 'this workspace was claimed, which ended its key; run `cadenya auth login`']
      : ['TEMPORARY_WORKSPACE_EXPIRED', 'this workspace expired unclaimed; create another'];
    throw new ApiError('unauthenticated', message, { reason, metadata: { workspace_id: workspaceId } });
  }

  private async ofCookie(request: FastifyRequest, reference?: string): Promise<Identity | undefined> {
    const chosen = request.headers[ACCOUNT_HEADER];
    if (typeof chosen !== 'string') return undefined;
    checkSameOrigin(request);
    const session = await this.people.sessionOf(request);
    if (!session) return undefined;
    const { db } = this.database;
    const [profile] = await db
      .select()
      .from(profiles)
      .where(
        and(
          eq(profiles.personId, session.person.id),
          chosen === 'default' ? undefined : eq(profiles.accountId, chosen),
        ),
      )
      .orderBy(profiles.id)
      .limit(1);
    if (!profile) return undefined;
    return {
      caller: { ...(await authorityOf(db, profile)), credentialId: session.id },
      workspace: reference === undefined ? undefined : await Workspaces.find(db, profile.accountId, reference),
    };
  }
}
