import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  API_KEY,
  APPROVE_WRITES,
  CLI,
  cadenya,
  callTool,
  launch,
  fail,
  say,
  scratch,
  startApp,
  until,
} from '@cadenya/testing';
import { DomUtils, parseDocument } from 'htmlparser2';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app, upstream, env;

const refund = (order) => callTool('refund', { order });
const isWorse = (body) => JSON.stringify(body.messages[0]).includes('worse');
const cli = (...args) => cadenya(['eval', 'shop', ...args], { env });

beforeAll(async () => {
  app = await startApp({ CADENYA_LEASE_SECONDS: '3' });
  env = { CADENYA_BASE_URL: app.server.url, CADENYA_API_KEY: API_KEY };
  await app.api.patch('~/models/scripted.scripted', {
    pricingOverride: { inputPricePerMillionTokens: '300' },
    updateMask: 'pricingOverride.inputPricePerMillionTokens',
  });
  upstream = await app.upstream();
  const toolSetId = (await app.toolSet(upstream, APPROVE_WRITES)).metadata.id;
  const variation = (name, draft) => ({
    metadata: { name, externalId: name },
    spec: {
      modelConfig: { modelId: 'scripted.scripted' },
      assignments: [{ type: 'toolSetId', toolSetId }],
      systemPromptTemplate: name,
      draft,
    },
  });
  await app.api.post('~/agents', {
    metadata: { name: 'shop', externalId: 'shop' },
    spec: {},
    defaultVariation: variation('main'),
  });
  await app.api.post('~/agents/shop/variations', variation('worse', true));
  await app.api.post('~/agents/shop:publish');
});
afterAll(() => app.stop());

/** Each case was recorded with a refund of the order `a`. Its model gives these replies. */
async function addSuite(name, cases, agentId = 'shop') {
  await app.api.post('~/suites', { metadata: { name, externalId: name }, spec: { agentId } });
  for (const [title, replies] of Object.entries(cases)) {
    const calls = [
      { tool: 'refund', arguments: { order: 'a' }, result: '{}', isWrite: true, decision: 'DECISION_APPROVED' },
    ];
    const messages = [
      { role: 'user', text: app.model.script(replies) },
      { role: 'assistant', calls },
    ];
    await app.api.post(`~/suites/${name}/cases`, { metadata: { name: title }, spec: { messages } });
  }
}

/** What XML 1.0 allows: its characters, and no `&` or `<` but in markup. */
function junitIn(path) {
  const xml = readFileSync(path, 'utf8');
  expect(xml).toMatch(/^[\t\n\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]*$/u);
  expect(xml.replaceAll(/<[/?]?[\w-]+( \w+="[^"<]*")*[/?]?>/g, '').replaceAll(/&#\d+;/g, '')).not.toMatch(/[<>&]/);
  return DomUtils.getElementsByTagName('testcase', parseDocument(xml, { xmlMode: true })).map(
    ({ attribs, children }) => ({
      name: attribs.name.replace(/ \(case_\w+\)$/, ''),
      outcome: children[0]?.name,
      message: children[0]?.attribs.message,
    }),
  );
}

/** Starts the command, and waits until its replay has asked a model that does not answer until told to. */
async function startHeld(name) {
  let [isAsked, answer] = [false];
  const answered = new Promise((resolve) => (answer = () => resolve(refund('a'))));
  await addSuite(name, { held: [() => ((isAsked = true), answered)] });
  const running = launch(process.execPath, [CLI, 'eval', 'shop', '--variation', 'main', '--suite', name], {
    env: { ...env, HOME: scratch() },
  });
  const [id] = await until(() => isAsked && /eval_\w+/.exec(running.stderr));
  return Object.assign(running, { id, answer });
}

describe.concurrent('cadenya eval', () => {
  it('replays an objective by its id or its external id, and exits 1 with what differed', async () => {
    const replies = [(body) => refund(isWorse(body) ? 'b' : 'a'), say('Done.')];
    const run = await app.start('shop', replies, { metadata: { externalId: 'ticket-7' } });
    await run.approve((await run.untilEvents('toolApprovalRequested'))[0]);
    await run.untilIdle();
    const [same, worse] = await Promise.all([
      cli('--variation', 'main', '--objective', run.id),
      cli('--variation', 'worse', '--objective', 'ticket-7'),
    ]);
    expect([same.code, worse.code, upstream.requests.length]).toEqual([0, 1, 1]);
    expect(same.stdout).toMatch(/^passed .* 1\/1 /m);
    expect(worse.stdout).toMatch(/^failed .* 0\/1 .*left the recording, 1 mocked result, 1 assumed approval$/m);
    expect(worse.stdout).toContain('sameWrites: Wrong arguments to refund: order: expected "a", got "b".');
    expect(worse.stdout).toMatch(/left the recording at message 2: .*refund/);
    expect(worse.stderr).toContain('1 of 1 case failed.');
    expect((await cli('--variation', 'worse', '--objective', run.id, '--ignore-argument', 'refund.order')).code).toBe(
      0,
    );

    await app.api.post(`${run.path}/feedback`, { data: { score: -1 } });
    const [unchecked, checked, mistyped] = await Promise.all([
      cli('--variation', 'main', '--objective', run.id),
      cli(
        '--variation',
        'worse',
        '--objective',
        run.id,
        '--checks',
        'forbiddenCalls: [{tool: refund, arguments: {order: a}}]',
      ),
      cli('--variation', 'wosre', '--objective', run.id),
    ]);
    expect([unchecked.code, checked.code, mistyped.code]).toEqual([1, 0, 1]);
    expect(unchecked.stdout).toContain('It was rated down.');
    expect(mistyped.stderr).toContain('--variation: there is no variation "wosre"');
  });

  it('fails on a regression alone, and writes JSON and JUnit in which text stays text', async () => {
    const hostile = '\u001B[2J\u0000]]><b a="&\uFFFF\u202E';
    await addSuite('mixed', {
      steady: [refund('a')],
      'never <right> & "wrong"': [say('No.')],
      slips: [(body) => (isWorse(body) ? refund(hostile) : refund('a'))],
    });
    const folder = scratch();
    const [json, junit] = ['json', 'xml'].map((ending) => join(folder, `out/eval.${ending}`));
    const [worse, better] = await Promise.all([
      cli(...'--variation worse --baseline main --suite mixed --trials 2 --json'.split(' '), json, '--junit', junit),
      cli(...'--variation main --baseline worse --suite mixed --json -'.split(' ')),
    ]);
    expect([worse.code, better.code, JSON.parse(better.stdout).passed]).toEqual([1, 0, true]);
    expect(worse.stdout).toMatch(
      /^passed +steady +2\/2 +2\/2.*\nfailing +never.* 0\/2 +0\/2.*\nregressed +slips +0\/2 +2\/2/m,
    );
    expect(better.stderr).toContain('But 1 of 3 cases failed on both sides');
    expect(worse.stderr).toContain('--ignore-argument');
    expect(worse.stdout).toContain('pass^1 0.333, pass^2 0.333');
    expect(worse.stdout + worse.stderr).not.toMatch(/[^\P{Cc}\n]|\u202E/u);

    const { passed, evaluations } = JSON.parse(readFileSync(json, 'utf8'));
    expect([passed, evaluations[0].trials.length]).toEqual([false, 12]);
    expect(worse.stdout).toContain(evaluations[0].info.comparison.message);
    expect(junitIn(junit)).toEqual([
      { name: 'steady' },
      {
        name: 'never <right> & "wrong"',
        outcome: 'skipped',
        message: expect.stringContaining('no better on the baseline'),
      },
      { name: 'slips', outcome: 'failure', message: expect.stringContaining(']]><b a=') },
    ]);
  });

  it("runs all of an agent's suites under one cap, and is not green when that stops it", async () => {
    const [agentId, junit] = [await app.agent(), join(scratch(), 'eval.xml')];
    const [{ metadata }] = await app.api.all(`~/agents/${agentId}/variations`);
    const run = (...more) => cadenya(['eval', agentId, '--variation', metadata.id, '--junit', junit, ...more], { env });
    writeFileSync(junit, 'an earlier result');
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining('has no cases') });
    expect(readFileSync(junit, 'utf8')).toBe('');

    for (const name of ['first', 'second']) await addSuite(name, { [name]: [] }, agentId);
    const lenient = ['--checks', 'sameWrites: false'];
    expect([(await run(...lenient)).code, junitIn(junit)]).toEqual([
      0,
      [{ name: 'first' }, { name: 'second' }].map((one) => expect.objectContaining(one)),
    ]);
    const capped = await run(...lenient, '--max-cost', '0.000001');
    expect([capped.code, junitIn(junit).at(-1).outcome]).toEqual([1, 'error']);
    expect(capped.stderr).toContain('1 suite did not run');
  });

  it('lets the candidate decide where the baseline errors, and names its own flags', async () => {
    await addSuite('outage', { fixed: [(body) => (isWorse(body) ? fail(400, 'Bad request.') : refund('a'))] });
    const run = (...more) => cli('--suite', 'outage', '--variation', ...more);
    const [fixed, broken, mistyped, capped] = await Promise.all([
      run('main', '--baseline', 'worse'),
      run('worse', '--baseline', 'main'),
      run('main', '--checks', 'forbiddenCalls: [{tool: refnud}]'),
      run('main', '--trials', '3', '--max-cost', '0.000001'),
    ]);
    expect([fixed, broken, mistyped, capped].map(({ code }) => code)).toEqual([0, 1, 1, 1]);
    expect(fixed.stdout).toMatch(/^passed +fixed +1\/1 +0\/1 .*the baseline errored/m);
    expect(mistyped.stderr).toMatch(/--checks .*no tool refnud; the nearest is refund/);
    expect(capped.stdout).toMatch(/It cost \$0\.0000\.\n.*higher --max-cost/);
  });

  it('tells apart two ids that a double would not', async () => {
    await addSuite('digits', { long: [callTool('refund', '{"order":"a","customerId":9007199254740993}')] });
    const wanting = (id) => `{"sameWrites":false,"calls":[{"tool":"refund","arguments":{"customerId":${id}}}]}`;
    const { stdout } = await cli('--variation', 'main', '--suite', 'digits', '--checks', wanting(9007199254740992n));
    expect(stdout).toContain('customerId: expected 9007199254740992, got 9007199254740993');
  });

  it('cancels the evaluation at Ctrl-C', async () => {
    const running = await startHeld('interrupted');
    expect(await running.stop('SIGINT')).toBe(130);
    expect((await app.api.get(`~/evaluations/${running.id}`)).state).toBe('EVALUATION_STATE_CANCELLED');
  });
});

it('waits through a restart of the server', async () => {
  const running = await startHeld('restarted');
  await app.server.kill();
  await until(() => running.stderr.includes('does not answer'));
  running.answer();
  await app.server.start();
  expect([await running.closed, running.stdout]).toEqual([0, expect.stringContaining('1 of 1 trial passed')]);
});
