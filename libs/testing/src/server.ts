import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { stringifyJson } from '@cadenya/contract/json';
import postgres from 'postgres';
import { apiClient } from './api-client';
import { setUpLinkOf, signUp } from './people';
import { CLI, ROOT, launch } from './processes';
import { unpack } from './stored-log';

export * from './people';
export * from './samples';

export const API_KEY = 'test-operator-key';
const MASTER_KEY = randomBytes(32).toString('base64');

/** The settings for a new, empty database on a PostgreSQL server. The default is the one that all tests share. */
export async function newDatabase(serverUrl = process.env.TEST_POSTGRES_URL, template = 'template1') {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  const sql = postgres(serverUrl);
  await sql`create database ${sql(name)} template ${sql(template)}`.finally(() => sql.end());
  return { DATABASE_URL: new URL(name, serverUrl).href, CADENYA_MASTER_KEY: MASTER_KEY };
}

/** The built `cadenya serve` as a process, on a database of its own unless `env` names one or a data directory. */
export async function startServer(env = {}, program = CLI) {
  // Copying the tables is quicker than making them. Another build makes its own.
  const template = program === join(ROOT, 'dist/cadenya.js') ? process.env.TEST_MIGRATED_DATABASE : undefined;
  const storage = env.DATABASE_URL || env.CADENYA_DATA_DIR ? {} : await newDatabase(undefined, template);
  let operator;
  const server = {
    program,
    env: { PORT: '0', CADENYA_BOOTSTRAP_API_KEY: API_KEY, CADENYA_RATE_LIMITS: 'off', ...storage, ...env },
    api: apiClient(() => server.url, API_KEY),
    /** Starts it again, on the same port, after a stop or a kill. */
    async start() {
      const { TEST_ANSWERS_FILE } = process.env;
      const recorder = TEST_ANSWERS_FILE ? ['--import', new URL('record-answers.mjs', import.meta.url).href] : [];
      server.process = launch(process.execPath, [...recorder, program, 'serve'], {
        env: { ...server.env, TEST_ANSWERS_FILE },
      });
      [, server.url] = await server.process.printed(/listening on (\S+)/);
      server.env.PORT = new URL(server.url).port;
      return server;
    },
    /** The operator, signed in. Only a person can make workspaces and add members. */
    operator: () => (operator ??= signUp(server, 'operator@example.com', setUpLinkOf(server))),
    /** A client with a new key of the operator's account. */
    async key(spec, workspace = 'default') {
      const key = await server.api.post('/v1/account/api_keys', {
        metadata: { name: 'test' },
        spec: { workspaceAssignments: [{ workspaceId: workspace }], ...spec },
      });
      return { ...apiClient(() => server.url, key.spec.token, workspace), id: key.metadata.id, token: key.spec.token };
    },
    /** Runs one statement on the database, for what only time would otherwise bring about. */
    async sql(...statement) {
      const sql = postgres(server.env.DATABASE_URL);
      return sql(...statement).finally(() => sql.end());
    },
    stop: () => server.process.stop(),
    kill: () => server.process.stop('SIGKILL'),
    /** All that the database holds, as text. Logs, checkpoints and cases are unpacked. */
    async dump() {
      const sql = postgres(server.env.DATABASE_URL);
      const tables = await sql`select tablename from pg_tables where schemaname = 'public'`;
      const rows = await Promise.all(tables.map(({ tablename }) => sql`select * from ${sql(tablename)}`)).finally(() =>
        sql.end(),
      );
      return rows
        .flat()
        .flatMap((row) =>
          Object.entries(row).map(([column, value]) => {
            if (!Buffer.isBuffer(value)) return JSON.stringify(value);
            return ['entries', 'state', 'spec'].includes(column) ? stringifyJson(unpack(value)) : value.toString();
          }),
        )
        .join('\n');
    },
  };
  return server.start();
}
