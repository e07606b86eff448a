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

const CONTEXT = 2;

/** The lines near a difference, as a patch shows them. A number stands for that many others. */
export function aroundDifferences(lines: Line[]): (Line | number)[] {
  if (lines.length <= 4 * CONTEXT || !lines.some(({ differs }) => differs)) return lines;
  const shown: (Line | number)[] = [];
  for (const [at, line] of lines.entries()) {
    const last = shown.at(-1);
    if (lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(({ differs }) => differs)) shown.push(line);
    else if (typeof last === 'number') shown[shown.length - 1] = last + 1;
    else shown.push(1);
  }
  return shown;
}
