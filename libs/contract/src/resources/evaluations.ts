import { z } from 'zod';
import { OpMeta, OpMetaInput, Ref, createdBy, line, pageOf, paging, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { count, enumOf, timestamp } from '../wire';
import { SecretValues } from './secrets';
import { Checks, PassRates } from './suites';
import { IgnoredArguments, ReplayOptions, Transcript, TranscriptMessage } from './transcripts';

export const TRIALS_AN_EVALUATION = 20_000;

export const EvaluationSpec = z
  .strictObject({
    agentId: reference,
    variationId: reference.describe('The candidate.'),
    baselineVariationId: reference.optional().describe('Runs the same cases too, to be compared with.'),
    suiteId: reference.optional(),
    caseIds: z.array(reference).max(1000).optional().describe("Only these of the suite's cases."),
    objectiveIds: z.array(reference).max(1000).optional().describe('Replayed as they are, with no suite.'),
    checks: Checks.optional().describe('For every case, besides its own.'),
    ignoredArguments: IgnoredArguments,
    trials: z.int().min(1).max(20).optional().describe('How often each case is run. The default is 1.'),
    maxCostCents: z
      .number()
      .positive()
      .optional()
      .describe('The default is 50 for each trial, and more for a costly objective, from 500 to 10,000 in all.'),
    concurrency: z.int().min(1).max(64).optional().describe('Trials at once. The default is 16.'),
    judgeModelId: line.max(200).optional().describe("Judges the rubrics. The default is the suite's."),
    ...ReplayOptions.shape,
  })
  .meta({ id: 'EvaluationSpec' });
export type EvaluationSpec = z.infer<typeof EvaluationSpec>;

export const Interval = z.object({ low: z.number(), high: z.number() }).describe('At 95% confidence.');
export type Interval = z.infer<typeof Interval>;

export const Tally = z
  .object({
    variation: Ref,
    trials: count,
    passed: count,
    failed: count,
    errored: count,
    skipped: count,
    passK: PassRates,
    interval: Interval.optional(),
    costCents: z.number(),
    meanModelMs: z.number().optional(),
  })
  .meta({ id: 'Tally' });
export type Tally = z.infer<typeof Tally>;

export const Comparison = z
  .object({
    cases: count.describe('Those that both sides have a result for.'),
    difference: z.number().describe("The candidate's pass rate less the baseline's."),
    interval: Interval,
    verdict: enumOf('VERDICT', ['BETTER', 'WORSE', 'SAME', 'TOO_FEW_CASES']),
    message: z.string().describe('The verdict, in a sentence.'),
    casesNeeded: count.optional().describe('With too few cases: about how many like these would tell.'),
    regressed: z.array(Ref).describe('The cases that pass less often than on the baseline.'),
    improved: z.array(Ref),
  })
  .meta({ id: 'Comparison' });
export type Comparison = z.infer<typeof Comparison>;

export const EvaluationState = enumOf('EVALUATION_STATE', ['RUNNING', 'COMPLETED', 'CANCELLED', 'STOPPED']).describe(
  'A `STOPPED` one reached its cost cap.',
);
export type EvaluationState = z.infer<typeof EvaluationState>;

export const Evaluation = z
  .object({
    metadata: OpMeta,
    spec: EvaluationSpec,
    state: EvaluationState,
    stateMessage: z.string(),
    info: z.object({
      agent: Ref,
      suite: Ref.optional(),
      caseCount: count,
      erasedCases: count.optional().describe('Erased since with their subject or tenant, and no longer counted.'),
      totalTrials: count,
      finishedTrials: count,
      costCents: z.number().describe('With its judge and its simulated user.'),
      costUnknown: z.boolean().optional(),
      maxCostCents: z.number().describe('The cap that holds, stated or not.'),
      candidate: Tally,
      baseline: Tally.optional(),
      comparison: Comparison.optional(),
      passed: z
        .boolean()
        .optional()
        .describe(
          'Once it has ended: each trial of the candidate was judged, and no case failed more often than on the baseline, or at all with none.',
        ),
      finishedAt: timestamp.optional(),
      createdBy,
    }),
  })
  .meta({ id: 'Evaluation' });
export type Evaluation = z.infer<typeof Evaluation>;

export const CheckResult = z
  .object({ check: z.string(), passed: z.boolean(), message: z.string() })
  .meta({ id: 'CheckResult' });
export type CheckResult = z.infer<typeof CheckResult>;

export const TrialState = enumOf('TRIAL_STATE', [
  'PENDING',
  'RUNNING',
  'PASSED',
  'FAILED',
  'ERRORED',
  'SKIPPED',
]).describe('An `ERRORED` one could not be run or judged, and a `SKIPPED` one was left by a cancel or the cost cap.');
export type TrialState = z.infer<typeof TrialState>;

export const Trial = z
  .object({
    metadata: OpMeta,
    state: TrialState,
    message: z.string().describe('Why it did not pass.'),
    case: Ref.describe('A case, or an objective that is replayed as it is.'),
    variation: Ref,
    isBaseline: z.boolean(),
    number: count.describe('From 1.'),
    objectiveId: z.string().optional().describe('Its replay.'),
    checks: z.array(CheckResult),
    leftRecording: Transcript.shape.leftRecording,
    mockedCalls: count,
    assumedApprovals: count,
    modelCalls: count,
    costCents: z.number(),
    modelMs: z.number(),
  })
  .meta({ id: 'Trial' });
export type Trial = z.infer<typeof Trial>;

const ALL = `${WORKSPACE}/evaluations`;
const ONE = `${ALL}/{id}`;
const read = { method: 'GET', scope: 'objectives:read' } as const;
const write = { method: 'POST', scope: 'objectives:manage' } as const;

export const evaluationRoutes = {
  list: route({
    ...read,
    path: ALL,
    summary: 'List evaluations',
    query: z.strictObject({
      ...paging,
      agentId: reference.optional(),
      suiteId: reference.optional(),
      variationId: reference.optional(),
    }),
    response: pageOf(Evaluation),
  }),
  create: route({
    ...write,
    path: ALL,
    summary: 'Replay cases or objectives on a variation, and check each',
    idempotent: true,
    exactNumbers: true,
    body: z.strictObject({
      metadata: OpMetaInput.optional(),
      spec: EvaluationSpec,
      secrets: SecretValues.optional().describe('For live reads.'),
    }),
    response: Evaluation,
  }),
  retrieve: route({ ...read, path: ONE, summary: 'Get an evaluation', response: Evaluation }),
  cancel: route({ ...write, path: `${ONE}:cancel`, summary: 'Stop an evaluation', response: Evaluation }),
  delete: route({ ...write, method: 'DELETE', path: ONE, summary: 'Delete an evaluation, with its replays' }),
  compare: route({
    ...read,
    path: `${ONE}/comparison`,
    summary: 'Compare an evaluation with another, on the cases that both ran',
    query: z.strictObject({ baselineEvaluationId: reference }),
    response: Comparison,
  }),
  listTrials: route({
    ...read,
    path: `${ONE}/trials`,
    summary: "List an evaluation's trials",
    query: z.strictObject({ ...paging, state: TrialState.optional(), caseId: reference.optional() }),
    response: pageOf(Trial),
  }),
  retrieveTrial: route({
    ...read,
    path: `${ALL}/{evaluationId}/trials/{id}`,
    summary: 'Get a trial, with its recording and its run',
    response: Trial.extend({ recording: z.array(TranscriptMessage), run: Transcript.optional() }),
  }),
};
