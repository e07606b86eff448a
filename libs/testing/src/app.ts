import { until } from './listen';
import { MODEL_KEY, startScriptedModel } from './scripted-model';
import { startServer } from './server';
import { ORDERS_API, startUpstream } from './upstream';

/** A filter on one attribute, such as `matching('NAME', 'refund')`. */
export const matching = (attribute, ...values) => ({
  operator: 'OPERATOR_OR',
  filters: values.map((exact) => ({ attribute: `ATTRIBUTE_${attribute}`, matcher: { type: 'exact', exact } })),
});

export const NEVER_ASK = { toolApprovals: { type: 'always', always: false } };
export const APPROVE_WRITES = { toolApprovals: { type: 'only', only: matching('METHOD', 'POST') } };

/** A handle on an objective. */
export function objectiveAt(api, id) {
  const objective = {
    id,
    path: `~/objectives/${id}`,
    events: () => api.all(`${objective.path}/events`),
    kinds: async () => (await objective.events()).map(({ data }) => data.type),
    /** The payloads of its events of one kind. */
    payloads: async (kind) =>
      (await objective.events()).flatMap(({ data }) => (data.type === kind ? [data[kind]] : [])),
    async untilState(state) {
      await until(
        async () => (await api.get(objective.path)).state === `OBJECTIVE_STATE_${state}`,
        `the state ${state}`,
      );
      return objective;
    },
    untilIdle: () => objective.untilState('WAITING'),
    /** Waits for `count` events of a kind, and gives their payloads. */
    untilEvents: (kind, count = 1) =>
      until(async () => {
        const payloads = await objective.payloads(kind);
        return payloads.length >= count && payloads;
      }, `${count} ${kind}`),
    approve: (call, body) => api.post(`${objective.path}/tool_calls/${call.toolCallId}:approve`, body),
    deny: (call, memo) => api.post(`${objective.path}/tool_calls/${call.toolCallId}:deny`, { memo }),
    continue: (message, more) => api.post(`${objective.path}:continue`, { message, ...more }),
  };
  return objective;
}

/** A server with the scripted model added as `scripted.scripted`, and shortcuts for what most tests set up. */
export async function startApp(env = {}, program) {
  const model = await startScriptedModel();
  const overrides = { CADENYA_OPENAI_BASE_URL: `${model.url}/v1`, CADENYA_ANTHROPIC_BASE_URL: model.url };
  const server = await startServer({ ...overrides, ...env }, program);
  const { api } = server;
  const standIns = [model];
  const trusted = new Map();

  const app = {
    server,
    api,
    model,
    /** A stand-in may get the port of one that has closed. */
    async trust(host) {
      if (!trusted.has(host))
        trusted.set(
          host,
          api.post('/v1/account/trusted_endpoints', { metadata: { name: 'stand-in' }, spec: { host } }),
        );
      return trusted.get(host);
    },

    addKey: (externalId, spec) =>
      api.post('~/ai_provider_keys', {
        metadata: { name: externalId, externalId },
        spec: { credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } }, ...spec },
      }),

    /** A recording API that the server trusts. */
    async upstream(document = ORDERS_API) {
      const upstream = await startUpstream(document);
      standIns.push(upstream);
      await app.trust(upstream.host);
      return upstream;
    },

    /** It asks for no approval unless `adapter` says so. `toolApprovals: undefined` states no policy. */
    toolSet: (upstream, adapter = {}, spec = {}) =>
      api.post('~/tool_sets', {
        metadata: { name: 'api' },
        spec: {
          adapter: { type: 'openapi', openapi: { type: 'url', url: upstream.documentUrl, ...NEVER_ASK, ...adapter } },
          ...spec,
        },
      }),

    async upload(content, contentType = 'application/json') {
      const spec = { filename: 'file', contentType, sizeBytes: String(Buffer.byteLength(content)) };
      const { metadata, info } = await api.post('~/uploads', { metadata: { name: 'file' }, spec });
      const response = await fetch(info.uploadUrl, {
        method: 'PUT',
        headers: { 'content-type': contentType },
        body: content,
      });
      if (!response.ok) throw new Error(await response.text());
      return metadata.id;
    },

    /** Publishes an agent and gives its id. */
    async agent({ toolSets = [], variation = {}, spec = {} } = {}) {
      const assignments = toolSets.map(({ metadata }) => ({ type: 'toolSetId', toolSetId: metadata.id }));
      const { metadata } = await api.post('~/agents', {
        metadata: { name: 'agent' },
        spec,
        defaultVariation: {
          metadata: { name: 'default' },
          spec: { modelConfig: { modelId: 'scripted.scripted' }, assignments, ...variation },
        },
      });
      await api.post(`~/agents/${metadata.id}:publish`);
      return metadata.id;
    },

    /** An upstream, its tool set and an agent that has it. */
    async agentWithApi({ document, adapter, ...agent } = {}) {
      const upstream = await app.upstream(document);
      const toolSet = await app.toolSet(upstream, adapter);
      return { upstream, toolSet, agentId: await app.agent({ toolSets: [toolSet], ...agent }) };
    },

    /** Starts an objective whose model gives these replies. `modelRequests()` has what the model was sent. */
    async start(agentId, replies, more = {}) {
      const prompt = model.script(replies);
      const { metadata } = await api.post('~/objectives', { agentId, firstUserMessage: prompt, ...more });
      return Object.assign(objectiveAt(api, metadata.id), { modelRequests: () => model.bodiesOf(prompt) });
    },

    /** The same, once its first turn has ended. */
    run: async (agentId, replies, more) => (await app.start(agentId, replies, more)).untilIdle(),

    async stop() {
      for (const standIn of standIns) standIn.close();
      await server.kill();
    },
  };

  await app.trust(new URL(model.url).host);
  await app.addKey('scripted', {
    provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
    config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${model.url}/v1` } },
  });
  return app;
}
