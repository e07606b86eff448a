import { type JsonObject, isContainer, isObject, listAt } from '@cadenya/contract/json';
import { branchesOf, membersOf, propertyOf } from './schema-walk';

const takesNull = (branches: JsonObject[]) =>
  branches.every((one) => one.type === undefined && one.enum === undefined && one.const === undefined) ||
  branches.some(
    (one) =>
      one.nullable === true ||
      one.const === null ||
      [one.type].flat().includes('null') ||
      listAt(one.enum).includes(null),
  );

/**
 * Models often send null for what they mean to leave out. So a null stays only where the schema takes it, at any
 * depth. The others are taken out in place, and their paths given.
 */
export function dropStrayNulls(values: JsonObject, root: JsonObject): string[] {
  const dropped = new Set<string>();
  const visit = (value: unknown, branches: JsonObject[], prefix: string): void => {
    if (branches.length === 0) return;
    if (Array.isArray(value)) {
      const members = membersOf(branches, root);
      for (const member of value) visit(member, members, prefix);
    }
    for (const [name, member] of isObject(value) ? Object.entries(value) : []) {
      if (member !== null && !isContainer(member)) continue;
      const own = propertyOf(branches, name, root);
      if (member !== null) visit(member, own, `${prefix}${name}.`);
      else if (!takesNull(own)) {
        delete (value as JsonObject)[name];
        dropped.add(prefix + name);
      }
    }
  };
  visit(values, branchesOf([root], root), '');
  return [...dropped];
}
