// From the results of cases to what an evaluation says of them. A trial that errored or was skipped is in no rate.
import type { Comparison, Ref, Tally } from '@cadenya/contract';
import { sumOf } from '../../platform/statistics/sum';
import { passK } from '../suites/pass-k';
import type { CaseResult } from './results';
import { MARGIN, comparePaired, rateInterval } from './statistics';

const judgedOf = ({ passed, failed }: CaseResult) => passed + failed;
const rateOf = (result: CaseResult) => result.passed / judgedOf(result);
const taskOf = ({ task, id }: CaseResult) => task || id;
const refOf = ({ id, name }: CaseResult): Ref => ({ id, name: name ?? undefined });

export const sidesOf = (results: CaseResult[]) => ({
  candidate: results.filter(({ isBaseline }) => !isBaseline),
  baseline: results.filter(({ isBaseline }) => isBaseline),
});

export function tallyOf(variation: Ref, results: CaseResult[]): Tally {
  const total = (field: keyof Tally & keyof CaseResult) => sumOf(results, (result) => result[field]);
  const judged = results.filter(judgedOf);
  return {
    variation,
    trials: total('trials'),
    passed: total('passed'),
    failed: total('failed'),
    errored: total('errored'),
    skipped: total('skipped'),
    passK: passK(judged.map((result) => ({ passed: result.passed, trials: judgedOf(result) }))),
    interval: rateInterval(judged.map((result) => ({ task: taskOf(result), value: rateOf(result) }))),
    costCents: total('costCents'),
    meanModelMs:
      judged.length > 0 ? sumOf(judged, ({ judgedModelMs }) => judgedModelMs) / sumOf(judged, judgedOf) : undefined,
  };
}

const casesIn = (count: number) => `${count.toLocaleString('en')} ${count === 1 ? 'case' : 'cases'}`;
const points = (share: number) =>
  (share * 100).toLocaleString('en', { maximumFractionDigits: 1, signDisplay: 'exceptZero' });

function sentenceOf({ verdict, difference, interval, casesNeeded }: ReturnType<typeof comparePaired>, cases: number) {
  if (cases === 0) return 'Too few cases to tell: none has a result on both sides.';
  const range = `95% interval ${points(interval.low)} to ${points(interval.high)}`;
  const figures = `${points(difference)} points over ${casesIn(cases)} (${range})`;
  if (verdict === 'SAME') return `The candidate is within ${MARGIN * 100} points of the baseline: ${figures}.`;
  if (casesNeeded) return `Too few cases to tell: ${figures}. It would take about ${casesIn(casesNeeded)} like these.`;
  return `The candidate is ${verdict.toLowerCase()} than the baseline: ${figures}.`;
}

export function comparisonOf(candidate: CaseResult[], baseline: CaseResult[]): Comparison {
  const before = new Map(baseline.filter(judgedOf).map((result) => [result.id, result]));
  const pairs = candidate.filter(judgedOf).flatMap((result) => {
    const other = before.get(result.id);
    if (!other) return [];
    const value = rateOf(result) - rateOf(other);
    return { case: refOf(result), task: taskOf(result), value, isEdited: result.digest !== other.digest };
  });
  const compared = comparePaired(pairs);
  const edited = pairs.filter(({ isEdited }) => isEdited).length;
  const caveat = edited > 0 ? ` The recording or the checks of ${casesIn(edited)} changed between the two.` : '';
  return {
    ...compared,
    cases: pairs.length,
    verdict: `VERDICT_${compared.verdict}`,
    message: sentenceOf(compared, pairs.length) + caveat,
    regressed: pairs.flatMap((pair) => (pair.value < 0 ? pair.case : [])),
    improved: pairs.flatMap((pair) => (pair.value > 0 ? pair.case : [])),
  };
}

/**
 * Every trial of the candidate was judged, and each case passed as often as it had to: always or, with a baseline, as
 * often as there. A trial of the baseline that was not judged might have passed, so it counts as if it had.
 */
export function hasPassed(results: CaseResult[]): boolean {
  const { candidate, baseline } = sidesOf(results);
  const excused = new Map(baseline.map(({ id, failed }) => [id, failed]));
  const holds = (result: CaseResult) =>
    judgedOf(result) === result.trials && result.failed <= (excused.get(result.id) ?? 0);
  return candidate.length > 0 && candidate.every(holds);
}
