import { APPROVE_WRITES, callTool, fail, say, startApp, together, until } from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const refund = callTool('refund', { order: 'a' });
const getOrder = (id) => callTool('getOrder', { id });
const WITH_ERRORS = 'OBJECTIVE_OUTCOME_ANSWERED_WITH_ERRORS';
const infoOf = async ({ path }) => (await app.api.get(path)).info;
const idsOf = (...objectives) => objectives.map(({ id }) => id).toSorted();

const listed = async (query) =>
  (await app.api.all(`~/objectives?${new URLSearchParams(query)}`)).map(({ metadata }) => metadata.id).toSorted();

it('gives each objective one outcome, in its info, in the filter and in the counts', async () => {
  const { agentId, upstream } = await app.agentWithApi();
  const gated = await app.agentWithApi({ adapter: APPROVE_WRITES });
  upstream.answer = ({ path }) => (path === '/orders/1' ? undefined : { status: 503 });
  const held = () => new Promise(() => {});
  const [answered, recovered, withErrors, failed, unknown, closed, running, interrupted, asking] = await Promise.all([
    app.run(agentId, []),
    app.run(agentId, [getOrder('2'), getOrder('1')]),
    app.run(agentId, [getOrder('2')]),
    app.run(agentId, [fail(401, 'Bad key.')]),
    app.run(agentId, [refund]),
    app.run(agentId, []),
    app.start(agentId, [held]),
    app.start(agentId, [held]),
    app.start(gated.agentId, [refund]),
  ]);
  await Promise.all([asking.untilEvents('toolApprovalRequested'), interrupted.untilState('RUNNING')]);
  await Promise.all([app.api.post(`${closed.path}:cancel`), app.api.post(`${interrupted.path}:interrupt`)]);
  await interrupted.untilIdle();

  const expected = {
    RUNNING: [running],
    NEEDS_APPROVAL: [asking],
    ANSWERED: [answered, recovered],
    ANSWERED_WITH_ERRORS: [withErrors],
    FAILED: [failed],
    UNKNOWN: [unknown],
    INTERRUPTED: [interrupted],
    CLOSED: [closed],
  };
  for (const [name, objectives] of Object.entries(expected)) {
    const outcome = `OBJECTIVE_OUTCOME_${name}`;
    expect([name, await listed({ outcome })]).toEqual([name, idsOf(...objectives)]);
    for (const objective of objectives) expect((await infoOf(objective)).outcome).toBe(outcome);
  }
  expect(await listed({ hasErrors: true })).toEqual(idsOf(recovered, withErrors, failed, unknown));
  expect(await app.api.get('~/attention')).toEqual({ pendingApprovals: 1, failed: 1, outcomeUnknown: 1 });
  expect(await unknown.payloads('toolError')).toMatchObject([{ outcomeUnknown: true }]);
  const inDoubt = (objective) => app.api.all(`${objective.path}/tool_calls?outcomeUnknown=true`);
  expect([(await inDoubt(unknown)).length, await inDoubt(withErrors)]).toEqual([1, []]);
});

describe.concurrent('an objective', () => {
  it('needs attention after its end, until its failure is dismissed, and again at its next', async () => {
    const agentId = await app.agent();
    const [ended, open] = await Promise.all([0, 1].map(() => app.run(agentId, [fail(401, 'Bad key.')])));
    await app.api.post(`${ended.path}:cancel`);
    expect(await listed({ agentId, needsAttention: true })).toEqual(idsOf(ended, open));
    for (const { path } of [ended, open, open])
      expect((await app.api.post(`${path}:dismissFailure`)).info).toMatchObject({
        outcome: 'OBJECTIVE_OUTCOME_FAILED',
        needsAttention: false,
      });
    expect(await listed({ agentId, needsAttention: true })).toEqual([]);

    await app.api.post(`${open.path}:retry`);
    await open.untilEvents('notice', 2);
    expect(await listed({ agentId, needsAttention: true })).toEqual(idsOf(open));
    await expect(app.api.post(`${(await app.run(agentId, [])).path}:dismissFailure`)).rejects.toThrow('did not fail');
  });

  it('has errors while a failed call is not made good by a later one', async () => {
    const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    upstream.answer = ({ path }) => (path === '/orders/1' ? undefined : { status: 404 });
    const sideBySide = await app.start(agentId, [together(refund, callTool('refund', { order: 'b' }))]);
    const [first, second] = await sideBySide.untilEvents('toolApprovalRequested', 2);
    await sideBySide.approve(first);
    await sideBySide.untilEvents('toolError');

    const denied = await app.start(agentId, [refund, refund]);
    await denied.approve((await denied.untilEvents('toolApprovalRequested'))[0]);
    await denied.deny((await denied.untilEvents('toolApprovalRequested', 2))[1]);

    upstream.answer = () => undefined;
    await sideBySide.approve(second);
    await Promise.all([sideBySide.untilIdle(), denied.untilIdle()]);
    expect(await listed({ agentId, outcome: WITH_ERRORS })).toEqual(idsOf(sideBySide, denied));
  });

  it('has errors if its last reply was cut short or withheld', async () => {
    const agentId = await app.agent();
    const cut = (finish) => app.run(agentId, [say('Your refund', { finish }), say('Here is the rest.')]);
    const [long, filtered] = await Promise.all([cut('length'), cut('content_filter')]);
    expect(await listed({ agentId, outcome: WITH_ERRORS })).toEqual(idsOf(long, filtered));
    await long.continue('Go on.');
    await until(async () => (await infoOf(long)).outcome === 'OBJECTIVE_OUTCOME_ANSWERED');
  });

  it("does not call a sub-agent's write failed when an interrupt overtakes it", async () => {
    const { agentId: subAgentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    upstream.answer = () => new Promise(() => {});
    const boss = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId }] } });
    const parent = await app.start(boss, [callTool('agent_agent', { prompt: app.model.script([refund]) })]);
    const [call] = await parent.untilEvents('toolApprovalRequested');
    await parent.approve(call);
    await Promise.all([parent.untilEvents('toolCalled', 2), until(() => upstream.requests.length > 0)]);
    await app.api.post(`${parent.path}:interrupt`);
    const [{ toolCallId, outcomeUnknown }] = await parent.untilEvents('toolError');
    expect([toolCallId, outcomeUnknown]).toEqual([call.toolCallId, true]);
    expect((await app.api.get(`${parent.path}/tool_calls/${toolCallId}`)).outcomeUnknown).toBe(true);
  });

  it('tells an approver that a long message is cut', async () => {
    const { agentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    const objective = await app.start(agentId, [refund]);
    await objective.untilEvents('toolApprovalRequested');
    await objective.continue(`${'Well. '.repeat(100)}Do not refund.`, { enqueue: true });
    const waiting = (await app.api.all('~/approvals')).find(({ objectiveId }) => objectiveId === objective.id);
    expect(waiting.queuedMessages).toEqual([expect.stringMatching(/^Well.{496}…$/)]);
  });

  it('needs no attention once its unknown write is found to have taken effect, and a repeat still asks', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    upstream.answer = () => ({ status: 504 });
    const objective = await app.run(agentId, [refund, say('I cannot tell.'), refund]);
    const [{ toolCallId }] = await objective.payloads('toolError');
    const call = await app.api.post(`${objective.path}/tool_calls/${toolCallId}:dismiss`, { tookEffect: true });
    expect([call.tookEffect, call.outcomeUnknown]).toEqual([true, undefined]);
    expect(await listed({ agentId, needsAttention: true })).toEqual([]);
    await objective.continue('Try again.');
    const [asked] = await objective.untilEvents('toolApprovalRequested');
    expect([asked.reason, upstream.requests.length]).toEqual(['APPROVAL_REASON_OUTCOME_UNKNOWN', 1]);
  });

  it("needs approval while its sub-agent does, whose approver sees the user's queued message", async () => {
    const { agentId: subAgentId } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    const boss = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId }] } });
    const parent = await app.start(boss, [callTool('agent_agent', { prompt: app.model.script([refund]) })]);
    const [call] = await parent.untilEvents('toolApprovalRequested');
    await parent.continue('Actually, do not refund.', { enqueue: true });
    expect((await infoOf(parent)).outcome).toBe('OBJECTIVE_OUTCOME_NEEDS_APPROVAL');
    expect((await app.api.all('~/approvals')).find(({ toolCallId }) => toolCallId === call.toolCallId)).toMatchObject({
      rootObjectiveId: parent.id,
      queuedMessages: ['Actually, do not refund.'],
    });
    await parent.deny(call);
    await until(async () => (await infoOf(parent)).outcome === 'OBJECTIVE_OUTCOME_ANSWERED');
  });

  it("says whether a sub-agent's write that it showed is still in doubt", async () => {
    const { agentId: subAgentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    upstream.answer = () => ({ status: 504 });
    const boss = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId }] } });
    const parent = await app.start(boss, [callTool('agent_agent', { prompt: app.model.script([refund]) })]);
    const [call] = await parent.untilEvents('toolApprovalRequested');
    await parent.approve(call);
    expect(await parent.untilEvents('toolError')).toMatchObject([{ outcomeUnknown: true }]);
    const path = `${parent.path}/tool_calls/${call.toolCallId}`;
    expect((await app.api.get(path)).outcomeUnknown).toBe(true);
    await app.api.post(`${path}:dismiss`);
    expect((await app.api.get(path)).outcomeUnknown).toBeUndefined();
  });

  it('is found by text, user, variation, tool and time', async () => {
    const { agentId } = await app.agentWithApi();
    const [{ spec }] = await app.api.all(`~/agents/${agentId}/variations`);
    const other = await app.api.post(`~/agents/${agentId}/variations`, {
      metadata: { name: 'b', externalId: 'b' },
      spec,
    });
    const firstUserMessage = app.model.script(
      [getOrder('A-77'), say('It is in Leeds.')],
      'My "Kettle" is 100% late, ÉCRIVEZ',
    );
    const parties = { tenant: { id: 'acme' }, subject: { id: 'u-7', name: 'Night shift' } };
    const first = await app.run(agentId, [], { firstUserMessage, variationId: 'b', ...parties });
    const between = new Date().toISOString();
    const second = await app.run(agentId, [], { metadata: { externalId: 'ticket-12' }, variationId: 'b' });
    await second.continue('And my toaster?');
    await second.untilEvents('assistantMessage', 2);

    const cases = [
      [{ query: '"kettle" is 100%' }, first],
      [{ query: '"kettle" is 100% late, écrivez' }, first],
      [{ query: 'é.rivez' }],
      [{ query: 'my%late' }],
      [{ user: 'n%t' }],
      [{ query: 'TICKET-1' }, second],
      [{ query: second.id }, second],
      [{ query: 'firstUserMessage' }],
      [{ query: '1_0' }],
      [{ query: 'toaster' }],
      [{ query: 'Toaster', inMessages: true }, second],
      [{ query: 'leeds', inMessages: true }, first],
      [{ query: 'a-77', inMessages: true, user: 'nobody' }],
      [{ user: 'night' }, first],
      [{ user: 'acme' }, first],
      [{ toolName: 'getOrder' }, first],
      [{ toolName: 'refund' }],
      [{ variationId: 'b' }, first, second],
      [{ variationId: other.metadata.id }, first, second],
      [{ variationId: 'agentvar_gone' }],
      [{ createdBefore: between }, first],
      [{ activeAfter: between }, second],
    ];
    for (const [query, ...found] of cases)
      expect([query, await listed({ agentId, ...query })]).toEqual([query, idsOf(...found)]);
    const pageAt = (cursor) =>
      app.api.get(`~/objectives?agentId=${agentId}&query=my&inMessages=true&limit=1&cursor=${cursor}`);
    const { items, pagination } = await pageAt('');
    const pages = [items, (await pageAt(pagination.nextCursor)).items];
    expect(pages).toMatchObject([second, first].map(({ id }) => [{ metadata: { id } }]));
    await expect(listed({ variationId: 'b' })).rejects.toThrow('needs agentId');
  });
});
