import { type JsonObject, isObject, setOwn } from '@cadenya/contract/json';

export const DEFS = '#/$defs/';

/** Past this depth a definition stays a reference, so that a long chain of them never makes a deep schema. */
const INLINE_DEPTH = 24;

type Change = (child: JsonObject) => JsonObject;

/** These give back the very object in which nothing changed, so that tools go on sharing it. */
function mapValues(owner: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  let copy = owner;
  for (const key in owner) {
    const value = owner[key];
    if (typeof value !== 'object') continue;
    const changed = change(value, key);
    if (changed === value) continue;
    if (copy === owner) copy = { ...owner };
    setOwn(copy, key, changed);
  }
  return copy;
}

function mapList(list: JsonObject[], change: Change): JsonObject[] {
  const changed = list.map(change);
  return changed.every((member, index) => member === list[index]) ? list : changed;
}

/** One of our own schemas with each subschema replaced. */
const mapChildren = (schema: JsonObject, change: Change) =>
  mapValues(schema, (value, keyword) => {
    if (keyword === 'properties') return mapValues(value as JsonObject, (child) => change(child as JsonObject));
    if (keyword === 'items' || keyword === 'additionalProperties') return change(value as JsonObject);
    const isList = keyword === 'prefixItems' || keyword === 'anyOf' || keyword === 'allOf';
    return isList ? mapList(value as JsonObject[], change) : value;
  });

const STRUCTURE = ['$ref', 'anyOf', 'allOf', 'items', 'prefixItems'];

/** One schema that asks for what both do. Where they disagree on a plain keyword, `derived` has the last word. */
export function combine(base: JsonObject, derived: JsonObject): JsonObject {
  if (STRUCTURE.some((keyword) => base[keyword] && derived[keyword])) return { allOf: [base, derived] };
  const schema = { ...base, ...derived };
  if (base.required && derived.required) schema.required = [...new Set([base.required, derived.required].flat())];
  if (isObject(base.properties) && isObject(derived.properties)) {
    const properties = (schema.properties = { ...base.properties });
    for (const [name, property] of Object.entries(derived.properties as Record<string, JsonObject>)) {
      const both = Object.hasOwn(properties, name);
      setOwn(properties, name, both ? combine(properties[name] as JsonObject, property) : property);
    }
  }
  // A closed object would refuse the properties that the other side brings by reference.
  if (schema.additionalProperties === false && (schema.$ref || schema.allOf)) delete schema.additionalProperties;
  return schema;
}

/**
 * Makes a tool's schema small and flat: a definition used once goes where it is used, and `allOf` parts are merged.
 * `counts` says how often each definition is referred to. One that recurs is always referred to twice.
 */
export function compactSchema(
  root: JsonObject,
  counts: ReadonlyMap<string, number>,
  definitionOf: (name: string) => JsonObject,
): JsonObject {
  const kept = new Set<string>();
  function compact(source: JsonObject, depth: number): JsonObject {
    const mapped = mapChildren(source, (child) => compact(child, depth + 1));
    const name = typeof mapped.$ref === 'string' ? mapped.$ref.slice(DEFS.length) : undefined;
    const inlined = name !== undefined && counts.get(name) === 1 && depth < INLINE_DEPTH;
    if (name !== undefined && !inlined) kept.add(name);
    if (!inlined && !mapped.allOf) return mapped;
    const { allOf = [], ...own } = mapped;
    const parts = [...(allOf as JsonObject[])];
    if (inlined) {
      parts.unshift(compact(definitionOf(name), depth + 1));
      delete own.$ref;
    }
    return [...parts, own].reduce(combine);
  }
  const schema = compact(root, 0);
  const $defs: JsonObject = {};
  for (const name of kept) setOwn($defs, name, compact(definitionOf(name), 0));
  return kept.size > 0 ? { ...schema, $defs } : schema;
}
