import { expect, it } from 'vitest';
import { Recording } from './matching';

it('matches thousands of like calls in order, and tells big numbers apart', () => {
  const [id, next] = [2n ** 60n, 2n ** 60n + 1n];
  const calls = Array.from({ length: 2000 }, (_, at) => ({
    tool: `t${at % 2}`,
    arguments: { id },
    isWrite: at % 2 > 0,
  }));
  const [recording, matched] = [new Recording({ messages: [{ role: 'assistant', calls }] }), new Set()];
  expect(recording.match({ tool: 't1', written: {}, sent: { id: next }, isWrite: true }, matched)).toBeUndefined();
  for (const { tool, isWrite } of calls)
    matched.add(recording.match({ tool, written: {}, sent: { id }, isWrite }, matched));
  expect([...matched]).toEqual([...calls.keys()]);
});
