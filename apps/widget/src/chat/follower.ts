import type { Page, WidgetEvent } from '../types';
import type { Context } from './context';
import { pause } from './pause';
import { isPassing } from './problems';

/** The server cuts every stream now and then. A reconnection that is quicker than this is not worth a word. */
const GRACE_MS = 1000;

/** The wait between polls doubles while nothing happens. */
const POLL_MS = { first: 1000, visible: 4000, hidden: 20_000 };

interface Listener {
  lastEventId(): string | undefined;
  /** The server has been reached, at first or again. */
  linked(): void;
  heard(event: WidgetEvent): void;
  refused(error: unknown): void;
}

/**
 * Follows a conversation's events for as long as it is shown, through any outage. Over HTTP/1.1 a browser's tabs share
 * six connections to a host, so only the visible chat that was used last holds a stream, and the others poll.
 */
export class Follower {
  isReconnecting = false;
  /** Carries the time at which a chat took the stream. */
  readonly #claims = new BroadcastChannel('cadenya:stream');
  /** Absent while it polls. */
  #streamsSince?: number;
  #attempt?: AbortController;
  #grace?: ReturnType<typeof setTimeout>;
  #wasUp = false;
  #wasRefused = false;

  constructor(
    private readonly context: Context,
    private readonly path: string,
    private readonly listener: Listener,
    private readonly signal: AbortSignal,
  ) {
    // A connection that died with the network can look alive for most of a minute.
    window.addEventListener('offline', () => this.#show(true), { signal });
    window.addEventListener('online', () => void this.#follow(), { signal });
    window.addEventListener('focus', () => this.#streamsSince ?? this.#claim(), { signal });
    document.addEventListener('visibilitychange', () => this.#claim(), { signal });
    this.#claims.addEventListener('message', ({ data }: MessageEvent<number>) => this.#giveWay(data));
    signal.addEventListener('abort', () => {
      this.#attempt?.abort();
      this.#claims.close();
    });
    this.#claim();
  }

  /** The visitor has done something here: takes the stream back, or tries again if it was refused. */
  resume(): void {
    if (!this.signal.aborted && (this.#wasRefused || !this.#streamsSince)) this.#claim();
  }

  #claim(): void {
    this.#streamsSince = document.hidden ? undefined : Date.now();
    if (this.#streamsSince) this.#claims.postMessage(this.#streamsSince);
    void this.#follow();
  }

  #giveWay(claimedAt: number): void {
    if (!this.#streamsSince || claimedAt < this.#streamsSince) return;
    this.#streamsSince = undefined;
    if (!this.#wasRefused) void this.#follow();
  }

  async #follow(): Promise<void> {
    this.#wasRefused = false;
    this.#attempt?.abort();
    const { signal } = (this.#attempt = new AbortController());
    for (; !signal.aborted; await pause()) {
      try {
        await (this.#streamsSince ? this.#stream(signal) : this.#poll(signal));
      } catch (error) {
        if (signal.aborted) return;
        this.#wasRefused = !isPassing(error);
        this.#show(!this.#wasRefused);
        if (this.#wasRefused) return this.listener.refused(error);
      }
    }
  }

  async #stream(signal: AbortSignal): Promise<void> {
    const query = { includeDeltas: true, fromStart: true };
    const options = { query, lastEventId: this.listener.lastEventId(), signal, maxRetries: 0 };
    const onLink = (isUp: boolean) => signal.aborted || this.#link(isUp);
    for await (const event of this.context.api.stream<WidgetEvent>(`${this.path}:stream`, options, onLink)) {
      // What had already arrived is the next attempt's to bring.
      if (signal.aborted) return;
      this.listener.heard(event);
    }
  }

  async #poll(signal: AbortSignal): Promise<void> {
    for (let wait = 0; !signal.aborted;) {
      const query = { cursor: this.listener.lastEventId(), limit: 100 };
      const { items, pagination } = await this.context.api.poll<Page<WidgetEvent>>(this.path, { query, signal });
      if (signal.aborted) return;
      if (wait === 0 || this.isReconnecting) this.#link(true);
      for (const event of items) this.listener.heard(event);
      const longest = document.hidden ? POLL_MS.hidden : POLL_MS.visible;
      wait = wait === 0 || items.length > 0 ? POLL_MS.first : Math.min(wait * 2, longest);
      if (!pagination?.nextCursor) await pause(wait);
    }
  }

  #link(isUp: boolean): void {
    if (isUp) {
      this.#wasUp = true;
      this.#show(false);
      this.listener.linked();
    } else if (this.#wasUp) this.#grace ??= setTimeout(() => this.#show(true), GRACE_MS);
  }

  #show(isReconnecting: boolean): void {
    clearTimeout(this.#grace);
    this.#grace = undefined;
    this.isReconnecting = isReconnecting;
    this.context.changed();
  }
}
