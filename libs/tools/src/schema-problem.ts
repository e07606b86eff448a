import { type JsonObject, isObject, objectAt } from '@cadenya/contract/json';
import { COMBINATORS, DATA, NAMED, targetOf } from './schema';

const SCHEMA_LIMIT_CHARACTERS = 1_000_000;
const TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

function problemWithin(schema: unknown, root: JsonObject, depth: number): string | undefined {
  if (depth > 64) return 'it nests more than 64 levels deep';
  if (!isObject(schema)) return undefined;
  if (schema.$ref !== undefined && targetOf(schema.$ref, root) === undefined)
    return `the reference ${JSON.stringify(schema.$ref)} points at nothing within it`;
  if (schema.type !== undefined && ![schema.type].flat().every((type) => TYPES.has(type)))
    return `${JSON.stringify(schema.type)} is not a JSON Schema type`;
  for (const [keyword, value] of Object.entries(schema)) {
    if (['required', 'enum', ...COMBINATORS].includes(keyword) && !Array.isArray(value))
      return `"${keyword}" must be a list`;
    if (DATA.has(keyword) || keyword.startsWith('x-')) continue;
    for (const member of NAMED.has(keyword) ? Object.values(objectAt(value)) : [value].flat()) {
      const problem = problemWithin(member, root, depth + 1);
      if (problem) return problem;
    }
  }
  return undefined;
}

/** Why a schema cannot describe a tool's arguments, if it cannot. */
export function schemaProblem(schema: JsonObject): string | undefined {
  if (schema.type !== undefined && ![schema.type].flat().includes('object')) return 'it must describe an object';
  return (
    problemWithin(schema, schema, 0) ??
    (JSON.stringify(schema).length > SCHEMA_LIMIT_CHARACTERS ? 'it is over the limit of 1 MB' : undefined)
  );
}
