import { NoSession, mint } from './credentials';
import type { Credentials, Settings } from './types';

interface Listener {
  /** Someone else may be signed in by now, so the site should be asked again. */
  doubted(): void;
  /** The visitor has signed out, or another has signed in. */
  left(): void;
}

const NOBODY = '';

/** The token's claim tells users apart. Only the server decides what one may see. */
function visitorIn(token: string): string {
  try {
    const claims = atob(token.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'));
    return (JSON.parse(claims) as { visitor?: string }).visitor ?? NOBODY;
  } catch {
    return NOBODY;
  }
}

/** Who is signed in at the site. Tabs share its cookies, so they tell each other what they learn. */
export class Identity {
  #visitor?: string;
  readonly #tabs = new BroadcastChannel('cadenya:visitor');
  /** What another tab prompted is not passed on, or two with different users would prompt each other for ever. */
  #wasPrompted = false;

  constructor(
    private readonly settings: Settings,
    private readonly listener: Listener,
    private readonly signal: AbortSignal,
  ) {
    this.#tabs.addEventListener('message', ({ data }: MessageEvent<string>) => {
      if (data === this.#visitor) return;
      this.#wasPrompted = true;
      listener.doubted();
    });
    // The page on which the user changed may have had no chat to say so.
    document.addEventListener('visibilitychange', () => document.hidden || listener.doubted(), { signal });
    signal.addEventListener('abort', () => this.#tabs.close());
  }

  /** A session of the same visitor as before, and never another's. */
  async mint(): Promise<Credentials> {
    const credentials = await mint(this.settings).catch((error: unknown) => {
      if (error instanceof NoSession && error.isSignedOut) this.#learn(NOBODY);
      throw error;
    });
    if (this.#learn(visitorIn(credentials.token)) === 'left') throw new NoSession('Another user has signed in.', 401);
    return credentials;
  }

  get visitor(): string | undefined {
    return this.#visitor || undefined;
  }

  #learn(visitor: string): 'left' | undefined {
    if (this.signal.aborted) return undefined;
    if (this.#visitor && visitor !== this.#visitor) {
      this.#visitor = undefined;
      this.listener.left();
      return 'left';
    }
    if (visitor !== this.#visitor && !this.#wasPrompted) this.#tabs.postMessage(visitor);
    [this.#visitor, this.#wasPrompted] = [visitor, false];
    return undefined;
  }
}
