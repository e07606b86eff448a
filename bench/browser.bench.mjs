// The console and the widget in Chromium, on a usual input and on one ten times as large.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen, objectiveAt, startServer, until } from '@cadenya/testing';
import { chromium } from 'playwright-core';
import { ownPostgres, setUpAgent } from './contenders.mjs';
import { check, printTable, timed } from './measure.mjs';
import { documentOf, toolFor } from './workload.mjs';

const CHROMIUM = process.env.CHROMIUM_PATH ?? '/usr/bin/chromium';

/** Further apart than the server joins deltas, so that each arrives alone. */
const [DELTAS, GAP_MS] = [20, 35];

/** Together they add over a hundredth to the longest reply, which is when the widget draws one long block again. */
const PHRASE = 'and then, a little later than the one before it, comes part';

const SECTION = `## Orders\n\nYour **kettle** left the [depot](https://shop.example.com) today, and \`A-1001\` follows.

- One kettle\n- Two teapots\n\n| Order | Total |\n|---|---|\n| A-1001 | 49.00 |\n\n`;
const fill = (unit, kilobytes) => unit.repeat(Math.ceil((1000 * kilobytes) / unit.length));
const REPLIES = {
  'mixed Markdown': (kilobytes) => fill(SECTION, kilobytes),
  'one list': (kilobytes) => `${fill('- One **kettle**, which left the depot today\n', kilobytes)}- `,
};

export default async function run() {
  if (!existsSync(CHROMIUM)) return console.log(`\nThe browser benchmark is skipped: there is no ${CHROMIUM}.`);
  const [browser, site] = await Promise.all([chromium.launch({ executablePath: CHROMIUM }), startSite()]);
  const rows = [];
  async function compare(title, sizes, measure) {
    const [small, large] = [await measure(sizes[0]), await measure(sizes[1])];
    for (const name of Object.keys(small)) {
      const figures = [small[name], large[name], large[name] / small[name]];
      rows.push([`${name}, ${sizes.join(' and ')} ${title}`, ...figures.map((figure) => figure.toFixed(1))]);
    }
  }

  const postgres = await ownPostgres();
  const server = await startServer(postgres.env);
  try {
    const scene = await setUp(server, site, browser);
    await compare('tools', [1200, 12_000], (count) => timeTools(scene, count));
    await compare('steps', [100, 1000], (steps) => timeConversation(scene, steps));
    for (const [shape, replyOf] of Object.entries(REPLIES))
      await compare(`KB of ${shape}`, [10, 100], async (size) => timeReply(scene, await scene.talk(0), replyOf(size)));
  } finally {
    await Promise.all([browser.close(), site.close(), server.stop()]);
    await postgres.stop();
  }
  printTable('The console and the widget in Chromium, in ms', ['', 'small', 'large', 'ratio'], rows);
}

const frame = (delta, finish_reason) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const lastFrame = (delta, reason) => `${frame(delta, reason)}data: [DONE]\n\n`;

/** The widget's host page, an API, and a model that makes `calls` calls and then leaves its `reply` to the benchmark. */
async function startSite() {
  const call = { index: 0, id: 'call', type: 'function', function: { name: toolFor(0), arguments: '{"id":"1"}' } };
  const site = await listen(({ path }, response) => {
    const as = (type) => response.writeHead(200, { 'content-type': type });
    if (path === '/') return as('text/html').end(site.html);
    if (path === '/v1/chat/completions')
      return site.calls-- > 0
        ? as('text/event-stream').end(lastFrame({ tool_calls: [call] }, 'tool_calls'))
        : void (site.reply = as('text/event-stream'));
    const bodies = {
      '/v1/models': { data: [{ id: 'scripted' }] },
      '/session': site.session,
      '/openapi.json': site.document,
    };
    return as('application/json').end(JSON.stringify(bodies[path] ?? { ok: true }));
  });
  return Object.assign(site, { document: documentOf(1) });
}

async function setUp(server, site, browser) {
  const { api, url } = server;
  await setUpAgent(server, site.url, { variation: { constraints: { maxToolCalls: 1000 } } });
  const widget = await api.post('~/widgets', {
    metadata: { name: 'chat' },
    spec: { agentId: 'bench', originAllowlist: [site.url] },
  });
  const spec = { widgetId: widget.metadata.id, tenant: { id: 'team' }, subject: { id: 'visitor' } };
  site.session = (await api.post('~/widget_sessions', { spec })).credentials;
  site.html = `<script src="${url}/widget.js"></script><cadenya-chat session-url="/session"></cadenya-chat>`;

  const context = await browser.newContext();
  const [, name, value] = /^(.*?)=(.*)$/.exec((await server.operator()).headers.cookie);
  await context.addCookies([{ name, value, url }]);
  // In two windows, since a page behind another is drawn only once a second.
  const [staff, visitor] = [await context.newPage(), await browser.newPage()];
  await staff.goto(url);

  /** Starts a conversation in the widget, and gives its objective once the model is to answer. */
  async function talk(calls) {
    Object.assign(site, { calls, reply: undefined });
    await visitor.goto(site.url);
    await visitor.getByLabel('New conversation').click();
    await visitor.getByLabel('Message', { exact: true }).fill('Tell me all.');
    await visitor.getByLabel('Send').click();
    await until(() => site.reply);
    return objectiveAt(api, (await api.get('~/objectives?limit=1&sortOrder=desc')).items[0].metadata.id);
  }
  return { api, url, site, staff, visitor, talk };
}

/** Until `selector` shows `text`. Playwright's own waits look too seldom to time anything. */
async function timeTo(page, selector, text, act) {
  const holds = ([css, wanted]) => {
    const root = globalThis.document.querySelector('cadenya-chat')?.shadowRoot ?? globalThis.document;
    return [...root.querySelectorAll(css)].some(({ textContent }) => textContent.includes(wanted));
  };
  return (await timed(() => act().then(() => page.waitForFunction(holds, [selector, text])))).ms;
}

async function timeTools({ api, url, site, staff }, count) {
  const operations = Object.entries(documentOf(1200).paths);
  const paths = Array.from({ length: count }, (_, n) => {
    const [path, { get }] = operations[n % operations.length];
    return [`/${n}${path}`, { get: { ...get, operationId: `${get.operationId}_${n}` } }];
  });
  site.document = { openapi: '3.1.0', paths: Object.fromEntries(paths) };
  const adapter = { type: 'openapi', openapi: { type: 'url', url: `${site.url}/openapi.json` } };
  const { id } = (await api.post('~/tool_sets', { metadata: { name: 'large' }, spec: { adapter } })).metadata;
  const last = paths.at(-1)[1].get.operationId;
  const search = () => staff.getByLabel('Search tools').fill(last);
  const choose = () => staff.locator('[aria-setsize="1"] button').dispatchEvent('click');
  const figures = {
    'console: open the tools': await timeTo(staff, '[aria-setsize]', 'get_', () =>
      staff.goto(`${url}/tool-sets/${id}`),
    ),
    'console: search them': await timeTo(staff, '[aria-setsize="1"]', last, search),
    'console: show one': await timeTo(staff, 'pre', last, choose),
  };
  await staff.getByRole('tab', { name: 'Policy' }).click();
  await staff.getByText('Offer only tools where').waitFor();
  await search();
  return { ...figures, 'console: show one under a policy': await timeTo(staff, 'pre', last, choose) };
}

async function timeConversation(scene, steps) {
  const { url, staff, visitor, talk } = scene;
  const objective = await talk(steps);
  const { id } = objective;
  const deltas = await timeReply(scene, objective, 'All done. ');
  const widget = await timeTo(visitor, '.assistant', 'All done.', () => visitor.reload());
  check((await visitor.locator('.tool.done').count()) === steps, 'the widget shows every call');
  return {
    ...deltas,
    'widget: open a conversation': widget,
    'console: open a conversation': await timeTo(staff, `[aria-posinset="${2 * steps + 2}"]`, 'All done.', () =>
      staff.goto(`${url}/objectives/${id}`),
    ),
  };
}

/** The time that a page's main thread has spent on scripts, style, layout and painting. */
async function meterOf(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () =>
    1000 * (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
}

/** What each further delta costs, once `start` has been written. The playground shows the widget's conversation. */
async function timeReply({ url, site, staff, visitor }, objective, start) {
  await Promise.all([
    staff.waitForResponse(/events:stream/),
    staff.goto(`${url}/agents/bench?objective=${objective.id}`),
  ]);
  const write = (content) => site.reply.write(frame({ content }));
  const shown = (text) =>
    Promise.all([
      timeTo(visitor, '[aria-live=off]', text, async () => {}),
      timeTo(staff, '[aria-label=Conversation]', text, async () => {}),
    ]);
  const meters = [await meterOf(visitor), await meterOf(staff)];
  const read = () => Promise.all(meters.map((meter) => meter()));

  // A stream drops the deltas of a burst that its socket cannot take at once.
  for (const part of `${start}Begun. ${fill('and so on ', 1.2)}`.match(/[^]{1,4000}/g)) {
    write(part);
    await sleep(3 * GAP_MS);
  }
  await shown('Begun.');
  await sleep(200);
  const before = await read();
  for (let n = 1; n <= DELTAS; n++, await sleep(GAP_MS)) write(`${PHRASE} ${n}, `);
  // A page that has fallen behind has yet to pay for them, so the meters are read once it shows them all.
  write(fill('The end. ', 1.2));
  await shown('The end.');
  const after = await read();
  site.reply.end(lastFrame({}, 'stop'));
  await objective.untilIdle();
  const [widget, playground] = after.map((ms, index) => (ms - before[index]) / DELTAS);
  return { 'widget: CPU a delta': widget, 'playground: CPU a delta': playground };
}
