import type { z } from 'zod';
import { type FieldViolation, validationFailed } from './api-error';

export const snakeCase = (name: string) =>
  name.replaceAll(/(?<=[a-z0-9])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const fieldOf = (path: PropertyKey[]) =>
  path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index ? '.' : ''}${snakeCase(String(part))}`))
    .join('');

function violationsOf(issue: z.core.$ZodIssue, under: string[]): FieldViolation[] {
  const path = [...under, ...issue.path];
  if (issue.code !== 'unrecognized_keys') return [{ field: fieldOf(path), description: issue.message }];
  return issue.keys.map((key) => ({
    field: fieldOf([...path, key]),
    description: 'is not a field that can be set here',
  }));
}

const TYPES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function sizeRule(origin: string, bound: string, size: number | bigint): string | undefined {
  const plural = size === 1 ? '' : 's';
  if (origin === 'string') return `must have ${bound} ${size} character${plural}`;
  if (origin === 'array') return `must have ${bound} ${size} item${plural}`;
  return origin === 'number' || origin === 'int' ? `must be ${bound} ${size}` : undefined;
}

/** The commonest faults in plain words, since a form shows them to people. */
function error(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'too_big') return sizeRule(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
  if (issue.code === 'too_small')
    return sizeRule(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is required' : TYPES[issue.expected] && `must be ${TYPES[issue.expected]}`;
}

/** Validates a caller's input. `under` is its path within the request. */
export function parseInput<T extends z.ZodType>(schema: T, input: unknown, ...under: string[]): z.output<T> {
  const parsed = schema.safeParse(input, { error });
  if (parsed.success) return parsed.data;
  throw validationFailed(parsed.error.issues.flatMap((issue) => violationsOf(issue, under)).slice(0, 50));
}
