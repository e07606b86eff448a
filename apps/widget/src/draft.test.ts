import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Draft } from './draft';
import { lex } from './markdown';

const BLOCKS = [
  `A **bold** line, ${'and more '.repeat(20)}\nthen another.`,
  '## Heading',
  'Underlined\n---',
  '1. One\n\n2. Two\n   - within',
  '> Quoted\nand lazy\n> - listed',
  '```js\nconst a = 1;\n\nconst b = 2;\n```',
  '| Order | Total |\n|---|---|\n| A-1001 | 49.00 |',
  'From Windows\r\nwith love',
];

const blocksOf = (tokens) => tokens.filter(({ type }) => type !== 'space').map(({ type, raw }) => [type, raw.trim()]);

it('reads a reply in pieces as it would read it whole, holding only its end open', () => {
  const replies = fc.array(fc.constantFrom(...BLOCKS), { minLength: 80, maxLength: 120 });
  fc.assert(
    fc.property(replies, fc.integer({ min: 20, max: 200 }), (blocks, size) => {
      // A delta too small to be drawn waits for the next, so the last is a long one.
      const [text, end] = [blocks.join('\n\n'), `\n\n${BLOCKS[0]}`];
      const draft = new Draft();
      for (let at = 0; at < text.length; at += size) draft.add(text.slice(at, at + size));
      draft.add(end);
      expect(blocksOf([...draft.settled.flat(), ...draft.open])).toEqual(blocksOf(lex(text + end)));
      expect(draft.open.map(({ raw }) => raw).join('').length).toBeLessThan(2000);
    }),
    { numRuns: 8 },
  );
});
