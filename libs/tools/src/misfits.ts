// Why no call of a tool can have some arguments. A schema that leaves any doubt gives no reason.
import { type JsonObject, isObject, listAt, stringifyJson } from '@cadenya/contract/json';
import { typeOf, typesTakenAt } from './convert-types';
import { unlessRefused } from './definition';
import { nearest } from './nearest';
import { Shape, namesIn, openness, withMembers } from './schema-walk';

const IN_WORDS: Record<string, string> = {
  string: 'text',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  object: 'an object',
  array: 'a list',
};

/** To follow a sentence which says that `name` is not among `names`. */
export function nearestAmong(name: string, names: Iterable<string>): string {
  const found = nearest(name, names);
  return found === undefined ? '' : `; the nearest is ${found}`;
}

/** Undefined if the object may hold others too. */
function namesOf(branches: JsonObject[], root: JsonObject): string[] | undefined {
  const declares = branches.some((one) => one.properties ?? one.additionalProperties === false);
  return declares && !openness(root)(branches) ? namesIn(branches) : undefined;
}

/** The values that a place is limited to, if it is. */
function choicesAt({ branches }: Shape): unknown[] | undefined {
  const lists = branches
    .filter((one) => one.type !== 'null' && (one.type ?? one.enum ?? one.const) !== undefined)
    .map((one) => (one.const === undefined ? listAt(one.enum) : [one.const]));
  return lists.every((list) => list.length > 0) ? lists.flat() : undefined;
}

const noArgument = (path: string[], name: string) => `has no argument ${[...path, name].join('.')}`;

function misfitIn(value: unknown, shape: Shape, root: JsonObject, path: string[]): string | undefined {
  const [types, place] = [typesTakenAt(shape), path.join('.')];
  if (types.size > 0 && value !== null && !types.has(typeOf(value))) {
    const taken = [...types].flatMap((type) => IN_WORDS[String(type)] ?? []).join(' or ');
    return `takes ${taken} as ${place}, not ${IN_WORDS[typeOf(value)]}`;
  }
  if (Array.isArray(value)) return value.map((item) => misfitIn(item, shape.members(), root, path)).find(Boolean);
  if (!isObject(value)) {
    const choices = types.size > 0 && typeof value === 'string' ? choicesAt(shape) : undefined;
    if (!choices || choices.includes(value)) return undefined;
    return `never has ${stringifyJson(value)} as ${place}${nearestAmong(String(value), choices.map(String))}`;
  }
  const names = namesOf(shape.branches, root);
  for (const [name, member] of Object.entries(value)) {
    const isUnknown = names?.includes(name) === false;
    const own = shape.property(name);
    const misfit = isUnknown ? noArgument(path, name) : misfitIn(member, own, root, [...path, name]);
    if (!misfit) continue;
    const inner = isObject(member) && !namesOf(own.branches, root) ? Object.keys(member) : [];
    const misplaced = inner.find((one) => names?.includes(one));
    if (misplaced) return `${misfit}; write ${misplaced} by itself, and not inside ${name}`;
    if (!isUnknown) return misfit;
    const holder = names.find((one) => namesIn(shape.property(one).branches).includes(name));
    return misfit + (holder ? `; write it inside ${holder}` : nearestAmong(name, names));
  }
  return undefined;
}

function pathMisfitIn(path: string[], root: JsonObject): string | undefined {
  let shape = Shape.of(root);
  for (const [at, name] of path.entries()) {
    const holders = withMembers(shape.branches, root);
    const [names, types] = [namesOf(holders, root), typesTakenAt(shape)];
    const isPlain = types.size > 0 && !types.has('object') && !types.has('array');
    if (isPlain || names?.includes(name) === false)
      return noArgument(path.slice(0, at), name) + nearestAmong(name, names ?? []);
    shape = (types.has('array') && !types.has('object') ? shape.members() : shape).property(name);
  }
  return undefined;
}

function withinBudget(find: () => string | undefined): string | undefined {
  try {
    return find();
  } catch (error) {
    return unlessRefused(error);
  }
}

/** Why no call has at least these arguments, in words that follow the tool's name. */
export const misfitOf = (part: JsonObject, root: JsonObject) =>
  withinBudget(() => misfitIn(part, Shape.of(root), root, []));

/** The same for an argument at a path, which goes through lists. */
export const pathMisfitOf = (path: string[], root: JsonObject) => withinBudget(() => pathMisfitIn(path, root));
