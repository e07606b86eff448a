// Each contender gives `run(load)`, the ids of the processes whose CPU it is charged for, and `stop`. A durable one
// also gives `stored()`, the number of finished runs in its database.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { API_KEY, NEVER_ASK, launch, newDatabase, startPostgres, startRedis, startServer } from '@cadenya/testing';
import { createParser } from 'eventsource-parser';
import connect from 'postgres';
import { request } from 'undici';
import { drive } from './drive.mjs';
import { check } from './measure.mjs';
import { TOOL_COUNT } from './workload.mjs';

export async function startStandIns() {
  const running = launch(process.execPath, ['bench/stand-ins.mjs']);
  const [, url] = await running.printed(/listening on (\S+)/);
  return { url, counts: async () => (await fetch(`${url}/counts`)).json(), stop: () => running.stop() };
}

export async function ownPostgres() {
  const server = await startPostgres();
  const pid = Number.parseInt(readFileSync(`${server.directory}/postgres/postmaster.pid`, 'utf8'), 10);
  const env = await newDatabase(server.url);
  async function count(rows) {
    const sql = connect(env.DATABASE_URL);
    return (await sql.unsafe(`select count(*)::int from ${rows}`).finally(() => sql.end()))[0].count;
  }
  const safe = await count(`pg_settings where name in ('fsync', 'synchronous_commit') and setting = 'on'`);
  check(safe === 2, 'PostgreSQL flushes each commit to disk');
  return { ...server, pid, env, count };
}

/** For a durable peer, `runs` is the SQL after `from` that gives a row for each run that it has stored. */
export async function peer(name, standIns, runs) {
  const postgres = runs ? await ownPostgres() : undefined;
  const child = fork(`bench/peers/${name}.mjs`, { env: { STAND_INS: standIns, ...postgres?.env }, execArgv: [] });
  const crashed = once(child, 'exit').then(() => Promise.reject(new Error(`${name} exited.`)));
  crashed.catch(() => {});
  const reply = async () => (await Promise.race([once(child, 'message'), crashed]))[0];
  await reply();
  return {
    pids: [child.pid, postgres?.pid],
    run: (load) => child.send(load) && reply(),
    stored: postgres && (() => postgres.count(runs)),
    stop: () => child.kill() && postgres?.stop(),
  };
}

/** Publishes the agent `bench`, with the stand-ins' model and tools. `variation` adds to its spec. */
export async function setUpAgent({ api }, standIns, { tools = TOOL_COUNT, variation } = {}) {
  const metadata = { name: 'bench', externalId: 'bench' };
  const config = { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${standIns}/v1` } };
  const adapter = {
    type: 'openapi',
    openapi: { type: 'url', url: `${standIns}/openapi.json?tools=${tools}`, ...NEVER_ASK },
  };
  const assignments = [{ type: 'toolSetId', toolSetId: 'bench' }];
  const spec = { modelConfig: { modelId: 'bench.scripted' }, assignments, ...variation };
  await api.post('/v1/account/trusted_endpoints', { metadata, spec: { host: new URL(standIns).host } });
  await api.post('~/ai_provider_keys', { metadata, spec: { provider: 'AI_PROVIDER_OPENAI_COMPATIBLE', config } });
  await api.post('~/tool_sets', { metadata, spec: { adapter } });
  await api.post('~/agents', { metadata, defaultVariation: { metadata, spec } });
  await api.post('~/agents/bench:publish');
}

/** One run over HTTP, as users drive it. The answer is put together from the deltas. */
export async function streamRun(serverUrl, prompt, more) {
  const { body } = await request(`${serverUrl}/v1/workspaces/default/objectives:stream`, {
    method: 'POST',
    headers: { authorization: `Bearer ${API_KEY}` },
    body: JSON.stringify({
      agentId: 'bench',
      firstUserMessage: prompt,
      metadata: { externalId: randomUUID() },
      includeDeltas: true,
      ...more,
    }),
  });
  let answer = '';
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === 'assistantMessageDelta') answer += JSON.parse(data).event.data.assistantMessageDelta.text;
    },
  });
  for await (const chunk of body) parser.feed(chunk.toString());
  return answer;
}

export async function cadenya(standIns, { onRedis, objective, ...agent } = {}) {
  const [postgres, redis] = [await ownPostgres(), onRedis ? await startRedis() : undefined];
  const server = await startServer({
    ...postgres.env,
    REDIS_URL: redis?.url,
    NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS,
  });
  await setUpAgent(server, standIns, agent);
  return {
    server,
    postgres,
    pids: [server.process.child.pid, postgres.pid, redis?.child.pid],
    run: (load) => drive((prompt) => streamRun(server.url, prompt, objective), load),
    stored: () => postgres.count(`objectives where state = 'OBJECTIVE_STATE_WAITING'`),
    async stop() {
      await server.stop();
      await Promise.all([postgres.stop(), redis?.stop()]);
    },
  };
}
