import { evaluationCases, evaluations, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, lt, not, sql } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { Sweep, inBatches } from '../../platform/queues/sweeps';
import { Settings } from '../../platform/settings/settings';

/**
 * Retention purges replays as it does any objective. This removes the rest of an old evaluation's text: its copies of
 * the cases, and what its checks said. Its verdicts and figures stay, so the history of a suite is whole.
 */
@Injectable()
export class EvaluationRetention {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  @Sweep('evaluation retention')
  async purge(): Promise<void> {
    const days = this.settings.env.CADENYA_RETENTION_DAYS;
    if (days) await inBatches(() => this.purgeOne(days));
  }

  private purgeOne(days: number) {
    return this.database.db.transaction(async (tx) => {
      const isOld = lt(evaluations.finishedAt, sql`now() - make_interval(days => ${days}::int)`);
      const [old] = await tx
        .select({ id: evaluations.id, suiteId: evaluations.suiteId })
        .from(evaluations)
        .where(and(not(evaluations.isPurged), isOld))
        .limit(1)
        .for('no key update', { skipLocked: true });
      if (!old) return { hasMore: false };
      // An objective may be named by its user's words.
      const name = old.suiteId ? undefined : sql`${evaluationCases.sourceExternalId}`;
      await tx.update(evaluationCases).set({ content: null, name }).where(eq(evaluationCases.evaluationId, old.id));
      await tx
        .update(trials)
        .set({ findings: null, objectiveId: null, isOpen: false })
        .where(eq(trials.evaluationId, old.id));
      await tx.update(evaluations).set({ isPurged: true }).where(eq(evaluations.id, old.id));
      return { hasMore: true };
    });
  }
}
