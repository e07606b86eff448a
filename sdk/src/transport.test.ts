import { createHmac } from 'node:crypto';
import { inspect } from 'node:util';
import { listen } from '@cadenya/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import * as sdk from '.';

/** A server that gives these answers in turn: `[status, body, headers]`, or a function of the raw response. */
async function answering(...answers) {
  const requests = [];
  const server = await listen((request, response) => {
    const answer = answers[requests.push(request) - 1];
    if (typeof answer === 'function') return answer(response);
    const [status, body, headers] = answer;
    return response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  onTestFinished(server.close);
  return {
    requests,
    client: new sdk.Cadenya({ baseUrl: `${server.url}/prefix/`, apiKey: 'the-key', workspaceId: 'w' }),
  };
}

const reset = (response) => response.destroy();
const NOW = { 'retry-after': '0' };

it('encodes ids and repeats list filters, under a base path', async () => {
  const { client, requests } = await answering([200, { items: [] }]);
  await client.toolSets.tools.list(
    'external_id:a b',
    { names: ['x', 'y'], includeInfo: true },
    { workspaceId: 'other' },
  );
  expect(requests[0].path).toBe('/prefix/v1/workspaces/other/tool_sets/external_id%3Aa%20b/tools');
  expect(requests[0].query).toEqual([
    ['names', 'x'],
    ['names', 'y'],
    ['includeInfo', 'true'],
  ]);
  await expect(client.agents.delete('..')).rejects.toThrow(TypeError);
  expect(inspect(client, { depth: 9 })).not.toContain('the-key');
});

it('fetches a page only when its items are wanted', async () => {
  const page = (items, nextCursor) => [200, { items, pagination: { nextCursor } }];
  const { client, requests } = await answering(page([1], 'b'), page([], 'c'), page([2, 3], 'd'));
  const seen = [];
  for await (const item of client.agents.list({ prefix: 'p' })) if (seen.push(item) === 3) break;
  expect(seen).toEqual([1, 2, 3]);
  expect(requests.map(({ query }) => Object.fromEntries(query))).toEqual([
    { prefix: 'p' },
    { prefix: 'p', cursor: 'b' },
    { prefix: 'p', cursor: 'c' },
  ]);
});

it("reads an answer with the call's own parser, on every page", async () => {
  const { client } = await answering(
    [200, '{"items":[9007199254740993],"pagination":{"nextCursor":"b"}}'],
    [200, '{"items":[9007199254740995]}'],
  );
  const parseJson = (text) => JSON.parse(text.replace(/\d{16}/, '"$&"'));
  expect(await client.suites.list({}, { parseJson }).all()).toEqual(['9007199254740993', '9007199254740995']);
});

describe('retries', () => {
  it('repeats a read after a reset and a 503', async () => {
    const { client } = await answering(reset, [503, '<html>', NOW], [200, { ok: true }]);
    expect(await client.agents.retrieve('a')).toEqual({ ok: true });
  });

  it.each([
    ['a reset', reset, sdk.ConnectionError],
    ['a 502', [502, {}, NOW], sdk.ServerError],
    ['a timeout', () => {}, sdk.TimeoutError],
  ])('never repeats a write after %s', async (_, answer, Kind) => {
    const { client, requests } = await answering(answer, [200, {}]);
    const timeoutMs = Kind === sdk.TimeoutError ? 1000 : undefined;
    await expect(client.agents.publish('a', { timeoutMs })).rejects.toBeInstanceOf(Kind);
    expect(requests).toHaveLength(1);
  });

  it("repeats a message under one key, which is the caller's if it gave one", async () => {
    const { client, requests } = await answering(reset, [502, {}, NOW], [200, {}], [200, {}], [200, {}], [200, {}]);
    for (const options of [{}, {}, { idempotencyKey: 'option' }, { headers: { 'Idempotency-Key': 'header' } }])
      await client.objectives.continue('o', { message: 'Hi' }, options);
    const [first, ...rest] = requests.map(({ headers }) => headers['idempotency-key']);
    expect(rest).toEqual([first, first, expect.not.stringContaining(first), 'option', 'header']);
    expect(() => client.agents.publish('a', { idempotencyKey: 'k' })).toThrow('takes no idempotency key');
  });

  it('repeats a write that was rate limited, unless the wait is long', async () => {
    const { client } = await answering([429, {}, NOW], [200, { ok: true }], [429, {}, { 'retry-after': '3600' }]);
    expect(await client.agents.publish('a')).toEqual({ ok: true });
    await expect(client.agents.publish('a')).rejects.toMatchObject({ name: 'RateLimitError', retryAfterMs: 3_600_000 });
  });
});

it.each([
  [403, { details: [{ reason: 'AUTH_TOKEN_INVALID' }] }, { name: 'AuthenticationError' }],
  [
    403,
    { code: 7, details: [{ reason: 'SCOPE_MISSING', metadata: { required_scope: 's' } }] },
    { name: 'PermissionDeniedError', code: 7, metadata: { required_scope: 's' } },
  ],
  [
    403,
    { message: 'No', reason: 'SCOPE_MISSING', metadata: { a: 'b' } },
    { reason: 'SCOPE_MISSING', metadata: { a: 'b' } },
  ],
  [404, 'null', { name: 'NotFoundError', message: 'HTTP 404' }],
  [200, '<html>', { message: expect.stringContaining('Check the base URL') }],
])('types the answer %d %j', async (status, body, error) => {
  const { client } = await answering([status, body]);
  await expect(client.agents.retrieve('a')).rejects.toMatchObject(error);
});

it('resumes a stream after its last whole event, even if it broke before the first', async () => {
  const breaking = (text) => (response) =>
    response.writeHead(200).write(`event: open\ndata: {}\n\n${text}`, () => response.socket.end());
  const { client, requests } = await answering(
    [200, { items: [{ metadata: { id: 'e0' } }] }],
    breaking(''),
    breaking('id: e1\ndata: 1\n\ndata: "delta"\n\nid: e2\ndata: 2'),
    [503, {}, NOW],
    [200, 'event: ping\ndata: {}\n\nid: e2\ndata: 2\n\n'],
  );
  const seen = [];
  for await (const event of client.objectives.streamEvents('o')) seen.push(event);
  expect(seen).toEqual([1, 'delta', 2]);
  expect(requests.slice(1).map(({ headers }) => headers['last-event-id'])).toEqual(['e0', 'e0', 'e1', 'e1']);
});

it('keeps the digits of a long number in an event', async () => {
  const data = String.raw`{"id": 9007199254740993, "small": -7, "ratio": 0.30000000000000004, "sum": 0.10000000000000000001, "text": "\" 9007199254740993"}`;
  const { client } = await answering([200, `data: ${data}\n\n`], [200, `{"items": [${data}]}`]);
  const seen = [];
  for await (const event of client.objectives.streamEvents('o', {}, { lastEventId: 'e0' })) seen.push(event);
  expect(seen).toEqual([{ ...JSON.parse(data), id: '9007199254740993', sum: '0.10000000000000000001' }]);
  expect((await client.objectives.listEvents('o')).items).toEqual(seen);
});

it('accepts a webhook only if it is signed, unchanged and recent', async () => {
  const key = Buffer.alloc(32, 7);
  const client = new sdk.Cadenya({ webhookSecret: `whsec_${key.toString('base64')}` });
  const body = '{"type":"é"}';
  const signed = (seconds) => ({
    'Webhook-Id': 'wh_1',
    'webhook-timestamp': String(seconds),
    'webhook-signature': `v1,AAAA v1,${createHmac('sha256', key).update(`wh_1.${seconds}.${body}`).digest('base64')}`,
  });
  const now = Math.floor(Date.now() / 1000);
  expect(await client.verifyWebhook(body, signed(now))).toEqual({ type: 'é' });
  expect(await client.verifyWebhook(Buffer.from(body), new Headers(signed(now)))).toEqual({ type: 'é' });
  for (const [text, headers] of [
    [`${body} `, signed(now)],
    [body, signed(now - 400)],
    [body, {}],
  ]) {
    await expect(client.verifyWebhook(text, headers)).rejects.toBeInstanceOf(sdk.WebhookVerificationError);
  }
});
