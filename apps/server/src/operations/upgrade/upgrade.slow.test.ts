import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Cadenya } from '@cadenya/sdk';
import { connect, copyIn, exclusively, loadInBulk, migrate, readMigrations } from '@cadenya/store';
import {
  API_KEY,
  NEVER_ASK,
  PASSWORD,
  ROOT,
  apiClient,
  browserClient,
  cadenya,
  callTool,
  matching,
  newDatabase,
  objectiveAt,
  openApi,
  say,
  startServer,
  until,
} from '@cadenya/testing';
import { answerTo, fixtures, startFixedStandIns } from '@cadenya/testing/fixtures';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { BackupReader } from '../maintenance/backup-file';

const migrations = readMigrations(join(ROOT, 'migrations'));

/** A database just as that release left it. */
async function databaseOf(fixture) {
  const storage = { ...(await newDatabase()), CADENYA_MASTER_KEY: fixture.masterKey };
  const [client, reader] = [
    connect({ url: storage.DATABASE_URL }, 1),
    new BackupReader(createReadStream(fixture.backup)),
  ];
  const { tables } = await reader.manifest();
  await exclusively(client, async ({ sql }) => {
    await migrate(sql, migrations.slice(0, fixture.migrations.length));
    await loadInBulk(sql, async () => {
      for (const table of tables) await copyIn(sql, table, reader.rows());
    });
  });
  return { storage, client };
}

it('makes stored sets that stated no approvals say that they never ask, and changes nothing else', async () => {
  const { client } = await databaseOf(fixtures()[0]);
  onTestFinished(() => client.end());
  const description = '\0 \\u0000 \uD800 "adapter":{"mcp":{ \\';
  const specOf = (type, toolApprovals) => ({
    description,
    adapter: { type, [type]: { toolApprovals, url: 'u', headers: { zz: '1', a: '2' } } },
  });
  const only = (filters) => ({ type: 'only', only: { operator: 'OPERATOR_AND', filters }, approver: 'visitor' });
  const never = NEVER_ASK.toolApprovals;
  const cases = [
    ['mcp', undefined, never],
    ['openapi', only(), { ...never, approver: 'visitor' }],
    ['mcp', only([]), { ...never, approver: 'visitor' }],
    ['mcp', only([{}]), only([{}])],
    ['openapi', { type: 'always', always: true }, { type: 'always', always: true }],
    ['http', undefined, undefined],
  ];
  for (const [at, [type, before]] of cases.entries()) {
    await client`
      insert into tool_sets (id, account_id, workspace_id, profile_id, name, labels, origins, skipped, spec)
      select ${`case${at}`}, account_id, workspace_id, profile_id, name, labels, origins, skipped, ${JSON.stringify(specOf(type, before))}
      from tool_sets limit 1`;
  }
  await exclusively(client, ({ sql }) => migrate(sql, migrations.slice(0, 3)));
  const stored = await client`select spec from tool_sets where id like 'case%' order by id`;
  expect(stored.map(({ spec }) => spec)).toEqual(cases.map(([type, , after]) => JSON.stringify(specOf(type, after))));
});

it("judges stored tools by today's reading of their rules, and offers none that was omitted", async () => {
  const { storage, client } = await databaseOf(fixtures().at(-1));
  onTestFinished(() => client.end());
  async function store(set, fields, state) {
    const [{ id, spec }] = await client`select id, spec from tool_sets where external_id = ${set}`;
    const changed = JSON.parse(spec);
    Object.assign(changed.adapter.openapi, fields);
    await client`update tool_sets set spec = ${JSON.stringify(changed)} where id = ${id}`;
    await client`update tools set requires_approval = false, held = null, state = ${state} where tool_set_id = ${id}`;
    return id;
  }
  const toolApprovals = { type: 'only', only: matching('SCOPE', 'write') };
  const guarded = await store('uploaded', { toolApprovals, excludeTools: matching('NAME', 'peek') }, 'STATE_AVAILABLE');
  await client`update tools set edits = '{"name":"peek"}' where tool_set_id = ${guarded} and name = 'getOrder'`;
  await store('orders', { includeTools: matching('SCOPE', 'read') }, 'STATE_OMITTED');

  const server = await startServer({ ...storage, CADENYA_ROLES: 'api' });
  onTestFinished(() => server.kill());
  const [{ manifest }] = await client`
    select manifest from tool_set_versions where id = (select version_id from tool_sets where id = ${guarded})`;
  expect(JSON.parse(manifest).tools).toMatchObject([{ requiresApproval: true }]);
  const states = (await server.api.all('~/tool_sets/orders/tools')).map(({ state }) => state);
  expect(new Set(states)).toEqual(new Set(['STATE_OMITTED']));
});

it('keeps an upload of several parts whole, and lets a message take it', async () => {
  const { storage, client } = await databaseOf(fixtures().at(-1));
  onTestFinished(() => client.end());
  const content = Buffer.from(Array.from({ length: 400_000 }, (_, line) => line).join('\n'));
  const [{ id: uploadId }] =
    await client`update uploads set expires_at = now() where external_id = 'unused' returning id`;
  await client`update upload_contents set content = ${content} where upload_id = ${uploadId}`;
  const server = await startServer({ ...storage, CADENYA_ROLES: 'api' });
  onTestFinished(() => server.kill());

  const { objectives } = new Cadenya({ baseUrl: server.url, apiKey: API_KEY });
  await objectives.continue('waiting', { message: 'Here.', attachments: [{ uploadId }], enqueue: true });
  const file = (await objectives.listFiles('waiting').all()).at(-1);
  expect(file.sha256).toBe(createHash('sha256').update(content).digest('hex'));
  expect(content.equals(await buffer(await objectives.downloadFile('waiting', file.id)))).toBe(true);
});

it.each([
  ['UTF-16', 0, (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), 'Café'],
  ['Latin-1', -1, (text) => Buffer.from(text, 'latin1'), 'Caf\uFFFD'],
])('still converts a document that was uploaded in %s, as it was read then', async (_, release, encode, read) => {
  const { storage, client } = await databaseOf(fixtures().at(release));
  onTestFinished(() => client.end());
  const [{ spec }] = await client`select spec from tool_sets where external_id = 'uploaded'`;
  const { adapter } = JSON.parse(spec);
  const content = encode(JSON.stringify(openApi({ '/menu': { get: { operationId: 'menu', description: 'Café' } } })));
  await client`update upload_contents set content = ${content} where upload_id = ${adapter.openapi.uploadId}`;
  const server = await startServer({ ...storage, CADENYA_ROLES: 'api' });
  onTestFinished(() => server.kill());

  Object.assign(adapter.openapi, { headers: { 'X-Day': 'Monday' }, ...NEVER_ASK });
  await server.api.patch('~/tool_sets/uploaded', { spec: { adapter } });
  const tools = await server.api.all('~/tool_sets/uploaded/tools');
  expect(tools.find(({ metadata }) => metadata.name === 'menu').spec.description).toBe(read);
});

describe.each(fixtures())('what release $release stored', (fixture) => {
  let storage, client, standIns;
  beforeAll(
    async () => ([{ storage, client }, standIns] = await Promise.all([databaseOf(fixture), startFixedStandIns()])),
  );
  afterAll(() => Promise.all([client.end(), standIns.close()]));

  it('was made by migrations that have not been edited since', () => {
    expect(migrations.slice(0, fixture.migrations.length).map(({ hash }) => hash)).toEqual(fixture.migrations);
  });

  it('is not migrated by a start with the wrong key, so that release can go on', async () => {
    const env = { ...storage, PORT: '0', CADENYA_MASTER_KEY: Buffer.alloc(32).toString('base64') };
    expect((await cadenya(['serve'], { env })).stderr).toContain('The master key is not the one');
    expect(await client`select from drizzle.__drizzle_migrations`).toHaveLength(fixture.migrations.length);
  });

  it('reads as it did, opens its secrets, and finishes what waited for approval', async () => {
    // With no worker yet, nothing is swept away for its age while it is compared.
    const server = await startServer({ ...storage, CADENYA_ROLES: 'api' });
    onTestFinished(() => server.kill());
    const { api } = server;
    const answers = {};
    // Reading the account adds to the audit trail, so it comes last.
    const paths = [...Object.keys(fixture.answers).filter((path) => path !== '/v1/account'), '/v1/account'];
    for (const path of paths) answers[path] = await answerTo(server, api, path);
    expect(paths.length).toBeGreaterThan(50);
    // These releases recorded no prompts, so the size of their tools is that of today's.
    const stored = JSON.parse(JSON.stringify(fixture.answers), (key, value) =>
      key === 'toolDefinitions' ? expect.any(Number) : value,
    );
    expect(answers).toMatchObject(stored);

    for (const [filter, externalId] of [
      ['outcome=OBJECTIVE_OUTCOME_NEEDS_APPROVAL', 'waiting'],
      ['outcome=OBJECTIVE_OUTCOME_CLOSED', 'cancelled'],
      ['outcome=OBJECTIVE_OUTCOME_ANSWERED&toolName=getOrder', 'idle'],
    ])
      expect(await api.all(`~/objectives?${filter}`)).toMatchObject([{ metadata: { externalId } }]);

    const approvalsOf = async (set) => (await api.get(`~/tool_sets/${set}`)).spec.adapter.openapi.toolApprovals;
    expect(await approvalsOf('uploaded')).toEqual(NEVER_ASK.toolApprovals);
    expect(await approvalsOf('orders')).toMatchObject({ type: 'only' });

    const operator = browserClient(server);
    await operator.post('/v1/session:signIn', { email: 'operator@example.com', password: PASSWORD });
    expect(JSON.stringify(await api.post(`/v1/account/api_keys/${fixture.key.id}:reveal`))).toContain(
      fixture.key.token,
    );
    expect(await apiClient(() => server.url, fixture.key.token).all('~/agents')).toHaveLength(2);

    const worker = await startServer({ ...storage, CADENYA_ROLES: 'worker' });
    onTestFinished(() => worker.kill());
    const { model, upstream } = standIns;
    model.script([undefined, callTool('search_memory', { query: 'parcel' }), say('Refunded.')], 'waiting');
    const waiting = objectiveAt(api, 'waiting');
    await waiting.approve((await waiting.payloads('toolApprovalRequested'))[0]);
    expect((await waiting.untilEvents('assistantMessage', 3))[2].content).toBe('Refunded.');
    expect(upstream.requestsTo('POST /refunds').map(({ json, headers }) => ({ json, headers }))).toMatchObject([
      {
        json: { order: 'A1', customerId: 7 },
        headers: {
          authorization: 'Bearer literal-secret',
          'x-workspace': 'workspace-secret',
          'x-set': 'set-secret',
          'x-user': 'user-secret',
        },
      },
    ]);
    expect(await waiting.payloads('userMessage')).toMatchObject([{}, { content: 'And thank you.' }]);
    expect(model.bodiesOf('waiting').at(-1).messages.at(-1).content).toContain('Returns');

    const { text, headers } = await until(() => upstream.requestsTo('POST /hook')[0]);
    const { webhookEventsHmacSecret } = fixture.answers['/v1/account'].body.info;
    expect(new Webhook(webhookEventsHmacSecret).verify(text, headers)).toHaveProperty('data.objectiveEvent');

    const calls = (await api.get(`${waiting.path}/transcript`)).messages.flatMap((message) => message.calls ?? []);
    expect(calls.filter(({ isWrite }) => isWrite)).toMatchObject([
      { tool: 'refund', arguments: { order: 'A1', customerId: 7 }, decision: 'DECISION_APPROVED' },
    ]);
    const toolsOf = async ({ path }) =>
      (await api.get(`${path}/transcript`)).messages.flatMap(({ calls = [] }) => calls.map(({ tool }) => tool));
    const forks = (await waiting.events()).map(async ({ metadata }) => {
      const fork = await api.post(`${waiting.path}:fork`, { eventId: metadata.id });
      return toolsOf(await objectiveAt(api, fork.metadata.id).untilIdle());
    });
    expect((await Promise.all(forks)).at(-1)).toEqual(await toolsOf(waiting));
    expect(upstream.requestsTo('POST /refunds')).toHaveLength(1);
  });
});
