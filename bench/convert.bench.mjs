// How long a document takes to become tools, and how large their schemas are. GitHub's is also given to the peers.
// FastMCP takes part if BENCH_PYTHON names an interpreter that has it.
import { importOpenApi } from '@cadenya/tools/import-openapi';
import { cadenya, cold, fastMcp, ivotoby, warm } from './converters.mjs';
import { GITHUB, operationsIn, realDocuments } from './documents.mjs';
import { median, printTable, sum } from './measure.mjs';
import { printTargets } from './targets.mjs';

const ROUNDS = 7;
const WARM_UPS = 4;
const [OURS, IVOTOBY, FASTMCP] = ['Cadenya', '@ivotoby/openapi-mcp-server', 'FastMCP'];

const megabytes = (bytes) => (bytes / 1e6).toFixed(2);
const sizeOf = (schemas) => sum(schemas.map((schema) => Buffer.byteLength(JSON.stringify(schema))));

function convertEach() {
  const rows = realDocuments().map(({ name, read }) => {
    const bytes = read();
    const times = Array.from({ length: 3 }, () => {
      const start = performance.now();
      importOpenApi(bytes);
      return performance.now() - start;
    });
    const { tools, skipped } = importOpenApi(bytes);
    const size = sizeOf(tools.map(({ parameters }) => parameters));
    return [name, megabytes(bytes.length), tools.length, skipped.length, median(times).toFixed(0), megabytes(size)];
  });
  printTable('Converting documents', ['Document', 'MB', 'Tools', 'Skipped', 'p50 ms', 'MB of schema'], rows);
}

async function race(contenders) {
  const operations = operationsIn(GITHUB);
  const check = (name, count) => {
    if (count !== operations) throw new Error(`${name} made ${count} tools of ${operations} operations.`);
  };
  const results = new Map();
  try {
    for (const [name, program] of contenders) {
      results.set(name, { process: warm(program), warm: [], cold: [] });
      // Python has no compiler to warm up.
      for (let run = 0; run < (name === FASTMCP ? 1 : WARM_UPS); run++) await results.get(name).process.run();
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, program] of contenders) {
        // Its rounds take seconds each.
        if (name === FASTMCP && round % 2 === 0) continue;
        const result = results.get(name);
        const converted = await result.process.run();
        const listed = await cold(program);
        check(name, converted.tools);
        check(name, listed.tools.length);
        result.warm.push(converted.ms);
        result.cold.push(listed.ms);
        result.bytes ??= sizeOf(listed.tools.map(({ inputSchema }) => inputSchema));
      }
    }
  } finally {
    await Promise.all([...results.values()].map(({ process }) => process.stop()));
  }
  return new Map([...results].map(([name, one]) => [name, { ...one, warm: median(one.warm), cold: median(one.cold) }]));
}

export default async function convertBench() {
  const { BENCH_PYTHON } = process.env;
  const contenders = new Map([
    [OURS, await cadenya(GITHUB)],
    [IVOTOBY, ivotoby(GITHUB)],
    ...(BENCH_PYTHON ? [[FASTMCP, fastMcp(GITHUB, BENCH_PYTHON)]] : []),
  ]);
  const results = await race(contenders);
  printTable(
    "GitHub's document, from a file to a tool list",
    ['', 'p50 ms, warm', 'p50 ms, from starting a server to tools/list', 'MB of input schema'],
    [...results].map(([name, one]) => [name, one.warm.toFixed(0), one.cold.toFixed(0), megabytes(one.bytes)]),
  );
  const ours = results.get(OURS);
  const against = (name, atLeast) => {
    const peer = results.get(name);
    return [
      [`Speed to that of ${name}, warm`, peer.warm / ours.warm, { atLeast }],
      [`Speed to that of ${name}, from starting`, peer.cold / ours.cold, { atLeast }],
      [`Bytes of schema to those of ${name}`, ours.bytes / peer.bytes, { under: 1 }],
    ];
  };
  printTargets([...against(IVOTOBY, 1), ...(BENCH_PYTHON ? against(FASTMCP, 10) : [])]);
  if (!BENCH_PYTHON) console.log('\nFastMCP is skipped. Set BENCH_PYTHON to a Python that has fastmcp 3.1.');
  convertEach();
}
