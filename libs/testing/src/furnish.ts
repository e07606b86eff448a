import { authOf, isBrowserOnly, listRoutes } from '@cadenya/contract';
import { until } from './listen';
import { fill, samplesOf } from './samples';
import { startScriptedModel } from './scripted-model';
import { startServer } from './server';

/** The route table, with requests made from each route's schemas. */
export const sampledRoutes = (tree) =>
  listRoutes(tree).map(({ names, route }) => ({
    ...route,
    name: names.join('.'),
    auth: authOf(route),
    browserOnly: isBrowserOnly(route),
    bodies: samplesOf(route.body),
    queries: samplesOf(route.query),
    /** The collections whose ids the path takes, such as `tool_sets`. */
    kinds: [...route.path.matchAll(/(\w+)\/\{(?!workspaceId)\w+\}/g)].map(([, kind]) => kind),
  }));

/** A server for made-up requests: whichever provider one names, it calls `standIn`, the only host that it trusts. */
export async function startFencedServer(env = {}) {
  const standIn = await startScriptedModel();
  const providers = ['OPENAI', 'ANTHROPIC', 'GEMINI', 'OPENROUTER'].map((name) => [
    `CADENYA_${name}_BASE_URL`,
    standIn.url,
  ]);
  const server = await startServer({ ...Object.fromEntries(providers), ...env });
  await server.api.post('/v1/account/trusted_endpoints', {
    metadata: { name: 'stand-in' },
    spec: { host: standIn.host },
  });
  return Object.assign(server, { standIn, close: () => Promise.all([server.kill(), standIn.close()]) });
}

export const pathOf = (route, workspaceId, ids) =>
  route.kinds.reduce(
    (path, kind, at) => path.replace(new RegExp(`${kind}/\\{\\w+\\}`), `${kind}/${ids[at] ?? 'none'}`),
    route.path.replace('{workspaceId}', workspaceId),
  );

/** For fields that many bodies have, and whose collection has another name or may be empty. */
const NEAREST = { memoryentry: 'entries', file: 'uploads', toolcall: 'objectives' };

/** The ids that a field such as `nextModelId` may take. One that matches no collection is tried with them all. */
export function idsFor({ ids }, field) {
  const noun = field.toLowerCase().replace(/ids?$/, '');
  const named = Object.keys(ids).filter((kind) => noun.endsWith(kind.replaceAll('_', '').replace(/s$/, '')));
  const near = ids[NEAREST[noun]] ? [NEAREST[noun]] : Object.keys(ids);
  return (named.length > 0 ? named : near).map((kind) => ids[kind]);
}

/** Sends a route's smallest request, as `party` would about its own things, but for the parts given. */
export async function sendSample(party, route, parts = {}) {
  const { api = party.api, ids = route.kinds.map((kind) => party.ids[kind]), tried } = parts;
  const idFor = (field, isTried) => (isTried ? tried : idsFor(party, field)[0]);
  const query = new URLSearchParams(fill(parts.query ?? route.queries.least, idFor, party.url));
  const request = [
    route.method,
    `${pathOf(route, party.workspaceId, ids)}?${query}`,
    fill(parts.body ?? route.bodies.least, idFor, party.url),
  ];
  const { status, body, close } = await (route.stream ? api.stream(...request) : api.attempt(...request));
  close?.();
  return { status, body, reason: body?.details?.find(({ reason }) => reason)?.reason };
}

/** Gives a workspace one of everything: by hand what needs real content, and the rest from the schemas. */
export async function furnish(server, api, workspaceId, name) {
  const at = `/v1/workspaces/${workspaceId}`;
  const metadata = { name };
  await api.post(`${at}/workspace_secrets`, { metadata, spec: { value: name } });
  const openapi = { type: 'url', url: `${server.url}/sample-shop/openapi.json` };
  const toolSet = await api.post(`${at}/tool_sets`, { metadata, spec: { adapter: { type: 'openapi', openapi } } });
  const assignments = [{ type: 'toolSetId', toolSetId: toolSet.metadata.id }];
  const defaultVariation = { metadata, spec: { modelConfig: { modelId: 'demo.demo' }, assignments } };
  const agentId = (await api.post(`${at}/agents`, { metadata, spec: {}, defaultVariation })).metadata.id;
  await api.post(`${at}/agents/${agentId}:publish`);
  const schedule = { timezone: 'UTC', intervals: [{ every: '31622400s' }] };
  await api.post(`${at}/agents/${agentId}/schedules`, { metadata, spec: { schedule, firstUserMessage: name } });
  const objective = await api.post(`${at}/objectives`, { agentId, firstUserMessage: name });
  const path = `${at}/objectives/${objective.metadata.id}`;
  await until(async () => (await api.get(path)).state === 'OBJECTIVE_STATE_WAITING');
  const spec = { agentId, variationId: objective.configSnapshot.agentVariation.metadata.id };
  const evaluation = await api.post(`${at}/evaluations`, { spec: { ...spec, objectiveIds: [objective.metadata.id] } });
  await until(async () => (await api.get(`${at}/evaluations/${evaluation.metadata.id}`)).info.finishedAt);

  const party = { api, workspaceId, url: server.standIn.url, ids: { workspaces: workspaceId } };
  for (const route of sampledRoutes().filter((one) => one.auth === 'account' && /\.(list\w*|create)$/.test(one.name))) {
    const kind = route.path.split('/').at(-1);
    if (party.ids[kind]) continue;
    const { body } = await sendSample(party, route);
    const id = (body?.items?.at(-1) ?? body)?.metadata?.id;
    if (id) party.ids[kind] = id;
  }
  const kept = await api.post(`${at}/suites/${party.ids.suites}/cases:keep`, { objectiveIds: [objective.metadata.id] });
  party.ids.cases = kept.added[0].id;
  party.ids.members = party.ids.profiles;
  return party;
}
