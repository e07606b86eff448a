import { PASSWORD, gate, signUp } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { inspect, menu, openWorkspace } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();
const home = (await app.api.get('/v1/whoami')).defaultWorkspace.id;

it('names the workspace in every address, so that a link opens the same page for anyone', async () => {
  const agentId = await app.agent();
  const other = (await admin.post('/v1/account/workspaces', { metadata: { name: 'staging' } })).metadata.id;
  const page = await visit(`/agents/${agentId}?tab=Variations`);
  await page.waitForURL(`${app.server.url}/w/${home}/agents/${agentId}?tab=Variations`);
  const link = page.url();
  await openWorkspace(page, 'staging');
  await page.getByText('No agents').waitFor();
  expect(page.url()).toBe(`${app.server.url}/w/${other}/agents`);
  expect(await page.getByRole('link', { name: 'Widgets' }).getAttribute('href')).toBe(`/w/${other}/widgets`);

  await page.goto(`${app.server.url}/widgets`);
  await page.waitForURL(`${app.server.url}/w/${other}/widgets`);
  await page.goto(link);
  await page.getByRole('cell', { name: 'default', exact: true }).waitFor();
  await page.goto(`${app.server.url}/w/${home}/agents/agent_missing`);
  await page.shows('Not found');
  await page.goto(`${app.server.url}/w/workspace_missing/agents`);
  await page.shows('This workspace is not open to you');
  await inspect(page, 'foreign-workspace');

  await page.goto(link);
  await page.shows('agent');
  await page.context().clearCookies();
  await page.evaluate(() => globalThis.dispatchEvent(new Event('visibilitychange')));
  await page.shows('Sign in');
  await page.enter({ Email: 'admin@example.com', Password: PASSWORD });
  await page.submit('Sign in');
  await page.waitForURL(link);
});

it('offers each role only its own pages', async () => {
  async function join(role) {
    const invited = { email: `${role.toLowerCase()}@example.com`, role: `ROLE_${role}` };
    const { invitationUrl } = await admin.post(`/v1/account/workspaces/${home}/members`, invited);
    return signUp(app.server, invited.email, invitationUrl);
  }
  const linksOf = (page, name) => page.getByRole('navigation', { name }).getByRole('link').allTextContents();

  const approver = await visit(`/w/${home}/agents`, await join('APPROVER'));
  await approver.getByText('Your role does not include this page').waitFor();
  expect(await linksOf(approver, 'Main')).toEqual([
    'Approvals',
    'Objectives',
    'Suites',
    'Evaluations',
    'API reference',
  ]);

  const member = await visit(`/w/${home}/trusted-endpoints`, await join('MEMBER'));
  await member.getByRole('cell', { name: 'stand-in', exact: true }).waitFor();
  expect(await member.getByRole('main').getByRole('button').count()).toBe(0);
  expect(await linksOf(member, 'Settings')).not.toContain('Members');
});

it('fits its menu in a small window, loads every page in it, and says so when it cannot', async () => {
  const page = await visit(`/w/${home}`, admin, { viewport: { width: 1024, height: 600 } });
  const main = page.getByRole('navigation', { name: 'Main' });
  await menu(page, 'Settings');
  expect(await main.evaluate((nav) => nav.scrollHeight - nav.clientHeight)).toBe(0);
  await page.shows('Providers');
  const names = await page.getByRole('navigation').getByRole('link').allTextContents();
  for (const name of names.filter((one) => !['Settings', 'API reference'].includes(one))) {
    await menu(page, name);
    await page.shows(name);
    await page.getByLabel('Loading').first().waitFor({ state: 'detached' });
    expect(await page.getByRole('alert').allTextContents()).toEqual([]);
    if (process.env.CONSOLE_SCREENSHOTS) await inspect(page, `menu-${name}`);
  }

  const { opened: held, open: answer } = gate();
  await page.route('**/agent_pools?*', async (route) => route.fulfill(await held), { times: 1 });
  await page.goto(`${app.server.url}/w/${home}/pools`);
  await page.getByLabel('Loading').waitFor();
  await inspect(page, 'loading', { loading: true });
  answer({ status: 400, json: { code: 9, message: 'Give "baseUrl" a baseUrl, or clear spec.embeddingModel.' } });
  await page.getByText('Give "baseUrl" a base URL, or clear embedding model.').waitFor();
  await inspect(page, 'error');
  await page.submit('Try again');
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await page.setViewportSize({ width: 390, height: 800 });
  await page.submit('Menu');
  await menu(page, 'Memory');
  await page.shows('Memory');
  await main.waitFor({ state: 'hidden' });
});
