import type { BundleResource, FieldChange } from '@cadenya/contract';
import { type JsonObject, getOwn, isObject, objectAt } from '@cadenya/contract/json';
import { sameJson } from '../../catalog/tool-sets/same-json';

const isEmpty = (value: unknown) => isObject(value) && Object.keys(value).length === 0;

/** Goes into objects, and takes a list as one value. `stated` is what the bundle has in the same place. */
function differences(before: unknown, after: unknown, stated: unknown, path: string[]): FieldChange[] {
  if (sameJson(before, after)) return [];
  const sides = [before, after].filter((side) => side !== undefined);
  if (!sides.every(isObject) || sides.every(isEmpty)) {
    const isReset = (stated === undefined && before !== undefined) || undefined;
    return [{ field: path.join('.'), before, after, isReset }];
  }
  const at = (value: unknown, key: string) => getOwn(objectAt(value), key);
  return [...new Set(sides.flatMap((side: JsonObject) => Object.keys(side)))].flatMap((key) =>
    differences(at(before, key), at(after, key), at(stated, key), [...path, key]),
  );
}

export const changesBetween = (before: BundleResource, after: BundleResource, stated: BundleResource) =>
  (['metadata', 'spec'] as const).flatMap((part) => differences(before[part], after[part], stated[part], [part]));

/** Of the secrets that both sides have. One that comes or goes shows in the spec. */
export const secretChanges = (before: Map<string, string>, after: Map<string, string>): FieldChange[] =>
  [...after].flatMap(([field, value]) => ((before.get(field) ?? value) === value ? [] : { field, isSecret: true }));
