import { say, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

it('keeps an objective as a case', async () => {
  const agentId = await app.agent();
  const run = await app.run(agentId, [say('Hello')], { tenant: { id: 't' }, subject: { id: 's' } });
  const { metadata } = await app.api.post('~/suites', { metadata: { name: 's' }, spec: { agentId } });
  const { added } = await app.api.post(`~/suites/${metadata.id}/cases:keep`, { objectiveIds: [run.id] });
  expect((await app.api.all(`~/suites/${metadata.id}/cases`)).map((one) => one.metadata.id)).toEqual([added[0].id]);
  expect((await app.api.get(`~/suites/${metadata.id}`)).info.caseCount).toBe(1);
});
