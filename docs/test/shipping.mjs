// The plans of the pages on shipping a change, in the form of pages.mjs.
import { expect } from 'vitest';
import { shell } from './runners.mjs';

export const SHIPPING = {
  'docs/variations.md': {
    before: (reader) => reader.addAgent('support'),
    blocks: {
      async 'variations share'(text, reader) {
        const promised = [...text.matchAll(/# (".*)/g)].map(([, sentence]) => sentence);
        expect((await shell(text, reader)).match(/^".* gets .*/gm)).toEqual(promised);
      },
    },
  },
};
