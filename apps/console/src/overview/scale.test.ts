import { expect, it } from 'vitest';
import { ticksFor } from './scale';

it.each([
  [0, true, [0]],
  [1, true, [1, 0]],
  [7, true, [10, 5, 0]],
  [1234, true, [1500, 1000, 500, 0]],
  [0.27, false, [0.3, 0.2, 0.1, 0]],
])('marks an axis that reaches %s at round values', (most, isWhole, ticks) => {
  expect(ticksFor(most, isWhole)).toEqual(ticks);
});
