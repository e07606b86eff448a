import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const INPUTS = ['apps/console', 'sdk/src', 'openapi', 'package-lock.json', 'scripts/build-console.mjs'];
const [KEPT, STAMP] = ['.nx/console', '.nx/console.hash'];

const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];

/** The API's field names of several words, which the console spells out when an error mentions one. */
function apiFields() {
  const names = new Set();
  JSON.parse(readFileSync('openapi/openapi.json', 'utf8'), (key, value) => {
    if (key === 'properties') for (const name of Object.keys(value)) if (/^[a-z]+[A-Z]/.test(name)) names.add(name);
    return value;
  });
  return [...names];
}

/** Every test run builds, and the console seldom changes, so the last build is kept until its inputs do. */
export async function buildConsole(destination) {
  const hash = createHash('sha256');
  for (const file of INPUTS.filter(existsSync).flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digest) {
    rmSync(STAMP, { force: true });
    // Vitest sets this to "test", which would bundle React's development build.
    process.env.NODE_ENV = 'production';
    const { build } = await import('vite');
    await build({
      root: 'apps/console',
      base: './',
      configFile: false,
      define: { API_FIELDS: JSON.stringify(apiFields()) },
      logLevel: 'error',
      build: { outDir: resolve(KEPT), emptyOutDir: true, reportCompressedSize: false },
    });
    writeFileSync(STAMP, digest);
  }
  cpSync(KEPT, destination, { recursive: true });
}
