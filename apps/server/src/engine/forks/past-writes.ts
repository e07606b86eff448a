// Which writes a log has made, and whether a call would repeat one.
import { isObject, stringifyJson, tryParseJson } from '@cadenya/contract/json';
import { type CallState, type Entry, type LoopState, childThatMade, isInDoubt, writeOf } from '@cadenya/loop';
import type { Gist, PastWrite } from '@cadenya/store';
import { type Attempt, type PreparedCall, fingerprintOf, hashOf, withoutKey } from '@cadenya/tools';

export interface Repeat {
  /** The call that it would repeat. */
  callId: string;
  doubt?: Attempt;
}

const toolIdOf = ({ tool }: CallState) => (tool?.type === 'tool' ? tool.tool.id : undefined);

/** Anything but one word of ASCII, since not every language has spaces. */
const FREE_TEXT = /[^!-~]/;

const NUMBER = /^-?[\d.]+$/;

/** A model never words free text the same twice, nor keeps a list in order. The path of a lone number starts with #. */
function gistOf(values: unknown): Gist {
  const found = new Map<string, Set<string>>();
  function visit(value: unknown, path: string, isListed = false): void {
    if (Array.isArray(value)) for (const item of value) visit(item, path, true);
    else if (isObject(value))
      for (const [name, member] of Object.entries(value)) visit(member, `${path}/${name}`, isListed);
    else if (value !== null) {
      const text = typeof value === 'string' ? value : stringifyJson(value);
      const key = !isListed && NUMBER.test(text) ? `#${path}` : path;
      if (!FREE_TEXT.test(text)) found.set(key, (found.get(key) ?? new Set<string>()).add(text));
    }
  }
  visit(values, '');
  return Object.fromEntries([...found].map(([path, all]) => [path, hashOf([...all].toSorted())]));
}

const gistsOf = (argumentsText: string, sent: object = {}) => [tryParseJson(argumentsText) ?? {}, sent].map(gistOf);

/** Where words say which thing is meant, another number may be another amount for the same thing. */
function agree(a: Gist, b: Gist): boolean {
  const shared = Object.keys(a).filter((path) => Object.hasOwn(b, path));
  const words = shared.filter((path) => !path.startsWith('#'));
  return (words.length > 0 ? words : shared).every((path) => a[path] === b[path]);
}

/** What the application does with a call that it answers is not known, so that counts as a write. */
export function writesIn(entries: Entry[], state: LoopState): PastWrite[] {
  const handedOver = new Set(
    entries.flatMap((entry) => (entry.type === 'toolCalled' && entry.expiresAt !== undefined ? entry.callId : [])),
  );
  return [...state.calls.values()]
    .filter((call) => (writeOf(call) ?? handedOver.has(call.id)) && !childThatMade(state, call))
    .map((call) => ({
      callId: call.id,
      name: call.name,
      toolId: toolIdOf(call),
      fingerprint: call.intent?.write?.fingerprint,
      gists: gistsOf(call.argumentsText, call.arguments),
      doubt: !call.result || isInDoubt(state, call) ? call.intent?.write?.attempt : undefined,
    }));
}

/** The same request, or a call of the same tool with no other value but in free text or an amount. One in doubt goes first. */
export function repeatAmong(writes: PastWrite[], call: CallState, prepared: PreparedCall): Repeat | undefined {
  const [fingerprint, toolId] = [fingerprintOf(prepared), toolIdOf(call)];
  const gists = gistsOf(call.argumentsText, prepared.arguments);
  const isAlike = (past: PastWrite) =>
    (past.name === call.name || (toolId !== undefined && past.toolId === toolId)) &&
    gists.some((gist, at) => agree(gist, past.gists[at]!));
  const repeated = writes.filter((past) => past.fingerprint === fingerprint || isAlike(past));
  if (repeated.length === 0) return undefined;
  const unknown = repeated.findLast(({ doubt }) => doubt);
  return {
    callId: repeated.at(-1)!.callId,
    doubt: unknown && (unknown.fingerprint === fingerprint ? unknown.doubt : withoutKey(unknown.doubt!)),
  };
}
