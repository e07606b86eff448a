import { ApiError } from '@cadenya/sdk/ui';
import type { Credentials, Settings } from './types';

const MINT_TIMEOUT_MS = 30_000;

/** The site gave no session. As an `ApiError`, it passes through the transport, which tries again after a 5xx. */
export class NoSession extends ApiError {
  constructor(message: string, status = 502) {
    super(status, { message });
  }

  get isSignedOut(): boolean {
    return this.status === 401 || this.status === 403;
  }
}

async function askRoute(sessionUrl: string): Promise<unknown> {
  const response = await fetch(sessionUrl, { method: 'POST', signal: AbortSignal.timeout(MINT_TIMEOUT_MS) });
  if (!response.ok) throw Object.assign(new Error(`It answered ${response.status}.`), { status: response.status });
  return response.json();
}

/** Asks the site for a session of whoever is signed in there now. */
export async function mint({ getCredentials, sessionUrl = '' }: Settings): Promise<Credentials> {
  if (!getCredentials && !sessionUrl)
    throw new NoSession('The element has neither a session-url attribute nor a getCredentials property. Give it one.');
  const source = getCredentials ? 'getCredentials()' : `POST ${sessionUrl}`;
  let given: Partial<Credentials> | undefined;
  try {
    given = (await (getCredentials ? getCredentials() : askRoute(sessionUrl))) as typeof given;
  } catch (error) {
    throw new NoSession(`${source} gave no session. ${String(error)}`, (error as { status?: number } | null)?.status);
  }
  if (!given?.baseUrl || !given.token)
    throw new NoSession(`${source} gave no baseUrl and token. Answer with the session's credentials.`);
  return { baseUrl: given.baseUrl, token: given.token };
}
