// Bundles the workspaces into dist/. Dependencies stay external, in the root package.json.
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { build } from 'rolldown';
import { buildConsole } from './build-console.mjs';
import { buildWidget } from './build-widget.mjs';
import { licenceNotices } from './licence-notices.mjs';
import { quickSpreads } from './quick-spreads.mjs';

/** Our own code, and two small packages that every CLI command would otherwise have to find and load. */
const BUNDLED = /^(@cadenya|@oxc-project|apps|libs|commander|smol-toml)(\/|$)/;

rmSync('dist', { recursive: true, force: true });
await build({
  input: {
    cadenya: 'apps/cli/src/main.ts',
    mcp: 'apps/cli/src/mcp/index.ts',
    'import-worker': 'apps/server/src/catalog/tool-sets/import-worker.ts',
    'pdf-worker': 'apps/server/src/catalog/files/pdf-worker.ts',
    'sandbox-worker': 'libs/tools/src/code/sandbox-worker.ts',
  },
  platform: 'node',
  tsconfig: 'tsconfig.json',
  plugins: [quickSpreads],
  external: (id) => /^[\w@]/.test(id) && !BUNDLED.test(id),
  // Flat, because code finds the worker and the migrations beside itself.
  output: { dir: 'dist', chunkFileNames: '[name]-[hash].js' },
});
// What `cadenya mcp export` puts in a package, which depends on nothing.
await build({
  input: 'apps/cli/src/mcp/standalone.ts',
  platform: 'node',
  tsconfig: 'tsconfig.json',
  plugins: [licenceNotices('mcp-standalone.notices.txt')],
  output: { file: 'dist/mcp-standalone.js', codeSplitting: false, minify: true },
});
await buildWidget('dist');
await buildConsole('dist/console');
// The character maps that many PDFs in Chinese, Japanese and Korean rely on, which unpdf leaves out.
cpSync('node_modules/pdfjs-dist/cmaps', 'dist/cmaps', { recursive: true });
cpSync('migrations', 'dist/migrations', { recursive: true, filter: (path) => !path.endsWith('_snapshot.json') });
chmodSync('dist/cadenya.js', 0o755);
