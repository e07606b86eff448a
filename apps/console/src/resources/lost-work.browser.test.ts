import { APPROVE_WRITES, gate, say } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { act, inspect, tab } from '../../test/browser.mjs';
import { startConsole } from '../../test/console.mjs';

const { app, visit } = await startConsole();

it('overwrites what someone changed meanwhile only when told to', async () => {
  const { toolSet } = await app.agentWithApi({ adapter: { ...APPROVE_WRITES, headers: { 'X-Team': 'a' } } });
  const path = `~/tool_sets/${toolSet.metadata.id}`;
  const stored = async () => (await app.api.get(path)).spec.adapter.openapi;
  const change = (name, value) =>
    app.api.patch(path, {
      spec: { adapter: { openapi: { [name]: value } } },
      updateMask: `spec.adapter.openapi.${name}`,
    });

  const page = await visit(`/tool-sets/${toolSet.metadata.id}?tab=Policy`);
  await page.getByLabel("A widget's visitor may approve").check();
  await change('toolApprovals', { type: 'always', always: true });
  await page.submit('Save policy');
  await page.getByText('while you were editing: approvals.').waitFor();
  await inspect(page, 'conflict');
  expect((await stored()).toolApprovals).toEqual({ type: 'always', always: true });
  await page.submit('Keep mine, to save over it');
  await page.submit('Save policy');
  await page.getByText('Saved.', { exact: true }).waitFor();
  expect((await stored()).toolApprovals).toEqual({ type: 'always', always: true, approver: 'visitor' });

  await tab(page, 'Source');
  await page.enter({ 'Headers: value 1': 'b' });
  await change('headers', { 'X-Team': 'a', 'X-Later': 'kept' });
  await page.submit('Save');
  await page.submit('Show their version');
  expect(await page.getByLabel('Headers: value 2', { exact: true }).inputValue()).toBe('kept');
  await page.enter({ 'Headers: value 1': 'b' });
  await page.submit('Save');
  await page.getByText('Saved.', { exact: true }).waitFor();
  expect((await stored()).headers).toEqual({ 'X-Team': 'b', 'X-Later': 'kept' });

  await act(page, 'api', 'Archive');
  await page.getByText('an agent that calls its tools').waitFor();
  await page.submit('Archive');
  await page.getByText('no agent gets its tools').waitFor();
});

it('keeps what is typed in a dialog at Escape, and in the playground while a message is on its way', async () => {
  const page = await visit(`/agents/${await app.agent()}?tab=Variations`);
  await act(page, 'default', 'Edit');
  await page.enter({ Instructions: 'Be brief.' });
  await page.keyboard.press('Escape');
  await page.submit('Keep editing');
  expect(await page.getByLabel('Instructions').inputValue()).toBe('Be brief.');
  await page.submit('Close');
  await page.submit('Discard');

  await tab(page, 'Playground');
  const network = gate();
  await page.route('**/objectives', (route) => network.opened.then(() => route.continue()));
  const box = page.getByLabel('Message', { exact: true });
  await box.fill(app.model.script([say('Hello.')]));
  await box.press('Enter');
  await page.keyboard.type('And');
  const loading = gate();
  await page.route('**/events?*', (route) => loading.opened.then(() => route.continue()));
  network.open();
  await page.getByRole('button', { name: 'New conversation' }).waitFor();
  await page.keyboard.type(' some');
  loading.open();
  await page.getByText('Hello.').waitFor();
  await page.keyboard.type(' more');
  expect(await box.inputValue()).toBe('And some more');
});

it('shows a reply as plain text if it is nested too deep, or the renderer cannot be loaded', async () => {
  const objective = await app.run(await app.agent(), [say(`${'> '.repeat(5000)}Deep`), say('**Bold**')]);
  await objective.continue('More');
  const page = await visit(`/objectives/${objective.id}`);
  await page.locator('strong', { hasText: 'Bold' }).waitFor();
  await page.getByText('> > Deep').waitFor();
  await page.route('**/markdown-renderer-*', (route) => route.abort());
  await page.reload();
  await page.getByText('**Bold**').waitFor();
  await page.getByLabel('Message', { exact: true }).waitFor();
  expect(await page.locator('strong').count()).toBe(0);
});
