import {
  API_KEY,
  APPROVE_WRITES,
  callTool,
  fail,
  gate,
  objectiveAt,
  say,
  startApp,
  until,
  violationsIn,
} from '@cadenya/testing';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, it } from 'vitest';

let app, api, sql;
beforeAll(async () => {
  app = await startApp({ CADENYA_RETENTION_DAYS: '1' });
  ({ api } = app);
  sql = postgres(app.server.env.DATABASE_URL);
});
afterAll(() => sql.end().then(app.stop));

const refund = callTool('refund', { order: 'a' });
const messages = [{ role: 'user', text: 'Hello' }];
const caseOf = (externalId, spec) => ({ metadata: { name: 'case', externalId }, spec: { messages, ...spec } });
const rate = ({ path }, score, comment) => api.post(`${path}/feedback`, { data: { score, comment } });

async function suiteOf(agentId, spec) {
  const { metadata } = await api.post('~/suites', { metadata: { name: 'Refunds' }, spec: { agentId, ...spec } });
  const path = `~/suites/${metadata.id}`;
  return {
    id: metadata.id,
    path,
    info: async () => (await api.get(path)).info,
    cases: () => api.all(`${path}/cases?sortOrder=asc`),
    keep: (objectives, more) =>
      api.post(`${path}/cases:keep`, { objectiveIds: objectives.map(({ id }) => id), ...more }),
  };
}

async function evaluate(agentId, spec) {
  const [variation] = await api.all(`~/agents/${agentId}/variations`);
  const { metadata } = await api.post('~/evaluations', {
    spec: { agentId, variationId: variation.metadata.id, ...spec },
  });
  await until(async () => (await api.get(`~/evaluations/${metadata.id}`)).info.finishedAt);
  return metadata.id;
}

it('keeps an objective once, says which went wrong, and skips those that cannot be cases', async () => {
  const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
  upstream.answer = ({ method }) => (method === 'POST' ? { status: 503 } : { body: { total: 5 } });
  const [good, failed, ratedDown, unknown, asking, running, foreign] = await Promise.all([
    app.run(agentId, [callTool('getOrder', { id: '1' }), say('It is 5.')]),
    app.run(agentId, [fail(401, 'Bad key.')]),
    app.run(agentId, []),
    app.start(agentId, [refund]),
    app.start(agentId, [refund]),
    app.start(agentId, [() => new Promise(() => {})]),
    app.agent().then((other) => app.run(other, [])),
  ]);
  await unknown.approve((await unknown.untilEvents('toolApprovalRequested'))[0]);
  await Promise.all([unknown.untilIdle(), asking.untilEvents('toolApprovalRequested')]);
  await Promise.all([rate(good, 1), rate(ratedDown, -1, 'Rude.')]);
  const rated = async (kind) =>
    (await api.all(`~/objectives?agentId=${agentId}&sentiment=FEEDBACK_SENTIMENT_${kind}`)).map(
      (one) => one.metadata.id,
    );
  expect([await rated('POSITIVE'), await rated('NEGATIVE')]).toEqual([[good.id], [ratedDown.id]]);

  const suite = await suiteOf(agentId);
  const clicks = await Promise.all([1, 2, 3].map(() => suite.keep([good])));
  const added = clicks.flatMap((click) => click.added);
  expect(added).toHaveLength(1);
  expect(clicks.flatMap(({ skipped }) => skipped).map(({ caseId }) => caseId)).toEqual([added[0].id, added[0].id]);

  const { skipped } = await suite.keep([failed, ratedDown, unknown, asking, running, foreign, { id: 'none' }]);
  expect(skipped.map(({ id, reason }) => [id, reason])).toEqual([
    [asking.id, expect.stringContaining('waiting for an approval')],
    [running.id, expect.stringContaining('still running')],
    [foreign.id, expect.stringContaining("another agent's")],
    ['none', 'There is no such objective.'],
  ]);
  const cases = await suite.cases();
  expect(cases.map(({ spec, info }) => [info.objectiveId, spec.wentWrong, info.needsChecks])).toEqual([
    [good.id, undefined, undefined],
    [failed.id, expect.stringMatching(/^Its last turn failed: .*Bad key/), true],
    [ratedDown.id, 'It was rated down: Rude.', true],
    [unknown.id, 'It holds a write of unknown outcome.', true],
  ]);
  expect(cases[0].spec.messages).toMatchObject([
    { role: 'user' },
    { calls: [{ tool: 'getOrder', arguments: { id: '1' }, result: '{"total":5}' }] },
    { text: 'It is 5.' },
  ]);

  const needing = async (flag) => (await api.all(`${suite.path}/cases?needsChecks=${flag}`)).length;
  expect([await needing(true), await needing(false)]).toEqual([3, 1]);

  const checks = { text: { contains: ['sorry'] } };
  const mended = await api.patch(`${suite.path}/cases/${cases[2].metadata.id}`, { spec: { checks } });
  expect([mended.info.needsChecks, mended.spec.messages]).toEqual([undefined, cases[2].spec.messages]);
  expect(await suite.info()).toMatchObject({ caseCount: 4, needingChecks: 2 });
  await api.post(`${running.path}:cancel`);
  await running.untilState('CANCELLED');
});

it('asks for checks on a fork that inherits a reply of a run that went wrong', async () => {
  const { agentId } = await app.agentWithApi();
  const original = await app.run(agentId, [refund, say('Done.'), say('Bye.')]);
  const fork = async (from, externalId, isWhole) => {
    const eventId = isWhole ? (await api.all(`${from.path}/events?sortOrder=asc`)).at(-1).metadata.id : undefined;
    const message = isWhole ? 'Thanks' : 'Hello';
    const { metadata } = await api.post(`${from.path}:fork`, {
      live: true,
      eventId,
      message,
      metadata: { externalId },
    });
    return objectiveAt(api, metadata.id).untilIdle();
  };
  const child = await fork(original, 'child', true);
  const forks = [child, await fork(child, 'grandchild', true), await fork(original, 'anew', false)];
  const kept = async () => {
    const suite = await suiteOf(agentId);
    await suite.keep(forks);
    return (await suite.cases()).map(({ metadata, spec }) => [metadata.name.split(':')[0], spec.wentWrong]);
  };
  expect(await kept()).toEqual(['child', 'grandchild', 'anew'].map((name) => [`Fork ${name}`, undefined]));

  await rate(original, -1, 'Wrong order.');
  const why = `It inherits replies from ${original.id}, which went wrong. It was rated down: Wrong order.`;
  expect((await kept()).map(([, wentWrong]) => wentWrong)).toEqual([why, why, undefined]);
  const [trial] = await api.all(`~/evaluations/${await evaluate(agentId, { objectiveIds: [child.id] })}/trials`);
  expect(trial.message).toContain(why);

  await sql`delete from objectives where id = ${original.id}`;
  expect((await kept())[0][1]).toContain('which is gone');
});

it('keeps a case beyond retention, and erases it with its subject, its tenant and its workspace', async () => {
  const agentId = await app.agent();
  const suite = await suiteOf(agentId);
  const partiesOf = (tenant, subject) => ({ tenant: { id: tenant }, subject: { id: subject } });
  const runs = await Promise.all(
    ['ann', 'bob'].map((id) => app.run(agentId, [say(`secret-of-${id}`)], partiesOf('acme', id))),
  );
  const { added } = await suite.keep(runs);
  await api.post(`${suite.path}/cases`, caseOf('cy', { description: 'secret-of-cy', ...partiesOf('acme', 'cy') }));
  await api.post(`${suite.path}/cases`, caseOf('di', { description: 'secret-of-di' }));
  const held = async () => [...new Set((await app.server.dump()).match(/(?<=secret-of-)\w+/g))].toSorted();

  const first = `${suite.path}/cases/${added[0].id}`;
  const moved = await api.attempt('PATCH', first, { spec: partiesOf('acme', 'bob') });
  expect(violationsIn(moved)).toMatch(/^spec.subject: .*cannot be changed/);
  const cleared = await api.patch(first, { updateMask: 'spec.subject,spec.tenant' });
  expect(cleared.info).toMatchObject({ tenant: { externalId: 'acme' }, subject: { externalId: 'ann' } });

  for (const { path } of runs) await api.post(`${path}:cancel`);
  await app.server.sql`update objectives set last_active_at = now() - interval '25 h' where agent_id = ${agentId}`;
  await until(async () => (await api.all(`~/objectives?agentId=${agentId}`)).length === 0);
  expect(await held()).toEqual(['ann', 'bob', 'cy', 'di']);
  expect((await suite.keep([runs[0]])).skipped).toMatchObject([{ caseId: added[0].id }]);

  await api.delete('~/tenants/acme/subjects/ann');
  expect(await held()).toEqual(['bob', 'cy', 'di']);
  await api.delete('~/tenants/acme');
  await until(async () => (await suite.info()).caseCount === 1);
  expect(await held()).toEqual(['di']);

  const made = await (await app.server.operator()).post('/v1/account/workspaces', { metadata: { name: 'other' } });
  const other = await app.server.key({ permissions: ['*'] }, made.metadata.id);
  await other.post('~/agents', { metadata: { name: 'a', externalId: 'a' }, spec: {} });
  await other.post('~/suites', { metadata: { name: 's', externalId: 's' }, spec: { agentId: 'a' } });
  await other.post('~/suites/s/cases', caseOf('eve', { description: 'secret-of-eve' }));
  await app.server.sql`delete from workspaces where id = ${made.metadata.id}`;
  expect(await held()).toEqual(['di']);
});

it("names a replayed objective by its user's words, until retention removes them", async () => {
  const agentId = await app.agent();
  const { id } = await app.run(agentId, [], { firstUserMessage: 'Where is\nmy kettle?' });
  const evaluationId = await evaluate(agentId, { objectiveIds: [id] });
  const nameOf = async () => (await api.all(`~/evaluations/${evaluationId}/trials`))[0].case.name;
  expect(await nameOf()).toBe('Where is my kettle?');
  await sql`update evaluations set finished_at = now() - interval '25 h' where id = ${evaluationId}`;
  await until(async () => !(await nameOf()));
});

it('leaves nothing of an erased subject, whatever was made of their conversations', async () => {
  const [hooks, subAgentId] = [await app.upstream(), await app.agent()];
  const toolSetId = (await app.toolSet(hooks)).metadata.id;
  const agentId = await app.agent({
    spec: { enableEpisodicMemory: true, webhookEventsUrl: hooks.url },
    variation: {
      assignments: [
        { type: 'subAgentId', subAgentId },
        { type: 'toolSetId', toolSetId },
      ],
    },
  });
  const suite = await suiteOf(agentId);
  const widget = await api.post('~/widgets', {
    metadata: { name: 'w' },
    spec: { agentId, originAllowlist: ['http://localhost:3000'] },
  });
  const tables = [
    'objectives',
    'log_commits',
    'scenarios',
    'forks',
    'files',
    'file_parts',
    'uploads',
    'feedback',
    'cases',
  ];
  tables.push('evaluation_cases', 'trials', 'memory_layers', 'memory_entries', 'widget_sessions', 'webhook_deliveries');
  const [mark] = await sql`select txid_current() % 4294967296 as at`;
  // Some hold packed text, in which a dump finds nothing.
  const madeSince = async () => {
    const rows = await Promise.all(
      tables.map((table) => sql`select from ${sql(table)} where xmin::text::bigint > ${mark.at}`),
    );
    return tables.filter((_, at) => rows[at].length > 0);
  };

  const parties = { tenant: { id: 'stays' }, subject: { id: 'private-id', name: 'private-name' } };
  const theirs = { ...parties, episodicMemory: { key: 'private-key' } };
  await api.post('~/widget_sessions', { spec: { widgetId: widget.metadata.id, ...parties } });
  const replies = [
    callTool('store_memory', { key: 'note', content: 'private-note' }),
    callTool('agent_agent', { prompt: app.model.script([say('private-task')]) }),
    callTool('refund', { order: 'private-order' }),
    say('private-answer'),
  ];
  const run = await app.run(agentId, replies, {
    ...theirs,
    metadata: { externalId: 'private-ticket', labels: { who: 'private-label' } },
    attachments: [{ uploadId: await app.upload('private-file', 'text/plain') }],
  });
  await rate(run, 1, 'private-comment');
  await suite.keep([run]);
  for (const live of [true, false]) await api.post(`${run.path}:fork`, { live });
  for (const source of [{ suiteId: suite.id }, { objectiveIds: [run.id] }])
    await evaluate(agentId, { ...source, checks: { text: { contains: ['unsaid'] } } });
  const late = gate();
  await (await app.start(agentId, [() => late.opened], theirs)).untilState('RUNNING');
  const subjectId = (await api.get(run.path)).info.subject.id;
  await sql`
    insert into objectives (id, account_id, workspace_id, profile_id, agent_id, variation_id, snapshot_id, setup, tenant_id,
      subject_id, position, state, total_events)
    select id || at, account_id, workspace_id, profile_id, agent_id, variation_id, snapshot_id, setup, tenant_id, subject_id,
      0, state, 0 from objectives, generate_series(1, 2100) as at where id = ${run.id}`;
  expect(await madeSince()).toEqual(tables);

  await api.delete('~/tenants/stays/subjects/private-id');
  late.open(say('private-late'));
  expect((await api.get('~/tenants/stays')).info).toMatchObject({ subjectCount: 0, objectiveCount: 0 });
  expect((await app.server.dump()).match(/private-\w+/g)).toBeNull();
  expect(await madeSince()).toEqual([]);
  expect(await sql`select from hourly_totals where scope_id = ${subjectId}`).toHaveLength(0);
});

it('refuses what is being made for a tenant as its erasure ends', async () => {
  const agentId = await app.agent();
  const suite = await suiteOf(agentId);
  await api.post(`${suite.path}/cases`, caseOf('one', { tenant: { id: 'racing' } }));
  const [{ metadata }] = await api.all(`~/agents/${agentId}/variations`);
  const { sent } = await sql.begin(async (tx) => {
    await tx`delete from tenants where external_id = 'racing'`;
    const answer = api.attempt('POST', '~/evaluations', {
      spec: { agentId, variationId: metadata.id, suiteId: suite.id },
    });
    await until(
      async () =>
        (await tx`select from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`).length,
    );
    return { sent: answer };
  });
  expect(await sent).toMatchObject({ status: 400, body: { message: expect.stringContaining('just been erased') } });
});

it("erases a widget's conversation from cases and evaluations too, with its tenant's sessions", async () => {
  const agentId = await app.agent();
  const [suite, origin] = [await suiteOf(agentId), 'http://localhost:3000'];
  const widget = await api.post('~/widgets', { metadata: { name: 'w' }, spec: { agentId, originAllowlist: [origin] } });
  const { credentials } = await api.post('~/widget_sessions', {
    spec: { widgetId: widget.metadata.id, tenant: { id: 'shop' }, subject: { id: 'flo' } },
  });
  const started = await fetch(`${credentials.baseUrl}/v1/conversations`, {
    method: 'POST',
    headers: { origin, authorization: `Bearer ${credentials.token}` },
    body: JSON.stringify({ message: 'words-of-flo' }),
  });
  const conversation = await objectiveAt(api, (await started.json()).id).untilIdle();
  await suite.keep([conversation]);
  const fork = await objectiveAt(
    api,
    (await api.post(`${conversation.path}:fork`, { live: true })).metadata.id,
  ).untilIdle();
  await api.post(`${suite.path}/cases`, caseOf('other', { tenant: { id: 'shop' } }));
  await evaluate(agentId, { suiteId: suite.id });
  await evaluate(agentId, { objectiveIds: [fork.id] });

  await api.delete('~/widget_sessions?tenantId=shop');
  expect(await app.server.dump()).not.toContain('words-of-flo');
  expect(await suite.info()).toMatchObject({ caseCount: 1 });
});

it('stores every digit and every null of arguments, stubs and checks', async () => {
  const suite = await suiteOf(await app.agent());
  const values = '{"id":9007199254740993,"rate":0.10000000000000000001,"note":null}';
  const call = `{"tool":"refund","arguments":${values}}`;
  const spec = `{"messages":[{"role":"user","text":"Hi\\u0000"},{"role":"assistant","calls":[${call}]}],"stubs":[{"tool":"x","result":${values}}],"checks":{"calls":[${call}],"output":${values}}}`;
  await api.post(`${suite.path}/cases`, `{"metadata":{"name":"n","externalId":"n"},"spec":${spec}}`);
  await api.patch(`${suite.path}/cases/n`, { spec: { description: 'Edited.' } });
  const url = `${app.server.url}${suite.path.replace('~', '/v1/workspaces/default')}/cases/n`;
  const text = await (await fetch(url, { headers: { authorization: `Bearer ${API_KEY}` } })).text();
  expect(text.split(values)).toHaveLength(5);
});

it('creates many cases or none, skips taken external ids, and gives pass^k of their scores', async () => {
  const suite = await suiteOf(await app.agent());
  const createMany = (cases) => api.attempt('POST', `${suite.path}/cases:createMany`, { cases });
  const refusals = [
    [{ checks: { text: { matches: ['ok', '(?=x)'] } } }, /^cases\[1\].spec.checks.text.matches\[1\]: .* not an RE2/],
    [{ checks: { inOrder: true } }, /^cases\[1\].spec.checks.in_order: needs `calls`/],
    [{ subject: { id: 'ann' } }, /^cases\[1\].spec.tenant: is required/],
    [{ messages: [{ role: 'assistant' }] }, /must start with a user's message/],
    [{ stubs: [{ tool: 'x', result: 'x'.repeat(2 ** 22) }] }, /over the limit of 4 MB/],
  ];
  for (const [spec, reason] of refusals)
    expect(violationsIn(await createMany([caseOf('fine'), caseOf('bad', spec)]))).toMatch(reason);
  expect(await suite.info()).toMatchObject({ caseCount: 0 });

  const scores = { a: [1, 1], b: [1, 0.5], c: [0, 0] };
  const trials = Object.entries(scores).flatMap(([task, all]) =>
    all.map((score, at) => caseOf(task + at, { task, score })),
  );
  const answers = await Promise.all([createMany([...trials, caseOf('unscored')]), createMany(trials)]);
  expect(['added', 'skipped'].map((kind) => answers.flatMap(({ body }) => body[kind]).length)).toEqual([7, 6]);
  expect(await suite.info()).toMatchObject({ caseCount: 7, needingChecks: 0, recordedPassK: [0.5, 1 / 3] });
});

it('refuses to delete the agent of a suite with cases, or the model that judges one', async () => {
  const agentId = await app.agent();
  const config = { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${app.model.url}/v1` } };
  await app.addKey('judges', { provider: 'AI_PROVIDER_OPENAI_COMPATIBLE', config });
  const mistyped = { metadata: { name: 's' }, spec: { agentId, judgeModelId: 'judges.scirpted' } };
  expect(violationsIn(await api.attempt('POST', '~/suites', mistyped))).toMatch(/^spec.judge_model_id: there is no/);
  const suite = await suiteOf(agentId, { judgeModelId: 'judges.scripted' });
  await api.post(`${suite.path}/cases`, caseOf('one'));

  await expect(api.delete('~/ai_provider_keys/judges')).rejects.toThrow(/Refunds.*a suite that it judges/);
  await expect(api.post('~/models/judges.scripted:disable')).rejects.toThrow(/a suite that it judges/);
  await expect(api.delete(`~/agents/${agentId}`)).rejects.toThrow(/Refunds.*a suite that tests it/);
  await api.delete(`${suite.path}/cases/one`);
  await api.delete(`~/agents/${agentId}`);
  expect((await api.attempt('GET', suite.path)).status).toBe(404);
  await api.delete('~/ai_provider_keys/judges');
});
