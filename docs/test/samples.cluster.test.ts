import { basename } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { PAGES } from './markdown.mjs';
import { planOf } from './pages.mjs';
import { startWorld } from './world.mjs';

// Needs bash, curl and python3. Each page is followed from its top by a reader of its own.

/** Pages run side by side, and some start several servers. */
const TIMEOUT_MS = 180_000;

let world;
beforeAll(async () => (world = await startWorld()));
afterAll(() => world.stop());

const pages = PAGES.filter((page) => planOf(page).samples.some(({ run }) => run));

async function follow(page) {
  const { before, samples } = planOf(page);
  const reader = await world.newReader(basename(page, '.md'));
  await before?.(reader);
  for (const { text, run, prints } of samples.filter((sample) => sample.run)) {
    const failed = (cause) => Promise.reject(new Error(`This sample of ${page} failed:\n${text}`, { cause }));
    const output = await (async () => run(reader.localized(text), reader))().catch(failed);
    if (prints) expect(output).toMatch(prints);
  }
}

it.concurrent.each(pages)('%s runs as printed', (page) => expect(follow(page)).resolves.toBeUndefined(), TIMEOUT_MS);
