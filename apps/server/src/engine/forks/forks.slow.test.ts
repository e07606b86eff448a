import {
  APPROVE_WRITES,
  ORDERS_API,
  VENDOR_KINDS,
  apiClient,
  callTool,
  gate,
  jsonBody,
  matching,
  objectiveAt,
  openApi,
  rebuildsIn,
  say,
  startApp,
  startStrictVendor,
  together,
  until,
  violationsIn,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app;
const vendors = {};
beforeAll(async () => {
  const env = { CADENYA_RETENTION_DAYS: '1' };
  for (const kind of VENDOR_KINDS) {
    vendors[kind] = await startStrictVendor(kind);
    if (kind !== 'openaiCompatible') env[`CADENYA_${kind.toUpperCase()}_BASE_URL`] = vendors[kind].baseUrl;
  }
  app = await startApp(env);
});
afterAll(() => {
  for (const vendor of Object.values(vendors)) vendor.close();
  return app.stop();
});

const lookUp = callTool('getOrder', { id: 'a' });
const refund = (order = 'a') => callTool('refund', { order });
const script = (code) => callTool('run_script', { code });
const delegate = (...replies) => callTool('agent_agent', { prompt: app.model.script(replies) });

const fork = async ({ path }, body = {}) =>
  objectiveAt(app.api, (await app.api.post(`${path}:fork`, body)).metadata.id);
const refusalOf = async ({ path }, body) => violationsIn(await app.api.attempt('POST', `${path}:fork`, body));
const idOf = async (objective, kind, at = 0) =>
  (await objective.events()).filter(({ data }) => data.type === kind).at(at).metadata.id;
const ownOf = async (objective, kind) =>
  (await objective.events()).flatMap(({ inherited, data }) => (!inherited && data.type === kind ? [data[kind]] : []));
const askedOf = (objective, count = 1) =>
  until(async () => (await ownOf(objective, 'toolApprovalRequested'))[count - 1], 'a request for approval');
const saidIn = async ({ path }) =>
  (await app.api.get(`${path}/transcript`)).messages.flatMap(({ text, calls = [] }) => [
    ...(text ? [text] : []),
    ...calls.map(({ tool }) => `${tool}()`),
  ]);
const untilSaid = (objective, words) =>
  until(async () => (await saidIn(objective)).includes(words) && objective.untilIdle(), words);

async function addVariation(agentId, given) {
  const spec = { modelConfig: { modelId: 'scripted.scripted' }, draft: true, ...given };
  return (await app.api.post(`~/agents/${agentId}/variations`, { metadata: { name: 'candidate' }, spec })).metadata.id;
}

async function purge(objective) {
  await app.api.post(`${objective.path}:cancel`, {});
  await objective.untilState('CANCELLED');
  await app.server.sql`update objectives set last_active_at = now() - interval '2 days' where id = ${objective.id}`;
  await until(async () => (await app.api.attempt('GET', objective.path)).status === 404, 'the purge');
}

describe.concurrent('a fork', () => {
  it('replays from every event to the same end, and neither the original nor its API notices', async () => {
    const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES, variation: { codeMode: true } });
    const code = `await tools.getOrder({ id: 'b' }); await tools.refund({ order: 'b' }); return 'both';`;
    const original = await app.start(agentId, [together(refund(), lookUp), say('One.'), script(code), say('Two.')]);
    await original.approve(await askedOf(original));
    await (await untilSaid(original, 'One.')).continue('And b.');
    await original.approve(await askedOf(original, 2));
    await untilSaid(original, 'Two.');
    await app.api.post(`${original.path}:cancel`, {});
    const [events, said, sent] = [await original.events(), await saidIn(original), upstream.requests.length];

    for (const { metadata, data } of events) {
      const replay = await untilSaid(await fork(original, { eventId: metadata.id }), 'Two.');
      const { leftRecording } = await app.api.get(`${replay.path}/transcript`);
      expect([data.type, await saidIn(replay), leftRecording]).toEqual([data.type, said, undefined]);
      expect([data.type, await replay.payloads('toolError')]).toEqual([data.type, []]);
    }
    expect(upstream.requests).toHaveLength(sent);
    expect(await original.events()).toEqual(events);
    expect(await app.api.all(`~/objectives?agentId=${agentId}`)).toHaveLength(1);
  }, 60_000);

  it('sends its model the bytes that the original sent, also after a compaction', async () => {
    const { agentId } = await app.agentWithApi({ variation: { systemPromptTemplate: '{{ system_prompt_data.a }}' } });
    const original = await app.run(agentId, [lookUp, say('One.'), say('Two.')], {
      systemPromptData: { a: 'Be kind.' },
    });
    await app.api.post(`${original.path}:compact`, {
      compactionConfig: { toolResultClearing: { preserveRecentResults: 0 } },
    });
    await original.untilEvents('contextWindowCompacted');
    await (await original.untilIdle()).continue('More.');
    await untilSaid(original, 'Two.');
    const sent = original.modelRequests().map((body) => JSON.stringify(body));

    const points = [undefined, await idOf(original, 'toolResult'), await idOf(original, 'userMessage', 1)];
    for (const [at, eventId] of points.entries()) {
      const before = original.modelRequests().length;
      await (await fork(original, { eventId, live: true })).untilIdle();
      expect(JSON.stringify(original.modelRequests()[before])).toBe(sent[at]);
    }
  });

  it('puts an edited message in the place of the recorded one, and then the later ones follow', async () => {
    const original = await app.run(await app.agent(), [say('One.'), say('Two.'), say('Three.'), say('Four.')]);
    await original.continue('Second.');
    await (await untilSaid(original, 'Two.')).continue('Third.');
    await untilSaid(original, 'Three.');

    for (const eventId of [await idOf(original, 'userMessage', 1), await idOf(original, 'assistantMessage')]) {
      const replay = await untilSaid(await fork(original, { eventId, message: 'Edited.' }), 'Three.');
      await replay.continue('Fourth.');
      expect((await saidIn(await untilSaid(replay, 'Four.'))).slice(1).join(' ')).toBe(
        'One. Edited. Two. Third. Three. Fourth. Four.',
      );
      expect((await app.api.get(replay.path)).forkedFrom).toEqual({ objectiveId: original.id, eventId });
    }
    const live = await fork(original, { message: 'Anew.', live: true });
    expect(await saidIn(await live.untilIdle())).toEqual(['Anew.', 'OK']);
    expect((await app.api.get(live.path)).firstUserMessage).toBe('Anew.');
  });

  it('pays for none of its history: not in statistics, limits or webhooks', async () => {
    const hook = await app.upstream();
    const { agentId } = await app.agentWithApi({
      spec: { webhookEventsUrl: `${hook.url}/hook` },
      variation: { constraints: { maxToolCalls: 2 } },
    });
    const original = await app.run(agentId, [together(lookUp, lookUp), say('One.'), lookUp, say('Two.')]);
    const eventId = await idOf(original, 'assistantMessage', -1);
    const live = await untilSaid(await fork(original, { eventId, message: 'Again.', live: true }), 'Two.');

    const [was, { info }] = [(await app.api.get(original.path)).info, await app.api.get(live.path)];
    expect(info).toMatchObject({ totalToolCalls: 1, totalIterations: 2, totalInputTokens: was.totalInputTokens });
    const { buckets } = await app.api.get(`~/statistics?agentId=${agentId}`);
    const totalOf = (field) => buckets.reduce((sum, bucket) => sum + bucket[field], 0);
    expect(['objectives', 'modelCalls', 'toolCalls'].map(totalOf)).toEqual([2, 4, 3]);
    const deliveries = await app.api.all(`~/agents/${agentId}/webhook_deliveries?objectiveId=${live.id}`);
    expect(deliveries).toHaveLength((await live.events()).filter(({ inherited }) => !inherited).length);
  });

  it('keeps attachments and large results, and its own forks do, after the original is purged', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    upstream.answer = () => ({ body: Array.from({ length: 5000 }, (_, id) => ({ id, item: `item ${id}` })) });
    const readOn = (body) =>
      callTool('read_result', { id: /read_result, id (\w+)/.exec(JSON.stringify(body))[1], filter: '.[4999].item' });
    const attachments = [{ uploadId: await app.upload('The parcel was wet.', 'text/plain') }];
    const original = await app.run(agentId, [lookUp, say('One.'), readOn, say('Two.')], { attachments });
    const eventId = await idOf(original, 'assistantMessage', -1);
    const [live, replay] = [await fork(original, { eventId, live: true }), await fork(original, { eventId })];
    await purge(original);

    for (const heir of [live, replay, await fork(live, { eventId: await idOf(live, 'notice'), live: true })]) {
      await (await heir.untilIdle()).continue('The last one?');
      await untilSaid(heir, 'Two.');
      expect(JSON.stringify(original.modelRequests().at(-1))).toMatch(/The parcel was wet.*item 4999/);
      expect(await app.api.all(`${heir.path}/files`)).toHaveLength(1);
    }
  });

  it('is made once under one key, and refuses by name what it cannot honour', async () => {
    const agentId = await app.agent();
    const [original, other] = [await app.run(agentId, []), await app.run(agentId, [])];
    const send = ({ path }) => app.api.attempt('POST', `${path}:fork`, {}, { headers: { 'idempotency-key': 'once' } });
    const [first, second] = await Promise.all([send(original), send(original)]);
    expect(second.body.metadata.id).toBe(first.body.metadata.id);
    expect((await send(other)).body.message).toContain('different request');

    const replay = objectiveAt(app.api, first.body.metadata.id);
    expect(await refusalOf(replay, { live: true })).toContain('live: is not for a fork of a replay');
    for (const [body, field] of [
      [{ eventId: await idOf(other, 'userMessage') }, 'event_id'],
      [{ eventId: 'last' }, 'event_id'],
      [{ variationId: 'none' }, 'variation_id'],
      [{ message: ' ' }, 'message'],
      [{ live: true, liveReads: true }, 'live_reads'],
      [{ secrets: [{ name: 'TOKEN', value: 'unused' }] }, 'secrets'],
      [{ live: true, pinnedParameters: {} }, 'pinned_parameters'],
    ])
      expect(await refusalOf(original, body)).toMatch(new RegExp(`^${field}: `));
  });
});

describe.concurrent('a live fork', () => {
  const REPEAT = 'APPROVAL_REASON_MADE_BY_ORIGINAL';

  it('asks before a write that the original made after the point, keeps its pins, and sends any other', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    let order = 'a';
    const original = await app.run(agentId, [() => refund(order)], { pinnedParameters: { customerId: '7' } });
    for (const eventId of [undefined, await idOf(original, 'assistantMessage')]) {
      const asked = await askedOf(await fork(original, { eventId, live: true }));
      expect(asked).toMatchObject({ reason: REPEAT, arguments: { customerId: 7 } });
      expect(asked.grantable).toBeUndefined();
      expect(asked.toolCallId).not.toBe((await original.payloads('toolCalled'))[0].toolCallId);
    }
    await (await fork(original, { eventId: await idOf(original, 'toolCalled'), live: true })).untilIdle();
    expect(upstream.requests).toHaveLength(1);

    const repeating = await fork(original, { live: true });
    await repeating.approve(await askedOf(repeating));
    await repeating.untilIdle();
    order = 'b';
    const differing = await (await fork(original, { live: true })).untilIdle();
    expect(upstream.requests.map(({ json }) => json.order + json.customerId)).toEqual(['a7', 'a7', 'b7']);

    for (order of ['a', 'b']) expect((await askedOf(await fork(differing, { live: true }))).reason).toBe(REPEAT);
  });

  it('asks before a write that is only worded differently, or is for another amount', async () => {
    const text = { type: 'string' };
    const items = { type: 'array', items: { type: 'object' } };
    const post = {
      operationId: 'refund',
      requestBody: jsonBody({ order: text, why: text, tag: text, cents: { type: 'integer' }, items }),
    };
    const { agentId, upstream } = await app.agentWithApi({ document: openApi({ '/refunds': { post } }) });
    let values = { order: 'a', why: 'It came late.', cents: 4900, items: [{ id: 1, note: 'Too big.' }, { id: 2 }] };
    const original = await app.run(agentId, [() => callTool('refund', values)]);
    for (values of [
      { order: 'a', why: 'Late' },
      { order: 'a', tag: 'late' },
      { order: 'a', cents: 500 },
      { order: 'a', items: [{ id: 2 }, { id: 1, note: 'It is too big.' }] },
    ])
      expect((await askedOf(await fork(original, { live: true }))).reason).toBe(REPEAT);
    for (values of [
      { order: 'b', why: 'It came late.', cents: 4900 },
      { order: 'a', items: [{ id: 3 }] },
    ])
      await (await fork(original, { live: true })).untilIdle();
    expect(upstream.requests).toHaveLength(3);
  });

  it('asks again if the original makes the write while it waits, and asks under a grant', async () => {
    const { agentId, upstream } = await app.agentWithApi({ adapter: APPROVE_WRITES });
    let order = 'a';
    const original = await app.start(agentId, [() => refund(order), () => (order === 'a' ? say('Done.') : refund())]);
    const first = await askedOf(original);
    const waiting = await fork(original, { eventId: await idOf(original, 'toolApprovalRequested'), live: true });
    const asked = await askedOf(waiting);
    expect(asked.reason).toBe('APPROVAL_REASON_POLICY');
    await original.approve(first);
    await original.untilIdle();
    await waiting.approve(asked);
    expect((await askedOf(waiting, 2)).reason).toBe(REPEAT);

    order = 'b';
    const granted = await fork(original, { live: true });
    await granted.approve(await askedOf(granted), { grant: true });
    expect(await askedOf(granted, 2)).toMatchObject({ reason: REPEAT, arguments: { order: 'a' } });
    expect(upstream.requests.map(({ json }) => json.order)).toEqual(['a', 'b']);
  });

  it("knows the writes of scripts and sub-agents on either side, and leaves the original's sub-agent alone", async () => {
    const { agentId: subAgentId, upstream, toolSet } = await app.agentWithApi();
    const assignments = [
      { type: 'subAgentId', subAgentId },
      { type: 'toolSetId', toolSetId: toolSet.metadata.id },
    ];
    const agentId = await app.agent({ variation: { assignments, codeMode: true } });
    const scripted = (order) => script(`await tools.refund({ order: '${order}' })`);
    const held = gate();
    let reply = together(
      delegate(refund('a'), () => held.opened.then(() => say('Refunded.'))),
      scripted('b'),
    );
    const original = await app.start(agentId, [() => reply, say('Done.')]);
    await until(() => upstream.requests.length === 2);

    const midway = await fork(original, { eventId: await idOf(original, 'subAgentSpawned'), live: true });
    expect((await askedOf(midway)).reason).toBe(REPEAT);
    await app.api.post(`${midway.path}:cancel`, {});
    await midway.untilState('CANCELLED');
    held.open();
    await untilSaid(original, 'Done.');
    expect(await original.payloads('toolError')).toEqual([]);

    for (reply of [scripted('a'), delegate(refund('b'))])
      expect((await askedOf(await fork(original, { live: true }))).reason).toBe(REPEAT);
    const late = await fork(original, { eventId: await idOf(original, 'subAgentUpdated'), live: true });
    expect(await saidIn(await untilSaid(late, 'Done.'))).toEqual(await saidIn(original));
    expect((await app.api.get(`${late.path}/transcript`)).modelCalls).toBe(1);
    const [child] = await app.api.all(`~/objectives?parentObjectiveId=${original.id}`);
    expect((await askedOf(await fork(objectiveAt(app.api, child.metadata.id), { live: true }))).reason).toBe(REPEAT);
    expect(upstream.requests).toHaveLength(2);
  });

  it('asks before it hands the application a call that the original did', async () => {
    const clientTools = { definitions: [{ name: 'send_mail' }] };
    const original = await app.start(await app.agent(), [callTool('send_mail')], { clientTools });
    await original.untilEvents('toolCalled');
    const live = await fork(original, { eventId: await idOf(original, 'toolCalled'), live: true });
    expect((await askedOf(live)).reason).toBe(REPEAT);
  });

  it('keeps a doubt from before or after the point, with its key', async () => {
    const parameters = [{ name: 'Idempotency-Key', in: 'header', schema: { type: 'string' } }];
    const post = { operationId: 'refund', parameters, requestBody: jsonBody({ order: { type: 'string' } }) };
    const { agentId, upstream } = await app.agentWithApi({ document: openApi({ '/refunds': { post } }) });
    upstream.answer = () => ({ status: 500 });
    let next = say('Unsure.');
    const original = await app.run(agentId, [refund(), () => next]);
    upstream.answer = () => undefined;

    for (const eventId of [undefined, await idOf(original, 'toolError')]) {
      next = eventId ? refund() : say('Done.');
      const live = await fork(original, { eventId, live: true });
      const asked = await askedOf(live);
      expect(asked.reason).toBe('APPROVAL_REASON_OUTCOME_UNKNOWN');
      await live.approve(asked);
      expect((await app.api.get((await live.untilIdle()).path)).info.unknownWrites).toBe(0);
    }
    expect(upstream.requests.length).toBeGreaterThan(2);
    expect(new Set(upstream.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
    expect((await app.api.get(original.path)).info.unknownWrites).toBe(1);
  });

  it('remembers the writes of a purged original, and asks about any if that may have gone on', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    const original = await app.run(agentId, [refund(), say('One.'), refund('b'), refund()]);
    const body = { eventId: await idOf(original, 'assistantMessage', -1), live: true };
    const early = await fork(original, body);
    await app.api.post(`${original.path}:cancel`, {});
    const late = await fork(original, body);
    await purge(original);

    for (const heir of [early, late]) await heir.continue('More.');
    expect(await askedOf(early)).toMatchObject({ reason: REPEAT, arguments: { order: 'b' } });
    expect(await askedOf(late)).toMatchObject({ reason: REPEAT, arguments: { order: 'a' } });
    expect(upstream.requests.map(({ json }) => json.order)).toEqual(['a', 'b']);
  });

  it("needs each of the original's secrets, even one that was never used, and leave to use its connections", async () => {
    const headers = { authorization: 'Bearer {{ secrets.TOKEN }}' };
    const { agentId, upstream, toolSet } = await app.agentWithApi({ adapter: { headers } });
    const user = { tenant: { id: 'acme' }, subject: { id: 'one' }, secrets: [{ name: 'token', value: 'theirs' }] };
    const original = await app.run(agentId, [say('One.'), lookUp], user);
    await app.api.post(`${original.path}:setSecrets`, { secrets: [{ name: 'LATER', value: 'theirs-too' }] });
    await app.api.post(`${original.path}:cancel`, {});
    for (const body of [{ live: true }, { liveReads: true }])
      expect(await refusalOf(original, body)).toContain('secrets: must include LATER, TOKEN');

    const secrets = ['TOKEN', 'LATER'].map((name) => ({ name, value: 'my-own-token' }));
    const body = { eventId: await idOf(original, 'assistantMessage'), message: 'Look.', live: true, secrets };
    const live = await (await fork(original, body)).untilIdle();
    expect(upstream.requests).toMatchObject([{ headers: { authorization: 'Bearer my-own-token' } }]);
    expect((await app.api.get(live.path)).info.subject.externalId).toBe('one');

    const authorizationCode = { clientId: 'a', authorizationUrl: `${upstream.url}/a`, tokenUrl: `${upstream.url}/t` };
    const spec = { type: 'authorizationCode', authorizationCode };
    await app.api.attempt('PUT', `~/tool_sets/${toolSet.metadata.id}/auth`, { spec });
    expect(await refusalOf(original, body)).toContain('use_connections: must be true');
    const connecting = await fork(original, { ...body, useConnections: true });
    await until(async () => (await ownOf(connecting, 'notice')).some(({ key }) => key === 'connection_required'));
  });

  it("is no conversation of a widget's visitor, borrows nothing of a session, and is erased with them", async () => {
    const [agentId, origin] = [await app.agent(), 'https://shop.example.com'];
    const widget = await app.api.post('~/widgets', {
      metadata: { name: 'Help' },
      spec: { agentId, originAllowlist: [origin] },
    });
    const { credentials } = await app.api.post('~/widget_sessions', {
      spec: { widgetId: widget.metadata.id, tenant: { id: 'shop' }, subject: { id: 'one' } },
      secrets: [{ name: 'TOKEN', value: 'of-the-session' }],
    });
    const visitor = apiClient(() => credentials.baseUrl, credentials.token, '', { headers: { origin } });
    const original = await objectiveAt(
      app.api,
      (await visitor.post('/v1/conversations', { message: 'Hi' })).id,
    ).untilIdle();
    expect(await refusalOf(original, { live: true })).toContain('must include TOKEN');

    const live = await fork(original, { live: true, secrets: [{ name: 'TOKEN', value: 'my-own-token' }] });
    const forks = [live, await fork(live)];
    expect(await visitor.all('/v1/conversations')).toMatchObject([{ id: original.id }]);
    expect((await visitor.attempt('GET', `/v1/conversations/${live.id}`)).status).toBe(404);
    await app.api.delete('~/widget_sessions?tenantId=shop');
    for (const { path } of forks) expect((await app.api.attempt('GET', path)).status).toBe(404);
  });
});

describe('at each vendor', () => {
  const calls = (name, values) => ({ calls: [{ name, values }] });
  const modelIds = {};
  beforeAll(async () => {
    for (const [kind, vendor] of Object.entries(vendors)) {
      const isCompatible = kind === 'openaiCompatible';
      if (isCompatible) await app.trust(vendor.host);
      const key = await app.addKey(kind.toLowerCase(), {
        provider: `AI_PROVIDER_${isCompatible ? 'OPENAI_COMPATIBLE' : kind.toUpperCase()}`,
        config: isCompatible ? { type: kind, [kind]: { baseUrl: vendor.baseUrl } } : undefined,
      });
      modelIds[kind] = `${key.metadata.externalId}.${vendor.model.replaceAll(/[./]/g, '-')}`;
    }
  });

  it.each(VENDOR_KINDS)("a fork keeps %s's cache, and its rules on any other variation", async (kind) => {
    const [vendor, modelConfig] = [vendors[kind], { modelId: modelIds[kind] }];
    const { agentId, upstream, toolSet } = await app.agentWithApi({
      document: ORDERS_API,
      variation: { modelConfig, progressiveDiscovery: {} },
    });
    vendor.requests.length = 0;
    vendor.replies.push(calls('tool_search', { names: ['getOrder'] }), calls('getOrder', { id: 'a' }), {
      text: 'Here.',
    });
    const { metadata } = await app.api.post('~/objectives', { agentId, firstUserMessage: 'Look.' });
    const original = await objectiveAt(app.api, metadata.id).untilIdle();
    const eventId = await idOf(original, 'toolResult', -1);

    await (await fork(original, { eventId })).untilIdle();
    const [, before, last, again] = vendor.requests;
    expect([again.text, rebuildsIn([before, again])]).toEqual([last.text, []]);

    const lacking = await app.toolSet(upstream, { excludeTools: matching('NAME', 'getOrder') });
    const holding = ({ metadata: { id } }) => [{ type: 'toolSetId', toolSetId: id }];
    const others = [
      { modelConfig, assignments: holding(toolSet), progressiveDiscovery: {} },
      { modelConfig, assignments: holding(lacking), progressiveDiscovery: {} },
      { modelConfig, assignments: holding(lacking) },
      { modelConfig },
      ...VENDOR_KINDS.map((other) => ({ modelConfig: { modelId: modelIds[other] }, assignments: holding(toolSet) })),
    ];
    for (const [at, spec] of others.entries()) {
      const systemPromptTemplate = `Be ${kind} candidate ${at}.`;
      const variationId = await addVariation(agentId, { ...spec, systemPromptTemplate });
      await (await fork(original, { eventId, variationId })).untilIdle();
      const sent = Object.values(vendors).flatMap(({ requests }) =>
        requests.filter(({ text }) => text.includes(systemPromptTemplate)),
      );
      expect([at, sent.map(({ refusal }) => refusal)]).toEqual([at, [undefined]]);
      if (at >= 1 && at <= 3) expect(sent[0].tools).not.toContain('getOrder');
    }
  });
});
