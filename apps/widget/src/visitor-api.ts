import { type RequestOptions, Transport } from '@cadenya/sdk/transport';
import { errorOf } from '@cadenya/sdk/ui';
import { NoSession } from './credentials';
import type { Credentials } from './types';

/** A session that the site revoked is final. One that ran out, or made room for another tab's, is replaced. */
async function whyReplace(response: Response): Promise<'ranOut' | 'displaced' | undefined> {
  if (response.status === 401) return 'ranOut';
  if (response.status !== 403) return undefined;
  const { reason, metadata } = errorOf(response.status, await response.clone().text(), null);
  if (metadata.cause === 'displaced') return 'displaced';
  return reason === 'SESSION_EXPIRED' ? 'ranOut' : undefined;
}

const whenVisible = () =>
  new Promise<unknown>((resolve) =>
    document.hidden ? document.addEventListener('visibilitychange', resolve, { once: true }) : resolve(undefined),
  );

/** The widget's browser API. When its session is no longer good, it asks the site for another and tries once more. */
export class VisitorApi {
  #credentials?: Promise<Credentials>;
  #latest?: Credentials;
  #mint: () => Promise<Credentials>;

  constructor(mint: () => Promise<Credentials>) {
    this.#mint = mint;
  }

  async baseUrl(): Promise<string> {
    return (await this.#current()).baseUrl;
  }

  get<T>(path: string, options?: RequestOptions): Promise<T> {
    return this.request('GET', path, options);
  }

  post<T>(path: string, options?: RequestOptions): Promise<T> {
    return this.request('POST', path, options);
  }

  async request<T>(method: 'GET' | 'POST', path: string, options?: RequestOptions): Promise<T> {
    return (await this.#transport()).request(method, path, options);
  }

  /** A read that nobody has asked for. Like a stream, it takes no other tab's session away while this one is hidden. */
  async poll<T>(path: string, options: RequestOptions): Promise<T> {
    return (await this.#transport(() => {})).request('GET', path, { ...options, maxRetries: 0 });
  }

  async download(path: string, options: RequestOptions): Promise<ReadableStream<Uint8Array>> {
    return (await this.#transport()).download(path, options);
  }

  /** It reconnects by itself. `onLink` hears false as each attempt begins, and true when one has succeeded. */
  async *stream<T>(path: string, options: RequestOptions, onLink: (isUp: boolean) => void): AsyncGenerator<T> {
    yield* (await this.#transport(onLink)).stream<T>('GET', path, options);
  }

  /** Lets this session be the first to go, so that one tab's page loads do not use up the room for another's. */
  release(): void {
    if (!this.#latest) return;
    const { baseUrl, token } = this.#latest;
    const init = { method: 'POST', headers: { authorization: `Bearer ${token}` }, keepalive: true };
    fetch(`${baseUrl}/v1/session:release`, init).catch(() => {});
  }

  /** Gives up the session and asks for another, which every request from now on waits for. */
  async renew(): Promise<void> {
    this.release();
    this.#credentials = undefined;
    await this.#current();
  }

  /** What is under way may finish, but never with a new session, which might be another user's. */
  close(): void {
    this.#mint = () => Promise.reject(new NoSession('The chat was reset meanwhile.', 401));
    this.release();
  }

  /** A browser reports a refused origin as it does a dead server. Only the first answers a request without CORS. */
  async answersWithoutCors(): Promise<boolean> {
    if (!this.#latest) return false;
    const probe = fetch(`${this.#latest.baseUrl}/v1/config`, { mode: 'no-cors', signal: AbortSignal.timeout(5000) });
    return probe.then(Boolean, () => false);
  }

  #current(): Promise<Credentials> {
    this.#credentials ??= this.#mint().then((minted) => (this.#latest = minted));
    const asked = this.#credentials;
    asked.catch(() => this.#forget(asked));
    return asked;
  }

  #forget(stale: Promise<Credentials>): void {
    if (this.#credentials === stale) this.#credentials = undefined;
  }

  async #transport(onLink?: (isUp: boolean) => void): Promise<Transport> {
    const attempt = async (url: string, init: RequestInit) => {
      onLink?.(false);
      const used = this.#current();
      const headers = new Headers(init.headers);
      headers.set('authorization', `Bearer ${(await used).token}`);
      const response = await fetch(url, { ...init, headers });
      if (response.ok) onLink?.(true);
      return { used, response };
    };
    return new Transport({
      baseUrl: await this.baseUrl(),
      fetch: async (url, init) => {
        const { used, response } = await attempt(url, init);
        const why = await whyReplace(response);
        if (!why) return response;
        // More tabs than there is room for would otherwise displace each other for ever.
        if (why === 'displaced' && onLink) await whenVisible();
        this.#forget(used);
        return (await attempt(url, init)).response;
      },
    });
  }
}
