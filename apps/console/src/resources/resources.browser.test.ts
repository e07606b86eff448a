import { runInNewContext } from 'node:vm';
import { MODEL_KEY, callTool, openApi, say, until } from '@cadenya/testing';
import { expect, it, vi } from 'vitest';
import { act, inspect, menu, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();

const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

async function create(page, noun, fields, choose = () => undefined) {
  await page.submit(`New ${noun}`);
  await page.enter(fields);
  await choose();
  await page.submit('Create');
}

async function agentCalled(name, options) {
  const agentId = await app.agent(options);
  await app.api.patch(`~/agents/${agentId}`, { metadata: { name } });
  return agentId;
}

it('makes, changes and deletes plain resources, and shows a refusal in the words of the form', async () => {
  const agentId = await app.agent();
  const page = await visit('/memory', admin, { colorScheme: 'dark' });
  await page.getByText('No memory layers').waitFor();
  await inspect(page, 'memory-empty');
  await create(page, 'memory layer', { Name: 'x'.repeat(65) });
  await page.getByRole('alert').getByText('Name: must have at most 64 characters').waitFor();
  await inspect(page, 'dialog');
  await page.enter({ Name: 'Policies' });
  await page.submit('Create');
  await create(page, 'note', { Name: 'Refunds', Key: 'refunds', Content: 'Within 30 days.' });
  await act(page, 'Refunds', 'Edit');
  expect(await page.getByLabel('Content').inputValue()).toBe('Within 30 days.');
  await page.enter({ Name: 'Returns' });
  await page.submit('Save');
  await act(page, 'Returns', 'Delete');
  await page.submit('Delete');
  await page.getByText('No notes').waitFor();

  await menu(page, 'Providers');
  await act(page, 'scripted', 'Edit');
  await page.enter({ 'API key': 'wrong' });
  await page.submit('Save');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.enter({ 'API key': MODEL_KEY });
  await page.submit('Save');
  await closed(page);

  await page.goto(`${app.server.url}/agents/${agentId}?tab=Variations`);
  await act(page, 'default', 'Edit');
  await page.enter({ 'Most tool calls': '5' });
  await page.getByLabel('Policies').check();
  await page.getByLabel('Let the model search').check();
  await inspect(page, 'variation');
  await page.submit('Save');
  await closed(page);
  expect((await app.api.all(`~/agents/${agentId}/variations`))[0]).toMatchObject({
    spec: { constraints: { maxToolCalls: 5 }, progressiveDiscovery: {} },
    info: { memoryLayerCount: 1, model: { name: 'scripted' } },
  });

  await tab(page, 'Settings');
  await page.enter({ Description: 'Unsaved' });
  await page.getByRole('tab', { name: 'Variations' }).click();
  await page.submit('Keep editing');
  expect(await page.getByLabel('Description').inputValue()).toBe('Unsaved');
  await menu(page, 'Pools');
  await page.submit('Discard');
  await page.shows('Pools');
});

it('shows what depends on an agent, archives it by keyboard, and brings it back', async () => {
  const agentId = await agentCalled('Support');
  await app.api.post('~/widgets', { metadata: { name: 'Site chat' }, spec: { agentId } });
  const page = await visit('/pools');
  await create(page, 'pool', { Name: 'Desk', Description: 'Answers' }, () => page.getByLabel('Support').check());
  await act(page, 'Desk', 'Activate');
  await page.getByText('Active', { exact: true }).waitFor();

  await menu(page, 'Agents');
  await act(page, 'Support', 'Delete');
  await page.getByText('must be changed first').waitFor();
  expect(await page.getByRole('button', { name: 'Delete' }).isDisabled()).toBe(true);
  await page.keyboard.press('Escape');
  await closed(page);
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  async function pressUntil(key, name) {
    for (let presses = 0; presses < 8 && (await focused()) !== name; presses++) await page.keyboard.press(key);
    expect(await focused()).toBe(name);
    await page.keyboard.press('Enter');
  }
  await expect.poll(focused).toBe('Actions for Support');
  await page.keyboard.press('Enter');
  await page.getByRole('menu').waitFor();
  await pressUntil('ArrowDown', 'Archive');
  await page.getByRole('listitem').getByText('Desk').waitFor();
  expect(await page.getByRole('dialog').getByRole('listitem').allTextContents()).toEqual([
    'Site chat, a widget that it answers in',
    'Desk, a pool that it is a member of',
  ]);
  await inspect(page, 'archive');
  await pressUntil('Tab', 'Archive');
  await page.getByRole('link', { name: 'Support' }).waitFor({ state: 'detached' });

  await menu(page, 'Overview');
  await page.getByRole('link', { name: /Desk None of its members is published/ }).waitFor();
  await inspect(page, 'overview-troubles');
  await page.getByRole('link', { name: /Site chat Its agent is not published/ }).click();
  await page.reload();
  await page.getByText('Not working').waitFor();
  await inspect(page, 'widgets');

  await menu(page, 'Agents');
  await page.getByText('Archived', { exact: true }).click();
  await page.reload();
  await act(page, 'Support', 'Restore');
  await page.getByText('No archived agents').waitFor();
  expect((await app.api.get(`~/agents/${agentId}`)).state).toBe('STATE_DRAFT');
});

it('sets a schedule in a form, says why it does not work, and runs it now', async () => {
  const agentId = await agentCalled('Reporter');
  await app.api.post(`~/agents/${agentId}:unpublish`);
  const schedules = `~/agents/${agentId}/schedules`;
  const page = await visit(`/agents/${agentId}?tab=Schedules`, admin, { timezoneId: 'Europe/Berlin' });
  const message = app.model.script([say('Nine orders.')], 'Report on yesterday');
  await create(page, 'schedule', { Name: 'Morning', Message: message, Time: '08:30' }, async () => {
    for (const day of ['Sat', 'Sun']) await page.getByText(day, { exact: true }).click();
    await inspect(page, 'schedule-form');
  });
  await page.getByText('Monday to Friday at 08:30 (Europe/Berlin)').waitFor();
  await page.getByText('every firing is dropped').waitFor();
  await inspect(page, 'schedule-broken');

  await app.api.post(`~/agents/${agentId}:publish`);
  await page.getByText('Active', { exact: true }).waitFor();
  await page.submit('Run now');
  await page.getByRole('dialog').getByRole('button', { name: 'Run now' }).dblclick();
  await page.getByRole('link', { name: message }).waitFor();
  await inspect(page, 'schedule');
  expect(await app.api.all(schedules)).toMatchObject([{ info: { totalFires: 1 } }]);

  const intervals = [{ every: '86400s', offset: '3600s' }, { every: '604800s' }];
  const calendars = [{ month: [{ start: 2 }], dayOfMonth: [{ start: 29 }] }];
  const spec = { firstUserMessage: 'Report', schedule: { timezone: 'UTC', intervals, calendars } };
  await app.api.post(schedules, { metadata: { name: 'Mixed' }, spec });
  await page.getByRole('main').getByRole('link', { name: 'Reporter' }).first().click();
  await act(page, 'Mixed', 'Edit');
  await page.getByRole('group', { name: 'Rule 2' }).getByLabel('Every').fill('2');
  await page.submit('Save');
  await closed(page);
  await inspect(page, 'schedules');
  expect((await app.api.all(schedules)).find(({ metadata }) => metadata.name === 'Mixed').spec.schedule).toEqual({
    ...spec.schedule,
    intervals: intervals.with(0, { every: '172800s', offset: '3600s' }),
  });
});

it("makes one widget of a double click, whose snippet runs as pasted and carries the visitor's token", async () => {
  const upstream = await app.upstream();
  const headers = {
    authorization: 'Bearer {{ secrets.SHOP_TOKEN }}',
    'x-customer': '{{ pinnedParameters.customer_id }}',
  };
  const toolSet = await app.toolSet(upstream, { headers }, { perUserSecrets: ['SHOP_TOKEN'] });
  const agentId = await agentCalled('Shop', { toolSets: [toolSet] });
  const page = await visit('/widgets');
  await page.submit('New widget');
  await page.enter({ Name: 'Helper', 'Sites that may show it': 'https://shop.example.com\nshop' });
  await page.getByLabel('Agent', { exact: true }).selectOption(agentId);
  await page.submit('Create');
  await page
    .getByRole('alert')
    .getByText(/^Sites that may show it, line 2: /)
    .waitFor();
  await page.enter({ 'Sites that may show it': 'https://shop.example.com/' });
  await page.locator('form').evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
  await page.getByText(`${app.server.url}/widget.js`).waitFor();
  const snippet = await page.getByText('/widget_sessions').textContent();
  await inspect(page, 'embed');
  expect(await app.api.all(`~/widgets?agentId=${agentId}`)).toHaveLength(1);

  const { token } = await app.server.key({
    permissions: ['widget_sessions:manage', 'objectives:manage'],
  });
  const backend = { post: vi.fn() };
  runInNewContext(snippet, { app: backend, fetch, process: { env: { CADENYA_API_KEY: token } } });
  const sessionOf = (user) =>
    new Promise(
      (resolve, reject) => void backend.post.mock.calls[0][1]({ user }, { json: resolve, sendStatus: resolve }, reject),
    );
  for (const id of [7, 'a@example.com', 'auth0|123']) {
    const credentials = await sessionOf({ id, customerId: 42, shopToken: `token-${id}` });
    await fetch(`${credentials.baseUrl}/v1/conversations`, {
      method: 'POST',
      headers: { authorization: `Bearer ${credentials.token}`, origin: 'https://shop.example.com' },
      body: JSON.stringify({ message: app.model.script([callTool('getOrder', { id: '1' }), say('Found.')]) }),
    });
    const call = await until(() => upstream.requests.find((one) => one.headers.authorization === `Bearer token-${id}`));
    expect(call.headers['x-customer']).toBe('42');
  }
  expect(await sessionOf(undefined)).toBe(401);
  await expect(sessionOf({ id: 8, shopToken: 'token' })).rejects.toThrow('undefined');
  await expect(sessionOf({ id: 8, customerId: 42 })).rejects.toThrow('is required');
});

it('moves agents to another model, tests it, and sets and clears the embedding model', async () => {
  const agentId = await app.agent({ variation: { modelConfig: { modelId: 'scripted.gpt-4-1' } } });
  const page = await visit('/models');
  await act(page, 'gpt-4.1', 'Disable');
  await page.getByText('must be changed first').waitFor();
  await page.submit('Cancel');
  await act(page, 'gpt-4.1', 'Move its agents');
  await page.getByLabel('To the model').selectOption({ label: 'scripted · scripted' });
  await page.submit('Move its agents');
  await closed(page);
  expect(await app.api.all(`~/agents/${agentId}/variations`)).toMatchObject([
    { info: { model: { name: 'scripted' } } },
  ]);
  await act(page, 'scripted', 'Test');
  await page.submit('Test');
  await page.getByText('Parallel calls:').waitFor();
  await inspect(page, 'model-test');
  await page.submit('Close');

  const embedder = await app.upstream();
  embedder.answer = (request) => {
    const texts = request.path === '/embeddings' ? request.json.input : [];
    return { body: { data: texts.map((_, index) => ({ index, embedding: [1, 0] })) } };
  };
  await app.addKey('embedder', {
    provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
    config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: embedder.url } },
  });
  const specOf = async () => (await admin.get('/v1/account/workspaces')).items[0].spec;
  await menu(page, 'Workspaces');
  await act(page, 'default', 'Set its models');
  await page.getByLabel('Provider of embeddings').selectOption({ label: 'embedder' });
  await page.enter({ 'Embedding model': 'small' });
  await page.submit('Save');
  await closed(page);
  expect((await specOf()).embeddingModel).toMatchObject({ model: 'small' });
  await act(page, 'default', 'Set its models');
  await page.getByLabel('Provider of embeddings').selectOption('');
  await page.submit('Save');
  await closed(page);
  expect((await specOf()).embeddingModel).toBeUndefined();
});

it('keeps few rows in the page for 1,200 tools from a file', async () => {
  const operations = Array.from({ length: 1200 }, (_, n) => [`/things/${n}`, { get: { operationId: `thing${n}` } }]);
  const document = openApi(Object.fromEntries(operations), { servers: [{ url: (await app.upstream()).url }] });
  const page = await visit('/tool-sets/new');
  const buffer = Buffer.from(JSON.stringify(document));
  await page.getByLabel('File').setInputFiles({ name: 'things.json', mimeType: 'application/json', buffer });
  await page.enter({ Name: 'Things' });
  await page.submit('Import tools');
  await page.getByText('1,200 of 1,200 tools').waitFor();
  const list = page.getByRole('region', { name: 'Tools', exact: true });
  await list.evaluate((element) => element.scrollTo(0, 1e7));
  await list.locator('[aria-posinset="1200"]').waitFor();
  expect(await list.getByRole('listitem').count()).toBeLessThan(40);
  await page.enter({ 'Search tools': 'thing1199' });
  await page.getByRole('button', { name: /thing1199/ }).click();
  await page.submit('Omit');
  await page.getByText('1,199 of 1,200 tools').waitFor();
});
