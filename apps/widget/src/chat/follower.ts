import type { WidgetEvent } from '../types';
import type { Context } from './context';
import { pause } from './pause';
import { isPassing } from './problems';

/** The server cuts every stream now and then. A reconnection that is quicker than this is not worth a word. */
const GRACE_MS = 1000;

interface Listener {
  lastEventId(): string | undefined;
  /** The stream is open, at first or again. */
  linked(): void;
  heard(event: WidgetEvent): void;
  refused(error: unknown): void;
}

/** Follows a conversation's events for as long as it is shown, through any outage. */
export class Follower {
  isReconnecting = false;
  #attempt?: AbortController;
  #grace?: ReturnType<typeof setTimeout>;
  #wasUp = false;
  #wasRefused = false;

  constructor(
    private readonly context: Context,
    private readonly path: string,
    private readonly listener: Listener,
    signal: AbortSignal,
  ) {
    // A connection that died with the network can look alive for most of a minute.
    window.addEventListener('offline', () => this.#show(true), { signal });
    window.addEventListener('online', () => void this.#follow(), { signal });
    signal.addEventListener('abort', () => this.#attempt?.abort());
    void this.#follow();
  }

  /** Tries again if the stream was refused. */
  resume(): void {
    if (this.#wasRefused && !this.#attempt?.signal.aborted) void this.#follow();
  }

  async #follow(): Promise<void> {
    this.#wasRefused = false;
    this.#attempt?.abort();
    const { signal } = (this.#attempt = new AbortController());
    const query = { includeDeltas: true, fromStart: true };
    for (; !signal.aborted; await pause()) {
      try {
        const options = { query, lastEventId: this.listener.lastEventId(), signal, maxRetries: 0 };
        const events = this.context.api.stream<WidgetEvent>(this.path, options, (isUp) => this.#link(isUp));
        for await (const event of events) this.listener.heard(event);
      } catch (error) {
        if (signal.aborted) return;
        this.#wasRefused = !isPassing(error);
        this.#show(!this.#wasRefused);
        if (this.#wasRefused) return this.listener.refused(error);
      }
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
