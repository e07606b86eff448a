import AxeBuilder from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium' });

/** A new browser profile. The test fails on a script error, a breach of the page's policy or a request elsewhere. */
export async function visitIn(browser, url, options = {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async ({ task }) => {
    if (task.result.state === 'fail') console.error(await page.locator('body').ariaSnapshot());
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, {
    submit: (name) => page.getByRole('button', { name, exact: true }).click(),
    shows: (name) => page.getByRole('heading', { name, exact: true }).waitFor(),
    async enter(fields) {
      for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
    },
  });
}

/** Options for `visitIn` that give the browser the cookie of a signed-in client. */
export function signedInAs({ headers }, url) {
  const [, name, value] = /^(.*?)=(.*)$/.exec(headers.cookie);
  return { storageState: { cookies: [{ name, value, domain: new URL(url).hostname, path: '/' }], origins: [] } };
}

export const barriersOn = async (page) =>
  (await new AxeBuilder({ page }).analyze()).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);

const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 390, height: 800 },
];

async function saveInBothSchemes(page, path) {
  const root = page.locator('html');
  const before = await root.getAttribute('data-mantine-color-scheme');
  for (const scheme of [before === 'dark' ? 'light' : 'dark', before]) {
    await root.evaluate((html, to) => (html.dataset.mantineColorScheme = to), scheme);
    await page.screenshot({ path: `${path}-${scheme}.png`, animations: 'disabled' });
  }
}

/** Checks a screen with axe, and that it fits a phone. With `CONSOLE_SCREENSHOTS` set to a folder, it saves pictures. */
export async function inspect(page, name, { loading = false } = {}) {
  if (!loading) await page.getByLabel('Loading').first().waitFor({ state: 'detached' });
  const folder = process.env.CONSOLE_SCREENSHOTS;
  for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    await page.setViewportSize(viewport);
    const overflow = await page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
      return document.documentElement.scrollWidth - innerWidth;
    });
    expect.soft(overflow, `${name} on a ${size}`).toBeLessThanOrEqual(0);
    if (folder) await saveInBothSchemes(page, `${folder}/${name}-${size}`);
  }
  expect.soft(await barriersOn(page), name).toEqual([]);
}

export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

export async function tab(page, name) {
  await page.getByRole('tab', { name, exact: true }).click();
  await page.getByRole('tabpanel', { name, exact: true }).waitFor();
}

/** Opens a page from the menu, or from the tabs of Settings. */
export async function menu(page, name) {
  const linkIn = (nav, label) =>
    page.getByRole('navigation', { name: nav }).getByRole('link', { name: new RegExp(`^${label}( \\d+\\+?)?$`) });
  await linkIn('Main', 'Approvals').waitFor();
  if (await linkIn('Main', name).count()) return linkIn('Main', name).click();
  await linkIn('Main', 'Settings').click();
  await linkIn('Settings', name).click();
}

/** Chooses an action in a resource's menu. */
export async function act(page, name, action) {
  await page.getByRole('button', { name: `Actions for ${name}`, exact: true }).click();
  await page.getByRole('menuitem', { name: action, exact: true }).click();
}

const chooseIn = (button) => async (page, item) => {
  await page.getByRole('button', { name: button }).click();
  await page.getByRole('menuitem', { name: item, exact: true }).click();
};
export const personMenu = chooseIn(/^Signed in as/);
export const openWorkspace = chooseIn(/^Workspace:/);

export const markupIn = (page) => page.locator('main img, main b:text-is("bold")').count();
