import { Recent } from '../storage';
import type { Context } from './context';

/** For each call whose consent has begun, the origin that its code comes from. */
const begun = new Recent<string>('consents');

/** The window in which a visitor connects an account. */
export class Consent {
  #popup: Window | null = null;
  #listening?: AbortController;

  constructor(private readonly context: Context) {}

  /** Must be called in a click. Gives the link if the browser blocked the window, for the visitor to open. */
  async begin(callId: string, freshLink: () => Promise<string>): Promise<string | undefined> {
    this.end();
    // A browser allows a window only while the click is fresh, so it opens before there is a link.
    const popup = (this.#popup = window.open('', '_blank', 'popup,width=520,height=680'));
    const { signal } = (this.#listening = new AbortController());
    const url = await freshLink().catch((error: unknown) => {
      popup?.close();
      throw error;
    });
    const { origin } = new URL(url);
    begun.set(callId, origin);
    this.#listen(origin, signal);
    if (!popup) return url;
    if (!popup.closed) popup.location.href = url;
    return undefined;
  }

  /** Whether an earlier page began this call's consent. Its window may still be open, and hands the code to this one. */
  resume(callId: string): boolean {
    const origin = begun.get(callId);
    if (origin && !this.#listening) this.#listen(origin, (this.#listening = new AbortController()).signal);
    return origin !== undefined;
  }

  async confirm(code: string): Promise<void> {
    const confirm = () => this.context.api.post('/v1/connections:confirm', { body: { code } });
    if (await this.context.attempt('Connecting an account', confirm, { text: 'wrongCode' })) this.end();
  }

  end(): void {
    this.#listening?.abort();
    this.#popup?.close();
    [this.#popup, this.#listening] = [null, undefined];
  }

  /** The code comes back through this page's own session, so a forwarded link connects nobody's account. */
  #listen(server: string, signal: AbortSignal): void {
    const onMessage = ({ origin, source, data }: MessageEvent<{ type?: string; code?: string } | null>) => {
      if (origin !== server || data?.type !== 'cadenya.connect') return;
      this.#popup = source as Window;
      void this.confirm(data.code ?? '');
    };
    window.addEventListener('message', onMessage, { signal });
  }
}
