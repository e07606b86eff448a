import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { serveShop, shopDocument } from '@cadenya/sample-shop';
import { Cadenya } from '@cadenya/sdk';
import { MODEL_KEY, apiClient, listen, newDatabase, scratch, startScriptedModel, startServer } from '@cadenya/testing';
import { Webhook } from 'standardwebhooks';

const json = (response, body) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** The scripted model as Ollama would serve it, with no key. */
const startOllama = (model) =>
  listen(async ({ path, text }, response) => {
    if (path === '/v1/models') return json(response, { data: [{ id: 'llama3.2:latest' }] });
    const answer = await fetch(model.url + path, { method: 'POST', body: text, headers: { 'x-api-key': MODEL_KEY } });
    return response
      .writeHead(answer.status, { 'content-type': answer.headers.get('content-type') })
      .end(await answer.text());
  });

const SIGNING_KEY = generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' });

/** An OAuth issuer that only describes itself. */
const startIssuer = () =>
  listen(({ path, headers }, response) => {
    if (path === '/keys') return json(response, { keys: [SIGNING_KEY] });
    const issuer = `http://${headers.host}`;
    const endpoints = { authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` };
    return json(response, {
      issuer,
      ...endpoints,
      jwks_uri: `${issuer}/keys`,
      code_challenge_methods_supported: ['S256'],
    });
  });

export function signedWebhook(secret, payload) {
  const [body, now] = [JSON.stringify(payload), new Date()];
  const headers = {
    'webhook-id': 'one',
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign('one', now, body),
  };
  return { body, headers };
}

/** Changes a sample's addresses, its workspace and its placeholder keys, and nothing else. */
function localize(sample, addresses, workspace) {
  let text = sample
    .replaceAll('sk-ant-…', MODEL_KEY)
    .replaceAll(/(?<=workspaces\/|workspaceId"?: ['"]|add-member )default/g, workspace);
  for (const [host, url] of Object.entries(addresses))
    text = text.replaceAll(new RegExp(`https?://${host}`, 'g'), url).replaceAll(host, new URL(url).host);
  // The shop's site is only ever an origin to allow.
  const [outside] = /\bhttps?:\/\/(?!127\.0\.0\.1:|shop\.example\.com(['"\s]|$))\S+/.exec(text) ?? [];
  if (outside) throw new Error(`${outside} has no stand-in, so this sample was not run.`);
  return text;
}

/** One server for all pages, and a stand-in on loopback for everything else that a sample names. */
export async function startWorld() {
  const model = await startScriptedModel();
  const standIns = [model];
  const vendors = {
    CADENYA_OPENAI_BASE_URL: `${model.url}/v1`,
    CADENYA_OPENROUTER_BASE_URL: `${model.url}/v1`,
    CADENYA_ANTHROPIC_BASE_URL: model.url,
    CADENYA_GEMINI_BASE_URL: `${model.url}/v1beta`,
  };
  const server = await startServer(vendors);
  const person = await server.operator();

  /** A reader with a workspace, stand-ins, a home and a folder of their own. The folder holds the shop's document. */
  async function newReader(name) {
    const [shop, ollama, issuer] = await Promise.all([serveShop(), startOllama(model), startIssuer()]);
    standIns.push(shop, ollama, issuer);
    const addresses = {
      '127.0.0.1:8787': server.url,
      'api.example.com': shop.url,
      'localhost:3000': shop.url,
      'localhost:11434': ollama.url,
      'id.example.com': issuer.url,
    };
    const workspace = `${name}-page`;
    await person.post('/v1/account/workspaces', { metadata: { name, externalId: workspace } });
    const spec = { permissions: ['*'], workspaceAssignments: [{ workspaceId: workspace }] };
    const apiKey = (await person.post('/v1/account/api_keys', { metadata: { name }, spec })).spec.token;
    const reader = {
      server,
      model,
      person,
      localized: (sample) => localize(sample, addresses, workspace),
      folder: scratch(),
      env: { HOME: scratch(), ...vendors, CADENYA_BASE_URL: server.url, CADENYA_API_KEY: apiKey },
      api: apiClient(() => server.url, apiKey, workspace),
      client: new Cadenya({ baseUrl: server.url, apiKey }),
      /** What the page's code takes for granted, by name. */
      given: {},
      write(path, text) {
        mkdirSync(dirname(join(reader.folder, path)), { recursive: true });
        writeFileSync(join(reader.folder, path), text);
      },
      /** Gives the server's commands an empty database, and any free port. */
      operate: async () => Object.assign(reader.env, await newDatabase(), { PORT: '0' }),
      trust: (host) =>
        reader.client.trustedEndpoints.create({ metadata: { name }, spec: { host: reader.localized(host) } }),
      addKey: (externalId, provider) =>
        reader.client.aiProviderKeys.create({
          metadata: { name: externalId, externalId },
          spec: { provider, credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } } },
        }),
      /** The shop as a tool set, whose writes need approval. */
      async addToolSet(externalId, spec) {
        const only = { filters: [{ attribute: 'ATTRIBUTE_METHOD', matcher: { type: 'exact', exact: 'POST' } }] };
        const openapi = {
          type: 'url',
          url: `${server.url}/sample-shop/openapi.json`,
          securitySecrets: { customerToken: 'SHOP_TOKEN' },
          toolApprovals: { type: 'only', only },
        };
        return reader.client.toolSets.create({
          metadata: { name: externalId, externalId },
          spec: {
            adapter: { type: 'openapi', openapi },
            secrets: [{ name: 'SHOP_TOKEN', value: 'shop-token-1' }],
            ...spec,
          },
        });
      },
      /** A published agent, with the variation `default`. */
      async addAgent(externalId, variation = {}) {
        await reader.client.agents.create({
          metadata: { name: externalId, externalId },
          defaultVariation: {
            metadata: { name: 'default', externalId: 'default' },
            spec: { modelConfig: { modelId: 'demo.demo' }, ...variation },
          },
        });
        return reader.client.agents.publish(externalId);
      },
    };
    for (const file of ['openapi.json', 'openapi.yaml', 'shop.yaml', 'api.yaml'])
      reader.write(file, JSON.stringify({ ...shopDocument, servers: [{ url: shop.url }] }));
    return reader;
  }

  async function stop() {
    for (const standIn of standIns) standIn.close();
    await server.kill();
  }
  return { newReader, stop };
}
