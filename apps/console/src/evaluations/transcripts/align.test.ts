import fc from 'fast-check';
import { expect, it } from 'vitest';
import { align, asRecording, itemsOf, mainDifferences } from './align';
import { aroundDifferences, jsonLines } from './json-lines';

const user = (text, more) => ({ role: 'user', text, ...more });
const says = (text, ...calls) => ({ role: 'assistant', text, calls });
const calls = (...made) => says(undefined, ...made);
const get = (id, more) => ({ tool: 'get', arguments: { id }, ...more });
const refund = (values) => ({ tool: 'refund', arguments: values });

const nameOf = (item) => item?.text ?? (item ? `${item.call.tool}(${Object.values(item.call.arguments).join()})` : '-');
const shown = (rows) =>
  rows.map(({ left, right, difference = 'same' }) => `${nameOf(left)} | ${nameOf(right)} | ${difference}`);
const main = (rows) => mainDifferences(rows).map((at) => shown(rows)[at]);

it('finds the first difference in calls behind reworded and added replies', () => {
  const rows = align(
    [user('Hi'), says('Hello'), user('Refund'), calls(get(1)), calls(refund({ a: 1, b: 2 })), says('Done')],
    [user('Hi'), says('Hey'), user('Refund'), says('Looking', get(1)), calls(refund({ a: 1, b: 3 })), says('Done')],
  );
  expect(shown(rows)).toEqual([
    'Hi | Hi | same',
    'Hello | Hey | words',
    'Refund | Refund | same',
    '- | Looking | words',
    'get(1) | get(1) | same',
    'refund(1,2) | refund(1,3) | call',
    'Done | Done | same',
  ]);
  expect(main(rows)).toEqual(['refund(1,2) | refund(1,3) | call']);
});

it.each([
  ['keys in another order', [calls(refund({ a: 1, b: 2 }))], [calls(refund({ b: 2, a: 1 }))], []],
  ['calls made together or apart', [calls(get(1), get(2))], [calls(get(1)), calls(get(2))], []],
  ['only other words', [says('Yes')], [says('Sure')], ['Yes | Sure | words']],
  ['a missing call', [calls(get(1), get(2), get(3))], [calls(get(1), get(3))], ['get(2) | - | call']],
  ['a repeated call', [calls(get(1))], [calls(get(1), get(1))], ['- | get(1) | call']],
  ['a call that was not sent', [calls(get(1))], [calls(get(1, { notSent: true }))], ['get(1) | get(1) | call']],
  ['another tool', [calls(get(1))], [calls(refund({ id: 1 }))], ['get(1) | - | call', '- | refund(1) | call']],
  [
    'a call in a later turn',
    [calls(get(1)), user('Well?')],
    [user('Well?'), calls(get(1))],
    ['get(1) | - | moved', '- | get(1) | moved'],
  ],
  [
    'a wrong write after reads in another order',
    [calls(get(1), get(2), get(3), refund({ id: 1 }))],
    [calls(get(3), get(2), get(1), refund({ id: 2 }))],
    ['refund(1) | refund(2) | call'],
  ],
])('tells of %s', (_, left, right, expected) => {
  expect(main(align([user('Go'), ...left], [user('Go'), ...right]))).toEqual(expected);
});

it("pairs a simulated user's turn with the recorded one, and leaves unreached turns alone", () => {
  const rows = align(
    [user('A'), says('a'), user('B'), calls(get(1)), user('C')],
    [user('A'), says('a'), user('b?', { isSimulated: true }), calls(get(1))],
  );
  expect(shown(rows).slice(2)).toEqual(['B | b? | words', 'get(1) | get(1) | same', 'C | - | words']);
});

it('passes over arguments that the replay let differ', () => {
  const recording = asRecording([user('Go'), calls(get(1), refund({ note: 'late' })), calls(get(2))]);
  const run = [user('Go'), calls(get(1), { ...refund({ note: 'slow' }), recordedCall: 1 }), calls(get(3))];
  expect(main(align(recording, run))).toEqual(['get(2) | get(3) | call']);
});

it('loses and reorders nothing, and finds no difference between a run and itself', () => {
  const [word, id] = [fc.constantFrom('a', 'b', 'c'), fc.nat(2)];
  const call = fc.oneof(id.map(get), fc.record({ id }).map(refund));
  const reply = fc.tuple(word, fc.array(call, { maxLength: 3 })).map(([text, made]) => says(text, ...made));
  const run = fc.array(fc.oneof(word.map(user), reply));
  fc.assert(
    fc.property(run, run, (a, b) => {
      const rows = align(a, b);
      expect(rows.flatMap(({ left }) => left ?? [])).toEqual(itemsOf(a));
      expect(rows.flatMap(({ right }) => right ?? [])).toEqual(itemsOf(b));
      expect(mainDifferences(align(a, a))).toEqual([]);
    }),
    { seed: 1 },
  );
});

it('aligns a turn of 5,000 calls', () => {
  const many = Array.from({ length: 5000 }, (_, id) => get(id));
  const rows = align([user('Go'), calls(...many)], [user('Go'), calls(...many.with(4000, get('x')))]);
  expect(main(rows)).toEqual(['get(4000) | get(x) | call']);
});

it('marks only the lines of arguments that differ', () => {
  const value = { id: 1, legs: [{ on: 'May 2', seat: null }, { on: 'May 9' }], constructor: 'x', tags: [] };
  const lines = jsonLines(value, { tags: [], id: '1', legs: [{ seat: null, on: 'May 3' }] });
  expect(lines.map(({ text }) => text).join('\n')).toBe(JSON.stringify(value, null, 2));
  expect(lines.flatMap(({ text, differs }) => (differs ? text.trim() : []))).toEqual([
    '"id": 1,',
    '"on": "May 2",',
    '{',
    '"on": "May 9"',
    '}',
    '"constructor": "x",',
  ]);
});

it('folds the lines that are far from a difference', () => {
  const list = Array.from({ length: 20 }, (_, at) => at);
  const kept = aroundDifferences(jsonLines(list, list.with(10, 'x'))).map((line) => line.text?.trim() ?? line);
  expect(kept).toEqual([9, '8,', '9,', '10,', '11,', '12,', 8]);
});
