import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { Feed } from './feed';

async function twoProcesses() {
  const subscribers = [];
  const channel = {
    limit: 1000,
    listen: async (receive) => subscribers.push(receive),
    async send(message) {
      await sleep(message.includes('slow') ? 150 : 0);
      for (const receive of subscribers) receive(message);
    },
  };
  const [worker, api] = [0, 1].map(() => new Feed({ feed: channel }));
  for (const feed of [worker, api]) {
    await feed.onModuleInit();
    onTestFinished(() => feed.onApplicationShutdown());
  }
  return [worker, api];
}

it('keeps deltas in order between processes when one notification is slow', async () => {
  const [worker, api] = await twoProcesses();
  const heard = [];
  api.listen('obj', { delta: ({ text }) => heard.push(text) });

  worker.delta('obj', { text: 'slow' });
  await sleep(30);
  worker.delta('obj', { text: 'quick' });
  await until(() => heard.length === 2);
  expect(heard).toEqual(['slow', 'quick']);
});

const fragment = (text, offset, completionId = 'one') => ({
  kind: 'assistantMessageDelta',
  completionId,
  text,
  offset,
});

it('remembers only the replies that are to be kept, in every process and up to any gap', async () => {
  const [worker, api] = await twoProcesses();
  worker.delta('plain', fragment('Not this', 0));
  for (const delta of [fragment('First try', 0, 'lost'), fragment('Caf', 0), fragment('é', 3), fragment('?', 9)])
    worker.delta('kept', delta, true);
  worker.delta('kept', fragment('!', 5), true);
  await until(() => api.writtenSoFar('kept')?.text.endsWith('!'));
  for (const feed of [worker, api])
    expect([feed.writtenSoFar('plain'), feed.writtenSoFar('kept')]).toEqual([undefined, fragment('Café!', 0)]);
});

it('counts what each fragment costs, so that short ones cannot fill the memory', () => {
  const feed = new Feed({});
  for (let reply = 0; reply < 1000; reply++)
    for (let word = 0; word < 300; word++) feed.delta(`obj${reply}`, fragment('word ', word * 5), true);
  expect([feed.writtenSoFar('obj0'), feed.writtenSoFar('obj999').text.length]).toEqual([undefined, 1500]);
});
