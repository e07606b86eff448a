import type { Context } from './context';

/** The window in which a visitor connects an account. */
export class Consent {
  #popup: Window | null = null;
  #listening?: AbortController;

  constructor(private readonly context: Context) {}

  /** Must be called in a click. Gives the link if the browser blocked the window, for the visitor to open. */
  async begin(freshLink: () => Promise<string>): Promise<string | undefined> {
    this.end();
    // A browser allows a window only while the click is fresh, so it opens before there is a link.
    const popup = (this.#popup = window.open('', '_blank', 'popup,width=520,height=680'));
    const { signal } = (this.#listening = new AbortController());
    const url = await freshLink().catch((error: unknown) => {
      popup?.close();
      throw error;
    });
    // The code comes back through this page's own session, so a forwarded link connects nobody's account.
    const onMessage = ({ origin, source, data }: MessageEvent<{ type?: string; code?: string } | null>) => {
      if (origin !== new URL(url).origin || data?.type !== 'cadenya.connect') return;
      this.#popup = source as Window;
      void this.confirm(data.code ?? '');
    };
    window.addEventListener('message', onMessage, { signal });
    if (!popup) return url;
    if (!popup.closed) popup.location.href = url;
    return undefined;
  }

  async confirm(code: string): Promise<void> {
    const confirm = () => this.context.api.post('/v1/connections:confirm', { body: { code } });
    if (await this.context.attempt('Connecting an account', confirm, { text: 'wrongCode' })) this.end();
  }

  end(): void {
    this.#listening?.abort();
    this.#popup?.close();
    this.#popup = null;
  }
}
