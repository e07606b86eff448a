import { type BodyOf, type QueryOf, type Suite, SuiteSpec, type UpdateBody, type routes } from '@cadenya/contract';
import { type Queries, cases, suites } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, count, eq, inArray, isNotNull, sql } from 'drizzle-orm';
import { Models, enabledModel } from '../../catalog/models/collections';
import { Agents } from '../../catalog/references/agents';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { countsBy, mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { type SuiteRow, Suites } from './collections';
import { passK } from './pass-k';
import { validateChecks } from './validate-checks';

type Routes = typeof routes.suites;

async function columnsOfSpec(db: Queries, workspaceId: string, spec: SuiteSpec) {
  validateChecks(spec.checks, 'spec.checks');
  const { id: agentId } = await Agents.named(db, workspaceId, spec.agentId, 'spec.agent_id');
  const judge = spec.judgeModelId
    ? await enabledModel(db, workspaceId, spec.judgeModelId, 'spec.judge_model_id')
    : undefined;
  return { spec: { ...spec, agentId, judgeModelId: judge?.id }, agentId, judgeModelId: judge?.id ?? null };
}

/** The recorded trials of each task. A case that names no task is one of its own. */
const scoredTasks = (db: Queries, suiteIds: string[]) =>
  db
    .select({ suiteId: cases.suiteId, trials: count(), passed: count(sql`case when ${cases.score} = 1 then 1 end`) })
    .from(cases)
    .where(and(inArray(cases.suiteId, suiteIds), isNotNull(cases.score)))
    .groupBy(cases.suiteId, cases.task, sql`case when ${cases.task} is null then ${cases.id} end`);

@Injectable()
export class SuitesService {
  constructor(private readonly database: Database) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const agent = query.agentId ? await Agents.named(db, workspaceId, query.agentId, 'agent_id') : undefined;
    const page = await Suites.page(db, workspaceId, query, agent && eq(suites.agentId, agent.id));
    return mapPage(page, (rows) => this.present(rows));
  }

  create(caller: WorkspaceCaller, { metadata, spec }: BodyOf<Routes['create']>) {
    return this.write(caller, async (tx) =>
      Suites.insert(tx, caller, metadata, await columnsOfSpec(tx, caller.workspaceId, spec)),
    );
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Suite> {
    return (await this.present([await Suites.get(this.database.db, workspaceId, id)]))[0]!;
  }

  update(caller: WorkspaceCaller, id: string, body: UpdateBody) {
    return this.write(caller, async (tx) => {
      const current = await Suites.get(tx, caller.workspaceId, id);
      const next = updated(current, SuiteSpec, body);
      return Suites.update(tx, current, { ...next, ...(await columnsOfSpec(tx, caller.workspaceId, next.spec)) });
    });
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) =>
      Suites.remove(tx, await Suites.get(tx, caller.workspaceId, id)),
    );
  }

  private async write(caller: WorkspaceCaller, change: (tx: Queries) => Promise<SuiteRow>): Promise<Suite> {
    return (await this.present([await this.database.configure(caller, change)]))[0]!;
  }

  private async present(rows: SuiteRow[]): Promise<Suite[]> {
    const { db } = this.database;
    const ids = rows.map(({ id }) => id);
    const [agents, judges, casesOf, uncheckedOf, tasks, makerOf] = await Promise.all([
      Agents.byIds(
        db,
        rows.map(({ agentId }) => agentId),
      ),
      Models.byIds(
        db,
        rows.flatMap(({ judgeModelId }) => judgeModelId ?? []),
      ),
      countsBy(db, cases.suiteId, ids),
      countsBy(db, cases.suiteId, ids, eq(cases.needsChecks, true)),
      scoredTasks(db, ids),
      makersOf(db, rows),
    ]);
    const refOf = (row?: { id: string; name: string }) => row && { id: row.id, name: row.name };
    return rows.map((row) => {
      const rates = passK(tasks.filter(({ suiteId }) => suiteId === row.id));
      return {
        metadata: metaOf(row),
        spec: row.spec,
        info: {
          agent: refOf(agents.get(row.agentId)),
          judgeModel: refOf(judges.get(row.judgeModelId ?? '')),
          caseCount: casesOf(row.id),
          needingChecks: uncheckedOf(row.id),
          recordedPassK: rates.length > 0 ? rates : undefined,
          createdBy: makerOf(row),
        },
      };
    });
  }
}
