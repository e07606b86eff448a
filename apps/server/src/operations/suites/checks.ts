// Judges a replay's transcript by a case's checks. Pure. A `rubric` needs a model, so an evaluation judges that.
import type { CaseSpec, CheckResult, Checks, Transcript } from '@cadenya/contract';
import { compileMatcher } from '@cadenya/tools';
import { callsIn } from '../../engine/replays/matching';
import { described, expectedCallFaults, forbiddenCallFaults, orderFaults, sameWritesFaults } from './call-checks';
import { differences, inWords, listed, shown } from './differences';

const hasAny = (...lists: (unknown[] | undefined)[]) => lists.some((list) => list?.length);

/** Whether they say what a good run does, and not only what it must not do or spend. */
const expectSomething = ({ calls, text, output, rubric }: Checks) =>
  hasAny(calls, text?.contains, text?.matches) || Boolean(output ?? rubric);

export const checkAnything = (checks: Checks = {}) =>
  expectSomething(checks) ||
  hasAny(checks.forbiddenCalls, checks.text?.lacks) ||
  [checks.sameWrites, checks.maxCostCents, checks.maxModelCalls, checks.maxToolCalls].some((one) => one !== undefined);

/** Whether nothing says what the run should have done. A suite's limits alone would pass the same mistake again. */
export const needsChecks = (spec: Pick<CaseSpec, 'wentWrong' | 'checks'>, more: Checks[] = []) =>
  Boolean(spec.wentWrong) && !checkAnything(spec.checks) && !more.some(expectSomething);

/** A case's own checks replace the default. Those of its suite only add to it, unless they say `sameWrites`. */
function wantsSameWrites({ checks, wentWrong }: CaseSpec, more: Checks[]): boolean {
  if (checks?.sameWrites !== undefined) return checks.sameWrites;
  const stated = more.findLast(({ sameWrites }) => sameWrites !== undefined)?.sameWrites;
  return !wentWrong && (stated ?? !checkAnything(checks));
}

export const compilePattern = (regex: string) => compileMatcher({ type: 'regex', regex, caseSensitive: true });

const sentence = (text: string) => (/[.!?…]$/.test(text) ? text : `${text}.`);

const result = (check: string, faults: string[], success: string): CheckResult => ({
  check,
  passed: faults.length === 0,
  message: faults.length === 0 ? success : listed(faults.map(sentence), ' '),
});

const unless = (holds: boolean, fault: string) => (holds ? [] : [fault]);

function checkCalls({ calls: wanted = [], inOrder, forbiddenCalls = [] }: Checks, run: Transcript): CheckResult[] {
  const calls = callsIn(run.messages);
  const made = wanted.map((pattern) => {
    const success = `It ${pattern.times === 0 ? 'never ' : ''}called ${described(pattern)}.`;
    return result('calls', expectedCallFaults(pattern, calls), success);
  });
  // A call that is missing has been reported, and is in no order.
  const isOrdered = inOrder && made.every(({ passed }) => passed);
  return [
    ...made,
    ...(isOrdered ? [result('inOrder', orderFaults(wanted, calls), 'It made the calls in order.')] : []),
    ...forbiddenCalls.map((pattern) =>
      result('forbiddenCalls', forbiddenCallFaults(pattern, calls), `It never tried ${described(pattern)}.`),
    ),
  ];
}

function checkText({ text: { contains = [], lacks = [], matches = [] } = {} }: Checks, run: Transcript): CheckResult[] {
  const replies = run.messages.flatMap(({ role, text }) => (role === 'assistant' && text ? text : []));
  const said = replies.join('\n');
  const replyWith = (part: string) => replies.find((reply) => reply.toLowerCase().includes(part.toLowerCase()));
  const instead = replies.length > 0 ? `Its last reply was ${shown(replies.at(-1))}` : 'It said nothing';
  return [
    ...contains.map((part) => {
      const faults = unless(replyWith(part) !== undefined, `It never said ${shown(part)}. ${instead}`);
      return result('text.contains', faults, `It said ${shown(part)}.`);
    }),
    ...lacks.map((part) => {
      const reply = replyWith(part);
      const faults = unless(reply === undefined, `It said ${shown(part)}, in ${shown(reply)}`);
      return result('text.lacks', faults, `It never said ${shown(part)}.`);
    }),
    ...matches.map((pattern) => {
      const faults = unless(compilePattern(pattern)(said), `Nothing that it said matches /${pattern}/. ${instead}`);
      return result('text.matches', faults, `What it said matches /${pattern}/.`);
    }),
  ];
}

function checkOutput({ output }: Checks, run: Transcript): CheckResult[] {
  if (!output) return [];
  const found = run.output && differences(output, run.output, 'atLeast');
  const faults = found
    ? unless(found.length === 0, `Wrong output: ${inWords(found)}`)
    : ['It gave no structured output'];
  return [result('output', faults, `Its output has ${shown(output)}.`)];
}

function checkLimits(checks: Checks, run: Transcript): CheckResult[] {
  const toolCalls = callsIn(run.messages).filter(({ through }) => !through).length;
  const measures = [
    ['maxCostCents', run.costCents, `It cost ${Number(run.costCents.toPrecision(4))}¢`],
    ['maxModelCalls', run.modelCalls, `Model calls: ${run.modelCalls}`],
    ['maxToolCalls', toolCalls, `Tool calls: ${toolCalls}`],
  ] as const;
  return measures.flatMap(([check, used, words]) => {
    const limit = checks[check];
    if (limit === undefined) return [];
    const most = `${limit}${check === 'maxCostCents' ? '¢' : ''}`;
    const faults =
      check === 'maxCostCents' && run.costUnknown
        ? ["Its cost is unknown, since a model has no price. Set the model's pricingOverride"]
        : unless(used <= limit, `${words}, over the limit of ${most}`);
    return result(check, faults, `${words}, within the limit of ${most}.`);
  });
}

/** `more` are the checks of the suite and of the evaluation. A failed turn fails any case. */
export function runChecks(spec: CaseSpec, more: Checks[], run: Transcript): CheckResult[] {
  const failure = unless(run.failure === undefined, `A turn failed: ${run.failure}`);
  const results = [result('turns', failure, 'No turn failed.')];
  if (needsChecks(spec, more)) {
    const fault = `${sentence(spec.wentWrong!)} So the recording is no example to match: give the case checks`;
    results.push(result('needsChecks', [fault], ''));
  }
  if (wantsSameWrites(spec, more)) {
    const faults = sameWritesFaults(spec, callsIn(run.messages));
    results.push(result('sameWrites', faults, 'It made the recorded writes, and no others.'));
  }
  for (const checks of [spec.checks ?? {}, ...more])
    for (const check of [checkCalls, checkText, checkOutput, checkLimits]) results.push(...check(checks, run));
  return results;
}
