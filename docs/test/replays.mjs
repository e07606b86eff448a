// What the pages on cases, evaluations and forks take for granted, and what must come of their samples.
import { callTool, say } from '@cadenya/testing';
import { addShopAgent } from './agents.mjs';

export const REPLAYS = {
  'docs/cases.md': {
    async before(reader) {
      await addShopAgent(reader, 'support');
      const message = reader.model.script([callTool('listOrders'), say('You have two.')]);
      const { objectiveId } = await reader.client.run({ agentId: 'support', message });
      await reader.client.objectives.createFeedback(objectiveId, { data: { score: 1 } });
      const refund = callTool('refundOrder', { orderId: 'A-1001', amountCents: 500 });
      reader.model.script(
        [callTool('getOrder', { orderId: 'A-1001' }), refund, say('I have refunded $5.')],
        'The box of order A-1001 was dented.',
      );
      const messages = [{ role: 'user', content: 'Hello' }];
      const runs = [1, 0].map((reward) => JSON.stringify({ task_id: 7, reward, messages }));
      reader.write('runs.jsonl', runs.join('\n'));
    },
    blocks: {
      '--rated-up': /1 added[^]*1 of 1 trial passed/,
      'runs.jsonl': /2 added.*\nRecorded scores: pass\^1 0.500, pass\^2 0.000/,
      'import dented.yaml': /^passed +A dented box +1\/1/m,
    },
  },

  'docs/evaluations.md': {
    async before({ addAgent, api }) {
      await addAgent('support');
      const [next, refunds] = ['next', 'refunds'].map((name) => ({ name, externalId: name }));
      const spec = { modelConfig: { modelId: 'demo.demo' }, draft: true };
      await api.post('~/agents/support/variations', { metadata: next, spec });
      await api.post('~/suites', { metadata: refunds, spec: { agentId: 'support' } });
      const messages = [{ role: 'user', text: 'Can I get a refund?' }];
      await api.post('~/suites/refunds/cases', { metadata: refunds, spec: { messages } });
    },
    blocks: { 'cadenya eval': /3 of 3 trials passed[^]*Too few cases to tell/, 'evaluations.create': /of 1 trials/ },
  },

  'docs/forks.md': {
    async before(reader) {
      await reader.addAgent('support');
      const [metadata, spec] = [{ name: 'careful', externalId: 'careful' }, { modelConfig: { modelId: 'demo.demo' } }];
      await reader.api.post('~/agents/support/variations', { metadata, spec: { ...spec, draft: true } });
      const body = { agentId: 'support', firstUserMessage: 'Refund order 7', metadata: { externalId: 'ticket-12' } };
      await reader.api.post('~/objectives', body);
    },
    blocks: { 'objectives fork': /Refund half of order 7/ },
  },
};
