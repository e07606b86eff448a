import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { PAGES, anchorsOf, tokensOf } from './markdown.mjs';
import { planOf } from './pages.mjs';

it('runs every sample, or says in pages.mjs why not', () => {
  const unaccounted = PAGES.flatMap((page) =>
    planOf(page).samples.flatMap(({ text, run, reason }) => (run || reason ? [] : `${page}: ${text}`)),
  );
  expect(unaccounted).toEqual([]);
});

it('names in pages.mjs only blocks that exist', () => {
  expect(PAGES.flatMap((page) => planOf(page).strays.map((piece) => `${page}: ${piece}`))).toEqual([]);
});

it('has no broken link or anchor', () => {
  const broken = [...PAGES, 'CHANGELOG.md'].flatMap((page) =>
    tokensOf(page, 'link', 'image').flatMap(({ href }) => {
      if (/^[a-z]+:/.test(href)) return [];
      const [path, anchor] = href.split('#');
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${href}`;
    }),
  );
  expect(broken).toEqual([]);
});
