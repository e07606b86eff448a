import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { API_KEY, NEVER_ASK, ORDERS_API, cadenya, listen, matching, scratch, startApp, until } from '@cadenya/testing';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';

let app;
beforeAll(async () => (app = await startApp({ CADENYA_TEMPORARY_WORKSPACES: 'on' })));
afterAll(() => app.stop());

function bundle(bundleKey, files) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'cadenya.yaml'), `bundleKey: ${bundleKey}\nbaseUrl: ${app.server.url}\n`);
  /** `null` deletes. */
  function write(changes) {
    for (const [name, content] of Object.entries(changes)) {
      const path = join(cwd, '.cadenya', name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path, { recursive: true });
      else writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    }
  }
  write(files);
  const run = (...args) => cadenya(['config', ...args], { cwd, env: { CADENYA_API_KEY: API_KEY } });
  return { cwd, write, run, json: async (...args) => jsonOf(await run(...args, '--display', 'json')) };
}

const BARE = 'spec:\n  adapter: {type: bare, bare: {}}\n';
const TOOL = { spec: { description: 'Asks', parameters: { type: 'object' }, config: { type: 'bare', bare: {} } } };
const variation = (...assignments) => ({
  spec: {
    modelConfig: { modelId: 'demo.demo' },
    assignments: assignments.map(([type, name]) => ({ type, [type]: `external_id:${name}` })),
  },
});
const stepsOf = ({ stdout, stderr, code }) =>
  code === 0 ? stdout.match(/^\w.*/gm).map((line) => line.replaceAll(/ +/g, ' ')) : stderr;
const jsonOf = ({ stdout, stderr }) => (stdout ? JSON.parse(stdout) : stderr);
const NO_CHANGE = ['Plan: 0 create, 0 update, 0 delete, 0 detach'];

/** Changes with any write to a workspace's configuration, and with any upload. */
const footprint = async () =>
  (
    await app.server.sql`select (select sum(revision) from workspaces) as revisions,
      (select count(*) from uploads) as uploads, (select count(*) from audit_events) as events`
  )[0];

it('creates, updates, detaches and deletes, in an order that the server accepts', async () => {
  const { url } = await app.upstream();
  const { run, write } = bundle('shop', {
    'orders.json': ORDERS_API,
    'toolSets/orders.yaml': {
      spec: {
        adapter: { type: 'openapi', openapi: { type: 'uploadId', uploadId: 'file:../orders.json', baseUrl: url } },
      },
    },
    'toolSets/desk.yml': BARE,
    'toolSets/desk/ask.yaml': TOOL,
    'agents/helper.yaml': 'state: published\n',
    'agents/helper/main.yaml': variation(['toolSetId', 'orders'], ['toolId', 'desk/ask']),
  });
  expect(stepsOf(await run('plan'))).toContain('Plan: 5 create, 0 update, 0 delete, 0 detach');
  expect(await app.api.all('~/agents')).toEqual([]);
  expect(await run('apply')).toMatchObject({ code: 0 });
  expect(await app.api.get('~/agents/helper')).toMatchObject({
    state: 'STATE_PUBLISHED',
    metadata: { labels: { bundle_key: 'shop' } },
  });
  expect((await app.api.get('~/agents/helper/variations/main')).info.effectiveToolCount).toBe(3);

  const before = await footprint();
  expect(before.uploads).toBe('1');
  expect(stepsOf(await run('plan', '--exit-code'))).toEqual(NO_CHANGE);
  expect(stepsOf(await run('apply'))).toEqual(NO_CHANGE);
  expect(await footprint()).toEqual(before);

  await app.api.patch('~/agents/helper', { spec: { description: 'set elsewhere' } });
  expect(await run('plan', '--exit-code')).toMatchObject({
    code: 5,
    stdout: expect.stringContaining('spec.description: "set elsewhere" → (default) (reset, as the file leaves it out)'),
  });
  write({
    'toolSets/orders.yaml': null,
    'agents/helper/main.yaml': null,
    'agents/helper/next.yaml': variation(['toolSetId', 'desk']),
  });
  expect(stepsOf(await run('apply'))).toEqual([
    'detach variation helper/main',
    'delete tool set orders',
    'update agent helper',
    'create variation helper/next',
    'delete variation helper/main',
    'Plan: 1 create, 1 update, 2 delete, 1 detach',
  ]);
  expect((await app.api.get('~/agents/helper')).spec.description).toBeUndefined();
  expect((await app.api.get('~/agents/helper/variations/next')).spec.draft).toBeUndefined();

  write({ toolSets: null, agents: null });
  expect(await run('apply')).toMatchObject({ code: 2, stderr: expect.stringContaining('--allow-empty') });
  expect(await run('apply', '--allow-empty')).toMatchObject({ code: 0 });
  expect([await app.api.all('~/agents'), await app.api.all('~/tool_sets')]).toEqual([[], []]);
});

it('keeps memory layers, their entries and widgets', async () => {
  const entry = (content) => ({ spec: { type: 'content', key: 'tone', content } });
  const { spec } = variation();
  const { run, write } = bundle('desk', {
    'memoryLayers/guide.yaml': '{}',
    'memoryLayers/guide/tone.yaml': entry('Be brief.'),
    'agents/clerk.yaml': 'state: published',
    'agents/clerk/main.yaml': { spec: { ...spec, memoryLayerAssignments: [{ memoryLayerId: 'external_id:guide' }] } },
    'widgets/chat.yaml': { spec: { agentId: 'external_id:clerk', originAllowlist: ['https://example.com'] } },
  });
  expect(stepsOf(await run('apply'))).toContain('Plan: 5 create, 0 update, 0 delete, 0 detach');

  write({
    'memoryLayers/guide/tone.yaml': { spec: { type: 'uploadId', key: 'tone', uploadId: 'file:tone.md' } },
    'memoryLayers/guide/tone.md': '\uFEFFBe kind.',
  });
  expect(stepsOf(await run('apply'))).toContain('Plan: 0 create, 1 update, 0 delete, 0 detach');
  expect((await app.api.get('~/memory_layers/guide/entries/tone')).content).toBe('Be kind.');

  write({ memoryLayers: null, agents: null, widgets: null });
  expect(stepsOf(await run('apply', '--allow-empty'))).toContain('Plan: 0 create, 0 update, 5 delete, 1 detach');
  expect([await app.api.all('~/memory_layers'), await app.api.all('~/widgets')]).toEqual([[], []]);
});

it("neither adopts nor breaks what is not the bundle's", async () => {
  const { run, write } = bundle('mine', { 'toolSets/shared.yaml': BARE, 'agents/owned.yaml': '{}' });
  await run('apply');
  const theirs = { metadata: { name: 'theirs', externalId: 'theirs' }, ...variation(['toolSetId', 'shared']) };
  await app.api.post('~/agents', { metadata: theirs.metadata, spec: {}, defaultVariation: theirs });
  await app.api.post('~/agents/owned/variations', { ...theirs, ...variation() });

  write({
    toolSets: null,
    'agents/owned.yaml': null,
    'agents/theirs.yaml': '{}',
    'agents/theirs/v.yaml': variation(['toolSetId', 'typo']),
  });
  const { code, stderr } = await run('apply');
  expect(code).toBe(1);
  expect(stderr).toContain('the agent theirs exists and has no bundle_key label');
  expect(stderr).toContain('holds the variation owned/theirs');
  expect(stderr).toContain('the variation theirs/theirs uses it');
  expect(await app.api.all('~/agents')).toHaveLength(2);
});

it('reports every mistake in the files at once', async () => {
  const outside = join(scratch(), 'api.json');
  writeFileSync(outside, '{}');
  const { code, stderr } = await bundle('bad', {
    'agents/a.yaml': 'spec: {descriptoin: x}',
    'agents/b.yaml': 'externalId: a',
    'agents/c.yaml': 'spec: [',
    'agents/gone/v.yaml': '{}',
    'toolset/t.yaml': BARE,
    'toolSets/t.yaml': {
      spec: { adapter: { type: 'openapi', openapi: { type: 'uploadId', uploadId: `file:${outside}` } } },
    },
  }).run('validate');
  expect(code).toBe(2);
  for (const problem of [
    /a.yaml: spec: .*descriptoin/,
    /b.yaml: has the same external id/,
    /c.yaml is not valid/,
    /gone: is not the folder/,
    /toolset: is not one of/,
    /is not a file inside/,
  ]) {
    expect(stderr).toMatch(problem);
  }
});

it('keeps pools and schedules, and swaps the only member of a pool', async () => {
  const member = (name) => ({ [`agents/${name}.yaml`]: 'state: published', [`agents/${name}/main.yaml`]: variation() });
  const pool = (name) => ({
    state: 'active',
    spec: { description: 'Help', assignments: [{ agentId: `external_id:${name}` }] },
  });
  const { run, write } = bundle('team', {
    ...member('first'),
    'agentPools/desk.yaml': pool('first'),
    'agents/boss.yaml': 'state: published',
    'agents/boss/main.yaml': variation(['agentPoolId', 'desk']),
    'agents/boss/schedules/daily.yaml': {
      spec: {
        schedule: { timezone: 'UTC', intervals: [{ every: '86400s' }] },
        variationId: 'external_id:main',
        firstUserMessage: 'Report',
      },
    },
  });
  expect(stepsOf(await run('apply'))).toContain('activate agent pool desk');
  expect((await app.api.get('~/agents/boss/schedules/daily')).state).toBe('STATE_ACTIVE');

  write({
    ...member('second'),
    'agentPools/desk.yaml': pool('second'),
    'agents/first.yaml': null,
    'agents/first': null,
    'agents/boss/schedules': null,
  });
  expect(stepsOf(await run('apply'))).toEqual(
    expect.arrayContaining(['delete agent first', 'delete schedule boss/daily']),
  );
  expect(await app.api.get('~/agent_pools/desk')).toMatchObject({
    state: 'AGENT_POOL_STATE_ACTIVE',
    spec: { assignments: [{ agentId: (await app.api.get('~/agents/second')).metadata.id }] },
  });
});

it('flags each change to approvals, however it comes', async () => {
  const { documentUrl: url } = await app.upstream();
  const set = (more) => ({
    'toolSets/old.yaml': { spec: { adapter: { type: 'openapi', openapi: { type: 'url', url, ...more } } } },
  });
  const script = (code) => {
    const tools = [{ toolSetId: 'external_id:old', name: 'refund', skipApproval: true }];
    return { spec: { ...TOOL.spec, config: { type: 'bare', bare: { script: { code, tools } } } } };
  };
  const { json, run, write } = bundle('old', {
    ...set(NEVER_ASK),
    'toolSets/own.yaml': BARE,
    'toolSets/own/ask.yaml': { spec: { ...TOOL.spec, requiresApproval: true } },
    'toolSets/own/all.yaml': script('export default () => 1'),
  });
  const flags = ({ steps }) => steps.flatMap(({ approvals }) => approvals);
  expect(flags(await json('apply'))).toEqual([
    'The set never asks',
    'New, and may write without asking: refund',
    'The new script calls without asking: refund',
  ]);

  write({ ...set(), 'toolSets/own/ask.yaml': TOOL, 'toolSets/own/all.yaml': script('export default () => 2') });
  expect((await run('plan')).stdout).toContain('! Approvals change in 3 resources.');
  const applied = await json('apply');
  expect(applied).toMatchObject({ applied: true, drift: true, changesApprovals: true, update: 3 });
  expect(flags(applied)).toEqual([
    'The set asks before each write, where until now it never asks',
    'Now asks: refund',
    'No longer asks: ask',
    'The changed script calls without asking: refund',
  ]);
  expect(await app.api.all('~/tool_sets/old/tools?requiresApproval=true')).toHaveLength(1);

  write(set({ toolApprovals: { type: 'only', only: {}, approver: 'visitor' } }));
  expect(flags(await json('plan'))).toEqual(['The approver is the visitor, not the backend']);
});

it('writes a script from its own file after the tools that it calls, and finds its mistakes first', async () => {
  const scripted = (toolSetId, code = 'file:all.ts') => ({
    spec: { ...TOOL.spec, config: { type: 'bare', bare: { script: { code, tools: [{ toolSetId, name: 'ask' }] } } } },
  });
  const { run, write } = bundle('scripted', {
    'toolSets/counter.yaml': BARE,
    'toolSets/counter/all.yaml': scripted('external_id:counter'),
    'toolSets/counter/all.ts': 'export default (_, tools) =>\n  tools.asc({});',
    'toolSets/counter/ask.yaml': TOOL,
    'toolSets/counter/outside.yaml': scripted('external_id:counter', 'file:../../../../all.ts'),
  });
  const { stderr } = await run('validate');
  expect(stderr).toContain(".cadenya/toolSets/counter/all.ts: line 2, column 3: asc is not among the script's tools");
  expect(stderr).toMatch(/outside.yaml: .* is not a file inside/);

  const code = 'export default (_, tools) => tools.ask({});';
  write({ 'toolSets/counter/all.ts': code, 'toolSets/counter/outside.yaml': scripted('external_id:nowhere') });
  expect(stepsOf(await run('apply'))).toContain('names the tool set nowhere, which is in no file');
  write({ 'toolSets/counter/outside.yaml': null });
  expect(stepsOf(await run('apply'))).toContain('Plan: 3 create, 0 update, 0 delete, 0 detach');
  expect((await app.api.get('~/tool_sets/counter/tools/all')).spec.config.bare.script.code).toBe(code);
});

it.each(['url', 'uploadId'])('changes nothing if a script lists a tool that a new set by %s lacks', async (type) => {
  const { documentUrl, url: baseUrl } = await app.upstream();
  const source = type === 'url' ? { url: documentUrl } : { uploadId: 'file:../orders.json' };
  const [api, desk] = [`api-${type}`, `desk-${type}`];
  const listing = (...listed) => {
    const tools = listed.map(([set, name]) => ({ toolSetId: `external_id:${set}`, name }));
    const config = { type: 'bare', bare: { script: { code: 'export default () => 1', tools } } };
    return { [`toolSets/${desk}.yaml`]: BARE, [`toolSets/${desk}/all.yaml`]: { spec: { ...TOOL.spec, config } } };
  };
  const { run, write } = bundle(`listing-${type}`, {
    'orders.json': ORDERS_API,
    [`toolSets/${api}.yaml`]: { spec: { adapter: { type: 'openapi', openapi: { type, ...source, baseUrl } } } },
  });
  write(listing([api, 'refnud']));
  expect(stepsOf(await run('apply'))).toContain(
    `all.yaml: spec.config.bare.script.tools[0].name: "${api}" has no tool called refnud. The nearest is refund`,
  );
  expect((await app.api.attempt('GET', `~/tool_sets/${api}`)).status).toBe(404);
  write(listing([api, 'refund']));
  expect(await run('apply')).toMatchObject({ code: 0 });
});

const agent = (prompt, more = '') => `---\nstate: published\nmodel: demo.demo\n${more}---\n\n${prompt}\n`;

it('refuses in a plan all that an apply would, by file and field, and applies none of it', async () => {
  const { documentUrl: url } = await app.upstream();
  const openapi = { type: 'url', url, toolApprovals: { type: 'only', only: matching('NAME', 'refnud') } };
  const { run } = bundle('wrong', {
    'toolSets/fine.yaml': BARE,
    'toolSets/unguarded.yaml': { spec: { adapter: { type: 'openapi', openapi } } },
    'agents/typo.md': agent('Help.').replace('demo.demo', 'demo.dmeo'),
    'agents/template.md': agent('{% if %}'),
    'agents/lost.md': agent('Help.', 'toolSets: [nowhere]\n'),
    'agents/follower.md': agent('Help.', 'toolSets: [unguarded]\n'),
    'agents/empty.yaml': 'state: published',
  });
  const before = await footprint();
  const [planned, applied] = [await run('plan'), await run('apply')];
  expect(applied).toEqual(planned);
  expect(planned.stderr.match(/^\.cadenya.*/gm)).toEqual([
    expect.stringMatching(/unguarded.yaml: spec.adapter.openapi.toolApprovals/),
    expect.stringMatching(/lost.md: assignments\[0\].toolSetId: names the tool set nowhere, which is in no file/),
    expect.stringMatching(/template.md: the prompt: /),
    expect.stringMatching(/typo.md: model: there is no model "demo.dmeo"/),
    expect.stringMatching(/empty.yaml: .*needs a variation/),
  ]);
  expect([planned.code, await footprint()]).toEqual([1, before]);
  expect((await app.api.attempt('GET', '~/tool_sets/fine')).status).toBe(404);
});

it('shows a prompt line by line, resets at any depth, and keeps and hides secrets', async () => {
  const { url: baseUrl } = await app.upstream();
  const lines = Array.from({ length: 40 }, (_, at) => `Rule ${at}.`).join('\n');
  const set = (secret) => ({
    spec: {
      adapter: { type: 'http', http: { baseUrl, headers: secret && { Authorization: secret } } },
      secrets: secret && [{ name: 'TOKEN', value: secret }],
    },
  });
  const { run, json, write } = bundle('deep', {
    'agents/writer.md': agent(lines, 'constraints: { maxToolCalls: 5, maxSubObjectives: 2 }\n'),
    'toolSets/locked.yaml': set('first-hush'),
  });
  await run('apply');
  write({
    'agents/writer.md': `\uFEFF${agent(lines, 'constraints: { maxToolCalls: 5, maxSubObjectives: 2 }\n')}`.replaceAll(
      '\n',
      '\r\n',
    ),
  });
  expect(stepsOf(await run('plan'))).toEqual(NO_CHANGE);

  write({
    'agents/writer.md': agent(lines.replace('Rule 20.', 'Rule \u001B[2J'), 'constraints: { maxToolCalls: 5 }\n'),
    'toolSets/locked.yaml': set('second-hush'),
  });
  expect(JSON.stringify(await json('plan'))).not.toContain('hush');
  expect((await run('apply')).stdout).toBe(`update    tool set locked
    header AUTHORIZATION: a new value, which is secret
    spec.secrets.TOKEN: a new value, which is secret
update    variation writer/main
    spec.systemPromptTemplate:
        …
        Rule 18.
        Rule 19.
      - Rule 20.
      + Rule \\u001b[2J
        Rule 21.
        Rule 22.
        …
    spec.constraints.maxSubObjectives: 2 → (default) (reset, as the file leaves it out)
Plan: 0 create, 2 update, 0 delete, 0 detach
`);
  expect((await app.api.get('~/agents/writer/variations/main')).spec.constraints).toEqual({ maxToolCalls: 5 });
  write({ 'toolSets/locked.yaml': set() });
  expect(stepsOf(await run('plan'))).toEqual(NO_CHANGE);
});

it('gives a new variation no traffic, and never undoes a roll-out', async () => {
  const next = (more = '') => ({ 'agents/seller/next.md': `---\nmodel: demo.demo\n${more}---\nSell more.` });
  const { run, write } = bundle('roll', { 'agents/seller.md': agent('Sell.') });
  const traffic = async () => (await app.api.get('~/agents/seller/traffic')).message;
  await run('apply');
  write(next());
  expect([(await run('apply')).stdout, await traffic()]).toEqual([
    expect.stringContaining('starts as a draft'),
    '"main" gets all traffic.',
  ]);
  write(next('trafficPercent: 10\n'));
  await run('apply');
  expect(await traffic()).toContain('"next" gets 10%');
  await app.api.post('~/agents/seller/variations/next:promote');
  const again = await run('apply');
  expect([stepsOf(again), await traffic()]).toEqual([NO_CHANGE, '"next" gets all traffic.']);
  expect(again.stderr).toContain('seller/next was made live since');
});

it('lets a key that only reads plan, reaching no API, and takes each step under its own scope', async () => {
  const upstream = await app.upstream();
  const { run, json, write } = bundle('scoped', {
    'toolSets/remote.yaml': {
      spec: { adapter: { type: 'openapi', openapi: { type: 'url', url: upstream.documentUrl } } },
    },
    'agents/scoped.md': agent('Help.', 'tools: [remote/refund]\n'),
  });
  const keyWith = async (...permissions) => {
    const spec = { permissions, workspaceAssignments: [{ workspaceId: 'default' }] };
    const made = await (await app.server.operator()).post('/v1/account/api_keys', { metadata: { name: 'ci' }, spec });
    return ['--api-key', made.spec.token];
  };
  const [reader, agentsOnly] = [
    await keyWith('agents:read', 'tools:read'),
    await keyWith('agents:manage', 'tools:read'),
  ];
  const plan = await json('plan', ...reader);
  expect(plan).toMatchObject({ create: 3, notes: expect.arrayContaining([expect.stringContaining('tools:manage')]) });
  expect(plan.steps[0].notes).toEqual([expect.stringContaining('Its source was not read')]);
  expect((await run('apply', ...agentsOnly)).stderr).toContain('needs tools:manage to create the tool set remote');
  expect(upstream.documentRequests).toEqual([]);

  await run('apply');
  write({ 'agents/scoped.md': agent('Help more.', 'tools: [remote/refund]\n') });
  expect((await run('apply', ...reader)).stderr).toContain('needs agents:manage');
  expect(await json('apply', ...agentsOnly)).toMatchObject({ update: 1 });
  const { items } = await (await app.server.operator()).get('/v1/account/audit_events?limit=5');
  expect(items.map(({ action, fields }) => [action, action.endsWith('update') ? fields : []])).toEqual([
    ['agents.variations.update', expect.arrayContaining(['spec.systemPromptTemplate'])],
    ['agents.publish', []],
    ['agents.variations.create', []],
    ['agents.create', []],
    ['toolSets.create', []],
  ]);
});

it('starts from init, keeps cases from production, and exports a workspace that plans no change', async () => {
  const operator = await app.server.operator();
  const workspaceOf = async (name) =>
    (await operator.post('/v1/account/workspaces', { metadata: { name }, spec: {} })).metadata.id;
  const [home, fresh] = [await workspaceOf('home'), await workspaceOf('fresh')];
  const spec = { permissions: ['*'], workspaceAssignments: [home, fresh].map((workspaceId) => ({ workspaceId })) };
  const { token } = (await operator.post('/v1/account/api_keys', { metadata: { name: 'both' }, spec })).spec;
  const cwd = scratch();
  const env = { CADENYA_API_KEY: token, CADENYA_BASE_URL: app.server.url, CADENYA_WORKSPACE_ID: home };
  const cli = (...args) => cadenya(args, { cwd, env });
  const post = (path, name, body) =>
    operator.post(`/v1/workspaces/${home}/${path}`, { ...(name && { metadata: { name } }), ...body });
  const make = async (...args) => (await post(...args)).metadata.id;

  expect(await cli('init', 'start')).toMatchObject({ code: 0 });
  expect(await cli('init', 'start')).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was written') });
  expect(stepsOf(await cli('config', 'apply', '-C', 'start'))).toContain(
    'Plan: 7 create, 0 update, 0 delete, 0 detach',
  );
  expect((await cli('chat', 'assistant', 'Refund order A-1001', '--yes')).stdout).toContain('refunded');
  expect(await cli('eval', 'assistant', '--variation', 'main')).toMatchObject({ code: 0 });
  const messages = [{ role: 'user', text: 'My address is 1 Private Lane' }];
  await post('suites/basics/cases', 'Private', { spec: { messages, tenant: { id: 'shop' }, subject: { id: 'one' } } });
  await post('suites/basics/cases', 'Kept', { spec: { messages: [{ role: 'user', text: 'Hello' }] } });
  rmSync(join(cwd, 'start/.cadenya/suites'), { recursive: true });
  expect(await cli('config', 'apply', '-C', 'start')).toMatchObject({ stderr: expect.stringContaining('but stays') });
  expect(await operator.all(`/v1/workspaces/${home}/suites/basics/cases`)).toHaveLength(2);

  const { url: baseUrl } = await app.upstream();
  const document = {
    filename: 'api.json',
    contentType: 'application/json',
    sizeBytes: JSON.stringify(ORDERS_API).length,
  };
  const upload = await post('uploads', 'api', { spec: document });
  const headers = { 'content-type': 'application/json' };
  await fetch(upload.info.uploadUrl, { method: 'PUT', headers, body: JSON.stringify(ORDERS_API) });
  const openapi = { type: 'uploadId', uploadId: upload.metadata.id, baseUrl };
  const secrets = [{ name: 'TOKEN', value: 'hush' }];
  const orders = await make('tool_sets', 'Orders API', { spec: { adapter: { type: 'openapi', openapi }, secrets } });
  const [synced] = await operator.all(`/v1/workspaces/${home}/tool_sets/${orders}/tools`);
  const desk = await make('tool_sets', 'Orders API', { spec: { adapter: { type: 'bare', bare: {} } } });
  const script = { code: 'export default () => 1\n', tools: [{ toolSetId: orders, name: 'refund' }] };
  await post(`tool_sets/${desk}/tools`, 'Do it all', {
    spec: { ...TOOL.spec, config: { type: 'bare', bare: { script } } },
  });
  const memoryLayerId = await make('memory_layers', 'Guide', { spec: {} });
  await post(`memory_layers/${memoryLayerId}/entries`, 'Tone', {
    spec: { type: 'content', key: 'a/b', content: ' x\r\n' },
  });
  const { spec: plain } = variation();
  const agentId = await make('agents', 'CON', {
    spec: {},
    defaultVariation: { metadata: { name: 'README' }, spec: plain },
  });
  await post(`agents/${agentId}:publish`);
  const agentPoolId = await make('agent_pools', 'Пул', { spec: { description: 'Help', assignments: [{ agentId }] } });
  await post(`agent_pools/${agentPoolId}:activate`);
  const variationId = await make(`agents/${agentId}/variations`, 'Next', {
    spec: {
      ...plain,
      draft: true,
      systemPromptTemplate: 'One\n---\nTwo',
      assignments: [
        { type: 'toolId', toolId: synced.metadata.id },
        { type: 'agentPoolId', agentPoolId },
        { type: 'subAgentId', subAgentId: 'assistant' },
      ],
      memoryLayerAssignments: [{ memoryLayerId }],
    },
  });
  const schedule = { timezone: 'UTC', intervals: [{ every: '31622400s' }] };
  const daily = await make(`agents/${agentId}/schedules`, 'Yearly', {
    spec: { schedule, variationId, firstUserMessage: 'Go' },
  });
  await post(`agents/${agentId}/schedules/${daily}:pause`);
  await post(
    `widgets/${await make('widgets', 'Chat', { spec: { agentId, variationId, originAllowlist: [baseUrl] } })}:archive`,
  );

  const exported = (folder) =>
    Object.fromEntries(
      readdirSync(join(cwd, folder), { recursive: true })
        .filter((name) => /\.(yaml|md|ts|json)$/.test(name) && name !== 'cadenya.yaml')
        .map((name) => [name, readFileSync(join(cwd, folder, name), 'utf8')]),
    );
  expect(await cli('config', 'export', '-C', 'out')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('left out'),
  });
  expect(JSON.stringify(exported('out'))).not.toMatch(/hush|Private|_[0-9A-Z]{26}/);
  const planned = stepsOf(await cli('config', 'plan', '-C', 'out', '--exit-code'));
  expect(planned.filter((line) => !line.startsWith('adopt '))).toEqual(NO_CHANGE);
  expect(stepsOf(await cli('config', 'apply', '-C', 'out'))).toEqual(planned);
  expect(stepsOf(await cli('config', 'plan', '-C', 'out'))).toEqual(NO_CHANGE);

  expect(await cli('config', 'apply', '-C', 'out', '--workspace-id', fresh)).toMatchObject({ code: 0 });
  await cli('config', 'export', '-C', 'copy', '--workspace-id', fresh);
  expect(exported('copy')).toEqual(exported('out'));
  await cli('config', 'export', '-C', 'all', '--include-subject-data');
  expect(JSON.stringify(exported('all'))).toContain('Private Lane');
});

it("holds a temporary workspace's bundle to its limits", async () => {
  const cwd = scratch();
  const cli = (...args) => cadenya(args, { cwd, env: { CADENYA_BASE_URL: app.server.url } });
  await Promise.all([cli('workspaces', 'create', '--temporary'), cli('init')]);
  expect(await cli('config', 'apply')).toMatchObject({ code: 0 });
  for (const name of 'abcde')
    writeFileSync(join(cwd, `.cadenya/agents/${name}.md`), '---\nmodel: demo.demo\n---\nHelp.');
  expect((await cli('config', 'plan')).stderr.match(/^\.cadenya.*/gm)).toEqual([
    expect.stringContaining('e.md: A temporary workspace holds at most 5 agents'),
  ]);
});

it('holds no lock while it waits for a document, and fetches that once', async () => {
  let asked = 0;
  let serve;
  const slow = await listen(async (_, response) => {
    asked++;
    await new Promise((resolve) => (serve = resolve));
    response.end(JSON.stringify(ORDERS_API));
  });
  onTestFinished(() => slow.close());
  await app.trust(slow.host);
  const spec = { adapter: { type: 'openapi', openapi: { type: 'url', url: slow.url, baseUrl: slow.url } } };
  const resources = [{ kind: 'toolSets', names: ['slow'], metadata: { name: 'slow' }, spec }];
  const applied = app.api.post('~/bundles:apply', { bundleKey: 'slow', resources });
  await until(() => serve);
  await app.agent();
  serve();
  expect([(await applied).steps.length, asked]).toEqual([1, 1]);
});

it('shows nothing of an apply until its end, runs two one after the other, and outlasts a killed client or server', async () => {
  const sql = postgres(app.server.env.DATABASE_URL);
  onTestFinished(() => sql.end());
  const resourcesOf = (description) => [
    { kind: 'agents', names: ['whole'], metadata: { name: 'whole' }, spec: { description }, state: 'published' },
    { kind: 'agents.variations', names: ['whole', 'main'], metadata: { name: description }, ...variation() },
    { kind: 'widgets', names: ['whole'], metadata: { name: description }, spec: { agentId: 'whole' } },
  ];
  const apply = (description, signal) =>
    fetch(`${app.server.url}/v1/workspaces/default/bundles:apply`, {
      method: 'POST',
      headers: { authorization: `Bearer ${API_KEY}` },
      body: JSON.stringify({ bundleKey: 'whole', resources: resourcesOf(description) }),
      signal,
    }).then(
      ({ status }) => status,
      () => 'cut',
    );
  async function seen() {
    const { configSnapshot } = await app.api.post('~/objectives', { agentId: 'whole', firstUserMessage: 'Hello' });
    const {
      agent: { spec },
      agentVariation,
    } = configSnapshot;
    return [spec.description, agentVariation.metadata.name, (await app.api.get('~/widgets/whole')).metadata.name];
  }
  const waiting = () =>
    until(
      async () =>
        (await sql`select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()`)
          .length > 0,
    );
  /** Holds an apply at its last step. */
  const midway = (start, meanwhile) =>
    sql.begin(async (tx) => {
      await tx`lock table widgets in share mode`;
      const answer = start();
      await waiting();
      await meanwhile();
      return { answer };
    });
  expect(await apply('one')).toBe(200);

  const client = new AbortController();
  const { answer } = await midway(
    () => apply('two', client.signal),
    async () => {
      client.abort();
      expect(await seen()).toEqual(['one', 'one', 'one']);
    },
  );
  expect(await answer).toBe('cut');
  expect((await app.api.post('~/bundles:plan', { bundleKey: 'whole', resources: resourcesOf('one') })).steps).toEqual(
    [],
  );

  let second;
  const first = await midway(
    () => apply('three'),
    () => void (second = apply('four')),
  );
  expect([await first.answer, await second, await seen()]).toEqual([200, 200, ['four', 'four', 'four']]);

  await midway(
    () => apply('five'),
    () => app.server.kill(),
  );
  await app.server.start();
  expect(await seen()).toEqual(['four', 'four', 'four']);
});
