// The driver sends bytes as hexadecimal text. Done in one piece, a large upload would hold up every other request.
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import type { Database } from '../platform/database';

const PIECE_BYTES = 2 ** 18;

type Client = Database['client'];

/** For the rest of a transaction, compresses large values with LZ4, if the server has it. The default is far slower. */
export const COMPRESS_QUICKLY = `
  select set_config(name, 'lz4', true) from pg_settings
  where name = 'default_toast_compression' and 'lz4' = any(enumvals)`;

async function* rowOf(uploadId: string, content: Buffer) {
  yield `${uploadId}\t\\\\x`;
  for (let start = 0; start < content.length; start += PIECE_BYTES) {
    yield content.toString('hex', start, start + PIECE_BYTES);
    await setImmediate();
  }
  yield '\n';
}

/** Stores the content of a pending upload and marks it complete. False if it is no longer pending. */
export const completeUpload = (client: Client, uploadId: string, content: Buffer): Promise<boolean> =>
  client.begin(async (tx) => {
    const moved = await tx`
      update uploads set status = 'UPLOAD_STATUS_COMPLETE' where id = ${uploadId} and status = 'UPLOAD_STATUS_PENDING'`;
    if (moved.count === 0) return false;
    await tx.unsafe(COMPRESS_QUICKLY);
    await pipeline(rowOf(uploadId, content), await tx`copy upload_contents (upload_id, content) from stdin`.writable());
    return true;
  });

export async function readContent(client: Client, uploadId: string): Promise<Buffer | undefined> {
  // The concatenation decompresses it, and `offset 0` has that done once and not for each piece.
  const pieces = await client<{ start: number; piece: Buffer }[]>`
    select start, substring(whole from start + 1 for ${PIECE_BYTES}::int) as piece
    from (select content || ''::bytea as whole from upload_contents where upload_id = ${uploadId} offset 0) stored,
      generate_series(0, length(whole), ${PIECE_BYTES}::int) start`;
  return pieces.length > 0
    ? Buffer.concat(pieces.toSorted((a, b) => a.start - b.start).map(({ piece }) => piece))
    : undefined;
}
