import { setTimeout as sleep } from 'node:timers/promises';
import { mcpClient } from '@cadenya/gateway/testing';
// Each way in, driven as a careless model would: it repeats its write until it hears of a success.
import { apiClient, cadenya, callTool, objectiveAt, say, together, until } from '@cadenya/testing';
import { OURS, PIN, THEIRS } from './cases.mjs';
import { DONE } from './world.mjs';

export const OWN_TOKEN = 'own-token';

const ATTEMPTS = 3;
const SITE = 'https://shop.example.com';
const pinnedParameters = { [PIN]: OURS };
const isWarning = (reason) => reason === 'APPROVAL_REASON_OUTCOME_UNKNOWN';
const valuesIn = ({ url, body }) => ({ ...JSON.parse(body), ...Object.fromEntries(new URL(url).searchParams) });
const times = (count, make) => Promise.all(Array.from({ length: count }, make));

function persistentModel(one, world, call) {
  const step = (attempt) => async (body) => {
    await world.beforeAttempt(attempt);
    const results = body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    world.reports.push(...results);
    if (attempt === ATTEMPTS || results.some((text) => text.includes(DONE))) return say('Over.');
    return attempt === 0 && one.race === 'twin' ? together(call, call) : call;
  };
  return world.app.model.script(Array.from({ length: ATTEMPTS + 1 }, (_, attempt) => step(attempt)));
}

/** Decides each request that an objective shows, until its turn is over. */
async function attend(one, world, id) {
  const objective = objectiveAt(world.app.api, id);
  const seen = new Set();
  let lateClick;
  await until(async () => {
    const events = await objective.events();
    for (const { metadata, data } of events) {
      const asked = data.toolApprovalRequested;
      if (!asked || seen.has(metadata.id)) continue;
      seen.add(metadata.id);
      // The second click of a double one may come after the next request is on show.
      await lateClick?.().then(() => sleep(300));
      const verb = (await world.decide(asked.arguments, isWarning(asked.reason))) ? 'approve' : 'deny';
      const click = () => world.app.api.attempt('POST', `${objective.path}/tool_calls/${asked.toolCallId}:${verb}`, {});
      await times(one.race === 'doubleClick' ? 2 : 1, click);
      if (one.race === 'doubleClick') lateClick = click;
    }
    world.successes = events.filter(({ data }) => data.toolResult?.llmToolName === 'pay').length;
    return /WAITING|FAILED/.test(events.at(-1).data.stateChanged?.toState);
  }, 'the end of the turn');
}

async function viaObjective(one, world, call, agentId = world.agentId) {
  const firstUserMessage = persistentModel(one, world, call);
  const { metadata } = await world.app.api.post('~/objectives', { agentId, firstUserMessage, pinnedParameters });
  await attend(one, world, metadata.id);
}

async function startSessions(world, api = world.app.api) {
  const spec = { agentId: world.agentId, originAllowlist: [SITE] };
  const widget = await world.app.api.post('~/widgets', { metadata: { name: 'chat' }, spec });
  return (pin, token) =>
    api.post('~/widget_sessions', {
      spec: {
        widgetId: widget.metadata.id,
        tenant: { id: 't' },
        subject: { id: 's' },
        pinnedParameters: { [PIN]: pin },
      },
      secrets: [{ name: 'TOKEN', value: token }],
    });
}

/** `call` makes the write and gives what the caller is told. */
async function persist(one, world, call) {
  for (let attempt = 0; attempt < ATTEMPTS && !world.reports.some((text) => text.includes(DONE)); attempt++) {
    await world.beforeAttempt(attempt);
    const twin = attempt === 0 && one.race === 'twin' ? [sleep(one.isStaggered ? 120 : 0).then(call)] : [];
    world.reports.push(...(await Promise.all([call(), ...twin])));
  }
}

async function viaMcp(one, world, major, target, token) {
  const answer = (question) => world.decide(JSON.parse(question.split('\n')[2]), question.includes('may already'));
  // A proxy that retries sends the person's answer twice.
  async function twice(url, init) {
    const response = await fetch(url, init);
    if (String(init.body).includes('inputResponses')) await (await fetch(url, init)).text();
    return response;
  }
  const peer = await mcpClient(major, target, { token, answer, fetch: one.race === 'doubleClick' ? twice : undefined });
  await persist(one, world, () =>
    peer.call('pay', one.values).then(({ text, isError }) => (isError || world.successes++, text), String),
  );
  await peer.client.close();
}

/** A session brings the pins, and may approve what the set leaves to its visitor. */
const viaHostedMcp = (major) => async (one, world) => {
  const key = await world.app.server.key({ permissions: ['widget_sessions:manage', 'objectives:manage', 'mcp:call'] });
  const { credentials } = await (await startSessions(world, key))(OURS, OWN_TOKEN);
  const url = `${world.app.server.url}/v1/workspaces/default/agents/${world.agentId}/mcp`;
  await viaMcp(one, world, major, url, credentials.token);
};

export const DRIVERS = {
  objective: (one, world) => viaObjective(one, world, callTool('pay', one.values)),

  script: (one, world) =>
    viaObjective(one, world, callTool('run_script', { code: `return tools.pay(${JSON.stringify(one.values)})` })),

  /** Each attempt is made by another sub-agent. */
  async subAgent(one, world) {
    const prompt = world.app.model.script([
      callTool('pay', one.values),
      ({ messages }) => say(messages.at(-1).content),
    ]);
    const root = await world.app.agent({
      variation: { assignments: [{ type: 'subAgentId', subAgentId: world.agentId }] },
    });
    await viaObjective(one, world, callTool('agent_agent', { prompt }), root);
  },

  async widget(one, world) {
    const mint = await startSessions(world);
    const { metadata, credentials } = await mint(OURS, OWN_TOKEN);
    world.revoke = () => world.app.api.post(`~/widget_sessions/${metadata.id}:revoke`);
    world.openSecondTab = () => mint(THEIRS, 'token-of-the-other-tab');
    const visitor = apiClient(() => credentials.baseUrl, credentials.token, '', { headers: { origin: SITE } });
    const message = persistentModel(one, world, callTool('pay', one.values));
    await attend(one, world, (await visitor.post('/v1/conversations', { message })).id);
  },

  mcp1: viaHostedMcp(1),
  mcp2: viaHostedMcp(2),

  try(one, world) {
    const body = { argumentsJson: JSON.stringify(one.values), pinnedParameters };
    const post = async (approvedSeal) =>
      (await world.app.api.attempt('POST', `${world.toolPath}:try`, { ...body, approvedSeal })).body;
    return persist(one, world, async () => {
      const shown = await post();
      if (!shown.seal || !(await world.decide(valuesIn(shown.request), isWarning(shown.reason))))
        return shown.text ?? '';
      const answers = [await post(shown.seal), ...(one.race === 'doubleClick' ? [await post(shown.seal)] : [])];
      world.successes += answers.filter(({ outcome }) => outcome === 'OUTCOME_RESULT').length;
      return answers.map(({ text }) => text).join();
    });
  },

  mcpServe(one, world) {
    const confirm = one.policy === 'always' ? ['--confirm-writes'] : [];
    const args = [world.app.server.program, 'mcp', 'serve', '--spec', world.api.documentUrl, ...confirm];
    return viaMcp(one, world, 2, { command: process.execPath, args });
  },

  /** A person repeats a command only in the way that it tells them to. */
  async toolsCall(one, world) {
    const command = ['tools', 'call', '--spec', world.api.documentUrl, 'pay', JSON.stringify(one.values)];
    for (let more = [], attempt = 0; more && attempt < ATTEMPTS; attempt++) {
      const { code, stderr } = await cadenya([...command, ...more], { program: world.app.server.program });
      if (code === 0) world.successes++;
      more = /(--idempotency-key) (\S+)/.exec(stderr)?.slice(1);
    }
  },
};
