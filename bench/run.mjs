// Runs every bench/*.bench.mjs, or those named on the command line. Run it while the machine does nothing else.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { createServer } from 'vite';

const wanted = process.argv.slice(2);
const names = readdirSync('bench').flatMap((file) => /^(.+)\.bench\.mjs$/.exec(file)?.[1] ?? []);
if (!wanted.every((name) => names.includes(name))) {
  console.error(`Name some of these benchmarks, or none for all: ${names.join(', ')}.`);
  process.exit(2);
}

if (spawnSync('npm', ['ls'], { cwd: 'bench' }).status !== 0)
  execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: 'bench', stdio: 'inherit' });
await import('../scripts/build.mjs');

console.log(`Node ${process.versions.node}, ${cpus().length} cores, ${cpus()[0].model}`);

// Vite loads the test helpers, which are TypeScript. What is measured runs from dist/, in processes of its own.
const loader = await createServer({
  configFile: false,
  logLevel: 'error',
  server: { middlewareMode: true, ws: false, watch: null },
});
try {
  for (const name of names.filter((one) => wanted.length === 0 || wanted.includes(one))) {
    await (await loader.ssrLoadModule(`/bench/${name}.bench.mjs`)).default();
  }
} finally {
  await loader.close();
}
