import { callTool, fail, say, signUp, until } from '@cadenya/testing';
import { beforeAll, expect, it } from 'vitest';
import { MARKUP, act, inspect, markupIn, menu, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, admin, visit } = await startConsole();
const { api } = app;
let shop, runs, suitePath, held;

/** The draft's instructions change what the model does. */
const either = (live, draft) => async (body) => {
  await held;
  return JSON.stringify(body.messages[0]).includes('Be careful') ? draft : live;
};
const refund = (order) => callTool('refund', { order });

beforeAll(async () => {
  shop = await app.agentWithApi();
  await api.patch('~/models/scripted.scripted', {
    pricingOverride: { inputPricePerMillionTokens: 300, outputPricePerMillionTokens: 1500 },
    updateMask: 'pricingOverride.inputPricePerMillionTokens,pricingOverride.outputPricePerMillionTokens',
  });
  const run = (message, replies) => app.run(shop.agentId, [], { firstUserMessage: app.model.script(replies, message) });
  runs = {
    bad: await run('Refund order 3', [either(refund('8'), refund('3')), say('It is refunded.')]),
    good: await run('Refund order 1', [
      either(say('Are you sure?'), say('Shall I?')),
      callTool('getOrder', { id: '1' }),
      either(refund('1'), refund('10')),
      say(`Done. ${MARKUP}`),
    ]),
    other: await run(`Hello ${MARKUP}`, [say('Hello.')]),
  };
  await runs.good.continue('Yes');
  await runs.good.untilEvents('assistantMessage', 4);
  await runs.good.untilIdle();
  await api.post(`${runs.bad.path}/feedback`, { data: { score: -1, comment: 'Wrong order' } });
  const [{ spec }] = await api.all(`~/agents/${shop.agentId}/variations`);
  await api.post(`~/agents/${shop.agentId}/variations`, {
    metadata: { name: 'Careful' },
    spec: { ...spec, systemPromptTemplate: 'Be careful.', draft: true },
  });
});

const link = (page, name) => page.getByRole('link', { name, exact: typeof name === 'string' }).first();
const rowsOf = (page, name) => page.getByRole('region', { name, exact: true }).locator('tbody tr');
const expectRows = (page, name, count) =>
  expect.poll(() => rowsOf(page, name).count(), { timeout: 10_000 }).toBe(count);

it('keeps a bad run as a case, asks for its checks, and keeps others by a filter', async () => {
  const page = await visit('/suites');
  await page.getByText('No suites').waitFor();
  await menu(page, 'Objectives');
  await page.submit('More filters');
  await page.getByLabel('Feedback').selectOption('Rated down');
  await expectRows(page, 'Objectives', 1);
  await link(page, 'Refund order 3').click();
  await page.getByRole('button', { name: 'Keep as case', exact: true }).dblclick();
  await page.getByText('It was rated down: Wrong order').waitFor();
  const suites = await api.all('~/suites');
  expect(suites).toHaveLength(1);
  suitePath = `/suites/${suites[0].metadata.id}`;

  for (const name of ['Calls it must make: from the recording', 'Calls it must not make: from the recording']) {
    await page.submit(name);
    await page.getByRole('menu', { name }).getByRole('menuitem', { name: 'refund order: "8"' }).click();
  }
  for (const fold of ['What it says', 'Cost and steps']) await page.getByText(fold, { exact: true }).click();
  await page.enter({ 'Calls it must make: arguments 1': '{"order": 3', 'It must say': 'refunded' });
  await page.submit('Save');
  await page.getByText('Calls it must make, row 1 is not valid JSON').waitFor();
  await page.enter({ 'Calls it must make: arguments 1': '{"order": "3"}', 'Calls it must make: times 1': '1' });
  await page.enter({ 'Most cost, in dollars': '0.07' });
  await inspect(page, 'case-needing-checks');
  await page.submit('Save');
  await page.getByText('Saved.').waitFor();
  expect(await page.getByText('Needs checks').count()).toBe(0);
  await tab(page, 'Stubs');
  await page.submit('Stubs: add a row');
  await page.enter({ 'Stubs: tool 1': 'refund', 'Stubs: arguments 1': '{"order": "3"}', 'Stubs: result 1': 'OK' });
  await page.submit('Save');
  await page.getByText('Saved.').waitFor();
  const [{ spec }] = await api.all(`~${suitePath}/cases`);
  expect(spec.stubs).toEqual([{ tool: 'refund', arguments: { order: '3' }, result: 'OK' }]);
  expect(spec.checks).toEqual({
    calls: [{ tool: 'refund', arguments: { order: '3' }, times: 1 }],
    forbiddenCalls: [{ tool: 'refund', arguments: { order: '8' } }],
    text: { contains: ['refunded'] },
    maxCostCents: 7,
  });

  await menu(page, 'Objectives');
  // In one task, so that the dialog opens before the address has the filter.
  await page.getByRole('button', { name: 'Keep as cases' }).evaluate((button) => {
    const outcome = document.querySelector('select[aria-label=Outcome]');
    outcome.value = 'failed';
    outcome.dispatchEvent(new Event('change', { bubbles: true }));
    button.click();
  });
  await page.getByText('No objective matches these filters.').waitFor();
  await page.keyboard.press('Escape');
  await page.submit('Clear');
  await page.enter({ 'Search objectives': 'Hello' });
  await page.submit('Keep as cases');
  await page.getByText('Filtered by: “Hello”').waitFor();
  await page.getByRole('button', { name: 'Keep 1 objective' }).waitFor();
  await inspect(page, 'keep-filtered');
  await page.submit('Cancel');
  await page.submit('Clear');
  await page.submit('Keep as cases');
  await page.getByText('3 objectives of “agent”, into the suite “agent”').waitFor();
  await inspect(page, 'keep-many');
  await page.submit('Keep 3 objectives');
  await page.getByText('Skipped 1: The suite has it already.').waitFor();
  await page.getByRole('dialog').getByRole('link', { name: 'agent' }).click();
  await expectRows(page, 'Cases', 3);
  await inspect(page, 'suite');
  expect(await markupIn(page)).toBe(0);
});

it('evaluates a draft against the live variation, and shows where a regressed case went another way', async () => {
  const sent = shop.upstream.requests.length;
  const page = await visit(suitePath);
  await page.submit('Evaluate');
  await page.enter({ 'Trials of each case': '2' });
  await inspect(page, 'start-evaluation');
  let release;
  held = new Promise((resolve) => (release = resolve));
  await page.submit('Start');
  await page.shows('Careful against default');
  await page.getByRole('progressbar', { name: 'Trials finished' }).waitFor({ state: 'attached' });
  await inspect(page, 'evaluation-running');
  release();
  await page
    .getByRole('status')
    .getByText(/^Too few cases to tell: /)
    .waitFor();
  await page.getByRole('list', { name: 'Improved' }).getByText('Passed 0 of 2, now 2 of 2').waitFor();
  expect(await page.getByRole('group', { name: 'Candidate' }).innerText()).toMatch(
    /67%\s+4 passed, 2 failed[^]*pass\^2/,
  );
  await page.getByText('Failed 4', { exact: true }).click();
  await expectRows(page, 'Trials', 4);
  await inspect(page, 'evaluation');

  await page.getByRole('list', { name: 'Regressed' }).getByRole('link', { name: 'Refund order 1' }).click();
  const first = page.getByRole('listitem').filter({ hasText: 'First difference' });
  await page.getByRole('region', { name: /^default \(baseline.* beside Careful/ }).waitFor();
  expect(await first.locator('mark').allInnerTexts()).toEqual(['  "order": "1"', '  "order": "10"']);
  await first.getByText('Mock', { exact: true }).waitFor();
  await first.getByText('Left the recording here.').waitFor();
  await page.getByLabel('Compare with').selectOption('Beside the recording');
  await page.getByRole('region', { name: /^Recording beside Careful/ }).waitFor();
  await inspect(page, 'side-by-side');
  expect(await markupIn(page)).toBe(0);

  await link(page, 'Timeline').click();
  await page.getByRole('button', { name: /getOrder Done Recorded/ }).waitFor();
  await page.getByRole('button', { name: /refund Done Mock/ }).waitFor();
  await inspect(page, 'replay');
  await link(page, 'See its evaluation').click();
  await page.shows('Careful against default');
  expect(shop.upstream.requests).toHaveLength(sent);
});

it('charts a suite over time, and compares two evaluations', async () => {
  const page = await visit(`/agents/${shop.agentId}?tab=Variations`);
  await act(page, 'default', 'Evaluate');
  await page.submit('Start');
  await page.getByRole('button', { name: 'Run again' }).waitFor();
  await page.getByRole('main').getByRole('link', { name: 'agent' }).last().click();
  await expectRows(page, 'Evaluations', 2);
  await expect.poll(() => page.getByRole('group', { name: 'Pass rate' }).getByRole('link').count()).toBe(2);
  await inspect(page, 'history');
  await tab(page, 'Compare');
  await page.getByRole('list', { name: 'Regressed' }).getByText('Passed 2 of 2, now 0 of 1').waitFor();
  await link(page, 'Refund order 3').click();
  await page
    .getByRole('region', { name: /^Careful \(baseline.* beside default/ })
    .getByText('Stub', { exact: true })
    .waitFor();
});

it('keeps every digit of a long number in a check', async () => {
  const text = '{"order":9007199254740993}';
  const { id } = await app.run(shop.agentId, [callTool('refund', text), say('Done.')]);
  const { added } = await api.post(`~${suitePath}/cases:keep`, { objectiveIds: [id] });
  const page = await visit(`${suitePath}/cases/${added[0].id}`);
  await page.submit('Calls it must make: from the recording');
  await page.getByRole('menuitem').click();
  await page.submit('Save');
  await page.getByText('Saved.').waitFor();
  await page.reload();
  expect(await page.getByLabel('Calls it must make: arguments 1').inputValue()).toContain('9007199254740993');
});

it('asks which of several suites, replays one objective, and cancels', async () => {
  const second = await api.post('~/suites', { metadata: { name: 'Refunds' }, spec: { agentId: shop.agentId } });
  const page = await visit(`/objectives/${runs.good.id}`);
  await page.submit('Keep as case');
  await page.getByLabel('Suite', { exact: true }).selectOption('Refunds');
  await page.submit('Keep');
  await link(page, 'Kept. Open the case').waitFor();
  expect(await api.all(`~/suites/${second.metadata.id}/cases`)).toHaveLength(1);

  held = new Promise(() => {});
  await page.submit('Replay on a variation');
  await page.submit('Start');
  await page.getByText('It goes on if you leave.').waitFor();
  await link(page, 'agent').click();
  await act(page, 'Careful', 'Delete');
  await page.getByText('a running evaluation whose candidate it is').waitFor();
  await inspect(page, 'delete-evaluated');
  await page.getByRole('dialog').getByRole('link').click();
  await page.submit('Cancel the evaluation');
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel the evaluation' }).click();
  await page.getByText('Cancelled', { exact: true }).waitFor();
  await menu(page, 'Evaluations');
  await expectRows(page, 'Evaluations', 3);
});

/** A suite of two cases, and an evaluation in which one trial of the first errored. */
async function troubled() {
  held = undefined;
  let tries = 0;
  const wrong = (body) => {
    if (!JSON.stringify(body.messages[0]).includes('Be careful')) return say('Hello.');
    return tries++ === 0 ? fail(401, 'Bad key.') : say('Go away.');
  };
  const { agentId } = shop;
  const { metadata: suite } = await api.post('~/suites', { metadata: { name: 'Greetings' }, spec: { agentId } });
  const path = `/suites/${suite.id}`;
  const add = (name, text, spec) => {
    const messages = [
      { role: 'user', text },
      { role: 'assistant', text: 'Hello, **friend**.' },
    ];
    return api.post(`~${path}/cases`, { metadata: { name }, spec: { messages, ...spec } });
  };
  const checks = { text: { contains: ['Hello'] } };
  const first = await add('Morning', app.model.script([wrong]), { task: 'greet-7', score: 0.5, checks });
  await add('Evening', 'Good evening');
  const [live, draft] = await api.all(`~/agents/${agentId}/variations?sortOrder=asc`);
  const sides = { variationId: draft.metadata.id, baselineVariationId: live.metadata.id };
  const { metadata } = await api.post('~/evaluations', {
    spec: { agentId, ...sides, suiteId: suite.id, caseIds: [first.metadata.id], trials: 2 },
  });
  const evaluationPath = `/evaluations/${metadata.id}`;
  await until(async () => (await api.get(`~${evaluationPath}`)).info.finishedAt);
  return { path, evaluationPath };
}

it('lets an approver read a suite and its evaluation, and finds a case by its task', async () => {
  const { path, evaluationPath } = await troubled();
  const { id } = (await api.get('/v1/whoami')).defaultWorkspace;
  const invited = { email: 'staff@example.com', role: 'ROLE_APPROVER' };
  const { invitationUrl } = await admin.post(`/v1/account/workspaces/${id}/members`, invited);
  const page = await visit(evaluationPath, await signUp(app.server, invited.email, invitationUrl));
  const refused = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  await page.getByText('Passed 2 of 2, now 0 of 1 (1 errored)').waitFor();
  await link(page, 'Greetings').click();
  await tab(page, 'Settings');
  await tab(page, 'Cases');
  await page.enter({ 'Search cases': 'GREET-7' });
  await expectRows(page, 'Cases', 1);
  await inspect(page, 'cases-searched');
  await link(page, 'Morning').click();
  await page.getByText('task greet-7 · scored 50%').waitFor();
  await page.getByRole('region', { name: 'Recording' }).locator('strong', { hasText: 'friend' }).waitFor();
  expect(await page.getByLabel('It must say', { exact: true }).isDisabled()).toBe(true);
  expect(await page.getByRole('button', { name: 'Save' }).count()).toBe(0);
  await inspect(page, 'case-read-only');
  await page.goBack();
  expect(await page.getByLabel('Search cases').inputValue()).toBe('GREET-7');
  await expectRows(page, 'Cases', 1);
  expect(refused).toEqual([]);

  const member = await visit(path);
  await act(member, 'Greetings', 'Delete');
  await member.getByText('with its 2 cases').waitFor();
  await member.submit('Delete');
  await member.shows('Suites');
  await page.goto(app.server.url + evaluationPath);
  await page.getByText('Greetings (deleted)').waitFor();
  await link(page, 'Morning').click();
  await page.getByRole('button', { name: 'The case was deleted' }).waitFor();
});
