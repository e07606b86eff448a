import { ApiError, NotWaitingError } from '@cadenya/sdk/ui';
import { NoSession } from '../credentials';
import type { TextKey } from '../texts';
import type { Values } from '../translate';
import type { Item } from './timeline';

/** What a visitor is told. */
export interface Problem {
  text: TextKey;
  values?: Values;
  /** Only a new session can help. */
  needsRestart?: boolean;
}

/** The status of a refusal by the Cadenya server, which a site's own route cannot pass for. */
export const statusOf = (error: unknown) =>
  error instanceof ApiError && !(error instanceof NoSession) ? error.status : undefined;

/** Whether the same request may succeed later. */
export const isPassing = (error: unknown) =>
  !(error instanceof ApiError) || error.status >= 500 || error.status === 429;

const TOO_LATE: Record<string, TextKey> = {
  TOOL_CALL_ALREADY_APPROVED: 'alreadyApproved',
  TOOL_CALL_ALREADY_DENIED: 'alreadyDenied',
};

const FIXES: Record<string, string> = {
  SCOPE_MISSING: 'Give the key that mints sessions the scope objectives:manage.',
  SESSION_REVOKED: 'The session was revoked, its widget archived, or the key that minted it disabled.',
  SESSION_EXPIRED: 'Mint a new session each time that you are asked for one.',
  TOKEN_EXPIRED: 'Mint a new session each time that you are asked for one.',
  TOKEN_INVALID: 'Pass on the baseUrl and the token of one session, unchanged.',
  ASSISTANT_UNAVAILABLE:
    "Check that the widget's agent is published and has a model. Starting it in the console shows the cause.",
};

/** `refusal` is for an input that the server did not take, or a thing that it did not find. */
export function problemOf(error: unknown, refusal: Problem = { text: 'refused' }): Problem {
  if (!navigator.onLine && isPassing(error)) return { text: 'offline' };
  if (!(error instanceof ApiError)) return { text: 'unreachable' };
  const { status, reason = '' } = error;
  if (error instanceof NoSession) return { text: error.isSignedOut ? 'signIn' : 'noSession', needsRestart: true };
  if (error instanceof NotWaitingError) return { text: TOO_LATE[reason] ?? 'noLongerOpen' };
  if (reason === 'SESSION_EXHAUSTED') return { text: 'limitReached', needsRestart: true };
  if (reason === 'ASSISTANT_UNAVAILABLE') return { text: 'unavailable' };
  if (status === 401 || reason.startsWith('SESSION_')) return { text: 'sessionEnded', needsRestart: true };
  if (status === 403) return { text: 'notAllowed' };
  if (status === 429) return { text: 'tooFast' };
  return status >= 500 ? { text: 'serverTrouble' } : refusal;
}

/** What a developer is told of a turn or a call that failed. A page gets only the kind of cause. */
export function failureOf(item: Item): string | undefined {
  if (item.kind === 'error') return `The turn failed with ${item.code}.`;
  if (item.kind !== 'tool' || item.status !== 'failed') return undefined;
  return item.code === 'SECRET_MISSING'
    ? `A call of ${item.name} failed with SECRET_MISSING. Give each per-user secret when you mint the session.`
    : `A call of ${item.name} failed.`;
}

/** What a developer is told. `isServerUp` is asked only if no answer could be read. */
export async function causeOf(error: unknown, isServerUp: () => Promise<boolean>): Promise<string> {
  if (error instanceof NoSession) return error.message;
  if (error instanceof ApiError) {
    const { status, reason = '', message } = error;
    return `The server answered ${status} ${reason && `${reason} `}"${message}". ${FIXES[reason] ?? ''}`;
  }
  return (await isServerUp())
    ? `The server is up, but its answer could not be read. Check that ${location.origin} is in the widget's ` +
        'originAllowlist, and that the widget is not archived.'
    : `${String(error)} Check the network, and that the page's connect-src allows that address.`;
}
