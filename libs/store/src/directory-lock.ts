import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, realpathSync, rmSync, statSync } from 'node:fs';
import { lchown } from 'node:fs/promises';
import { type Server, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for the last holder's processes to end, once its PostgreSQL has said that it is gone. */
const LINGER_MS = 3000;

function socketOf(directory: string): string {
  const name = `cadenya-${hash('sha256', realpathSync(directory)).slice(0, 24)}`;
  return process.platform === 'linux' ? `\0${name}` : join(tmpdir(), `${name}.lock`);
}

/** Whether a process of this machine, and of this container, holds the directory. */
export async function isHeldHere(directory: string): Promise<boolean> {
  const socket = connect(socketOf(directory));
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Holds the directory against the processes around this one. The system frees a socket when its holder dies. */
export async function holdHere(directory: string): Promise<Server | undefined> {
  const path = socketOf(directory);
  if (process.platform !== 'linux' && !(await isHeldHere(directory))) rmSync(path, { force: true });
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(path), 'listening').then(
    () => server,
    () => undefined,
  );
}

/**
 * Holds it against other containers too. They see neither that socket nor the process in PostgreSQL's own lock file,
 * so a second PostgreSQL would start on the same files and ruin them. The lock lasts while any process has the
 * descriptor that is returned. Node has no flock(2), so flock(1) takes it; a system without that has only the socket.
 */
export async function holdEverywhere(directory: string): Promise<number | undefined> {
  const file = join(directory, 'lock');
  const descriptor = openSync(file, 'a', 0o600);
  // A backup that root runs must not lock the directory's owner out.
  if (process.getuid?.() === 0) await lchown(file, statSync(directory).uid, -1).catch(() => {});
  const isTaken = () =>
    spawnSync('flock', ['-n', '3'], { stdio: ['ignore', 'ignore', 'ignore', descriptor] }).status === 1;
  for (const deadline = Date.now() + LINGER_MS; Date.now() < deadline; await sleep(100)) {
    if (!isTaken()) return descriptor;
  }
  closeSync(descriptor);
  return undefined;
}
