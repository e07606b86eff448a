// Where a spec has secrets. Reads show only their names and masks.
import { type JsonObject, getOwn, isObject, listAt, objectAt } from '@cadenya/contract/json';
import { HEADER_FIELDS, MASK } from '../../catalog/tool-sets/adapter';
import { isLiteralCredential } from '../../catalog/tool-sets/literal-headers';

/** The fields of a set's adapter or of a tool's config, which may have headers. */
function armOf(spec: JsonObject): JsonObject {
  const union = objectAt(spec.adapter ?? spec.config);
  return typeof union.type === 'string' ? objectAt(getOwn(union, union.type)) : {};
}

const headersIn = (spec: JsonObject, field: string) => Object.entries(objectAt(armOf(spec)[field]));

export const hasMasks = (spec: JsonObject) =>
  HEADER_FIELDS.some((field) => headersIn(spec, field).some(([, value]) => value === MASK));

export const givesSecretValues = (spec: JsonObject) =>
  listAt(spec.secrets).some((secret) => objectAt(secret).value) ||
  HEADER_FIELDS.some((field) =>
    headersIn(spec, field).some(
      ([name, value]) => typeof value === 'string' && value !== MASK && isLiteralCredential(name, value),
    ),
  );

/** Gives a spec the stored secrets of each list or map that it leaves out, in place. */
export function keepSecrets(spec: JsonObject, stored: JsonObject): void {
  if (stored.secrets) spec.secrets ??= stored.secrets;
  for (const field of HEADER_FIELDS) {
    const masked = headersIn(stored, field).filter(([, value]) => value === MASK);
    if (masked.length > 0 && !isObject(armOf(spec)[field])) armOf(spec)[field] = Object.fromEntries(masked);
  }
}
