import { parse, stringify } from 'lossless-json';

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const objectAt = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;

function parseNumber(digits: string): number | bigint {
  const value = Number(digits);
  return Number.isSafeInteger(value) || !/^-?\d+$/.test(digits) ? value : BigInt(digits);
}

/** Parses JSON, giving a `bigint` for each integer that a double would round. */
export function parseJson(text: string): unknown {
  // The lossless parser is several times slower, so it runs only where it can matter.
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The inverse of `parseJson`. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // JSON.stringify refuses a bigint.
    return stringify(value) ?? 'null';
  }
}

/** Sets an own property, even one called `__proto__`. */
export function setOwn(target: JsonObject, key: string, value: unknown): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Reads an own property, so that a key such as `constructor` is data like any other. */
export const getOwn = <T>(source: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(source, key) ? source[key] : undefined;

/** The key that one step of a JSON Pointer names (RFC 6901). */
export const pointerKey = (step: string) => step.replaceAll('~1', '/').replaceAll('~0', '~');

/** Text that PostgreSQL and model providers take: no NUL and no half of a surrogate pair. */
export const cleanText = (text: string) => text.toWellFormed().replaceAll('\0', '\uFFFD');
