import { request } from 'node:http';
import { callTool, fail, gate, listen, matching, openApi, say, startApp, together, until } from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { OPEN, PHONE, launch, logged, startSite } from '../test/site.mjs';

let app, browser, site, upstream;

beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), launch()]);
  const properties = { product: { type: 'string' }, lines: { type: 'array' }, shipTo: { type: 'object' } };
  const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
  const made = await app.agentWithApi({
    document: openApi({ '/orders': { post: { operationId: 'placeOrder', requestBody } } }),
    adapter: { toolApprovals: { type: 'only', only: matching('METHOD', 'POST'), approver: 'visitor' } },
  });
  ({ upstream } = made);
  site = await startSite(app, browser, made.agentId, { allowAttachments: true });
});
afterAll(() => Promise.all([browser.close(), app.stop(), site.close()]));

const BRAND = { logo: '/logo.svg', subheading: 'Answers at once', starters: ['Where is my order?', 'I want a refund'] };
const WORDS = Array.from({ length: 400 }, (_, index) => `w${index}`).join(' ');
const sessionsOf = (user) => app.api.all(`~/widget_sessions?tenantId=shop&subjectId=${user}&sortOrder=asc`);

describe('loading', () => {
  it('serves a script under 40 KB, and a panel that can be cached and outlasts an upgrade', async () => {
    const script = await (await fetch(`${app.server.url}/widget.js`)).text();
    expect(Buffer.byteLength(script)).toBeLessThan(40_000);
    const get = (path) => fetch(`${app.server.url}/${path}`);
    const [current, former] = [await get(/widget\/panel-[\w-]+\.js/.exec(script)[0]), await get('widget/panel-old.js')];
    expect([current, former].map(({ headers }) => headers.get('cache-control'))).toEqual([
      'public, max-age=31536000, immutable',
      'no-store',
    ]);
    expect(await former.text()).toBe(await current.text());
    expect((await get('widget/..%2Fcadenya.js')).status).toBe(404);
  });

  it('loads nothing for a closed launcher, recovers from a failed load, and stays open from page to page', async () => {
    const requests = [];
    const prepare = (page) => page.on('request', (request) => requests.push(new URL(request.url()).pathname));
    const { page, press, sees, errors, focused, inspect, button } = await site.visit({
      attributes: { launcher: '', ...BRAND },
      prepare,
    });
    await button('Chat').waitFor();
    expect(requests).toEqual(['/', '/widget.js']);

    await page.route('**/widget/panel-*', (route) => route.abort());
    await press('Chat');
    await sees('The chat could not be loaded.');
    await logged(errors, 'let /widget/ through');
    await page.unrouteAll();
    errors.length = 0;
    await press('Try again');
    await sees('How can I help?');
    expect(await focused()).toBe('Message');
    await inspect('home');

    app.model.script([say('It ships today.')], 'Where is my order?');
    await press('Where is my order?');
    await sees('It ships today.');
    await page.getByRole('link', { name: 'Next page' }).evaluate((link) => link.click());
    await page.waitForURL('**/next');
    await sees('It ships today.');
    expect(await focused()).toBe(null);
    await page.getByRole('textbox').press('Escape');
    expect(await focused()).toBe('Chat');
    await page.reload();
    expect(await button('Chat').getAttribute('aria-expanded')).toBe('false');
    expect(errors).toEqual([]);
  });

  it('works as a module under a path prefix, beside another widget.js, with properties that were set before it came', async () => {
    const { credentials } = await site.mint('early');
    const proxy = await listen(({ path }, response) => {
      if (path.startsWith('/other/')) return response.writeHead(404).end();
      if (path.startsWith('/chat/'))
        return request(app.server.url + path.slice('/chat'.length), (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ).end();
      return response.setHeader('content-type', 'text/html').end(`<cadenya-chat launcher></cadenya-chat>
        <script>Object.assign(document.querySelector('cadenya-chat'),
          { open: true, starters: ['Hi'], getCredentials: async () => (${JSON.stringify(credentials)}) })</script>
        <script src="/other/widget.js"></script><script type="module" src="/chat/widget.js"></script>`);
    });
    await site.allow([site.url, proxy.url]);
    const page = await browser.newPage();
    onTestFinished(() => Promise.all([page.close(), proxy.close()]));
    await page.goto(proxy.url);
    expect(await page.locator('[part=starter]').innerText()).toBe('Hi');
  });

  it('counts what arrives while it is closed, on the next page too', async () => {
    const { page, ask, press, sees, button, inspect } = await site.visit({ attributes: { launcher: '' } });
    const reply = gate();
    await press('Chat');
    await ask([() => reply.opened]);
    await button('Stop').waitFor();
    await press('Close chat');
    await page.goto(`${site.url}/next`);
    reply.open(say('Here it is.'));
    await button('Chat, 1 unread').waitFor();
    await inspect('unread');
    await press('Chat, 1 unread');
    await sees('Here it is.');
    await press('Close chat');
    expect(await page.locator('[part=badge]').isVisible()).toBe(false);
  });
});

describe('a reply', () => {
  it('streams though the stream opens late, and stays when it is stopped or the page reloaded', async () => {
    const { page, ask, press, sees, inspect } = await site.visit({ attributes: OPEN });
    const stream = gate();
    await page.route('**/events:stream*', (route) => stream.opened.then(() => route.continue()));
    await ask([say(WORDS, { gapMs: 100 })], 'Count to 400.');
    await until(() => app.model.bodiesOf('Count to 400.').length > 0);
    await sees('Count to 400.');
    stream.open();
    await sees(/^w0 w1 w2 w3/);
    await page.reload();
    await sees(/^w0 w1 w2 w3/);
    await inspect('streaming');

    const read = await page.locator('.assistant').innerText();
    await press('Stop');
    await sees('Stopped');
    expect(await page.locator('.assistant').innerText()).toContain(read);
    await page.reload();
    await sees('Stopped');
    expect(await page.locator('.assistant').innerText()).toContain(read);
  });

  it('holds still for a visitor who has scrolled up, as it grows and when it is whole', async () => {
    const { page, ask, sees, button } = await site.visit();
    const paragraphs = Array.from({ length: 60 }, (_, index) => `Part${index}:${'-'.repeat(60)}`);
    await ask([say(paragraphs.join('\n\n'), { gapMs: 30 })]);
    await sees('Part15:');
    // In one step, since a paragraph's element is replaced as the reply grows.
    const topOfPart = (scrolls) =>
      page.getByRole('log').evaluate((log, toIt) => {
        const part = [...log.querySelectorAll('p')].find(({ textContent }) => textContent.startsWith('Part5:'));
        if (toIt) part.scrollIntoView({ block: 'center' });
        return part.getBoundingClientRect().top;
      }, scrolls);
    const before = await topOfPart(true);
    await button('Copy').waitFor();
    expect(Math.abs((await topOfPart(false)) - before)).toBeLessThan(20);
  });

  it('can be retried, copied and rated once', async () => {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const { page, ask, press, sees, errors, button, inspect, focused } = await site.visit({
      attributes: OPEN,
      permissions,
      colorScheme: 'dark',
    });
    const replies = [fail(401, 'A secret cause'), say('It is **ready**.')];
    const objective = await ask([() => replies.shift()], 'Is it ready?');
    await sees('The assistant could not answer.');
    await logged(errors, `model_call_failed. Open the objective ${objective.id}`);
    await inspect('failed');
    await press('Retry');
    await sees('It is ready.');
    expect((await page.getByRole('log').innerText()).split(/\n+/).filter(Boolean).slice(0, 2)).toEqual([
      'Is it ready?',
      'It is ready.',
    ]);
    expect([await focused(), errors.join()]).toEqual(['Message', expect.not.stringContaining('secret')]);

    await press('Copy');
    await button('Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('It is **ready**.');
    await press('Good reply');
    await press('Bad reply');
    await page.getByLabel('What went wrong?').fill('It is not.');
    await inspect('rating');
    await press('Submit');
    await sees('Thank you');
    const ratings = async () => (await app.api.all(`${objective.path}/feedback`)).map(({ data }) => data);
    await until(async () => (await ratings())[0]?.comment);
    expect(await ratings()).toEqual([{ score: -1, comment: 'It is not.' }]);
    await page.reload();
    expect(await button('Bad reply').getAttribute('aria-pressed')).toBe('true');
  });

  it('shows Markdown on a phone, whose panel keeps the focus', async () => {
    const { page, ask, sees, focused, inspect } = await site.visit({ ...PHONE, attributes: { ...OPEN, ...BRAND } });
    const row = '| A-1001 | Cast iron kettle with a bamboo handle | 2 January 2027 | Delivered | 49.00 |';
    const table = `| Order | Product | Placed | Status | Total |\n|---|---|---|---|--:|\n${row}`;
    const links = '[Orders](/orders?a=1&amp;b=2), [call us](tel:+15550100) or [read on](https://example.com/).';
    const text = `## Caf&eacute; &#8364;5 &amp;lt; &notes;\n\n- [x] Paid\n- [ ] Sent\n\n${table}\n\n${links} \`&amp;\``;
    await ask([say(text)], 'Show my order');
    await page.getByRole('button', { name: 'Copy' }).waitFor();
    await inspect('markdown');
    const log = page.getByRole('log');
    expect([await log.getByRole('heading').innerText(), await log.locator('code').innerText()]).toEqual([
      'Café €5 &lt; &notes;',
      '&amp;',
    ]);
    expect(await log.getByRole('checkbox').evaluateAll((all) => all.map(({ checked }) => checked))).toEqual([
      true,
      false,
    ]);
    expect(await log.getByRole('link').evaluateAll((all) => all.map(({ href, target }) => [href, target]))).toEqual([
      [`${site.url}/orders?a=1&b=2`, ''],
      ['tel:+15550100', ''],
      ['https://example.com/', '_blank'],
    ]);
    const overflows = (locator) => locator.evaluate(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
    expect([await overflows(log.locator('.table')), await overflows(log)]).toEqual([true, false]);

    for (const key of ['Tab', 'Shift+Tab'])
      for (let presses = 0; presses < 15; presses++) {
        await page.keyboard.press(key);
        expect([null, 'Chat']).not.toContain(await focused());
      }
    await log.getByRole('link', { name: 'Orders' }).click();
    await page.waitForURL('**/orders?*');
    await sees('/orders');
  });
});

describe('confirmations', () => {
  it('spell out nested arguments, keep the focus, and can be decided together', async () => {
    const { page, ask, press, sees, focused, inspect, button } = await site.visit({ attributes: OPEN });
    const lines = [
      { product: 'Teapot', quantity: 2, giftWrap: true },
      { product: 'Sencha', tags: [] },
    ];
    const nested = callTool('placeOrder', { lines, shipTo: { city: 'Leeds', postCode: 'LS1 4AP' } });
    const order = (product) => callTool('placeOrder', { product });
    await ask([nested, together(order('cup'), order('mug'), order('jug')), say('All placed.')], 'Order these');
    const card = page.getByRole('group');
    expect((await card.innerText()).replaceAll(/\s+/g, ' ')).toBe(
      'Place order? Lines Product Teapot Quantity 2 Gift wrap Yes Product Sencha Tags None ' +
        'Ship to City Leeds Post code LS1 4AP Approve Deny',
    );
    const byKeyboard = async (control) => (await control.click({ trial: true }), control.press('Enter'));
    await button('Approve').click({ trial: true });
    await inspect('nested');
    await byKeyboard(button('Approve'));
    await sees('3 requests wait for you');
    expect(await focused()).toBe('Message');
    await byKeyboard(button('Deny').first());
    await sees('2 requests wait for you');
    expect(await focused()).toBe('Confirm: Place order');
    await button('Yes to all').click({ trial: true });
    await inspect('together');
    await press('Yes to all');
    await sees('All placed.');
    expect(upstream.requests.flatMap(({ json }) => json.product ?? []).toSorted()).toEqual(['jug', 'mug']);
  });

  it('are in the language and the direction of the site', async () => {
    const texts = {
      greeting: 'كيف أساعدك؟',
      placeholder: 'اكتب رسالة',
      question: '{name}؟',
      approve: 'موافقة',
      deny: 'رفض',
      stop: 'إيقاف',
    };
    const labels = { placeOrder: 'تأكيد الطلب', product: 'المنتج' };
    const attributes = { ...OPEN, lang: 'ar', heading: 'متجر الشاي', texts, labels };
    const { page, ask, sees, button, inspect } = await site.visit({ attributes });
    await sees(texts.greeting);
    await ask([together(say('حسنًا، سأطلبه الآن.'), callTool('placeOrder', { product: 'إبريق' }))], 'أريد إبريقًا');
    await sees('تأكيد الطلب؟');
    await button('موافقة').click({ trial: true });
    await inspect('arabic');
    const leftOf = async (selector) => (await page.locator(selector).boundingBox()).x;
    expect(await leftOf('[part=launcher]')).toBe(20);
    expect(await leftOf('.user')).toBeLessThan(await leftOf('.assistant'));
    expect(await page.locator('.user').getAttribute('title')).toContain('اليوم');
  });
});

describe('coming back', () => {
  it('pages through history, and leaves it and scrolls to a message that is sent', async () => {
    const { credentials } = await site.mint('regular');
    const headers = { authorization: `Bearer ${credentials.token}`, origin: site.url };
    const start = (message) =>
      fetch(`${credentials.baseUrl}/v1/conversations`, { method: 'POST', headers, body: JSON.stringify({ message }) });
    const { id } = await (await start(app.model.script([say(`${WORDS}.`), say('And more.')], 'The first'))).json();
    await until(async () => (await app.api.get(`~/objectives/${id}`)).state.endsWith('WAITING'));
    await Promise.all(Array.from({ length: 51 }, (_, index) => start(`Question ${index}`)));

    const { page, press, send, sees, inspect } = await site.visit({
      user: 'regular',
      attributes: { ...OPEN, ...BRAND },
    });
    await sees('Continue your conversation');
    await inspect('returning');
    await press('Earlier conversations');
    await inspect('history');
    await page.getByRole('listitem').last().scrollIntoViewIfNeeded();
    await page.getByRole('button', { name: 'The first' }).click();
    await sees('w399.');
    const log = page.getByRole('log');
    await log.evaluate((element) => (element.scrollTop = -element.scrollHeight));
    await page.getByRole('button', { name: 'Go to the latest' }).waitFor();
    await send('Go on');
    await sees('And more.');
    expect(await log.evaluate(({ scrollTop }) => scrollTop)).toBe(0);
    await press('Earlier conversations');
    await until(async () => (await page.getByRole('listitem').count()) === 50);
    await send('From the list');
    await log.getByText('From the list').first().waitFor();
  });

  it("goes on the next day, runs a client tool in one tab, and never shows another user's conversation", async () => {
    const first = await site.visit();
    const withTool = ({ page }) =>
      page.locator('cadenya-chat').evaluate((chat) => {
        chat.clientTools = [{ name: 'count', run: () => (localStorage.runs = Number(localStorage.runs ?? 0) + 1) }];
      });
    await withTool(first);
    const objective = await first.ask([say('My secret answer.'), callTool('count'), say('Counted.')]);
    await objective.untilIdle();
    const second = await first.newTab((page) => page.clock.setSystemTime(Date.now() + 86_400_000));
    await second.sees('Yesterday');
    await second.sees('My secret answer.');
    await withTool(second);
    await second.send('Count');
    await Promise.all([first.sees('Counted.'), second.sees('Counted.')]);
    expect(await first.page.evaluate(() => localStorage.runs)).toBe('1');

    await first.signInAs('someone-else');
    await first.box.fill('My secret question');
    await first.page.locator('cadenya-chat').evaluate((chat) => chat.reset());
    await second.page.reload();
    for (const { page, sees, box } of [first, second]) {
      await sees('How can I help?');
      expect([await page.getByRole('log').innerText(), await box.inputValue()]).toEqual(['How can I help?', '']);
    }
  });

  it('does not run a client tool again on another device, when the replay stalls before its result', async () => {
    const withTool = (page) =>
      page.addInitScript(() => {
        const run = () => (localStorage.runs = Number(localStorage.runs ?? 0) + 1);
        globalThis.addEventListener('DOMContentLoaded', () => {
          globalThis.document.querySelector('cadenya-chat').clientTools = [{ name: 'count', run }];
        });
      });
    const { user, ask, sees } = await site.visit({ prepare: withTool });
    await ask([callTool('count'), say('Counted.')], 'Count once');
    await sees('Counted.');

    const other = await site.visit({ user, prepare: withTool });
    const stall = async (route) => {
      const [request, url] = [route.request(), route.request().url()];
      const { items } = await (await fetch(url.replace(/:stream.*/, ''), { headers: request.headers() })).json();
      const early = items.slice(0, items.findIndex(({ type }) => type === 'toolCalled') + 1);
      const body = early.map((event) => `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`).join('');
      await route.fulfill({ body, headers: { 'access-control-allow-origin': site.url } });
    };
    await other.page.route('**/events:stream*', stall, { times: 1 });
    await other.page.getByRole('button', { name: 'Count once' }).click();
    await other.sees('Counted.');
    expect(await other.page.evaluate(() => localStorage.runs)).toBeUndefined();
  });

  it("keeps a tab's session through another's page loads, and replaces one that had to make room", async () => {
    const { user, ask, send, sees, newTab } = await site.visit();
    await ask([say('One.'), say('Two.')]);
    await sees('One.');
    const other = await newTab();
    for (let loads = 0; loads < 10; loads++, await other.page.reload()) await other.sees('One.');
    await other.sees('One.');
    await other.page.close();
    expect((await sessionsOf(user))[0].state).toBe('STATE_ACTIVE');

    for (let mints = 0; mints < 10; mints++) await site.mint(user);
    expect((await sessionsOf(user))[0].state).toBe('STATE_REVOKED');
    await send('Again');
    await sees('Two.');
  });
});
