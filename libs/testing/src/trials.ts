import { objectiveAt } from './app';
import { until } from './listen';

/** Ways to run one trial on an agent's first variation. Each gives the trial, with its replay as `objective`. */
export function trialsOn(app) {
  async function evaluate(agentId, spec, more) {
    const [variation] = await app.api.all(`~/agents/${agentId}/variations`);
    const body = { spec: { agentId, variationId: variation.metadata.id, ...spec }, ...more };
    const path = `~/evaluations/${(await app.api.post('~/evaluations', body)).metadata.id}`;
    await until(async () => (await app.api.get(path)).state !== 'EVALUATION_STATE_RUNNING', 'the evaluation');
    const [{ metadata }] = await app.api.all(`${path}/trials`);
    const trial = await app.api.get(`${path}/trials/${metadata.id}`);
    return {
      ...trial,
      passed: trial.state === 'TRIAL_STATE_PASSED',
      objective: objectiveAt(app.api, trial.objectiveId),
    };
  }

  /** Replays an objective, with a model that gives other replies if there are any. */
  async function replay(original, replies, spec, more) {
    const { firstUserMessage, configSnapshot } = await app.api.get(original.path);
    if (replies) app.model.script(replies, firstUserMessage);
    const before = app.model.bodiesOf(firstUserMessage).length;
    const trial = await evaluate(configSnapshot.agent.metadata.id, { objectiveIds: [original.id], ...spec }, more);
    return { ...trial, requests: app.model.bodiesOf(firstUserMessage).slice(before) };
  }

  /** Runs a case that opens with a message to which the model gives these replies. */
  async function runCase(agentId, replies, { messages = [], ...spec }, options) {
    const text = app.model.script(replies);
    const suiteId = (await app.api.post('~/suites', { metadata: { name: 's' }, spec: { agentId } })).metadata.id;
    const body = { metadata: { name: 'c' }, spec: { messages: [{ role: 'user', text }, ...messages], ...spec } };
    await app.api.post(`~/suites/${suiteId}/cases`, body);
    return { ...(await evaluate(agentId, { suiteId, ...options })), requests: app.model.bodiesOf(text) };
  }

  return { evaluate, replay, runCase };
}
