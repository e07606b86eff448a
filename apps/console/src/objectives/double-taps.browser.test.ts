import { APPROVE_WRITES, callTool, objectiveAt, say, startApp, together, until } from '@cadenya/testing';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { inspect, launch, signedInAs, visitIn } from '../../test/browser.mjs';

let app, browser;
beforeAll(async () => ([app, browser] = await Promise.all([startApp(), launch()])));
afterAll(() => Promise.all([browser?.close(), app?.stop()]));

// The tests share an inbox, where what one left waiting would fail the next.
afterEach(async () => {
  for (const { objectiveId } of await app.api.all('~/approvals'))
    await app.api.post(`~/objectives/${objectiveId}:cancel`);
});

const visit = async (path, options) =>
  visitIn(browser, app.server.url + path, { ...signedInAs(await app.server.operator(), app.server.url), ...options });

const refunds = (...orders) => together(...orders.map((order) => callTool('refund', { order })));

/**
 * Runs in the page. A busy machine can take longer between two presses than the guard waits, so the test holds the
 * clock that the guard reads. `taken` counts the presses that it lets through.
 */
function watchPresses() {
  const watch = (globalThis.watch = { taken: 0, heldAt: undefined });
  const now = performance.now.bind(performance);
  performance.now = () => watch.heldAt ?? now();
  Object.defineProperty(Event.prototype, 'timeStamp', { get: performance.now });
  addEventListener('click', ({ target }) => target.closest('button:not([aria-expanded])') && watch.taken++);
}

it.each([
  ['inbox', () => '/approvals'],
  ['timeline', ({ id }) => `/objectives/${id}`],
  ['playground', ({ id }, agentId) => `/agents/${agentId}?objective=${id}`],
])('lets no second tap or Enter decide the next call in the %s', async (name, pathOf) => {
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const objective = await app.start(agentId, [refunds('a', 'b', 'c', 'd')]);
  await objective.untilEvents('toolApprovalRequested', 4);
  const page = await visit(pathOf(objective, agentId), {
    hasTouch: true,
    viewport: { width: 1280, height: 1600 },
  });
  const approve = page.getByRole('button', { name: 'Approve', exact: true });
  const presses = [
    ({ x, y }) => page.mouse.click(x + 20, y + 15),
    ({ x, y }) => page.touchscreen.tap(x + 20, y + 15),
    () => approve.first().press('Enter'),
  ];
  await approve.first().waitFor();
  await page.evaluate(watchPresses);
  const hold = (isHeld) =>
    page.evaluate((is) => (globalThis.watch.heldAt = is ? performance.now() : undefined), isHeld);
  const taken = () => page.evaluate(() => globalThis.watch.taken);
  for (const [index, press] of presses.entries()) {
    // What loads late can move the button, and the guard then rightly ignores the press.
    while ((await taken()) === index) {
      await hold(false);
      await approve.first().click({ trial: true });
      await hold(true);
      await press(await approve.first().boundingBox());
    }
    await until(async () => (await approve.count()) === 3 - index);
    await press(await approve.first().boundingBox());
    if (process.env.CONSOLE_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.CONSOLE_SCREENSHOTS}/slid-${name}.png` });
    expect([await taken(), (await objective.payloads('toolApproved')).length]).toEqual([index + 1, index + 1]);
  }
  await hold(false);
  await approve.click();
  await objective.untilIdle();
  expect([upstream.requests.length, await page.getByRole('alert').count()]).toEqual([4, 0]);
});

it("approves a conversation's calls together, and allows a tool for the turn", async () => {
  const { upstream, agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const objective = await app.start(agentId, [refunds('a', 'b', 'c'), refunds('d'), refunds('e')]);
  const [first] = await objective.untilEvents('toolApprovalRequested', 3);
  const page = await visit('/approvals');
  await page.getByRole('button', { name: 'Approve all 3' }).click({ trial: true });
  await inspect(page, 'approve-all');
  await page.route('**/tool_calls:approve', (route) => objective.deny(first).then(() => route.continue()));
  await page.getByRole('button', { name: 'Approve all 3' }).dblclick();
  await page.getByRole('alert').getByText('too late for 1 of 3 calls').waitFor();
  await page.getByText('"order": "d"').waitFor();
  await page.getByRole('button', { name: 'Allow this tool for the turn' }).click();
  await objective.untilIdle();
  expect(upstream.requests.map(({ json }) => json.order).toSorted()).toEqual(['b', 'c', 'd', 'e']);
});

it('warns an approver of a write that may already have been made', async () => {
  const { agentId, upstream } = await app.agentWithApi();
  upstream.answer = () => ({ status: 503 });
  const objective = await app.start(agentId, [refunds('a'), refunds('a')]);
  const [asked] = await objective.untilEvents('toolApprovalRequested');
  for (const path of ['/approvals', objective.path.replace('~', '')]) {
    const page = await visit(path);
    await page.getByText('This may already have been done').waitFor();
    await inspect(page, `repeat-${path.split('/')[1]}`);
  }
  await objective.deny(asked);
  expect(upstream.requests).toHaveLength(1);
});

it('says what a colleague decided first, unless it was the same', async () => {
  const { agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  const objective = await app.start(agentId, [refunds('a', 'b')]);
  await objective.untilEvents('toolApprovalRequested', 2);
  const page = await visit('/approvals');
  await page.route('**/tool_calls/*', async (route) => {
    await objective.approve({ toolCallId: /toolcall_\w+/.exec(route.request().url())[0] });
    await route.continue();
  });
  await page.getByRole('button', { name: 'Approve' }).first().click();
  await until(async () => (await page.getByRole('article').count()) === 1);
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.submit('Deny');
  await page.getByRole('alert').getByText('it was already approved').waitFor();
});

it('makes one objective and one message in the playground when every answer is lost', async () => {
  const agentId = await app.agent();
  const page = await visit(`/agents/${agentId}`);
  const sends = /objectives$|:continue$/;
  const prompt = app.model.script([say('First answer.'), say('Second answer.')]);
  for (const [Message, answer] of [
    [prompt, 'First answer.'],
    ['Again', 'Second answer.'],
  ]) {
    await page.route(sends, (route) => route.fetch().then(() => route.abort('connectionreset')));
    await page.enter({ Message });
    await page.submit('Send');
    await page.getByText('could not be reached').waitFor();
    await page.unroute(sends);
    await page.submit('Send');
    await page.getByText(answer).waitFor();
    await until(async () => (await page.getByLabel('Message').inputValue()) === '');
  }
  const [objective, ...others] = await app.api.all(`~/objectives?agentId=${agentId}`);
  expect([others, (await objectiveAt(app.api, objective.metadata.id).payloads('userMessage')).length]).toEqual([[], 2]);
});
