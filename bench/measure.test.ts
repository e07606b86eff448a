import { expect, it } from 'vitest';
import { slopeOf } from './measure.mjs';

const along = (length, heightAt) => Array.from({ length }, (_, x) => [x, heightAt(x)]);

it('finds a steady rise, however small beside the whole', () => {
  const { slope, atMost } = slopeOf(along(20, (x) => 1e8 + 3 * x));
  expect([slope, atMost]).toEqual([3, 3]);
});

it('needs many points before it rules out a rise among scattered ones', () => {
  const [few, many] = [5, 101].map((length) => slopeOf(along(length, (x) => (x % 2) * 10)));
  expect(few.slope).toBeCloseTo(0);
  expect(few.atMost).toBeGreaterThan(1);
  expect(many.atMost).toBeLessThan(0.1);
});
