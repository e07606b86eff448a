import { callTool, fail, say, startApp } from '@cadenya/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

let app;
beforeAll(async () => (app = await startApp()));
afterAll(() => app.stop());

const refund = callTool('refund', { order: 'a' });
const retry = ({ path }, body) => app.api.post(`${path}:retry`, body);
const lastEventOf = async (objective) => ({ lastEventId: (await objective.events()).at(-1).metadata.id });

function failingOnce(reply) {
  const failures = [fail(401, 'Bad key.')];
  return () => failures.pop() ?? reply;
}

describe.concurrent(':retry', () => {
  it('asks the model the same again, once for a double click', async () => {
    const objective = await app.run(await app.agent(), [failingOnce(say('Yes.'))]);
    const seen = await lastEventOf(objective);
    await Promise.all([retry(objective, seen), retry(objective, seen)]);
    await objective.untilIdle();
    expect((await retry(objective, seen)).info.lastTurn).toBe('TURN_OUTCOME_COMPLETED');

    const [first, ...later] = objective.modelRequests();
    expect(later).toEqual([first]);
    expect(await objective.payloads('userMessage')).toHaveLength(1);
    await expect(retry(objective)).rejects.toThrow('Only a turn that failed');
  });

  it('does nothing for a late click on a retry that failed too, and refuses an ended objective', async () => {
    const objective = await app.run(await app.agent(), [fail(401, 'Bad key.')]);
    const seen = await lastEventOf(objective);
    await retry(objective, seen);
    await objective.untilEvents('notice', 2);
    expect((await retry(objective, seen)).state).toBe('OBJECTIVE_STATE_WAITING');
    expect(objective.modelRequests()).toHaveLength(2);

    await expect(retry(objective, { lastEventId: 'nonsense' })).rejects.toThrow('not the id of an event');
    await app.api.post(`${objective.path}:cancel`);
    await expect(retry(objective)).rejects.toThrow('has ended');
  });

  it('does not resend a write of unknown outcome, and asks if the model repeats it', async () => {
    const { agentId, upstream } = await app.agentWithApi();
    upstream.answer = (_, response) => void response.destroy();
    const objective = await app.run(agentId, [refund, failingOnce(refund)]);
    await retry(objective);
    const [asked] = await objective.untilEvents('toolApprovalRequested');
    expect(asked.reason).toBe('APPROVAL_REASON_OUTCOME_UNKNOWN');
    expect((await retry(objective)).state).toBe('OBJECTIVE_STATE_RUNNING');
    expect(upstream.requests).toHaveLength(1);
  });
});
