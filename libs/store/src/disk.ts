import { statfsSync } from 'node:fs';
import { postgresErrorOf } from './database';

/** PostgreSQL writes its log in files of 16 MB, and stops if it cannot make the next one. */
export const ROOM_BYTES = 64 * 2 ** 20;

export function freeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** Whether PostgreSQL, or a write of this process, ran out of space. */
export const isOutOfSpace = (error: unknown) =>
  /^(53100|ENOSPC|EDQUOT|EFBIG)$/.test((postgresErrorOf(error) ?? (error as NodeJS.ErrnoException))?.code ?? '');
