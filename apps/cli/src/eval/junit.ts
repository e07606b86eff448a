// JUnit XML: a test suite for each evaluation, and a test for each case. It fails when the command does.
import { printable } from '../terminal';
import {
  type CaseResult,
  type Report,
  type Verdict,
  caveatsOf,
  explain,
  reasonsOf,
  resultsOf,
  tellingTrials,
  titleOf,
  total,
  withCapFlag,
} from './report';

type Outcome = 'failure' | 'error' | 'skipped';

const OUTCOMES: Partial<Record<Verdict, Outcome>> = {
  failed: 'failure',
  regressed: 'failure',
  errored: 'error',
  failing: 'skipped',
  skipped: 'skipped',
};

interface Test {
  name: string;
  seconds: number;
  outcome?: Outcome;
  message: string;
  lines: string[];
}

/** XML has no way to write most control characters, half of a surrogate pair, U+FFFE or U+FFFF. */
const escaped = (text: string) =>
  printable(text.toWellFormed())
    .replaceAll(/[\uFFFE\uFFFF]/g, '\uFFFD')
    .replaceAll(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** `content` is XML already. */
function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${pairs.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

const nested = (children: string[]) => `\n${children.join('\n')}\n`;

function testOf(result: CaseResult): Test {
  const { id, name, verdict, candidate } = result;
  const telling = tellingTrials(result);
  const reason = telling.flatMap(reasonsOf)[0] ?? '';
  return {
    // CI tells tests apart by name, and two cases may share one.
    name: name === id ? id : `${name} (${id})`,
    seconds: total(candidate, 'modelMs') / 1000,
    outcome: OUTCOMES[verdict],
    message: verdict === 'failing' ? `It does no better on the baseline. ${reason}` : reason,
    lines: [...telling.flatMap(explain), ...caveatsOf(candidate)],
  };
}

/** Skipped tests alone would make a run that was cut short look green. */
function testsOf(report: Report, unfinished?: string): Test[] {
  const tests = resultsOf(report).map(testOf);
  const { info, stateMessage } = report.evaluation;
  const isExplained = info.passed || tests.some(({ outcome }) => outcome === 'failure' || outcome === 'error');
  const message = unfinished ?? (isExplained ? undefined : withCapFlag(stateMessage) || 'Not every trial was judged.');
  return message ? [...tests, { name: 'it ran to its end', seconds: 0, outcome: 'error', message, lines: [] }] : tests;
}

function countsOf(tests: Test[]) {
  const count = (wanted: Outcome) => tests.filter(({ outcome }) => outcome === wanted).length;
  const time = tests.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  return { tests: tests.length, failures: count('failure'), errors: count('error'), skipped: count('skipped'), time };
}

function testCaseOf({ name, seconds, outcome, message, lines }: Test, classname: string): string {
  const text = escaped(lines.join('\n'));
  const content = outcome ? element(outcome, { message }, text) : text && element('system-out', {}, text);
  return element('testcase', { name, classname, time: seconds.toFixed(3) }, content);
}

/** `unfinished` says why no more followed the last report. */
export function junitOf(reports: Report[], unfinished?: string): string {
  const suites = reports.map((report) => ({
    evaluation: report.evaluation,
    tests: testsOf(report, report === reports.at(-1) ? unfinished : undefined),
  }));
  const elements = suites.map(({ evaluation, tests }) => {
    const name = titleOf(evaluation);
    const attributes = { name, ...countsOf(tests), timestamp: evaluation.metadata.createdAt.slice(0, 19) };
    return element('testsuite', attributes, nested(tests.map((test) => testCaseOf(test, name))));
  });
  const whole = { name: 'cadenya eval', ...countsOf(suites.flatMap(({ tests }) => tests)) };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', whole, nested(elements))}`;
}
