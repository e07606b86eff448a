import { type JsonObject, getOwn, isObject, listAt, objectAt } from '@cadenya/contract/json';
import { COMBINATORS, targetOf } from './schema';

/** Every schema that may describe a value: these, and all that they refer to or combine. */
export function branchesOf(schemas: unknown[], root: JsonObject): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  // A set's iterator also visits what is added on the way.
  for (const schema of found) {
    const parts = [targetOf(schema.$ref, root), ...COMBINATORS.flatMap((keyword) => listAt(schema[keyword]))];
    for (const part of parts) if (isObject(part)) found.add(part);
  }
  return [...found];
}

/** The branches that may describe one property of an object that has these. */
export function propertyOf(branches: JsonObject[], name: string, root: JsonObject): JsonObject[] {
  const declared = branches.flatMap(({ properties }) => getOwn(objectAt(properties), name) ?? []);
  return branchesOf(declared.length > 0 ? declared : branches.map((one) => one.additionalProperties), root);
}

/** The branches that may describe the members of an array that has these. */
export const membersOf = (branches: JsonObject[], root: JsonObject) =>
  branchesOf(
    branches.flatMap(({ items, prefixItems }) => [items, prefixItems].flat()),
    root,
  );

/** The names that an object with these branches declares or requires. */
export const namesIn = (branches: JsonObject[]) => [
  ...new Set(
    branches.flatMap(({ properties, required }) => [
      ...Object.keys(objectAt(properties)),
      ...listAt(required).map(String),
    ]),
  ),
];

/** Whether such an object is meant to hold names that it does not declare. */
export const isOpen = (branches: JsonObject[]) =>
  branches.some((one) => one.additionalProperties || one.patternProperties) ||
  (branches.some(({ type }) => [type].flat().includes('object')) &&
    branches.every((one) => !one.properties && one.additionalProperties !== false));
