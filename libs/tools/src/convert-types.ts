import {
  type JsonObject,
  isContainer,
  isExactNumber,
  isObject,
  listAt,
  setOwn,
  stringifyJson,
  tryParseJson,
} from '@cadenya/contract/json';
import { dropStrayNulls } from './nulls';
import { COMBINATORS } from './schema';
import { Shape } from './schema-walk';
import { DEPTH_LIMIT, refuseViolations, violationsOf } from './validate';
import { nestsDeeperThan } from './validation/values';

/** In JSON, `1.0` and `1e3` parse to integers that would be spelt another way as text. */
const RESPELT_NUMBER = /[:,[]\s*(-?\d+(\.0+|(\.\d+)?[eE][+-]?\d+)|-0)\s*[,\]}]/;

export function typeOf(value: unknown): string {
  if (Number.isInteger(value) || typeof value === 'bigint') return 'integer';
  if (isExactNumber(value)) return 'number';
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

/** The types that a place takes. Empty if it takes any. */
export function typesTakenAt({ branches, budget }: Shape): Set<unknown> {
  const isOpen = (one: unknown) =>
    isObject(one) && ['type', 'enum', 'const', '$ref', ...COMBINATORS].every((key) => one[key] === undefined);
  const types = new Set<unknown>();
  for (const { type, enum: choices, const: only, anyOf, oneOf } of branches) {
    const listed = only === undefined ? listAt(choices) : [only];
    budget.spend(1 + listed.length / 32);
    if ([...listAt(anyOf), ...listAt(oneOf)].some(isOpen) && !type) return new Set();
    for (const one of type ? [type].flat() : listed.map(typeOf)) types.add(one);
  }
  return types.has('number') ? types.add('integer') : types;
}

/**
 * Models often quote a number, a boolean or a whole object, or leave an id unquoted. Where the schema does not take a
 * value's type, but takes the one that says exactly the same, the value is replaced in place. `text` is the JSON that
 * `values` came from. It says whether anything changed, and throws `OverBudget`.
 */
function convertTypes(values: JsonObject, root: JsonObject, text: string): boolean {
  let changed = false;
  let isSpeltAsParsed = !RESPELT_NUMBER.test(text);
  const known = new Map<Shape, Set<unknown>>();

  function converted(value: unknown, types: Set<unknown>): unknown {
    const type = typeOf(value);
    if (types.size === 0 || types.has(type)) return value;
    if (typeof value !== 'string') {
      const isPlain = type === 'boolean' || (type === 'integer' && isSpeltAsParsed);
      return isPlain && types.has('string') ? String(value) : value;
    }
    // JSON's grammar leaves out what would lose something, such as 007, 0x1F and 1,000.
    const parsed = tryParseJson(value);
    if (parsed === undefined || parsed === null || !types.has(typeOf(parsed))) return value;
    isSpeltAsParsed &&= !RESPELT_NUMBER.test(value);
    return parsed;
  }

  function visit(holder: object, shape: Shape, depth: number): void {
    for (const [key, given] of Object.entries(holder)) {
      const own = Array.isArray(holder) ? shape.members() : shape.property(key);
      if (own.branches.length === 0) continue;
      if (!known.has(own)) known.set(own, typesTakenAt(own));
      const value = converted(given, known.get(own)!);
      if (value !== given) {
        setOwn(holder as JsonObject, key, value);
        changed = true;
      }
      if (isContainer(value) && depth < DEPTH_LIMIT) visit(value, own, depth + 1);
    }
  }

  visit(values, Shape.of(root), 0);
  return changed;
}

/** A call's arguments with their types converted, or nothing if that changes none. Throws `OverBudget`. */
export function withConvertedTypes(argumentsText: string, root: JsonObject): string | undefined {
  const values = tryParseJson(argumentsText);
  const changed = isObject(values) && convertTypes(values, root, argumentsText);
  return changed && !nestsDeeperThan(values, DEPTH_LIMIT) ? stringifyJson(values) : undefined;
}

/** Fits the arguments of one of our own tools to its schema, in place, or throws a `CallError`. */
export function fitArguments(values: JsonObject, schema: JsonObject, argumentsText = ''): void {
  dropStrayNulls(values, schema);
  const violations = violationsOf(values, schema);
  if (violations.length > 0 && convertTypes(values, schema, argumentsText)) fitArguments(values, schema, argumentsText);
  else refuseViolations(violations);
}
