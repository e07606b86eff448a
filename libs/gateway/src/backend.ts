import { CallError, type Outcome, type PreparedCall } from '@cadenya/tools';
import type { Sandbox } from '@cadenya/tools/code';
import type { Catalog, ServedTool } from './catalog';

/** A call that needs the caller to connect an account of theirs first. */
export abstract class ConnectionNeeded extends CallError {
  abstract link: () => Promise<{ url: string }>;
  /** Takes the code that the caller got by consenting. Throws a `CallError` if it is not theirs. */
  abstract confirm: (code: string) => Promise<void>;
}

export interface Checked {
  prepared: PreparedCall;
  requiresApproval: boolean;
  /** Whether this caller's word counts as an approval of this call. */
  mayApprove: boolean;
}

/** How one call ended. A `refused` call was not sent. */
export interface CallRecord<T> {
  tool: T;
  callId: string;
  outcome: Outcome['kind'] | 'refused';
  approved: boolean;
  /** Identifies the request, when it is a write whose outcome is unknown. */
  fingerprint?: string;
  startedAt: number;
}

/** One address's tools as one caller may use them. The CLI makes it from a document, the server from a tool set. */
export interface Backend<T extends ServedTool = ServedTool> {
  name: string;
  version: string;
  instructions?: string;
  catalog: Catalog<T>;
  /** The caller at this address. Only the same identity can answer its questions or cancel its calls. */
  identity: string;
  /** Needed for code mode, and for tools that take a response filter. */
  sandbox?: Pick<Sandbox, 'run' | 'filter'>;

  /** Throws a `CallError` if the call cannot be made. */
  prepare(tool: T, argumentsText: string): Promise<Checked>;
  send(tool: T, prepared: PreparedCall, callId: string, signal?: AbortSignal): Promise<Outcome>;
  /** Hears a person's answer, before an approved call is sent. */
  decided?(tool: T, callId: string, approved: boolean): Promise<void>;
  newCallId(): string;
  /** Whether this caller lately sent this write without learning its outcome. */
  isInDoubt(fingerprint: string): Promise<boolean>;
  /** The answer waits for the promise, if there is one. */
  record(call: CallRecord<T>): Promise<void> | void;
  /** Calls `changed` whenever the catalog is replaced by another, until the function it gives is called. */
  watch(changed: () => void): () => void;
}

/** How long a write with an unknown outcome needs approval to be sent again. */
export const DOUBT_MS = 10 * 60_000;
