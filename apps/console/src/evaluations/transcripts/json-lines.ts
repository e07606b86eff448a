import { inOrder } from '../../ui/format';
import { isLongNumber } from '../long-numbers';

const isTree = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !isLongNumber(value);

/** JSON that is the same whatever the order of keys. */
export const canonical = (value: unknown) =>
  JSON.stringify(value, (_, part: unknown) =>
    isTree(part) && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

export interface Line {
  text: string;
  differs: boolean;
}

/** A value as indented JSON. A line differs where `other` has something else in its place, or nothing. */
export function jsonLines(value: unknown, other: unknown, indent = '', name = '', comma = ''): Line[] {
  const entries = isTree(value) ? Object.entries(value) : [];
  const line = (text: string, differs: boolean) => ({ text: indent + inOrder(text), differs });
  if (entries.length === 0) return [line(name + JSON.stringify(value) + comma, canonical(value) !== canonical(other))];

  const isList = Array.isArray(value);
  const peer = isTree(other) && Array.isArray(other) === isList ? other : undefined;
  return [
    line(name + (isList ? '[' : '{'), !peer),
    ...entries.flatMap(([key, part], at) =>
      jsonLines(
        part,
        peer && Object.hasOwn(peer, key) ? peer[key] : undefined,
        `${indent}  `,
        isList ? '' : `${JSON.stringify(key)}: `,
        at < entries.length - 1 ? ',' : '',
      ),
    ),
    line((isList ? ']' : '}') + comma, !peer),
  ];
}
