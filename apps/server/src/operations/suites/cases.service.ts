import {
  type Added,
  type BodyOf,
  type Case,
  CaseSpec,
  type QueryOf,
  type UpdateBody,
  type routes,
} from '@cadenya/contract';
import { type Queries, cases } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, inArray, max, or } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { assertParties, partyRefsOf } from '../../identity/tenants/parties';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { DEFAULT_PAGE_SIZE, holdsText, mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { columnsOf, metaOf } from '../../platform/resources/metadata';
import { checkRoom, columnsOfCase, lockSuite } from './case-rows';
import { type CaseRow, SuiteCases, Suites } from './collections';

type Routes = typeof routes.suites.cases;

/** A suite of large cases is listed in shorter pages. */
const PAGE_BYTES = 16 * 2 ** 20;

/** Its messages are stored compressed. */
const SEARCHED = [cases.name, cases.task, cases.externalId];

function partiesOf(tx: Queries, caller: WorkspaceCaller, spec: CaseSpec, under = 'spec') {
  if (spec.subject && !spec.tenant) throw invalid(`${under}.tenant`, 'is required with a subject');
  return assertParties(tx, caller, spec);
}

/** No edit takes someone's conversation out of the reach of their erasure. */
function withKeptParties(spec: CaseSpec, before: CaseSpec): CaseSpec {
  for (const party of ['tenant', 'subject'] as const) {
    if (spec[party] && String(spec[party].id) !== before[party]?.id)
      throw invalid(`spec.${party}`, 'is that of the objective that the case was kept from, and cannot be changed');
  }
  return { ...spec, tenant: before.tenant, subject: before.subject };
}

@Injectable()
export class CasesService {
  constructor(private readonly database: Database) {}

  async list({ workspaceId }: WorkspaceCaller, suiteId: string, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const suite = await Suites.get(db, workspaceId, suiteId);
    const [largest] = await db
      .select({ bytes: max(cases.specBytes) })
      .from(cases)
      .where(eq(cases.suiteId, suite.id));
    const limit = Math.min(query.limit ?? DEFAULT_PAGE_SIZE, Math.ceil(PAGE_BYTES / (largest?.bytes ?? 1)));
    const needing = query.needsChecks === undefined ? undefined : eq(cases.needsChecks, query.needsChecks);
    const { query: text, ...rest } = query;
    const found = text ? or(...SEARCHED.map((column) => holdsText(column, text))) : undefined;
    const page = await SuiteCases.page(db, suite.id, { ...rest, limit }, needing, found);
    return mapPage(page, (rows) => this.present(rows));
  }

  async create(caller: WorkspaceCaller, suite: string, { metadata, spec }: BodyOf<Routes['create']>) {
    const columns = columnsOfCase(spec);
    const row = await this.inSuite(caller, suite, async (tx, suiteId) => {
      await checkRoom(tx, suiteId, 1);
      return SuiteCases.insert(tx, caller, metadata, { suiteId, ...columns, ...(await partiesOf(tx, caller, spec)) });
    });
    return this.one(row);
  }

  createMany(caller: WorkspaceCaller, suite: string, body: BodyOf<Routes['createMany']>): Promise<Added> {
    const { accountId, workspaceId, profileId } = caller;
    const given = body.cases.map(({ metadata, spec }, at) => ({
      id: SuiteCases.newId(),
      ...columnsOf(metadata),
      ...columnsOfCase(spec, `cases[${at}].spec`),
    }));
    const externalIds = given.flatMap(({ externalId }) => externalId ?? []);
    return this.inSuite(caller, suite, async (tx, suiteId) => {
      const held = await tx
        .select({ id: cases.id, externalId: cases.externalId })
        .from(cases)
        .where(and(eq(cases.suiteId, suiteId), inArray(cases.externalId, externalIds)));
      const taken = new Map(held.map(({ externalId, id }) => [externalId, id]));
      const rows: (typeof cases.$inferInsert)[] = [];
      const skipped: Added['skipped'] = [];
      for (const [at, row] of given.entries()) {
        const caseId = taken.get(row.externalId);
        if (caseId) {
          skipped.push({ id: row.externalId!, reason: 'The suite has a case with this external id.', caseId });
          continue;
        }
        if (row.externalId) taken.set(row.externalId, row.id);
        const parties = await partiesOf(tx, caller, row.spec, `cases[${at}].spec`);
        rows.push({ ...row, ...parties, accountId, workspaceId, profileId, suiteId });
      }
      await checkRoom(tx, suiteId, rows.length);
      if (rows.length > 0) await tx.insert(cases).values(rows);
      return { added: rows.map(({ id, name }) => ({ id, name })), skipped };
    });
  }

  async retrieve({ workspaceId }: WorkspaceCaller, suite: string, id: string) {
    const { db } = this.database;
    return this.one(await SuiteCases.get(db, (await Suites.get(db, workspaceId, suite)).id, id));
  }

  async update(caller: WorkspaceCaller, suite: string, id: string, body: UpdateBody) {
    const row = await this.inSuite(caller, suite, async (tx, suiteId) => {
      const current = await SuiteCases.get(tx, suiteId, id);
      const { spec, ...metadata } = updated(current, CaseSpec, body);
      const columns = current.objectiveId
        ? columnsOfCase(withKeptParties(spec, current.spec))
        : { ...columnsOfCase(spec), ...(await partiesOf(tx, caller, spec)) };
      return SuiteCases.update(tx, current, { ...metadata, ...columns });
    });
    return this.one(row);
  }

  delete(caller: WorkspaceCaller, suite: string, id: string): Promise<void> {
    return this.inSuite(caller, suite, async (tx, suiteId) =>
      SuiteCases.remove(tx, await SuiteCases.get(tx, suiteId, id)),
    );
  }

  private inSuite<T>(caller: WorkspaceCaller, suite: string, change: (tx: Queries, suiteId: string) => Promise<T>) {
    return this.database.transact(caller, async (tx) => change(tx, await lockSuite(tx, caller.workspaceId, suite)));
  }

  private async one(row: CaseRow): Promise<Case> {
    return (await this.present([row]))[0]!;
  }

  private async present(rows: CaseRow[]): Promise<Case[]> {
    const { db } = this.database;
    const [makerOf, partyRefs] = await Promise.all([makersOf(db, rows), partyRefsOf(db, rows)]);
    return rows.map((row) => ({
      metadata: metaOf(row),
      spec: row.spec,
      info: {
        objectiveId: row.objectiveId ?? undefined,
        needsChecks: row.needsChecks || undefined,
        ...partyRefs(row),
        createdBy: makerOf(row),
      },
    }));
  }
}
