import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { API_KEY, ROOT, apiClient, freePort, launch, newDatabase, objectiveAt, scratch } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';

const dockerfile = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').replaceAll('\\\n', '');
const instruction = (pattern) => pattern.exec(dockerfile)[1];

it("serves from the image's production install, as a user who can write nowhere, and passes its health check", async () => {
  const cwd = scratch();
  chmodSync(cwd, 0o755);
  for (const name of ['package.json', 'package-lock.json', 'dist'])
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  const install = instruction(/^RUN (npm ci --omit=dev.*)/m);
  execFileSync('/bin/sh', ['-c', install], { cwd, env: { ...process.env, npm_config_prefer_offline: 'true' } });

  const [uid, gid] = instruction(/^USER (.*)/m)
    .split(':')
    .map(Number);
  expect(uid).toBeGreaterThan(0);
  const env = { ...(await newDatabase()), PORT: String(await freePort()), HOME: '/nowhere', TMPDIR: '/nowhere' };
  const options = {
    cwd,
    env: { ...env, CADENYA_BOOTSTRAP_API_KEY: API_KEY },
    ...(process.getuid() === 0 && { uid, gid }),
  };
  const [node, ...probe] = JSON.parse(instruction(/^HEALTHCHECK .* CMD (.*)/m));
  expect(await launch(node, probe, options).closed).toBe(1);
  const server = launch(join(cwd, 'dist/cadenya.js'), JSON.parse(instruction(/^CMD (.*)/m)), options);
  onTestFinished(() => server.stop('SIGKILL'));
  const [, url] = await server.printed(/listening on (\S+)/);
  expect(await launch(node, probe, options).closed).toBe(0);

  // An import and a turn, which load the worker thread and the libraries that a start does not.
  const [api, metadata] = [apiClient(() => url, API_KEY), { name: 'shop' }];
  const adapter = { type: 'openapi', openapi: { type: 'url', url: `${url}/sample-shop/openapi.json` } };
  const toolSetId = (await api.post('~/tool_sets', { metadata, spec: { adapter } })).metadata.id;
  const spec = { modelConfig: { modelId: 'demo.demo' }, assignments: [{ type: 'toolSetId', toolSetId }] };
  const agentId = (await api.post('~/agents', { metadata, spec: {}, defaultVariation: { metadata, spec } })).metadata
    .id;
  await api.post(`~/agents/${agentId}:publish`);
  const started = await api.post('~/objectives', { agentId, firstUserMessage: 'Which orders do I have?' });
  expect(await (await objectiveAt(api, started.metadata.id).untilIdle()).kinds()).toContain('toolCalled');
  expect(await server.stop()).toBe(0);
}, 300_000);
