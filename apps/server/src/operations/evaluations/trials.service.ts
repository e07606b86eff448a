import { type QueryOf, type Trial, type routes, externalIdIn, specified } from '@cadenya/contract';
import { evaluationCases, isAmong, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, inArray, or } from 'drizzle-orm';
import { Objectives } from '../../engine/log/collections';
import { Transcripts } from '../../engine/replays/transcripts';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { notFound } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { type EvaluationRow, Evaluations, type TrialRow, Trials, specOf } from './collections';
import { presentTrial } from './present';

@Injectable()
export class TrialsService {
  constructor(
    private readonly database: Database,
    private readonly transcripts: Transcripts,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, id: string, query: QueryOf<typeof routes.evaluations.listTrials>) {
    const { db } = this.database;
    const evaluation = await Evaluations.get(db, workspaceId, id);
    const state = specified(query.state);
    const page = await Trials.page(
      db,
      evaluation.id,
      query,
      state && eq(trials.state, state),
      query.caseId ? inArray(trials.caseId, this.frozenFrom(evaluation, query.caseId)) : undefined,
    );
    return mapPage(page, (rows) => this.present(evaluation, rows));
  }

  async retrieve({ workspaceId }: WorkspaceCaller, evaluationId: string, id: string) {
    const { db } = this.database;
    const evaluation = await Evaluations.get(db, workspaceId, evaluationId);
    const row = await Trials.get(db, evaluation.id, id);
    const [frozen] = await db.select().from(evaluationCases).where(eq(evaluationCases.id, row.caseId));
    if (!frozen) throw notFound('trial', id);
    const replay = row.objectiveId ? await Objectives.find(db, workspaceId, row.objectiveId) : undefined;
    return {
      ...presentTrial(evaluation, frozen, row),
      recording: specOf(frozen)?.messages ?? [],
      run: replay && (await this.transcripts.of(replay)),
    };
  }

  /** By the id or the external id that the case had then. It may be gone now. */
  private frozenFrom({ id }: EvaluationRow, reference: string) {
    const { evaluationId, sourceId, sourceExternalId } = evaluationCases;
    const isNamed = or(eq(sourceId, reference), eq(sourceExternalId, externalIdIn(reference)));
    return this.database.db
      .select({ id: evaluationCases.id })
      .from(evaluationCases)
      .where(and(eq(evaluationId, id), isNamed));
  }

  private async present(evaluation: EvaluationRow, rows: TrialRow[]): Promise<Trial[]> {
    const { id, sourceId, name } = evaluationCases;
    const ids = rows.map(({ caseId }) => caseId);
    const frozen = await this.database.db.select({ id, sourceId, name }).from(evaluationCases).where(isAmong(id, ids));
    const byId = new Map(frozen.map((one) => [one.id, one]));
    return rows.flatMap((row) => (byId.has(row.caseId) ? presentTrial(evaluation, byId.get(row.caseId)!, row) : []));
  }
}
