import { expect, it } from 'vitest';
import { parseYaml } from './parse-yaml';

const merging = (keys, times) =>
  `usual: &usual { ${Array.from({ length: keys }, (_, at) => `k${at}: x`).join(', ')} }\nall:\n${'- <<: *usual\n'.repeat(times)}`;

it('merges the usual responses into each of 2,000 operations, but not without end', () => {
  expect(Object.keys(parseYaml(merging(8, 2000), 10).data.all[1999])).toHaveLength(8);
  expect(() => parseYaml(merging(1000, 501), 10)).toThrow(/merge/i);
});
