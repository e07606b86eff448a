import { AxeBuilder } from '@axe-core/playwright';
import { CLIENT, claimsIn, startAuthorizationServer } from '@cadenya/gateway/testing';
import { callTool, listen, say, startApp } from '@cadenya/testing';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';

let app, browser, issuer, upstream, agentId, toolSetId;

beforeAll(async () => {
  const launching = chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium' });
  [app, issuer, browser] = await Promise.all([startApp(), startAuthorizationServer(), launching]);
  await app.trust(issuer.host);
  const made = await app.agentWithApi();
  ({ upstream, agentId } = made);
  toolSetId = made.toolSet.metadata.id;
  await app.api.patch(`~/tool_sets/${toolSetId}`, { metadata: { name: '<b>Shop</b>' } });
  const authorizationCode = {
    ...CLIENT,
    issuer: issuer.url,
    resource: upstream.url,
    scopes: ['orders', 'offline_access'],
  };
  const spec = { type: 'authorizationCode', authorizationCode };
  issuer.redirectUris.add(
    (await app.api.attempt('PUT', `~/tool_sets/${toolSetId}/auth`, { spec })).body.info.redirectUri,
  );
});
afterAll(() => Promise.all([browser.close(), app.stop(), issuer.close()]));

const parties = (id) => ({ tenant: { id: 'acme' }, subject: { id } });
const askAbout = (user) => app.start(agentId, [callTool('getOrder', { id: user }), say('Done.')], parties(user));
const linkOf = async (objective) => (await objective.untilEvents('notice'))[0].connectUrl;
const newPage = async () => (await browser.newContext()).newPage();

async function signIn(page, user) {
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.locator('[name=user]').fill(user);
  await page.getByRole('button', { name: 'Allow' }).click();
  return page.locator('code').textContent();
}

it('connects two users, and sends each call with the token of its own', async () => {
  const waiting = { first: await askAbout('first'), later: await askAbout('later') };
  for (const [user, objective] of Object.entries(waiting)) {
    const page = await newPage();
    await page.goto(await linkOf(objective));
    expect(await page.locator('h1').textContent()).toBe('Connect your account to <b>Shop</b>');
    const code = await signIn(page, user);
    if (user === 'first') expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    await app.api.post('~/connections:confirm', { code, ...parties(user) });
    await objective.untilEvents('toolResult');
  }
  await Promise.all(['later', 'first'].map(async (user) => (await askAbout(user)).untilEvents('toolResult')));
  expect(upstream.requests.map((one) => `${one.path} as ${claimsIn(one).sub}`).toSorted()).toEqual(
    ['first', 'first', 'later', 'later'].map((user) => `/orders/${user} as ${user}`),
  );
});

it("hands the code to an opener on the widget's origin, and to no other", async () => {
  const serve = () =>
    listen((_, response) => response.setHeader('content-type', 'text/html').end('<title>Site</title>'));
  const [own, foreign] = [await serve(), await serve()];
  onTestFinished(() => [own, foreign].forEach((site) => site.close()));
  const widget = await app.api.post('~/widgets', {
    metadata: { name: 'chat' },
    spec: { agentId, originAllowlist: [own.url] },
  });
  await app.api.post('~/widget_sessions', { spec: { widgetId: widget.metadata.id, ...parties('cy') } });

  for (const site of [own, foreign]) {
    const page = await newPage();
    await page.goto(site.url);
    const opening = page.waitForEvent('popup');
    await page.evaluate(
      (url) => {
        globalThis.heard = [];
        addEventListener('message', ({ data }) => globalThis.heard.push(data));
        open(url);
      },
      await linkOf(await askAbout('cy')),
    );
    const popup = await opening;
    const code = await signIn(popup, 'cy');
    // Messages keep their order, so once this one is heard, no other is on its way.
    await popup.waitForLoadState();
    await popup.evaluate(() => opener.postMessage('last', '*'));
    await page.waitForFunction(() => globalThis.heard.includes('last'));
    expect(await page.evaluate(() => globalThis.heard)).toEqual(
      site === own ? [{ type: 'cadenya.connect', code }, 'last'] : ['last'],
    );
  }
});

it("goes from the widget's button to the answer, past a closed window, a refusal, a double click and a reload", async () => {
  const chat = `<script src="${app.server.url}/widget.js"></script><cadenya-chat session-url="/session"></cadenya-chat>`;
  const site = await listen(async ({ path }, response) => {
    if (path !== '/session') return response.setHeader('content-type', 'text/html').end(chat);
    const spec = { widgetId: widget.metadata.id, ...parties('dee') };
    return response.end(JSON.stringify((await app.api.post('~/widget_sessions', { spec })).credentials));
  });
  onTestFinished(site.close);
  const widget = await app.api.post('~/widgets', {
    metadata: { name: 'chat' },
    spec: { agentId, originAllowlist: [site.url] },
  });

  const page = await newPage();
  await page.goto(site.url);
  await page
    .getByRole('textbox', { name: 'Message' })
    .fill(app.model.script([callTool('getOrder', { id: 'D4' }), say('It has shipped.')]));
  await page.keyboard.press('Enter');
  await page.getByText('Connect your <b>Shop</b> account').waitFor();
  async function toProvider() {
    const opening = page.waitForEvent('popup');
    await page.getByRole('button', { name: 'Connect' }).click();
    const popup = await opening;
    await popup.getByRole('button', { name: 'Continue' }).evaluate((button) => {
      button.click();
      setTimeout(() => button.click(), 5);
    });
    await popup.locator('[name=user]').waitFor();
    return popup;
  }
  await (await toProvider()).close();
  const popup = await toProvider();
  // With no user, the provider answers that access was denied.
  await popup.getByRole('button', { name: 'Allow' }).click();
  await popup.getByText('Nothing was connected').waitFor();
  if (process.env.SCREENSHOTS)
    for (const [name, one] of Object.entries({ connect: page, refused: popup }))
      await one.screenshot({ path: `${process.env.SCREENSHOTS}/widget-${name}.png` });
  await popup.getByRole('link', { name: 'Try again' }).click();
  await page.reload();
  await page.getByPlaceholder('Or paste the code').waitFor();
  // The chat closes the window as soon as it has the code.
  await signIn(popup, 'dee').catch(() => {});
  await page.getByText('It has shipped.').waitFor();
  expect(upstream.requestsTo('GET /orders/D4').map((one) => claimsIn(one).sub)).toEqual(['dee']);
});
