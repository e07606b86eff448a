import { hasEnded, isAmong, objectives } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, lt, sql } from 'drizzle-orm';
import { handOverFiles } from '../../engine/forks/inheritance';
import { Database } from '../../platform/database/database';
import { Sweep, inBatches } from '../../platform/queues/sweeps';
import { Settings } from '../../platform/settings/settings';

const PURGED_AT_ONCE = 200;

/** The statistics go back 30 days, and a subject's hourly totals are as many as its objectives. */
const SUBJECT_TOTALS_DAYS = 32;

/**
 * Purges objectives that ended longer ago than the operator allows. Their children, logs, results, feedback and
 * webhook deliveries go with them. It leaves a fork its files, and passes over an objective that someone else holds.
 */
@Injectable()
export class Retention {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  @Sweep('retention')
  async purge(): Promise<void> {
    const days = this.settings.env.CADENYA_RETENTION_DAYS;
    if (days) await inBatches(() => this.purgeSome(days));
  }

  private async purgeSome(days: number) {
    const purged = [
      await this.purgeObjectives(days),
      await this.purgeSubjectTotals(Math.max(days, SUBJECT_TOTALS_DAYS)),
    ];
    return { hasMore: purged.includes(PURGED_AT_ONCE) };
  }

  private async purgeObjectives(days: number): Promise<number> {
    return this.database.db.transaction(async (tx) => {
      const oldest = await tx
        .select({ id: objectives.id })
        .from(objectives)
        .where(and(hasEnded(objectives), lt(objectives.lastActiveAt, sql`now() - make_interval(days => ${days}::int)`)))
        .orderBy(objectives.lastActiveAt)
        .limit(PURGED_AT_ONCE)
        .for('update', { skipLocked: true });
      const ids = oldest.map(({ id }) => id);
      if (ids.length === 0) return 0;
      await handOverFiles(tx, ids);
      return (await tx.delete(objectives).where(isAmong(objectives.id, ids))).count;
    });
  }

  private async purgeSubjectTotals(days: number): Promise<number> {
    const { count } = await this.database.client`
      delete from hourly_totals where ctid = any(array(
        select ctid from hourly_totals
        where subject_id is not null and hour < ${Math.floor(Date.now() / 3_600_000) - days * 24}
        order by hour limit ${PURGED_AT_ONCE} for update skip locked))`;
    return count;
  }
}
