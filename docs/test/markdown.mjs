import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@cadenya/testing';
import { marked } from 'marked';

/** Paths from the repository's root. */
export const PAGES = [
  'README.md',
  'ARCHITECTURE.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** A page's tokens of these types, at any depth and in order. */
export function tokensOf(page, ...types) {
  const found = [];
  void marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The rows of a page's tables, as their cells' text. */
export const rowsOf = (page) =>
  tokensOf(page, 'table').flatMap(({ rows }) => rows.map((row) => row.map(({ text }) => text)));

/** As GitHub makes them. */
export const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
