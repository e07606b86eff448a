import { PASSWORD, apiClient, logInDevice, setUpLinkOf, signUp, startServer } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { barriersOn, inspect, launch, visitIn, personMenu } from '../test/browser.mjs';

let server, browser;
beforeAll(async () => {
  [server, browser] = await Promise.all([startServer({ CADENYA_TEMPORARY_WORKSPACES: 'on' }), launch()]);
});
afterAll(() => Promise.all([browser?.close(), server?.kill()]));

const visit = (url) => visitIn(browser, url);

const temporary = (name) => apiClient(() => server.url).post('/v1/temporary_workspaces', { name });

it('claims a workspace, which ends its key, then logs a device in to the same data', async () => {
  const name = '<img src=x> & co';
  const { apiKey, claimUrl, workspaceId } = await temporary(name);
  const agent = apiClient(() => server.url, apiKey);
  await agent.post('~/agents', { metadata: { name: 'kept' }, spec: {} });

  const page = await visit(claimUrl);
  await page.shows(`Claim ${name}`);
  expect(await barriersOn(page)).toEqual([]);
  await page.enter({ Name: 'Claimer', Email: 'claimer@example.com', Password: PASSWORD });
  await page.submit('Create account and claim');
  await page.shows('The workspace is yours');
  expect((await agent.attempt('GET', '~/agents')).status).toBe(401);
  await page.reload();
  await page.getByText('has been claimed already').waitFor();

  const login = await logInDevice(server, { device_name: 'laptop' });
  await page.goto(login.verification_uri);
  await page.enter({ 'The code in your terminal': 'BBBB-BBBB' });
  await page.submit('Continue');
  await page.getByText('is wrong, used or expired').waitFor();
  await page.enter({ 'The code in your terminal': login.user_code.toLowerCase() });
  await page.submit('Continue');
  await page.shows('Log in on laptop');
  await inspect(page, 'device');
  await page.submit('Approve');
  await page.shows('Device approved');

  const { access_token, workspaces } = await login.poll();
  expect(workspaces).toEqual([{ id: workspaceId, name }]);
  expect((await apiClient(() => server.url, access_token).all('~/agents'))[0].metadata.name).toBe('kept');
});

it('claims through a device login', async () => {
  const { claimToken, workspaceId } = await temporary('by device');
  const login = await logInDevice(server, { claim_token: claimToken });
  const page = await visit(login.verification_uri_complete);
  await page.enter({ Name: 'Device', Email: 'device@example.com', Password: PASSWORD });
  await page.submit('Create account and claim');
  await page.submit('Approve');
  await page.shows('Device approved');
  expect(await login.poll()).toMatchObject({ claim_result: 'claimed', workspaces: [{ id: workspaceId }] });
});

it('sets the operator up, signs out and in, and claims a second account', async () => {
  const page = await visit(setUpLinkOf(server));
  await page.enter({ Name: 'Operator', Email: 'operator@example.com', Password: PASSWORD });
  await page.submit('Create account and set up');
  await page.shows('The server is set up');
  await page.getByRole('link', { name: 'Open the console' }).click();
  await page.getByText('Turn an API into an agent').waitFor();
  expect(await barriersOn(page)).toEqual([]);

  await personMenu(page, 'Sign out');
  await page.enter({ Email: 'operator@example.com', Password: 'not the password' });
  await page.submit('Sign in');
  await page.getByText('password is wrong').waitFor();
  await page.enter({ Password: PASSWORD });
  await page.submit('Sign in');
  await page.shows('Overview');

  await page.goto((await temporary('second')).claimUrl);
  await page.submit('Claim as operator@example.com');
  await page.getByRole('link', { name: 'Open the console' }).click();
  await page.shows('Overview');
  await page.submit('Workspace: second');
  expect(await page.getByRole('menu').innerText()).toMatch(/Operator\s+default\s+second\s+second/);
});

it('resets a password', async () => {
  const { claimUrl } = await temporary('forgetful');
  const person = await signUp(server, 'forgetful@example.com', claimUrl);
  const { id } = (await person.get('/v1/whoami')).profile.metadata;
  const page = await visit((await person.post(`/v1/account/profiles/${id}:createResetLink`)).resetUrl);
  await page.enter({ 'New password': 'a newer password' });
  await page.submit('Save, then sign in');
  await page.getByText('Your password is saved.').waitFor();
  await page.getByText('Cannot sign in?').click();
  await inspect(page, 'sign-in');
  await page.enter({ Email: 'forgetful@example.com', Password: 'a newer password' });
  await page.submit('Sign in');
  await page.shows('Overview');
  expect((await person.attempt('GET', '/v1/whoami')).status).toBe(403);
});

it('leaves no link that is cut short, or could not be checked, as a dead end', async () => {
  const page = await visit(`${server.url}/reset-password`);
  await page.shows('This link cannot be used');
  await page.getByRole('link', { name: 'Back to sign in' }).click();
  await page.shows('Sign in');

  await page.route('**/session:inspectLink', (route) => route.fulfill({ status: 500, json: { message: 'Down.' } }));
  await page.goto((await temporary('unlucky')).claimUrl);
  await page.shows('This link could not be checked');
  await page.unrouteAll();
  await page.submit('Try again');
  await page.shows('Claim unlucky');
  await inspect(page, 'claim');
  await page.goto(`${server.url}/invitation`);
  await page.shows('This link cannot be used');
  expect(await page.getByRole('link').allInnerTexts()).toEqual(['Go to the console']);
});

it('shows the reference to anyone', async () => {
  const page = await visit(`${server.url}/reference`);
  await page.getByRole('link', { name: 'Go to the console' }).waitFor();
  await page.getByLabel('Group').selectOption('API keys');
  await inspect(page, 'reference');
  await page.enter({ 'Find a route': 'apiKeys.create' });
  for (const text of ['Create an API key', 'request body', 'spec'])
    await page.locator('summary', { hasText: text }).click();
  await page.getByText('allWorkspaces').waitFor();
  expect(await barriersOn(page)).toEqual([]);
});
