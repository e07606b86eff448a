import { expect, it, vi } from 'vitest';
import { TurnSlots } from './turn-slots';

const [LIVE, REPLAY] = [false, true].map((isReplay) => ({ workspaceId: 'one', isReplay }));

function worker() {
  const env = { CADENYA_MAX_TURNS: 40, CADENYA_MAX_TURNS_PER_WORKSPACE: 40, CADENYA_LEASE_SECONDS: 30 };
  const [slots, turns] = [new TurnSlots({ on() {} }, { env }, {}, { warn() {} }), []];
  slots.taken.subscribe((turn) => turns.push(turn));
  /** Starts as many of these turns as it is let, and says how many. */
  const start = (lane, count) =>
    Array.from({ length: count }, () => slots.reserve(lane))
      .filter(Boolean)
      .map((slot) => slot.run({})).length;
  return { slots, turns, start };
}

it.each([
  [0, 10],
  [6, 4],
  [10, 1],
  [29, 1],
  [30, 0],
])('beside %i live turns of 40, starts %i replays', (live, replays) => {
  const { start } = worker();
  expect([start(LIVE, live), start(REPLAY, 40), start(LIVE, 5)]).toEqual([live, replays, 5]);
});

it('gives a freed slot to a waiting live turn, and only then to a waiting replay', async () => {
  const { slots, turns, start } = worker();
  start(LIVE, 40);
  await slots.claim(REPLAY);
  await slots.claim(LIVE);
  const claim = vi.spyOn(slots, 'claim').mockResolvedValue();
  for (const turn of turns) turn.release();
  expect(claim.mock.calls).toEqual([[LIVE], [REPLAY]]);
});
