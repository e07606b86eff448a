// What docs/forks.md takes for granted, and what must come of its samples.
export const FORKS = {
  async before(reader) {
    await reader.addAgent('support');
    const [metadata, spec] = [{ name: 'careful', externalId: 'careful' }, { modelConfig: { modelId: 'demo.demo' } }];
    await reader.api.post('~/agents/support/variations', { metadata, spec: { ...spec, draft: true } });
    const body = { agentId: 'support', firstUserMessage: 'Refund order 7', metadata: { externalId: 'ticket-12' } };
    await reader.api.post('~/objectives', body);
  },
  blocks: { 'objectives fork': /Refund half of order 7/ },
};
