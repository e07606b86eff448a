import { chmodSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  APPROVE_WRITES,
  CLI,
  apiClient,
  cadenya,
  callTool,
  gate,
  launch,
  listen,
  newDatabase,
  say,
  scratch,
  startApp,
  startServer,
  until,
} from '@cadenya/testing';
import { describe, expect, it, onTestFinished } from 'vitest';

async function app(env) {
  const started = await startApp({ CADENYA_LEASE_SECONDS: '2', ...env });
  onTestFinished(() => started.stop());
  return started;
}

describe('with a private database', () => {
  it('keeps objectives through kill -9, and refuses a second server on its directory', async () => {
    // Under a directory that only its owner may enter, as a home directory is.
    const directory = join(scratch(), 'data');
    const { server, agentWithApi, start } = await app({ CADENYA_DATA_DIR: directory });
    const { agentId, upstream } = await agentWithApi({ adapter: APPROVE_WRITES });
    const objective = await start(agentId, [callTool('refund', { order: 'a' }), say('Done.'), say('Still here.')]);
    const [call] = await objective.untilEvents('toolApprovalRequested');
    const before = await objective.events();

    const second = await cadenya(['serve'], { env: { CADENYA_DATA_DIR: directory, PORT: '0' } });
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another cadenya server is using') });

    await server.kill();
    await until(() => !existsSync(join(directory, 'postgres/postmaster.pid')), 'PostgreSQL to stop with Node');
    await server.start();
    expect(await objective.events()).toEqual(before);
    await objective.approve(call);
    await objective.untilIdle();
    await objective.continue('Hello?');
    expect((await objective.untilEvents('assistantMessage', 3))[2].content).toBe('Still here.');
    expect(upstream.requests).toHaveLength(1);
    expect(statSync(join(directory, 'master.key')).mode & 0o777).toBe(0o600);
    expect(await server.stop()).toBe(0);
  });

  it('shows the first key once', async () => {
    const env = { CADENYA_DATA_DIR: join(scratch(), 'a dir'), PORT: '0' };
    mkdirSync(env.CADENYA_DATA_DIR);
    chmodSync(join(env.CADENYA_DATA_DIR, '..'), 0o755);
    const first = launch(process.execPath, [CLI, 'serve'], { env });
    const [, key] = await first.printed(/CADENYA_API_KEY=(\S+)[^]*listening/);
    await first.stop();

    const second = launch(process.execPath, [CLI, 'serve'], { env });
    onTestFinished(() => second.stop());
    const [, url] = await second.printed(/listening on (\S+)/);
    expect(second.stdout + second.stderr + readFileSync(join(env.CADENYA_DATA_DIR, 'postgres.log'))).not.toContain(key);
    expect((await apiClient(() => url, key).get('/v1/whoami')).defaultWorkspace.externalId).toBe('default');
  });
});

describe('when the server stops in the middle of a call', () => {
  async function interrupted(reply, stop) {
    const { server, agentWithApi, start } = await app();
    const { agentId, upstream } = await agentWithApi();
    const answer = gate();
    upstream.answer = () => answer.opened;
    const objective = await start(agentId, [reply]);
    await until(() => upstream.requests.length === 1);
    await stop(server, answer);
    answer.open();
    await server.start();
    return { upstream, objective: await objective.untilIdle() };
  }

  it('never sends a write again, and says that its outcome is unknown', async () => {
    const { upstream, objective } = await interrupted(callTool('refund', { order: 'a' }), (server) => server.kill());
    expect(upstream.requests).toHaveLength(1);
    expect(objective.modelRequests()[1].messages.at(-1).content).toContain('outcome unknown');
  });

  it('sends a read again', async () => {
    const { upstream, objective } = await interrupted(callTool('getOrder', { id: '1' }), (server) => server.kill());
    expect(upstream.requests).toHaveLength(2);
    expect(await objective.payloads('toolResult')).toHaveLength(1);
  });

  it('lets the call finish on SIGTERM', async () => {
    const { upstream, objective } = await interrupted(callTool('refund', { order: 'a' }), async (server, answer) => {
      const stopped = server.stop();
      setTimeout(() => answer.open(), 500);
      expect(await stopped).toBe(0);
    });
    expect(upstream.requests).toHaveLength(1);
    expect(await objective.payloads('toolResult')).toHaveLength(1);
  });
});

describe('refusing to start', () => {
  it('names a taken port, and makes nothing', async () => {
    const taken = await listen(() => {});
    onTestFinished(taken.close);
    const env = { CADENYA_DATA_DIR: join(scratch(), 'data'), PORT: new URL(taken.url).port };
    const { code, stderr } = await cadenya(['serve'], { env });
    expect([code, stderr]).toEqual([
      1,
      `error: cadenya: Port ${env.PORT} is taken on 127.0.0.1. Stop what is using it, or set PORT to another.\n`,
    ]);
    expect(existsSync(env.CADENYA_DATA_DIR)).toBe(false);
  });

  it('names each bad setting', async () => {
    const { stderr } = await cadenya(['serve'], {
      env: { PORT: 'eighty', CADENYA_ALLOW_NETWORKS: '10.0.0.0/8,intranet' },
    });
    expect(stderr).toMatch(/PORT must be a whole number[^]*CADENYA_ALLOW_NETWORKS holds "intranet"/);
  });

  it('names a wrong master key and a missing database', async () => {
    const storage = await newDatabase();
    await (await startServer(storage)).stop();
    const serve = async (env) => (await cadenya(['serve'], { env: { ...storage, PORT: '0', ...env } })).stderr;
    expect(await serve({ CADENYA_MASTER_KEY: Buffer.alloc(32).toString('base64') })).toContain(
      'The master key is not the one',
    );
    expect(await serve({ DATABASE_URL: `${storage.DATABASE_URL}x` })).toMatch(/does not exist.*Check DATABASE_URL/);
  });
});
