import { CLIENT, claimsIn, startAuthorizationServer } from '@cadenya/gateway/testing';
import { ORDERS_API, callTool, signUp } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { act, inspect, menu, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();
const setsNamed = (name) => app.api.all(`~/tool_sets?query=${name}`);
const saved = (page) => page.getByText('Saved.', { exact: true }).waitFor();
const confirm = (page, name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
const fileOf = (document) => ({
  name: 'orders.json',
  mimeType: 'application/json',
  buffer: Buffer.from(JSON.stringify(document)),
});

it('asks for a base URL, changes a source, and moves its credentials only when they are given again', async () => {
  const [first, second, third] = [await app.upstream(), await app.upstream(), await app.upstream()];
  const page = await visit('/tool-sets/new');
  await page.getByLabel('File').setInputFiles(fileOf(ORDERS_API));
  await page.enter({ Name: 'Orders' });
  await page.submit('Import tools');
  await page.getByText('Base URL of the API: The document names no server').waitFor();
  await inspect(page, 'new-tool-set');
  await page.enter({ 'Base URL of the API': first.url });
  await page.getByRole('button', { name: 'Import tools' }).dblclick();
  await page.shows('Orders');
  const [set, ...twins] = await setsNamed('Orders');
  expect(twins).toEqual([]);
  const stored = async () => (await app.api.get(`~/tool_sets/${set.metadata.id}`)).spec;

  await app.api.post('~/workspace_secrets', { metadata: { name: 'TOKEN' }, spec: { value: 'the-shared-one' } });
  await tab(page, 'Source');
  for (const _ of [1, 2]) await page.submit('Headers: add a row');
  await page.enter({ 'Headers: name 1': 'X-Token', 'Headers: value 1': '{{ secrets.TOKEN }}' });
  await page.enter({ 'Headers: name 2': 'Authorization', 'Headers: value 2': 'Bearer one' });
  await page
    .getByLabel('File')
    .setInputFiles(fileOf({ ...ORDERS_API, paths: { '/ping': { get: { operationId: 'ping' } } } }));
  await page.submit('Save');
  await saved(page);
  await tab(page, 'Credentials');
  await page.getByRole('row', { name: /TOKEN.*The workspace.*X-Token/ }).waitFor();
  await act(page, 'TOKEN', 'Set its value here');
  await page.getByRole('dialog').getByLabel('Value').fill('its-own');
  await confirm(page, 'Set its value here');
  await page.getByText("The workspace's secret of this name is not used here.").waitFor();
  await inspect(page, 'secret-sources');
  await menu(page, 'Secrets');
  await page.getByText('Not Orders, which uses its own').waitFor();
  await page.getByText('Orders: TOKEN').waitFor();
  await inspect(page, 'workspace-secrets');
  await page.getByRole('link', { name: 'Orders' }).first().click();

  await tab(page, 'Source');
  await page.enter({ 'Base URL of the API': second.url });
  await page.submit('Save');
  await page.getByLabel('Its credentials').selectOption('send');
  await page.enter({ 'Value of TOKEN': 'given-again' });
  await page.submit('Save');
  await page.getByText('Type the value of the header Authorization again').waitFor();
  await inspect(page, 'move');
  await page.enter({ 'Headers: value 2': 'Bearer two' });
  await page.submit('Save');
  await saved(page);
  await app.run(await app.agent({ toolSets: [set] }), [callTool('ping', {})]);
  expect(second.requests).toMatchObject([{ headers: { 'x-token': 'given-again', authorization: 'Bearer two' } }]);

  // An answer about one address does not hold for another.
  await page.enter({ 'Base URL of the API': third.url });
  await page.submit('Save');
  await page.getByLabel('Its credentials').selectOption('send');
  await page.enter({ 'Value of TOKEN': 'for-the-third' });
  await page.getByLabel('The document comes from').selectOption('url');
  await page.enter({ URL: first.documentUrl, 'Base URL of the API': '' });
  await page.submit('Save');
  await page.getByText(`This moves the tool set to ${first.url}`).waitFor();
  await page.getByLabel('Its credentials').selectOption('remove');
  await page.submit('Save');
  await saved(page);
  const { adapter, secrets } = await stored();
  expect([adapter.openapi, secrets]).toEqual([
    { type: 'url', url: first.documentUrl, headers: {}, requireServer: true },
    [],
  ]);

  await act(page, 'Orders', 'Archive');
  await page.getByRole('dialog').getByText('These depend on it').waitFor();
  await confirm(page, 'Archive');
  await page.getByText('Archived', { exact: true }).waitFor();
  await act(page, 'Orders', 'Restore');
  await page.getByText('Active', { exact: true }).waitFor();
});

it('says why a set does not work, and whom a member must ask', async () => {
  const [broken, distrusted] = [await app.upstream(), await app.upstream()];
  const sets = [await app.toolSet(broken), await app.toolSet(distrusted, { headers: { key: '{{ secrets.GONE }}' } })];
  broken.document = { not: 'a document' };
  await app.api.attempt('POST', `~/tool_sets/${sets[0].metadata.id}:sync`);
  await app.api.delete(`/v1/account/trusted_endpoints/${(await app.trust(distrusted.host)).metadata.id}`);
  const { id } = (await app.api.get('/v1/whoami')).defaultWorkspace;
  const { invitationUrl } = await admin.post(`/v1/account/workspaces/${id}/members`, { email: 'member@example.com' });

  const page = await visit('/tool-sets', await signUp(app.server, 'member@example.com', invitationUrl));
  await page.getByRole('row', { name: /Sync failed.*The last sync failed/ }).waitFor();
  await inspect(page, 'troubled-list');
  await page
    .getByRole('row', { name: /Host not trusted/ })
    .getByRole('link')
    .click();
  await page.getByText(`Ask an admin to add ${distrusted.host}`).waitFor();
  await page.getByText('It needs the secret GONE').waitFor();
  expect(
    await page
      .getByRole('button', { name: /^Trust/ })
      .or(page.getByText('Active'))
      .count(),
  ).toBe(0);
  await inspect(page, 'troubled');

  broken.document = ORDERS_API;
  await page.goto(`${app.server.url}/tool-sets/${sets[0].metadata.id}`);
  await page.submit('Sync now');
  await page.getByText('Active', { exact: true }).waitFor();
});

it('makes, tries, changes and deletes an HTTP tool, and a script that calls it', async () => {
  const upstream = await app.upstream();
  const page = await visit('/tool-sets/new');
  await page.getByText('HTTP', { exact: true }).click();
  await page.enter({ Name: 'Desk', 'Base URL of the API': upstream.url });
  await page.submit('Create');
  await page.getByText('Describe a request to your API').waitFor();
  await inspect(page, 'no-tools');
  await page.submit('New tool');
  await page.submit('Add an argument');
  await page.enter({ Name: 'get_ticket', 'Argument 1: name': 'id', Path: '/tickets/{{ id }}' });
  await page.submit('Edit as JSON Schema');
  const schema = JSON.parse(await page.getByLabel('JSON Schema').inputValue());
  schema.properties.id.maxLength = 9;
  await page.enter({ 'JSON Schema': JSON.stringify(schema) });
  await page.submit('Edit as a list');
  await inspect(page, 'http-tool');
  await page.submit('Create');

  await tab(page, 'Edit');
  await page.enter({ Query: 'full=yes', 'Argument 1: description': 'Its number' });
  await page.submit('Save');
  await saved(page);
  await tab(page, 'Try it');
  await page.getByRole('textbox', { name: 'Arguments' }).fill('{"id": "7"}');
  await page.submit('Call it');
  await page.getByText('Response, as the model gets it').waitFor();
  expect(upstream.requestsTo('GET /tickets/7')).toMatchObject([{ query: [['full', 'yes']] }]);
  const [desk] = await setsNamed('Desk');
  const tools = () => app.api.all(`~/tool_sets/${desk.metadata.id}/tools`);
  expect(await tools()).toMatchObject([
    {
      spec: {
        requiresApproval: false,
        parameters: { properties: { id: { maxLength: 9, description: 'Its number' } } },
      },
    },
  ]);
  await inspect(page, 'http-tool-tried');
  const deskPage = page.url();

  await page.goto(`${app.server.url}/tool-sets/new`);
  await page.getByText('Code', { exact: true }).click();
  await page.enter({ Name: 'Scripts' });
  await page.submit('Create');
  await page.submit('New tool');
  await page.enter({ Name: 'first_ticket', Script: "export default (_, tools) => tools.get_ticket({ id: '1' });" });
  await page.submit('Add a tool');
  await page.getByLabel('Tool 1: tool set').selectOption({ label: 'Desk' });
  await page.getByLabel('Tool 1: name').selectOption('get_ticket');
  await inspect(page, 'script-tool');
  await page.submit('Create');
  await page.shows('first_ticket');
  await app.run(await app.agent({ toolSets: await setsNamed('Scripts') }), [callTool('first_ticket', {})]);
  expect(upstream.requestsTo('GET /tickets/1')).toHaveLength(1);

  await page.goto(deskPage);
  await page.getByRole('button', { name: /get_ticket/ }).click();
  await tab(page, 'Edit');
  await page.getByLabel('Method').selectOption('POST');
  await page.enter({ Body: '{"closed": true}' });
  await page.getByLabel('Ask a person').selectOption({ label: 'Before every call' });
  await page.submit('Save');
  await saved(page);
  expect(await tools()).toMatchObject([{ spec: { requiresApproval: true } }]);
  await page.getByLabel('Method').selectOption('GET');
  await page.enter({ Body: '' });
  await page.submit('Save');
  await saved(page);
  expect((await tools())[0].spec.config.http).not.toHaveProperty('requestBodyTemplate');
  await page.submit('Delete');
  await confirm(page, 'Delete');
  await page.getByText('No tools', { exact: true }).waitFor();
  expect(await tools()).toEqual([]);
});

it('sets up OAuth, connects and disconnects a user, and signs in as the application', async () => {
  const issuer = await startAuthorizationServer();
  onTestFinished(() => issuer.close());
  const { upstream, toolSet, agentId } = await app.agentWithApi();
  const page = await visit(`/tool-sets/${toolSet.metadata.id}?tab=OAuth`);
  issuer.redirectUris.add(await page.locator('main pre').textContent());
  await inspect(page, 'no-oauth');
  await page.submit('Set up OAuth');
  await page.getByLabel('Show rarely needed settings').check();
  const client = { 'Client ID': CLIENT.clientId, 'Client secret': CLIENT.clientSecret };
  await page.enter({ Issuer: issuer.url, ...client, Scopes: 'orders', Resource: upstream.url });
  await page.submit('Save');
  await page.submit(`Trust ${issuer.host}`);

  await page.submit('Connect an account');
  await page.enter({ 'Tenant ID': 'acme', 'User ID': 'first' });
  await page.submit('Make a link');
  const opening = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'Sign in at the provider' }).click();
  const provider = await opening;
  await provider.getByRole('button', { name: 'Continue' }).click();
  await provider.locator('[name=user]').fill('first');
  await provider.getByRole('button', { name: 'Allow' }).click();
  await page.enter({ Code: await provider.locator('code').textContent() });
  await provider.close();
  await inspect(page, 'connect');
  await page.submit('Connect');
  await page.getByRole('row', { name: /first.*acme/ }).waitFor();
  await inspect(page, 'oauth');

  await page.submit('Edit');
  await inspect(page, 'oauth-form');
  await page.enter({ 'Client secret': CLIENT.clientSecret });
  await page.submit('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await app.run(agentId, [callTool('getOrder', { id: '1' })], { tenant: { id: 'acme' }, subject: { id: 'first' } });
  expect(upstream.requests.map((request) => claimsIn(request).sub)).toEqual(['first']);

  await act(page, 'first', 'Disconnect');
  await confirm(page, 'Disconnect');
  await page.getByText('No connected accounts').waitFor();

  await page.submit('Edit');
  await page.getByLabel('Calls are made with').selectOption('clientCredentials');
  await page.getByLabel('Show rarely needed settings').check();
  await page.enter({ Issuer: issuer.url, ...client, Scopes: 'orders', Resource: upstream.url });
  await page.submit('Save');
  await page.shows('OAuth, as your application');
  await app.run(agentId, [callTool('getOrder', { id: '2' })]);
  expect(claimsIn(upstream.requests[1])).toMatchObject({ sub: CLIENT.clientId, scope: 'orders' });
  await page.submit('Remove');
  await confirm(page, 'Remove');
  await page.getByText('No OAuth').waitFor();
});
