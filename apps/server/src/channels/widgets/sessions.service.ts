import {
  type BodyOf,
  type QueryOf,
  type SecretValues,
  type WidgetSession,
  specified,
  type widgetSessionRoutes,
} from '@cadenya/contract';
import { type Queries, Sealer, forks, objectives, widgetSessions, widgets } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, and, desc, eq, gte, inArray, isNotNull, isNull, lt, lte, notExists, or, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { Agents } from '../../catalog/references/agents';
import { PinCheck, holdersOf } from '../../catalog/snapshots/pin-check';
import { SessionBinding } from '../../engine/context/session-binding';
import { openSecrets, sealSecrets } from '../../engine/log/objective-secrets';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Tenants, assertParties, partiesInFilter, partyRefsOf } from '../../identity/tenants/parties';
import {
  MESSAGES_PER_SESSION,
  REVOKED,
  type SessionRow,
  Sessions,
  Widgets,
  isLive,
  stateOf,
} from '../../identity/visitors/collections';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { Sweep } from '../../platform/queues/sweeps';
import { mapPage } from '../../platform/resources/collection';
import { opMetaOf } from '../../platform/resources/metadata';
import { PublicAddress } from '../../platform/settings/public-address';
import { eraseCases } from './erase-cases';
import { SessionTokens } from './session-tokens';

type Routes = typeof widgetSessionRoutes;

const LIFETIME_MS = 24 * 3_600_000;
const LIVE_PER_SUBJECT = 10;
const DELETED_PER_CALL = 10_000;
const PURGED_PER_SWEEP = 5000;
const ENDED_KEPT_DAYS = 30;

const hasExpired = lte(widgetSessions.expiresAt, sql`now()`);

const IN_STATE: Record<Exclude<WidgetSession['state'], 'STATE_UNSPECIFIED'>, SQL | undefined> = {
  STATE_ACTIVE: and(isLive, lt(widgetSessions.messageCount, MESSAGES_PER_SESSION)),
  STATE_EXHAUSTED: and(isLive, gte(widgetSessions.messageCount, MESSAGES_PER_SESSION)),
  STATE_EXPIRED: and(eq(widgetSessions.revoked, false), hasExpired),
  STATE_REVOKED: eq(widgetSessions.revoked, true),
};

/** Revokes the subject's sessions beyond the limit: those whose page has gone, and then the oldest. */
async function makeRoom(tx: Queries, { subjectId, widgetId }: SessionRow): Promise<void> {
  const ofSubject = and(eq(widgetSessions.subjectId, subjectId), eq(widgetSessions.widgetId, widgetId), isLive);
  const surplus = tx
    .select({ id: widgetSessions.id })
    .from(widgetSessions)
    .where(ofSubject)
    .orderBy(widgetSessions.released, desc(widgetSessions.id))
    .offset(LIVE_PER_SUBJECT);
  await tx
    .update(widgetSessions)
    .set({ ...REVOKED, displaced: true })
    .where(inArray(widgetSessions.id, surplus));
}

/** Each page load mints a session. One that began a conversation stays as long as that does, since lists filter by it. */
async function purgeEnded(db: Queries) {
  const { id, createdAt, expiresAt, lastActiveAt, revoked } = widgetSessions;
  const longAgo = sql`now() - make_interval(days => ${ENDED_KEPT_DAYS}::int)`;
  const isOld = or(lt(expiresAt, longAgo), and(revoked, lt(sql`coalesce(${lastActiveAt}, ${createdAt})`, longAgo)));
  const conversations = db.select({ id: objectives.id }).from(objectives).where(eq(objectives.widgetSessionId, id));
  const some = db
    .select({ id })
    .from(widgetSessions)
    .where(and(isOld, notExists(conversations)))
    .limit(PURGED_PER_SWEEP);
  const { count } = await db.delete(widgetSessions).where(inArray(id, some));
  return { hasMore: count === PURGED_PER_SWEEP };
}

@Injectable()
export class WidgetSessionsService {
  constructor(
    private readonly database: Database,
    private readonly binding: SessionBinding,
    private readonly pins: PinCheck,
    private readonly sealer: Sealer,
    private readonly tokens: SessionTokens,
    private readonly address: PublicAddress,
  ) {}

  @Sweep('secrets of expired sessions')
  async forgetSecrets(): Promise<void> {
    const stale = and(isNotNull(widgetSessions.sealedSecrets), hasExpired);
    await this.database.db.update(widgetSessions).set({ sealedSecrets: null }).where(stale);
  }

  @Sweep('ended sessions')
  purgeSome() {
    return purgeEnded(this.database.db);
  }

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const widget = query.widgetId ? await Widgets.named(db, workspaceId, query.widgetId, 'widget_id') : undefined;
    const { tenantId, subjectId } = await partiesInFilter(db, workspaceId, query);
    const state = specified(query.state);
    const page = await Sessions.page(
      db,
      workspaceId,
      query,
      widget && eq(widgetSessions.widgetId, widget.id),
      tenantId ? eq(widgetSessions.tenantId, tenantId) : undefined,
      subjectId ? eq(widgetSessions.subjectId, subjectId) : undefined,
      state && IN_STATE[state],
    );
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  async create(caller: WorkspaceCaller, { metadata, spec, secrets }: BodyOf<Routes['create']>): Promise<WidgetSession> {
    const expiresAt = new Date(spec.expiresAt ?? Date.now() + LIFETIME_MS);
    if (expiresAt.getTime() <= Date.now()) throw invalid('spec.expires_at', 'Session expiry must be in the future');
    const id = Sessions.newId();
    const named = spec.pinnedParameters && (await Widgets.find(this.database.db, caller.workspaceId, spec.widgetId));
    if (named) {
      const holders = holdersOf(named.agentId, named.variationId);
      await this.pins.check(caller, holders, spec.pinnedParameters!, 'spec.pinned_parameters');
    }

    const { row, dnsLabel } = await this.database.db.transaction(async (tx) => {
      // Held until the commit, so that archiving the widget cannot miss this session.
      const ofWorkspace = and(eq(widgets.workspaceId, caller.workspaceId), Widgets.matching(spec.widgetId));
      const [widget] = await tx.select().from(widgets).where(ofWorkspace).for('share');
      if (!widget) throw invalid('spec.widget_id', 'widget does not exist in this workspace');
      if (widget.state === 'STATE_ARCHIVED')
        throw wrongState('archived widgets cannot mint sessions, unarchive the widget first');
      const { tenantId, subjectId } = await assertParties(tx, caller, spec);
      const session = await Sessions.insert(
        tx,
        caller,
        { name: '', ...metadata },
        {
          id,
          widgetId: widget.id,
          tenantId: tenantId!,
          subjectId: subjectId!,
          agentId: widget.agentId,
          variationId: widget.variationId,
          scopes: caller.scopes,
          keyId: caller.keyId,
          pinnedParameters: spec.pinnedParameters ?? {},
          sealedSecrets: sealSecrets(this.sealer, { id, sealedSecrets: null }, secrets),
          sealedSigningKey: this.tokens.newSigningKey(id),
          expiresAt,
        },
      );
      await makeRoom(tx, session);
      return { row: session, dnsLabel: widget.dnsLabel };
    });

    const [session, credentials] = [await this.one(row), await this.tokens.issue(row, dnsLabel)];
    return {
      ...session,
      spec: { ...session.spec, token: credentials.token, tokenExpiresAt: credentials.tokenExpiresAt },
      credentials,
    };
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string) {
    return this.one(await Sessions.get(this.database.db, workspaceId, id));
  }

  async revoke(caller: WorkspaceCaller, id: string) {
    return this.one(await this.change(caller, id, () => REVOKED));
  }

  async setSecrets(caller: WorkspaceCaller, id: string, secrets: SecretValues) {
    const session = await this.change(caller, id, (row) => {
      if (['STATE_REVOKED', 'STATE_EXPIRED'].includes(stateOf(row)))
        throw wrongState('This session has ended. Mint a new one.');
      return { sealedSecrets: sealSecrets(this.sealer, row, secrets) ?? row.sealedSecrets };
    });
    const begun = await this.database.db
      .select()
      .from(objectives)
      .where(and(eq(objectives.widgetSessionId, session.id), isNull(objectives.parentId)));
    for (const row of begun) await this.binding.adopt(row, session);
    return this.one(session);
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.transact(caller, async (tx) =>
      Sessions.remove(tx, await Sessions.get(tx, caller.workspaceId, id)),
    );
  }

  deleteTenant(caller: WorkspaceCaller, tenantId: string) {
    return this.database.transact(caller, async (tx) => {
      const tenant = await Tenants.named(tx, caller.workspaceId, tenantId, 'tenant_id');
      const some = tx
        .select({ id: widgetSessions.id })
        .from(widgetSessions)
        .where(eq(widgetSessions.tenantId, tenant.id))
        .limit(DELETED_PER_CALL);
      const gone = await tx
        .delete(widgetSessions)
        .where(inArray(widgetSessions.id, some))
        .returning({ id: widgetSessions.id });
      // The last call also takes conversations whose sessions were deleted earlier.
      const ofSessions = ({ widgetSessionId }: { widgetSessionId: PgColumn }) =>
        gone.length < DELETED_PER_CALL
          ? isNotNull(widgetSessionId)
          : inArray(
              widgetSessionId,
              gone.map(({ id }) => id),
            );
      const forked = tx.select({ id: forks.objectiveId }).from(forks).where(ofSessions(forks));
      const theirs = and(
        eq(objectives.tenantId, tenant.id),
        or(ofSessions(objectives), inArray(objectives.id, forked)),
      );
      const { count: objectivesDeleted } = await tx.delete(objectives).where(theirs);
      // After the objectives, whose deletion waits for any copy that is being made.
      await eraseCases(tx, tenant.id, ofSessions);
      return { sessionsDeleted: gone.length, objectivesDeleted };
    });
  }

  private change(caller: WorkspaceCaller, id: string, next: (row: SessionRow) => Partial<SessionRow>) {
    return this.database.transact(caller, async (tx) => {
      const found = await Sessions.get(tx, caller.workspaceId, id);
      const [locked = found] = await tx
        .select()
        .from(widgetSessions)
        .where(eq(widgetSessions.id, found.id))
        .for('update');
      return Sessions.update(tx, locked, next(locked));
    });
  }

  private async one(row: SessionRow): Promise<WidgetSession> {
    return (await this.present([row], true))[0]!;
  }

  private async present(rows: SessionRow[], withInfo = false): Promise<WidgetSession[]> {
    const { db } = this.database;
    const partiesOf = await partyRefsOf(db, rows);
    const widgetRows = await Widgets.byIds(db, withInfo ? rows.map(({ widgetId }) => widgetId) : []);
    const agents = await Agents.byIds(db, withInfo ? rows.map(({ agentId }) => agentId) : []);
    return rows.map((row) => {
      const { widgetId, agentId, pinnedParameters, messageCount } = row;
      const [{ tenant, subject }, widget] = [partiesOf(row), widgetRows.get(widgetId)];
      const asserted = (party: typeof tenant) => ({ id: party?.externalId ?? '', name: party?.name });
      const info = {
        widget: { id: widgetId, name: widget?.name },
        agent: { id: agentId, name: agents.get(agentId)?.name },
        tenant,
        subject,
        host: widget ? this.address.ofWidget(widget.dnsLabel).host : '',
        messageCount,
        lastActiveAt: row.lastActiveAt?.toISOString(),
      };
      return {
        metadata: opMetaOf(row),
        spec: {
          widgetId,
          tenant: asserted(tenant),
          subject: asserted(subject),
          expiresAt: row.expiresAt.toISOString(),
          pinnedParameters,
          token: '',
        },
        info: withInfo ? info : undefined,
        state: stateOf(row),
        secrets: Object.keys(openSecrets(this.sealer, row)).map((name) => ({ name })),
      };
    });
  }
}
