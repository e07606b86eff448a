// MCP `tools/call` over HTTP: one GET with 1 KB of JSON in answer. Every server gets the same client and revision.
import { CLI, freePort, launch, until } from '@cadenya/testing';
import { IVOTOBY } from './converters.mjs';
import { openSession } from './mcp-client.mjs';
import { cpuOf, median, printTable, sum } from './measure.mjs';
import { startHost } from './stored-sets.mjs';
import { printTargets } from './targets.mjs';

const ROUNDS = 5;
const AT_ONCE = 32;
const SAMPLE_MS = Number(process.env.BENCH_SAMPLE_MS ?? 1000);
const [PEER, LOCAL, HOSTED] = ['@ivotoby/openapi-mcp-server', 'cadenya mcp serve', 'hosted, with a key and the log'];

async function started(args, url) {
  const running = launch(process.execPath, args);
  const isUp = () => fetch(new URL('/health', url)).catch(() => undefined);
  await until(url ? isUp : () => ([url] = /http:\S+\/mcp/.exec(running.stderr) ?? [])[0]);
  return { url, pid: running.child.pid, stop: () => running.stop('SIGKILL') };
}

async function ivotoby(api) {
  const port = await freePort();
  const flags = `--transport http --port ${port} --api-base-url ${api} --openapi-spec ${api}/openapi.json`;
  return started([IVOTOBY, ...flags.split(' '), '--verbose', 'false'], `http://127.0.0.1:${port}/mcp`);
}

async function hosted(api) {
  const { server, databasePid, createSet, mcpUrlOf, headers, stop } = await startHost(api);
  const logged = async () => (await server.sql`select count(*)::int from mcp_calls`)[0].count;
  const url = mcpUrlOf(await createSet('/openapi.json'));
  return { url, headers, pid: server.process.child.pid, databasePid, logged, stop };
}

/** Checks each answer, and at the API that each call was really made. */
async function sample(contender, api, atOnce, milliseconds) {
  const { session, pid, databasePid } = contender;
  const counted = async () => (await fetch(`${api}/calls`)).json();
  const used = () => [cpuOf(pid), databasePid ? cpuOf(databasePid) : 0];
  const [before, cpu, times, start] = [await counted(), used(), [], performance.now()];
  let made = 0;
  const drive = async (lane) => {
    for (let sent; (sent = performance.now()) < start + milliseconds;) {
      const id = `order-${made++}`;
      const { content } = await lane.ask('tools/call', { name: 'order', arguments: { id } });
      if (!content[0].text.includes(`"${id}"`) || !content[0].text.includes('item 15'))
        throw new Error(`${contender.url} gave the wrong answer: ${content[0].text}`);
      times.push(performance.now() - sent);
    }
    lane.close();
  };
  await Promise.all(Array.from({ length: atOnce }, () => drive(session.lane())));
  const seconds = (performance.now() - start) / 1000;
  if ((await counted()) - before !== made) throw new Error('The API counted the wrong number of calls.');
  contender.made += made;
  // The log is written behind the calls, and that is part of their cost.
  if (contender.logged) await new Promise((resolve) => setTimeout(resolve, 300));
  const [own, database] = used().map((after, index) => (after - cpu[index]) / made);
  return { p50: median(times), rate: made / seconds, own, database };
}

export default async function mcpBench() {
  const upstream = launch(process.execPath, ['bench/mcp-api.mjs']);
  const [, api] = await upstream.printed(/listening on (\S+)/);
  const contenders = new Map();
  try {
    contenders.set(PEER, await ivotoby(api));
    contenders.set('the official SDK, one tool', await started(['bench/peers/mcp-sdk.mjs', api]));
    const serve = [CLI, 'mcp', 'serve', '--http', '--port', '0', '--spec', `${api}/openapi.json`];
    contenders.set(LOCAL, await started(serve));
    contenders.set(HOSTED, await hosted(api));

    for (const contender of contenders.values()) {
      const session = await openSession(contender.url, contender.headers);
      Object.assign(contender, { session, made: 0, alone: [], loaded: [] });
      await sample(contender, api, AT_ONCE, 3 * SAMPLE_MS);
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const contender of contenders.values()) {
        contender.alone.push(await sample(contender, api, 1, SAMPLE_MS / 10));
        contender.loaded.push(await sample(contender, api, AT_ONCE, SAMPLE_MS));
      }
    }
    const { logged, made } = contenders.get(HOSTED);
    await until(async () => (await logged()) === made, 'every call to be in the log');

    const middle = (samples, figure) => median(samples.map((one) => one[figure]));
    printTable(
      'tools/call over HTTP',
      ['', 'p50 ms, 1 at a time', `Calls a second, ${AT_ONCE} at a time`, 'CPU ms a call', 'Of which PostgreSQL'],
      [...contenders].map(([name, { alone, loaded }]) => [
        name,
        middle(alone, 'p50').toFixed(2),
        middle(loaded, 'rate').toFixed(0),
        sum([middle(loaded, 'own'), middle(loaded, 'database')]).toFixed(3),
        middle(loaded, 'database').toFixed(3),
      ]),
    );
    const ratio = (name) => middle(contenders.get(name).loaded, 'rate') / middle(contenders.get(PEER).loaded, 'rate');
    printTargets([
      [`Calls a second, ${LOCAL} to the peer`, ratio(LOCAL), { atLeast: 2 }],
      ['Calls a second, hosted to the peer', ratio(HOSTED), { atLeast: 1 }],
    ]);
  } finally {
    for (const { session, stop } of contenders.values()) {
      session?.close();
      await stop();
    }
    await upstream.stop();
  }
}
