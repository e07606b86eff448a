import type { AuditEvent, Page, QueryOf, routes } from '@cadenya/contract';
import { auditEvents } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, asc, desc, eq, gt, gte, inArray, like, lt, or, sql } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { Sweep } from '../../platform/queues/sweeps';
import {
  DEFAULT_PAGE_SIZE,
  checkCursor,
  holdsText,
  likeText,
  mapPage,
  toPage,
} from '../../platform/resources/collection';
import { Settings } from '../../platform/settings/settings';
import type { Caller } from '../accounts/caller';
import { Profiles, Workspaces } from '../accounts/collections';
import { decisionOf, eventOf, originOf } from './request-audit';
import { bearsOn } from './workspace-events';

type Row = typeof auditEvents.$inferSelect;

/** Who calls an MCP address, and for whom. */
interface McpClient {
  id: string;
  address: { id: string };
  context: { view: ConfigView; subjectId?: string | null };
}

const PURGED_PER_SWEEP = 5000;

const isOrIsIn = (action: string) =>
  or(eq(auditEvents.action, action), like(auditEvents.action, `${likeText(action)}.%`));

/** Reads the trail, and ends it where the operator says. No route changes or deletes an event. */
@Injectable()
export class AuditTrail {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /** A caller who reaches only some workspaces sees their events, and none of those that the account shares. */
  async list(caller: Caller, query: QueryOf<typeof routes.auditEvents.list>): Promise<Page<AuditEvent>> {
    const { db } = this.database;
    const { limit = DEFAULT_PAGE_SIZE, cursor, action, actor, target, request, since, until } = query;
    checkCursor(cursor, 'audit');
    const workspace = query.workspaceId
      ? await Workspaces.named(db, caller.accountId, query.workspaceId, 'workspace_id')
      : undefined;
    const [events, ascending] = [auditEvents, query.sortOrder === 'asc'];
    const rows = await db
      .select()
      .from(events)
      .where(
        and(
          eq(events.accountId, caller.accountId),
          caller.workspaces === 'all' ? undefined : inArray(events.workspaceId, [...caller.workspaces]),
          workspace && or(eq(events.workspaceId, workspace.id), bearsOn(workspace)),
          action ? or(...action.split(',').map(isOrIsIn)) : undefined,
          query.query ? holdsText(events.targetName, query.query) : undefined,
          actor ? or(eq(events.actorId, actor), eq(events.profileId, actor)) : undefined,
          target ? eq(events.targetId, target) : undefined,
          request ? eq(events.requestId, request) : undefined,
          since ? gte(events.createdAt, new Date(since)) : undefined,
          until ? lt(events.createdAt, new Date(until)) : undefined,
          cursor ? (ascending ? gt : lt)(events.id, cursor) : undefined,
        ),
      )
      .orderBy((ascending ? asc : desc)(events.id))
      .limit(limit + 1);
    return mapPage(
      toPage(rows, limit, ({ id }) => id),
      (items) => this.present(items),
    );
  }

  /** Such a decision is in no log, so its event is committed alone, before the call is sent. */
  async decidedOverMcp(
    request: FastifyRequest,
    { id: actorId, address, context: { view, subjectId } }: McpClient,
    call: { id: string; name: string },
    approved: boolean,
  ): Promise<void> {
    const { accountId, workspaceId } = view;
    const origin = originOf(request, { accountId, workspaceId, actorType: 'ACTOR_TYPE_MCP_CLIENT', actorId });
    const details = { addressId: address.id, ...(subjectId && { subjectId }) };
    await this.database.db.insert(auditEvents).values(eventOf(origin, decisionOf(approved), call, details));
  }

  private async present(rows: Row[]): Promise<AuditEvent[]> {
    const profiles = await Profiles.byIds(
      this.database.db,
      rows.flatMap(({ profileId }) => profileId ?? []),
    );
    return rows.map(({ id, action, requestId, fields, details, profileId, ...row }) => ({
      id,
      createdAt: row.createdAt.toISOString(),
      workspaceId: row.workspaceId ?? undefined,
      action,
      actor: {
        type: row.actorType,
        id: row.actorId,
        profile: profileId ? { id: profileId, name: profiles.get(profileId)?.name } : undefined,
        address: row.address,
      },
      requestId,
      target: row.targetId ? { id: row.targetId, name: row.targetName ?? undefined } : undefined,
      fields,
      details,
    }));
  }

  /** Ids sort by time, so the oldest events are found with no index of their own. */
  @Sweep('audit retention')
  async purgeSome() {
    const days = this.settings.env.CADENYA_AUDIT_DAYS;
    const [{ db }, { id, createdAt }] = [this.database, auditEvents];
    const oldest = db.select({ id }).from(auditEvents).orderBy(id).limit(PURGED_PER_SWEEP);
    const isOld = lt(createdAt, sql`now() - make_interval(days => ${days}::int)`);
    const { count } = await db.delete(auditEvents).where(and(inArray(id, oldest), isOld));
    return { hasMore: count === PURGED_PER_SWEEP };
  }
}
