import { streamRun } from '../contenders.mjs';
import { check } from '../measure.mjs';
import { ANSWER, promptFor } from '../workload.mjs';
import { list, takeEvents } from './reads.mjs';
import { named } from './rig.mjs';

/** The kinds of work in a soak. Each takes a number that no other job has, and throws if its outcome is wrong. */
export async function mixedJobs({ server, standIns, addAgent, addWidget, start, visit }) {
  const { api } = server;
  await addAgent('gated', { gated: true });
  await addAgent('hooked', { spec: { webhookEventsUrl: `${standIns.url}/hook` } });
  await addWidget('chat', 'hooked');

  const streamed = (script) => async () =>
    check((await streamRun(server.url, promptFor(script))) === ANSWER, 'a streamed run gave its answer');

  async function approved() {
    const objective = await start('gated', 1);
    await objective.approve((await objective.untilEvents('toolApprovalRequested'))[0]);
    check((await objective.untilEvents('toolResult')).length === 1, 'an approved call was made');
  }

  async function chatted(index) {
    const visitor = await visit('chat', `team-${index % 50}`, `visitor-${index}`);
    const chat = await (await visitor.chat(2)).untilIdle();
    const path = `/v1/conversations/${chat.id}`;
    await visitor.api.post(`${path}:continue`, { message: 'Again.' });
    const taken = await takeEvents(server, `${visitor.path}${path}/events:stream?fromStart=true`, 8, {
      headers: visitor.headers,
    });
    check(taken >= 8, "a visitor's history was replayed");
    await api.post(`${chat.path}/feedback`, { data: { score: 1 } });
  }

  /** The reader leaves in the middle of the turn, which is then cancelled. */
  async function abandoned(index) {
    const externalId = `abandoned-${index}`;
    const body = {
      agentId: 'bench',
      firstUserMessage: promptFor({ calls: 0, thinkMs: 20_000 }),
      metadata: { externalId },
    };
    await takeEvents(server, '~/objectives:stream', 3, { body });
    await api.post(`~/objectives/${externalId}:cancel`);
  }

  async function browsed() {
    check((await list('~/objectives?includeInfo=true')({ server })) > 0, 'objectives were listed');
    for (const path of ['~/approvals', '~/statistics', '~/tenants?includeInfo=true']) await list(path)({ server });
    check((await api.attempt('GET', '~/objectives/missing')).status === 404, 'a missing objective was refused');
  }

  /** Each change makes a new revision, which retires what the server has cached. */
  async function reconfigured(index) {
    await api.post('~/workspace_secrets', { metadata: named(`SECRET_${index}`), spec: { value: 'hidden value' } });
    await api.delete(`~/workspace_secrets/SECRET_${index}`);
  }

  const [quick, paced] = [streamed({ calls: 4 }), streamed({ calls: 2, thinkMs: 300, gapMs: 10 })];
  return [quick, approved, quick, chatted, paced, abandoned, quick, browsed, quick, reconfigured];
}
