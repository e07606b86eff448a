import { type JsonObject, isContainer, isObject, listAt, objectAt, stringifyJson } from '@cadenya/contract/json';
import { References } from './references';

/** Past either limit, only what is required is filled in. */
const OPTIONAL_VALUES = 40;
const OPTIONAL_DEPTH = 2;
const VALUE_LIMIT = 200;
const DEPTH_LIMIT = 8;
const EXAMPLE_CHARACTERS = 100;

const BY_FORMAT: Record<string, string> = {
  'date-time': '2000-01-01T00:00:00Z',
  date: '2000-01-01',
  time: '00:00:00Z',
  email: 'mock@example.com',
  uri: 'https://example.com/',
  url: 'https://example.com/',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  uuid: '00000000-0000-4000-8000-000000000000',
  byte: '',
};

const numberAt = (value: unknown) => (typeof value === 'number' ? value : undefined);

function scalarOf(node: JsonObject, type: unknown): unknown {
  if (type === 'boolean') return false;
  if (type === 'null') return null;
  if (type === 'integer' || type === 'number') {
    const least = numberAt(node.minimum) ?? numberAt(node.exclusiveMinimum);
    const above =
      least === undefined ? 1 : Math.max(1, Math.floor(least) + Number(least !== node.minimum || least % 1 !== 0));
    return Math.min(above, numberAt(node.maximum) ?? above);
  }
  const format = String(node.format);
  if (Object.hasOwn(BY_FORMAT, format)) return BY_FORMAT[format];
  return 'mock'
    .padEnd(Math.min(numberAt(node.minLength) ?? 0, EXAMPLE_CHARACTERS), '-')
    .slice(0, numberAt(node.maxLength));
}

/** A plain value that the schema itself gives. */
function statedIn({ const: fixed, enum: choices, example, examples, default: usual }: JsonObject): unknown {
  const isUsable = (value: unknown) =>
    value !== undefined && value !== null && !isContainer(value) && stringifyJson(value).length <= EXAMPLE_CHARACTERS;
  return [fixed, ...listAt(choices).slice(0, 2), example, listAt(examples)[0], usual].find(isUsable);
}

/** A small value that fits a schema, as JSON, for a mock of an answer. Undefined if the schema says nothing. */
export function sampleOf(schema: unknown, references = new References(objectAt(schema))): string | undefined {
  let values = 0;

  function objectOf(node: JsonObject, depth: number, required: unknown[]): JsonObject {
    const members: [string, unknown][] = [];
    const properties = objectAt(node.properties);
    for (const name in properties) {
      const isWanted = required.includes(name) || (depth < OPTIONAL_DEPTH && values < OPTIONAL_VALUES);
      if (!isWanted || objectAt(properties[name]).writeOnly === true) continue;
      const value = walk(properties[name], depth + 1);
      if (value !== undefined || required.includes(name)) members.push([name, value ?? null]);
    }
    return Object.fromEntries(members);
  }

  function walk(source: unknown, depth: number, inherited: unknown[] = []): unknown {
    if (++values > VALUE_LIMIT || depth > DEPTH_LIMIT) return undefined;
    const node = references.followIfSound(source);
    const type = [node.type].flat().find((one) => one !== 'null') ?? node.type;
    const required = [...inherited, ...listAt(node.required)];
    const parts = [...listAt(node.allOf), ...listAt(node.oneOf ?? node.anyOf).slice(0, 1)];
    const made = parts.map((part) => walk(part, depth, required));
    if (type === 'object' || node.properties || made.some(isObject))
      return Object.fromEntries([...made.filter(isObject), objectOf(node, depth, required)].flatMap(Object.entries));
    if (type === 'array' || node.items) {
      const item = depth <= OPTIONAL_DEPTH || node.minItems ? walk(node.items, depth) : undefined;
      return item === undefined ? [] : [item];
    }
    const stated = statedIn(node);
    const fits = type === undefined || typeof stated === (type === 'integer' ? 'number' : type);
    return (fits ? stated : undefined) ?? made.find((one) => one !== undefined) ?? (type && scalarOf(node, type));
  }

  const sample = walk(schema, 0);
  return sample === undefined ? undefined : stringifyJson(sample);
}
