// GitHub's document on the server: how long until its tools can be used, and what a sync costs everyone else.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request } from 'undici';
import { cadenya, warm } from './converters.mjs';
import { GITHUB, operationsIn } from './documents.mjs';
import { median, printTable, timed } from './measure.mjs';
import { serveDocuments, startHost, withOneChange } from './stored-sets.mjs';
import { printTargets } from './targets.mjs';

const ROUNDS = 5;
const PROBE_EVERY_MS = 10;

/** The latencies of a list request with a key. Requests leave by the clock, so a stall counts against each that it holds up. */
async function latenciesDuring({ server, headers }, work) {
  const probes = [];
  const probe = async () => {
    const { statusCode, body } = await request(`${server.url}/v1/workspaces/default/agents`, { headers });
    await body.dump();
    assert.equal(statusCode, 200);
  };
  const timer = setInterval(() => probes.push(timed(probe)), PROBE_EVERY_MS);
  await work().finally(() => clearInterval(timer));
  return (await Promise.all(probes)).map(({ ms }) => ms);
}

const p99 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1];

export default async function syncBench() {
  const original = readFileSync(GITHUB);
  const changed = Buffer.from(JSON.stringify(withOneChange(JSON.parse(original), 'Changed.'), null, 2));
  const operations = operationsIn(GITHUB);
  const source = await serveDocuments();
  const host = await startHost(source.url);
  const converter = warm(await cadenya(GITHUB));
  const sync = async (id) => (await timed(() => host.server.api.post(`~/tool_sets/${id}:sync`))).ms;

  async function lifeOfASet() {
    source.documents.set('/github.json', original);
    const { ms: stored, result: id } = await timed(() => host.createSet('/github.json'));
    const { ms: listed, result: tools } = await timed(() => host.listOverMcp(id));
    assert.equal(tools().length, operations);
    const figures = { stored, ready: stored + listed };
    figures.idleRows = await host.rowsWrittenBy(async () => (figures.unchanged = await sync(id)));
    source.documents.set('/github.json', changed);
    const rows = await host.rowsWrittenBy(async () => (figures.changed = await sync(id)));
    assert.equal(rows, 2, 'A changed operation is one tool and one definition.');
    return figures;
  }

  async function disturb() {
    source.documents.set('/github.json', original);
    const id = await host.createSet('/github.json');
    await host.listOverMcp(id);
    source.documents.set('/github.json', changed);
    await sync(id);
    await host.listOverMcp(id);
  }

  try {
    await converter.run();
    const first = await lifeOfASet();
    const rounds = [];
    const [quiet, busy, uploading] = [[], [], []];
    const rest = () => new Promise((resolve) => setTimeout(resolve, 500));
    await latenciesDuring(host, rest);
    for (let round = 0; round < ROUNDS; round++) {
      rounds.push({ conversion: (await converter.run()).ms, ...(await lifeOfASet()) });
      quiet.push(...(await latenciesDuring(host, rest)));
      busy.push(...(await latenciesDuring(host, disturb)));
      uploading.push(...(await latenciesDuring(host, async () => host.listOverMcp(await host.uploadSet(original)))));
    }
    const middle = (figure) => median(rounds.map((round) => round[figure]));
    printTable(
      "GitHub's document on the server",
      ['', 'p50 ms', 'ms, the first time after a start'],
      [
        ['Conversion alone', 'conversion'],
        ['Fetched, converted and stored', 'stored'],
        ['That, and listed over MCP', 'ready'],
        ['A sync with no change', 'unchanged'],
        ['A sync with one operation changed', 'changed'],
      ].map(([what, figure]) => [what, middle(figure).toFixed(0), first[figure]?.toFixed(0) ?? '']),
    );
    printTable(
      'Other requests',
      ['', 'Requests', 'p50 ms', 'p99 ms', 'Longest'],
      Object.entries({
        'With no sync': quiet,
        'While sets are made from a URL, synced and listed': busy,
        'While sets are made from an upload and listed': uploading,
      }).map(([when, times]) => [
        when,
        times.length,
        ...[median(times), p99(times), Math.max(...times)].map((ms) => ms.toFixed(1)),
      ]),
    );
    printTargets([
      ['Stored and listed, to the conversion', middle('ready') / middle('conversion'), { under: 5 }],
      ['Tool rows that an unchanged sync writes', Math.max(...rounds.map(({ idleRows }) => idleRows)), { atMost: 0 }],
      ['p99 ms of other requests during a sync', p99(busy), { under: 50 }],
      ['The same, from an upload', p99(uploading), { under: 50 }],
    ]);
  } finally {
    source.close();
    await Promise.all([converter.stop(), host.stop()]);
  }
}
