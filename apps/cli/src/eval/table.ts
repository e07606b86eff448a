import type { Evaluation, Tally, Trial } from '@cadenya/sdk';
import { aligned, oneLine } from '../display';
import { counted, passRatesOf } from '../words';
import {
  type CaseResult,
  type Report,
  caveatsOf,
  dollars,
  explain,
  hasPassed,
  resultsOf,
  standInsOf,
  tellingTrials,
  total,
  withCapFlag,
} from './report';

/** In a longer table, the cases that simply passed are only counted. */
const ROWS_SHOWN = 30;

const scoreOf = (trials: Trial[]) => `${trials.filter(hasPassed).length}/${trials.length}`;

const percent = (rate: number) => `${Math.round(rate * 100)}%`;

const notesOf = ({ candidate, baseline }: CaseResult) => [
  ...caveatsOf(candidate),
  ...(baseline.some(({ state }) => state === 'TRIAL_STATE_ERRORED') ? ['the baseline errored'] : []),
];

function tableOf(results: CaseResult[], { info }: Evaluation): string {
  const columns: Record<string, (result: CaseResult) => string> = {
    RESULT: ({ verdict }) => verdict,
    CASE: ({ name }) => name,
    PASSED: ({ candidate }) => scoreOf(candidate),
    ...(info.baseline && { BASELINE: ({ baseline }: CaseResult) => scoreOf(baseline) }),
    ...(!info.costUnknown && { COST: ({ candidate }: CaseResult) => dollars(total(candidate, 'costCents')) }),
    NOTES: (result) => notesOf(result).join(', '),
  };
  return aligned([
    Object.keys(columns),
    ...results.map((result) => Object.values(columns).map((cell) => cell(result))),
  ]);
}

function detailsOf(result: CaseResult): string[] {
  const lines = tellingTrials(result).flatMap(explain);
  if (lines.length === 0 || result.verdict === 'skipped') return [];
  const title = `${result.verdict}: ${result.name}${result.name === result.id ? '' : ` (${result.id})`}`;
  return [[title, ...lines.map((line) => `  ${line}`)].map(oneLine).join('\n')];
}

function tallyLine(side: string, { variation, trials, passed, errored, skipped, passK, interval }: Tally): string {
  const counts = [
    `${passed} of ${counted(trials, 'trial')} passed`,
    ...(errored > 0 ? [`${errored} errored`] : []),
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
  ];
  const sure = interval ? ` (pass rate ${percent(interval.low)} to ${percent(interval.high)}, at 95% confidence)` : '';
  return `${side} ${variation.name ?? variation.id}: ${counts.join(', ')}. ${passRatesOf(passK)}${sure}`.trimEnd();
}

function summaryOf({ evaluation: { info, stateMessage }, trials }: Report): string {
  const caveats = standInsOf(trials.filter(({ isBaseline }) => !isBaseline));
  const lines = [
    tallyLine('Candidate', info.candidate),
    info.baseline && tallyLine('Baseline', info.baseline),
    info.comparison?.message,
    caveats.length > 0 && `The candidate had ${caveats.join(' and ')}.`,
    info.costUnknown ? 'The cost is unknown, since a model has no price.' : `It cost ${dollars(info.costCents)}.`,
    withCapFlag(stateMessage),
  ];
  return lines.flatMap((line) => (line ? oneLine(line) : [])).join('\n');
}

/** The table, then why each case did not pass, then the totals. */
export function textOfReport(report: Report, showsAll: boolean): string {
  const results = resultsOf(report);
  const isNotable = (result: CaseResult) => result.verdict !== 'passed' || notesOf(result).length > 0;
  const rows = showsAll || results.length <= ROWS_SHOWN ? results : results.filter(isNotable);
  const rest = results.length - rows.length;
  const table = [
    ...(rows.length > 0 ? [tableOf(rows, report.evaluation)] : []),
    ...(rest > 0
      ? [`${counted(rest, rows.length > 0 ? 'other case' : 'case')} passed. --display extended lists them.`]
      : []),
  ];
  return [table.join('\n'), ...results.flatMap(detailsOf), summaryOf(report)].join('\n\n');
}
