import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { BadRequestError, type Cadenya, type EvaluationSpec } from '@cadenya/sdk';
import { readSecrets } from '../api/values';
import { readChecks } from '../cases/checks-option';
import { checkId, clientOf, resolveConnection } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { oneLine, show } from '../display';
import { CliError, print, tell } from '../terminal';
import { counted } from '../words';
import { follow } from './follow';
import { junitOf } from './junit';
import { type Report, dollars, hasPassed, resultsOf } from './report';
import { textOfReport } from './table';

export interface EvalOptions extends ConnectionOptions {
  variation: string;
  suite?: string[];
  case?: string[];
  objective?: string[];
  baseline?: string;
  trials?: number;
  checks?: string;
  ignoreArgument?: string[];
  /** In cents. */
  maxCost?: number;
  judge?: string;
  simulatedUser?: string;
  liveReads?: boolean;
  secret?: string[];
  concurrency?: number;
  json?: string;
  junit?: string;
}

type Target = Pick<EvaluationSpec, 'suiteId' | 'caseIds' | 'objectiveIds'>;

const FLAGS: Record<string, string> = {
  agent_id: '<agent>',
  variation_id: '--variation',
  baseline_variation_id: '--baseline',
  suite_id: '--suite',
  case_ids: '--case',
  objective_ids: '--objective',
  checks: '--checks',
  ignored_arguments: '--ignore-argument',
  trials: '--trials',
  max_cost_cents: '--max-cost',
  concurrency: '--concurrency',
  judge_model_id: '--judge',
  'simulated_user.model_id': '--simulated-user',
};

/** For a trial whose message names one of these fields. */
const HINTS = {
  ignoredArguments: 'For one run, --ignore-argument adds to ignoredArguments.',
  'higher maxCostCents': 'Raise the cost cap with --max-cost.',
};

/** The user wrote flags, so a refusal names those in place of the request's fields. */
function inFlags(error: unknown): never {
  if (error instanceof BadRequestError)
    for (const [field, flag] of Object.entries(FLAGS))
      error.message = error.message.replaceAll(new RegExp(`spec\\.${field}(?:\\[\\d+\\]|(\\.))?`, 'g'), (_, dot) =>
        dot ? `${flag} ` : flag,
      );
  throw error;
}

function checkUsage({ suite, case: cases, secret, liveReads, json, junit }: EvalOptions): void {
  if (cases && suite?.length !== 1) throw new CliError('--case needs the one --suite that has it.', 2);
  if (secret && !liveReads) throw new CliError('--secret is for --live-reads. Nothing else reaches an API.', 2);
  if (json && junit && resolve(json) === resolve(junit)) throw new CliError('Give --json and --junit a file each.', 2);
}

/** One evaluation is made for each. Suites are looked up first, so that a mistyped last one costs nothing. */
async function targetsOf(client: Cadenya, agentId: string, options: EvalOptions): Promise<Target[]> {
  const { suite: named, objective: objectiveIds, case: caseIds } = options;
  if (named || objectiveIds) {
    const suites = await Promise.all((named ?? []).map((id) => client.suites.retrieve(checkId(id))));
    const suiteIds = [...new Set(suites.map(({ metadata }) => metadata.id))];
    return [...(objectiveIds ? [{ objectiveIds }] : []), ...suiteIds.map((suiteId) => ({ suiteId, caseIds }))];
  }
  const suites = await client.suites.list({ agentId, limit: 100, sortOrder: 'asc' }).all();
  const filled = suites.filter(({ info }) => info.caseCount > 0);
  if (filled.length === 0)
    throw new CliError('The agent has no cases. Add some with `cadenya cases`, or give --objective.', 2);
  return filled.map(({ metadata }) => ({ suiteId: metadata.id }));
}

function save(path: string, text: string): void {
  if (path === '-') return text ? print(text) : undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text && `${text}\n`);
  } catch (error) {
    throw new CliError(`Cannot write ${path} (${(error as NodeJS.ErrnoException).code}).`, 2);
  }
}

async function requestOf(agentId: string, options: EvalOptions) {
  const { trials, concurrency, liveReads, simulatedUser } = options;
  const spec = {
    agentId,
    variationId: options.variation,
    baselineVariationId: options.baseline,
    checks: await readChecks(options.checks),
    ignoredArguments: options.ignoreArgument,
    judgeModelId: options.judge,
    simulatedUser: simulatedUser === undefined ? undefined : { modelId: simulatedUser },
    trials,
    concurrency,
    liveReads,
  };
  return { spec, secrets: options.secret && (await readSecrets(options.secret)) };
}

function whyNotPassed(reports: Report[]): string {
  const verdicts = reports.flatMap(resultsOf).map(({ verdict }) => verdict);
  const words = {
    regressed: 'regressed',
    failed: 'failed',
    errored: 'could not be judged',
    skipped: 'did not run in full',
  };
  const parts = Object.entries(words).flatMap(([verdict, said]) => {
    const { length } = verdicts.filter((one) => one === verdict);
    return length > 0 ? `${length} of ${counted(verdicts.length, 'case')} ${said}` : [];
  });
  const said = reports.flatMap(({ trials }) => trials.filter((one) => !hasPassed(one)).map(({ message }) => message));
  const hints = Object.entries(HINTS).flatMap(([field, hint]) => (said.some((one) => one.includes(field)) ? hint : []));
  return [`${parts.join(', ') || 'It did not pass'}.`, ...hints].join(' ');
}

/** With a baseline, a green run may hold cases that fail. */
function howPassed(reports: Report[]): string {
  if (!reports.some(({ evaluation }) => evaluation.info.baseline)) return 'Passed.';
  const results = reports.flatMap(resultsOf);
  const { length } = results.filter(({ candidate }) => !candidate.every(hasPassed));
  if (length === 0) return 'Passed: no case regressed.';
  return `Passed: no case regressed. But ${length} of ${counted(results.length, 'case')} failed on both sides, which --baseline lets through.`;
}

export async function evaluate(agent: string, options: EvalOptions): Promise<void> {
  checkUsage(options);
  const { json, junit, maxCost } = options;
  const { spec, secrets } = await requestOf(checkId(agent), options);
  // Finds a bad path before anything is spent, and leaves no earlier run's result to pass for this one's.
  for (const path of [json, junit]) if (path !== undefined) save(path, '');
  const connection = await resolveConnection(options);
  const [client, { display }] = [clientOf(connection), connection];
  const isText = display === 'table' || display === 'extended';
  const isPiped = json === '-' || junit === '-';

  const reports: Report[] = [];
  const targets = await targetsOf(client, agent, options);
  for (const target of targets) {
    const spent = reports.reduce((sum, { evaluation }) => sum + evaluation.info.costCents, 0);
    const maxCostCents = maxCost && maxCost - spent;
    if (maxCostCents !== undefined && maxCostCents <= 0) break;
    const report = await follow(client, { spec: { ...spec, ...target, maxCostCents }, secrets }).catch(inFlags);
    reports.push(report);
    if (isText) (isPiped ? tell : print)(`${textOfReport(report, display === 'extended')}\n`);
  }

  const unrun = targets.length - reports.length;
  const unfinished =
    unrun > 0 ? `${counted(unrun, 'suite')} did not run, since ${dollars(maxCost!)} had been spent.` : undefined;
  const passed = !unfinished && reports.every(({ evaluation }) => evaluation.info.passed);
  const whole = { passed, evaluations: reports.map(({ evaluation, trials }) => ({ ...evaluation, trials })) };
  if (json) save(json, JSON.stringify(whole, null, 2));
  if (junit) save(junit, junitOf(reports, unfinished));
  if (!isText && !isPiped) await show(whole, display);
  if (!passed) throw new CliError(oneLine(unfinished ?? whyNotPassed(reports)));
  tell(howPassed(reports));
}
