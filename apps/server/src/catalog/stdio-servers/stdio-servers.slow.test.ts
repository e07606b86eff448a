import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  NEVER_ASK,
  STDIO_PROGRAM,
  callTool,
  isRunning,
  say,
  scratch,
  signUp,
  startApp,
  together,
  until,
} from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Settings } from '../../platform/settings/settings';

function declare(content) {
  const path = join(scratch(), 'mcp.json');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify({ mcpServers: content }));
  return path;
}

const PROGRAM = { command: process.execPath, args: [STDIO_PROGRAM] };

let app;
beforeAll(async () => {
  const CADENYA_MCP_SERVERS = declare({
    notes: { ...PROGRAM, env: { REGION: '${HOME_REGION}', TIER: '${UNSET:-free}' } },
    common: { ...PROGRAM, shared: true, workspaces: ['default'] },
    theirs: { ...PROGRAM, workspaces: ['another'] },
    open: { ...PROGRAM, workspaces: ['*'] },
    off: { ...PROGRAM, disabled: true },
    broken: { command: process.execPath, args: ['-e', 'console.error("No licence"); process.exit(1)'] },
  });
  app = await startApp({ CADENYA_MCP_SERVERS, CADENYA_SIGN_UP: 'on', HOME_REGION: 'north' });
});
afterAll(() => app.stop());

const create = (mcp, api = app.api) =>
  api.post('~/tool_sets', {
    metadata: { name: 'local' },
    spec: { adapter: { type: 'mcp', mcp: { ...NEVER_ASK, ...mcp } } },
  });

async function resultsOf(toolSet, replies) {
  const objective = await app.run(await app.agent({ toolSets: [toolSet] }), replies);
  const { messages } = objective.modelRequests().at(-1);
  return messages.flatMap(({ role, content }) => (role === 'tool' ? [JSON.parse(content.split('\n')[0])] : []));
}

it.each([
  ['{"mcpServers": {"a": {"env": {"KEY": "sk-1" ', /, but it is not JSON in UTF-8\.$/],
  [{ a: { url: 'https://example.com/mcp' } }, /mcpServers\.a\.command is required; a remote server/],
  [{ a: { command: 'x', workspace: ['one'] } }, /mcpServers\.a .*"workspace"/],
  [{ a: { command: 'x', env: { KEY: '${ABSENT}' } } }, /env\.KEY names the variable ABSENT, which is not set/],
  [{ 'a/b': { command: 'x' } }, /must be named with letters/],
])('refuses to start on the file %j', (content, why) =>
  expect(() => Settings.from({ CADENYA_MCP_SERVERS: declare(content) })).toThrow(why),
);

it.each([
  [{ stdioServer: 'theirs' }, 'no stdio server "theirs". It has: notes, common, open, broken.'],
  [{ stdioServer: 'off', justInTime: { enabled: true } }, 'no stdio server "off"'],
  [{ stdioServer: 'node server.js' }, 'not a command'],
  [{ stdioServer: 'notes', command: 'node' }, 'command'],
  [{ stdioServer: 'notes', headers: { 'X-Region': 'south' } }, 'would never reach a stdio server'],
  [{ stdioServer: 'notes', url: 'https://{{ secrets.HOST }}/mcp' }, 'give one of the two'],
  [{ url: 'stdio://notes' }, 'must be an absolute http'],
  [{}, 'is required, unless stdioServer'],
  [{ stdioServer: 'broken' }, 'exited with code 1. It wrote:\nNo licence'],
])('refuses a set of %j', async (mcp, why) => {
  const { message } = await create(mcp).then(expect.unreachable, (error) => error);
  expect(message).toContain(JSON.stringify(why).slice(1, -1));
});

it('gives another account only what is open to all, though its workspace is also "default"', async () => {
  await app.server.operator();
  const stranger = await signUp(app.server, 'stranger@example.com');
  for (const stdioServer of ['notes', 'common'])
    await expect(create({ stdioServer }, stranger)).rejects.toThrow('It has: open.');
  expect((await create({ stdioServer: 'open' }, stranger)).info.availableTools).toBe(7);
});

it("gives a process its declared variables, and none of the server's", async () => {
  const [seen] = await resultsOf(await create({ stdioServer: 'notes' }), [callTool('environment')]);
  expect(seen).toMatchObject({ REGION: 'north', TIER: 'free' });
  expect(Object.keys(seen).filter((name) => /CADENYA|DATABASE|HOME_REGION/.test(name))).toEqual([]);
});

it('lists again within the turn when a just-in-time set changes its tools', async () => {
  const toolSet = await create({ stdioServer: 'notes', justInTime: { enabled: true } });
  expect(await resultsOf(toolSet, [callTool('unlock'), callTool('treasure')])).toEqual(['unlocked', 'gold']);
});

it('syncs any other set when it does', async () => {
  const toolSet = await create({ stdioServer: 'common' });
  await resultsOf(toolSet, [callTool('unlock')]);
  const names = async () => (await app.api.all(`~/tool_sets/${toolSet.metadata.id}/tools`)).map((t) => t.metadata.name);
  await until(async () => (await names()).includes('treasure'), 'the new tool');
  expect(await resultsOf(toolSet, [callTool('treasure')])).toEqual(['gold']);
});

it('tells the model once that its state is gone, when another worker takes its next turn', async () => {
  const agentId = await app.agent({ toolSets: [await create({ stdioServer: 'notes' })] });
  const turn = [callTool('echo', { n: 1 }), callTool('echo', { n: 2 }), say('Done.')];
  const objective = await app.run(agentId, [...turn, ...turn]);
  await app.server.kill();
  await app.server.start();
  await objective.continue('Again.');
  await objective.untilIdle();
  const results = objective
    .modelRequests()
    .at(-1)
    .messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content.includes('new session'))).toEqual([false, false, true, false]);
});

it('needs no trusted host', async () => {
  expect((await create({ stdioServer: 'notes' })).info.untrustedHosts).toEqual([]);
});

it('gives each objective one process, and ends them all at shutdown', async () => {
  const toolSet = await create({ stdioServer: 'notes' });
  const twice = () => resultsOf(toolSet, [together(callTool('pid'), callTool('pid', { afterMs: 1 }))]);
  const pids = [...(await twice()), ...(await twice())];
  expect(pids.map((pid) => [pids.indexOf(pid), isRunning(pid)])).toEqual([0, 0, 2, 2].map((at) => [at, true]));
  await app.server.stop();
  expect(pids.filter(isRunning)).toEqual([]);
});
