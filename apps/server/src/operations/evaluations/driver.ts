import { isTerminal } from '@cadenya/loop';
import { evaluations, hasEnded, objectives, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, isNull, ne, not, or, sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Commit, Journal } from '../../engine/log/journal';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';
import { Sweep } from '../../platform/queues/sweeps';
import { sumOf } from '../../platform/statistics/sum';
import { isNotBeingJudged } from './grader';
import { Ledger, type OpenTrial, type Progress } from './ledger';
import { TrialSteps } from './trial-steps';

/** A process adds up the cost again once it has itself spent this share of what was left: near the cap, at each call. */
const UNWATCHED_SHARE = 1 / 64;

/**
 * Keeps evaluations moving. The process that commits a replay's end goes on from there at once, and a sweep finds what
 * a dying process left undone. All of it runs in the background, so a slow judge holds up nothing but its own trial.
 */
@Injectable()
export class Driver {
  /** The work under way in this process, and whether it has been asked for again since it began. */
  private readonly working = new Map<string, { again: boolean }>();
  private readonly unwatchedCents = new LRUCache<string, number>({ max: 1000 });

  constructor(
    journal: Journal,
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly logger: Logger,
    private readonly steps: TrialSteps,
  ) {
    journal.commits.subscribe((commit) => this.hear(commit));
  }

  @Sweep('evaluations')
  async sweep(): Promise<void> {
    const { db } = this.database;
    const running = await db
      .select({ id: evaluations.id })
      .from(evaluations)
      .where(and(isNull(evaluations.finishedAt), not(evaluations.isPurged)));
    for (const { id } of running) this.advance(id);
    const needsStep = or(isNull(objectives.id), hasEnded(objectives), ne(trials.state, 'TRIAL_STATE_RUNNING'));
    const behind = await db
      .select({ evaluationId: trials.evaluationId, objectiveId: sql<string>`${trials.objectiveId}` })
      .from(trials)
      .leftJoin(objectives, eq(objectives.id, trials.objectiveId))
      .where(and(sql`${trials.isOpen}`, isNotBeingJudged, needsStep));
    this.follow({ due: behind });
  }

  advance(evaluationId: string): void {
    this.inBackground(evaluationId, evaluationId, () => this.ledger.advance(evaluationId));
  }

  follow({ due }: Progress): void {
    for (const trial of due) this.step(trial);
  }

  private step(trial: OpenTrial): void {
    this.inBackground(trial.objectiveId, trial.evaluationId, () => this.steps.take(trial));
  }

  private hear({ objective, entries, state }: Commit): void {
    const evaluationId = objective.setup.replay?.evaluationId;
    if (!evaluationId) return;
    if (isTerminal(state.state) && !objective.parentId) return this.step({ evaluationId, objectiveId: objective.id });
    const costCents = sumOf(entries, (entry) => ('costCents' in entry && entry.costCents) || 0);
    if (costCents === 0) return;
    const unwatched = (this.unwatchedCents.get(evaluationId) ?? 0) - costCents;
    this.unwatchedCents.set(evaluationId, unwatched);
    if (unwatched <= 0) this.advance(evaluationId);
  }

  /** One run at a time for each key. */
  private inBackground(key: string, evaluationId: string, work: () => Promise<Progress>): void {
    const known = this.working.get(key);
    if (known) return void (known.again = true);
    const run = { again: false };
    this.working.set(key, run);
    void work()
      .then((progress) => {
        if (progress.leftCents) this.unwatchedCents.set(evaluationId, progress.leftCents * UNWATCHED_SHARE);
        this.follow(progress);
      })
      .catch((error: unknown) => this.logger.warn('an evaluation did not go on', error, { evaluationId }))
      .finally(() => {
        this.working.delete(key);
        if (run.again) this.inBackground(key, evaluationId, work);
      });
  }
}
