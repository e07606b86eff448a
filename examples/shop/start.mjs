// `npm run example`: a throwaway Cadenya server, and the shop's site on another origin.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { apiAt, setUp } from './set-up.mjs';
import { site } from './site.mjs';

const [apiKey, directory] = [randomUUID(), mkdtempSync(join(tmpdir(), 'cadenya-example-'))];
const env = {
  PATH: process.env.PATH,
  PORT: '0',
  CADENYA_DATA_DIR: directory,
  CADENYA_BOOTSTRAP_API_KEY: apiKey,
  CADENYA_LOG_LEVEL: 'warn',
};
const server = spawn(process.execPath, [fileURLToPath(new URL('../../dist/cadenya.js', import.meta.url)), 'serve'], {
  env,
  stdio: ['ignore', 'pipe', 'inherit'],
});
server.on('exit', (code) => {
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  process.exit(code);
});
// Ctrl-C reaches the server by itself, and its exit ends this process.
process
  .on('SIGINT', () => {})
  .on('SIGTERM', () => server.kill())
  .on('exit', () => server.kill());

const cadenyaUrl = await new Promise((resolve) => {
  createInterface({ input: server.stdout }).on('line', (line) => {
    console.log(line);
    const [, url] = /listening on (\S+)/.exec(line) ?? [];
    if (url) resolve(url);
  });
});

const api = apiAt(cadenyaUrl, apiKey);
const shop = createServer(site({ cadenyaUrl, api })).listen(Number(process.env.PORT ?? 3000), '127.0.0.1');
await once(shop, 'listening');
const siteOrigin = `http://127.0.0.1:${shop.address().port}`;
await setUp(api, { shopUrl: `${cadenyaUrl}/sample-shop`, siteOrigin, modelId: 'demo.demo' });
console.log(
  `The shop is at ${siteOrigin}\nSign in, and try "Order two teapots". The assistant follows a script until you give it a model in the console.`,
);
