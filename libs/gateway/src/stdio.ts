import { setMaxListeners } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { Backend } from './backend';
import { type Exchange, LIST_CHANGED, dispatch, dispatchBatch } from './dispatch';
import { showsForms } from './elicitation';
import { MESSAGE_LIMIT_BYTES, RpcError, errorText, outgoingText, parseMessages, tooLarge } from './json-rpc';
import { Mailbox } from './mailbox';
import type { Mode } from './mode';

export interface StdioOptions {
  /** Read for each message, so that it may change. */
  backend: () => Backend;
  mode: Mode;
  input: Readable;
  output: Writable;
  onError: (error: unknown) => void;
}

const NEWLINE = 0x0a;

/** Each line of a stream. One that is over the limit is dropped as it comes, and stands as undefined. */
async function* linesOf(input: Readable): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer) => (size += part.length) <= MESSAGE_LIMIT_BYTES && parts.push(part);
  const take = () => {
    const line = size > MESSAGE_LIMIT_BYTES ? undefined : Buffer.concat(parts).toString();
    [parts, size] = [[], 0];
    return line;
  };
  for await (const chunk of input as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      add(chunk.subarray(start, end));
      yield take();
    }
    add(chunk.subarray(start));
  }
  yield take();
}

/** Serves one client until its input ends and the calls under way are answered. */
export async function serveStdio({ backend, mode, input, output, onError }: StdioOptions): Promise<void> {
  const mailbox = new Mailbox();
  const session = { id: 'stdio', showsForms: false };
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const running = new Set<Promise<void>>();
  let stopWatching: (() => void) | undefined;

  // A client that has gone away must not take a write in flight down with it.
  output.on('error', () => {});
  const emit = (text: string | Buffer) => {
    for (const part of typeof text === 'string' ? [`${text}\n`] : [text, '\n']) output.write(part);
  };
  const exchangeOf = (): Exchange => ({
    backend: backend(),
    mode,
    mailbox,
    session,
    controller: new AbortController(),
    closing: closing.signal,
    emit,
    onError,
  });

  async function receive(line: string | undefined): Promise<void> {
    try {
      if (line === undefined) throw tooLarge();
      const message = parseMessages(line);
      const exchange = exchangeOf();
      if (!Array.isArray(message) && message.kind === 'request' && message.method === 'initialize') {
        session.showsForms = showsForms(message.params.capabilities);
        stopWatching ??= exchange.backend.watch(() => emit(outgoingText(LIST_CHANGED)));
      }
      const answer = await (Array.isArray(message) ? dispatchBatch(message, exchangeOf) : dispatch(message, exchange));
      if (answer && !exchange.controller.signal.aborted) emit(answer.text);
    } catch (error) {
      if (error instanceof RpcError) emit(errorText(null, error));
      else onError(error);
    }
  }

  for await (const line of linesOf(input)) {
    if (line?.trim() === '') continue;
    const work = receive(line).finally(() => running.delete(work));
    running.add(work);
  }
  closing.abort();
  stopWatching?.();
  await Promise.all(running);
}
