import { readFileSync } from 'node:fs';
import { readShared } from '@cadenya/testing';

export const GITHUB = 'bench/node_modules/@octokit/openapi/generated/api.github.com.json';

export const operationsIn = (path) =>
  Object.values(JSON.parse(readFileSync(path, 'utf8')).paths)
    .flatMap(Object.values)
    .filter(({ responses }) => responses).length;

/** Real API descriptions: those in the shared folder, then GitHub's. `DOCUMENTS=a,b` keeps names that hold a or b. */
export function realDocuments() {
  const index = JSON.parse(readShared('specs', 'index.json'));
  const wanted = (process.env.DOCUMENTS ?? '').split(',');
  return [
    ...index.map(({ file }) => ({ name: file.split('.')[0], read: () => readShared('specs', file) })),
    { name: 'github', read: () => readFileSync(GITHUB) },
  ].filter(({ name }) => wanted.some((part) => name.includes(part)));
}
