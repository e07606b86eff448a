import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { API_KEY, cadenya, fail, scratch, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Drafter } from './drafts';
import { readItems } from './read-items';

let app, agentId;
beforeAll(async () => {
  app = await startApp();
  ({ agentId } = await app.agentWithApi());
});
afterAll(() => app.stop());

const cli = (...args) =>
  cadenya(['cases', ...args], { env: { CADENYA_BASE_URL: app.server.url, CADENYA_API_KEY: API_KEY } });

function fileOf(content) {
  const path = join(scratch(), 'runs');
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}

async function draftsOf(content, options = {}) {
  const drafter = new Drafter({ writeTools: ['refund'], ...options });
  const drafts = (await readItems(fileOf(content))).map((item) => drafter.draft(item));
  return Object.assign(drafts, { omitted: Object.fromEntries(drafter.omitted) });
}

const user = (content) => ({ role: 'user', content });
const calling = (...calls) => ({
  role: 'assistant',
  content: null,
  tool_calls: calls.map(([id, name, text]) => ({ id, type: 'function', function: { name, arguments: text } })),
});
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const talk = [user('Où est ma commande ?'), calling(['1', 'getOrder', '{"id":"a"}']), result('1', '{}')];
const lines = (items, end = '\n') => items.map((item) => JSON.stringify(item) + end).join('');

describe('reading', () => {
  it.each([
    ['an array of lists', [talk]],
    ['one list', talk],
    ['keys in another order', [talk.map((message) => Object.fromEntries(Object.entries(message).toReversed()))]],
    ['one object', { messages: talk }],
    ['JSON Lines with a BOM, CRLF and blank lines', `\uFEFF${lines([{ traj: talk }], '\r\n\r\n')}`],
    ['a message a line', lines(talk)],
    ['gzip', gzipSync(JSON.stringify([{ messages: talk }], null, 2))],
    ['YAML', `- messages:\n${talk.map((message) => `    - ${JSON.stringify(message)}\n`).join('')}`],
  ])('takes %s', async (_, content) => {
    const [[draft, ...others], [plain]] = [await draftsOf(content), await draftsOf([{ messages: talk }])];
    expect([draft, others]).toEqual([plain, []]);
  });

  it('gives each call its own result, and counts what it leaves out', async () => {
    const drafts = await draftsOf([
      { role: 'developer', content: 'Be brief.' },
      { role: 'assistant', content: 'Welcome!' },
      user([
        { type: 'text', text: 'Look.' },
        { type: 'image_url', image_url: { url: 'data:,' } },
      ]),
      user('Refund it.'),
      calling(
        ['a', 'getOrder', ''],
        ['b', 'refund', '{"id":9007199254740993}'],
        ['c', 'refund', '{"id":'],
        ['d', 'lost', '{}'],
      ),
      result('b', [{ type: 'text', text: 'done' }]),
      result('c', 'Not JSON.'),
      result('a', { total: 5 }),
      result('z', 'stray'),
      calling(['d', 'getOrder', { id: 'b' }]),
      result('d', 'second'),
      { role: 'assistant', content: 'Once more.', function_call: { name: 'getOrder', arguments: '{}' } },
      { role: 'function', name: 'getOrder', content: 'third' },
      { role: 'assistant', content: null, refusal: 'No.' },
      user('Bye.'),
    ]);
    expect(drafts[0].spec.messages).toEqual([
      { role: 'user', text: 'Look.\n[image_url left out]\n\nRefund it.' },
      {
        role: 'assistant',
        calls: [
          { tool: 'getOrder', arguments: {}, result: '{"total":5}' },
          { tool: 'refund', arguments: { id: 9007199254740993n }, isWrite: true, result: 'done' },
          { tool: 'refund', isWrite: true, isError: true, notSent: true, result: 'Not JSON.' },
          { tool: 'lost', arguments: {} },
        ],
      },
      { role: 'assistant', calls: [{ tool: 'getOrder', arguments: { id: 'b' }, result: 'second' }] },
      { role: 'assistant', text: 'Once more.', calls: [{ tool: 'getOrder', arguments: {}, result: 'third' }] },
      { role: 'assistant', text: 'No.' },
    ]);
    expect(drafts.omitted).toEqual({ system: 1, opening: 1, media: 1, orphan: 1, unanswered: 1 });
  });

  it.each([
    ['', /is empty/],
    [[], /holds no transcript/],
    [`${lines([talk])}{"messages": [\n`, /line 2 is not valid JSON/],
    [`{"reward": NaN}\n${lines([talk])}`, /line 1 is not valid JSON/],
    [{ messages: talk, checks: { call: [] } }, /checks: Unrecognized key/],
    [gzipSync('[]').subarray(0, 12), /broken gzip/],
    [Buffer.from('\uFEFF[]', 'utf16le'), /Save it as UTF-8/],
    [[talk, { turns: talk }], /item 2: it has no list of messages.*--messages-field/],
    [[[{ role: 'human', content: 'Hi' }]], /message 1 has the unknown role "human"/],
    [
      [[user('Hi'), { role: 'assistant', content: [{ type: 'tool_use' }] }]],
      /message 2 has a part of the type "tool_use"/,
    ],
    [[[{ role: 'system', content: 'Hi' }]], /no user's message/],
    [{ messages: talk, score: 5 }, /its score, 5, is not from 0 to 1/],
    ['name: a\nmessages: [{role: user, text: Hi}]\nchecks: {call: []}', /checks: Unrecognized key: "call"/],
    ['messages: [{role: user, text: Hi}]\nchecks: {output: {id: 9007199254740993}}', /too long for YAML/],
  ])('refuses a bad file by its place: %#', async (content, reason) => {
    await expect(draftsOf(content)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(reason) });
  });
});

describe.concurrent('cadenya cases', () => {
  it('imports transcripts once, after a choice of the tools that write, and gives pass^k', async () => {
    const booked = [user('Book.'), calling(['1', 'book', '{"id":9007199254740993}'])];
    const file = fileOf(
      lines(
        [
          [talk, 1],
          [talk, 1],
          [booked, 1],
          [booked, 0],
        ].map(([traj, won], at) => ({ traj, task_id: at >> 1, info: { won } })),
      ),
    );
    const load = (...more) => cli('import', file, '--suite', 'old', '--score-field', 'info.won', ...more);
    const refusals = await Promise.all([
      load('--agent', agentId),
      load('--read-only'),
      load('--agent', agentId, '--write-tools', 'book,refnud'),
      load('--agent', agentId, '--read-only', '--goal-field', 'goal'),
    ]);
    expect(refusals.map(({ code, stderr }) => `${code} ${stderr}`)).toEqual([
      expect.stringMatching(/^2 .*--write-tools, or give --read-only. The tools called are: book, getOrder/),
      expect.stringMatching(/^2 .*name its agent with --agent/),
      expect.stringMatching(/^2 .*names refnud.*Did you mean refund\?/),
      expect.stringMatching(/^2 .*No transcript has the field "goal"/),
    ]);
    expect((await app.api.attempt('GET', '~/suites/old')).status).toBe(404);

    const first = await load('--agent', agentId, '--write-tools', 'refund');
    expect(first.stdout).toBe(
      '4 added, 0 changed, 0 unchanged. The suite old has 4 cases.\nRecorded scores: pass^1 0.750, pass^2 0.500\n',
    );
    expect(first.stderr).toContain('Taken to change nothing: book, getOrder.');
    expect((await load('--write-tools', 'refund')).stdout).toMatch(/^0 added, 0 changed, 4 unchanged/);
    expect((await load('--write-tools', 'refund,book')).stdout).toMatch(/^0 added, 4 changed, 0 unchanged/);
    expect((await app.api.all('~/suites/old/cases'))[0].spec.writeTools).toEqual(['book', 'refund']);
    expect(await app.server.dump()).toContain('{"id":9007199254740993}');
  });

  it('imports cases written in YAML, and follows their edits', async () => {
    const yaml = (tool) =>
      fileOf(
        `cases:\n  - name: Refund\n    messages: [{role: user, text: Refund a}]\n    checks: {calls: [{tool: ${tool}}]}\n  - messages: [{role: user, text: Hello}]\n`,
      );
    expect((await cli('import', yaml('getOrder'), '--suite', 'yaml', '--agent', agentId)).stdout).toMatch(/^2 added/);
    expect((await cli('import', yaml('refund'), '--suite', 'yaml')).stdout).toMatch(/^0 added, 1 changed, 1 unchanged/);
    expect(await app.api.all('~/suites/yaml/cases?sortOrder=asc')).toMatchObject([
      { metadata: { name: 'Refund' }, spec: { checks: { calls: [{ tool: 'refund' }] } } },
      { metadata: { name: 'Hello' } },
    ]);
  });

  it('keeps objectives by a filter or by their ids', async () => {
    const [good, failed, ratedDown] = await Promise.all(
      [[], [fail(401, 'No.')], []].map((replies) => app.run(agentId, replies)),
    );
    await app.api.post(`${ratedDown.path}/feedback`, { data: { score: -1 } });
    const keep = (...more) => cli('keep', '--suite', 'bad', '--agent', agentId, ...more);
    const picked = await keep('--failed', '--rated-down', '--since', '7d');
    expect([picked.stdout, picked.stderr]).toEqual([
      expect.stringContaining('2 added'),
      expect.stringMatching(/^2 cases went wrong/),
    ]);

    const [named, none, unclear] = await Promise.all([
      keep(good.id, failed.id, 'typo', '--checks', '{text: {lacks: [sorry]}}'),
      keep('--since', '2999-01-01'),
      keep('--since', '01/02/2026'),
    ]);
    expect([named.code, none.code, unclear.code]).toEqual([1, 0, 2]);
    expect(named.stdout).toMatch(/typo +There is no such objective.\n1 added, 1 changed, 1 skipped/);
    expect(none.stderr).toBe('No objective matches.\n');
    expect((await app.api.get('~/suites/bad')).info).toMatchObject({ caseCount: 3, needingChecks: 1 });
  });
});
