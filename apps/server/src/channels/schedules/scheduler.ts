import { randomUUID } from 'node:crypto';
import { isSettled } from '@cadenya/loop';
import { agents, schedules, workspaces } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, lte, notInArray, sql } from 'drizzle-orm';
import { nextFiring } from '../../catalog/agents/next-firing';
import { type ScheduleRow, Schedules } from '../../catalog/agents/schedules';
import { Agents } from '../../catalog/references/agents';
import { Objectives } from '../../engine/log/collections';
import { ObjectivesService } from '../../engine/objectives/objectives.service';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { ApiError, wrongState } from '../../platform/http/api-error';
import { Logger } from '../../platform/logging/logger';
import { Sweep } from '../../platform/queues/sweeps';
import { presentSchedule } from './schedules.service';

const FIRINGS_PER_SWEEP = 200;

type Firing = { objectiveId: string; isNew: boolean } | { skipped: string };

/** Without the field of a request that the schedule's owner never sent. */
function causeOf({ info, message }: ApiError): string {
  const cause = info.violations?.map(({ description }) => description).join('; ') ?? message;
  return `No objective could start: ${cause.replace(/\.?$/, '.')}`;
}

/** Starts the objectives of schedules that are due. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly objectives: ObjectivesService,
  ) {}

  /** Each schedule is tried once a sweep, so one that keeps failing stays due without holding up the rest. */
  @Sweep('schedules')
  async sweep(): Promise<void> {
    const tried: string[] = [];
    for (let turn = 0; turn === tried.length && turn < FIRINGS_PER_SWEEP; turn++) {
      await this.fireNext(tried).catch((error: unknown) =>
        this.logger.warn('a schedule did not fire', error, { scheduleId: tried[turn] }),
      );
    }
  }

  /** One firing besides the set times, which stay as they are. A repeat under the same `key` starts nothing. */
  async runNow(caller: WorkspaceCaller, agentId: string, id: string, key: string = randomUUID()): Promise<void> {
    const { db } = this.database;
    const row = await Schedules.get(db, (await Agents.get(db, caller.workspaceId, agentId)).id, id);
    if (row.state === 'STATE_ARCHIVED') throw wrongState('An archived schedule does not run. Create a new one.');
    const firing = await this.fire(row, caller.revision, `now-${key.slice(0, 18)}`);
    if ('skipped' in firing) throw wrongState(firing.skipped);
    if (!firing.isNew) return;
    const record = {
      lastFireAt: new Date(),
      lastObjectiveId: firing.objectiveId,
      totalFires: sql`${schedules.totalFires} + 1`,
    };
    await this.database.transact(caller, (tx) => tx.update(schedules).set(record).where(eq(schedules.id, row.id)));
  }

  /** The next firing is counted from now, so that after downtime a schedule fires once and not once for each miss. */
  private fireNext(tried: string[]): Promise<void> {
    return this.database.db.transaction(async (tx) => {
      const [due] = await tx
        .select({ row: schedules, revision: workspaces.revision })
        .from(schedules)
        .innerJoin(workspaces, eq(workspaces.id, schedules.workspaceId))
        .innerJoin(agents, eq(agents.id, schedules.agentId))
        .where(
          and(
            lte(schedules.dueAt, sql`now()`),
            eq(workspaces.status, 'STATUS_ENABLED'),
            notInArray(schedules.id, tried),
          ),
        )
        .orderBy(schedules.dueAt)
        .limit(1)
        // A firing writes on another connection. If that waited for the agent's deletion, which waits for this
        // schedule, PostgreSQL could not see the deadlock.
        .for('no key update', { of: [agents, schedules], skipLocked: true });
      if (!due) return;
      // The firing may wait for a connection that is held by those who wait for these locks. This ends such a deadlock.
      await tx.execute(sql`set local idle_in_transaction_session_timeout = '60s'`);
      const { row, revision } = due;
      tried.push(row.id);
      const now = new Date(Math.max(Date.now(), row.dueAt!.getTime()));
      const outcome = await this.fire(row, revision, `${row.dueAt!.getTime()}000000`);
      const record =
        'skipped' in outcome
          ? { lastSkippedAt: now, lastSkipReason: outcome.skipped }
          : { lastFireAt: now, lastObjectiveId: outcome.objectiveId, totalFires: row.totalFires + 1 };
      await tx
        .update(schedules)
        .set({ ...record, dueAt: nextFiring(row.spec.schedule, now) })
        .where(eq(schedules.id, row.id));
    });
  }

  /** The external id names the firing, so one that is tried again after a crash finds its objective. */
  private async fire(row: ScheduleRow, revision: number, name: string): Promise<Firing> {
    const { accountId, workspaceId, profileId, agentId, labels } = row;
    const { schedule: _, overlapPolicy, ...opening } = row.spec;
    const externalId = `schedule:${row.id}:${name}`;
    const find = (reference: string) => Objectives.find(this.database.db, workspaceId, reference);

    const made = await find(externalId);
    if (made) return { objectiveId: made.id, isNew: false };
    const last =
      overlapPolicy !== 'OVERLAP_POLICY_ALLOW' && row.lastObjectiveId ? await find(row.lastObjectiveId) : undefined;
    if (last && !isSettled(last.state)) return { skipped: `The last objective, ${last.id}, was still under way.` };
    try {
      const caller = { accountId, workspaceId, profileId, revision };
      const body = { ...opening, agentId, metadata: { externalId, labels } };
      const objective = await this.objectives.prepare(caller, body, { scheduleId: row.id }, row.id);
      objective.setup.schedule = presentSchedule(row);
      const started = await this.objectives.begin(caller, objective);
      return { objectiveId: (started?.row ?? (await find(externalId)))!.id, isNew: Boolean(started) };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { skipped: causeOf(error) };
    }
  }
}
