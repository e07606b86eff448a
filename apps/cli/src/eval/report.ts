// An ended evaluation, case by case: what the table and the JUnit file both say.
import type { Evaluation, Trial } from '@cadenya/sdk';
import { counted } from '../words';

export interface Report {
  evaluation: Evaluation;
  trials: Trial[];
}

/** A `failing` case does no better on the baseline, so it is no regression. */
export type Verdict = 'passed' | 'improved' | 'failed' | 'regressed' | 'failing' | 'errored' | 'skipped';

export interface CaseResult {
  id: string;
  name: string;
  verdict: Verdict;
  candidate: Trial[];
  baseline: Trial[];
}

export const hasPassed = ({ state }: Trial) => state === 'TRIAL_STATE_PASSED';

const isJudged = ({ state }: Trial) => /_(PASSED|FAILED)$/.test(state);

const failuresIn = (trials: Trial[]) => trials.filter(({ state }) => state === 'TRIAL_STATE_FAILED').length;

/** The server names the request's field for the cost cap, where the user wrote a flag. */
export const withCapFlag = (message: string) => message.replace('higher maxCostCents', 'higher --max-cost');

export const total = (trials: Trial[], field: 'costCents' | 'modelMs' | 'mockedCalls' | 'assumedApprovals') =>
  trials.reduce((sum, trial) => sum + trial[field], 0);

export const dollars = (cents: number) => `$${(cents / 100).toFixed(cents > 0 && cents < 100 ? 4 : 2)}`;

export const titleOf = ({ info }: Evaluation) => info.suite?.name ?? info.agent.name ?? info.agent.id;

function verdictOf(id: string, candidate: Trial[], baseline: Trial[], { info: { comparison } }: Evaluation): Verdict {
  const isAmong = (cases: { id: string }[] = []) => cases.some((one) => one.id === id);
  const states = new Set([...candidate, ...baseline].map(({ state }) => state));
  if (isAmong(comparison?.regressed)) return 'regressed';
  if (baseline.length === 0 && states.has('TRIAL_STATE_FAILED')) return 'failed';
  // However the rest of the baseline's trials might have gone, such a case has not regressed.
  const isDecided = candidate.every(isJudged) && failuresIn(candidate) <= failuresIn(baseline);
  if (!isDecided) return states.has('TRIAL_STATE_ERRORED') ? 'errored' : 'skipped';
  if (isAmong(comparison?.improved)) return 'improved';
  return candidate.every(hasPassed) ? 'passed' : 'failing';
}

export function resultsOf({ evaluation, trials }: Report): CaseResult[] {
  const byCase = new Map<string, Trial[]>();
  for (const trial of trials) if (!byCase.get(trial.case.id)?.push(trial)) byCase.set(trial.case.id, [trial]);
  return [...byCase].map(([id, all]) => {
    const [candidate, baseline] = [all.filter((one) => !one.isBaseline), all.filter((one) => one.isBaseline)];
    const verdict = verdictOf(id, candidate, baseline, evaluation);
    return { id, name: all[0]!.case.name || id, verdict, candidate, baseline };
  });
}

/** What a run made up or took as given, which makes its result less sure. */
export function standInsOf(trials: Trial[]): string[] {
  const [mocks, approvals] = [total(trials, 'mockedCalls'), total(trials, 'assumedApprovals')];
  return [
    ...(mocks > 0 ? [counted(mocks, 'mocked result')] : []),
    ...(approvals > 0 ? [counted(approvals, 'assumed approval')] : []),
  ];
}

export const caveatsOf = (trials: Trial[]) => [
  ...(trials.some(({ leftRecording }) => leftRecording) ? ['left the recording'] : []),
  ...standInsOf(trials),
];

export function reasonsOf({ checks, message, isBaseline }: Trial): string[] {
  const failed = checks.filter(({ passed }) => !passed).map((check) => `${check.check}: ${check.message}`);
  return failed.length > 0
    ? failed
    : [`${isBaseline ? 'baseline ' : ''}not judged: ${withCapFlag(message) || 'It was not run.'}`];
}

/** The trials that tell why a case did not pass, one for each distinct reason. */
export function tellingTrials({ candidate, baseline }: CaseResult): Trial[] {
  const unjudged = baseline.filter((one) => !isJudged(one));
  const byReason = new Map<string, Trial>();
  for (const trial of [...candidate.filter((one) => !hasPassed(one)), ...unjudged]) {
    const key = reasonsOf(trial).join();
    if (!byReason.has(key)) byReason.set(key, trial);
  }
  return [...byReason.values()];
}

export function explain(trial: Trial): string[] {
  const { leftRecording: left, objectiveId, isBaseline, number } = trial;
  return [
    ...reasonsOf(trial),
    ...(left ? [`left the recording at message ${left.message + 1}: ${left.reason}`] : []),
    ...(objectiveId ? [`replay: ${objectiveId} (${isBaseline ? 'baseline, ' : ''}trial ${number})`] : []),
  ];
}
