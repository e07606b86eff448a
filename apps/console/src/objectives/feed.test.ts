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

it.each(['- item\n', 'word ', 'x'])('keeps the open piece short in a long run of %j', (text) => {
  const draft = draftAfter(deltas(...Array.from({ length: 5000 }, () => text)));
  expect(draft.join('')).toBe(text.repeat(5000));
  expect(Math.max(...draft.map(({ length }) => length))).toBeLessThan(2100);
});

it('opens a block of code again where it cuts one', () => {
  const draft = draftAfter(deltas('```\n', ...Array.from({ length: 1000 }, () => 'code\n\n')));
  expect(draft.map((piece) => piece.slice(0, 4))).toEqual(['```\n', '```\n', '```\n', '```\n']);
});

it('keeps a reply across other events, until it is stored or begun again', () => {
  const [first, second] = deltas('One ', 'two');
  expect(draftAfter([first, event('notice'), second])).toEqual(['One two']);
  expect(draftAfter([first, second, first])).toEqual(['One ']);
  expect(draftAfter([first, event('assistantMessage')])).toEqual([]);
});
