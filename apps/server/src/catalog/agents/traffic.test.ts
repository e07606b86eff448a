import { expect, it } from 'vitest';
import { Dealer, checkTraffic, shareOfUser } from './traffic';

const withShares = (...shares) =>
  [undefined, ...shares].map((trafficPercent, at) => ({ id: `v${at}`, name: `v${at}`, spec: { trafficPercent } }));
const USERS = Array.from({ length: 20_000 }, (_, at) => `subj_${at}`);
const percentOf = (picks, id) => (100 * picks.filter((pick) => pick?.id === id).length) / picks.length;

it('deals each share almost exactly, over any hundred objectives', () => {
  const [dealer, all] = [new Dealer(), withShares(10, 0.5, 30)];
  const picks = USERS.map(() => dealer.next(all));
  for (const { id, spec } of all.slice(1)) expect(percentOf(picks, id)).toBeCloseTo(spec.trafficPercent, 1);
  for (let start = 0; start < 2000; start += 7)
    expect(Math.abs(percentOf(picks.slice(start, start + 100), 'v1') - 10)).toBeLessThanOrEqual(3);
  expect(USERS.map(() => dealer.next(withShares(60, 40)))).not.toContain(undefined);
});

it('divides users by the shares, and keeps them in one that grows', () => {
  const picksAt = (...shares) => USERS.map((user) => shareOfUser(withShares(...shares), user));
  const [before, after] = [picksAt(10, 20), picksAt(35, 20)];
  const misses = [percentOf(before, 'v1') - 10, percentOf(before, 'v2') - 20, percentOf(after, 'v1') - 35];
  // Three standard errors.
  expect(Math.max(...misses.map(Math.abs))).toBeLessThan(1);
  expect(before.filter((pick, at) => pick?.id === 'v1' && after[at]?.id !== 'v1')).toEqual([]);
  expect(picksAt(100)).not.toContain(undefined);
});

it('adds shares as decimals', () => {
  expect(() => checkTraffic(withShares(33.3, 33.3, 33.4), true)).not.toThrow();
  expect(() => checkTraffic(withShares(33.3, 33.3, 33.5), false)).toThrow('add up to 100.1%');
});
