import { readFileSync } from 'node:fs';
import { callTool, gate, matching, openApi, say, startApp, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { OPEN, PHONE, launch, logged, startSite } from '../test/site.mjs';
import { TEXTS } from './texts';

let app, browser, site, upstream, toolSet;

beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), launch()]);
  const properties = { product: { type: 'string' }, deliverAt: { type: 'string' } };
  const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
  const made = await app.agentWithApi({
    document: openApi({ '/orders': { post: { operationId: 'placeOrder', requestBody } } }),
    adapter: { toolApprovals: { type: 'only', only: matching('METHOD', 'POST'), approver: 'visitor' } },
  });
  ({ upstream, toolSet } = made);
  site = await startSite(app, browser, made.agentId, { allowAttachments: true });
});
afterAll(() => Promise.all([browser.close(), app.stop(), site.close()]));

/** A headless browser's tabs are all visible. */
const setHidden = ({ page }, value) =>
  page.evaluate((hidden) => {
    Object.defineProperty(globalThis.document, 'hidden', { value: hidden, configurable: true });
    globalThis.document.dispatchEvent(new Event('visibilitychange'));
  }, value);

const holds = ({ box }, text) => until(async () => (await box.inputValue()) === text, `"${text}" in the box`);
const transcript = ({ page }) => page.getByRole('log').innerText();

it('works in seven tabs with one stream, and counts unread replies with none', async () => {
  const streams = new Set();
  const prepare = (page) => {
    page.on('request', (request) => request.url().includes(':stream') && streams.add(request));
    for (const type of ['requestfailed', 'requestfinished']) page.on(type, (request) => streams.delete(request));
  };
  const first = await site.visit({ attributes: OPEN, prepare });
  const objective = await first.ask([callTool('placeOrder', { product: 'cup' }), say('Placed.'), say('Shipped.')]);
  await first.sees('Place order?');
  const others = [];
  while (others.length < 6) {
    others.push(await first.newTab(prepare));
    await others.at(-1).sees('Place order?');
  }
  await first.press('Approve');
  await Promise.all([first, ...others].map(({ sees }) => sees('Placed.')));
  await until(() => streams.size === 1, 'one stream');

  await first.press('Close chat');
  await setHidden(first, true);
  await until(() => streams.size === 0, 'no stream');
  await objective.continue('Any news?');
  await first.button('Chat, 1 unread').waitFor();
  await setHidden(first, false);
  await until(() => streams.size === 1, 'the stream again');
  expect([first, ...others].flatMap(({ errors }) => errors)).toEqual([]);
});

it("drops a user's conversation and draft in every tab when another signs in, or nobody is", async () => {
  const old = await site.visit();
  await old.ask([callTool('placeOrder', { product: 'a private thing' })]);
  await old.sees('a private thing');
  await old.box.fill('A private draft');
  await old.signInAs('second');
  const fresh = await old.newTab();
  await old.sees('How can I help?');
  expect([await transcript(old), await old.box.inputValue()]).toEqual(['How can I help?', '']);
  await until(() => old.page.evaluate(() => !JSON.stringify(sessionStorage).includes('private')), 'no stored draft');

  await old.box.fill('Another draft');
  await fresh.page.locator('cadenya-chat').evaluate((chat) => chat.reset());
  await holds(old, '');

  await old.ask([say('For the second user.')]);
  await old.sees('For the second user.');
  await old.signInAs('');
  await setHidden(fresh, false);
  await Promise.all([old, fresh].map(({ sees }) => sees('Please sign in to chat.')));
  expect(await transcript(old)).toBe('');
});

it('loses no text or file to a link, a reload, a limit or a bad file, and sends nothing twice', async () => {
  const tab = await site.visit();
  const { page, box, ask, send, sees, button } = tab;
  await ask([say('One.'), say('Two.'), say('Three.')]);
  await sees('One.');
  const files = Object.entries({ 'empty.txt': '', 'receipt.txt': 'Paid' });
  await page
    .locator('input[type=file]')
    .setInputFiles(files.map(([name, text]) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })));
  await sees('empty.txt is empty.');
  await page.locator('button[aria-label=Send]:enabled').waitFor();
  await send('x'.repeat(32_001));
  await sees('at most 32,000 characters');
  expect(await box.inputValue()).toHaveLength(32_001);

  await box.fill('My receipt');
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.waitForURL('**/next');
  await holds(tab, 'My receipt');
  await button('Remove receipt.txt').waitFor();

  const arrived = gate();
  await page.route('**/*:continue', (route) => route.fetch().then(arrived.open), { times: 1 });
  await box.press('Enter');
  await arrived.opened;
  await page.reload();
  await holds(tab, 'My receipt');
  await box.press('Enter');
  await send('Thanks');
  await sees('Three.');
  expect((await page.locator('.user').allInnerTexts()).slice(1)).toEqual(['My receipt', 'Thanks']);
  expect(await button('Download receipt.txt').count()).toBe(1);
});

it('explains a queue and an empty reply, and keeps details, numbers and footnotes readable on a phone', async () => {
  const { page, ask, send, sees, press, inspect } = await site.visit({
    ...PHONE,
    attributes: OPEN,
    timezoneId: 'Europe/Berlin',
  });
  const order = callTool('placeOrder', { product: 'teapot', deliverAt: '2027-02-01T10:00:00Z' });
  const answer = 'اتصل على +44 20 7946 0000 اليوم[^1]\n\n[^1]: Weekdays';
  // An empty reply is left out of the history, so the script stays at its step.
  const replies = [say(''), say(answer)];
  await ask([order, () => replies.shift()], 'A teapot');
  await sees(/Feb 1, 2027, 11:00\sAM GMT\+1/);
  await send('Hello?');
  await sees('Answer the request above first.');
  await inspect('queued');
  await press('Approve');
  await sees('The assistant gave no answer.');
  await inspect('no-answer');
  await press('Ask again');
  await sees('Weekdays');

  await page.reload();
  await sees('Weekdays');
  const log = page.getByRole('log');
  expect(await log.evaluate((element) => getComputedStyle(element).outlineStyle)).toBe('none');
  expect([await log.getByRole('link').count(), await log.locator('sup').allInnerTexts()]).toEqual([0, ['1', '1']]);
  expect(await log.locator('bdi[dir=ltr]').innerText()).toBe('+44 20 7946 0000');
  await page.getByRole('button', { name: 'Place order: done' }).click();
  await sees('2027-02-01T10:00:00Z');
  await inspect('details');
});

it("tells the developer of a missing secret and a missing session-url, and no error's text", async () => {
  await app.api.patch(`~/tool_sets/${toolSet.metadata.id}`, {
    spec: {
      perUserSecrets: ['SHOP_TOKEN'],
      adapter: { openapi: { headers: { 'x-token': '{{ secrets.SHOP_TOKEN }}' } } },
    },
    updateMask: 'spec.perUserSecrets,spec.adapter.openapi.headers',
  });
  const { page, ask, sees, press, errors } = await site.visit();
  await ask([callTool('placeOrder', { product: 'jug' }), say('Sorry.')]);
  await press('Approve');
  await logged(errors, 'A call of placeOrder failed with SECRET_MISSING');
  expect(errors.join()).not.toContain('SHOP_TOKEN');
  expect(upstream.requests.map(({ json }) => json?.product)).not.toContain('jug');

  await page.locator('cadenya-chat').evaluate((chat) => chat.removeAttribute('session-url'));
  await sees('The chat could not be started.');
  await logged(errors, 'neither a session-url attribute nor a getCredentials');
});

it('has every key of its texts in the manual', () => {
  const manual = readFileSync(new URL('../../../docs/widget.md', import.meta.url), 'utf8');
  expect(Object.keys(TEXTS).filter((key) => !new RegExp(`\`${key}[\`{]`).test(manual))).toEqual([]);
});
