// What every part of the scale benchmark starts from: the stand-ins, and a server on a PostgreSQL of its own.
import { readFileSync } from 'node:fs';
import { API_KEY, apiClient, objectiveAt, startServer } from '@cadenya/testing';
import postgres from 'postgres';
import { request } from 'undici';
import { ownPostgres, setUpAgent, startStandIns } from '../contenders.mjs';
import { promptFor } from '../workload.mjs';

/** Set it to print the plan of each statement that takes this long. That slows them all. */
const { BENCH_PLANS_MS } = process.env;

const SITE = 'https://shop.example.com';

const connect = ({ DATABASE_URL }) => postgres(DATABASE_URL, { max: 1, onnotice: () => {} });

export const named = (name) => ({ name, externalId: name });

/** Runs `work` on a fresh rig, and stops all of it afterwards. */
export async function withRig(env, work) {
  const standIns = await startStandIns();
  const cluster = await ownPostgres();
  const started = [];

  async function serve(storage) {
    const server = await startServer({ ...storage, NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS, ...env });
    started.push(Object.assign(server, { db: connect(storage) }));
    return server;
  }

  try {
    if (BENCH_PLANS_MS) await logPlans(cluster);
    const server = await serve(cluster.env);
    await setUpAgent(server, standIns.url);
    return await work({
      ...shortcuts(server, standIns.url),
      server,
      /** A second server, on a copy of the first one's database. */
      twin: async () => serve(await copyOfDatabase(server, cluster)),
      standIns,
      postgresPid: cluster.pid,
    });
  } finally {
    for (const server of started) await Promise.all([server.db.end(), server.stop()]);
    await Promise.all([cluster.stop(), standIns.stop()]);
    if (BENCH_PLANS_MS) console.error(readFileSync(`${cluster.directory}/postgres.log`, 'utf8'));
  }
}

async function logPlans({ url }) {
  const sql = postgres(url, { max: 1 });
  await sql`load 'auto_explain'`;
  const settings = {
    session_preload_libraries: 'auto_explain',
    'auto_explain.log_min_duration': Number(BENCH_PLANS_MS),
    'auto_explain.log_analyze': 'on',
    'auto_explain.log_timing': 'off',
  };
  for (const [name, value] of Object.entries(settings)) await sql.unsafe(`alter system set ${name} = '${value}'`);
  await sql`select pg_reload_conf()`.finally(() => sql.end());
}

async function copyOfDatabase(server, cluster) {
  const { DATABASE_URL, CADENYA_MASTER_KEY } = server.env;
  const name = new URL(DATABASE_URL).pathname.slice(1);
  await Promise.all([server.stop(), server.db.end()]);
  const sql = postgres(cluster.url);
  await sql`create database twin template ${sql(name)}`.finally(() => sql.end());
  await Object.assign(server, { db: connect(server.env) }).start();
  return { DATABASE_URL: new URL('twin', cluster.url).href, CADENYA_MASTER_KEY };
}

function shortcuts({ api }, standIns) {
  return {
    /** Another agent with the workload's tools. With `gated`, each call waits for approval. `more` is its variation's. */
    async addAgent(name, { gated = false, spec = {}, ...more } = {}) {
      if (gated) {
        const toolApprovals = { type: 'always', always: true };
        const adapter = { type: 'openapi', openapi: { type: 'url', url: `${standIns}/openapi.json`, toolApprovals } };
        await api.post('~/tool_sets', { metadata: named(name), spec: { adapter } });
      }
      const assignments = [{ type: 'toolSetId', toolSetId: gated ? name : 'bench' }];
      const variation = { modelConfig: { modelId: 'bench.scripted' }, assignments, ...more };
      const defaultVariation = { metadata: named(name), spec: variation };
      await api.post('~/agents', { metadata: named(name), spec, defaultVariation });
      await api.post(`~/agents/${name}:publish`);
    },

    async start(agentId, calls, more, client = api) {
      const { metadata } = await client.post('~/objectives', {
        agentId,
        firstUserMessage: promptFor({ calls }),
        ...more,
      });
      return objectiveAt(api, metadata.id);
    },

    addWidget: (name, agentId) =>
      api.post('~/widgets', { metadata: named(name), spec: { agentId, originAllowlist: [SITE] } }),

    /** Mints a session. `path` is the widget's address on any server of this database. */
    async visit(widgetId, team, subject = team) {
      const spec = { widgetId, tenant: { id: team }, subject: { id: subject } };
      const { metadata, credentials } = await api.post('~/widget_sessions', { spec, metadata: { labels: { team } } });
      const { baseUrl, token } = credentials;
      const client = apiClient(() => baseUrl, token, '', { headers: { origin: SITE } });
      return {
        id: metadata.id,
        api: client,
        path: new URL(baseUrl).pathname,
        headers: { authorization: `Bearer ${token}` },
        chat: async (calls) =>
          objectiveAt(api, (await client.post('/v1/conversations', { message: promptFor({ calls }) })).id),
      };
    },
  };
}

/** A request with no check of its answer's schema, which would be timed with it. Gives the body as a stream. */
export async function send(server, path, { headers, body, ...options } = {}) {
  const answer = await request(server.url + path.replace(/^~/, '/v1/workspaces/default'), {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${API_KEY}`, ...headers },
    body: body && JSON.stringify(body),
    ...options,
  });
  if (answer.statusCode !== 200) throw new Error(`${path}: ${answer.statusCode} ${await answer.body.text()}`);
  return answer.body;
}

/** Calls `work` with each number below `count`, `atOnce` at a time, and gives the results in order. */
export async function inLanes(count, atOnce, work) {
  const results = [];
  let next = 0;
  const lane = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return results;
}
