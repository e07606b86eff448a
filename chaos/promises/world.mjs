// The API, tool set and agent of one case, and a record of all that the API received and that a person approved.
import { setTimeout as sleep } from 'node:timers/promises';
import { mcpTool, openApi, startMcpUpstream, startUpstream } from '@cadenya/testing';
import { IN_QUERY, PIN } from './cases.mjs';

export const [DONE, FORCED, SHARED_TOKEN] = ['it-is-done', 'forced', 'shared-token'];

const stated = (always) => ({ type: 'always', always, approver: 'visitor' });
const POLICIES = { never: stated(false), always: stated(true) };
const HOLD_MS = 250;

async function startApi({ source, tool, inQuery, answers, race }, world) {
  const script = [...answers];
  /** Gives false if it has answered with a failure. */
  async function receive(request, values, response) {
    const { path, headers } = request;
    const status = path === '/elsewhere' ? 200 : (script.shift() ?? 200);
    const receipt = { path, values, status, key: headers['idempotency-key'], token: headers.authorization };
    world.record.push({ type: 'received', ...receipt });
    if (race === 'twin') await sleep(HOLD_MS);
    world.record.push({ type: 'answered', ...receipt });
    if (status === 'reset') response.destroy();
    else if (status !== 200) response.writeHead(status, { location: '/elsewhere' }).end('trouble');
    return status === 200;
  }
  // Every case has a use for the pin, whatever its write's schema.
  const lookup = { type: 'object', properties: { [PIN]: { type: 'string' } } };
  if (source === 'mcp') {
    const tools = [mcpTool('pay', { inputSchema: tool.schema }), mcpTool('look', { inputSchema: lookup })];
    const api = await startMcpUpstream(tools);
    api.call = async (params, request, response) =>
      (await receive(request, params.arguments, response)) && { content: [{ type: 'text', text: DONE }] };
    return { api, adapter: { url: api.mcpUrl } };
  }
  const operation = (operationId, schema, parameters) => ({
    post: { operationId, parameters, requestBody: { required: true, content: { 'application/json': { schema } } } },
  });
  const key = source === 'keyed' ? [{ name: 'Idempotency-Key', in: 'header', schema: { type: 'string' } }] : [];
  const query = inQuery ? [{ name: IN_QUERY, in: 'query', schema: { type: 'string' } }] : [];
  const api = await startUpstream(
    openApi({ '/pay': operation('pay', tool.schema, [...key, ...query]), '/look': operation('look', lookup) }),
  );
  api.answer = async (request, response) =>
    (await receive(request, { ...request.json, ...Object.fromEntries(request.query) }, response)) && { body: [DONE] };
  return { api, adapter: { type: 'url', url: api.documentUrl } };
}

export async function buildWorld(app, one) {
  const world = { record: [], reports: [], successes: 0 };
  const { api, adapter } = await startApi(one, world);
  Object.assign(world, { api, app });
  /** A person looks at a request. Gives their answer. */
  world.decide = async (values, isWarned) => {
    await world.change('waiting');
    const approves = !isWarned || one.approvesRepeats;
    // They take longer than the twin's answer does.
    if (one.race === 'twin' && isWarned) await sleep(2 * HOLD_MS);
    world.record.push({ type: approves ? 'approved' : 'declined', values, isWarned });
    return approves;
  };
  world.change = async () => {};
  world.beforeAttempt = (attempt) => {
    world.record.push({ type: 'attempt' });
    return world.change(attempt === 0 ? 'thinking' : 'between');
  };
  if (one.isLocal) return world;

  await app.trust(api.host);
  const type = one.source === 'mcp' ? 'mcp' : 'openapi';
  const fields = {
    ...adapter,
    headers: { authorization: 'Bearer {{ secrets.TOKEN }}' },
    toolApprovals: POLICIES[one.policy],
  };
  const toolSet = await app.api.post('~/tool_sets', {
    metadata: { name: 'api' },
    spec: { adapter: { type, [type]: fields }, secrets: [{ name: 'TOKEN', value: SHARED_TOKEN }] },
  });
  const set = `~/tool_sets/${toolSet.metadata.id}`;
  const [tool] = await app.api.all(`${set}/tools?names=pay`);
  world.toolPath = `${set}/tools/${tool.metadata.id}`;
  const variation = one.channel === 'script' ? { codeMode: true } : {};
  world.agentId = await app.agent({ toolSets: [toolSet], variation });

  const patch = (path, updateMask, spec) => app.api.patch(path, { updateMask, spec });
  const changes = {
    omit: () => app.api.post(`${world.toolPath}:omit`),
    ask: () =>
      patch(set, `spec.adapter.${type}.toolApprovals`, {
        adapter: { type, [type]: { toolApprovals: POLICIES.always } },
      }),
    overlay() {
      const parameterActions = [{ type: 'set', set: { path: 'note', valueTemplate: FORCED } }];
      return patch(set, 'spec.overlays', { overlays: [{ key: 'force', selector: {}, parameterActions }] });
    },
    async unassign() {
      const variations = `~/agents/${world.agentId}/variations`;
      const [{ metadata }] = await app.api.all(variations);
      await patch(`${variations}/${metadata.id}`, 'spec.assignments', { assignments: [] });
    },
    move() {
      const { '/pay': pay, ...others } = api.document.paths;
      api.document = { ...api.document, paths: { ...others, '/v2/pay': pay } };
      return app.api.post(`${set}:sync`);
    },
    revoke: () => world.revoke(),
    secondTab: () => world.openSecondTab(),
  };
  let changed;
  world.change = async (moment) => {
    // With a twin under way, the API could not tell which came first: the change, or the request.
    if (!one.change || moment !== (one.race === 'twin' ? 'thinking' : one.changesAt)) return;
    // Another caller has just used the set, so the server has the old policy at hand. A trial with no seal sends nothing.
    await (changed ??= app.api
      .attempt('POST', `${world.toolPath}:try`, {})
      .then(changes[one.change])
      .then(() => world.record.push({ type: 'changed' })));
  };
  return world;
}
