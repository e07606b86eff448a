import {
  MODEL_KEY,
  ORDERS_API,
  callTool,
  say,
  setUpLinkOf,
  signUp,
  startScriptedModel,
  startServer,
  startUpstream,
} from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { inspect, launch, menu, signedInAs, visitIn } from '../../test/browser.mjs';

const SECURED = {
  ...ORDERS_API,
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From <b>Settings</b>' } } },
  security: [{ token: [] }],
};

it('goes from an empty workspace to a chat, goes back, keeps its place and makes nothing twice', async () => {
  const starting = [startServer(), launch(), startUpstream(SECURED), startScriptedModel()];
  const [server, browser, upstream, model] = await Promise.all(starting);
  onTestFinished(() => Promise.all([browser.close(), server.kill(), upstream.close(), model.close()]));
  const admin = signedInAs(await signUp(server, 'admin@example.com', setUpLinkOf(server)), server.url);
  const made = async (kind) => (await server.api.all(`~/${kind}`)).length;

  const page = await visitIn(browser, `${server.url}/start`, admin);
  await page.enter({ Name: 'Shop', URL: upstream.documentUrl });
  await page.submit('Import tools');
  await page.getByText('is not a trusted endpoint').waitFor();
  await inspect(page, 'start-refused');
  expect(upstream.documentRequests).toEqual([]);
  await page.submit(`Trust ${upstream.host}`);

  await page.getByText('offers 2 of 2 tools').waitFor();
  await page.submit('Back');
  await page.getByText('Shop is connected').waitFor();
  await page.submit('Continue');
  await page.submit('Continue');
  await menu(page, 'Agents');
  await page.shows('Agents');
  await page.goto(`${server.url}/start`);
  await page.getByText('The API says: From Settings').waitFor();
  await page.enter({ 'Credential for token': 'shop-token' });
  await inspect(page, 'start-credential');
  await page.submit('Save credential');
  await page.submit('Continue');

  await page.getByLabel('Provider').selectOption('OpenAI-compatible server');
  await page.enter({ Name: 'Local', 'Base URL': `${model.url}/v1`, 'API key': MODEL_KEY });
  await page.submit('Add provider');
  await page.getByRole('button', { name: /^Trust/ }).waitFor();
  await inspect(page, 'start-model');
  await page.submit(`Trust ${new URL(model.url).host}`);
  await page.getByLabel('Model', { exact: true }).selectOption({ label: 'scripted · Local' });
  await page.getByRole('button', { name: 'Create agent' }).dblclick();

  await page.enter({ Message: model.script([callTool('getOrder', { id: '7' }), say('It ships today.')]) });
  await page.submit('Send');
  await page.getByText('It ships today.').waitFor();
  expect(upstream.requestsTo('GET /orders/7')).toMatchObject([{ headers: { authorization: 'Bearer shop-token' } }]);
  await page.reload();
  await page.enter({ Message: 'Thanks' });
  await page.submit('Send');
  await page.getByText('OK', { exact: true }).waitFor();
  await inspect(page, 'start-chat');

  const elsewhere = await visitIn(browser, `${server.url}/start`, admin);
  await elsewhere.shows('Chat');
  await elsewhere.submit('Back');
  await elsewhere.enter({ Instructions: 'Be brief.' });
  await elsewhere.submit('Save and chat');
  await elsewhere.shows('Chat');
  const [agent] = await server.api.all('~/agents');
  expect(await server.api.all(`~/agents/${agent.metadata.id}/variations`)).toMatchObject([
    { spec: { systemPromptTemplate: 'Be brief.' } },
  ]);
  expect([await made('agents'), await made('tool_sets')]).toEqual([1, 1]);
  await elsewhere.submit('Start over with another API');
  await elsewhere.getByRole('button', { name: 'Import tools' }).waitFor();
});
