// A workspace with 10,000 of each resource, beside one with a page of each.
import { Sealer } from '@cadenya/store';
import { streamRun } from '../contenders.mjs';
import { ANSWER, promptFor } from '../workload.mjs';
import { copyRows, moved, settle } from './copy.mjs';
import { compareReads, list } from './reads.mjs';
import { inLanes, named, send, withRig } from './rig.mjs';

const [PAGE, MANY] = [21, 10_000];

const schedule = { timezone: 'UTC', intervals: [{ every: '31622400s' }] };
const entry = (key) => ({ key, description: 'A note.', type: 'content', content: 'Some words to keep.' });
const unique = moved('id');

/** By table: where its rows are listed and made, the spec of one, and the columns that must differ among copies. */
const KINDS = {
  tool_sets: ['~/tool_sets', () => ({ adapter: { type: 'bare', bare: {} } })],
  variations: ['~/agents/other/variations', () => ({ modelConfig: { modelId: 'bench.scripted' } })],
  schedules: ['~/agents/other/schedules', () => ({ schedule, firstUserMessage: 'Never.' })],
  agents: ['~/agents', () => ({})],
  widgets: ['~/widgets', () => ({ agentId: 'other' }), { dns_label: unique }],
  workspace_secrets: ['~/workspace_secrets', () => ({ value: 'hidden value' }), { key: unique }],
  memory_entries: ['~/memory_layers/notes/entries', entry, { key: unique }],
  memory_layers: ['~/memory_layers', () => ({})],
  trusted_endpoints: ['/v1/account/trusted_endpoints', (name) => ({ host: `${name}.example.com` }), { host: unique }],
  api_keys: [
    '/v1/account/api_keys',
    () => ({ permissions: ['objectives:read'], workspaceAssignments: [{ workspaceId: 'default' }] }),
    { token_hash: `sha256(convert_to(${unique}, 'utf8'))` },
  ],
};

/** A sealed value opens only in the row that it was sealed for. */
async function sealCopies({ db, env }) {
  const sealer = await Sealer.create(Buffer.from(env.CADENYA_MASTER_KEY, 'base64'));
  const ids = (await db`select id from workspace_secrets`).map(({ id }) => id);
  const values = ids.map((id) => sealer.seal('hidden value', id).toString('hex'));
  await db`update workspace_secrets s set sealed_value = decode(c.value, 'hex')
    from unnest(${ids}::text[], ${values}::text[]) as c(id, value) where s.id = c.id`;
}

const run = async ({ server }) => Number((await streamRun(server.url, promptFor({ calls: 4 }))) === ANSWER);

async function changeAndRun(side) {
  const body = { spec: { description: crypto.randomUUID() }, updateMask: 'spec.description' };
  await (await send(side.server, '~/agents/other', { method: 'PATCH', body })).dump();
  return run(side);
}

export default () =>
  withRig({}, async ({ server: few, twin, addAgent }) => {
    await addAgent('other');
    await few.api.post('~/memory_layers', { metadata: named('notes'), spec: {} });
    for (const [path, specOf] of Object.values(KINDS))
      await inLanes(PAGE, 4, (at) => few.api.post(path, { metadata: named(`seed${at}`), spec: specOf(`seed${at}`) }));

    const many = await twin();
    for (const [table, [, , changes]] of Object.entries(KINDS))
      await copyRows(many, table, { where: `external_id = 'seed0'`, times: MANY, until: Date.now(), changes });
    await sealCopies(many);
    for (const server of [few, many]) await settle(server);

    await compareReads('10,000 of each resource', { 'a page': { server: few }, '10,000': { server: many } }, [
      ...Object.entries(KINDS).flatMap(([table, [path]]) => [
        [table, list(path)],
        [`${table}, includeInfo=true, asc`, list(`${path}?includeInfo=true&sortOrder=asc`)],
      ]),
      ['agents, by part of a rare name', list('~/agents?query=other')],
      ['the account', list('/v1/account')],
      ['a run', run],
      ['a change of configuration, and a run', changeAndRun],
    ]);
  });
