import { type JsonObject, comparableDouble, isContainer, isExactNumber, pointerKey } from '@cadenya/contract/json';
import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { CallError } from './definition';
import { mapSubschemas } from './schema';
import { schemaProblem } from './schema-problem';

export interface Violation {
  /** Property names and indexes, from the root of the value. */
  path: string[];
  message: string;
}

const UNCHECKED = /"(pattern|format|patternProperties|oneOf)":/;
const FLAGGED_BOUNDS = Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' });

/**
 * Patterns and formats stay advice to the model and are left for the API to judge: documents often state them
 * more strictly than their servers do, and a stranger's pattern could hold this process for minutes.
 * References are resolved from the root, so ids are dropped too.
 */
function enforced(schema: JsonObject): JsonObject {
  const { pattern: _, format: __, $id: ___, id: ____, patternProperties, oneOf, ...copy } = schema;
  if (patternProperties) for (const keyword of ['additionalProperties', 'unevaluatedProperties']) delete copy[keyword];
  // Where matching more means allowing less, what goes unchecked must not count as a match.
  if (oneOf) copy.allOf = [copy.allOf ?? [], { anyOf: oneOf }].flat();
  for (const keyword of ['not', 'if']) if (UNCHECKED.test(JSON.stringify(copy[keyword] ?? {}))) delete copy[keyword];
  // The older spellings, of draft 4 and OpenAPI 3.0.
  for (const [flag, bound] of FLAGGED_BOUNDS) {
    if (typeof copy[flag] === 'boolean') copy[flag] = copy[flag] ? copy[bound] : undefined;
  }
  if (copy.nullable === true && copy.type) copy.type = [copy.type, 'null'].flat();
  return mapSubschemas(copy, enforced);
}

/** Well within what the validator, and whatever later walks or stores a value, can recurse through. */
const DEPTH_LIMIT = 256;

class TooDeep extends Error {}

/** The validator knows no exact number or lone surrogate, and takes inherited names such as `constructor` for properties. */
function comparable(value: unknown, depth = 0): unknown {
  if (!isContainer(value)) return isExactNumber(value) ? comparableDouble(value) : value;
  if (depth > DEPTH_LIMIT) throw new TooDeep();
  if (Array.isArray(value)) return value.map((item) => comparable(item, depth + 1));
  const copy = Object.create(null) as JsonObject;
  for (const key of Object.keys(value)) copy[key.toWellFormed()] = comparable((value as JsonObject)[key], depth + 1);
  return copy;
}

const SUMMARIES = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'additionalProperties']);

function violationOf({ instanceLocation, keyword, error }: OutputUnit): Violation {
  const tokens = instanceLocation.split('/').slice(1);
  const path = tokens.map((token) => pointerKey(decodeURI(token)));
  return { path, message: keyword === 'false' ? 'This property is not allowed.' : error };
}

const validators = new WeakMap<JsonObject, Validator>();

function errorsOf(value: unknown, schema: JsonObject): OutputUnit[] {
  let validator = validators.get(schema);
  if (!validator) validators.set(schema, (validator = new Validator(enforced(schema), '2020-12', false)));
  return validator.validate(comparable(value)).errors;
}

function whyUnchecked(error: unknown, schema: JsonObject): string {
  const problem = error instanceof TooDeep ? undefined : schemaProblem(schema);
  if (!problem && (error instanceof TooDeep || error instanceof RangeError)) return 'The values nest too deeply.';
  return `The schema cannot be used: ${problem ?? 'it is malformed'}. Trying again will not help until it is corrected.`;
}

/**
 * The ways in which a value breaks a schema. The schema is compiled once and must not change afterwards.
 * It never throws: a stored schema may be one that would now be refused, and what it cannot check does not pass.
 */
export function violationsOf(value: unknown, schema: JsonObject): Violation[] {
  try {
    const errors = errorsOf(value, schema);
    const causes = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
    return (causes.length > 0 ? causes : errors).map(violationOf);
  } catch (error) {
    return [{ path: [], message: whyUnchecked(error, schema) }];
  }
}

export const describeViolations = (violations: Violation[]) =>
  [...new Set(violations.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)))]
    .slice(0, 10)
    .join(' ');

/** Refuses a call whose arguments break its schema, in words from which a model can correct them. */
export function refuseViolations(violations: Violation[]): void {
  if (violations.length > 0) throw new CallError(`The arguments are not valid. ${describeViolations(violations)}`);
}
