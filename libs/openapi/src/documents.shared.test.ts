import { readdirSync } from 'node:fs';
import { readShared, sharedPath } from '@cadenya/testing';
import { importOpenApi } from '@cadenya/tools/import-openapi';
import { describe, expect, it } from 'vitest';
import { applyOverlays, parseDocument, parseOverlay } from './convert';

const indexOf = (...folder) =>
  JSON.parse(readShared(...folder, 'index.json').toString()).map((entry) => ({ ...entry, folder }));

it.each([...indexOf('specs'), ...indexOf('specs', 'format')])(
  'makes a self-contained tool of every operation in $file',
  ({ folder, file, operations }) => {
    const { tools, skipped, document } = importOpenApi(readShared(...folder, file));
    expect(skipped).toEqual([]);
    // The index does not count the operations of a path that is a reference.
    const { paths } = document;
    const direct = tools.filter(({ binding }) => !paths[binding.operation.path].$ref);
    expect(new Set(direct.map(({ name }) => name)).size).toBe(operations);
    for (const { parameters } of tools) {
      const named = JSON.stringify(parameters).matchAll(/"\$ref":"(?:#\/\$defs\/)?([^"]*)"/g);
      expect(new Set(Array.from(named, ([, name]) => name))).toEqual(new Set(Object.keys(parameters.$defs ?? {})));
    }
  },
);

it.each(readdirSync(sharedPath('specs/overlay/compliant-sets')))('applies the compliant overlay %s', (name) => {
  const read = (file) => readShared('specs/overlay/compliant-sets', name, file);
  const { document } = applyOverlays(parseDocument(read('openapi.yaml')).document, [read('overlay.yaml')]);
  expect(document).toEqual(parseDocument(read('output.yaml')).document);
});

describe.each(['v1.0', 'v1.1'])('Overlay %s', (version) => {
  const folder = `specs/overlay/tests/${version}`;
  it.each(readdirSync(sharedPath(folder, 'pass')))('takes %s', (file) => {
    expect(parseOverlay(readShared(folder, 'pass', file)).actions).not.toEqual([]);
  });
  it.each(readdirSync(sharedPath(folder, 'fail')))('refuses %s', (file) => {
    expect(() => parseOverlay(readShared(folder, 'fail', file))).toThrow('is not a valid OpenAPI Overlay');
  });
});
