import { apiClient, callTool, jsonBody, matching, objectiveAt, openApi, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const text = { type: 'string' };
const requestBody = jsonBody({ team: text, data: { type: 'object', properties: { name: text, team: text } } });
const document = openApi({ '/tasks': { post: { operationId: 'addTask', requestBody } } });
const pinnedParameters = { team: 'ours' };

it('warns that a pin by name leaves a nested parameter to the model', async () => {
  const { agentId } = await app.agentWithApi({ document });
  // The second finds its toolbox ready made.
  for (const _ of [1, 2]) {
    expect(await (await app.run(agentId, [], { pinnedParameters })).payloads('notice')).toMatchObject([
      { key: 'pinned_parameter_nested', message: expect.stringContaining('data.team of addTask') },
    ]);
  }
});

it('does not ask a visitor to approve a value that a pin replaces', async () => {
  const toolApprovals = { type: 'always', always: true, approver: 'visitor' };
  const { agentId } = await app.agentWithApi({ document, adapter: { toolApprovals } });
  const origin = 'https://shop.example.com';
  const widget = await app.api.post('~/widgets', {
    metadata: { name: 'w' },
    spec: { agentId, originAllowlist: [origin] },
  });
  const { credentials } = await app.api.post('~/widget_sessions', {
    spec: { widgetId: widget.metadata.id, tenant: { id: 't' }, subject: { id: 's' }, pinnedParameters },
  });
  const root = `${new URL(credentials.baseUrl).pathname}/v1/conversations`;
  const visitor = apiClient(() => app.server.url, credentials.token, '', { headers: { origin } });
  const message = app.model.script([callTool('addTask', { team: 'theirs', data: { name: 'Milk' } })]);
  const { id } = await visitor.post(root, { message });
  await objectiveAt(app.api, id).untilEvents('toolApprovalRequested');
  const { items } = await visitor.get(`${root}/${id}/events`);
  expect(items.find((event) => event.toolApprovalRequested).toolApprovalRequested.arguments).toEqual({
    data: { name: 'Milk' },
  });
});

it('refuses an approval filter that no tool can match', async () => {
  const only = { ...matching('METHOD', 'POST', 'DELETE'), operator: undefined };
  await expect(app.agentWithApi({ adapter: { toolApprovals: { type: 'only', only } } })).rejects.toThrow(
    /400.*OPERATOR_OR/,
  );
});
