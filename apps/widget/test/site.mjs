// A site that embeds the widget, under the strictest policy that the manual promises to work with.
import { randomUUID } from 'node:crypto';
import AxeBuilder from '@axe-core/playwright';
import { listen, objectiveAt, until } from '@cadenya/testing';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium' });

export const OPEN = { launcher: '', open: '' };

export const logged = (errors, text) =>
  until(() => errors.some((error) => error.includes(text)), `"${text}" in the console`);

/** Of accessibility. A button that is still fading in would lack contrast. */
export async function violationsOn(page) {
  await until(async () => (await page.locator('.choices [aria-disabled]').count()) === 0, 'buttons to settle');
  await page.locator('cadenya-chat').evaluate(({ shadowRoot }) => {
    for (const one of shadowRoot.getAnimations()) if (one.effect.getTiming().iterations === 1) one.finish();
  });
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 38 38"><path fill="#fff" d="M0 0h38v38H0z"/>
  <path fill="#2f9e44" d="M10 28C8 16 16 9 29 9c0 13-7 21-19 19z"/></svg>`;

const attributeOf = ([name, value]) =>
  `${name}="${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('"', '&quot;')}"`;

/** Cookies say who is signed in, and which attributes the element has. */
export async function startSite(app, browser, agentId, spec = {}) {
  const policy =
    `default-src 'none'; script-src 'nonce-n0nce'; connect-src 'self' ${app.server.url}; img-src 'self'; ` +
    "require-trusted-types-for 'script'; trusted-types lit-html";
  const mint = (id) =>
    app.api.post('~/widget_sessions', { spec: { widgetId, tenant: { id: 'shop' }, subject: { id } } });

  const site = await listen(async ({ path, headers }, response) => {
    const cookie = (name) => decodeURIComponent(new RegExp(`${name}=([^;]*)`).exec(headers.cookie)?.[1] ?? '');
    if (path === '/logo.svg') return response.setHeader('content-type', 'image/svg+xml').end(LOGO);
    if (path === '/session' && !cookie('user')) return response.writeHead(401).end();
    if (path === '/session') return response.end(JSON.stringify((await mint(cookie('user'))).credentials));
    return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy })
      .end(`<!doctype html><html lang="en"><title>Site</title><meta name="viewport" content="width=device-width">
        <main><h1>${path}</h1><a href="/next">Next page</a>
        <script nonce="n0nce" src="${app.server.url}/widget.js"></script>
        <cadenya-chat session-url="/session" ${cookie('attributes')}></cadenya-chat></main>`);
  });
  const widget = { metadata: { name: 'Tea shop' }, spec: { agentId, originAllowlist: [site.url], ...spec } };
  const widgetId = (await app.api.post('~/widgets', widget)).metadata.id;

  async function openTab(context, prepare) {
    const page = await context.newPage();
    const errors = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(String(error)));
    await prepare?.(page);
    await page.goto(site.url);
    const box = page.locator('cadenya-chat textarea');
    const send = async (text) => (await box.fill(text), box.press('Enter'));
    const button = (name) => page.getByRole('button', { name, exact: true });
    return {
      page,
      errors,
      box,
      button,
      send,
      press: (name) => button(name).click(),
      sees: (text) => page.getByText(text).first().waitFor(),
      /** Starts a conversation whose model gives these replies, and gives its objective. */
      async ask(replies, prompt) {
        const made = page.waitForResponse(
          (one) => one.url().endsWith('/conversations') && one.request().method() === 'POST',
        );
        await send(app.model.script(replies, prompt));
        return objectiveAt(app.api, (await (await made).json()).id);
      },
      /** The label or the class of what has the focus in the widget. */
      focused: () =>
        page
          .locator('cadenya-chat')
          .evaluate(
            ({ shadowRoot: { activeElement } }) =>
              activeElement && (activeElement.ariaLabel ?? activeElement.className),
          ),
      /** Checks accessibility, and takes a picture if SCREENSHOTS names a folder. */
      async inspect(name) {
        const violations = await violationsOn(page);
        if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/widget-${name}.png` });
        expect(violations).toEqual([]);
      },
    };
  }

  /** A new browser. `prepare` gets its page before that loads. */
  async function visit({ user = randomUUID(), attributes = {}, prepare, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 520, height: 800 }, ...options });
    onTestFinished(() => context.close());
    const setCookie = (name, value) => context.addCookies([{ name, value: encodeURIComponent(value), url: site.url }]);
    await setCookie('user', user);
    await setCookie('attributes', Object.entries(attributes).map(attributeOf).join(' '));
    const signInAs = (other) => setCookie('user', other);
    return {
      ...(await openTab(context, prepare)),
      context,
      user,
      signInAs,
      newTab: (prepareTab) => openTab(context, prepareTab),
    };
  }

  const allow = (originAllowlist) =>
    app.api.patch(`~/widgets/${widgetId}`, { spec: { originAllowlist }, updateMask: 'spec.originAllowlist' });

  return { ...site, widgetId, mint, visit, allow };
}
