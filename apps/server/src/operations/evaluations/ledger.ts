import type { EvaluationState } from '@cadenya/contract';
import { type Queries, evaluations, scenarios, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, inArray, sql } from 'drizzle-orm';
import { Objectives } from '../../engine/log/collections';
import { Database } from '../../platform/database/database';
import type { EvaluationRow, TrialRow } from './collections';
import { reserveFor } from './pace';
import { resultsOf } from './results';
import { capReached, underWay } from './spending';
import { hasPassed } from './tallies';

const DEFAULT_CONCURRENCY = 16;

/** Names an open trial. */
export interface OpenTrial {
  evaluationId: string;
  objectiveId: string;
}

type Figures = Pick<TrialRow, 'mockedCalls' | 'assumedApprovals' | 'modelCalls' | 'costCents' | 'modelMs'>;

export interface Outcome extends Pick<TrialRow, 'state' | 'findings'> {
  /** Absent if no replay was made. */
  figures?: Partial<Figures>;
  costUnknown?: boolean;
}

/** What a change leaves to be done: trials whose replay is to be started or cancelled. */
export interface Progress {
  due: OpenTrial[];
  /** Of the cost cap, while the evaluation runs. */
  leftCents?: number;
}

export const NOTHING: Progress = { due: [] };

/** As a literal, so that the partial index serves it. */
const isPending = sql`${trials.state} = 'TRIAL_STATE_PENDING'`;

/** It has been cut short, or has ended. It is shown as running until its last trial is closed, and its cost is final. */
const isOver = ({ state }: EvaluationRow) => state !== 'EVALUATION_STATE_RUNNING';

/**
 * Every change to the state of an evaluation or of its trials. Each holds the evaluation's row, so any number of
 * processes can make them, and making one twice does no harm.
 */
@Injectable()
export class Ledger {
  constructor(private readonly database: Database) {}

  /** Opens as many trials as there is room for, or ends the evaluation if it is done or has reached its cap. */
  advance(evaluationId: string): Promise<Progress> {
    return this.holding(evaluationId, (tx, evaluation) => this.goOn(tx, evaluation));
  }

  /** Records how a trial came out, and goes on. One that was skipped meanwhile stays so, but its cost counts. */
  close(
    { id, evaluationId, objectiveId }: TrialRow,
    { state, findings, figures, costUnknown }: Outcome,
  ): Promise<Progress> {
    return this.holding(evaluationId, async (tx, evaluation) => {
      const verdict = isOver(evaluation) ? {} : { state, findings };
      const { count } = await tx
        .update(trials)
        .set({ ...verdict, ...figures, ...(!figures && { objectiveId: null }), isOpen: false, judgingUntil: null })
        .where(and(eq(trials.id, id), eq(trials.isOpen, true)));
      if (count === 0) return NOTHING;
      // Its replay is done with its own copy of the case.
      await tx.delete(scenarios).where(eq(scenarios.objectiveId, objectiveId!));
      const spent = {
        costCents: evaluation.costCents + (figures?.costCents ?? 0),
        costUnknown: evaluation.costUnknown || costUnknown === true,
      };
      await tx.update(evaluations).set(spent).where(eq(evaluations.id, evaluationId));
      return this.goOn(tx, evaluation);
    });
  }

  /** Cuts it short, unless it is over. */
  stop(evaluationId: string, state: EvaluationState, message: string): Promise<Progress> {
    return this.holding(evaluationId, async (tx, evaluation) =>
      isOver(evaluation) ? NOTHING : this.cutShort(tx, evaluation, state, message),
    );
  }

  private holding(id: string, change: (tx: Queries, row: EvaluationRow) => Promise<Progress>): Promise<Progress> {
    return this.database.db.transaction(async (tx) => {
      const [row] = await tx.select().from(evaluations).where(eq(evaluations.id, id)).for('no key update');
      return row ? change(tx, row) : NOTHING;
    });
  }

  private async goOn(tx: Queries, evaluation: EvaluationRow): Promise<Progress> {
    if (evaluation.finishedAt) return NOTHING;
    const { id: evaluationId, spec } = evaluation;
    const { open, leftCents } = await underWay(tx, evaluation);
    if (isOver(evaluation)) {
      if (open === 0) await this.end(tx, evaluation, evaluation.state, false);
      return NOTHING;
    }
    const room = (spec.concurrency ?? DEFAULT_CONCURRENCY) - open;
    const next = await tx
      .select({ id: trials.id })
      .from(trials)
      .where(and(eq(trials.evaluationId, evaluationId), isPending))
      .orderBy(trials.id)
      .limit(room);
    const results = open + next.length === 0 ? await resultsOf(tx, [evaluationId]) : undefined;
    // With its last trial it may go past the cap, and yet be whole.
    if (leftCents <= 0 && (!results || results.some(({ skipped }) => skipped > 0)))
      return this.cutShort(tx, evaluation, 'EVALUATION_STATE_STOPPED', capReached(evaluation));
    if (results) {
      await this.end(tx, evaluation, 'EVALUATION_STATE_COMPLETED', hasPassed(results));
      return NOTHING;
    }
    const due: OpenTrial[] = [];
    const affordable = next[0] ? Math.floor(leftCents / (await reserveFor(tx, evaluationId, next[0].id))) : 0;
    for (const { id } of next.slice(0, Math.max(0, Math.max(1, affordable) - open))) {
      const objectiveId = Objectives.newId();
      await tx
        .update(trials)
        .set({ state: 'TRIAL_STATE_RUNNING', isOpen: true, objectiveId, allowanceCents: leftCents })
        .where(eq(trials.id, id));
      due.push({ evaluationId, objectiveId });
    }
    return { due, leftCents };
  }

  private async cutShort(
    tx: Queries,
    evaluation: EvaluationRow,
    state: EvaluationState,
    message: string,
  ): Promise<Progress> {
    const evaluationId = evaluation.id;
    const isUnfinished = inArray(trials.state, ['TRIAL_STATE_PENDING', 'TRIAL_STATE_RUNNING']);
    const skipped = await tx
      .update(trials)
      .set({ state: 'TRIAL_STATE_SKIPPED', findings: { message } })
      .where(and(eq(trials.evaluationId, evaluationId), isUnfinished))
      .returning({ objectiveId: trials.objectiveId });
    await tx
      .update(evaluations)
      .set({ state, stateMessage: message, sealedSecrets: null })
      .where(eq(evaluations.id, evaluationId));
    await this.goOn(tx, { ...evaluation, state });
    return { due: skipped.flatMap(({ objectiveId }) => (objectiveId ? { evaluationId, objectiveId } : [])) };
  }

  private async end(tx: Queries, { id }: EvaluationRow, state: EvaluationState, passed: boolean) {
    await tx
      .update(evaluations)
      .set({ state, passed, finishedAt: new Date(), sealedSecrets: null })
      .where(eq(evaluations.id, id));
  }
}
