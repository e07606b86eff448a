import { cleanText } from '@cadenya/contract/json';
import { cancelling, isTerminal } from '@cadenya/loop';
import { type ObjectiveRow, Sealer, evaluationCases, evaluations, isTransient, trials } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, sql } from 'drizzle-orm';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { Objectives } from '../../engine/log/collections';
import { openSecrets } from '../../engine/log/objective-secrets';
import { ObjectiveWriter } from '../../engine/objectives/objective-writer';
import { Replays } from '../../engine/replays/replays';
import { TemporaryLimits } from '../../identity/limits/temporary-limits';
import { Database } from '../../platform/database/database';
import { ApiError } from '../../platform/http/api-error';
import { Settings } from '../../platform/settings/settings';
import { type TrialContext, sideOf, specOf } from './collections';
import { Grader } from './grader';
import { Ledger, NOTHING, type OpenTrial, type Outcome, type Progress } from './ledger';

/** The sweep tries again after a fault. One that lasts must not hold its evaluation open for ever. */
const MOST_FAULTS = 5;

const errored = (message: string): Outcome => ({
  state: 'TRIAL_STATE_ERRORED',
  findings: { message: cleanText(message) },
});

const causeOf = ({ message, info }: ApiError) =>
  info.violations?.map(({ field, description }) => `${field}: ${description}`).join('; ') ?? message;

/** Does whatever an open trial needs next. It decides from the database alone, so any process can, at any time. */
@Injectable()
export class TrialSteps {
  constructor(
    private readonly database: Database,
    private readonly grader: Grader,
    private readonly ledger: Ledger,
    private readonly replays: Replays,
    private readonly sealer: Sealer,
    private readonly settings: Settings,
    private readonly snapshots: Snapshots,
    private readonly temporaryLimits: TemporaryLimits,
    private readonly writer: ObjectiveWriter,
  ) {}

  async take({ evaluationId, objectiveId }: OpenTrial): Promise<Progress> {
    const { db } = this.database;
    const [context] = await db
      .select({ trial: trials, evaluation: evaluations, frozen: evaluationCases })
      .from(trials)
      .innerJoin(evaluations, eq(evaluations.id, trials.evaluationId))
      .innerJoin(evaluationCases, eq(evaluationCases.id, trials.caseId))
      .where(and(eq(trials.evaluationId, evaluationId), sql`${trials.isOpen}`, eq(trials.objectiveId, objectiveId)));
    if (!context) return NOTHING;
    const { trial } = context;
    const replay = await Objectives.find(db, trial.workspaceId, objectiveId);
    if (trial.faults >= MOST_FAULTS) {
      const figures = replay && { costCents: replay.totalCostCents };
      return this.ledger.close(trial, { ...errored("An unexpected error stopped it. See the server's log."), figures });
    }
    try {
      const outcome = await this.next(context, replay);
      return outcome ? await this.ledger.close(trial, outcome) : NOTHING;
    } catch (error) {
      if (isTransient(error)) throw error;
      await db
        .update(trials)
        .set({ faults: sql`${trials.faults} + 1` })
        .where(eq(trials.id, trial.id));
      throw error;
    }
  }

  /** How the trial came out, if that is known now. */
  private async next(context: TrialContext, replay: ObjectiveRow | undefined): Promise<Outcome | undefined> {
    const { state, findings } = context.trial;
    const isWanted = state === 'TRIAL_STATE_RUNNING';
    if (!replay) return isWanted ? this.start(context) : { state, findings };
    if (isTerminal(replay.state)) return this.settings.has('worker') ? this.grader.grade(context, replay) : undefined;
    const message = context.evaluation.stateMessage;
    if (!isWanted) await this.writer.append(replay, replay.id, (log) => cancelling(log, { message }));
    return undefined;
  }

  private async start({ evaluation, frozen, trial }: TrialContext): Promise<Outcome | undefined> {
    const { db } = this.database;
    const { accountId, workspaceId, profileId, spec, setup } = evaluation;
    const caller = await this.database.latest({ accountId, workspaceId, profileId, revision: 0 });
    const snapshot = await this.snapshots.get(sideOf(evaluation, trial).snapshotId);
    const id = trial.objectiveId!;
    try {
      if (setup.isTemporary) await this.temporaryLimits.checkObjectives(workspaceId, 0);
      await this.replays.start(caller, snapshot, specOf(frozen)!, {
        id,
        evaluationId: evaluation.id,
        tenantId: frozen.tenantId,
        subjectId: frozen.subjectId,
        liveReads: spec.liveReads,
        simulatedUser: spec.simulatedUser,
        secrets: Object.entries(openSecrets(this.sealer, evaluation)).map(([name, value]) => ({ name, value })),
        // Under a limit, a sub-agent whose model has no price would refuse to run.
        maxCostCents: setup.isPriced ? trial.allowanceCents! : undefined,
      });
    } catch (error) {
      if (error instanceof ApiError) return errored(`It cannot be replayed: ${causeOf(error)}`);
      throw error;
    }
    // A cancel or a deletion may have found no replay a moment ago.
    if (!(await db.$count(trials, and(eq(trials.id, trial.id), eq(trials.objectiveId, id)))))
      await Objectives.remove(db, { id });
    return undefined;
  }
}
