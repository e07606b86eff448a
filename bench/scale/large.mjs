// A tool's result of a usual size, and of sizes near the limit of 25 MB. The workload's API has only one answer.
import { callTool, say, startApp } from '@cadenya/testing';
import { ownPostgres } from '../contenders.mjs';
import { check, printTable, timed } from '../measure.mjs';
import { peakOf } from './memory.mjs';
import { list } from './reads.mjs';

const RECORDS_A_MB = 10_000;

export default async function large() {
  const postgres = await ownPostgres();
  const app = await startApp(postgres.env);
  try {
    const { upstream, agentId } = await app.agentWithApi();
    const run = () => app.run(agentId, [callTool('getOrder', { id: '1' }), say('Done.')]);
    await run();
    const rows = [];
    for (const megabytes of [0.2, 2, 20]) {
      const records = Array.from({ length: megabytes * RECORDS_A_MB }, (_, id) => ({ id, note: 'x'.repeat(77) }));
      const body = JSON.stringify(records);
      upstream.answer = () => ({ body, headers: { 'content-type': 'application/json' } });
      const { ms, result: objective } = await timed(run);
      const [stored] = await app.server
        .sql`select length(text) from large_results where objective_id = ${objective.id}`;
      check(stored?.length === body.length, 'the result was stored whole');
      const read = await timed(() => list(`${objective.path}/events`)(app));
      rows.push([megabytes, ...[ms, read.ms, peakOf(app.server.process.child.pid)].map((figure) => figure.toFixed(0))]);
    }
    printTable('A large result', ['MB', 'ms for the run', 'ms to list its events', "the server's peak MB"], rows);
  } finally {
    await app.stop();
    await postgres.stop();
  }
}
