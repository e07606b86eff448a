import { createHash } from 'node:crypto';
import { isObject } from '@cadenya/contract/json';
import type { PreparedCall } from './prepare';
import { renderTemplate } from './template';

/** What a person is asked to approve. */
export function describeCall({ request }: PreparedCall): { method: string; url: string } {
  const base = renderTemplate([...request.origin, ...request.basePath], (name) => `{{ secrets.${name} }}`);
  return { method: request.method, url: base + request.target };
}

/** For `JSON.stringify`, so that equal values give equal text. */
export const sortedKeys = (_: string, value: unknown) =>
  typeof value === 'bigint'
    ? String(value)
    : isObject(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value;

/** Equal for two calls exactly when they would send the same bytes, secrets aside. */
export function requestHashOf({ request: { body, ...rest } }: PreparedCall): string {
  return createHash('sha256')
    .update(JSON.stringify(rest))
    .update(body ?? '')
    .digest('base64url');
}

/** Equal for two calls that ask for the same thing, in whatever order their arguments were written. */
export function fingerprintOf(call: PreparedCall): string {
  const { method, origin, basePath, target } = call.request;
  const name = call.binding.type === 'mcp' ? call.binding.name : target.split('?')[0];
  const identity = [method, origin, basePath, name, call.arguments];
  return createHash('sha256').update(JSON.stringify(identity, sortedKeys)).digest('base64url');
}
