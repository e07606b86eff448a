import { expect, it } from 'vitest';
import { judged, meanOf, rateOf } from './estimates';

/** From each user's values. */
function momentsOf(users) {
  const sums = users.map((values) => [values.length, values.reduce((sum, value) => sum + value, 0)]);
  const over = (term) => sums.reduce((sum, [size, total]) => sum + term(size, total), 0);
  return {
    users: users.length,
    size: over((size) => size),
    total: over((_, total) => total),
    sizeSquared: over((size) => size ** 2),
    totalSquared: over((_, total) => total ** 2),
    product: over((size, total) => size * total),
  };
}

const rate = (hits, of) => rateOf(momentsOf(Array.from({ length: of }, (_, at) => [Number(at < hits)])));
const OUTCOME = { isMoreBetter: true, marginAt: () => 0.05 };

let seed = 7;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

it("comes close to Newcombe's worked example of 56 in 70 against 48 in 80", () => {
  const { difference, verdict } = judged(rate(56, 70), rate(48, 80), OUTCOME);
  expect([difference.low, difference.high, verdict]).toEqual([
    expect.closeTo(0.0524, 2),
    expect.closeTo(0.3339, 2),
    'VERDICT_BETTER',
  ]);
});

it.each([
  [[0, 9], [900, 1000], 'TOO_FEW'],
  [[0, 10], [900, 1000], 'WORSE'],
  [[20, 20], [20, 20], 'TOO_FEW'],
  [[8900, 10_000], [9000, 10_000], 'SAME'],
])('judges %j against %j as %s', (own, base, verdict) => {
  expect(judged(rate(...own), rate(...base), OUTCOME).verdict).toBe(`VERDICT_${verdict}`);
});

it('holds the truth about 95 times in 100, though the objectives of one user are alike', () => {
  const covered = { rate: 0, mean: 0 };
  const holds = ({ interval }, truth) => Number(interval.low <= truth && truth <= interval.high);
  const sample = (valueAt) =>
    momentsOf(
      Array.from({ length: 80 }, random).map((bent) =>
        Array.from({ length: 1 + Math.floor(random() * 20) }, () => valueAt(bent)),
      ),
    );
  for (let round = 0; round < 500; round++) {
    covered.rate += holds(rateOf(sample((bent) => Number(random() < bent))), 0.5);
    covered.mean += holds(meanOf(sample((bent) => -Math.log(random()) * bent)), 0.5);
  }
  for (const hits of Object.values(covered)) expect(Math.abs(hits / 500 - 0.95)).toBeLessThan(0.03);
});
