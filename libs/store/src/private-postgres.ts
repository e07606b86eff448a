import { type ExecFileOptions, execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type DatabaseAddress, connect } from './database';
import { holdEverywhere, holdHere, isHeldHere } from './directory-lock';
import { ROOM_BYTES, freeBytes } from './disk';
import { type PostgresPrograms, findPostgres } from './postgres-programs';

/** The private database cannot be started. The message names the fix. */
export class PrivatePostgresError extends Error {}

export interface PrivatePostgres {
  address: DatabaseAddress;
  stop: () => Promise<void>;
  /** Stops it and, if this start made it, deletes it. */
  abandon: () => Promise<void>;
}

const USER = 'cadenya';
const LOG_KEPT_BYTES = 2 ** 20;
const START_TIMEOUT_MS = 120_000;

/**
 * Runs PostgreSQL until standard input closes, which it does however Node dies. The server has no other parent
 * that could outlive it, and a fast shutdown follows.
 */
const SUPERVISOR = `
exec 3<&0
"$@" 3<&- </dev/null &
server=$!
{ read -r _ <&3; kill -INT $server; } 2>/dev/null &
wait $server`;

type Identity = { uid: number; gid: number } | undefined;

/** PostgreSQL refuses to run as root, or as anyone but the owner of its data. */
function unprivileged(data: string): Identity {
  if (process.getuid?.() !== 0) return undefined;
  const owner = fs.statSync(data, { throwIfNoEntry: false });
  if (owner?.uid) return { uid: owner.uid, gid: owner.gid };
  const idOf = (flag: string, user: string) =>
    Number(spawnSync('id', [flag, user], { encoding: 'utf8' }).stdout || Number.NaN);
  const user = Number.isNaN(idOf('-u', 'postgres')) ? 'nobody' : 'postgres';
  return { uid: idOf('-u', user), gid: idOf('-g', user) };
}

const reaches = (identity: Identity, path: string) =>
  !identity || spawnSync('/bin/sh', ['-c', 'test -x "$0"', path], { ...identity, cwd: '/' }).status === 0;

function ownedDirectory(path: string, identity: Identity): string {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  if (identity) fs.chownSync(path, identity.uid, identity.gid);
  return path;
}

const inUse = (dataDirectory: string, where = '') =>
  new PrivatePostgresError(
    `Another cadenya server${where} is using ${dataDirectory}. Stop it, or give this one its own CADENYA_DATA_DIR.`,
  );

/** The likely cause when the database fails on a disk with no room, where it cannot even write that to its log. */
export function lackOfRoom(dataDirectory: string): string | undefined {
  const free = freeBytes(dataDirectory);
  if (free >= ROOM_BYTES) return undefined;
  return (
    `The disk that holds ${dataDirectory} is full (${Math.floor(free / 2 ** 20)} MB free). Nothing that was stored is lost. ` +
    'Free some space, but delete nothing in that directory, and start again.'
  );
}

const addressAt = (socketDirectory: string) => ({ socketDirectory, user: USER, database: 'postgres' });

export const hasPrivatePostgres = (dataDirectory: string) => fs.existsSync(join(dataDirectory, 'postgres'));

/** Where the private database listens, if a server is running it. */
export async function runningPrivatePostgres(dataDirectory: string): Promise<DatabaseAddress | undefined> {
  const file = join(dataDirectory, 'postgres/postmaster.pid');
  if (!fs.existsSync(file) || !(await isHeldHere(dataDirectory))) return undefined;
  // Its fifth line names the socket's directory.
  const socketDirectory = fs.readFileSync(file, 'utf8').split('\n')[4];
  return socketDirectory ? addressAt(socketDirectory) : undefined;
}

/** After a `kill -9` the last server may still be shutting down. */
async function untilLastServerIsGone(data: string): Promise<void> {
  const file = join(data, 'postmaster.pid');
  for (const deadline = Date.now() + 15_000; fs.existsSync(file) && Date.now() < deadline; await sleep(50)) {
    try {
      process.kill(Number.parseInt(fs.readFileSync(file, 'utf8'), 10), 0);
    } catch {
      return;
    }
  }
}

/** The PostgreSQL that a data directory needs, or would be made with. */
export function programsFor(dataDirectory: string): PostgresPrograms {
  const data = join(dataDirectory, 'postgres');
  const versionFile = join(data, 'PG_VERSION');
  const major = fs.existsSync(versionFile) ? Number(fs.readFileSync(versionFile, 'utf8')) : undefined;
  const programs = findPostgres(major);
  if (programs) return programs;
  throw new PrivatePostgresError(
    major
      ? `The data in ${data} needs PostgreSQL ${major}, which is not installed. Install it and put its pg_config on PATH.`
      : 'No PostgreSQL 15 or later was found. Install it, or set DATABASE_URL to a server that runs elsewhere.',
  );
}

/** Made beside its final place and then renamed, so that an interrupted first start leaves no half-made database. */
async function initialize(data: string, programs: string, runtime: string, identity: Identity): Promise<void> {
  const reachable = reaches(identity, join(data, '..'));
  const draft = reachable ? `${data}.new` : join(runtime, 'new');
  fs.rmSync(draft, { recursive: true, force: true });
  const options = ['-D', ownedDirectory(draft, identity), '-U', USER, '-A', 'trust', '-E', 'UTF8', '--locale=C'];
  const run = (program: string, words: string[], how: ExecFileOptions) =>
    promisify(execFile)(program, words, how).catch(({ message }: Error) => {
      const cause = /No space left|quota exceeded/.test(message)
        ? 'the disk is full. Free some space, or set CADENYA_DATA_DIR to a folder on another.'
        : message;
      throw new PrivatePostgresError(`The private database could not be made in ${data}: ${cause}`);
    });
  await run(join(programs, 'initdb'), options, { ...identity, cwd: '/', env: {} });
  if (!reachable) {
    const copy = 'rm -rf "$1" && cp -Rp "$0" "$1" && sync -f "$1" || { rm -rf "$1"; exit 1; }';
    await run('/bin/sh', ['-c', copy, draft, `${data}.new`], { env: { PATH: process.env.PATH } });
  }
  fs.renameSync(`${data}.new`, data);
}

/** A short log is kept, since it may say why the last server stopped. */
const openLog = (file: string) =>
  fs.openSync(file, (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LOG_KEPT_BYTES ? 'w' : 'a', 0o600);

export interface PrivatePostgresOptions {
  /** Called if the server stops without being asked to. */
  onExit?: () => void;
  /** Also listens on loopback, with no password. For tests and benchmarks. */
  port?: number;
}

/** Starts the PostgreSQL server that lives in `dataDirectory`, making it if need be, on a unix socket. */
export async function startPrivatePostgres(
  dataDirectory: string,
  { onExit = () => {}, port }: PrivatePostgresOptions = {},
): Promise<PrivatePostgres> {
  const data = join(dataDirectory, 'postgres');
  const identity = unprivileged(data);
  // The socket goes where the path is short and the database's user can reach it.
  const runtime = fs.mkdtempSync(
    join(reaches(identity, tmpdir()) && tmpdir().length < 70 ? tmpdir() : '/tmp', 'cadenya-pg-'),
  );
  const held = await holdHere(dataDirectory);
  let lock: number | undefined;
  const cleanUp = () => {
    fs.rmSync(runtime, { recursive: true, force: true });
    if (lock !== undefined) fs.closeSync(lock);
    lock = undefined;
    held?.close();
  };

  try {
    if (!held) throw inUse(dataDirectory);
    await untilLastServerIsGone(data);
    lock = await holdEverywhere(dataDirectory);
    if (lock === undefined) throw inUse(dataDirectory, ', perhaps in another container,');
    ownedDirectory(runtime, identity);
    const { directory, bundle } = programsFor(dataDirectory);
    const moved = bundle !== undefined && !reaches(identity, join(directory, 'postgres'));
    if (moved) execFileSync('cp', ['-RP', bundle, join(runtime, 'programs')]);
    const programs = moved ? join(runtime, 'programs/bin') : directory;
    const isNew = !fs.existsSync(data);
    if (isNew) await initialize(data, programs, runtime, identity);

    // Under a directory that only root may enter, the server gets its data through an inherited descriptor.
    const inherited = reaches(identity, data) ? [] : [fs.openSync(data, 'r')];
    const log = openLog(join(dataDirectory, 'postgres.log'));
    const settings = [
      ...(port ? ['listen_addresses=127.0.0.1', `port=${port}`, 'max_connections=400'] : ['listen_addresses=']),
      `unix_socket_directories=${runtime}`,
      'jit=off',
      'log_min_error_statement=panic',
    ];
    const command = [join(programs, 'postgres'), '-D', inherited.length > 0 ? '/proc/self/fd/4' : data];
    const supervisor = spawn(
      '/bin/sh',
      ['-c', SUPERVISOR, 'sh', ...command, ...settings.flatMap((one) => ['-c', one])],
      {
        ...identity,
        cwd: '/',
        env: {},
        // Its own process group, so that Ctrl-C reaches Node first and work can be saved.
        detached: true,
        // It keeps the lock until it has shut down, even if Node is killed.
        stdio: ['pipe', log, log, 'ignore', ...inherited, lock],
      },
    );
    for (const descriptor of [log, ...inherited]) fs.closeSync(descriptor);
    const exited = once(supervisor, 'exit');
    const stop = async (erase = false) => {
      supervisor.off('exit', onExit).stdin!.end();
      await exited;
      if (erase) fs.rmSync(data, { recursive: true });
      cleanUp();
    };

    const address = port ? { url: `postgres://${USER}@127.0.0.1:${port}/postgres` } : addressAt(runtime);
    if (!(await untilReady(address, () => supervisor.exitCode !== null))) {
      await stop();
      const reason = fs
        .readFileSync(join(dataDirectory, 'postgres.log'), 'utf8')
        .trim()
        .split('\n')
        .slice(-3)
        .join('\n');
      throw new PrivatePostgresError(
        lackOfRoom(dataDirectory) ?? `The private database in ${data} did not start:\n${reason}`,
      );
    }
    supervisor.once('exit', onExit);
    return { address, stop: () => stop(), abandon: () => stop(isNew) };
  } catch (error) {
    cleanUp();
    throw error;
  }
}

async function untilReady(address: DatabaseAddress, hasExited: () => boolean): Promise<boolean> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline && !hasExited(); await sleep(20)) {
    const client = connect(address, 1);
    const ready = await client`select 1`.then(
      () => true,
      () => false,
    );
    await client.end();
    if (ready) return true;
  }
  return false;
}
