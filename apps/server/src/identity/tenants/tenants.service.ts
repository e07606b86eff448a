import type { ListQuery, Subject, Tenant } from '@cadenya/contract';
import { type Queries, objectives, subjects, tenants, widgetSessions } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, eq, inArray } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { Sweep, inBatches } from '../../platform/queues/sweeps';
import { countsBy, mapPage } from '../../platform/resources/collection';
import { metaOf } from '../../platform/resources/metadata';
import type { WorkspaceCaller } from '../accounts/caller';
import { forgetAddresses } from '../audit/request-audit';
import { REVOKED } from '../visitors/collections';
import { Subjects, type TenantRow, Tenants, mentions, partyRefOf } from './parties';

const ERASED_AT_ONCE = 1000;

const isLive = eq(objectives.isReplay, false);

@Injectable()
export class TenantsService {
  constructor(private readonly database: Database) {}

  @Sweep('tenant erasure')
  erase() {
    return inBatches(() => this.eraseSome());
  }

  async list({ workspaceId }: WorkspaceCaller, { query: text, ...query }: ListQuery) {
    const page = await Tenants.page(this.database.db, workspaceId, query, mentions(tenants, text));
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Tenant> {
    return (await this.present([await Tenants.get(this.database.db, workspaceId, id)], true))[0]!;
  }

  /** Its sessions stop at once. The rest goes in the background. */
  async delete(caller: WorkspaceCaller, id: string): Promise<Tenant> {
    const row = await this.database.configure(caller, async (tx) => {
      const erasing = await Tenants.update(tx, await Tenants.get(tx, caller.workspaceId, id), {
        state: 'STATE_ERASING',
      });
      await tx.update(widgetSessions).set(REVOKED).where(eq(widgetSessions.tenantId, erasing.id));
      return erasing;
    });
    return (await this.present([row], true))[0]!;
  }

  /** All that is kept about a subject hangs off its row by cascading keys. The row goes last, so this can be repeated. */
  async deleteSubject(caller: WorkspaceCaller, tenantId: string, id: string): Promise<void> {
    const find = async (db: Queries) => Subjects.get(db, (await Tenants.get(db, caller.workspaceId, tenantId)).id, id);
    const theirs = eq(objectives.subjectId, (await find(this.database.db)).id);
    for (let hasMore = true; hasMore;) hasMore = await this.thinOut(theirs);
    await this.database.configure(caller, async (tx) => {
      const subject = await find(tx);
      // A turn's commit locks its objective and then the subject. The other order would deadlock with it.
      await tx.delete(objectives).where(theirs);
      await forgetAddresses(tx, subject.accountId, eq(subjects.id, subject.id));
      await Subjects.remove(tx, subject);
    });
  }

  async listSubjects({ workspaceId }: WorkspaceCaller, id: string, { query: text, ...query }: ListQuery) {
    const tenant = await Tenants.get(this.database.db, workspaceId, id);
    return mapPage(
      await Subjects.page(this.database.db, tenant.id, query, mentions(subjects, text)),
      async (rows): Promise<Subject[]> => {
        const ids = rows.map((row) => row.id);
        const objectivesOf = query.includeInfo
          ? await countsBy(this.database.db, objectives.subjectId, ids, isLive)
          : undefined;
        return rows.map((row) => ({
          metadata: metaOf(row),
          info: objectivesOf && { tenant: partyRefOf(tenant), objectiveCount: objectivesOf(row.id) },
        }));
      },
    );
  }

  /** Deletes a batch of objectives if more than one is left, so that no one statement is long. Says whether it did. */
  private async thinOut(whose: SQL): Promise<boolean> {
    const { db } = this.database;
    const some = db
      .select({ id: objectives.id })
      .from(objectives)
      .where(whose)
      .offset(ERASED_AT_ONCE)
      .limit(ERASED_AT_ONCE);
    return (await db.delete(objectives).where(inArray(objectives.id, some))).count > 0;
  }

  /** The tenant's row takes the rest with it. */
  private async eraseSome() {
    const { db } = this.database;
    const erasing = await db
      .select({ id: tenants.id, accountId: tenants.accountId })
      .from(tenants)
      .where(eq(tenants.state, 'STATE_ERASING'))
      .limit(10);
    for (const tenant of erasing) {
      const theirs = eq(objectives.tenantId, tenant.id);
      if (await this.thinOut(theirs)) continue;
      await db.delete(objectives).where(theirs);
      await forgetAddresses(db, tenant.accountId, eq(subjects.tenantId, tenant.id));
      await Tenants.remove(db, tenant);
    }
    return { hasMore: erasing.length > 0 };
  }

  private async present(rows: TenantRow[], withInfo = false): Promise<Tenant[]> {
    const columns = withInfo ? [subjects.tenantId, objectives.tenantId, widgetSessions.tenantId] : [];
    const ids = rows.map(({ id }) => id);
    const [members, runs, sessions] = await Promise.all(
      columns.map((column) =>
        countsBy(this.database.db, column, ids, column.table === objectives ? isLive : undefined),
      ),
    );
    return rows.map((row) => ({
      metadata: metaOf(row),
      info: members && {
        subjectCount: members(row.id),
        objectiveCount: runs!(row.id),
        widgetSessionCount: sessions!(row.id),
      },
      state: row.state,
    }));
  }
}
