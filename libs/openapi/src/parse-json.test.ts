import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseUsualJson } from './parse-json';

const padding = 'x'.repeat(50_000);

it('reads any text as JSON.parse does, wherever a block ends', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\\', '"', 'é', '’', '😀', '\u2028', '\n'), minLength: 8 });
  let quick = 0;
  fc.assert(
    fc.property(fc.integer({ min: 990, max: 1030 }), text, (offset, words) => {
      const value = { [`${'k'.repeat(offset)}${words}`]: words, padding };
      const parsed = parseUsualJson(Buffer.from(JSON.stringify(value)));
      if (parsed === undefined) return;
      expect(parsed).toEqual(value);
      quick++;
    }),
  );
  expect(quick).toBeGreaterThan(10);
});

it('makes JSON of nothing that was not, and reads bad UTF-8 as a decoder does', () => {
  for (let offset = 1010; offset < 1030; offset++)
    expect(parseUsualJson(Buffer.from(`{"${'k'.repeat(offset)}\\é":"${padding}"}`))).toBeUndefined();
  expect(parseUsualJson(Buffer.from(`{"caf\xe9":"${padding}"}`, 'latin1'))).toEqual({ 'caf\uFFFD': padding });
});
