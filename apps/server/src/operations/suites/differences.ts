// Words for how one JSON value differs from another.
import { getOwn, isObject, stringifyJson } from '@cadenya/contract/json';
import { includes, sameJson } from '../../engine/replays/matching';

const SHOWN_CHARACTERS = 200;
const SHOWN_ITEMS = 5;

export const cut = (text: string) =>
  text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text;

export const shown = (value: unknown) => (value === undefined ? 'nothing' : cut(stringifyJson(value)));

export function listed(items: string[], separator = '; '): string {
  const more = items.length > SHOWN_ITEMS ? [`and ${items.length - SHOWN_ITEMS} more`] : [];
  return [...items.slice(0, SHOWN_ITEMS), ...more].join(separator);
}

/** `whole` minds what only `got` has too. */
type Extent = 'whole' | 'atLeast';

export interface Difference {
  path: string;
  expected: unknown;
  got: unknown;
}

/** Each place where `got` is not as expected. */
export function differences(expected: unknown, got: unknown, extent: Extent, path = ''): Difference[] {
  if (extent === 'whole' ? sameJson(got, expected) : includes(got, expected)) return [];
  if (isObject(expected) && isObject(got)) {
    const keys = new Set([...Object.keys(expected), ...(extent === 'whole' ? Object.keys(got) : [])]);
    return [...keys].flatMap((key) =>
      differences(getOwn(expected, key), getOwn(got, key), extent, path ? `${path}.${cut(key)}` : cut(key)),
    );
  }
  if (Array.isArray(expected) && Array.isArray(got) && expected.length === got.length)
    return expected.flatMap((item, at) => differences(item, got[at], extent, `${path}[${at}]`));
  return [{ path, expected, got }];
}

/** Such as `flights[0].date: expected "05-20", got "05-21"`. */
export function inWords(found: Difference[]): string {
  const phrases = found.map(({ path, expected, got }) => {
    const [wanted, given] = fromFirstDifference(expected, got);
    return `${path && `${path}: `}expected ${shown(wanted)}, got ${shown(given)}`;
  });
  return listed(phrases);
}

/** Two long texts would otherwise be shown by their beginnings, which may be the same. */
function fromFirstDifference(a: unknown, b: unknown): unknown[] {
  if (typeof a !== 'string' || typeof b !== 'string') return [a, b];
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same < SHOWN_CHARACTERS / 2 ? [a, b] : [a, b].map((text) => `…${text.slice(same - 20).toWellFormed()}`);
}

/** The candidate that differs least from what was expected, with its differences. */
export function closest<T>(candidates: T[], differencesOf: (candidate: T) => Difference[]) {
  let best: { candidate: T; found: Difference[] } | undefined;
  for (const candidate of candidates) {
    const found = differencesOf(candidate);
    if (!best || found.length < best.found.length) best = { candidate, found };
  }
  return best;
}
