import { type JsonObject, getOwn, isObject, setOwn } from '@cadenya/contract/json';
import { CallError } from './definition';
import { foldName } from './pins/names';
import { typesAt } from './schema';
import { branchesOf, isOpen, membersOf, propertyOf } from './schema-walk';

/** APIs name parameters such as `filter.owner`, which no nested path would reach. */
export const splitPath = (dotted: string, root: JsonObject) => (typesAt(root, [dotted]) ? [dotted] : dotted.split('.'));

/** Whether arguments can hold a path: it is declared, or leads into an open object. */
export function canHold(root: JsonObject, dotted: string): boolean {
  const path = splitPath(dotted, root);
  let branches = branchesOf([root], root);
  for (const name of path) {
    if (isOpen(branches)) return true;
    const found = new Set(propertyOf(branches, name, root));
    for (const schema of found) for (const member of membersOf([schema], root)) found.add(member);
    branches = [...found];
  }
  return typesAt(root, path) !== undefined;
}

/** Many servers match names loosely, so an undeclared twin of a guarded name goes. */
function dropTwins(holder: JsonObject, path: string[], root: JsonObject): void {
  const [name, folded] = [path.at(-1)!, foldName(path.at(-1)!)];
  for (const twin of Object.keys(holder).filter((key) => key !== name && foldName(key) === folded))
    if (!typesAt(root, [...path.slice(0, -1), twin])) delete holder[twin];
}

/**
 * The objects that hold the last name of a path: one for each member of the arrays on the way. With `make`, objects
 * that are missing are added, since leaving one out must not be a way to drop what is set in it.
 */
export function holdersOf(values: JsonObject, path: string[], root: JsonObject, make: boolean): JsonObject[] {
  const isList = (length: number) => typesAt(root, path.slice(0, length))?.includes('array');
  const lastList = make ? path.findLastIndex((_, at) => at < path.length - 1 && isList(at + 1)) : 0;
  let holders = [values];
  for (const [at, name] of path.entries()) {
    for (const holder of holders) dropTwins(holder, path.slice(0, at + 1), root);
    if (at === path.length - 1) break;
    holders = holders.flatMap((holder) => {
      const next = getOwn(holder, name) ?? (make && at > lastList ? {} : undefined);
      if (next === undefined) return [];
      setOwn(holder, name, next);
      const members: unknown[] = [next].flat(Infinity);
      if (make && !members.every(isObject)) throw new CallError(`The argument ${name} must hold only objects.`);
      return members.filter(isObject);
    });
  }
  return holders;
}
