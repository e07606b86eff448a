import { apiClient, setUpLinkOf, signUp, startServer } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { inspect, launch, signedInAs, visitIn } from '../test/browser.mjs';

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
  async function choose(name, action) {
    await page.submit(`Actions for ${name}`);
    await page.getByRole('menuitem', { name: action }).click();
  }
  await page.getByRole('row', { name: /admin@example.com Admin All/ }).waitFor();
  await inspect(page, 'members');
  await choose('leaver', 'Change role');
  await page.getByText('No API key stops.').waitFor();
  await page.getByLabel('Role', { exact: true }).selectOption('ROLE_APPROVER');
  await page.getByLabel('Keep Deploys').waitFor();
  await page.submit('Close');

  await choose('leaver', 'Remove from the account');
  await page.getByText('Will be disabled. Made by the key Deploys.').waitFor();
  await page.getByText('until you rotate or disable each one: default.').waitFor();
  await page.getByLabel('Keep Shop backend').check();
  await inspect(page, 'members-removal');
  expect(await statuses()).toEqual([200, 200, 200]);
  await page.submit('Remove from account');
  await page.getByText(email).waitFor({ state: 'detached' });
  expect(await statuses()).toEqual([403, 403, 200]);

  await choose('admin', 'Remove from the account');
  await page.getByText('This is the last admin.').waitFor();
});
