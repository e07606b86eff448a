// The loop beside its peers, with a model that answers at once, one that streams, and one that thinks.
import { printTable } from './measure.mjs';
import { CONTENDERS, cpuPerRun, race } from './race.mjs';

const COLUMNS = [
  { title: 'CPU ms a run, 64 at a time', target: 1 / 3 },
  { title: 'p50 ms, 1 at a time', target: 1 / 2 },
  { title: 'p50 ms, 100 steps', target: 1 / 2 },
];

function measuresFor(pace, [busy, alone, long], options = {}) {
  return [
    { load: { runs: busy, atOnce: 64, calls: 4, ...pace }, of: cpuPerRun, ...options },
    { load: { runs: alone, atOnce: 1, calls: 4, ...pace }, ...options },
    { load: { runs: long, atOnce: 1, calls: 100, ...pace }, ...options },
  ];
}

const PACES = {
  'at once': measuresFor({}, [384, 41, 3]),
  'in chunks 5 ms apart': measuresFor({ gapMs: 5 }, [192, 3, 1]),
  'after 1 s': measuresFor({ thinkMs: 1000 }, [256, 3, 1], { rounds: 1, together: true }),
};

export default () =>
  race(CONTENDERS, async (measure) => {
    for (const [pace, measures] of Object.entries(PACES).filter(([name]) => name.includes(process.env.PACE ?? ''))) {
      const columns = [];
      for (const one of measures) columns.push(await measure(one));
      const cell = (name) => (column) =>
        `${column.get(name).toFixed(1)} (${(column.get(name) / column.get('DBOS')).toFixed(2)})`;
      const rows = [...columns[0].keys()].map((name) => [name, ...columns.map(cell(name))]);
      const targets = ['Target', ...COLUMNS.map(({ target }) => `(${target.toFixed(2)})`)];
      printTable(
        `The loop, with a model that answers ${pace}, and ratios to DBOS`,
        ['', ...COLUMNS.map(({ title }) => title)],
        pace === 'at once' ? [...rows, targets] : rows,
      );
    }
  });
