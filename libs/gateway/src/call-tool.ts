import { stringifyJson } from '@cadenya/contract/json';
import { CallError, type Outcome, type PreparedCall, describeCall, fingerprintOf, sealOf } from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import { type Backend, type CallRecord, ConnectionNeeded } from './backend';
import type { ServedTool } from './catalog';
import type { Ask } from './elicitation';

const RESULT_LIMIT = 100_000;
const SHOWN_ARGUMENTS_LIMIT = 20_000;

export interface CallOptions {
  /** A way to ask the person behind the client, or the reason why there is none. */
  ask: Ask | string;
  signal?: AbortSignal;
}

function questionAbout(name: string, prepared: PreparedCall, inDoubt: boolean): string {
  const { method, url } = describeCall(prepared);
  const shown = stringifyJson(prepared.arguments);
  // Cutting them short would have a person approve what they have not seen.
  if (shown.length > SHOWN_ARGUMENTS_LIMIT) {
    throw new CallError(`${name} needs approval, and its arguments are too long to show. Nothing was sent.`);
  }
  const warning = inDoubt ? '\nThis request was sent before and may already have taken effect.' : '';
  return `Allow ${name}?\n${method} ${url}\n${shown}${warning}`;
}

async function connect(need: ConnectionNeeded, ask: CallOptions['ask']): Promise<void> {
  const invite = async () => `${need.message} They can do so at ${(await need.link()).url}`;
  if (typeof ask === 'string') throw new CallError(await invite());
  const field = { type: 'string', title: 'The code that is shown after connecting' } as const;
  const code = await ask({ topic: 'connect', message: invite, field });
  if (code === false) throw need;
  // With no code, the connection may have been confirmed by the application's own page.
  if (typeof code === 'string' && code.trim()) await need.confirm(code);
}

/** Prepares a call and, if it needs approval, gets it. Throws a `CallError` if the call must not be sent. */
async function clear<T extends ServedTool>(
  backend: Backend<T>,
  { tool, callId }: CallRecord<T>,
  text: string,
  { ask }: CallOptions,
) {
  const { prepared, requiresApproval, mayApprove } = await backend.prepare(tool, text).catch(async (error: unknown) => {
    if (!(error instanceof ConnectionNeeded)) throw error;
    await connect(error, ask);
    return backend.prepare(tool, text);
  });
  const inDoubt = prepared.effect === 'write' && (await backend.isInDoubt(fingerprintOf(prepared)));
  if (!requiresApproval && !inDoubt) return { prepared, approved: false };

  const need = inDoubt
    ? `The same request to ${tool.name} may already have taken effect, so it needs approval`
    : `${tool.name} needs approval`;
  if (!mayApprove) throw new CallError(`${need}, which this caller may not give. Nothing was sent.`);
  if (typeof ask === 'string') throw new CallError(`${need}, but ${ask}. Nothing was sent.`);
  const seal = sealOf(prepared);
  const message = () => questionAbout(tool.name, prepared, inDoubt);
  const approved =
    (await ask({ topic: seal, message, field: { type: 'boolean', title: 'Send this request' } })) === true;
  await backend.decided?.(tool, callId, approved);
  if (!approved) throw new CallError(`The user did not approve this call to ${tool.name}. Nothing was sent.`);
  // A person takes their time, and the tool may have been changed or withdrawn meanwhile.
  if (sealOf((await backend.prepare(tool, text)).prepared) !== seal) {
    throw new CallError(`${tool.name} changed while it waited for approval. Nothing was sent; call it again.`);
  }
  return { prepared, approved: true };
}

/** A filter that fails must not look like a failed call, which would invite sending a write again. */
async function filtered({ sandbox }: Backend, outcome: Outcome, filter: string): Promise<Outcome> {
  const { text, isError } = await sandbox!.filter(outcome.whole ?? outcome.text, filter);
  if (isError) return { ...outcome, text: `The call succeeded, but its filter failed. ${text}\n${outcome.text}` };
  return bounded('result', text);
}

export function bounded(kind: Outcome['kind'], whole: string): Outcome {
  if (whole.length <= RESULT_LIMIT) return { kind, text: whole };
  return {
    kind,
    whole,
    text: `${whole.slice(0, RESULT_LIMIT).toWellFormed()}\n[Cut from ${whole.length} characters.]`,
  };
}

/** The one way from a client to an API, in every mode: prepare, approve, send and record. */
export async function callTool<T extends ServedTool>(
  backend: Backend<T>,
  tool: T,
  text: string,
  options: CallOptions,
): Promise<Outcome> {
  const call: CallRecord<T> = {
    tool,
    callId: backend.newCallId(),
    outcome: 'refused',
    approved: false,
    startedAt: Date.now(),
  };
  let outcome: Outcome;
  try {
    const { definition, parameters = definition.parameters } = tool;
    const { argumentsText, filter } = definition.responseFilter
      ? splitResponseFilter(parameters, text)
      : { argumentsText: text };
    const { prepared, approved } = await clear(backend, call, argumentsText, options);
    if (options.signal?.aborted) throw new CallError('The call was cancelled. Nothing was sent.');
    // Stopping a write that has left would only lose its outcome.
    const signal = prepared.effect === 'read' ? options.signal : undefined;
    outcome = await backend.send(tool, prepared, call.callId, signal);
    call.outcome = outcome.kind;
    call.approved = approved;
    if (outcome.kind === 'unknown') call.fingerprint = fingerprintOf(prepared);
    if (filter && outcome.kind === 'result') outcome = await filtered(backend, outcome, filter);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    outcome = { kind: 'error', text: error.message };
  }
  await backend.record(call);
  return outcome;
}
