// An evaluation of 200 recorded conversations, with a model that answers at once, on a PostgreSQL of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { measureGrowth, startRecordedSuite, startServer, textBytesOf } from '@cadenya/testing';
import { ownPostgres } from './contenders.mjs';
import { check, cpuOf, printTable, sum, timed } from './measure.mjs';

const TARGET_SECONDS = 60;
const POLL_MS = 250;

async function evaluate(api) {
  const spec = { agentId: 'recorded', variationId: 'recorded', suiteId: 'recorded' };
  const { id } = (await api.post('~/evaluations', { spec })).metadata;
  for (; ; await sleep(POLL_MS)) {
    const { info } = await api.get(`~/evaluations/${id}`);
    if (info.finishedAt) return info;
  }
}

export default async function evaluationBench() {
  const postgres = await ownPostgres();
  let server, suite;
  try {
    server = await startServer(postgres.env);
    suite = await startRecordedSuite(server);
    const cpu = () => [server.process.child.pid, postgres.pid].map(cpuOf);
    let run, cpuMs;
    await server.sql`vacuum full`;
    const { database, tables } = await measureGrowth(postgres.env.DATABASE_URL, async () => {
      const before = cpu();
      run = await timed(() => evaluate(server.api));
      cpuMs = cpu().map((ms, at) => ms - before[at]);
      await server.stop();
      await server.sql`vacuum full`;
    });
    const { length } = suite.conversations;
    check(run.result.candidate.passed === length && suite.differing.size === 0, 'every case passes as recorded');
    check(suite.upstream.requests.length === 0, 'the API gets no request');

    const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
    const each = (bytes) => `${(bytes / length / 1e3).toFixed(1)} KB`;
    printTable(
      `An evaluation of ${length} real conversations, on a server that has just started`,
      ['', 'Measured'],
      [
        [`Time, with a target of ${TARGET_SECONDS} s`, seconds(run.ms)],
        ["The server's CPU", seconds(cpuMs[0])],
        ["PostgreSQL's CPU", seconds(cpuMs[1])],
        ['Text of a conversation', each(sum(suite.conversations.map(textBytesOf)))],
        ['Database for a trial, without dead rows', each(database)],
        ...tables.slice(0, 5).map(({ name, rows, indexes }) => [`Of that, \`${name}\``, each(rows + indexes)]),
      ],
    );
  } finally {
    suite?.close();
    await server?.stop();
    await postgres.stop();
  }
}
