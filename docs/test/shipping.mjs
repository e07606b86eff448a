// The plans of the pages on shipping a change, in the form of pages.mjs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { callTool, objectiveAt, say } from '@cadenya/testing';
import { expect } from 'vitest';
import { shell } from './runners.mjs';

/** A model that does what its prompt says. `cents` has the refund under each prompt, by a piece of its text. */
const refunding = (orderId, cents) => [
  callTool('getOrder', { orderId }),
  (request) => {
    const [, amountCents] = Object.entries(cents).find(([piece]) => JSON.stringify(request).includes(piece));
    return callTool('refundOrder', { orderId, amountCents });
  },
  say('I am sorry. I have made a refund.'),
];

/** The week in production: each ticket's message, what the model does with it, and its rating. */
const TICKETS = {
  'ticket-4711': ['The box of my kettle is dented', refunding('A-1001', { $5: 500, '': 4900 }), -1],
  'ticket-4712': ['My tea arrived spoilt', refunding('A-1002', { 'never more than $5': 500, '': 1950 }), 1],
  'ticket-4713': ['Has my tea been sent?', [callTool('listOrders'), say('Yes, it has.')], 1],
};

async function converse({ api }, firstUserMessage, more) {
  const { metadata } = await api.post('~/objectives', { agentId: 'support', firstUserMessage, ...more });
  return objectiveAt(api, metadata.id).untilIdle();
}

const pathIn = (text) => /^# (\S+)/m.exec(text)[1];
const writeFile = (text, reader) => reader.write(pathIn(text), text);
const contentOf = (path, { folder }) => readFileSync(join(folder, path), 'utf8');

/** Keeps what it printed, for the block that shows it. */
async function exitsWith(code, commands, reader) {
  const output = await shell(`trap 'echo "exit $?"; exit 0' EXIT\n${commands}`, reader);
  expect(output).toContain(`exit ${code}\n`);
  reader.printed = output;
}

/** Each line of the page is a line of the output. `…` stands for what differs from run to run. */
function wasPrinted(shown, { printed }) {
  for (const line of shown.split('\n').filter(Boolean)) {
    const pattern = line.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*');
    expect(printed).toMatch(new RegExp(`^${pattern.replaceAll(/ +/g, ' +')}$`, 'm'));
  }
}

/** A command after `$`, and then what it prints. */
async function atPrompt(text, reader, loosen = (shown) => shown) {
  const [first, ...rest] = text.split('\n');
  await exitsWith(0, first.slice('$ '.length), reader);
  wasPrinted(loosen(rest.join('\n')), reader);
}

export const SHIPPING = {
  'docs/config-bundles.md': {
    async before(reader) {
      await reader.trust('api.example.com');
      reader.write('cadenya.yaml', 'bundleKey: support');
    },
    blocks: {
      'cadenya init': /publish +agent assistant[^]*refunded/,
      '---\n\nYou help with orders': (text, reader) => reader.write('.cadenya/agents/helper.md', text),
      'config plan --exit-code': /publish +agent helper[^]*Plan: 0 create, 0 update/,
      'config export': /Plan: 0 create, 0 update, 0 delete/,
    },
  },

  'docs/variations.md': {
    before: (reader) => reader.addAgent('support'),
    blocks: {
      async 'variations share'(text, reader) {
        const promised = [...text.matchAll(/# (".*)/g)].map(([, sentence]) => sentence);
        expect((await shell(text, reader)).match(/^".* gets .*/gm)).toEqual(promised);
      },
    },
  },

  'docs/shipping-a-change.md': {
    async before(reader) {
      const openapi = {
        type: 'url',
        url: reader.localized('https://api.example.com/openapi.json'),
        securitySecrets: { customerToken: 'SHOP_TOKEN' },
        toolApprovals: { type: 'always', always: false },
      };
      await Promise.all([reader.trust('api.example.com'), reader.addKey('openai', 'AI_PROVIDER_OPENAI')]);
      await reader.addToolSet('shop', { adapter: { type: 'openapi', openapi } });
      reader.write('cadenya.yaml', 'bundleKey: support');
      reader.write('.cadenya/agents/support.yaml', 'state: published');
    },
    blocks: {
      async 'v1.md'(text, reader) {
        writeFile(text, reader);
        await shell('cadenya config apply', reader);
        for (const [externalId, [message, replies, score]] of Object.entries(TICKETS)) {
          const { path } = await converse(reader, reader.model.script(replies, message), { metadata: { externalId } });
          await reader.api.post(`${path}/feedback`, { data: { score } });
        }
      },
      'keep ticket-4711': /1 added/,
      '--rated-up': /2 added/,
      '--variation v1': (text, reader) => exitsWith(1, text, reader),
      'expected 500': wasPrinted,
      'draft: true': writeFile,
      async '--junit'(text, reader) {
        reader.job = text;
        await exitsWith(1, text, reader);
        expect(contentOf('eval.xml', reader)).toContain('failures="1"');
      },
      'expected 1950': wasPrinted,
      '+You help'(text, reader) {
        const [removed, added] = [/^-(.*)/m, /^\+(.*)/m].map((pattern) => pattern.exec(text)[1]);
        reader.write(pathIn(text), contentOf(pathIn(text), reader).split(removed).join(added));
      },
      async 'Passed.'(text, reader) {
        await exitsWith(0, reader.job, reader);
        wasPrinted(text, reader);
        expect(contentOf('eval.xml', reader)).toContain('failures="0"');
      },
      'variations share': atPrompt,
      async 'compare-variations'(text, reader) {
        await Promise.all(Array.from({ length: 20 }, () => converse(reader, 'Has my tea been sent?')));
        await atPrompt(text, reader, (shown) => shown.replaceAll(/(?<!v)\d[\d.]*/g, '…'));
      },
      'variations promote': atPrompt,
      async '$ cadenya config apply'(text, reader) {
        await atPrompt(text, reader);
        expect((await reader.api.get('~/agents/support/traffic')).message).toBe('"v2" gets all traffic.');
      },
      'roll-back': atPrompt,
    },
  },
};
