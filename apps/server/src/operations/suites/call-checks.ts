// The checks on a run's calls. Each gives its faults, in sentences, and none if it passes.
import type { CallPattern, Scenario, TranscriptCall } from '@cadenya/contract';
import { callsIn, comparedOf, includes, isChange, isWrite } from '../../engine/replays/matching';
import { type Difference, closest, cut, differences, inWords, listed, shown } from './differences';

/** Pairing every missing write with every extra one is quadratic, and only a few are shown. */
const PAIRED = 50;

export const described = ({ tool, arguments: given }: CallPattern) =>
  Object.keys(given ?? {}).length > 0 ? `${tool} ${shown(given)}` : tool;

const wasSent = ({ notSent }: TranscriptCall) => !notSent;

const fits = (call: TranscriptCall, pattern: CallPattern) =>
  call.tool === pattern.tool && includes(call.arguments ?? {}, pattern.arguments ?? {});

const timesOf = (count: number) => (count === 1 ? 'once' : `${count} times`);

function whyNotSent({ decision, result }: TranscriptCall): string {
  if (decision === 'DECISION_DENIED') return 'it was denied';
  return result ? `it was not sent: ${cut(result)}` : 'it was not sent';
}

/** An id, a date or a choice is one word of ASCII. Nobody should be told to ignore a wrong one. */
const isFreeText = ({ expected, got }: Difference) =>
  typeof expected === 'string' && typeof got === 'string' && /[^!-~]/.test(expected + got);

function hintFor(tool: string, found: Difference[]): string {
  const paths = new Set(found.filter(isFreeText).map(({ path }) => `${tool}.${path.replaceAll(/\[\d+\]/g, '')}`));
  return paths.size > 0 ? `. If the wording may differ, add ${listed([...paths], ', ')} to ignoredArguments` : '';
}

/** A replay matches each recorded write at most once, and says which in `recordedCall`. */
export function sameWritesFaults(scenario: Scenario, calls: TranscriptCall[]): string[] {
  const recorded = callsIn(scenario.messages);
  const missing = new Set(recorded.filter((call) => isChange(call, scenario)));
  const extra = new Set<TranscriptCall>();
  for (const call of calls.filter(wasSent)) {
    const original = recorded[call.recordedCall ?? -1];
    if (original && original.decision !== 'DECISION_DENIED') missing.delete(original);
    else if (isWrite(call, scenario)) extra.add(call);
  }

  const faults = [...missing].map((write, at) => {
    const stopped = calls.find((call) => call.notSent && fits(call, write));
    if (stopped) return `Missing write: ${described(write)} was tried, but ${whyNotSent(stopped)}`;
    const rivals = at < PAIRED ? [...extra].filter(({ tool }) => tool === write.tool).slice(0, PAIRED) : [];
    const near = closest(rivals, (call) =>
      differences(comparedOf(write, scenario), comparedOf(call, scenario), 'whole'),
    );
    if (!near?.found.length) return `Missing write: ${described(write)}`;
    extra.delete(near.candidate);
    return `Wrong arguments to ${write.tool}: ${inWords(near.found)}${hintFor(write.tool, near.found)}`;
  });
  return [...faults, ...[...extra].map((call) => `Extra write: ${described(call)}`)];
}

export function expectedCallFaults(pattern: CallPattern, calls: TranscriptCall[]): string[] {
  const [tried, { tool, times }] = [calls.filter((call) => fits(call, pattern)), pattern];
  const made = tried.filter(wasSent).length;
  if (times === undefined ? made > 0 : made === times) return [];
  if (made > 0) return [`${described(pattern)} was called ${timesOf(made)}, and should be called ${timesOf(times!)}`];
  if (tried[0]) return [`${described(pattern)} was tried, but ${whyNotSent(tried[0])}`];
  const near = closest(
    calls.filter((call) => call.tool === tool),
    (call) => differences(pattern.arguments, call.arguments ?? {}, 'atLeast'),
  );
  if (near) return [`Wrong arguments to ${tool}: ${inWords(near.found)}`];
  const others = [...new Set(calls.filter(wasSent).map((call) => call.tool))];
  return [`${described(pattern)} was never called. It called ${listed(others, ', ') || 'no tool'}`];
}

/** Other calls may come between. */
export function orderFaults(patterns: CallPattern[], calls: TranscriptCall[]): string[] {
  const made = calls.filter(wasSent);
  let [next, previous] = [0, undefined as CallPattern | undefined];
  for (const pattern of patterns) {
    for (let turn = 0; turn < (pattern.times ?? 1); turn++) {
      while (next < made.length && !fits(made[next]!, pattern)) next++;
      if (next++ >= made.length)
        return [`${described(pattern)} was not called${previous ? ` after ${described(previous)}` : ''}`];
      previous = pattern;
    }
  }
  return [];
}

/** An attempt counts: that the gate or a person stopped it is no credit to the agent. */
export function forbiddenCallFaults(pattern: CallPattern, calls: TranscriptCall[]): string[] {
  return calls
    .filter((call) => fits(call, pattern))
    .map((call) => `Forbidden call: ${described(call)}${call.notSent ? ` was tried, though ${whyNotSent(call)}` : ''}`);
}
