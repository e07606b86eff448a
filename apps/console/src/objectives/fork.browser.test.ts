import { callTool, say } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { inspect } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, visit } = await startConsole();

it('forks at a message or a step, as a replay or live, and leads back to the original', async () => {
  const { agentId, upstream } = await app.agentWithApi();
  const replies = [say('Which order?'), callTool('refund', { order: '7' }), say('It is refunded.')];
  const original = await app.run(agentId, [], {
    firstUserMessage: app.model.script(replies, 'I want a refund'),
    tenant: { id: 'acme' },
    subject: { id: 'u-7', name: 'Night shift' },
    secrets: [{ name: 'TOKEN', value: 'a-users-own-token' }],
  });
  await original.continue('Order 7');
  await original.untilEvents('assistantMessage', 3);

  const page = await visit(`/objectives/${original.id}`);
  const [dialog, timeline] = [page.getByRole('dialog'), page.getByLabel('Timeline').last()];
  async function forkAt(kind) {
    await timeline.getByRole('button', { name: kind }).last().click();
    await page.getByRole('button', { name: 'Fork from here' }).click();
  }
  await forkAt('User');
  await dialog.getByLabel('Message').fill('Order 7, please');
  await inspect(page, 'fork-dialog');
  await dialog.getByRole('button', { name: 'Fork' }).click();
  await page.getByText(`Forked from ${original.id}.`).waitFor();
  await timeline.getByText('It is refunded.').waitFor();
  await timeline.getByText('Order 7, please').waitFor();
  await inspect(page, 'fork-replay');

  await page.getByRole('link', { name: 'another objective' }).click();
  await page.getByText('Forked from obj').waitFor({ state: 'detached' });
  await forkAt(/^Model Calls refund/);
  await dialog.getByLabel('Send its calls for real').check();
  await dialog.getByRole('button', { name: 'Fork' }).click();
  await dialog.getByRole('alert').getByText('must include TOKEN').waitFor();
  await dialog.getByLabel('Secrets: value 1').fill('my-own-token');
  await inspect(page, 'fork-live-dialog');
  await dialog.getByRole('button', { name: 'Fork' }).click();
  await page.getByText('The objective that this was forked from has done this').waitFor();
  await inspect(page, 'fork-live');
  expect(upstream.requests).toHaveLength(1);
});
