import { fail, say } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { MARKUP, act, inspect, markupIn } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, visit } = await startConsole();

it('takes a copy from a draft to a share, a promotion and back', async () => {
  const agentId = await app.agent({ variation: { systemPromptTemplate: 'Be brief.' } });
  const variations = () => app.api.all(`~/agents/${agentId}/variations`);
  const traffic = async () => (await app.api.get(`~/agents/${agentId}/traffic`)).message;
  const page = await visit(`/agents/${agentId}?tab=Variations`);
  async function confirm(button) {
    await page.getByRole('dialog').getByRole('button', { name: button, exact: true }).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }

  await page.submit('New variation');
  await page.enter({ Name: MARKUP });
  await page.getByLabel('Model', { exact: true }).selectOption({ index: 1 });
  await confirm('Create');
  await act(page, 'default', 'Duplicate as draft');
  await page.enter({ Name: 'careful' });
  await confirm('Duplicate');
  const [copy, , first] = await variations();
  expect(copy.spec).toEqual({ ...first.spec, draft: true });
  expect(await traffic()).toBe('"default" gets all traffic.');
  await page.getByText('Nothing to compare').waitFor();
  await inspect(page, 'variations-drafts');

  const run = (variation, reply) => app.run(agentId, [reply], { variationId: variation.metadata.id });
  await Promise.all(
    Array.from({ length: 12 }, (_, at) => [
      run(first, at < 8 ? fail(400, 'No.') : say('Hi.')),
      run(copy, say('Hi.')),
    ]).flat(),
  );
  await act(page, 'careful', 'Set its share');
  await confirm('Set the share');
  expect(await traffic()).toBe('"careful" gets 10%, "default" gets the other 90%.');
  const compared = page.getByRole('region', { name: 'Comparison' });
  await compared.getByRole('row', { name: /careful.*100% Better.*Too few to tell/ }).waitFor();
  await inspect(page, 'variations-trial');

  await app.api.post('~/widgets', { metadata: { name: 'Help' }, spec: { agentId, variationId: first.metadata.id } });
  await page.submit('Promote: careful');
  await page.getByText('the widget “Help”').waitFor();
  await inspect(page, 'variations-promote');
  await confirm('Promote');
  expect(await traffic()).toBe('"careful" gets all traffic.');
  await page.getByText('Replaced “default”').waitFor();
  await page.submit('Roll back: careful');
  await confirm('Roll back');
  expect(await traffic()).toBe('"default" gets all traffic.');

  await act(page, MARKUP, 'Make live with no share');
  await confirm('Make it live');
  expect(await traffic()).toContain('divide all traffic');
  expect(await markupIn(page)).toBe(0);
});
