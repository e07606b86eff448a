import {
  APPROVE_WRITES,
  MODEL_KEY,
  ORDERS_API,
  callTool,
  matching,
  openApi,
  say,
  setUpLinkOf,
  signUp,
  startApp,
  startUpstream,
  together,
} from '@cadenya/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { inspect, launch, menu, signedInAs, tab, visitIn } from '../test/browser.mjs';

let app, browser, admin;
beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), launch()]);
  admin = await signUp(app.server, 'admin@example.com', setUpLinkOf(app.server));
});
afterAll(() => Promise.all([browser?.close(), app?.stop()]));

const visit = (path, person = admin, options = {}) =>
  visitIn(browser, app.server.url + path, { ...signedInAs(person, app.server.url), ...options });

it('goes from an empty workspace to a chat that calls the API with its credential', async () => {
  const security = { components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } } };
  const upstream = await startUpstream({ ...ORDERS_API, ...security, security: [{ token: [] }] });
  onTestFinished(() => upstream.close());
  await admin.post('/v1/account/workspaces', { metadata: { name: 'fresh' } });

  const page = await visit('/');
  await page.getByLabel('Workspace').selectOption({ label: 'fresh' });
  await page.getByText('Turn an API into an agent').waitFor();
  await inspect(page, 'welcome');
  await page.getByRole('main').getByRole('link', { name: 'Get started' }).click();
  await page.enter({ Name: 'Shop', URL: upstream.documentUrl });
  await page.submit('Import tools');
  await page.getByText('is not a trusted endpoint').waitFor();
  await inspect(page, 'start-refused');
  expect(upstream.documentRequests).toEqual([]);
  await page.submit(`Trust ${upstream.host}`);

  await page.getByText('offered 2 of 2 tools').waitFor();
  await page.submit('Continue');
  await page.enter({ 'Credential for token': 'shop-token' });
  await inspect(page, 'start-credential');
  await page.submit('Save credential');
  await page.submit('Continue');

  await page.getByLabel('Provider').selectOption('OpenAI-compatible server');
  await page.enter({ Name: 'Local', 'Base URL': `${app.model.url}/v1`, 'API key': MODEL_KEY });
  await inspect(page, 'start-model');
  await page.submit('Add provider');
  await page.getByLabel('Model', { exact: true }).selectOption({ label: 'scripted · Local' });
  await page.submit('Create agent');

  await page.enter({ Message: app.model.script([callTool('getOrder', { id: '7' }), say('It ships today.')]) });
  await page.submit('Send');
  await page.getByText('It ships today.').waitFor();
  expect(upstream.requestsTo('GET /orders/7')).toMatchObject([{ headers: { authorization: 'Bearer shop-token' } }]);
  await page.reload();
  await page.enter({ Message: 'Thanks' });
  await page.submit('Send');
  await page.getByText('OK', { exact: true }).waitFor();
  expect(await page.getByText('It ships today.').count()).toBe(1);
  await inspect(page, 'start-chat');
});

it('lets staff approve a refund in the inbox, which reaches the API once', async () => {
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const { id } = (await app.api.get('/v1/whoami')).defaultWorkspace;
  await app.api.patch(`~/agents/${agentId}`, { metadata: { name: 'Shop assistant' } });
  const invited = { email: 'staff@example.com', role: 'ROLE_APPROVER' };
  const { invitationUrl } = await admin.post(`/v1/account/workspaces/${id}/members`, invited);
  const [model] = (await app.api.all('~/models')).filter(({ spec }) => spec.providerModelId === 'scripted');
  await app.api.patch(`~/models/${model.metadata.id}`, {
    pricingOverride: { inputPricePerMillionTokens: 30_000, outputPricePerMillionTokens: 150_000 },
    updateMask: 'pricingOverride.inputPricePerMillionTokens,pricingOverride.outputPricePerMillionTokens',
  });
  upstream.answer = () => ({ body: { id: 'A-1042', item: 'Kettle', status: 'delivered', totalCents: 4900 } });
  const firstUserMessage = 'My kettle arrived broken. Can I get a refund for order A-1042?';
  const replies = [
    callTool('getOrder', { id: 'A-1042' }),
    callTool('refund', { order: 'A-1042' }),
    say('Done: $49.00 is on its way back to your card.', { gapMs: 20 }),
  ];
  app.model.script(replies, firstUserMessage);
  const objective = await app.start(agentId, [], { firstUserMessage });
  await objective.untilEvents('toolApprovalRequested');

  const page = await visit('/', await signUp(app.server, invited.email, invitationUrl));
  await page.getByText(`POST ${upstream.url}/refunds`).waitFor();
  await inspect(page, 'approvals');
  expect(upstream.requestsTo('POST /refunds')).toEqual([]);
  await page.getByRole('button', { name: 'Approve' }).dblclick();
  await page.getByText('Nothing is waiting').waitFor();
  await objective.untilIdle();
  expect(upstream.requestsTo('POST /refunds').map(({ json }) => json)).toEqual([{ order: 'A-1042' }]);

  const timeline = await visit(`/objectives/${objective.id}`);
  await timeline.getByRole('button', { name: /^Tool getOrder/ }).click();
  await timeline.getByText('"item": "Kettle"').waitFor();
  // Three model calls of 10 tokens in and 5 out.
  await timeline.getByRole('definition').getByText('$0.0315').waitFor();
  expect(await timeline.getByText('$0.0105').count()).toBe(3);
  await inspect(timeline, 'timeline');
  await menu(timeline, 'Overview');
  await timeline.shows('Model latency');
  await inspect(timeline, 'overview');
});

it('keeps few rows in the page for 1,200 tools from a file, and for 5,000 events', async () => {
  const operations = Array.from({ length: 1200 }, (_, n) => [`/things/${n}`, { get: { operationId: `thing${n}` } }]);
  const upstream = await app.upstream();
  const document = openApi(Object.fromEntries(operations), { servers: [{ url: upstream.url }] });
  const page = await visit('/tool-sets/new');
  const buffer = Buffer.from(JSON.stringify(document));
  await page.getByLabel('File').setInputFiles({ name: 'things.json', mimeType: 'application/json', buffer });
  await page.enter({ Name: 'Things' });
  await page.submit('Import tools');

  async function expectSmall(name, length) {
    const list = page.getByRole('region', { name, exact: true });
    for (const [top, place] of [
      [1e7, length],
      [0, 1],
    ]) {
      await list.evaluate((element, to) => element.scrollTo(0, to), top);
      await list.locator(`[aria-posinset="${place}"]`).waitFor();
      expect(await list.getByRole('listitem').count()).toBeLessThan(40);
    }
  }
  await page.getByText('1,200 of 1,200 tools').waitFor();
  await expectSmall('Tools', 1200);
  await page.enter({ 'Search tools': 'thing1199' });
  await page.getByRole('button', { name: /thing1199/ }).click();
  await page.submit('Omit');
  await page.getByText('1,199 of 1,200 tools').waitFor();

  const agentId = await app.agent({ toolSets: [await app.toolSet(upstream)] });
  const round = together(...Array.from({ length: 100 }, (_, n) => callTool('getOrder', { id: String(n) })));
  const objective = await app.start(agentId, [...Array.from({ length: 25 }, () => round), say('All read.')]);
  await page.goto(`${app.server.url}/objectives/${objective.id}`);
  await page.getByText('All read.').waitFor({ timeout: 60_000 });
  expect((await app.api.get(objective.path)).info.totalEvents).toBeGreaterThan(5000);
  await expectSmall('Timeline', 1 + 26 + 2500);
});

it('makes, changes and deletes plain resources, and shows a refusal', async () => {
  const agentId = await app.agent();
  const page = await visit('/secrets', admin, { colorScheme: 'dark' });
  const act = async (name, action) => {
    await page.submit(`Actions for ${name}`);
    await page.getByRole('menuitem', { name: action }).click();
  };
  async function create(noun, fields, choose = () => undefined) {
    await page.submit(`New ${noun}`);
    await page.enter(fields);
    await choose();
    await page.submit('Create');
  }

  await page.getByText('No secrets').waitFor();
  await create('secret', { Name: 'x'.repeat(65), Value: 'hidden' });
  await page
    .getByRole('alert')
    .getByText(/^Name: /)
    .waitFor();
  await inspect(page, 'dialog-dark');
  await page.enter({ Name: 'TOKEN' });
  await page.submit('Create');
  await act('TOKEN', 'Edit');
  await page.enter({ Name: 'RENAMED' });
  await page.submit('Save');
  await act('RENAMED', 'Delete');
  await page.submit('Delete');
  await page.getByText('No secrets').waitFor();

  await menu(page, 'Widgets');
  await create('widget', { Name: 'Helper' }, () => page.getByLabel('Agent', { exact: true }).selectOption(agentId));
  await page.getByText(`${app.server.url}/widget.js`).waitFor();
  await inspect(page, 'embed-dark');
  await page.submit('Close');

  await menu(page, 'API keys');
  await create('API key', { Name: 'backend' }, () => page.getByRole('radio', { name: 'Read only' }).check());
  const headers = { authorization: `Bearer ${await page.locator('[role=dialog] pre').textContent()}` };
  expect((await fetch(`${app.server.url}/v1/workspaces/default/agents`, { headers })).status).toBe(200);
  await page.submit('Close');

  await menu(page, 'Providers');
  await act('scripted', 'Edit');
  await page.enter({ 'API key': 'wrong' });
  await page.submit('Save');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.enter({ 'API key': MODEL_KEY });
  await page.submit('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await menu(page, 'Members');
  await create('member', { Email: 'new@example.com' });
  await page.getByText('/invitation#').waitFor();
  await page.submit('Close');

  await menu(page, 'Memory');
  await create('memory layer', { Name: 'Policies' });
  await create('note', { Name: 'Refunds', Key: 'refunds', Content: 'Within 30 days.' });
  await act('Refunds', 'Edit');
  expect(await page.getByLabel('Content').inputValue()).toBe('Within 30 days.');
  await page.submit('Close');

  await menu(page, 'Pools');
  await create('pool', { Name: 'Desk', Description: 'Answers' }, () => page.getByRole('checkbox').first().check());
  await page.getByRole('cell', { name: 'Desk', exact: true }).waitFor();

  await page.goto(`${app.server.url}/agents/${agentId}?tab=Schedules`);
  await create('schedule', { Name: 'Daily', Message: 'Report', 'Every so many minutes': '1440' });
  await act('Daily', 'Pause');
  await page.getByText('Paused').waitFor();
  await tab(page, 'Variations');
  await act('default', 'Edit');
  await page.enter({ 'Most tool calls': '5' });
  await page.getByLabel('Policies').check();
  await page.getByLabel('Let the model search').check();
  await inspect(page, 'variation-dark');
  await page.submit('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await app.api.all(`~/agents/${agentId}/variations`))[0]).toMatchObject({
    spec: { constraints: { maxToolCalls: 5 }, progressiveDiscovery: {} },
    info: { memoryLayerCount: 1, model: { name: 'scripted' } },
  });
});

it('denies a call in the playground of an agent that remembers, with a reason that the model reads', async () => {
  const spec = { enableEpisodicMemory: true };
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES, spec });
  const prompt = app.model.script([callTool('refund', { order: '1' }), say('I could not refund it.')]);
  const page = await visit(`/agents/${agentId}`);
  await page.getByText('Act as one of your users').click();
  await page.enter({ Message: prompt, 'Pinned parameters': 'customerId=42' });
  await inspect(page, 'playground');
  await page.submit('Send');
  await page.getByText('"customerId": 42').waitFor();
  await page.enter({ 'Reason for denying': 'Past 30 days' });
  await inspect(page, 'playground-approval');
  await page.submit('Deny');
  await page.getByText('I could not refund it.').waitFor();
  expect(JSON.stringify(app.model.bodiesOf(prompt).at(-1))).toContain('Past 30 days');
  expect(upstream.requests).toEqual([]);
});

it('keeps what a form does not show, and what was changed since it was loaded', async () => {
  // Every name contains the empty text, which the editor takes for an unfinished condition.
  const matcher = { type: 'contains', contains: '' };
  const toolApprovals = { type: 'only', only: { filters: [{ attribute: 'ATTRIBUTE_NAME', matcher }] } };
  const headers = { 'X-Api-Key': 'literal-key', authorization: 'Bearer old' };
  const { upstream, toolSet, agentId } = await app.agentWithApi({ adapter: { toolApprovals, headers } });
  const path = `~/tool_sets/${toolSet.metadata.id}`;
  const change = (name, value) =>
    app.api.patch(path, {
      spec: { adapter: { openapi: { [name]: value } } },
      updateMask: `spec.adapter.openapi.${name}`,
    });

  const page = await visit(`/tool-sets/${toolSet.metadata.id}?tab=Policy`);
  await page.submit('Hide a parameter');
  await change('excludeTools', matching('NAME', 'refund'));
  await page.submit('Save policy');
  await page.getByText('Saved.', { exact: true }).waitFor();
  expect((await app.api.get(path)).spec).toMatchObject({
    overlays: [{ key: 'overlay-1' }],
    adapter: { openapi: { toolApprovals, excludeTools: matching('NAME', 'refund') } },
  });

  await tab(page, 'Credentials');
  await page.getByText('Send a secret header').click();
  await change('headers', { ...headers, 'X-Later': 'kept' });
  await page.enter({ Value: 'Bearer new' });
  await page.submit('Add header');
  await page.getByText('Saved.', { exact: true }).waitFor();
  const objective = await app.start(agentId, [callTool('getOrder', { id: '1' })]);
  await objective.approve((await objective.untilEvents('toolApprovalRequested'))[0]);
  await objective.untilIdle();
  expect(upstream.requests).toMatchObject([
    { headers: { authorization: 'Bearer new', 'x-api-key': 'literal-key', 'x-later': 'kept' } },
  ]);

  const intervals = [{ every: '86400s', offset: '3600s' }, { every: '604800s' }];
  const schedules = `~/agents/${agentId}/schedules`;
  const spec = { firstUserMessage: 'Report', schedule: { timezone: 'UTC', intervals } };
  await app.api.post(schedules, { metadata: { name: 'Twice' }, spec });
  await page.goto(`${app.server.url}/agents/${agentId}?tab=Schedules`);
  await page.submit('Actions for Twice');
  await page.getByRole('menuitem', { name: 'Edit' }).click();
  await page.enter({ 'Every so many minutes': '2880' });
  await page.submit('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await app.api.all(schedules))[0].spec.schedule.intervals).toEqual(
    intervals.with(0, { every: '172800s', offset: '3600s' }),
  );
});

it('closes the stream of an objective that ends, and leads to the sign-in page once the session has', async () => {
  const objective = await app.run(await app.agent(), [say('Hello.')]);
  const page = await visit(`/objectives/${objective.id}`);
  await page.getByText('Hello.').waitFor();
  await Promise.all([
    page.waitForEvent('requestfailed', (request) => request.url().includes('events:stream')),
    app.api.post(`${objective.path}:cancel`, {}),
  ]);
  await page.getByRole('definition').getByText('Cancelled').waitFor();

  await page.context().clearCookies();
  await page.evaluate(() => globalThis.dispatchEvent(new Event('visibilitychange')));
  await page.shows('Sign in');
  expect(page.url()).toMatch(/\/w\/workspace_\w+\/sign-in$/);
});

it('loads every list, and says so when it cannot', async () => {
  const page = await visit('/');
  const lists = [
    'Objectives',
    'Agents',
    'Tool sets',
    'Providers',
    'Models',
    'Trusted endpoints',
    'Members',
    'Workspaces',
    'Audit trail',
  ];
  for (const name of lists) {
    await menu(page, name);
    await page.getByRole('region', { name }).or(page.locator('.empty')).waitFor();
    expect(await page.getByRole('alert').allTextContents()).toEqual([]);
    if (name === 'Objectives' || process.env.CONSOLE_SCREENSHOTS) await inspect(page, name);
  }
  await page.goto(`${app.server.url}/agents/agent_missing`);
  await page.shows('Not found');

  let answer;
  const held = new Promise((resolve) => (answer = resolve));
  await page.route('**/tool_sets?*', async (route) => route.fulfill(await held), { times: 1 });
  await menu(page, 'Tool sets');
  await page.getByLabel('Loading').waitFor();
  await inspect(page, 'loading', { loading: true });
  answer({ status: 403, json: { code: 7, message: 'You may not list tool sets.' } });
  await page.getByText('You may not list tool sets.').waitFor();
  await inspect(page, 'error');
  await page.submit('Try again');
  await page.getByRole('alert').waitFor({ state: 'detached' });
});
