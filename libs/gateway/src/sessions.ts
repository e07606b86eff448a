// A session id says all there is to know of its session, so any process can serve it. Only its deletion is stored.
import { hash, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Session } from './dispatch';
import { showsForms } from './elicitation';
import { CODES, RpcError } from './json-rpc';

const DELETED_IN_MEMORY = 10_000;

export const newSessionId = (capabilities: unknown) =>
  `${showsForms(capabilities) ? 'forms' : 'plain'}.${randomUUID()}`;

export const sessionNotFound = () => new RpcError(CODES.refused, 'Session not found.', 404);

export function sessionOf({ 'mcp-session-id': id }: IncomingHttpHeaders): Session | undefined {
  if (typeof id !== 'string') return undefined;
  if (!/^(forms|plain)\.[\w-]{36}$/.test(id)) throw sessionNotFound();
  return { id, showsForms: id.startsWith('forms') };
}

/** It includes the caller, so that nobody can delete another's session. */
export const sessionKey = (identity: string, { id }: Session) => hash('sha256', `${identity} ${id}`, 'base64url');

/** The sessions that their clients have deleted, by `sessionKey`. */
export interface DeletedSessions {
  add(key: string): Promise<void>;
  has(key: string): Promise<boolean>;
  /** Calls `deleted` when the session is, unless the function that it gives has been called. */
  watch(key: string, deleted: () => void): () => void;
}

/** For a server that is one process. */
export class DeletedSessionsInMemory implements DeletedSessions {
  private readonly keys = new LRUCache<string, true>({ max: DELETED_IN_MEMORY });
  private readonly events = new EventEmitter().setMaxListeners(0);

  async add(key: string): Promise<void> {
    this.keys.set(key, true);
    this.events.emit(key);
  }

  async has(key: string): Promise<boolean> {
    return this.keys.has(key);
  }

  watch(key: string, deleted: () => void): () => void {
    this.events.once(key, deleted);
    return () => this.events.off(key, deleted);
  }
}
