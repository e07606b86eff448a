// Writes the upgrade fixture of a release: npm run fixture -- <release> [<that release's dist/cadenya.js>]
import { resolve } from 'node:path';
import { runnerImport } from 'vite';

const [release, program = 'dist/cadenya.js'] = process.argv.slice(2);
if (!/^\d+\.\d+\.\d+$/.test(release ?? '')) throw new Error('Name the release, as in: npm run fixture -- 0.2.0');
process.env.TEST_PROGRAM = resolve(program);
process.env.FIXTURE_RELEASE = release;
// The tests' helpers are TypeScript, which Vite can run.
await runnerImport(resolve('scripts/upgrade-fixture/write.mjs'), {
  resolve: { noExternal: [/^@cadenya\//] },
});
