// Release 0.2.0 itself does real work and leaves some unfinished. Today's build then takes its database over.
import {
  APPROVE_WRITES,
  CLI,
  buildRelease,
  callTool,
  fail,
  launch,
  mapConcurrently,
  objectiveAt,
  readRecordings,
  say,
  startApp,
  startPlayer,
  startServer,
  until,
} from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const AT_ONCE = 16;
const MINUTES = 60_000;
const PIXELS = Buffer.from('\x89PNG\r\n\x1a\n\0 not much of a picture', 'latin1');
const SCRIPT = `
  const order = await tools.getOrder({ id: 'script' });
  await tools.refund({ order: 'script' });
  return 'refunded ' + order.total;`;

let app, player, upgraded, shop, played, left, recorded, beforeFirstKill;

const refund = (order) => callTool('refund', { order });
const refundsOf = (order) => shop.requestsTo('POST /refunds').filter(({ json }) => json.order === order);
const lastRequestWith = (text) => app.model.requests.findLast(({ body }) => JSON.stringify(body).includes(text)).body;

/** Each is an objective, with the last request that its model was sent. */
async function leaveWork() {
  shop = await app.upstream();
  shop.answer = ({ path, text }, response) => {
    if (text.includes('lost')) return void response.destroy();
    return path === '/orders/image'
      ? { headers: { 'content-type': 'image/png' }, body: PIXELS }
      : { body: { total: 42 } };
  };
  const asking = [await app.toolSet(shop, APPROVE_WRITES)];
  const [careful, free] = [
    await app.agent({ toolSets: asking }),
    await app.agent({ toolSets: [await app.toolSet(shop)] }),
  ];
  const coder = await app.agent({ toolSets: asking, variation: { codeMode: true } });
  const boss = await app.agent({ variation: { assignments: [{ type: 'subAgentId', subAgentId: careful }] } });

  async function waiting(agentId, call) {
    const objective = await app.start(agentId, [call, say('Done.'), say('You are welcome.')]);
    const [asked] = await objective.untilEvents('toolApprovalRequested');
    return { ...objective, asked };
  }
  const prompt = app.model.script([refund('child'), say('The child has refunded.')]);
  const work = {
    approval: await waiting(careful, refund('approval')),
    queued: await waiting(careful, refund('queued')),
    script: await waiting(coder, callTool('run_script', { code: SCRIPT })),
    parent: await waiting(boss, callTool('agent_agent', { prompt })),
    image: await app.run(free, [callTool('getOrder', { id: 'image' }), say('A picture.')]),
    unknown: await app.run(free, [refund('lost'), say('It may have gone through.'), refund('lost')]),
    failed: await app.run(free, [() => (upgraded ? say('Mended.') : fail(401, 'Bad key.'))]),
    compacted: await app.run(free, [callTool('getOrder', { id: '1' }), say('It costs 42.')]),
  };
  await work.queued.continue('And thank you.', { enqueue: true });
  for (const objective of Object.values(work)) objective.lastRequest = objective.modelRequests().at(-1);

  const { compacted } = work;
  await app.api.post(`${compacted.path}:compact`, {});
  await compacted.untilEvents('contextWindowCompacted');
  await compacted.continue('After the summary.');
  await compacted.untilEvents('assistantMessage', 3);
  await compacted.untilIdle();
  compacted.lastRequest = lastRequestWith('After the summary.');
  return work;
}

/** A link to an image is signed anew at each read. A result now also lists its files, and an error its doubt. */
const comparable = (value) =>
  JSON.parse(JSON.stringify(value), (key, member) => {
    if (key === 'result') return { ...member, files: undefined };
    if (key === 'toolError') return { ...member, outcomeUnknown: undefined };
    return key === 'image' && member.url ? { ...member, url: 'link', expiresAt: 'soon' } : member;
  });

async function readObjective(id) {
  const { api } = app;
  const { path } = objectiveAt(api, id);
  const [objective, events, toolCalls, windows, queued] = await Promise.all([
    api.get(path),
    ...['events', 'tool_calls', 'context_windows', 'queued_actions'].map((list) =>
      api.all(`${path}/${list}?includeInfo=true`),
    ),
  ]);
  return comparable({ objective, events, toolCalls, windows, queued });
}

const listIds = async () => (await app.api.all('~/objectives')).map(({ metadata }) => metadata.id);

const logOf = ({ stderr }) => stderr.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [];
const batchesOf = (running) => logOf(running).filter(({ msg }) => msg === 'converting logs');

/** Starts today's build, and kills it once it has reported so many batches or is listening. Gives what it reported. */
async function killAfterBatches(env, count) {
  const running = launch(process.execPath, [CLI, 'serve'], { env });
  running.child.stderr.on('data', () => {
    if (batchesOf(running).length >= count || logOf(running).some(({ msg }) => msg === 'listening'))
      running.child.kill('SIGKILL');
  });
  await running.closed;
  if (running.child.signalCode !== 'SIGKILL') throw new Error(`The upgrade failed:\n${running.stderr}`);
  return batchesOf(running);
}

beforeAll(async () => {
  const recordings = readRecordings();
  app = await startApp({}, await buildRelease('0.2.0'));
  player = await startPlayer(app.api, recordings);
  played = await player.playAll(recordings.conversations);
  left = await leaveWork();
  recorded = await mapConcurrently(await listIds(), AT_ONCE, readObjective);
  await app.server.stop();

  // The same port, so that the clients above go on working.
  const env = { ...app.server.env, CADENYA_LOG_LEVEL: 'info' };
  // The first kill may undo the batch that was just reported. By the second, one has surely been committed.
  beforeFirstKill = await killAfterBatches(env, 1);
  await killAfterBatches(env, 2);
  upgraded = await startServer(env);
}, 15 * MINUTES);

afterAll(() => Promise.all([upgraded?.kill(), app?.stop(), player?.close()]));

const namesIn = ({ tools = [] }) => tools.map((tool) => tool.function.name);
const systemOf = ({ messages }) => messages.find(({ role }) => role === 'system')?.content ?? '';
const conversationOf = ({ messages }) => messages.filter(({ role }) => role !== 'system');

/** The prompt has only gained, and the earlier messages are the same, byte for byte. Gives those that follow them. */
function addedTo(before, after) {
  expect(namesIn(after)).toEqual(expect.arrayContaining(namesIn(before)));
  expect(systemOf(after).replace(/(\n\n)?Today is .*$/, '')).toBe(systemOf(before));
  const [earlier, all] = [before, after].map(conversationOf);
  expect(JSON.stringify(all.slice(0, earlier.length))).toBe(JSON.stringify(earlier));
  return all.slice(earlier.length);
}

it('is killed part-way through converting the logs, and goes on from where it was', () => {
  expect(beforeFirstKill[0]).toMatchObject({ level: 'info', total: recorded.length });
  expect(beforeFirstKill.at(-1).converted).toBeLessThan(recorded.length);
  const [{ total, converted } = { total: 0, converted: 0 }] = batchesOf(upgraded.process);
  expect(total - converted).toBeLessThan(recorded.length - beforeFirstKill[0].converted);
});

describe('what 0.2.0 stored', { timeout: 5 * MINUTES }, () => {
  it('reads as it did, with the same events under the same ids', async () => {
    // One of them is the sub-agent's.
    expect(recorded).toHaveLength(played.length + Object.keys(left).length + 1);
    expect(await listIds()).toEqual(recorded.map(({ objective }) => objective.metadata.id));
    await mapConcurrently(recorded, AT_ONCE, async (before) => {
      const after = await readObjective(before.objective.metadata.id);
      expect(after.events).toEqual(before.events);
      // A release may add fields to the others.
      expect(after).toMatchObject(before);
    });
  });

  it('streams from any Last-Event-ID that 0.2.0 gave', async () => {
    await mapConcurrently([...recorded.entries()], AT_ONCE, async ([index, { objective, events }]) => {
      const [last, ...rest] = events.slice(index % (events.length - 1));
      const path = `~/objectives/${objective.metadata.id}/events:stream`;
      const stream = await app.api.stream('GET', path, undefined, { 'last-event-id': last.metadata.id });
      const stored = () => stream.frames.filter(({ id }) => id);
      await until(() => stored().length >= rest.length, `the events of ${path}`).finally(stream.close);
      expect(comparable(stored()).map(({ id, data }) => [id, data.metadata, data.data])).toEqual(
        rest.map(({ metadata, data }) => [metadata.id, metadata, data]),
      );
    });
  });

  it('serves the image in a result', async () => {
    const [{ result }] = await left.image.payloads('toolResult');
    const { url } = result.content.find(({ type }) => type === 'image').image;
    expect(Buffer.from(await (await fetch(url)).arrayBuffer())).toEqual(PIXELS);
  });
});

describe('what 0.2.0 left unfinished', { timeout: 5 * MINUTES }, () => {
  /** Approves what the objective waits for, and gives what its model is told from then on. */
  async function approve(objective, order) {
    expect(refundsOf(order)).toHaveLength(0);
    await objective.approve(objective.asked);
    await until(() => objective.modelRequests().length > 1, 'the next model request');
    await objective.untilIdle();
    expect(refundsOf(order)).toHaveLength(1);
    return addedTo(objective.lastRequest, objective.modelRequests().at(-1));
  }

  it('sends an approved write once', async () => {
    expect(await approve(left.approval, 'approval')).toMatchObject([
      { role: 'assistant' },
      { role: 'tool', content: '{"total":42}' },
    ]);
  });

  it('delivers a queued message', async () => {
    expect((await approve(left.queued, 'queued')).at(-1)).toEqual({ role: 'user', content: 'And thank you.' });
    expect(await app.api.all(`${left.queued.path}/queued_actions`)).toMatchObject([{ state: 'STATE_SENT' }]);
  });

  it('resumes a script without repeating its earlier call', async () => {
    expect((await approve(left.script, 'script')).at(-1).content).toBe('refunded 42');
    expect(shop.requestsTo('GET /orders/script')).toHaveLength(1);
  });

  it("finishes a sub-agent, and answers its parent's call", async () => {
    expect((await approve(left.parent, 'child')).at(-1).content).toContain('The child has refunded.');
  });

  it('lists a failed turn as failed, and retries it', async () => {
    const { failed } = left;
    const listed = await app.api.all('~/objectives?outcome=OBJECTIVE_OUTCOME_FAILED&needsAttention=true');
    expect(listed.map(({ metadata }) => metadata.id)).toContain(failed.id);
    await app.api.post(`${failed.path}:retry`);
    expect(await failed.untilEvents('assistantMessage')).toMatchObject([{ content: 'Mended.' }]);
    expect(addedTo(failed.lastRequest, failed.modelRequests().at(-1))).toEqual([]);
  });

  it('asks before repeating a write of unknown outcome', async () => {
    const { unknown } = left;
    expect(await unknown.payloads('toolError')).toMatchObject([{ outcomeUnknown: true }]);
    await unknown.continue('Try again.');
    await unknown.untilEvents('toolApprovalRequested');
    expect(refundsOf('lost')).toHaveLength(1);
    expect(JSON.stringify(unknown.lastRequest)).toContain('outcome unknown');
    expect(addedTo(unknown.lastRequest, unknown.modelRequests().at(-1))).toHaveLength(2);
  });

  it.each([
    ['compacted', 'summary'],
    ['image', PIXELS.toString('base64')],
  ])('continues the %s conversation with the old messages and more', async (name, held) => {
    const [objective, content] = [left[name], `More about the ${name} one.`];
    await objective.continue(content);
    await objective.untilIdle();
    expect(JSON.stringify(objective.lastRequest)).toContain(held);
    expect(addedTo(objective.lastRequest, lastRequestWith(content))).toMatchObject([
      { role: 'assistant' },
      { content },
    ]);
  });

  it('continues every recorded conversation with the old messages and more', async () => {
    await mapConcurrently(played, AT_ONCE, async (conversation) => {
      const [before, message] = [conversation.lastRequest, { role: 'user', content: 'One more thing.' }];
      const { lastRequest } = await player.resume(conversation, [message]);
      expect(addedTo(before, lastRequest)).toMatchObject([{ role: 'assistant' }, message]);
    });
  });
});
