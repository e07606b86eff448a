import { isDeepStrictEqual } from 'node:util';
import { parseJson, stringifyJson } from '@cadenya/contract/json';

const stored = (value: unknown): unknown => parseJson(stringifyJson([value]));

/** Equal once stored, whatever the order of their keys and whichever of them are undefined. */
export const sameJson = (a: unknown, b: unknown) => isDeepStrictEqual(stored(a), stored(b));
