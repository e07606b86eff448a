import { callTool, fail, say, startApp, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { inspect, launch, menu, signedInAs, visitIn } from '../../test/browser.mjs';

let app, browser, shop, runs;
let isKeyGood = false;

const afterMending = (text) => () => (isKeyGood ? say(text) : fail(401, 'Incorrect API key provided.'));

beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), launch()]);
  shop = await app.agentWithApi();
  shop.upstream.answer = ({ path }) => (path === '/orders/1' ? undefined : { status: 504 });
  const run = (message, replies, more) =>
    app.run(shop.agentId, [], { firstUserMessage: app.model.script(replies, message), ...more });
  const user = { tenant: { id: 'acme' }, subject: { id: 'u-7', name: 'Night shift' } };
  runs = {
    good: await run('Where is order 1?', [callTool('getOrder', { id: '1' }), say('It is in **Leeds**.')], user),
    hung: await run('Where is order 2?', [callTool('getOrder', { id: '2' }), say('I cannot tell.')]),
    refund: await run('Refund order 3', [callTool('refund', { order: '3' }), say('I am not sure that it worked.')]),
    refused: await run('Hello?', [afterMending('Hello again.')]),
    others: [await run('Anyone there?', [afterMending('Yes.')]), await run('Still there?', [afterMending('Yes.')])],
  };
});
afterAll(() => Promise.all([browser?.close(), app?.stop()]));

const visit = async (path) =>
  visitIn(browser, app.server.url + path, signedInAs(await app.server.operator(), app.server.url));

async function expectListed(page, ...titles) {
  const links = page.getByRole('region', { name: 'Objectives' }).locator('td:first-child a');
  await expect
    .poll(async () => (await links.allTextContents()).toSorted(), { timeout: 10_000 })
    .toEqual(titles.toSorted());
}

async function confirm(page, name) {
  await page.getByRole('dialog').getByRole('button', { name }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

it('opens the runs behind a figure or a bar, and keeps searches and filters in the address', async () => {
  const page = await visit('/');
  await page.getByRole('link', { name: 'Cost Unknown' }).waitFor();
  await page.getByRole('list', { name: /need attention/ }).waitFor();
  expect(await page.getByText('$0.00').count()).toBe(0);
  await inspect(page, 'overview');
  await page.getByRole('link', { name: 'Failed 3' }).click();
  await expectListed(page, 'Hello?', 'Anyone there?', 'Still there?');
  await page.getByText('Check the provider key').first().waitFor();
  await inspect(page, 'failed');

  await page.goBack();
  await page.getByRole('group', { name: 'With an error' }).getByRole('link').last().focus();
  await page.keyboard.press('End');
  await page.keyboard.press('Enter');
  await expectListed(page, 'Where is order 2?', 'Refund order 3', 'Hello?', 'Anyone there?', 'Still there?');
  await inspect(page, 'filters');

  await page.submit('Clear');
  await page.enter({ Tool: 'getOrder' });
  await expectListed(page, 'Where is order 1?', 'Where is order 2?');
  await page.getByLabel('Outcome').selectOption('Answered with errors');
  await page.reload();
  await expectListed(page, 'Where is order 2?');
  await page.submit('Clear');
  await page.enter({ 'User or tenant': 'night' });
  await page.getByLabel('Agent', { exact: true }).selectOption(shop.agentId);
  await page.getByLabel('Variation').selectOption('default');
  await expectListed(page, 'Where is order 1?');

  await page.submit('Clear');
  await page.enter({ 'Search objectives': 'leeds' });
  await page.getByText('Nothing matches').waitFor();
  await page.getByLabel('Search every message').click();
  await expectListed(page, 'Where is order 1?');
  await page.submit('Clear');
  await page.getByText('Outcome unknown').last().waitFor();
  await inspect(page, 'objectives');
});

it('shows what the model got, retries a failed turn once for a double click, and clears the rest', async () => {
  const page = await visit(`/objectives/${runs.refused.id}`);
  await page.getByText('This turn failed').waitFor();
  await page.submit('Problem');
  await inspect(page, 'failure');
  await page.submit('See what the model got');
  await page.getByRole('dialog').getByText('Hello?').waitFor();
  await inspect(page, 'model-request');
  await page.getByRole('tab', { name: 'Tools' }).click();
  await page.getByText('"name": "refund"').waitFor();
  await page.keyboard.press('Escape');

  isKeyGood = true;
  await page.getByRole('button', { name: 'Retry' }).dblclick();
  await page.getByText('Hello again.').waitFor();
  await page.getByText('Answered', { exact: true }).waitFor();
  await page.getByText('Retried.').waitFor();
  await page.getByText('No price').waitFor();
  expect(app.model.bodiesOf('Hello?')).toHaveLength(2);

  await app.api.post(`${runs.others[0].path}:cancel`);
  await menu(page, 'Overview');
  await page.getByRole('link', { name: 'Failed 2' }).click();
  await page.submit('Retry all');
  await confirm(page, 'Retry 1 objective');
  await expectListed(page, 'Anyone there?');
  await page.submit('Dismiss all');
  await confirm(page, 'Dismiss 1 failure');
  await expectListed(page);
});

it('retries only the failures that it has shown, and none that was dismissed', async () => {
  const agentId = await app.agent();
  const failing = (message) =>
    app.run(agentId, [], { firstUserMessage: app.model.script([fail(401, 'Bad key.')], message) });
  const [shown, dismissed] = [await failing('Shown'), await failing('Dismissed')];
  await app.api.post(`${dismissed.path}:dismissFailure`);
  const page = await visit(`/objectives?outcome=failed&agentId=${agentId}`);
  await page.submit('Retry all');
  await page.getByRole('dialog').getByText('Shown').waitFor();
  await inspect(page, 'retry-all');
  const later = await failing('Later');
  await confirm(page, 'Retry 1 objective');
  await shown.untilEvents('notice', 2);
  await Promise.all([dismissed.untilIdle(), later.untilIdle()]);
  expect(['Shown', 'Dismissed', 'Later'].map((text) => app.model.bodiesOf(text).length)).toEqual([2, 1, 1]);
});

it('never calls a write that timed out a failure, and records what became of it', async () => {
  const page = await visit(`/objectives/${runs.refund.id}`);
  await page.getByRole('button', { name: 'Tool refund Outcome unknown' }).waitFor();
  expect(await page.getByText('Failed', { exact: true }).count()).toBe(0);
  await inspect(page, 'outcome-unknown');
  await page.submit('It took effect');
  await confirm(page, 'It took effect');
  await page.getByRole('button', { name: 'Tool refund Took effect' }).waitFor();
  await until(async () => (await app.api.get('~/attention')).outcomeUnknown === 0);
  expect(shop.upstream.requestsTo('POST /refunds')).toHaveLength(1);
});
