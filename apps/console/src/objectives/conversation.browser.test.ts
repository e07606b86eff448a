import { APPROVE_WRITES, callTool, say, signUp, together } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { MARKUP, inspect, markupIn } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();

const refund = (order) => callTool('refund', { order });

it('shows an approver whole conversations and queued messages, takes a batch, and says who decided', async () => {
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const { id } = (await app.api.get('/v1/whoami')).defaultWorkspace;
  const invited = { email: 'staff@example.com', role: 'ROLE_APPROVER' };
  const { invitationUrl } = await admin.post(`/v1/account/workspaces/${id}/members`, invited);
  const staff = await signUp(app.server, invited.email, invitationUrl);
  const regretted = await app.run(agentId, [say('Which order is it?'), refund('a')]);
  await regretted.continue('Order a, please.');
  const others = [await app.start(agentId, [refund('b')]), await app.start(agentId, [refund('c')])];
  await Promise.all([regretted, ...others].map((one) => one.untilEvents('toolApprovalRequested')));
  await regretted.continue('Actually, do not refund.', { enqueue: true });

  const page = await visit('/', staff);
  await page.getByText('Actually, do not refund.').waitFor();
  await page.getByRole('button', { name: 'Whole conversation' }).first().click();
  await page.getByText('Which order is it?').waitFor();
  await page.getByLabel('Select all that have no warning').check();
  await inspect(page, 'approvals');
  expect(upstream.requests).toEqual([]);
  await page.getByRole('button', { name: 'Approve 2 selected' }).dblclick();
  await Promise.all(others.map((one) => one.untilIdle()));
  expect(upstream.requests.map(({ json }) => json.order).toSorted()).toEqual(['b', 'c']);
  await expect.poll(() => page.getByRole('article').count()).toBe(1);

  let release;
  const slow = new Promise((resolve) => (release = resolve));
  await page.route('**/queued_actions*', (route) => slow.then(() => route.continue()));
  await page.getByRole('link', { name: 'Timeline' }).click();
  await page.getByRole('region', { name: 'Timeline' }).getByText('"order": "a"').waitFor();
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  release();
  await regretted.continue('I found the parcel.', { enqueue: true });
  await page.getByRole('region', { name: 'Timeline' }).getByText('I found the parcel.').waitFor();
  await inspect(page, 'approver-timeline');
  expect(await page.getByRole('button', { name: /^(Send|Stop|Take back|Actions for)/ }).count()).toBe(0);
  await page.submit('Deny');
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Timeline');
  const { name } = (await staff.get('/v1/whoami')).profile.spec;
  await page.getByText(`Denied by ${name}`).waitFor();
  await page.goto(`${app.server.url}/objectives/${others[0].id}`);
  await page.getByText(`Approved by ${name}`).waitFor();
});

it('chats in the playground of an agent that remembers, with pins, a file, an approval and streamed Markdown', async () => {
  const spec = { enableEpisodicMemory: true };
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES, spec });
  const table = '| Order | State |\n|---|---|\n| 1 | Kept |';
  const reply = say(`I could **not** refund it.\n\n${table}\n\n${MARKUP} ${'More. '.repeat(20)}The end.`, {
    gapMs: 30,
  });
  const prompt = app.model.script([callTool('getOrder', { id: '1' }), refund('1'), reply]);
  const page = await visit(`/agents/${agentId}`);
  await page.getByText('Act as one of your users').click();
  await page.submit('Pinned parameters: add a row');
  await page.enter({ Message: prompt, 'Pinned parameters: name 1': 'customerId', 'Pinned parameters: value 1': '42' });
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'receipt.txt', mimeType: 'text/plain', buffer: Buffer.from('£49') });
  await inspect(page, 'playground');
  await page.getByLabel('Message').press('Enter');

  await page.getByText('"customerId": 42').waitFor();
  await page.getByRole('button', { name: 'Download receipt.txt' }).waitFor();
  expect(await page.getByLabel('Message').evaluate((box) => box === document.activeElement)).toBe(true);
  await page.enter({ 'Reason for denying': 'Past 30 days' });
  await inspect(page, 'playground-approval');
  await page.submit('Deny');
  await page.locator('.bubble:not(:has-text("The end.")) strong:text-is("not")').waitFor();
  await page.getByText('The end.').waitFor();
  await page.getByRole('cell', { name: 'Kept' }).waitFor();
  await inspect(page, 'playground-chat');
  expect(await markupIn(page)).toBe(0);
  expect(JSON.stringify(app.model.bodiesOf(prompt).at(-1))).toContain('Past 30 days');
  expect(upstream.requestsTo('POST /refunds')).toEqual([]);
});

it('gives the cost of each model call, and closes the stream of an objective that ends', async () => {
  const [model] = (await app.api.all('~/models')).filter(({ spec }) => spec.providerModelId === 'scripted');
  await app.api.patch(`~/models/${model.metadata.id}`, {
    pricingOverride: { inputPricePerMillionTokens: 30_000, outputPricePerMillionTokens: 150_000 },
    updateMask: 'pricingOverride.inputPricePerMillionTokens,pricingOverride.outputPricePerMillionTokens',
  });
  const { agentId, upstream } = await app.agentWithApi();
  upstream.answer = () => ({ body: { item: 'Kettle' } });
  const objective = await app.run(agentId, [callTool('getOrder', { id: '1' }), say('It **ships** today.')]);
  const page = await visit(`/objectives/${objective.id}`);
  await page.getByRole('button', { name: /^Tool getOrder/ }).click();
  await page.getByText('"item": "Kettle"').waitFor();
  await page.locator('strong', { hasText: 'ships' }).waitFor();
  // Two model calls of 10 tokens in and 5 out.
  await page.getByRole('definition').getByText('$0.0210').waitFor();
  expect(await page.getByText('$0.0105').count()).toBe(2);
  await Promise.all([
    page.waitForEvent('requestfailed', (request) => request.url().includes('events:stream')),
    app.api.post(`${objective.path}:cancel`, {}),
  ]);
  await page.getByText('Closed', { exact: true }).waitFor();
  await page.getByText('takes no more messages').waitFor();
});

it('keeps few rows in the page for 5,000 events', async () => {
  const { agentId } = await app.agentWithApi();
  const round = together(...Array.from({ length: 100 }, (_, n) => callTool('getOrder', { id: String(n) })));
  const objective = await app.start(agentId, [...Array.from({ length: 25 }, () => round), say('All read.')]);
  const page = await visit(`/objectives/${objective.id}`);
  await page.getByText('All read.').waitFor({ timeout: 60_000 });
  expect((await app.api.get(objective.path)).info.totalEvents).toBeGreaterThan(5000);
  const list = page.getByRole('region', { name: 'Timeline', exact: true });
  for (const [top, place] of [
    [1e7, 1 + 26 + 2500],
    [0, 1],
  ]) {
    await list.evaluate((element, to) => element.scrollTo(0, to), top);
    await list.locator(`[aria-posinset="${place}"]`).waitFor();
    expect(await list.getByRole('listitem').count()).toBeLessThan(40);
  }
});
