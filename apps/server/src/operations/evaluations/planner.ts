import { type EvaluationSpec, TRIALS_AN_EVALUATION } from '@cadenya/contract';
import type { EvaluationSetup, Side } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { enabledModel } from '../../catalog/models/collections';
import { Agents, Variations } from '../../catalog/references/agents';
import { Snapshots, type StoredSnapshot } from '../../catalog/snapshots/snapshots';
import { DEFAULT_TURNS } from '../../engine/replays/simulated-user';
import { Toolboxes } from '../../engine/toolbox/toolboxes';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { TemporaryLimits } from '../../identity/limits/temporary-limits';
import { Database } from '../../platform/database/database';
import { invalid, validationFailed } from '../../platform/http/api-error';
import { sumOf } from '../../platform/statistics/sum';
import { Suites } from '../suites/collections';
import { validateChecks } from '../suites/validate-checks';
import { type Copy, Freezer } from './freezer';
import { type AgentTools, type Guard, GuardReview, guardsIn } from './guards';
import { KnownTools } from './known-tools';
import { checkPrices, defaultCapOf, modelsOf } from './models';

/** All that an evaluation runs with, frozen. Its spec has canonical ids. */
export interface Plan {
  spec: EvaluationSpec;
  setup: EvaluationSetup;
  copies: Copy[];
}

const sideOn = ({ id, variation: { metadata } }: StoredSnapshot): Side => ({
  variation: { id: metadata.id, name: metadata.name },
  snapshotId: id,
});

function checkSource({ suiteId, caseIds, objectiveIds }: EvaluationSpec): void {
  if (suiteId && objectiveIds?.length)
    throw invalid('spec.objective_ids', 'cannot go with a suiteId; give one of them');
  if (!suiteId && !objectiveIds?.length) throw invalid('spec.suite_id', 'is required, unless there are objectiveIds');
  if (!suiteId && caseIds?.length) throw invalid('spec.case_ids', "name a suite's cases, and so need a suiteId");
  if (suiteId && caseIds?.length === 0) throw invalid('spec.case_ids', 'is empty; leave it out to run every case');
}

/** `own` are the request's. The others are its suite's. */
function checkGuards(review: GuardReview, own: Guard[]): void {
  const violations = review.faults().map(({ guard, fault }) =>
    own.includes(guard)
      ? {
          field: `spec.${guard.place.replaceAll(/[A-Z]/g, '_$&').toLowerCase()}`,
          description: `fits no call: ${fault}`,
        }
      : { field: 'spec.suite_id', description: `its ${guard.place} fits no call: ${fault}` },
  );
  if (violations.length > 0) throw validationFailed(violations);
}

/** Checks a request for an evaluation, before anything is stored or spent. */
@Injectable()
export class Planner {
  constructor(
    private readonly database: Database,
    private readonly freezer: Freezer,
    private readonly knownTools: KnownTools,
    private readonly snapshots: Snapshots,
    private readonly temporaryLimits: TemporaryLimits,
    private readonly toolboxes: Toolboxes,
  ) {}

  async plan(caller: WorkspaceCaller, given: EvaluationSpec): Promise<Plan> {
    const [{ db }, { workspaceId, isTemporary }] = [this.database, caller];
    checkSource(given);
    validateChecks(given.checks, 'spec.checks');
    const agent = await Agents.named(db, workspaceId, given.agentId, 'spec.agent_id');
    const snapshots = await this.snapshotsOf(caller, agent.id, given);
    const [candidate, baseline] = snapshots.map(sideOn) as [Side, Side?];
    const suite = given.suiteId ? await Suites.named(db, workspaceId, given.suiteId, 'spec.suite_id') : undefined;
    if (suite && suite.agentId !== agent.id) throw invalid('spec.suite_id', `is for another agent, ${suite.agentId}`);

    const checks = [suite?.spec.checks, given.checks].filter((one) => one !== undefined);
    const ignoredArguments = [suite?.spec, given].flatMap((one) => one?.ignoredArguments ?? []);
    const toolboxes = await Promise.all(snapshots.map((one) => this.toolboxes.load(one, {})));
    let known: Promise<AgentTools> | undefined;
    const tools = () => (known ??= this.knownTools.of(caller, agent.id));
    const own = guardsIn(given);
    const guards = [...guardsIn(suite?.spec), ...own];
    const review = guards.length > 0 ? new GuardReview(guards, await tools()) : undefined;
    const shared = { checks, ignoredArguments, toolboxes, tools, review };
    const copies = await (suite
      ? this.freezer.ofSuite(suite, given, shared)
      : this.freezer.ofObjectives(workspaceId, { ...given, agentId: agent.id }, shared));
    if (review) checkGuards(review, own);
    const runsOfEach = (given.trials ?? 1) * snapshots.length;
    const trials = copies.length * runsOfEach;
    if (trials > TRIALS_AN_EVALUATION)
      throw invalid('spec.trials', `would make ${trials} trials in all, and the most is ${TRIALS_AN_EVALUATION}`);

    const hasRubric = checks.some(({ rubric }) => rubric) || copies.some((copy) => copy.hasRubric);
    const judgeId = given.judgeModelId || (hasRubric ? suite?.spec.judgeModelId : undefined);
    if (hasRubric && !judgeId)
      throw invalid('spec.judge_model_id', "is required to judge a rubric; name a model here, or in the suite's spec");
    const judge = judgeId ? await enabledModel(db, workspaceId, judgeId, 'spec.judge_model_id') : undefined;
    const user =
      given.simulatedUser &&
      (await enabledModel(db, workspaceId, given.simulatedUser.modelId, 'spec.simulated_user.model_id'));
    const isPriced = checkPrices(given, [...(await modelsOf(db, snapshots)), hasRubric ? judge : undefined, user]);

    if (isTemporary) {
      const turnsOf = ({ userMessages }: Copy) =>
        userMessages + (user ? (given.simulatedUser?.maxTurns ?? DEFAULT_TURNS) : 0);
      await this.temporaryLimits.checkReplays(workspaceId, trials, runsOfEach * sumOf(copies, turnsOf));
    }
    const sourceIds = copies.map(({ row }) => row.sourceId);
    return {
      spec: {
        ...given,
        agentId: agent.id,
        variationId: candidate.variation.id,
        baselineVariationId: baseline?.variation.id,
        suiteId: suite?.id,
        caseIds: suite && given.caseIds && sourceIds,
        objectiveIds: suite ? undefined : sourceIds,
        judgeModelId: judge?.id,
        simulatedUser: user && { ...given.simulatedUser, modelId: user.id },
      },
      setup: {
        agent: { id: agent.id, name: agent.name },
        suite: suite && { id: suite.id, name: suite.name },
        candidate,
        baseline,
        checks,
        caseCount: copies.length,
        maxCostCents: given.maxCostCents ?? defaultCapOf(copies, runsOfEach),
        isPriced,
        isTemporary,
      },
      copies,
    };
  }

  /** The candidate's, and then the baseline's. They may be the same, which measures the noise. */
  private async snapshotsOf(caller: WorkspaceCaller, agentId: string, spec: EvaluationSpec) {
    const named = { 'spec.variation_id': spec.variationId, 'spec.baseline_variation_id': spec.baselineVariationId };
    const snapshots: StoredSnapshot[] = [];
    for (const [field, reference] of Object.entries(named)) {
      if (!reference) continue;
      const { id } = await Variations.named(this.database.db, agentId, reference, field);
      snapshots.push(await this.snapshots.named(caller, agentId, id));
    }
    return snapshots;
  }
}
