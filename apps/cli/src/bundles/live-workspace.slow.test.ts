import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { API_KEY, ORDERS_API, cadenya, listen, scratch, startApp, until } from '@cadenya/testing';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { NO_CHANGE, TOOL, agent, bundleOn, stepsOf, variation } from '../../test/bundles.mjs';

let app;
beforeAll(async () => (app = await startApp({ CADENYA_TEMPORARY_WORKSPACES: 'on' })));
afterAll(() => app.stop());

const bundle = (key, files) => bundleOn(app, key, files);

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
  write(next());
  expect((await run('apply')).stderr).toContain('although its file no longer has the share');
  write(next('trafficPercent: 10\n'));
  await app.api.post('~/agents/seller/variations/next:promote');
  const again = await run('apply');
  expect([stepsOf(again), await traffic()]).toEqual([NO_CHANGE, '"next" gets all traffic.']);
  expect(again.stderr).toContain('seller/next stays live, although its file has it live with 10%');
});

it('writes only what no live traffic meets with draftsOnly, and refuses the rest by name', async () => {
  const made = (kind, name, more) => ({ kind, names: name.split('/'), metadata: { name }, spec: {}, ...more });
  const [set, tool] = [{ spec: { adapter: { type: 'bare', bare: {} } } }, TOOL];
  const script = { code: 'export default () => 1', tools: [{ toolSetId: 'external_id:called', name: 'called_ask' }] };
  const draft = (...assigned) => ({ spec: { ...variation(...assigned).spec, draft: true } });
  const main = [
    made('toolSets', 'used', set),
    made('toolSets.tools', 'used/all', { spec: { ...TOOL.spec, config: { type: 'bare', bare: { script } } } }),
    made('toolSets', 'called', set),
    made('toolSets.tools', 'called/ask', tool),
    made('memoryLayers', 'unheld'),
    made('agents', 'ci', { state: 'published' }),
    made('agents.variations', 'ci/v1', variation(['toolSetId', 'used'])),
    made('agents.variations', 'ci/shown', draft()),
    made('widgets', 'ci', { spec: { agentId: 'ci', variationId: 'shown' } }),
  ];
  const branch = [
    made('toolSets', 'trial', set),
    made('toolSets.tools', 'trial/ask', tool),
    made('agents.variations', 'ci/v2', variation(['toolSetId', 'trial'], ['toolSetId', 'called'])),
    made('agents', 'new', { state: 'published' }),
    made('agents.variations', 'new/main', variation()),
  ];
  const apply = (resources, draftsOnly = true) =>
    app.api.attempt('POST', '~/bundles:apply', { bundleKey: 'ci', resources, draftsOnly });
  const steps = async (resources) => (await apply(resources)).body.steps.map((one) => `${one.action} ${one.resource}`);
  const refused = async (resources) => JSON.stringify((await apply(resources)).body).match(/(?<=To ).*?(?= would)/g);
  const described = (all) => all.map((one) => ({ ...one, metadata: { name: 'edited' } }));
  expect((await apply(main, false)).status).toBe(200);

  expect(await steps([...main, ...branch])).toHaveLength(5);
  expect((await app.api.get('~/agents/new')).state).toBe('STATE_DRAFT');
  expect(await steps([...main, ...described(branch)])).toHaveLength(5);
  expect(await steps(main)).toEqual([]);
  expect(await steps([...main, ...described(branch).toSpliced(1, 1)])).toEqual(['delete tool trial/ask']);

  const edited = main.map((one) => ({ ...one, metadata: { ...one.metadata, labels: { edited: 'yes' } } }));
  expect(await refused([...edited, ...branch])).toHaveLength(main.length);
  expect(await refused(main.toSpliced(1, 1))).toEqual(['delete the tool used/all']);
  const live = made('agents.variations', 'ci/v3', { spec: { ...variation(['subAgentId', 'new']).spec, draft: false } });
  expect(await refused([...main, ...branch, live])).toEqual(['create the variation ci/v3', 'publish the agent new']);
  await app.api.post('~/agents/ci/variations/v2:promote');
  expect(await refused([...main.with(6, edited[6]), ...branch])).toContain('update the variation ci/v1');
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
  const asReader = await app.server.key({ permissions: ['agents:read', 'memory:read'] });
  const layer = { kind: 'memoryLayers', names: ['l'], metadata: { name: 'l' }, spec: {} };
  const entry = { ...layer, kind: 'memoryLayers.entries', names: ['l', 'e'], spec: { uploadId: 'notes' } };
  for (const [verb, resources] of Object.entries({ apply: [layer], plan: [layer, entry] })) {
    const { body } = await asReader.attempt('POST', `~/bundles:${verb}`, { bundleKey: 'reader', resources });
    expect(body.message).toContain('needs memory:manage');
  }
  expect(await json('apply', ...agentsOnly)).toMatchObject({ update: 1 });
  const { items } = await (await app.server.operator()).get('/v1/account/audit_events?limit=6');
  expect(items.toSpliced(1, 1).map(({ action, fields }) => [action, action.endsWith('update') ? fields : []])).toEqual([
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
  const toolsIn = (workspace, set) => operator.all(`/v1/workspaces/${workspace}/tool_sets/${set}/tools`);
  const [synced, second] = await toolsIn(home, orders);
  const edit = { metadata: { name: 'findOrder' }, spec: { description: 'Finds one' } };
  await operator.patch(`/v1/workspaces/${home}/tool_sets/${orders}/tools/${synced.metadata.id}`, edit);
  await post(`tool_sets/${orders}/tools/${second.metadata.id}:omit`);
  const desk = await make('tool_sets', 'Orders API', { spec: { adapter: { type: 'bare', bare: {} } } });
  const script = { code: 'export default () => 1\n', tools: [{ toolSetId: orders, name: 'findOrder' }] };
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

  expect(await cli('config', 'export', '-C', 'out')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('left out'),
  });
  for (const name of readdirSync(join(cwd, 'out/.cadenya'), { recursive: true }).filter((one) => one.includes('.')))
    expect(readFileSync(join(cwd, 'out/.cadenya', name), 'utf8')).not.toMatch(/hush|Private|_[0-9A-Z]{26}/);
  const adopted = stepsOf(await cli('config', 'apply', '-C', 'out'));
  expect(adopted.filter((line) => !line.startsWith('adopt '))).toEqual(NO_CHANGE);
  expect(stepsOf(await cli('config', 'plan', '-C', 'out', '--exit-code'))).toEqual(NO_CHANGE);

  expect(await cli('config', 'apply', '-C', 'out', '--workspace-id', fresh)).toMatchObject({ code: 0 });
  const whole = (workspace, body) => operator.post(`/v1/workspaces/${workspace}/bundles:export`, body);
  expect(new Set((await whole(fresh, {})).resources)).toEqual(new Set((await whole(home, {})).resources));
  expect(await toolsIn(fresh, 'orders-api')).toMatchObject([edit, { state: 'STATE_OMITTED' }]);
  expect(JSON.stringify(await whole(home, { includeSubjectData: true }))).toContain('Private Lane');

  // As after a sync that would have loosened it.
  await app.server.sql`update tools set requires_approval = true where id = ${synced.metadata.id}`;
  const { bundleKey, resources } = await whole(home, {});
  await expect(operator.post(`/v1/workspaces/${fresh}/bundles:plan`, { bundleKey, resources })).rejects.toThrow(
    'getOrder must ask for approval',
  );
});

it("holds a temporary workspace's bundle to its limits", async () => {
  const cwd = scratch();
  const cli = (...args) => cadenya(args, { cwd, env: { CADENYA_BASE_URL: app.server.url } });
  await Promise.all([cli('workspaces', 'create', '--temporary'), cli('init')]);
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
