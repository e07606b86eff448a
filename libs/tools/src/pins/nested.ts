import { type JsonObject, getOwn, isContainer, isObject, listAt, objectAt, setOwn } from '@cadenya/contract/json';
import { CallError, type Pins, type ToolDefinition } from '../definition';
import { isFileForm } from '../files/file-places';
import { REFERENCE_KEYS, isEncoding, isReference } from '../files/references';
import { mapSubschemas, targetOf } from '../schema';
import { inliner, withRepeatsDefined } from '../schema-edit';
import { Shape, branchesOf, namesIn } from '../schema-walk';
import { rootOf, wireNamesOf } from '../tool-facts';
import type { WorkBudget } from '../work-budget';
import { type PinFinder, below, endsHere, isPinnedValue, pinFinder, pinIn } from './names';
import { asDeclared } from './top-level';

/** What a model gives for a nested value that it may not choose and is not shown. */
export const OURS = '$pinned';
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
function requirer(
  value: JsonObject,
  name: string,
  root: JsonObject,
  isPinned: (name: string) => unknown,
  budget: WorkBudget,
) {
  const couldBe = (schema: unknown) => {
    const certain = [schema, targetOf(objectAt(schema).$ref, root)].flatMap((one) => [one, objectAt(one).allOf].flat());
    budget.spend(certain.length);
    const has = (key: string) => {
      budget.spend(1);
      return Object.hasOwn(value, key);
    };
    return certain.filter(isObject).every(
      ({ type = 'object', required, properties }) =>
        [type].flat().includes('object') &&
        listAt(required).every((key) => has(String(key)) || isPinned(String(key))) &&
        Object.entries(objectAt(properties))
          .filter(([key]) => has(key))
          .every(([key, member]) => {
            const { const: only, enum: choices = only === undefined ? undefined : [only] } = objectAt(member);
            budget.spend(listAt(choices).length / 32);
            return !choices || listAt(choices).includes(value[key]);
          }),
    );
  };
  const known = new Map<unknown, boolean>();
  const requires = (schema: unknown): boolean => {
    if (!isObject(schema) || known.has(schema)) return known.get(schema) ?? false;
    known.set(schema, false);
    budget.spend(1 + listAt(schema.required).length / 32);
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
 * paths that are free or already forced. With `restores`, a reference anywhere is sent as its base64. It gives the places that it filled.
 */
export function holdNestedPins(
  values: JsonObject,
  tool: ToolDefinition,
  pins: Pins,
  exempt: string[][],
  restores: boolean,
) {
  const root = rootOf(tool);
  const pinAt = nestedFinder(tool, pinFinder(Object.keys(pins)));
  const top = Shape.of(root);
  const { budget } = top;
  const filled = new Map<Shape, { pin: string; path: string[] }>();
  const needs = new Map<Shape, { pinned: [name: string, pin: string][]; outermost: JsonObject[] }>();

  const pinOf = (path: string[], name: string) => {
    const dotted = [...path, name].join('.');
    budget.spendOn(dotted);
    return pinAt(dotted, name);
  };

  const put = (value: JsonObject, name: string, pin: string, shape: Shape, path: string[]) => {
    const own = shape.property(name);
    budget.spend(own.branches.length);
    setOwn(value, name, asDeclared(pins[pin]!, { pin, types: own.branches.flatMap(({ type }) => type ?? []) }));
    filled.set(own, { pin, path: [...path, name] });
  };

  const fill = (value: JsonObject, shape: Shape, path: string[], skipped: string[][]) => {
    const heldBy = (name: string) => (endsHere(below(skipped, name)) ? undefined : pinOf(path, name));
    if (!needs.has(shape)) {
      const { branches } = shape;
      const names = namesIn(branches.map(({ required }) => ({ required })));
      budget.spend(names.length);
      // A choice's forms are judged by the choice, so only the outermost schemas are asked.
      const inner = new Set(
        branchesOf(
          branches.flatMap((one) => [...listAt(one.anyOf), ...listAt(one.oneOf)]),
          root,
        ),
      );
      needs.set(shape, {
        pinned: names.filter(heldBy).map((name) => [name, heldBy(name)!]),
        outermost: branches.filter((one) => !inner.has(one)),
      });
    }
    const { pinned, outermost } = needs.get(shape)!;
    budget.spend(pinned.length);
    for (const [name, pin] of pinned) {
      if (!Object.hasOwn(value, name) && outermost.some(requirer(value, name, root, heldBy, budget)))
        put(value, name, pin, shape, path);
    }
  };

  const visit = (value: unknown, shape: Shape, path: string[], skipped: string[][]): void => {
    if (Array.isArray(value)) for (const member of value) visit(member, shape.members(), path, skipped);
    if (!isObject(value)) return;
    const isFile =
      path.length > 0 &&
      isReference(value) &&
      (isFileForm(shape.branches, 'fileId') || (restores && isEncoding(value.encoding)));
    for (const name of Object.keys(value)) {
      const [member, at, rest] = [getOwn(value, name), [...path, name], below(skipped, name)];
      if (endsHere(rest) || isFileForm(shape.branches, name) || (isFile && REFERENCE_KEYS.includes(name))) continue;
      const pin = pinOf(path, name);
      if (pin && member === OURS) put(value, name, pin, shape, path);
      else if (pin && !isPinnedValue(member, pins[pin]!)) {
        throw new CallError(
          'PIN_CONFLICT',
          `${at.join('.')} falls under the pinned parameter "${pin}" and has another value, so nothing was sent. ` +
            `Give "${OURS}" if you mean this conversation's own. Naming another needs the path in an overlay's freePaths.`,
        );
      }
      if (!pin && isContainer(member)) visit(member, shape.property(name), at, rest);
    }
    fill(value, shape, path, skipped);
  };
  visit(values, top, [], exempt);
  return [...filled.values()];
}

/** A schema in which each nested place of a pin takes only the word that stands for its value. */
export function markNestedPins(parameters: JsonObject, tool: ToolDefinition, names: string[], free: string[][]) {
  const pinAt = nestedFinder(tool, pinFinder(names));
  const inlined = inliner();
  const uses = new Map<string, JsonObject | undefined>();

  /** A definition is shared, and only its uses on the way to a free path are free. Undefined while it recurs. */
  const freeCopy = (reference: string, path: string, freed: string[][]) => {
    const key = JSON.stringify([reference, path, freed]);
    if (!uses.has(key)) {
      uses.set(key, undefined);
      uses.set(key, visit(objectAt(targetOf(reference, parameters)), path, freed));
    }
    return uses.get(key);
  };

  const visit = (schema: JsonObject, path: string, freed: string[][]): JsonObject => {
    const isFixed = (name: string) => !endsHere(below(freed, name)) && pinAt(path + name, name) !== undefined;
    const own = mapSubschemas(schema, (member, keyword, name = '') => {
      if (keyword === '$defs' || keyword === 'definitions') return visit(member, '#', []);
      if (keyword !== 'properties') return visit(member, path, freed);
      if (isFixed(name) && !isFileForm([schema], name)) return FIXED;
      return endsHere(below(freed, name)) ? member : visit(member, `${path}${name}.`, below(freed, name));
    });
    const target = freed.length > 0 && typeof own.$ref === 'string' && freeCopy(own.$ref, path, freed);
    return target ? inlined(own, target) : own;
  };
  const marked = visit(parameters, '', free);
  return uses.size > 0 ? withRepeatsDefined(marked) : marked;
}
