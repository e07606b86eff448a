import type { ServerResponse } from 'node:http';

/** The work of one request, with a controller for each message. It is cancelled all together. */
export class Cancellation {
  private readonly controllers: AbortController[] = [];
  private cancelled = false;

  readonly cancel = () => {
    this.cancelled = true;
    for (const controller of this.controllers) controller.abort();
  };

  /** A client that goes away cancels its request. */
  constructor(response: ServerResponse) {
    if (response.destroyed) this.cancel();
    else response.once('close', () => response.writableEnded || this.cancel());
  }

  newController(): AbortController {
    const controller = new AbortController();
    if (this.cancelled) controller.abort();
    else this.controllers.push(controller);
    return controller;
  }
}
