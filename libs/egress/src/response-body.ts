import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { OutboundResponse } from './egress';
import { EgressError, exchangeFailure } from './egress-error';

export function headerOf({ headers }: OutboundResponse, name: string): string {
  const value = headers[name];
  return (Array.isArray(value) ? value[0] : value) ?? '';
}

/** The milliseconds that a `Retry-After` header asks for, in seconds or as a date. 0 if it asks for none. */
export function retryAfterMsOf(header = ''): number {
  return Math.max(0, Number(header) * 1000 || Date.parse(header) - Date.now() || 0);
}

/** A body that came from no connection. */
export const bodyOf = (text: string): OutboundResponse['body'] => ({
  read(reader) {
    reader.chunk(Buffer.from(text));
    reader.end();
  },
  resume() {},
  destroy() {},
});

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Passes on each chunk of the body as it arrives. If `onChunk` throws, reading stops with that error. */
export function readChunks(response: OutboundResponse, onChunk: (chunk: Buffer) => void): Promise<void> {
  const decoder = DECODERS.get(headerOf(response, 'content-encoding').toLowerCase())?.();
  const { body } = response;
  return new Promise((resolve, reject) => {
    let stopped = false;
    const stop = (error: unknown) => {
      stopped = true;
      reject(error);
      body.destroy();
      decoder?.destroy();
    };
    const pass = (chunk: Buffer) => {
      try {
        if (!stopped) onChunk(chunk);
      } catch (error) {
        stop(error);
      }
      return true;
    };
    if (!decoder) return body.read({ chunk: pass, end: resolve, fail: stop });
    const finish = () => {
      resolve();
      // The encoding may end before the answer does, and what follows would count towards no limit.
      body.destroy();
      decoder.destroy();
    };
    decoder.on('data', pass).on('end', finish);
    decoder.on('drain', () => body.resume()).on('error', (error) => stop(exchangeFailure(response.url.host, error)));
    // An answer to HEAD, or one with no content, may still name an encoding.
    let isEmpty = true;
    body.read({
      chunk(bytes) {
        isEmpty &&= bytes.length === 0;
        return decoder.write(bytes);
      },
      end: () => (isEmpty ? finish() : decoder.end()),
      fail: stop,
    });
  });
}

/** The whole body, refused as soon as it passes `limitBytes` once decompressed. */
export async function readBody(response: OutboundResponse, limitBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  await readChunks(response, (chunk) => {
    size += chunk.length;
    if (size > limitBytes) {
      const limit = `${Math.round(limitBytes / 2 ** 20)} MB`;
      throw new EgressError('too_large', `The answer from ${response.url.host} is over the limit of ${limit}.`);
    }
    chunks.push(chunk);
  });
  return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks, size);
}
