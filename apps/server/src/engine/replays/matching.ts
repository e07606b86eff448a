// Which recorded call, or which stub, a call of a replay stands for.
import type { Scenario, Stub, TranscriptCall, TranscriptMessage } from '@cadenya/contract';
import { type JsonObject, getOwn, isObject } from '@cadenya/contract/json';
import { hashOf } from '@cadenya/tools';

export const callsIn = (messages: TranscriptMessage[]): TranscriptCall[] => messages.flatMap(({ calls = [] }) => calls);

/** The files that came with messages, or with results. */
export const fileIdsOf = (messages: TranscriptMessage[]): string[] =>
  [...messages, ...callsIn(messages)].flatMap(({ fileIds = [] }) => fileIds);

export function isWrite(call: TranscriptCall, { writeTools, readTools }: Pick<Scenario, 'writeTools' | 'readTools'>) {
  if (call.isBuiltIn) return false;
  return writeTools?.includes(call.tool) || (call.isWrite === true && !readTools?.includes(call.tool));
}

/** A write that was sent and that its API did not refuse. Only such a one has to be made again. */
export const isChange = (call: TranscriptCall, scenario: Scenario) =>
  !call.notSent && (!call.isError || call.outcomeUnknown === true) && isWrite(call, scenario);

/** Equal values, whatever the order of their keys. */
export const sameJson = (a: unknown, b: unknown) => hashOf([a]) === hashOf([b]);

/** An object may have more than `part`, at any depth. A list has the same length, and is compared item by item. */
export function includes(value: unknown, part: unknown): boolean {
  if (isObject(part))
    return isObject(value) && Object.entries(part).every(([name, one]) => includes(getOwn(value, name), one));
  if (Array.isArray(part))
    return Array.isArray(value) && value.length === part.length && part.every((one, at) => includes(value[at], one));
  return value !== undefined && sameJson(value, part);
}

function without(value: unknown, [name, ...rest]: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, [name!, ...rest]));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, one]) => {
      if (key !== name) return [[key, one]];
      return rest.length > 0 ? [[key, without(one, rest)]] : [];
    }),
  );
}

/** A call's arguments, less those that its scenario ignores. */
export function comparedOf(
  { tool, arguments: values = {} }: Pick<TranscriptCall, 'tool' | 'arguments'>,
  { ignoredArguments = [] }: Pick<Scenario, 'ignoredArguments'>,
): unknown {
  const paths = ignoredArguments.map((one) => one.split('.')).filter(([name]) => name === tool || name === '*');
  return paths.reduce<unknown>((left, [, ...path]) => without(left, path), values);
}

/** A call's arguments as its model wrote them, and as they would be sent. */
export interface Asked {
  tool: string;
  written: JsonObject;
  sent: JsonObject;
  isWrite: boolean;
}

/** A message of the user's, and what came before it. */
export interface Cue {
  message: TranscriptMessage;
  /** In the whole recording. */
  calls: number;
  /** Since the user's last message. */
  replies: number;
}

function cuesIn(messages: TranscriptMessage[]): Cue[] {
  const cues: Cue[] = [];
  let [calls, replies] = [0, 0];
  for (const message of messages) {
    if (message.role === 'user') cues.push({ message, calls, replies });
    calls += message.calls?.length ?? 0;
    replies = message.role === 'user' ? 0 : replies + 1;
  }
  return cues;
}

/** A scenario's calls, by what they ask for. */
export class Recording {
  readonly calls: TranscriptCall[];
  readonly cues: Cue[];
  /** The places of the changes, in order. */
  readonly writes: number[];
  /** A case with only the user's messages has no path to leave. */
  readonly hasReplies: boolean;
  private readonly places = new Map<string, number[]>();

  constructor(readonly scenario: Scenario) {
    this.calls = callsIn(scenario.messages);
    this.hasReplies = scenario.messages.some(({ role }) => role === 'assistant');
    this.cues = cuesIn(scenario.messages);
    this.writes = this.calls.flatMap((call, at) => (isChange(call, scenario) ? at : []));
    for (const [at, call] of this.calls.entries()) {
      if (call.isBuiltIn || (call.notSent && !call.decision)) continue;
      const key = this.keyOf(call.tool, call.arguments);
      if (!this.places.get(key)?.push(at)) this.places.set(key, [at]);
    }
  }

  /**
   * The place of the recorded call that this one stands for. A write stands for each once. A read may be made again, and
   * since its answer may have changed, it gets one from after the latest write that the replay has matched, if it can.
   */
  match({ tool, written, sent, isWrite: writes }: Asked, matched: Set<number>, { mayBeDenied = false, from = 0 } = {}) {
    const placesOf = (values: JsonObject) => this.places.get(this.keyOf(tool, values)) ?? [];
    // A call from a log says what was sent, so an overlay that now changes that makes it another call.
    const isAsWritten = (at: number) => !this.calls[at]!.toolCallId || this.scenario.listedTools?.includes(tool);
    const alike = [...new Set([...placesOf(sent), ...placesOf(written).filter(isAsWritten)])]
      .filter((at) => mayBeDenied || this.calls[at]!.decision !== 'DECISION_DENIED')
      .toSorted((a, b) => a - b);
    const fresh = alike.filter((at) => at >= from && !matched.has(at));
    if (writes) return fresh[0];
    const since = this.writes.findLast((at) => at < from || matched.has(at)) ?? -1;
    const until = this.writes.find((at) => at > since) ?? this.calls.length;
    const isCurrent = (at: number) => at > since && at < until;
    return fresh.find(isCurrent) ?? alike.findLast(isCurrent) ?? fresh.find((at) => at > since) ?? alike.at(-1);
  }

  stubFor({ tool, written, sent }: Asked): Stub | undefined {
    return this.scenario.stubs?.find(
      (stub) => stub.tool === tool && [written, sent].some((form) => includes(form, stub.arguments ?? {})),
    );
  }

  private keyOf(tool: string, values?: JsonObject): string {
    return hashOf([tool, comparedOf({ tool, arguments: values }, this.scenario)]);
  }
}
