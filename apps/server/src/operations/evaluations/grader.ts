import type { CheckResult, Transcript } from '@cadenya/contract';
import { type ObjectiveRow, trials } from '@cadenya/store';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { type SQL, and, eq, isNull, lte, or, sql } from 'drizzle-orm';
import { Providers } from '../../catalog/models/providers';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { LogCache } from '../../engine/log/log-cache';
import { callsIn } from '../../engine/replays/matching';
import { Transcripts } from '../../engine/replays/transcripts';
import { Database } from '../../platform/database/database';
import { Settings } from '../../platform/settings/settings';
import { runChecks } from '../suites/checks';
import { type TrialContext, type TrialRow, specOf } from './collections';
import { failedSubAgentsOf, hasSpentItsShare, isNotTheVariations } from './excuses';
import { Judge, NotJudged } from './judge';
import type { Outcome } from './ledger';
import { capReached, underWay } from './spending';

export const isNotBeingJudged = or(isNull(trials.judgingUntil), lte(trials.judgingUntil, sql`now()`))!;

interface Grade {
  state: TrialRow['state'];
  message: string;
  checks?: CheckResult[];
  judge?: Judge;
}

const skipped = (message: string): Grade => ({ state: 'TRIAL_STATE_SKIPPED', message });
const errored = (message: string): Grade => ({ state: 'TRIAL_STATE_ERRORED', message });

function gradeBy(checks: CheckResult[]): Grade {
  const failed = checks.filter(({ passed }) => !passed);
  const message = failed.map((check) => check.message).join(' ');
  return { state: failed.length > 0 ? 'TRIAL_STATE_FAILED' : 'TRIAL_STATE_PASSED', message, checks };
}

function outcomeOf({ state, message, checks, judge }: Grade, run: Transcript): Outcome {
  const calls = callsIn(run.messages);
  return {
    state,
    findings: { message, checks, leftRecording: run.leftRecording },
    figures: {
      mockedCalls: calls.filter(({ source }) => source === 'RESULT_SOURCE_MOCK').length,
      assumedApprovals: calls.filter(({ decision }) => decision === 'DECISION_ASSUMED').length,
      modelCalls: run.modelCalls,
      costCents: run.costCents + (judge?.costCents ?? 0),
      modelMs: run.modelMs,
    },
    costUnknown: run.costUnknown === true || judge?.costUnknown,
  };
}

/** Says how a replay that has ended came out. */
@Injectable()
export class Grader implements OnModuleDestroy {
  private readonly judging = new Set<AbortController>();
  private isClosing = false;

  constructor(
    private readonly database: Database,
    private readonly logs: LogCache,
    private readonly providers: Providers,
    private readonly settings: Settings,
    private readonly snapshots: Snapshots,
    private readonly transcripts: Transcripts,
  ) {}

  /** Undefined if it is left to another worker. */
  async grade(context: TrialContext, replay: ObjectiveRow): Promise<Outcome | undefined> {
    const run = await this.transcripts.of(replay);
    const grade = (await this.excuse(context, replay, run)) ?? (await this.check(context, run));
    return grade && outcomeOf(grade, run);
  }

  onModuleDestroy(): void {
    this.isClosing = true;
    for (const controller of this.judging) controller.abort();
  }

  /** For a replay that was cut short by something other than its variation. */
  private async excuse({ evaluation, trial }: TrialContext, replay: ObjectiveRow, run: Transcript) {
    if (trial.state !== 'TRIAL_STATE_RUNNING') return skipped(evaluation.stateMessage);
    if (replay.state === 'OBJECTIVE_STATE_CANCELLED') return skipped('Its replay was cancelled.');
    if (run.failure !== undefined) {
      if (run.costCents >= trial.allowanceCents!) return skipped(capReached(evaluation));
      if ((await this.logs.read(replay)).some(isNotTheVariations)) return errored(run.failure);
    }
    for (const child of await failedSubAgentsOf(this.database.db, [replay.id])) {
      const entries = await this.logs.read(child);
      if (entries.some(isNotTheVariations)) return errored(`A sub-agent could not run. ${child.stateMessage}`);
      if (hasSpentItsShare(child, entries) && (await this.isHeldByCap(replay, trial)))
        return skipped(
          "A sub-agent spent its share of the evaluation's cost cap. Start another with a higher maxCostCents.",
        );
    }
    return undefined;
  }

  /** Rather than by a lower limit of its variation. */
  private async isHeldByCap({ snapshotId }: ObjectiveRow, { allowanceCents }: TrialRow): Promise<boolean> {
    const own = (await this.snapshots.get(snapshotId)).variation.spec.constraints?.maxCostCents;
    return !own || allowanceCents! < own;
  }

  /** The judge is paid only where its verdict decides. */
  private async check(context: TrialContext, run: Transcript): Promise<Grade | undefined> {
    const [spec, more] = [specOf(context.frozen)!, context.evaluation.setup.checks];
    const checks = runChecks(spec, more, run);
    const rubrics = new Set([spec.checks, ...more].flatMap((one) => one?.rubric ?? []));
    if (rubrics.size === 0 || checks.some(({ passed }) => !passed)) return gradeBy(checks);
    if ((await underWay(this.database.db, context.evaluation)).leftCents <= 0)
      return skipped(capReached(context.evaluation));
    return this.whileHeld(context.trial, (signal) => this.judge(context, run, checks, rubrics, signal));
  }

  private async judge(
    { evaluation: { accountId, workspaceId, spec } }: TrialContext,
    run: Transcript,
    checks: CheckResult[],
    rubrics: Set<string>,
    signal: AbortSignal,
  ): Promise<Grade | undefined> {
    const view = await this.database.latest({ accountId, workspaceId, revision: 0 });
    const model = await this.providers.model(view, spec.judgeModelId!);
    if (model?.row.state !== 'STATE_ENABLED')
      return { state: 'TRIAL_STATE_ERRORED', message: "The judge's model has been disabled or deleted.", checks };
    const judge = new Judge(model, signal);
    try {
      for (const rubric of rubrics) {
        checks.push(await judge.check(rubric, run));
        if (!checks.at(-1)!.passed) break;
      }
      return { ...gradeBy(checks), judge };
    } catch (error) {
      if (this.isClosing) return undefined;
      if (signal.aborted) return { state: 'TRIAL_STATE_SKIPPED', message: '', judge };
      if (error instanceof NotJudged) return { state: 'TRIAL_STATE_ERRORED', message: error.message, checks, judge };
      throw error;
    }
  }

  /** Under a lease, so that one worker pays the judge. The signal says that the trial is no longer wanted. */
  private async whileHeld<T>({ id }: TrialRow, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    const seconds = this.settings.env.CADENYA_LEASE_SECONDS;
    const hold = async (condition?: SQL) => {
      const { count } = await this.database.db
        .update(trials)
        .set({ judgingUntil: sql`now() + make_interval(secs => ${seconds}::float)` })
        .where(and(eq(trials.id, id), eq(trials.state, 'TRIAL_STATE_RUNNING'), condition));
      return count > 0;
    };
    if (this.isClosing || !(await hold(isNotBeingJudged))) return undefined;
    const controller = new AbortController();
    // While the database is away the work goes on: at worst, another worker asks the judge too.
    const renew = async () => (await hold().catch(() => true)) || controller.abort();
    const renewer = setInterval(() => void renew(), (seconds * 1000) / 3).unref();
    this.judging.add(controller);
    try {
      return await work(controller.signal);
    } finally {
      clearInterval(renewer);
      this.judging.delete(controller);
    }
  }
}
