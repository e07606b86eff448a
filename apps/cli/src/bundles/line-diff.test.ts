import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diffLines } from './line-diff';

const without = (lines, sign) => lines.filter((line) => line.sign !== sign).map(({ text }) => text);

it('gives both texts back, and marks only what was added to one', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', ''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const lines = diffLines(before, after);
      expect([without(lines, '+'), without(lines, '-')]).toEqual([before, after]);
      const spaced = before.flatMap((line, at) => [...after.slice(at, at + 1), line]);
      expect(diffLines(before, spaced).filter(({ sign }) => sign === '-')).toEqual([]);
    }),
    { seed: 1 },
  );
});
