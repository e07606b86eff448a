import type { Dispatcher } from 'undici';
import type { OutboundRequest, OutboundResponse } from './egress';
import { type EgressError, exchangeFailure } from './egress-error';
import { endpointOf } from './endpoints';

/** How much of a body is taken in before someone reads it. */
const UNREAD_LIMIT_BYTES = 65_536;

export interface BodyReader {
  /** With `false`, no more comes until `resume`. */
  chunk(bytes: Buffer): boolean;
  end(): void;
  fail(error: EgressError): void;
}

/** An answer's bytes as they were sent. `readChunks` and `readBody` are the usual ways to read it. */
export interface ResponseBody {
  /** Once only. */
  read(reader: BodyReader): void;
  resume(): void;
  /** Gives up the rest, which fails a read that is under way. */
  destroy(): void;
}

/** One request and its answer. It stands in for undici's `request`, whose stream costs as much as the rest of a call. */
export class Exchange implements Dispatcher.DispatchHandler, ResponseBody {
  private controller?: Dispatcher.DispatchController;
  private reader?: BodyReader;
  private readonly unread: Buffer[] = [];
  private unreadBytes = 0;
  /** Not a number if the answer declares no length. */
  private bytesToCome = Number.NaN;
  private ending?: EgressError | 'complete';
  private readonly timer?: NodeJS.Timeout;
  private readonly signal?: AbortSignal;
  private readonly onAbort = () => this.fail(this.signal!.reason);

  constructor(
    private readonly url: URL,
    { signal, deadline }: OutboundRequest,
    private readonly resolve: (response: OutboundResponse) => void,
    private readonly reject: (error: EgressError) => void,
  ) {
    this.signal = signal;
    if (deadline !== undefined) {
      const timeOut = () => this.fail(new DOMException('', 'TimeoutError'));
      this.timer = setTimeout(timeOut, Math.max(1, Math.ceil(deadline - performance.now())));
    }
    if (signal?.aborted) this.onAbort();
    else signal?.addEventListener('abort', this.onAbort);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    // What was given up while it waited for a connection is never sent.
    if (this.ending instanceof Error) controller.abort(this.ending);
  }

  onResponseStart(_: unknown, status: number, headers: OutboundResponse['headers']): void {
    this.bytesToCome = Number(headers['content-length']);
    if (status >= 200) this.resolve({ status, headers, body: this, url: this.url });
  }

  onResponseData(controller: Dispatcher.DispatchController, bytes: Buffer): void {
    if (this.ending) return;
    if (!this.reader) this.unread.push(bytes);
    const wantsMore = this.reader?.chunk(bytes) ?? (this.unreadBytes += bytes.length) < UNREAD_LIMIT_BYTES;
    this.bytesToCome -= bytes.length;
    // Paused on the last bytes, undici would take a server that then hangs up for one that broke off.
    if (!wantsMore && this.bytesToCome !== 0) controller.pause();
  }

  onResponseEnd(): void {
    this.finish('complete');
  }

  onResponseError(_: unknown, error: Error): void {
    this.finish(exchangeFailure(endpointOf(this.url), error));
  }

  read(reader: BodyReader): void {
    for (const bytes of this.unread.splice(0)) reader.chunk(bytes);
    this.reader = reader;
    if (this.ending) this.tell(this.ending);
    else this.resume();
  }

  resume(): void {
    if (!this.ending) this.controller?.resume();
  }

  destroy(): void {
    if (!this.ending) this.fail({ code: 'UND_ERR_ABORTED' });
  }

  private fail(cause: unknown): void {
    const error = exchangeFailure(endpointOf(this.url), cause);
    if (this.finish(error)) this.controller?.abort(error);
  }

  /** Only the first ending counts. */
  private finish(ending: EgressError | 'complete'): boolean {
    if (this.ending) return false;
    this.ending = ending;
    clearTimeout(this.timer);
    this.signal?.removeEventListener('abort', this.onAbort);
    if (ending !== 'complete') this.reject(ending);
    this.tell(ending);
    return true;
  }

  private tell(ending: EgressError | 'complete'): void {
    if (ending === 'complete') this.reader?.end();
    else this.reader?.fail(ending);
  }
}
