// The load of 10 million objectives a day, for half a minute, with a model that takes 1 s: what it uses of each resource.
import postgres from 'postgres';
import { cadenya, startStandIns } from './contenders.mjs';
import { cpuOf, median, printTable, timed } from './measure.mjs';

const A_DAY = 10_000_000;
const A_SECOND = A_DAY / 86_400;
/** Five replies of a second each. */
const IN_FLIGHT = Math.ceil(A_SECOND * 5);
const LOAD = { runs: IN_FLIGHT * 6, atOnce: IN_FLIGHT, calls: 4, thinkMs: 1000 };

export default async function sizingBench() {
  const standIns = await startStandIns();
  const ours = await cadenya(standIns.url);
  const sql = postgres(ours.postgres.env.DATABASE_URL, { max: 1 });

  async function used() {
    const [{ stored, wal }] = await sql`
      select pg_database_size(current_database())::float as stored, (pg_current_wal_lsn() - '0/0')::float as wal`;
    return [cpuOf(ours.pids[0]), cpuOf(ours.pids[1]), stored, wal];
  }

  try {
    await ours.run({ runs: 2000, atOnce: 64, calls: 4 });
    const before = await used();
    let times;
    const { ms } = await timed(async () => (times = await ours.run(LOAD)));
    const [server, database, stored, wal] = (await used()).map((now, at) => (now - before[at]) / LOAD.runs);
    const cpu = (each) => [`${each.toFixed(1)} ms`, `${((each * A_SECOND) / 1000).toFixed(2)} cores`];
    const disk = (each) => [`${(each / 1e3).toFixed(0)} KB`, `${((each * A_DAY) / 1e9).toFixed(0)} GB`];
    printTable(
      `${((LOAD.runs * 1000) / ms).toFixed(0)} objectives a second, with a p50 of ${median(times).toFixed(0)} ms`,
      ['', 'An objective', '10 million a day'],
      [
        ["The server's CPU", ...cpu(server)],
        ["PostgreSQL's CPU", ...cpu(database)],
        ['Tables and indexes', ...disk(stored)],
        ['Write-ahead log', ...disk(wal)],
      ],
    );
  } finally {
    await sql.end();
    await Promise.all([ours.stop(), standIns.stop()]);
  }
}
