// Which writes a log has made, and whether a call would repeat one.
import { stringifyJson } from '@cadenya/contract/json';
import { type CallState, type Entry, type LoopState, childThatMade, isInDoubt, writeOf } from '@cadenya/loop';
import type { PastWrite } from '@cadenya/store';
import { type Attempt, type PreparedCall, fingerprintOf, outlineOf, resemble, withoutKey } from '@cadenya/tools';

export interface Repeat {
  /** The call that it would repeat. */
  callId: string;
  doubt?: Attempt;
}

const toolIdOf = ({ tool }: CallState) => (tool?.type === 'tool' ? tool.tool.id : undefined);

const outlinesOf = (argumentsText: string, sent: object = {}) => [argumentsText, stringifyJson(sent)].map(outlineOf);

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
      outlines: outlinesOf(call.argumentsText, call.arguments),
      doubt: !call.result || isInDoubt(state, call) ? call.intent?.write?.attempt : undefined,
    }));
}

/** The same request, or a call of the same tool that only adds or leaves out arguments. One in doubt goes first. */
export function repeatAmong(writes: PastWrite[], call: CallState, prepared: PreparedCall): Repeat | undefined {
  const [fingerprint, toolId] = [fingerprintOf(prepared), toolIdOf(call)];
  const outlines = outlinesOf(call.argumentsText, prepared.arguments);
  const isAlike = (past: PastWrite) =>
    (past.name === call.name || (toolId !== undefined && past.toolId === toolId)) &&
    outlines.some((outline, at) => resemble(outline, past.outlines[at]!));
  const repeated = writes.filter((past) => past.fingerprint === fingerprint || isAlike(past));
  if (repeated.length === 0) return undefined;
  const unknown = repeated.findLast(({ doubt }) => doubt);
  return {
    callId: repeated.at(-1)!.callId,
    doubt: unknown && (unknown.fingerprint === fingerprint ? unknown.doubt : withoutKey(unknown.doubt!)),
  };
}
