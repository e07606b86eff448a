import { APPROVE_WRITES, ORDERS_API, cadenya, callTool, jsonBody, matching, openApi, say } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { MARKUP, inspect, markupIn, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, visit } = await startConsole();

it('previews and saves a policy, tries a tool, and keeps markup as text', async () => {
  const { upstream, toolSet, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const path = `~/tool_sets/${toolSet.metadata.id}`;
  const [getOrder] = (await app.api.all(`${path}/tools`)).filter(({ metadata }) => metadata.name === 'getOrder');
  await app.api.patch(`${path}/tools/${getOrder.metadata.id}`, { spec: { description: MARKUP } });
  upstream.answer = () => ({ headers: { 'content-type': 'text/plain' }, body: MARKUP });

  const page = await visit(`/tool-sets/${toolSet.metadata.id}`);
  await page.getByRole('button', { name: /getOrder/ }).click();
  await page.getByRole('tabpanel', { name: 'Definition' }).getByText('bold', { exact: true }).waitFor();
  await page.getByRole('term').getByText('id string, required').waitFor();
  await tab(page, 'Edit');
  await page.enter({ Name: 'findOrder' });
  await tab(page, 'Definition');
  await page.getByRole('button', { name: /refund/ }).click();
  await page.submit('Keep editing');
  await tab(page, 'Edit');
  await page.submit('Save');
  await page.shows('findOrder');
  expect(await markupIn(page)).toBe(0);

  await page.getByRole('button', { name: /refund/ }).click();
  await page.shows('refund');
  await tab(page, 'Try it');
  await page.enter({ Arguments: '{"order": "9"}' });
  await page.submit('Call it');
  await page.getByText('Needs approval').waitFor();
  expect(upstream.requests).toEqual([]);
  await page.submit('Approve and send this request');
  await page.getByRole('tabpanel', { name: 'Try it' }).getByText(MARKUP).waitFor();
  expect(upstream.requestsTo('POST /refunds')).toHaveLength(1);
  await inspect(page, 'tools');

  const objective = await app.run(agentId, [callTool('findOrder', { id: '1' }), say(MARKUP)]);

  await tab(page, 'Policy');
  await page.getByRole('button', { name: /refund/ }).click();
  await page.getByText('"customerId"').waitFor();
  await page.submit('Hide a parameter');
  await page.enter({ Parameter: 'customerId' });
  await page.submit('Apply');
  await page.locator('pre', { hasText: '"order"', hasNotText: 'customerId' }).waitFor();
  const leaveOut = page.getByRole('group', { name: 'Leave out tools where' });
  await leaveOut.getByRole('button', { name: 'Add a condition' }).click();
  await leaveOut.getByLabel('Text').fill('getOrder');
  await page.getByText('offers 1 of 2 tools').waitFor();
  expect((await app.api.get(path)).info.availableTools).toBe(2);
  await inspect(page, 'policy');
  await page.submit('Save policy');
  await page.getByText('Saved.', { exact: true }).waitFor();
  expect(await app.api.get(path)).toMatchObject({
    info: { availableTools: 1 },
    spec: { overlays: [{ key: 'remove-customerId' }], adapter: { openapi: APPROVE_WRITES } },
  });
  await page.getByLabel('Ask a person').selectOption('never');
  await page.submit('Save policy');
  await expect
    .poll(async () => (await app.api.get(path)).spec.adapter.openapi.toolApprovals.always, { timeout: 10_000 })
    .toBe(false);

  await tab(page, 'Tools');
  await page.getByRole('button', { name: /findOrder/ }).click();
  await page.getByText("The policy's filters leave it out").waitFor();
  expect(await page.getByRole('button', { name: 'Restore' }).count()).toBe(0);

  const long = (n) => [`/t${n}`, { get: { operationId: `t${n}`, description: 'Reads a thing. '.repeat(20) } }];
  const refund = { post: { operationId: 'refund', requestBody: jsonBody({ customerId: { type: 'integer' } }) } };
  const many = Object.fromEntries(Array.from({ length: 230 }, (_, n) => long(n)));
  upstream.document = openApi({ ...ORDERS_API.paths, '/refunds': refund, ...many });
  await tab(page, 'Syncs');
  await page.submit('Sync now');
  await page.getByText('230 added').waitFor();
  await page.getByText('~ refund dropped argument order').waitFor();
  await page.getByRole('group', { name: 'Legend' }).getByText('A call that worked may now fail').waitFor();
  await inspect(page, 'syncs');
  await tab(page, 'Tools');
  await page.getByText(/offers 231 of 232 tools.*gets one search tool/).waitFor();

  await tab(page, 'Credentials');
  await page.getByText('Send a secret header').click();
  await page.enter({ Header: 'X-Key', Value: 'a-secret-value' });
  await page.submit('Add header');
  await page.getByText('Calls are sent with: X-Key').waitFor();
  await page.getByRole('cell', { name: 'X_KEY', exact: true }).waitFor();
  await inspect(page, 'credentials');

  await tab(page, 'MCP clients');
  await page.getByText('mcpServers').first().waitFor();
  const shown = await page.locator('main pre').allTextContents();
  const address = JSON.parse(shown[0]).mcpServers.cadenya.url;
  const printed = ['claude', 'cursor', 'vscode'].map((client) =>
    cadenya(['mcp', 'config', client, '--address', address]),
  );
  expect((await Promise.all(printed)).map(({ stdout }) => stdout.trim())).toEqual(shown);

  await page.goto(`${app.server.url}/objectives/${objective.id}`);
  await page.getByRole('button', { name: /^Tool findOrder/ }).click();
  await page.locator('pre', { hasText: MARKUP }).waitFor();
  expect([await page.getByText(MARKUP).count(), await markupIn(page)]).toEqual([2, 0]);
});

it('pins by a form, shows what escapes the pin, and loses nothing that it does not show', async () => {
  // Every name contains the empty text, which the editor takes for an unfinished condition.
  const matcher = { type: 'contains', contains: '' };
  const toolApprovals = { type: 'only', only: { filters: [{ attribute: 'ATTRIBUTE_NAME', matcher }] } };
  const headers = { 'X-Api-Key': 'literal-key', authorization: 'Bearer old' };
  const trim = {
    key: 'trim',
    selector: { conditions: [{ type: 'attribute', attribute: matching('METHOD', 'GET').filters[0] }] },
    resultActions: [{ type: 'transform', transform: { contentTemplate: 'old', onError: 'ON_ERROR_RAW_CONTENT' } }],
    widgetArgumentExposure: { enabled: true },
  };
  const upstream = await app.upstream();
  const toolSet = await app.toolSet(upstream, { toolApprovals, headers }, { overlays: [trim] });
  const path = `~/tool_sets/${toolSet.metadata.id}`;
  const change = (name, value) =>
    app.api.patch(path, {
      spec: { adapter: { openapi: { [name]: value } } },
      updateMask: `spec.adapter.openapi.${name}`,
    });

  const page = await visit(`/tool-sets/${toolSet.metadata.id}?tab=Policy`);
  await page.getByRole('button', { name: /^Edit: Reshapes/ }).click();
  await page.enter({ 'What the model gets': 'new' });
  await page.submit('Apply');
  await page.submit('Pin a parameter');
  await page.enter({ Parameter: 'customerId', 'Name of the pin': 'user' });
  await inspect(page, 'pin-form');
  await page.submit('Apply');
  await page.getByText('confines 1 of 2 tools').waitFor();
  await inspect(page, 'pinned');
  await page.submit('Show the one that it does not');
  expect(await page.getByRole('region', { name: 'Tools' }).getByRole('listitem').allTextContents()).toEqual([
    expect.stringMatching(/getOrder.*Not confined/),
  ]);

  await page.getByRole('tab', { name: 'Credentials' }).click();
  await page.submit('Keep editing');
  const asking = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  const prompt = await asking;
  expect(prompt.type()).toBe('beforeunload');
  await prompt.dismiss();
  const includeTools = matching('METHOD', 'GET', 'POST');
  await change('includeTools', includeTools);
  await page.submit('Save policy');
  await page.getByText('Saved.', { exact: true }).waitFor();
  trim.resultActions[0].transform.contentTemplate = 'new';
  expect((await app.api.get(path)).spec).toMatchObject({
    overlays: [trim, { parameterActions: [{ pin: { path: 'customerId', pinnedParameter: 'user' } }] }],
    adapter: { openapi: { toolApprovals, includeTools } },
  });

  await tab(page, 'Credentials');
  await page.getByText('Send a secret header').click();
  await change('headers', { ...headers, 'X-Later': 'kept' });
  await page.enter({ Value: 'Bearer new' });
  await page.submit('Add header');
  await page.getByText('Saved.', { exact: true }).waitFor();
  const objective = await app.start(await app.agent({ toolSets: [toolSet] }), [callTool('getOrder', { id: '1' })]);
  await objective.approve((await objective.untilEvents('toolApprovalRequested'))[0]);
  await objective.untilIdle();
  expect(upstream.requests).toMatchObject([
    { headers: { authorization: 'Bearer new', 'x-api-key': 'literal-key', 'x-later': 'kept' } },
  ]);
});
