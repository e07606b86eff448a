import { parse } from 'lossless-json';
import { ExactDecimal, decimalsSerialized, isExactNumber, parseNumber } from './exact-number';

export { ExactDecimal, comparableDouble, isExactNumber, parseNumber } from './exact-number';

export type JsonObject = Record<string, unknown>;

/** An object or an array. Anything else is a scalar, an `ExactDecimal` too. */
export const isContainer = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof ExactDecimal);

export const isObject = (value: unknown): value is JsonObject => isContainer(value) && !Array.isArray(value);

export const objectAt = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/**
 * A double keeps any number of up to 15 digits whose exponent has at most two. The run is spelt out, because V8 then
 * skips through the text several characters at a time.
 */
const LONG_RUN = new RegExp('[\\d.]'.repeat(16));
const LONG_EXPONENT = /\d[eE][+-]?\d\d\d/;
const LONG_NUMBER = /(?:^|[:,[])\s*(-?\d(?=[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})\d*(?:\.\d+)?(?:[eE][+-]?\d+)?)/g;

/** Whether `JSON.parse` may change a number in this text. Digits within a string can give a false alarm. */
export function mayLoseDigits(text: string): boolean {
  if (!LONG_RUN.test(text) && !LONG_EXPONENT.test(text)) return false;
  LONG_NUMBER.lastIndex = 0;
  for (let match; (match = LONG_NUMBER.exec(text));) if (isExactNumber(parseNumber(match[1]!))) return true;
  return false;
}

/** Parses JSON, giving a `bigint` or an `ExactDecimal` for each number that a double would change. */
export function parseJson(text: string): unknown {
  // The lossless parser is several times slower, so it runs only where it matters.
  if (!mayLoseDigits(text)) return JSON.parse(text);
  // Equal decimals share one object, so that they are one key of a Set or a Map, as doubles are.
  const numbers = new Map<string, ExactDecimal>();
  function parseOnce(digits: string): unknown {
    const number = parseNumber(digits);
    if (!(number instanceof ExactDecimal)) return number;
    if (!numbers.has(digits)) numbers.set(digits, number);
    return numbers.get(digits);
  }
  return parse(text, null, { parseNumber: parseOnce, onDuplicateKey: ({ newValue }) => newValue });
}

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Exact numbers are written as strings behind a mark that no data can guess, and then unquoted. */
function stringifyExactly(value: unknown, indent?: number): string {
  const mark = `${crypto.getRandomValues(new Uint32Array(4)).join('-')}:`;
  function marked(this: JsonObject, key: string, member: unknown) {
    return isExactNumber(this[key]) ? mark + String(member) : member;
  }
  return JSON.stringify(value, marked, indent).replaceAll(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}

/** The inverse of `parseJson`. */
export function stringifyJson(value: unknown, indent?: number): string {
  const before = decimalsSerialized();
  try {
    const text = JSON.stringify(value, null, indent);
    if (decimalsSerialized() === before) return text;
  } catch {
    // JSON.stringify refuses a bigint.
  }
  return stringifyExactly(value, indent);
}

/** JSON for a reader that uses `JSON.parse`: each number that it would change is a string of its digits. */
export const stringifyQuotingExact = (value: unknown) =>
  JSON.stringify(value, (_, member: unknown) => (typeof member === 'bigint' ? String(member) : member));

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
