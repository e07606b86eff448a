import { setTimeout as sleep } from 'node:timers/promises';
import type { BodyOf, Comparison, Evaluation, QueryOf, routes } from '@cadenya/contract';
import type { Idempotency } from '@cadenya/loop';
import { Sealer, evaluations, objectives, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, eq, inArray } from 'drizzle-orm';
import { Agents, Variations } from '../../catalog/references/agents';
import { sealSecrets } from '../../engine/log/objective-secrets';
import { checkSameRequest, sendOnce } from '../../engine/objectives/idempotency';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { alreadyExists, invalid } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { Suites } from '../suites/collections';
import { type EvaluationRow, Evaluations } from './collections';
import { Driver } from './driver';
import { insertTrials } from './insert-trials';
import { Ledger } from './ledger';
import { Planner } from './planner';
import { presentEvaluations } from './present';
import { resultsOf } from './results';
import { comparisonOf, sidesOf } from './tallies';

type Routes = typeof routes.evaluations;

const DELETED_AT_ONCE = 200;
const CANCEL_WAIT_MS = 5000;
const CANCEL_POLL_MS = 50;

@Injectable()
export class EvaluationsService {
  constructor(
    private readonly database: Database,
    private readonly driver: Driver,
    private readonly ledger: Ledger,
    private readonly planner: Planner,
    private readonly sealer: Sealer,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const page = await Evaluations.page(db, workspaceId, query, ...(await this.conditionsOf(workspaceId, query)));
    return mapPage(page, (rows) => presentEvaluations(db, rows));
  }

  async create(caller: WorkspaceCaller, body: BodyOf<Routes['create']>, idempotency?: Idempotency) {
    const row = await sendOnce(
      idempotency,
      () => this.start(caller, body, idempotency),
      (repeated) => this.findStarted(caller, repeated),
    );
    const answer = await this.present(row);
    this.driver.advance(row.id);
    return answer;
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Evaluation> {
    return this.present(await Evaluations.get(this.database.db, workspaceId, id));
  }

  /** One that has ended stays as it is. Closing its trials takes a moment, which the answer waits for. */
  async cancel(caller: WorkspaceCaller, id: string): Promise<Evaluation> {
    let row = await this.stop(caller, id);
    for (const deadline = Date.now() + CANCEL_WAIT_MS; !row.finishedAt && Date.now() < deadline;) {
      await sleep(CANCEL_POLL_MS);
      row = await Evaluations.get(this.database.db, caller.workspaceId, row.id);
    }
    return this.present(row);
  }

  /** Replays go in batches, so that no one statement is long. */
  async delete(caller: WorkspaceCaller, id: string): Promise<void> {
    const { db } = this.database;
    const row = await this.stop(caller, id);
    const some = db
      .select({ id: objectives.id })
      .from(trials)
      .innerJoin(objectives, eq(objectives.id, trials.objectiveId))
      .where(eq(trials.evaluationId, row.id))
      .limit(DELETED_AT_ONCE);
    for (let hasMore = true; hasMore;)
      hasMore = (await db.delete(objectives).where(inArray(objectives.id, some))).count > 0;
    await this.database.transact(caller, (tx) => Evaluations.remove(tx, row));
  }

  /** Compares the candidates of the two. */
  async compare({ workspaceId }: WorkspaceCaller, id: string, baselineId: string): Promise<Comparison> {
    const { db } = this.database;
    const rows = [
      await Evaluations.get(db, workspaceId, id),
      await Evaluations.named(db, workspaceId, baselineId, 'baseline_evaluation_id'),
    ];
    const [after, before] = await Promise.all(rows.map(async (row) => sidesOf(await resultsOf(db, [row.id]))));
    return comparisonOf(after!.candidate, before!.candidate);
  }

  private async start(caller: WorkspaceCaller, body: BodyOf<Routes['create']>, idempotency?: Idempotency) {
    if (body.secrets?.length && !body.spec.liveReads) throw invalid('secrets', 'are used only with spec.liveReads');
    const { spec, setup, copies } = await this.planner.plan(caller, body.spec);
    const [id, { accountId, workspaceId, profileId }] = [Evaluations.newId(), caller];
    return this.database.transact(caller, async (tx) => {
      const [row] = await tx
        .insert(evaluations)
        .values({
          id,
          accountId,
          workspaceId,
          profileId,
          externalId: body.metadata?.externalId || null,
          labels: body.metadata?.labels,
          agentId: spec.agentId,
          suiteId: spec.suiteId,
          variationId: spec.variationId,
          spec,
          setup,
          sealedSecrets: sealSecrets(this.sealer, { id, sealedSecrets: null }, body.secrets),
          idempotencyKeyHash: idempotency?.keyHash,
          bodyHash: idempotency?.bodyHash,
        })
        .onConflictDoNothing()
        .returning();
      if (!row) throw alreadyExists();
      await insertTrials(tx, row, copies);
      return row;
    });
  }

  private async findStarted({ workspaceId }: WorkspaceCaller, idempotency: Idempotency) {
    const withKey = eq(evaluations.idempotencyKeyHash, idempotency.keyHash);
    const [row] = await Evaluations.all(this.database.db, workspaceId, withKey);
    if (row) checkSameRequest(row.bodyHash, idempotency);
    return row;
  }

  private async stop({ workspaceId }: WorkspaceCaller, id: string): Promise<EvaluationRow> {
    const row = await Evaluations.get(this.database.db, workspaceId, id);
    this.driver.follow(await this.ledger.stop(row.id, 'EVALUATION_STATE_CANCELLED', 'The evaluation was cancelled.'));
    return row;
  }

  /** An evaluation outlives its agent, its suite and its variation, so a canonical id is taken as it is. */
  private async conditionsOf(workspaceId: string, query: QueryOf<Routes['list']>): Promise<(SQL | undefined)[]> {
    const { db } = this.database;
    let { agentId, suiteId, variationId } = query;
    if (agentId && !agentId.startsWith('agent_'))
      agentId = (await Agents.named(db, workspaceId, agentId, 'agent_id')).id;
    if (suiteId && !suiteId.startsWith('suite_'))
      suiteId = (await Suites.named(db, workspaceId, suiteId, 'suite_id')).id;
    if (variationId && !variationId.startsWith('agentvar_')) {
      if (!agentId) throw invalid('variation_id', 'an external variation id needs agentId too');
      const agent = await Agents.named(db, workspaceId, agentId, 'agent_id');
      variationId = (await Variations.named(db, agent.id, variationId, 'variation_id')).id;
    }
    return [
      agentId ? eq(evaluations.agentId, agentId) : undefined,
      suiteId ? eq(evaluations.suiteId, suiteId) : undefined,
      variationId ? eq(evaluations.variationId, variationId) : undefined,
    ];
  }

  private async present(row: EvaluationRow): Promise<Evaluation> {
    return (await presentEvaluations(this.database.db, [row]))[0]!;
  }
}
