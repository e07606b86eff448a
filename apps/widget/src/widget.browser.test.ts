import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Shop } from '@cadenya/sample-shop';
import {
  API_KEY,
  callTool,
  gate,
  listen,
  objectiveAt,
  say,
  setUpLinkOf,
  signUp,
  startApp,
  startLossyProxy,
  together,
  until,
} from '@cadenya/testing';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { apiAt, setUp } from '../../../examples/shop/set-up.mjs';
import { site } from '../../../examples/shop/site.mjs';
import { violationsOn } from '../test/site.mjs';

let app, browser, upstream, shopSite, origin;

// The example's own site and set-up, with a shop that records its requests and a model that follows a script.
beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), chromium.launch({ executablePath: '/usr/bin/chromium' })]);
  const shop = new Shop();
  upstream = await app.upstream(shop.answer({ method: 'GET', target: '/openapi.json' }).body);
  upstream.answer = ({ method, path, headers, text }) =>
    shop.answer({ method, target: path, authorization: headers.authorization, body: text && JSON.parse(text) });
  const api = apiAt(app.server.url, API_KEY);
  shopSite = createServer(site({ cadenyaUrl: app.server.url, api })).listen(0, '127.0.0.1');
  await once(shopSite, 'listening');
  origin = `http://127.0.0.1:${shopSite.address().port}`;
  await setUp(api, { shopUrl: upstream.url, siteOrigin: origin, modelId: 'scripted.scripted' });
});
afterAll(() => Promise.all([browser.close(), app.stop(), shopSite.close()]));

async function signIn(customer, options) {
  const context = await browser.newContext({ viewport: { width: 560, height: 800 }, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const hosts = new Set();
  page.on('request', (request) => hosts.add(new URL(request.url()).origin));
  await page.goto(origin);
  await page.getByRole('button', { name: `Sign in as Customer ${customer}` }).click();
  await page.getByText('Ask about your orders.').waitFor();
  const send = async (text) => {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await page.keyboard.press('Enter');
  };
  const picture = (name) =>
    process.env.SCREENSHOTS &&
    page.locator('cadenya-chat').screenshot({ path: `${process.env.SCREENSHOTS}/widget-${name}.png` });
  return {
    page,
    hosts,
    send,
    picture,
    ask: (replies, prompt) => send(app.model.script(replies, prompt)),
    sees: (text) => page.getByText(text).waitFor(),
  };
}

const listOrders = [
  callTool('listOrders'),
  ({ messages }) =>
    say(
      `Yours: ${JSON.parse(messages.at(-1).content)
        .map(({ id }) => id)
        .join(', ')}`,
    ),
];

it('gives two visitors only their own orders, each fetched with their own token', async () => {
  const [one, two] = [await signIn(1), await signIn(2)];
  await one.ask(listOrders);
  await one.sees('Yours: A-1001, A-1002');
  await two.ask(listOrders);
  await two.sees('Yours: A-1003');
  expect(upstream.requestsTo('GET /orders').map(({ headers }) => headers.authorization)).toEqual([
    'Bearer shop-token-1',
    'Bearer shop-token-2',
  ]);

  await two.page.getByRole('button', { name: 'Earlier conversations' }).click();
  await two.page.getByRole('listitem').waitFor();
  expect(await two.page.getByRole('listitem').count()).toBe(1);
  await two.picture('history');
});

it('lets the visitor confirm an order, and leaves a refund to staff while messages queue', async () => {
  const { page, ask, send, sees, picture } = await signIn(1);
  await picture('empty');
  const refund = callTool('refundOrder', { orderId: 'A-1001', amountCents: 4900 });
  const placed = say('Order **A-1004** is placed. I have asked our staff about the kettle.');
  await ask(
    [callTool('placeOrder', { product: 'teapot', quantity: 2 }), { ...placed, ...refund }, say('Refunded.')],
    'Two teapots please, and refund my kettle.',
  );
  await page.getByRole('group', { name: 'Confirm: Place order' }).getByText('teapot').waitFor();
  await picture('approval');
  expect(await violationsOn(page)).toEqual([]);
  await page.getByRole('button', { name: 'Approve' }).click();

  await sees('Refund order: waiting for staff to approve');
  await send('It leaks at the handle.');
  await page.getByRole('button', { name: 'Take back' }).waitFor();
  await picture('staff');
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  expect(upstream.requestsTo('POST /orders/A-1001/refunds')).toEqual([]);

  const staff = await signUp(app.server, 'staff@example.com', setUpLinkOf(app.server));
  const [, name, value] = /^(.*?)=(.*)$/.exec(staff.headers.cookie);
  const office = await browser.newContext();
  onTestFinished(() => office.close());
  await office.addCookies([{ name, value, domain: new URL(app.server.url).hostname, path: '/' }]);
  const inbox = await office.newPage();
  await inbox.goto(`${app.server.url}/approvals`);
  await inbox.getByText(`POST ${upstream.url}/orders/A-1001/refunds`).waitFor();
  await inbox.getByRole('button', { name: 'Approve' }).click();
  await sees('Refunded.');
  expect([
    upstream.requestsTo('POST /orders').length,
    upstream.requestsTo('POST /orders/A-1001/refunds').length,
  ]).toEqual([1, 1]);
});

const order = (product) => callTool('placeOrder', { product, quantity: 1 });
const ordersSince = (start) =>
  upstream
    .requestsTo('POST /orders')
    .slice(start)
    .map(({ json }) => json.product);

async function centreOf(control) {
  await control.click({ trial: true });
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Stops the clock that the tap guard reads, so that a busy machine cannot turn quick taps into slow ones. */
async function holdTime(page) {
  const clock = await page.evaluateHandle(() => {
    const held = { at: performance.now(), real: Object.getOwnPropertyDescriptor(Event.prototype, 'timeStamp') };
    performance.now = () => held.at;
    Object.defineProperty(Event.prototype, 'timeStamp', { get: () => held.at });
    return held;
  });
  return {
    pass: (ms) => clock.evaluate((held, more) => (held.at += more), ms),
    release: () =>
      clock.evaluate(({ real }) => {
        delete performance.now;
        Object.defineProperty(Event.prototype, 'timeStamp', real);
      }),
  };
}

it.each([
  ['mouse', (page, point) => page.mouse.click(...point)],
  ['finger', (page, point) => page.touchscreen.tap(...point)],
])('lets no tap of a %s land on an Approve that has just slid under it', async (name, tap) => {
  const { page, ask, sees, picture } = await signIn(1, { hasTouch: true });
  const start = upstream.requestsTo('POST /orders').length;
  // The chat is full, so the first card slides down as the second one closes.
  await ask([together(order('teapot'), order('kettle')), say('Both are placed.')], `${name}${' and more'.repeat(60)}`);
  const approve = page.getByRole('button', { name: 'Approve' });
  await approve.nth(1).waitFor();
  const point = await centreOf(approve.last());
  const time = await holdTime(page);
  await tap(page, point);
  await until(async () => (await approve.count()) === 1 && ordersSince(start).length === 1);
  const { x, y } = await approve.boundingBox();
  for (let taps = 0; taps < 4; taps++, await time.pass(300)) await tap(page, [x + 20, y + 15]);
  await picture(`slid-${name}`);
  await time.release();
  const settled = await centreOf(approve);
  expect(ordersSince(start)).toHaveLength(1);
  expect(await page.getByRole('status').innerText()).toBe('');

  await tap(page, settled);
  await sees('Both are placed.');
  expect(ordersSince(start).toSorted()).toEqual(['kettle', 'teapot']);
});

it('ignores a tap on a card that has just appeared, and counts a double click or a held Enter once', async () => {
  const { page, ask, send, sees } = await signIn(1);
  const [start, reply] = [upstream.requestsTo('POST /orders').length, gate()];
  const time = await holdTime(page);
  await ask([order('teapot'), () => reply.opened]);
  const approve = page.getByRole('button', { name: 'Approve' });
  await approve.click({ force: true });
  await time.release();
  const point = await centreOf(approve);
  expect(ordersSince(start)).toEqual([]);
  await page.mouse.dblclick(...point);
  await sees('Place order: done');
  expect([ordersSince(start), await page.getByRole('status').innerText()]).toEqual([['teapot'], '']);

  const takeBack = page.getByRole('button', { name: 'Take back' });
  for (const [index, text] of ['One', 'Two'].entries()) {
    await send(text);
    await takeBack.nth(index).waitFor();
  }
  await centreOf(takeBack.first());
  await takeBack.first().focus();
  for (let repeats = 0; repeats < 10; repeats++, await sleep(80)) await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  expect(await page.locator('.queued').allInnerTexts()).toEqual([expect.stringContaining('Two')]);
  reply.open(say('Done.'));
});

it('shows the visitor the name, size and hash of a file that they are asked to send', async () => {
  const { document } = upstream;
  const withScan = structuredClone(document);
  const sync = (next) => ((upstream.document = next), app.api.post('~/tool_sets/orders:sync'));
  const { schema } = withScan.paths['/orders'].post.requestBody.content['application/json'];
  schema.properties.scan = { type: 'string', format: 'byte' };
  await sync(withScan);
  onTestFinished(() => sync(document));

  const { page, ask, picture } = await signIn(2);
  await ask([callTool('placeOrder', { product: 'teapot', quantity: 1, scan: { text: 'hi', filename: 'a.txt' } })]);
  expect(await page.getByText('SHA-256').innerText()).toMatch(/^"a.txt", text\/plain, 2 bytes, SHA-256 8f4343\w{58}$/);
  await picture('sent-file');
  await page.getByRole('button', { name: 'Deny' }).click();
});

it('warns the visitor before an order that may already have been placed', async () => {
  const { page, ask, sees, picture } = await signIn(1);
  const { answer } = upstream;
  onTestFinished(() => void (upstream.answer = answer));
  upstream.answer = () => ({ status: 503 });
  await ask([order('teapot'), order('teapot'), say('I left it.')]);
  await page.getByRole('button', { name: 'Approve' }).waitFor();
  expect(await page.getByText('may already have been done').count()).toBe(0);
  await page.getByRole('button', { name: 'Approve' }).click();
  await sees('may already have been done');
  await picture('repeat');
  await page.getByRole('button', { name: 'Deny' }).click();
  await sees('I left it.');
});

it('takes a tap straight after the visitor has scrolled', async () => {
  const { page, ask, sees } = await signIn(1);
  await ask([order('teapot'), say('Placed.')], 'A long story. '.repeat(80).trim());
  const approve = page.getByRole('button', { name: 'Approve' });
  const [x, y] = await centreOf(approve);
  const before = await approve.boundingBox();
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -15);
  await until(async () => (await approve.boundingBox()).y > before.y + 10);
  await page.mouse.click(x, y + 15);
  await sees('Placed.');
  expect(await page.getByRole('group').count()).toBe(0);
});

it('shows what was decided first, to a tab that had not heard', async () => {
  const { page, ask, sees, picture } = await signIn(1);
  const opened = page.waitForResponse(
    (response) => response.url().endsWith('/conversations') && response.request().method() === 'POST',
  );
  await ask([together(order('teapot'), order('kettle'))]);
  const chat = objectiveAt(app.api, (await (await opened).json()).id);
  const calls = await chat.untilEvents('toolApprovalRequested', 2);
  // A stream that gives the history so far, and then no more.
  const events = await page.evaluate(async (id) => {
    const { baseUrl, token } = await (await fetch('/chat-session', { method: 'POST' })).json();
    const answer = await fetch(`${baseUrl}/v1/conversations/${id}/events`, {
      headers: { authorization: `Bearer ${token}` },
    });
    return (await answer.json()).items;
  }, chat.id);
  const bodies = [events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')];
  await page.route('**/events:stream*', (route) => bodies.length > 0 && route.fulfill({ body: bodies.pop() }));
  await page.reload();
  for (const call of calls) await chat.deny(call);

  await page.getByRole('button', { name: 'Deny' }).first().click();
  await sees('Place order: declined');
  expect(await page.getByRole('status').innerText()).toBe('');
  await page.getByRole('button', { name: 'Approve' }).click();
  await sees('That was already declined.');
  await picture('decided');
  expect(await page.getByText('Place order: declined').count()).toBe(2);
});

it('makes one conversation and one message when every answer is lost and the visitor sends again', async () => {
  const { page, send, sees } = await signIn(2);
  const proxy = await startLossyProxy(app.server.url);
  onTestFinished(proxy.close);
  await page.locator('cadenya-chat').evaluate(async (chat, url) => {
    const { baseUrl, token } = await (await fetch(chat.sessionUrl, { method: 'POST' })).json();
    chat.getCredentials = async () => ({ token, baseUrl: url + new URL(baseUrl).pathname });
  }, proxy.url);
  await page.getByRole('button', { name: 'Send' }).click({ trial: true });
  const before = (await app.api.all('~/objectives')).length;
  const prompt = app.model.script([say('First answer.'), say('Second answer.'), say('Third answer.')]);
  for (const [text, answer] of [
    [prompt, 'First answer.'],
    ['Again', 'Second answer.'],
  ]) {
    proxy.lose(/conversations$|:continue$/, Infinity);
    await send(text);
    await sees('The chat cannot be reached.');
    proxy.lose(/^/, 0);
    await page.keyboard.press('Enter');
    await until(async () => (await page.getByRole('textbox').inputValue()) === '');
    await sees(answer);
  }
  // The same words, written anew, are a new message.
  await send('Again');
  await sees('Third answer.');
  expect(await app.api.all('~/objectives')).toHaveLength(before + 1);
  expect(await page.locator('.user').allInnerTexts()).toEqual([prompt, 'Again', 'Again']);
});

it('loses and repeats nothing when the page is reloaded in the middle of an answer', async () => {
  const { page, ask, sees } = await signIn(1);
  const answer = Array.from({ length: 40 }, (_, index) => `w${index}`).join(' ');
  await ask([say(answer, { gapMs: 60 })], 'Count.');
  await sees(/w0 w1 w2/);
  await page.reload();
  await sees(answer);
  expect((await page.getByRole('log').innerText()).split(/\s*\n\s*/).filter((line) => line !== 'Thinking')).toEqual([
    'Count.',
    answer,
  ]);
  expect(app.model.bodiesOf('Count.')).toHaveLength(1);
});

it('stops a reply, and runs a client tool in the page', async () => {
  const { page, ask, send, sees } = await signIn(2, { colorScheme: 'dark' });
  await page
    .locator('cadenya-chat')
    .evaluate((chat) => (chat.clientTools = [{ name: 'page_title', run: () => globalThis.document.title }]));
  const replies = [gate().opened, callTool('page_title')];
  await ask([say('Hello.'), () => replies.shift(), ({ messages }) => say(`This is ${messages.at(-1).content}.`)]);
  await sees('Hello.');
  await send('Think hard.');
  await until(() => replies.length === 1);
  await page.getByRole('button', { name: 'Stop' }).click();
  await page.getByRole('button', { name: 'Stop' }).waitFor({ state: 'hidden' });
  await send('Where am I?');
  await sees('This is Sample shop.');
  expect(await violationsOn(page)).toEqual([]);
});

it('keeps markup as text, and loads nothing that a model names', async () => {
  const { page, ask, sees, hosts, picture } = await signIn(1, {
    viewport: { width: 375, height: 760 },
    colorScheme: 'dark',
  });
  const stranger = await listen(() => {});
  onTestFinished(stranger.close);
  const table = '| Order | Total |\n|---|---|\n| A-1001 | 49.00 |';
  await ask(
    [
      say(
        `<img src="${stranger.url}/a"> ![chart](${stranger.url}/b) [run](javascript:alert(1))\n\n${table}\n\nThe end.`,
      ),
    ],
    '<b>Hello</b>',
  );
  await sees('The end.');
  await picture('phone');

  const log = page.getByRole('log');
  expect(await log.innerText()).toMatch(/<b>Hello<\/b>[^]*<img src=/);
  expect(await log.locator('img, b, a[href^=javascript]').count()).toBe(0);
  expect(await log.getByRole('cell').count()).toBe(2);
  expect(hosts).toEqual(new Set([origin, app.server.url]));
});

it('is refused with a revoked session, and on a foreign origin', async () => {
  const { page, send, sees, picture } = await signIn(2);
  const [{ metadata }] = (await app.api.get('~/widget_sessions?limit=1')).items;
  await app.api.post(`~/widget_sessions/${metadata.id}:revoke`);
  await send('Still there?');
  await sees('This chat session has ended.');
  await picture('ended');
  expect(await page.getByRole('textbox').inputValue()).toBe('Still there?');

  await page.goto(origin.replace('127.0.0.1', 'localhost'));
  await page.getByRole('button', { name: 'Sign in as Customer 1' }).click();
  await sees('The chat cannot be reached.');
});

it('attaches files where the widget allows it, and saves one that a reply gives', async () => {
  expect(await (await signIn(1)).page.getByRole('button', { name: 'Attach files' }).count()).toBe(0);
  const [{ metadata }] = await app.api.all('~/widgets');
  const allow = (allowAttachments) =>
    app.api.patch(`~/widgets/${metadata.id}`, { spec: { allowAttachments }, updateMask: 'spec.allowAttachments' });
  await allow(true);
  onTestFinished(() => allow(false));
  const { page, ask, send, sees, picture } = await signIn(1);
  const giveBack = ({ messages }) => say(`Here is ${/file_\w{26}/.exec(JSON.stringify(messages.at(-1)))[0]} again.`);
  await ask([say('Show me.'), giveBack]);
  await sees('Show me.');

  const pick = async (...files) => {
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('button', { name: 'Attach files' }).click();
    await (
      await chooser
    ).setFiles(files.map(([name, text]) => ({ name, mimeType: 'text/html', buffer: Buffer.from(text) })));
  };
  await pick(['huge.html', 'x'.repeat(25 * 2 ** 20 + 1)]);
  await sees('huge.html is over 25 MB.');
  await pick(['wrong.html', 'no'], ['reçu.html', '<h1>Paid</h1>']);
  await page.getByRole('button', { name: 'Remove wrong.html' }).click();
  await page.locator('button[aria-label=Send]:enabled').waitFor();
  await picture('picked');
  await send('');
  await sees('Here is reçu.html again.');
  await picture('files');
  expect(await violationsOn(page)).toEqual([]);
  expect(await page.getByText('wrong.html').count()).toBe(0);

  const saving = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download reçu.html' }).nth(1).click();
  const saved = await saving;
  expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual(['reçu.html', '<h1>Paid</h1>']);
});
