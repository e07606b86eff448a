import fc from 'fast-check';
import { compareNumber } from 'lossless-json';
import { expect, it } from 'vitest';
import { isObject, parseJson, stringifyJson } from './json';

it.each(['0.10000000000000000001', '-1e400', '1E-400', '4.9e-324', '9007199254740993', '9007199254740993.0'])(
  'keeps %s as a scalar with its digits',
  (digits) => {
    const text = `{"a":[${digits}],"isLosslessNumber":true,"b":"${digits}"}`;
    const [number] = parseJson(text).a;
    expect([isObject(number), String(number), stringifyJson(number)]).toEqual([false, digits, digits]);
    expect(stringifyJson(parseJson(text))).toBe(text);
  },
);

it('gives plain numbers wherever a double keeps the value, so that stored hashes of requests still match', () => {
  const text = '[1.10, 1e2, 1e21, 0.30000000000000004, 0.50000000000000000000, 1e-300, 0e999, 1e400]';
  expect(parseJson(text).slice(0, -1)).toEqual(JSON.parse(text).slice(0, -1));
});

it('never changes the value of a number', () => {
  const numbers = fc.stringMatching(/^-?(0|[1-9]\d{0,19})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/, { size: 'medium' });
  fc.assert(
    fc.property(numbers, (digits) => {
      expect(compareNumber(stringifyJson(parseJson(`{"a": ${digits}}`).a), digits)).toBe(0);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('keeps an integer of megabytes, and quickly', () => {
  const [text, started] = [`[${'7'.repeat(2_000_000)}]`, performance.now()];
  expect(stringifyJson(parseJson(text)) === text).toBe(true);
  expect(performance.now() - started).toBeLessThan(1000);
});
