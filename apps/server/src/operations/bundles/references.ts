import { type BundleKind, externalIdIn, parentKindOf } from '@cadenya/contract';
import { type JsonObject, isObject, listAt } from '@cadenya/contract/json';
import { KINDS, type Named } from './kinds';

export interface Reference {
  target: BundleKind | 'models';
  value: string;
  /** Where it is, such as `spec.assignments[0].toolSetId`. */
  field: string;
  /** The object that has it, and its key there. */
  holder: JsonObject;
  key: string;
}

function placesOf(holder: unknown, [key, ...rest]: string[], above: string): Omit<Reference, 'target'>[] {
  if (Array.isArray(holder)) return holder.flatMap((item, at) => placesOf(item, [key!, ...rest], `${above}[${at}]`));
  if (!isObject(holder)) return [];
  const [value, field] = [holder[key!], `${above}.${key}`];
  if (rest.length > 0) return placesOf(value, rest, field);
  return typeof value === 'string' && value ? [{ value, field, holder, key: key! }] : [];
}

export const referencesIn = (kind: BundleKind, spec: JsonObject): Reference[] =>
  Object.entries(KINDS[kind].references ?? {}).flatMap(([path, target]) =>
    placesOf(spec, path.split('.'), 'spec').map((place) => ({ ...place, target })),
  );

/** Nothing for what only the resource's own service can look up: a model, an id, or a child without its parent. */
export function namedBy({ target, value }: Reference): Named | undefined {
  if (target === 'models' || /^[a-z]+_[0-9A-Z]{26}$/.test(value)) return undefined;
  const names = externalIdIn(value).split('/');
  return names.length === (parentKindOf(target) ? 2 : 1) ? { kind: target, names } : undefined;
}

export const referenceTo = ({ names }: Named) => `external_id:${names.join('/')}`;

/** The lists of a spec that hold some of these references, without them. */
export function listsWithout(spec: JsonObject, gone: Reference[]): JsonObject {
  const isGone = (item: unknown) => gone.some(({ holder }) => holder === item);
  const lists = Object.entries(spec).filter(([, list]) => listAt(list).some(isGone));
  return Object.fromEntries(lists.map(([name, list]) => [name, listAt(list).filter((item) => !isGone(item))]));
}
