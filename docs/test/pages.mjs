// What each page takes for granted, and what must come of its samples. A block is named by a piece of its text.
//   before(reader)   sets up what the page assumes
//   blocks           for a block: a pattern that its output must match, or a function that runs it and checks
//   notRun           for a block: why it is not run
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AuditEvent } from '@cadenya/contract';
import {
  GEMINI_MODEL,
  cadenya,
  callTool,
  freePort,
  newDatabase,
  objectiveAt,
  say,
  startOtlpReceiver,
  until,
} from '@cadenya/testing';
import { expect } from 'vitest';
import { Settings } from '../../apps/server/src/platform/settings/settings';
import { SCRIPTED, addShopAgent, withSet } from './agents.mjs';
import { tokensOf } from './markdown.mjs';
import { REPLAYS } from './replays.mjs';
import { http, runnerOf, script, shell } from './runners.mjs';
import { SHIPPING } from './shipping.mjs';
import { signedWebhook } from './world.mjs';

const REFUND = callTool('refundOrder', { orderId: 'A-1001', amountCents: 1 });
const echoResult = ({ messages, input }) => say(JSON.stringify((messages ?? input).at(-1)));

/** The sample shop has no parameter for a customer, and a pin that nothing could use is refused. */
const byCustomer = { type: 'transform', transform: { contentTemplate: '{{ pinnedParameters.customerId }}' } };
const USES_CUSTOMER = { overlays: [{ key: 'customer', selector: {}, disabled: true, resultActions: [byCustomer] }] };

const addHttpSet = ({ api, localized }, externalId, { headers, ...spec } = {}) =>
  api.post('~/tool_sets', {
    metadata: { name: externalId, externalId },
    spec: { adapter: { type: 'http', http: { baseUrl: localized('https://api.example.com'), headers } }, ...spec },
  });

const PLANS = {
  ...REPLAYS,
  ...SHIPPING,
  'ARCHITECTURE.md': { notRun: { flowchart: 'It is a diagram.' } },
  'README.md': {
    before({ model, env }) {
      env.TOKEN = 'shop-token-1';
      model.script([callTool('listOrders'), echoResult], 'Which of my orders are late?');
    },
    blocks: { 'cadenya run': /A-1001/ },
    notRun: { 'npm ci': 'installs, and runs these very tests; others run the demo and the server' },
  },

  'docs/first-assistant.md': {
    before({ model }) {
      model.script([callTool('getOrder'), echoResult], 'Where is my order?');
      model.script([callTool('refundOrder', { amountCents: 200 }), echoResult], 'Refund 2 dollars, the box was dented');
    },
    blocks: {
      'models list': /llama3-2-latest/,
      'tools list --spec': /Credential customerToken.*\n$/,
      'config apply': /NAME.*\n.*getOrder.*\n.*refundOrder.*\n(?!tool_)/,
      'cadenya chat': /← .*A-1001/,
      'box was dented': /refundedCents\W+[1-9]/,
      async 'shop backend'(text, reader) {
        for (const [, name, value] of (await script(text, reader)).matchAll(/(\w+)=(\S+)/g)) reader.env[name] = value;
      },
      '/v1/conversations': /"title":"Where is my order/,
      'tools/call': /A-1001.*"isError":false/,
    },
  },

  'docs/accounts.md': {
    blocks: {
      async 'auth login'(text, { env: given, person, folder }) {
        const env = { ...given, CADENYA_API_KEY: undefined };
        const output = await shell(text, { folder, env }, async (running) => {
          const [, userCode] = await until(() => /the code (\S+):/.exec(running.stderr));
          const accountId = (await person.get('/v1/account')).metadata.id;
          await person.post('/v1/session:approveDevice', { userCode, accountId });
        });
        expect(output).toContain('/invitation#');
      },
    },
  },

  'docs/audit.md': {
    blocks: { '"actor"': (text) => AuditEvent.strict().parse(JSON.parse(text)) },
  },

  'docs/chaos.md': {
    notRun: {
      'npm run chaos': 'takes minutes; the cluster suite has a short run',
      PROMISES_SEED: 'is the cluster suite',
    },
  },
  'docs/console.md': { notRun: { 'test:browser': 'is the browser suite' } },

  'docs/cli.md': {
    blocks: {
      async '--temporary'(text, { folder, env: { HOME } }) {
        const env = { HOME, CADENYA_LOCAL_PORT: String(await freePort()) };
        const output = await shell(text.replace(/chat helper$/, '$& <<< "List the products"'), { folder, env }).finally(
          () => cadenya(['stop'], { env }),
        );
        expect(output).toContain('I found 3 products');
      },
    },
  },

  'docs/typescript-tools.md': {
    async before(reader) {
      await Promise.all([reader.addKey('openai', 'AI_PROVIDER_OPENAI'), reader.addToolSet('api')]);
      reader.write('cadenya.yaml', 'bundleKey: desk');
    },
    blocks: {
      'export default': (code, reader) => reader.write(/^\/\/ (\S+)/.exec(code)[1], code),
      async 'config apply'(text, reader) {
        await shell(text, reader);
        await reader.addAgent('clerk', { ...SCRIPTED, ...withSet('desk') });
        const firstUserMessage = reader.model.script([callTool('replaceOrder', { orderId: 'A-1002' }), say('Done.')]);
        const { metadata } = await reader.api.post('~/objectives', { agentId: 'clerk', firstUserMessage });
        const objective = objectiveAt(reader.api, metadata.id);
        await objective.approve((await objective.untilEvents('toolApprovalRequested'))[0]);
        const results = await (await objective.untilIdle()).payloads('toolResult');
        expect(results.map(({ llmToolName }) => llmToolName)).toEqual([
          'getOrder',
          'refundOrder',
          'placeOrder',
          'replaceOrder',
        ]);
        expect(JSON.stringify(results.at(-1))).toMatch(/refundedCents\W+[1-9]\d*\W+newOrderId\W+A-\d+/);
      },
    },
  },

  'docs/deploying.md': {
    notRun: { 'docker compose up --build': 'needs a Docker engine', 'docker compose run': 'needs a Docker engine' },
  },

  'docs/large-apis.md': {
    before: (reader) => reader.addToolSet('api'),
    blocks: {
      'tools search': /^- refundOrder/,
      progressiveDiscovery: (text, reader) => reader.addAgent('finder', JSON.parse(text)),
      async 'tools.listOrders'(code, reader) {
        await reader.addKey('openai', 'AI_PROVIDER_OPENAI');
        await reader.addAgent('coder', { ...SCRIPTED, ...withSet('api'), codeMode: true });
        const message = reader.model.script([callTool('run_script', { code }), echoResult]);
        expect((await reader.client.run({ agentId: 'coder', message })).text).toMatch(/"output":"[1-9]\d+"/);
      },
    },
  },

  'docs/mcp.md': {
    before: (reader) => reader.addToolSet('shop', USES_CUSTOMER),
    blocks: {
      'mcp export': /Serving 5 tools at/,
      // It runs in this process, whose working directory is not the reader's.
      serveMcp: async (text, reader) =>
        expect(await script(text.replace('openapi.yaml', join(reader.folder, '$&')), reader)).toMatch(/:\d+\/mcp/),
    },
  },

  'docs/stdio-servers.md': {
    blocks: {
      mcpServers(text, { folder }) {
        writeFileSync(join(folder, 'mcp.json'), text);
        const { stdioServers } = Settings.from({ CADENYA_MCP_SERVERS: join(folder, 'mcp.json') });
        expect(stdioServers.files.env).toEqual({ LOG_LEVEL: 'warn' });
      },
    },
    notRun: {
      'cadenya run': 'fetches a package; the tests of `run` and `mcp serve` start a local one',
      'POST ~/tool_sets': 'needs a server that was started with that file, as in stdio-servers.slow.test.ts',
    },
  },

  'docs/memory.md': {
    async before(reader) {
      await reader.addAgent('support');
      mkdirSync(join(reader.folder, 'help-center'));
      writeFileSync(join(reader.folder, 'help-center/refunds.md'), '# Fees\n\nA refund is free.');
    },
  },

  'docs/models.md': {
    async before(reader) {
      reader.env.ANTHROPIC_API_KEY = reader.localized('sk-ant-…');
      await Promise.all([reader.addKey('openai', 'AI_PROVIDER_OPENAI'), reader.addKey('gemini', 'AI_PROVIDER_GEMINI')]);
    },
    blocks: {
      async openaiCompatible(text, { api, trust }) {
        await trust('localhost:11434');
        await api.post('~/ai_provider_keys', { metadata: { name: 'Ollama' }, spec: JSON.parse(text) });
      },
      swapModelOnVariations: (text, reader) =>
        http(text.replace('gemini-2-5-pro', GEMINI_MODEL.replaceAll('.', '-')), reader),
    },
  },

  'docs/oauth.md': {
    async before(reader) {
      reader.write('secret.txt', 'a client secret');
      await reader.addToolSet('shop');
      await reader.trust('id.example.com');
    },
    blocks: { '--authorization-code-issuer': /info\.redirectUri/ },
    notRun: { 'connections confirm': "needs a person's consent between two commands; the OAuth tests give it" },
  },

  'docs/objectives.md': {
    async before(reader) {
      await addShopAgent(reader, 'support');
      reader.model.script([REFUND, say('Done.')], 'Refund order 7');
      reader.model.script([callTool('current_page')], 'Hi');
    },
    blocks: {
      'objectives:stream': (text, reader) =>
        shell(text, reader, async (running) => {
          await running.printed(/toolApprovalRequested/);
          const objective = objectiveAt(reader.api, 'ticket-12');
          await objective.approve(...(await objective.untilEvents('toolApprovalRequested')));
        }),
      async 'stateChanged PENDING'(text, { api }) {
        const events = await objectiveAt(api, 'ticket-12').events();
        const named = events.map(({ data }) =>
          [data.type, data.stateChanged?.toState.split('_').at(-1)].join(' ').trim(),
        );
        expect(named).toEqual(text.split(/,\s/));
      },
      async ':setContent'(text, { api }) {
        const [start, content] = text.split(/^\/\/.*\n/m).slice(1);
        const objective = objectiveAt(api, (await api.post('~/objectives', start)).metadata.id);
        const [{ toolCallId }] = await objective.untilEvents('toolCalled');
        await api.post(`${objective.path}/tool_calls/${toolCallId}:setContent`, content);
      },
    },
  },

  'docs/observability.md': {
    blocks: {
      async 'cadenya serve'(text, reader) {
        const [collector] = await Promise.all([startOtlpReceiver(), reader.operate()]);
        await shell(text.replace('http://127.0.0.1:4318', collector.url).replace('9464', '0'), reader).finally(
          collector.close,
        );
      },
    },
  },

  'docs/openapi.md': {
    before: ({ env }) => Object.assign(env, { SHOP_TOKEN: 'shop-token-1' }),
    blocks: {
      '--dry-run': async (text, reader) => (reader.output = await shell(text, reader)),
      'authorization: Bearer': (text, { output }) => expect(output).toContain(text),
      async 'overlay: 1.1.0'(text, reader) {
        reader.write('overlay.yaml', text);
        expect(await shell('cadenya tools list --spec shop.yaml --overlay overlay.yaml', reader)).toContain(
          'find_order',
        );
      },
    },
    notRun: { 'Corrections for Vault': 'needs Vault; `test:real` reads it from the page and applies it' },
  },

  'docs/other-languages.md': {
    before: (reader) => reader.addAgent('helper'),
    blocks: { urllib: /scripted demo model/ },
  },

  'docs/run.md': {
    before: ({ env, localized }) => Object.assign(env, { CADENYA_MODEL_KEY: localized('sk-ant-…') }),
    blocks: { 'cadenya run': /^OK\nOK\n/ },
  },

  'docs/running.md': { before: (reader) => reader.operate() },

  'docs/schedules.md': {
    before: (reader) => reader.addAgent('reporter'),
    blocks: { 'Morning report': /"nextFireAt":"[\d-]+T0[78]:00:00/ },
  },

  'docs/files.md': {
    async before(reader) {
      reader.write('invoice.txt', 'Total: 12.50');
      await reader.addAgent('helper');
    },
    blocks: {
      '--attach invoice.txt': /--objective-id obj_/,
      async listFiles(text, reader) {
        reader.given = { objectiveId: (await reader.api.all('~/objectives'))[0].metadata.id };
        expect(await script(text, reader)).toBe('invoice.txt Total: 12.50\n');
      },
    },
  },
  'docs/sdk.md': {
    async before(reader) {
      await Promise.all([reader.addToolSet('api'), reader.addKey('openai', 'AI_PROVIDER_OPENAI')]);
      reader.given = { token: 'shop-token-1', bytes: readFileSync(join(reader.folder, 'openapi.json')) };
    },
    blocks: {
      'new Cadenya()': /scripted demo model/,
      'variations.update': /externalId: 'helper'/,
      async 'Refund my last order'(text, reader) {
        await reader.client.agents.variations.update('helper', 'main', { spec: { ...SCRIPTED, ...withSet('api') } });
        reader.model.script([callTool('localTime'), REFUND, echoResult], 'Refund my last order');
        expect(await script(text, reader)).toContain('refundedCents');
      },
      async streamEvents(text, reader) {
        const [{ metadata }] = await reader.api.all('~/objectives');
        const [first] = await objectiveAt(reader.api, metadata.id).events();
        reader.given = { id: metadata.id, lastEventId: first.metadata.id };
        expect(await script(text, reader)).toContain('refundedCents');
      },
      async verifyWebhook(text, reader) {
        const secret = (await reader.api.get('/v1/account')).info.webhookEventsHmacSecret;
        const request = new Request('http://127.0.0.1', {
          method: 'POST',
          ...signedWebhook(secret, { type: 'signed' }),
        });
        reader.given = { request, client: new reader.client.constructor({ webhookSecret: secret }) };
        expect(await script(`${text}\nreturn type;`, reader)).toBe('signed');
      },
    },
    notRun: { 'build:sdk': 'needs the registry; the install suite builds and installs the SDK' },
  },

  'docs/secrets.md': {
    before: (reader) => reader.trust('api.example.com'),
    blocks: { '"headers"': (text, reader) => addHttpSet(reader, 'shop', JSON.parse(text)) },
  },

  'docs/sub-agents.md': {
    async before(reader) {
      [, reader.refunds] = await Promise.all([reader.addAgent('support'), reader.addAgent('refunds')]);
    },
    blocks: { agent_pools: (text, reader) => http(text.replace('agent_01…', reader.refunds.metadata.id), reader) },
  },

  'docs/tool-sets.md': {
    before: (reader) => reader.trust('api.example.com'),
    blocks: {
      'POST ~/tool_sets': /"availableTools":5/,
      async requestBodyTemplate(text, reader) {
        await addHttpSet(reader, 'tickets');
        const spec = { parameters: { type: 'object' }, config: { type: 'http', http: JSON.parse(text) } };
        await reader.api.post('~/tool_sets/tickets/tools', { metadata: { name: 'open' }, spec });
      },
      'own-orders': (text, reader) => addHttpSet(reader, 'orders', { overlays: [JSON.parse(text)] }),
    },
  },

  'docs/webhooks.md': {
    blocks: {
      async standardwebhooks(text, reader) {
        const secret = (await reader.api.get('/v1/account')).info.webhookEventsHmacSecret;
        const { body: rawBody, headers } = signedWebhook(secret, { type: 'signed' });
        reader.given = { secret, rawBody, headers };
        expect(await script(`${text}\nreturn type;`, reader)).toBe('signed');
      },
    },
    notRun: { agentVariation: 'is the outline of a payload' },
  },

  'docs/widget.md': {
    async before(reader) {
      await reader.addToolSet('api', USES_CUSTOMER);
      await reader.addAgent('shop', withSet('api'));
      reader.given = {
        user: { id: 1, apiToken: 'shop-token-1' },
        response: { json: (sent) => (reader.sent = sent) },
      };
    },
    blocks: {
      async widgetSessions(text, reader) {
        await script(text, reader);
        expect(reader.sent).toHaveProperty('token');
      },
    },
    notRun: {
      '<script': 'needs a browser; the browser suite loads the same tags in the example shop',
      'lang="de"': 'needs a browser; the browser suite sets the same attributes',
    },
  },

  'docs/backups.md': {
    blocks: {
      async 'restore --check'(text, reader) {
        const source = {
          DATABASE_URL: reader.server.env.DATABASE_URL,
          CADENYA_MASTER_KEY: reader.server.env.CADENYA_MASTER_KEY,
        };
        const env = { ...reader.env, ...source, EMPTY_DATABASE_URL: (await newDatabase()).DATABASE_URL };
        await shell(text, { ...reader, env });
      },
      async '--resume'(text, reader) {
        const env = { ...reader.env, PORT: '0', EMPTY_DATABASE_URL: (await newDatabase()).DATABASE_URL };
        // The first start makes the private database that is to be moved.
        await shell(`cadenya serve\n${text}`, { ...reader, env });
      },
    },
  },
};

/** A page's set-up, its blocks with what runs each or why nothing does, and the names in its plan that fit no one block. */
export function planOf(page) {
  const { before, blocks = {}, notRun = {} } = PLANS[page] ?? {};
  const fenced = tokensOf(page, 'code');
  const samples = fenced.map((block) => {
    const entryIn = (entries) => Object.entries(entries).find(([piece]) => block.text.includes(piece))?.[1];
    const planned = entryIn(blocks);
    // `text` is for what is neither a command nor code: a listing, a diagram.
    const reason = entryIn(notRun) ?? (block.lang === 'text' && !planned ? 'is an illustration' : undefined);
    const run = typeof planned === 'function' ? planned : runnerOf(block);
    return {
      text: block.text,
      reason,
      run: reason ? undefined : run,
      prints: planned instanceof RegExp ? planned : undefined,
    };
  });
  const strays = Object.keys({ ...blocks, ...notRun }).filter(
    (piece) => fenced.filter(({ text }) => text.includes(piece)).length !== 1,
  );
  return { before, samples, strays };
}
