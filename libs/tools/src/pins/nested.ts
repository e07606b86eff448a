import { type JsonObject, getOwn, isContainer, isObject, listAt, objectAt, setOwn } from '@cadenya/contract/json';
import { CallError, type Pins, type ToolDefinition } from '../definition';
import { mapSubschemas, rootOf, targetOf } from '../schema';
import { branchesOf, membersOf, namesIn, propertyOf } from '../schema-walk';
import { type PinFinder, below, endsHere, isPinnedValue, pinFinder, pinIn, wireNamesOf } from './names';
import { asDeclared } from './top-level';

/** What a model gives for a nested value that it may not choose and is not shown. */
const OURS = '$pinned';
const FIXED = {
  type: 'string',
  enum: [OURS],
  description: "Stands for this conversation's own. No other can be named.",
};

/** Gives the pin that the last name of a path falls under, as it is written or as it is sent. */
function nestedFinder(tool: ToolDefinition, pinOf: PinFinder) {
  const pinned = wireNamesOf(tool).filter(({ name }) => pinIn(name, pinOf));
  const sentAs = new Map(pinned.map(({ path, name }) => [path.join('.'), name]));
  return (path: string, name: string) => pinIn(sentAs.get(path) ?? name, pinOf);
}

/** Whether an object that fits a schema must have a name. Of a choice, only the forms that it could be meant as count. */
function requirer(value: JsonObject, name: string, root: JsonObject, isPinned: (name: string) => unknown) {
  const couldBe = (schema: unknown) => {
    const certain = [schema, targetOf(objectAt(schema).$ref, root)].flatMap((one) => [one, objectAt(one).allOf].flat());
    return certain.filter(isObject).every(
      ({ type = 'object', required, properties }) =>
        [type].flat().includes('object') &&
        listAt(required).every((key) => Object.hasOwn(value, String(key)) || isPinned(String(key))) &&
        Object.entries(objectAt(properties)).every(([key, member]) => {
          const { const: only, enum: choices = only === undefined ? undefined : [only] } = objectAt(member);
          return !choices || !Object.hasOwn(value, key) || listAt(choices).includes(value[key]);
        }),
    );
  };
  const known = new Map<unknown, boolean>();
  const requires = (schema: unknown): boolean => {
    if (!isObject(schema) || known.has(schema)) return known.get(schema) ?? false;
    known.set(schema, false);
    const choices = [schema.anyOf, schema.oneOf].map((forms) => listAt(forms).filter(couldBe));
    const result =
      listAt(schema.required).includes(name) ||
      [targetOf(schema.$ref, root), ...listAt(schema.allOf)].some(requires) ||
      choices.some((forms) => forms.length > 0 && forms.every(requires));
    return known.set(schema, result).get(schema)!;
  };
  return requires;
}

/**
 * Holds pins below the top level, in place. A value there is never rewritten, since `to.accountId` may mean someone
 * else: one that differs refuses the call, and only one that is required and missing, or asked for, is filled in. `exempt` are the
 * paths that are free or already forced. It gives the places that it filled.
 */
export function holdNestedPins(values: JsonObject, tool: ToolDefinition, pins: Pins, exempt: string[][]) {
  const root = rootOf(tool);
  const pinAt = nestedFinder(tool, pinFinder(Object.keys(pins)));
  const filled: { pin: string; path: string[] }[] = [];

  const put = (value: JsonObject, name: string, pin: string, branches: JsonObject[], path: string[]) => {
    const types = propertyOf(branches, name, root).flatMap(({ type }) => type ?? []);
    setOwn(value, name, asDeclared(pins[pin]!, { pin, types }));
    filled.push({ pin, path: [...path, name] });
  };

  const fill = (value: JsonObject, branches: JsonObject[], path: string[], skipped: string[][]) => {
    const pinOf = (name: string) =>
      endsHere(below(skipped, name)) ? undefined : pinAt([...path, name].join('.'), name);
    // A choice's forms are judged by the choice, so only the outermost schemas are asked.
    const inner = new Set(branches.flatMap((one) => branchesOf([...listAt(one.anyOf), ...listAt(one.oneOf)], root)));
    for (const name of namesIn(branches.map(({ required }) => ({ required })))) {
      const pin = Object.hasOwn(value, name) ? undefined : pinOf(name);
      if (!pin || !branches.filter((one) => !inner.has(one)).some(requirer(value, name, root, pinOf))) continue;
      put(value, name, pin, branches, path);
    }
  };

  const visit = (value: unknown, branches: JsonObject[], path: string[], skipped: string[][]): void => {
    if (Array.isArray(value)) {
      const members = membersOf(branches, root);
      for (const member of value) visit(member, members, path, skipped);
    }
    if (!isObject(value)) return;
    for (const name of Object.keys(value)) {
      const [member, at, rest] = [getOwn(value, name), [...path, name], below(skipped, name)];
      if (endsHere(rest)) continue;
      const pin = pinAt(at.join('.'), name);
      if (pin && member === OURS) put(value, name, pin, branches, path);
      else if (pin && !isPinnedValue(member, pins[pin]!)) {
        throw new CallError(
          `${at.join('.')} falls under the pinned parameter "${pin}" and has another value, so nothing was sent. ` +
            `Give "${OURS}" if you mean this conversation's own. Naming another needs the path in an overlay's freePaths.`,
        );
      }
      if (!pin && isContainer(member)) visit(member, propertyOf(branches, name, root), at, rest);
    }
    fill(value, branches, path, skipped);
  };
  visit(values, branchesOf([root], root), [], exempt);
  return filled;
}

/** A schema in which each nested place of a pin takes only the word that stands for its value. */
export function markNestedPins(parameters: JsonObject, tool: ToolDefinition, names: string[], free: string[][]) {
  const pinAt = nestedFinder(tool, pinFinder(names));
  const visit = (schema: JsonObject, path: string, freed: string[][], above: string[] = []): JsonObject => {
    const { $ref, ...own } = schema;
    // A definition is shared, and only this use of it is free.
    if (freed.length > 0 && typeof $ref === 'string' && !above.includes($ref))
      return visit({ ...objectAt(targetOf($ref, parameters)), ...own }, path, freed, [...above, $ref]);
    const isFixed = (name: string) => !endsHere(below(freed, name)) && pinAt(path + name, name) !== undefined;
    return mapSubschemas(schema, (member, keyword, name = '') => {
      if (keyword === '$defs' || keyword === 'definitions') return visit(member, '#', []);
      if (keyword !== 'properties') return visit(member, path, freed, above);
      if (isFixed(name)) return FIXED;
      return endsHere(below(freed, name)) ? member : visit(member, `${path}${name}.`, below(freed, name));
    });
  };
  return visit(parameters, '', free);
}
