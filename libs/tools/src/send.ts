import type { FileStore } from '@cadenya/contract/files';
import { cleanText } from '@cadenya/contract/json';
import type { Admission, HttpClient } from '@cadenya/egress';
import { type Credentials, addCredentials } from './credentials';
import { CallError } from './definition';
import type { Answer, Outcome } from './outcome';
import type { PreparedCall } from './prepare';
import { outcomeOf } from './results/outcome-of';
import type { ToolWatch } from './sources/mcp/server';
import type { FindStdioServer } from './sources/mcp/stdio-server';
import { sourceOf } from './sources/registry';

export const CALL_TIMEOUT_MS = 120_000;

export interface SendContext {
  callId: string;
  /** The key of an earlier attempt at this write. By default it is the call's id. */
  idempotencyKey?: string;
  http: HttpClient;
  /** What `http` puts on its answers, for an answer that comes on a stream which an earlier call opened. */
  admission?: Admission;
  credentials: Credentials;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Calls for one objective may share an MCP session, and HTTP tools say whose call it is. */
  objective?: { id: string; agentId: string; variationId: string };
  /** Where file arguments are read and results are kept. Absent outside an objective. */
  files?: FileStore;
  /** Told why `files` failed to keep one, which a model is not. */
  onStoreError?: (error: unknown) => void;
  /** With no `files`, the most that an answer's files may have in all to be handed over as `inlineFiles`. */
  inlineBytes?: number;
  stdio?: FindStdioServer;
  watch?: ToolWatch;
  /** The last `session` that a result of this tool set gave the caller, who is warned if it is gone. */
  lastSession?: string;
  /** More values to redact, read after the exchange. */
  hidden?: () => string[];
}

type Target = ReturnType<typeof addCredentials>;

/** What a source has to send a call with. */
export interface Sending {
  /** The request's address and headers, with their secrets. */
  target: Target;
  context: SendContext;
  timeoutMs: number;
}

/** The second half of a call: add credentials, send, and make an outcome of the answer. A write takes effect at most once. */
export async function send(call: PreparedCall, context: SendContext): Promise<Outcome> {
  const source = sourceOf(call.binding);
  if (source.local) return source.local.answer(call.binding);
  let target: Target | undefined;
  let answer: Answer | undefined;
  try {
    target = addCredentials(call.request, context.credentials);
    answer = await source.send(call, { target, context, timeoutMs: context.timeoutMs ?? CALL_TIMEOUT_MS });
    const hidden = [...target.hidden, ...(context.hidden?.() ?? [])];
    return Object.assign(await outcomeOf(answer, call, context, hidden), { secrets: target.resolved });
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const wasMade = error.code === 'TRANSFORM_FAILED' || undefined;
    const lacksSecret = error.code === 'SECRET_MISSING' || undefined;
    return {
      kind: 'error',
      text: cleanText(error.message),
      wasMade,
      lacksSecret,
      ...(target && { secrets: target.resolved }),
    };
  } finally {
    answer?.close?.();
  }
}
