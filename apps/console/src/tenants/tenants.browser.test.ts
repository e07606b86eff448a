import { CLIENT, consent, startAuthorizationServer } from '@cadenya/gateway/testing';
import { say, until } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { MARKUP, act, inspect, markupIn, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();

async function connectAccount(parties) {
  const [issuer, upstream] = await Promise.all([startAuthorizationServer(), app.upstream()]);
  onTestFinished(() => issuer.close());
  await app.trust(issuer.host);
  const toolSetId = (await app.toolSet(upstream)).metadata.id;
  const authorizationCode = { ...CLIENT, issuer: issuer.url, resource: upstream.url, scopes: ['orders'] };
  const { body } = await app.api.attempt('PUT', `~/tool_sets/${toolSetId}/auth`, {
    spec: { type: 'authorizationCode', authorizationCode },
  });
  issuer.redirectUris.add(body.info.redirectUri);
  const { url } = await app.api.post('~/connections:createLink', { toolSetId, ...parties });
  await app.api.post('~/connections:confirm', { code: await consent(url, 'buyer'), ...parties });
}

it("finds a tenant and a user's objectives, ends a connection and a session, and erases that tenant alone", async () => {
  const page = await visit('/tenants');
  await page.getByText('A tenant appears when').waitFor();
  await inspect(page, 'tenants-empty');

  const agentId = await app.agent();
  const acme = { id: 'acme', name: 'Acme Ltd' };
  for (const [tenant, subject, words] of [
    [acme, { id: 'u1', name: 'Buyer' }, 'Where is my kettle?'],
    [acme, { id: 'u2', name: MARKUP }, 'I want a refund.'],
    [{ id: 'globex' }, { id: 'u1' }, 'Do you ship abroad?'],
  ]) {
    const firstUserMessage = app.model.script([say('Let me see.')], words);
    await app.api.post('~/objectives', { agentId, firstUserMessage, tenant, subject });
  }
  const spec = { agentId, originAllowlist: ['https://shop.example.com'] };
  const widget = await app.api.post('~/widgets', { metadata: { name: 'Help' }, spec });
  await app.api.post('~/widget_sessions', {
    spec: { widgetId: widget.metadata.id, tenant: acme, subject: { id: 'u1' } },
  });

  await connectAccount({ tenant: acme, subject: { id: 'u1' } });

  await page.reload();
  await page.getByRole('link', { name: 'globex' }).waitFor();
  await inspect(page, 'tenants');
  await page.enter({ 'Search tenants': 'ltd' });
  await page.getByRole('link', { name: 'globex' }).waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'Acme Ltd' }).click();
  await page.getByRole('link', { name: MARKUP }).waitFor();
  expect(await markupIn(page)).toBe(0);
  await inspect(page, 'tenant');
  await tab(page, 'Objectives');
  await page.getByText('I want a refund.').waitFor();
  expect(await page.getByText('Do you ship abroad?').count()).toBe(0);
  await tab(page, 'Users');
  await page.getByRole('link', { name: 'Buyer' }).click();
  await page.getByText('Where is my kettle?').waitFor();
  await page.getByText('I want a refund.').waitFor({ state: 'detached' });
  await inspect(page, 'tenant-objectives');

  await tab(page, 'Connections');
  await page.getByRole('row', { name: /Buyer .*orders/ }).waitFor();
  await inspect(page, 'tenant-connections');
  await act(page, 'Buyer', 'Disconnect');
  await page.submit('Disconnect');
  await page.getByText('No connections').waitFor();
  await page.keyboard.press('Escape');

  await tab(page, 'Sessions');
  await act(page, 'Buyer', 'End session');
  await page.submit('End session');
  await page.getByText('Revoked').waitFor();

  await act(page, 'Acme Ltd', 'Erase');
  await page.getByText('2 objectives, with every message').waitFor();
  expect(await page.getByRole('button', { name: 'Erase for good' }).isDisabled()).toBe(true);
  await page.enter({ 'Type acme to confirm': 'acme' });
  await inspect(page, 'tenant-erase');
  await page.keyboard.press('Enter');
  await page.shows('Tenants');
  await until(async () => (await app.api.all('~/tenants')).length === 1);
  expect((await app.api.all('~/objectives')).map((one) => one.firstUserMessage)).toEqual(['Do you ship abroad?']);
});

it('sets a webhook up, shows why a delivery fails and what it holds, and sends it again', async () => {
  const [agentId, receiver] = [await app.agent(), await app.upstream()];
  const page = await visit(`/agents/${agentId}?tab=Webhooks`);
  await page.getByText('Save a URL above').waitFor();
  await inspect(page, 'webhooks-empty');
  await page.enter({ 'Webhook URL': `${receiver.url}/hook` });
  await page.submit('Save');
  await page.getByText('Saved.').waitFor();

  const isRefused = ({ json }) => json.type.endsWith('assistant_message');
  receiver.answer = (request) => (isRefused(request) ? { status: 503, headers: { 'retry-after': '600' } } : {});
  await app.run(agentId, [say('It ships today.')]);
  await page
    .getByRole('row', { name: /Assistant message Retrying The endpoint answered HTTP 503. Next try/ })
    .waitFor();
  await inspect(page, 'webhooks');
  await page.getByLabel('Status').selectOption('Sending or retrying');
  await page.getByRole('row', { name: /User message/ }).waitFor({ state: 'detached' });
  await act(page, 'Assistant message', 'Payload');
  await page.getByRole('dialog').getByText('It ships today.').waitFor();
  await inspect(page, 'webhook-payload');
  await page.submit('Close');

  receiver.answer = () => ({});
  await act(page, 'Assistant message', 'Send now');
  await page.getByText('Nothing matches').waitFor();
  expect(receiver.requests.filter(isRefused)).toHaveLength(2);

  const secret = async () => (await admin.get('/v1/account')).info.webhookEventsHmacSecret;
  const before = await secret();
  await page.submit('Show secret');
  await page.getByText(before).waitFor();
  await page.submit('Replace secret');
  await page.getByRole('dialog').getByRole('button', { name: 'Replace secret' }).click();
  await page.getByText(before).waitFor({ state: 'detached' });
  await page.getByText(await secret()).waitFor();
});
