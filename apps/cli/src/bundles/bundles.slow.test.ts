import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEVER_ASK, ORDERS_API, matching, scratch, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BARE, NO_CHANGE, TOOL, agent, bundleOn, stepsOf, variation } from '../../test/bundles.mjs';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const bundle = (key, files) => bundleOn(app, key, files);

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

it('keeps memory layers, their entries, suites and widgets', async () => {
  const entry = (content) => ({ spec: { type: 'content', key: 'tone', content } });
  const { spec } = variation();
  const { run, write } = bundle('desk', {
    'memoryLayers/guide.yaml': '{}',
    'memoryLayers/guide/tone.yaml': entry('Be brief.'),
    'agents/clerk.yaml': 'state: published',
    'agents/clerk/main.yaml': { spec: { ...spec, memoryLayerAssignments: [{ memoryLayerId: 'external_id:guide' }] } },
    'suites/tone.yaml': { spec: { agentId: 'external_id:clerk' } },
    'suites/tone/hello.yaml': { spec: { messages: [{ role: 'user', text: 'Hello' }] } },
    'widgets/chat.yaml': { spec: { agentId: 'external_id:clerk', originAllowlist: ['https://example.com'] } },
  });
  expect(stepsOf(await run('apply'))).toContain('Plan: 7 create, 0 update, 0 delete, 0 detach');

  write({
    'memoryLayers/guide/tone.yaml': { spec: { type: 'uploadId', key: 'tone', uploadId: 'file:tone.md' } },
    'memoryLayers/guide/tone.md': '\uFEFFBe kind.',
  });
  expect(stepsOf(await run('apply'))).toContain('Plan: 0 create, 1 update, 0 delete, 0 detach');
  expect((await app.api.get('~/memory_layers/guide/entries/tone')).content).toBe('Be kind.');

  write({ memoryLayers: null, agents: null, widgets: null, suites: null });
  expect(stepsOf(await run('apply', '--allow-empty'))).toContain('Plan: 0 create, 0 update, 7 delete, 1 detach');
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
  expect((await run('plan')).stdout.match(/!.*/g)).toEqual([
    '! Approvals: The approver is the visitor, not the backend',
    '! Approvals change in 1 resource.',
  ]);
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
  write({ 'toolSets/counter/all.ts': code, 'toolSets/counter/outside.yaml': null });
  expect(stepsOf(await run('apply'))).toContain('Plan: 3 create, 0 update, 0 delete, 0 detach');
  expect((await app.api.get('~/tool_sets/counter/tools/all')).spec.config.bare.script.code).toBe(code);
});

it('refuses in a plan all that an apply would, by file and field, and applies none of it', async () => {
  const { documentUrl: url } = await app.upstream();
  const openapi = { type: 'url', url, toolApprovals: { type: 'only', only: matching('NAME', 'refnud') } };
  const tools = [{ toolSetId: 'external_id:api', name: 'refnud' }];
  const { run } = bundle('wrong', {
    'toolSets/api.yaml': { spec: { adapter: { type: 'openapi', openapi: { type: 'url', url } } } },
    'toolSets/fine/all.yaml': {
      spec: { ...TOOL.spec, config: { type: 'bare', bare: { script: { code: 'export default () => 1', tools } } } },
    },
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
    expect.stringMatching(/all.yaml: .*tools\[0\].name: "api" has no tool called refnud. The nearest is refund/),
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
  const edited = agent(lines.replace('Rule 20.', 'Rule \u001B[2J'), 'constraints: { maxToolCalls: 4 }\n');
  write({ 'agents/writer.md': `\uFEFF${edited}`.replaceAll('\n', '\r\n'), 'toolSets/locked.yaml': set('second-hush') });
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
    spec.constraints.maxToolCalls: 5 → 4
    spec.constraints.maxSubObjectives: 2 → (default) (reset, as the file leaves it out)
    ! Guard: A limit on calls, cost or sub-agents is raised or lifted
! Guards may be loosened in 1 resource.
Plan: 0 create, 2 update, 0 delete, 0 detach
`);
  expect((await app.api.get('~/agents/writer/variations/main')).spec.constraints).toEqual({ maxToolCalls: 4 });
  write({ 'toolSets/locked.yaml': set() });
  expect(stepsOf(await run('plan'))).toEqual(NO_CHANGE);
});
