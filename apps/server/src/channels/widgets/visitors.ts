import { isAmong, widgetSessions, workspaces } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, lt, sql } from 'drizzle-orm';
import { type Access, type Loader, byId, whileFound } from '../../identity/access/access-watch';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { MESSAGES_PER_SESSION, type SessionRow, isLive, keyIsGood, stateOf } from '../../identity/visitors/collections';
import { Database } from '../../platform/database/database';
import { ApiError, denied } from '../../platform/http/api-error';
import { SessionTokens, expiryOf, sessionIdIn } from './session-tokens';

/** Someone chatting in a widget. The services that it goes through see it as the key that minted its session. */
export interface Visitor {
  session: SessionRow;
  caller: WorkspaceCaller;
  access: Access;
}

const RENEWALS_PER_MINUTE = 30;

const isAuthorized = sql<boolean>`${workspaces.status} = 'STATUS_ENABLED' and (${keyIsGood})`;

const loadLiveSessions: Loader<unknown> = async (db, ids) =>
  byId(
    await db
      .select({ id: widgetSessions.id })
      .from(widgetSessions)
      .innerJoin(workspaces, eq(workspaces.id, widgetSessions.workspaceId))
      .where(and(isAmong(widgetSessions.id, ids), isLive, isAuthorized)),
  );

const unknown = (reason: string, message: string) => new ApiError('unauthenticated', message, { reason });

/** Checks session tokens, and keeps each session within its allowances. */
@Injectable()
export class Visitors {
  constructor(
    private readonly database: Database,
    private readonly tokens: SessionTokens,
  ) {}

  async withToken(token: string, widgetId?: string): Promise<Visitor> {
    const [found] = await this.sessions().where(eq(widgetSessions.id, sessionIdIn(token) ?? ''));
    const ofWidget = found && (widgetId ?? found.session.widgetId) === found.session.widgetId;
    const verdict = ofWidget ? await this.tokens.verify(token, found.session) : 'forged';
    if (!found || verdict === 'forged') throw unknown('TOKEN_INVALID', 'Widget access token is not valid');

    const { session, revision, authorized } = found;
    if (session.revoked)
      throw denied('SESSION_REVOKED', 'Widget session revoked', session.displaced ? { cause: 'displaced' } : undefined);
    if (stateOf(session) === 'STATE_EXPIRED') throw denied('SESSION_EXPIRED', 'Widget session expired');
    if (!authorized) throw denied('SESSION_REVOKED', 'Widget session authorization revoked');
    if (verdict === 'expired') throw unknown('TOKEN_EXPIRED', 'Widget access token expired');
    const { accountId, workspaceId, profileId, scopes, subjectId } = session;
    return {
      session,
      caller: { accountId, workspaceId, profileId, scopes, revision, workspaces: [workspaceId], visitorId: subjectId },
      access: { conditions: [whileFound(loadLiveSessions, session.id)], expiresAt: expiryOf(token) },
    };
  }

  /** Counts a message first, so that parallel ones cannot pass the allowance. One that is refused is given back. */
  async spendMessage<T>({ session }: Visitor, send: () => Promise<T>): Promise<T> {
    const add = (change: number) =>
      this.database.db
        .update(widgetSessions)
        .set({ messageCount: sql`${widgetSessions.messageCount} + ${change}`, lastActiveAt: new Date() })
        .where(
          and(eq(widgetSessions.id, session.id), lt(widgetSessions.messageCount, MESSAGES_PER_SESSION + 1 - change)),
        );
    if ((await add(1)).count === 0) {
      throw new ApiError('resource_exhausted', 'Widget session has spent its message allowance', {
        reason: 'SESSION_EXHAUSTED',
      });
    }
    return send().catch(async (error: unknown) => {
      await add(-1);
      throw error;
    });
  }

  async release({ session }: Visitor): Promise<void> {
    await this.database.db.update(widgetSessions).set({ released: true }).where(eq(widgetSessions.id, session.id));
  }

  /** False if the session has renewed too often this minute. */
  async countRenewal({ session }: Visitor): Promise<boolean> {
    const { renewals, renewalsSince } = widgetSessions;
    const fresh = sql`${renewalsSince} < now() - interval '1 minute'`;
    const [row] = await this.database.db
      .update(widgetSessions)
      .set({
        renewals: sql`case when ${fresh} then 1 else ${renewals} + 1 end`,
        renewalsSince: sql`case when ${fresh} then now() else ${renewalsSince} end`,
      })
      .where(eq(widgetSessions.id, session.id))
      .returning({ renewals });
    return (row?.renewals ?? 0) <= RENEWALS_PER_MINUTE;
  }

  private sessions() {
    return this.database.db
      .select({
        session: widgetSessions,
        revision: workspaces.revision,
        authorized: isAuthorized,
      })
      .from(widgetSessions)
      .innerJoin(workspaces, eq(workspaces.id, widgetSessions.workspaceId));
  }
}
