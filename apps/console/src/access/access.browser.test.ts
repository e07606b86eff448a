import { apiClient, setUpLinkOf, signUp, startServer, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  MARKUP,
  act,
  inspect,
  launch,
  markupIn,
  menu,
  openWorkspace,
  signedInAs,
  visitIn,
} from '../../test/browser.mjs';

let server, browser, admin;
beforeAll(async () => {
  [server, browser] = await Promise.all([startServer(), launch()]);
  admin = await signUp(server, 'admin@example.com', setUpLinkOf(server));
});
afterAll(() => Promise.all([browser?.close(), server?.kill()]));

it('shows which keys stop before it removes an admin, and keeps those that are ticked', async () => {
  const email = 'leaver@example.com';
  const { invitationUrl } = await admin.post('/v1/account/workspaces/default/members', { email, role: 'ROLE_ADMIN' });
  const leaver = await signUp(server, email, invitationUrl);
  async function makeKey(maker, name) {
    const spec = { permissions: ['api_keys:manage'], workspaceAssignments: [{ workspaceId: 'default' }] };
    const key = await maker.post('/v1/account/api_keys', { metadata: { name }, spec });
    return apiClient(() => server.url, key.spec.token);
  }
  const deploys = await makeKey(leaver, 'Deploys');
  const backend = await makeKey(deploys, 'Shop backend');
  await leaver.post('/v1/account/api_keys/default:reveal');
  const statuses = () =>
    Promise.all([leaver, deploys, backend].map(async (one) => (await one.attempt('GET', '/v1/whoami')).status));

  const page = await visitIn(browser, `${server.url}/members`, signedInAs(admin, server.url));
  await page.getByRole('row', { name: /admin@example.com Admin All/ }).waitFor();
  await inspect(page, 'members');
  await act(page, 'leaver', 'Change role');
  await page.getByText('No API key stops.').waitFor();
  await page.getByRole('radio', { name: 'Approver' }).check();
  await page.getByLabel('Keep Deploys').waitFor();
  await page.submit('Close');

  await act(page, 'leaver', 'Remove from the account');
  await page.getByText('Will be disabled. Made by the key Deploys.').waitFor();
  await page.getByText('until you rotate or disable each one: default.').waitFor();
  await page.getByLabel('Keep Shop backend').check();
  await inspect(page, 'members-removal');
  expect(await statuses()).toEqual([200, 200, 200]);
  await page.submit('Remove from account');
  await page.getByText(email).waitFor({ state: 'detached' });
  expect(await statuses()).toEqual([403, 403, 200]);

  await act(page, 'admin', 'Remove from the account');
  await page.getByText('This is the last admin.').waitFor();
});

const visit = (path, person = admin) => visitIn(browser, server.url + path, signedInAs(person, server.url));
const W = '/v1/account/workspaces';

it('says where a role holds, invites a removed person in another, and tells of it in the audit trail', async () => {
  const email = 'mover@example.com';
  await admin.post(W, { metadata: { name: 'Staging', externalId: 'staging' } });
  await signUp(server, email, (await admin.post(`${W}/default/members`, { email })).invitationUrl);
  const { profileId } = await admin.post(`${W}/staging/members`, { email });
  await admin.post('~/workspace_secrets', { metadata: { name: 'STRIPE_KEY' }, spec: { value: 'hidden' } });
  await admin.post('~/agents', { metadata: { name: MARKUP }, spec: {} });

  const page = await visit('/members');
  await act(page, 'mover', 'Change role');
  await page.getByText(/A role holds in every workspace. This changes it in: default, Staging/i).waitFor();
  await inspect(page, 'members-role');
  await page.submit('Cancel');
  await act(page, 'mover', 'Remove from this workspace');
  await page.submit('Remove from workspace');
  await page.submit('New member');
  await page.enter({ Email: email });
  await page.getByRole('radio', { name: 'Approver' }).check();
  await page.submit('Create');
  await page.getByText('since mover is a member in Staging').waitFor();
  await inspect(page, 'members-refusal');
  await admin.delete(`${W}/staging/members/${profileId}`);
  await page.submit('Create');
  await page.getByRole('row', { name: /mover@example.com Approver default/i }).waitFor();

  await menu(page, 'Audit trail');
  const trail = page.getByRole('region', { name: 'Audit trail' });
  const sentences = () => trail.locator('.audit-sentence > span').allInnerTexts();
  await trail.getByText('admin created the secret STRIPE_KEY.').waitFor();
  await trail.getByText(`admin created the agent ${MARKUP}.`).waitFor();
  expect(await markupIn(page)).toBe(0);
  await inspect(page, 'audit');
  await page.getByLabel('Where').selectOption({ label: 'Staging' });
  await page.getByLabel('What').selectOption('Members');
  await page.getByLabel('Who', { exact: true }).selectOption({ label: 'admin' });
  await page.enter({ 'Acted on': 'mov' });
  await page.waitForURL(/query=mov/);
  await page.reload();
  await trail.waitFor();
  expect(await sentences()).toEqual(['admin removed mover from Staging.', 'admin added mover to Staging.']);
  await trail.getByRole('button').first().press('Enter');
  await inspect(page, 'audit-event');
  await page.submit('Only this target');
  await page.enter({ To: '2020-01-01' });
  await page.getByText('Nothing matches').waitFor();
  await inspect(page, 'audit-empty');
  await page.submit('Clear filters');
  await trail.getByText('STRIPE_KEY').waitFor();
  expect([new URL(page.url()).search, await page.getByLabel('Acted on').inputValue()]).toEqual(['', '']);
});

it('makes keys from presets, shows their maker and last use, and offers a member only what they may do', async () => {
  const email = 'builder@example.com';
  const member = await signUp(server, email, (await admin.post(`${W}/default/members`, { email })).invitationUrl);
  const agent = await admin.post('~/agents', { metadata: { name: 'Helper' }, spec: {} });
  const page = await visit('/api-keys', member);
  async function create(name, preset, fill) {
    await page.submit('New API key');
    await page.enter({ Name: name });
    await page.getByRole('radio', { name: preset }).check();
    await fill?.();
    await page.submit('Create');
    const token = await page.locator('[role=dialog] pre').textContent();
    await page.submit('Close');
    return { token, ...(await admin.all('/v1/account/api_keys')).find(({ metadata }) => metadata.name === name) };
  }

  const backend = await create('Storefront', 'Widget backend', async () => {
    expect(await page.getByRole('radio', { name: 'Everything' }).or(page.getByRole('checkbox')).count()).toBe(0);
    await inspect(page, 'key-presets');
  });
  expect(backend.spec.permissions).toEqual(['widget_sessions:manage', 'objectives:manage']);
  const mcp = await create('Editor', 'MCP client', () => page.getByLabel('MCP address').selectOption('Agent: Helper'));
  expect(mcp.spec.mcpTarget).toEqual({ type: 'agentId', agentId: agent.metadata.id });
  for (const preset of ['Read only', 'Build and deploy']) await create(`For ${preset}`, preset);
  const custom = await create('Importer', 'Custom', async () => {
    for (const area of ['Objectives', 'Widget sessions']) await page.getByLabel(area).selectOption('None');
    await page.getByLabel('Tool sets').selectOption('Manage');
    expect(await page.getByLabel('Audit trail').count()).toBe(0);
    await inspect(page, 'key-custom');
  });
  expect(custom.spec.permissions).toEqual(['tools:manage', 'secrets:manage']);

  const row = (name) => page.getByRole('row', { name: new RegExp(`^${name}`) }).innerText();
  expect(await row('For Read only')).toMatch(/Enabled\s+Read only/);
  expect(await row('Storefront')).toMatch(/Widget backend[^]*builder[^]*No use recorded/);
  await apiClient(() => server.url, backend.token).get('~/objectives');
  await until(async () => (await admin.get(`/v1/account/api_keys/${backend.metadata.id}`)).info.lastUsedAt);
  await act(page, 'Storefront', 'Disable');
  await page.submit('Disable');
  await until(async () => !(await row('Storefront')).includes('No use recorded'));
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await inspect(page, 'keys');
  expect(await row('Deploys')).toContain('leaver');
  expect(await page.getByRole('button', { name: 'Actions for Deploys' }).count()).toBe(0);

  await menu(page, 'Trusted endpoints');
  await page.getByText('No host is trusted yet').waitFor();
  expect(await page.getByRole('button', { name: 'New trusted endpoint' }).count()).toBe(0);
});

it('archives the workspace on show, goes on in another, and restores it', async () => {
  const { metadata } = await admin.post(W, { metadata: { name: 'Old shop' } });
  const page = await visit(`/w/${metadata.id}/workspaces`);
  await page.getByText('You are here').waitFor();
  await inspect(page, 'workspaces');
  await act(page, 'Old shop', 'Archive');
  await page.submit('Archive');
  await page.waitForURL(/archived=yes/);
  await act(page, 'Old shop', 'Restore');
  await page.getByText('No archived workspaces').waitFor();
  await openWorkspace(page, 'Old shop');
  await page.waitForURL(new RegExp(metadata.id));
  expect((await admin.get(`${W}/${metadata.id}`)).status).toBe('STATUS_ENABLED');
});
