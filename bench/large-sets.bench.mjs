// What each everyday action costs on a large tool set, and on one of ten times as many tools. `SETS=Kube` picks some.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readShared } from '@cadenya/testing';
import { GITHUB } from './documents.mjs';
import { printTable, timed } from './measure.mjs';
import { serveDocuments, startHost, withOneChange } from './stored-sets.mjs';

const github = () => JSON.parse(readFileSync(GITHUB, 'utf8'));

function tenfold(document) {
  const copyOf = (item, copy) =>
    Object.fromEntries(
      Object.entries(item).map(([key, one]) => [
        key,
        one.responses ? { ...one, operationId: `v${copy}/${one.operationId}` } : one,
      ]),
    );
  const paths = Array.from({ length: 10 }, (_, copy) =>
    Object.entries(document.paths).map(([path, item]) => [`/v${copy}${path}`, copyOf(item, copy)]),
  );
  return { ...document, paths: Object.fromEntries(paths.flat()) };
}

const SETS = {
  GitHub: github,
  'GitHub ten times': () => tenfold(github()),
  Kubernetes: () => JSON.parse(readShared('specs', 'kubernetes.json.gz')),
};

const DELETES = { attribute: 'ATTRIBUTE_METHOD', matcher: { type: 'exact', exact: 'DELETE' } };
const OVERLAY = { key: 'deletes', selector: { conditions: [{ type: 'attribute', attribute: DELETES }] } };

/** Each action's milliseconds, by its name. */
async function exercise(host, documents, document) {
  const { api } = host.server;
  const times = new Map();
  const time = async (action, work) => {
    const { ms, result } = await timed(work);
    times.set(action, ms);
    return result;
  };
  const list = async (action) => (await time(action, () => host.listOverMcp(id)))();
  const search = async (action) =>
    assert.ok((await time(action, () => api.get(`${set}/tools:search?query=list+secrets`))).items.length > 0);

  documents.set('/api.json', Buffer.from(JSON.stringify(document)));
  const id = await time('Create', () => host.createSet('/api.json'));
  const set = `~/tool_sets/${id}`;
  const all = await list('tools/list, the first');
  await list('tools/list again');
  const { items, pagination } = await api.get(`${set}/tools?limit=20`);
  await time('A page of 20 tools', () => api.get(`${set}/tools?limit=20&cursor=${pagination.nextCursor}`));
  await time('A page of tools by name', () => api.get(`${set}/tools?query=secret`));
  await search('Search, the first');
  await search('Search again');

  const tool = `${set}/tools/${items[5].metadata.id}`;
  await time("Edit a tool's description", () => api.patch(tool, { spec: { description: 'Edited.' } }));
  await time('Rename a tool', () => api.patch(tool, { metadata: { name: 'renamed' } }));
  assert.ok((await list('tools/list after an edit')).some(({ name }) => name === 'renamed'));
  await search('Search after an edit');

  await time('Add an overlay', () => api.patch(set, { spec: { overlays: [OVERLAY] } }));
  const selected = await time('A page of tools by overlay', () => api.get(`${set}/tools?overlays=deletes`));
  assert.equal(selected.items.length, 20);
  const adapter = { type: 'openapi', openapi: { excludeTools: { filters: [DELETES] } } };
  const change = { spec: { adapter }, updateMask: 'spec.adapter.openapi.excludeTools' };
  const { info } = await time('Add a filter', () => api.patch(set, change));
  assert.ok(info.omittedTools > 0 && info.toolCount === all.length);

  await time('Sync, with no change', () => api.post(`${set}:sync`));
  documents.set('/api.json', Buffer.from(JSON.stringify(withOneChange(document, 'Changed.'))));
  assert.equal(await host.rowsWrittenBy(() => time('Sync, one operation changed', () => api.post(`${set}:sync`))), 2);
  assert.equal((await list('tools/list after a sync')).length, info.availableTools);
  await time('Delete', () => api.delete(set));
  return { tools: all.length, times };
}

export default async function largeSetsBench() {
  const source = await serveDocuments();
  const host = await startHost(source.url);
  try {
    const results = new Map();
    // Once unmeasured, so that the first column is not also the server's warm-up.
    await exercise(host, source.documents, github());
    for (const [name, read] of Object.entries(SETS))
      if (name.includes(process.env.SETS ?? '')) results.set(name, await exercise(host, source.documents, read()));
    const columns = [...results.values()];
    printTable(
      'Large tool sets, in ms',
      ['', ...[...results].map(([name, { tools }]) => `${name}, ${tools} tools`)],
      [...columns[0].times.keys()].map((action) => [
        action,
        ...columns.map(({ times }) => times.get(action).toFixed(0)),
      ]),
    );
  } finally {
    source.close();
    await host.stop();
  }
}
