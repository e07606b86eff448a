import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { conversationRoutes } from '@cadenya/contract';
import fc from 'fast-check';
import { BODIES, ENCODINGS, NUMBERS, SHAPES, TEXTS } from './bad-values';
import { furnish, idsFor, pathOf, sampledRoutes, startFencedServer } from './furnish';
import { fill } from './samples';
import { MODEL_KEY } from './scripted-model';
import { API_KEY } from './server';

export * from './bad-values';

// Everything here comes from the route table. A run sends a seeded sample of the cases, which `BAD_INPUT_SEED=7`
// changes and `BAD_INPUT_SCALE=5` enlarges. With a pattern, such as `BAD_INPUT=^agents`, it sends every case to the
// routes whose names match.

const { BAD_INPUT, BAD_INPUT_SEED = 0, BAD_INPUT_SCALE = 1 } = process.env;
const THOROUGH = BAD_INPUT ? new RegExp(BAD_INPUT) : undefined;
export const TIMEOUT_MS = THOROUGH ? 900_000 : 180_000 * BAD_INPUT_SCALE;
const HANG_MS = 30_000;
const AT_ONCE = 4;

/** These end what the others work on, so they go last. */
export const ENDS = /\.(delete|archive|unpublish|cancel|disable|rotate$|revoke|remove|setRole|omit)/;
export const ROUTES = sampledRoutes().toSorted((a, b) => ENDS.test(a.name) - ENDS.test(b.name));

export const WIDGET_ROUTES = sampledRoutes({ conversations: conversationRoutes });

let server, party, fits;
let [choices, bodies] = [0, 0];

/**
 * What gets a request past a handler's first checks, which a schema cannot say: `ids` of things that it may change,
 * and `fields` by dotted path. A route with no entry is still tried, with the least that its schema asks.
 */
async function makeFits({ api, ids }) {
  const make = async (path, spec) => (await api.post(path, { metadata: { name: 'spare' }, spec })).metadata.id;
  const compatible = {
    provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
    credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } },
    config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${server.standIn.url}/v1` } },
  };
  const bareSet = { adapter: { type: 'bare', bare: {} } };
  const bareTool = { parameters: { type: 'object' }, config: { type: 'bare', bare: {} } };
  const [bare, key] = [await make('~/tool_sets', bareSet), await make('~/ai_provider_keys', compatible)];
  const inSpec = (spec) => Object.fromEntries(Object.entries(spec).map(([name, value]) => [`spec.${name}`, value]));
  const secret = { fields: { 'spec.value': 'sample' } };
  const [event] = (await api.get(`~/objectives/${ids.objectives}/events`)).items;
  // The caller must outlast the test, so the key and the workspace that get changed are others.
  Object.assign(ids, { api_keys: (await server.key({})).id, workspaces: await make('/v1/account/workspaces') });
  const { spec: evaluated } = await api.get(`~/evaluations/${ids.evaluations}`);
  const evaluation = await api.post('~/evaluations', { spec: evaluated });
  return {
    'evaluations.cancel': { ids: [evaluation.metadata.id] },
    'workspaceSecrets.create': secret,
    'apiKeys.create': { fields: { 'spec.allWorkspaces': true } },
    'toolSets.update': { ids: [await make('~/tool_sets', bareSet)] },
    'toolSets.tools.create': { ids: [bare], fields: inSpec(bareTool) },
    'toolSets.tools.update': { ids: [bare, await make(`~/tool_sets/${bare}/tools`, bareTool)] },
    'toolSets.secrets.create': secret,
    'toolSets.secrets.update': { ids: [bare, await make(`~/tool_sets/${bare}/secrets`, { value: 'sample' })] },
    'aiProviderKeys.create': { fields: inSpec(compatible) },
    'aiProviderKeys.update': { ids: [await make('~/ai_provider_keys', compatible)] },
    'models.create': { ids: [key] },
    'models.update': { fields: { updateMask: 'pricingOverride.inputPricePerMillionTokens' } },
    'agents.update': { ids: [await make('~/agents', {})] },
    'agents.variations.create': {
      ids: [await make('~/agents', {})],
      fields: { 'spec.modelConfig.modelId': 'demo.demo' },
    },
    'agents.schedules.create': {
      fields: {
        'spec.schedule.timezone': 'UTC',
        'spec.schedule.intervals': [{ every: '31622400s' }],
        'spec.firstUserMessage': 'Hello',
      },
    },
    'suites.cases.create': { fields: { 'spec.messages': [{ role: 'user', text: 'Hello' }] } },
    'objectives.create': { fields: { firstUserMessage: 'Hello' } },
    'objectives.createAndStream': { fields: { firstUserMessage: 'Hello', 'metadata.externalId': 'sample' } },
    'objectives.continue': { fields: { enqueue: true } },
    'insights.retrieveModelRequests': { ids: [ids.objectives, event.metadata.id] },
  };
}

/** Starts the one server of a test file, with one of everything. A test may add to `fits`. */
export async function startTarget() {
  server = await startFencedServer({ CADENYA_TEMPORARY_WORKSPACES: 'on' });
  const operator = await server.operator();
  party = await furnish(server, operator, (await operator.get('/v1/whoami')).defaultWorkspace.id, 'sample');
  party.url = `${server.url}/sample-shop/openapi.json`;
  fits = await makeFits(party);
  return { server, party, fits };
}

/** A seeded choice among cases. */
export function some({ name }, cases, share) {
  const count = share * BAD_INPUT_SCALE;
  if (THOROUGH?.test(name) || cases.length <= count) return [...cases];
  const seed = fc.readConfigureGlobal().seed + BAD_INPUT_SEED * 1e6 + ++choices;
  return [...new Set(fc.sample(fc.noBias(fc.nat(cases.length - 1)), { seed, numRuns: count }))].map((at) => cases[at]);
}

const filled = (sample) => fill(sample, (field) => idsFor(party, field)[0] ?? 'none', party.url);
const encode = (value) => encodeURIComponent(String(value).toWellFormed());
const queryOf = (sample) => Object.entries(filled(sample) ?? {}).map(([name, value]) => `${name}=${encode(value)}`);

/** A sample as a body, with the route's fields everywhere but on the way to the place that is being tried. */
function bodyOf(route, sample, place = '-') {
  const body = filled(sample);
  if (body.metadata?.name === 'sample') body.metadata.name += ++bodies;
  if (body.spec?.key === 'sample') body.spec.key += bodies;
  for (const [path, value] of Object.entries(fits[route.name]?.fields ?? {})) {
    if (`${path}.`.startsWith(`${place}.`) || place.startsWith(`${path}.`)) continue;
    const steps = path.split('.');
    steps.slice(0, -1).reduce((holder, step) => (holder[step] ??= {}), body)[steps.at(-1)] = value;
  }
  return body;
}

const idsOf = (route) => fits[route.name]?.ids ?? route.kinds.map((kind) => party.ids[kind]);

/** Sends bytes as they are, which `fetch` would tidy or refuse. Reads no further than a stream's headers. */
export function sendRaw({ method, path, headers, body = '' }) {
  const options = {
    method,
    path,
    headers: { 'user-agent': 'cadenya-tests', 'content-length': Buffer.byteLength(body), ...headers },
    timeout: HANG_MS,
    // A connection whose body falls short of its length cannot be used again.
    ...(headers?.['content-length'] && { agent: false }),
  };
  return new Promise((resolve) => {
    const outgoing = request(server.url, options, async (response) => {
      const { statusCode: status } = response;
      if (response.headers['content-type']?.startsWith('text/event-stream')) response.destroy();
      resolve({ status, body: await text(response).catch(() => '') });
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('hung')));
    outgoing.on('error', ({ message }) => resolve({ status: message })).end(body);
  });
}

/** A route's smallest request, but for the parts given. The widget's routes go as `party.visitor`. */
export function send(route, { ids = idsOf(route), workspaceId = party.workspaceId, query, body, headers }) {
  const visitor = WIDGET_ROUTES.includes(route) ? party.visitor : undefined;
  const asPerson = route.name === 'sessions.signOut' ? { ...party.api.headers, cookie: '' } : party.api.headers;
  const credential = route.scope === 'admin' || route.browserOnly ? asPerson : { authorization: `Bearer ${API_KEY}` };
  const others = queryOf(route.queries.least).filter((one) => !query?.startsWith(one.split('=')[0]));
  return sendRaw({
    method: route.method,
    path: `${pathOf(route, workspaceId, ids)}?${[...others, query ?? ''].join('&')}`,
    headers: { ...(visitor ?? credential), ...headers },
    body: body ?? (route.body ? JSON.stringify(bodyOf(route, route.bodies.least)) : ''),
  });
}

export const labelOf = (parts) => JSON.stringify(parts.label ?? parts).slice(0, 200);

/** No answer may be a fault, and a refusal must say why. */
export const faultsIn = (answers, reason = /"message":"/) =>
  answers
    .filter(({ status, body }) => !(status < 400 || (status < 500 && reason.test(body))))
    .map(({ route, sent, status }) => `${route} ${sent}: ${status}`);

export const loggedErrors = () => server.process.stderr.split('\n').filter((line) => line.includes('"level":"error"'));

/** Sends each route's cases, several at once, and gives the answers. */
export async function sendAll(casesOf) {
  const answers = [];
  for (const route of ROUTES) {
    const cases = casesOf(route);
    const sender = async () => {
      for (let next; (next = cases.pop());)
        answers.push({ route: route.name, sent: labelOf(next), ...(await send(route, next)) });
    };
    await Promise.all(Array.from({ length: route.method === 'PATCH' ? 1 : AT_ONCE }, sender));
  }
  return answers;
}

/** Bad values for one field. Where the server may call what it is given, text stays a query on its own sample API. */
function valuesFor({ path, type }) {
  const isAddress = /(url|uri|issuer|origin|resource)s?$/i.test(path.at(-1));
  const texts = isAddress ? TEXTS.map((one) => `${party.url}?${one}`) : TEXTS;
  return type === 'key' ? TEXTS : [...texts, ...NUMBERS, ...SHAPES];
}

export function fieldCases(route, passingShare = 20, refusedShare = 3) {
  const pairs = route.bodies.places.flatMap((place) => valuesFor(place).map((value) => [place, value]));
  const cases = some(route, pairs, passingShare * 5).map(([{ path, put }, value]) => {
    const body = path.length > 0 ? bodyOf(route, put(value), path.join('.')) : value;
    return { label: [path.join('.'), value], body, passes: route.body.safeParse(body).success };
  });
  // What the schema lets through is what reaches the handlers and the database, so it gets most of the sample.
  const [passing, refused] = [true, false].map((passes) => cases.filter((one) => one.passes === passes));
  return [...some(route, passing, passingShare), ...some(route, refused, refusedShare).slice(0, 40)].map(
    ({ label, body }) => ({
      label,
      body: JSON.stringify(body),
    }),
  );
}

export const pathCases = (route) => {
  const fitting = idsOf(route);
  return ENCODINGS.flatMap((odd) => [
    ...route.kinds.map((_, at) => ({ ids: fitting.with(at, odd) })),
    ...(route.path.includes('{workspaceId}') ? [{ workspaceId: odd }] : []),
  ]);
};

export const ODD_IN_URL = [...ENCODINGS, ...[...TEXTS.slice(0, -1), ...NUMBERS].map(encode)];

export const oddPairs = (name) => [
  ...ODD_IN_URL.map((value) => `${name}=${value}`),
  `${name}=a&${name}=b`,
  `${name}[a]=b`,
];

export const queryCases = (route) =>
  Object.keys(route.query?.shape ?? {})
    .flatMap(oddPairs)
    .map((query) => ({ query }));

export const BODY_CASES = Object.entries(BODIES).map(([label, body]) => ({ label, body }));
