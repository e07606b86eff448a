import { expect, it } from 'vitest';
import { withEvent } from './feed';

const event = (type, payload = {}) => ({ data: { type, [type]: payload } });
const deltas = (...texts) => texts.map((text, offset) => event('assistantMessageDelta', { text, offset }));
const draftAfter = (events) => events.reduce(withEvent, { events: [], draft: [] }).draft;

it('keeps a long reply whole, in pieces that end with a paragraph', () => {
  const texts = Array.from({ length: 2000 }, (_, n) => `${n}\n\nline `);
  const draft = draftAfter(deltas(...texts));
  expect(draft.join('')).toBe(texts.join(''));
  expect(draft.slice(0, -1).every((piece) => piece.endsWith('\n'))).toBe(true);
  expect(Math.max(...draft.map(({ length }) => length))).toBeLessThan(2100);
});

it('does not cut a block of code', () => {
  expect(draftAfter(deltas('```\n', ...Array.from({ length: 500 }, () => 'code\n\n')))).toHaveLength(1);
});

it('keeps a reply across other events, until it is stored or begun again', () => {
  const [first, second] = deltas('One ', 'two');
  expect(draftAfter([first, event('notice'), second])).toEqual(['One two']);
  expect(draftAfter([first, second, first])).toEqual(['One ']);
  expect(draftAfter([first, event('assistantMessage')])).toEqual([]);
});
