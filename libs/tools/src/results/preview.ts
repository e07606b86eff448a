import { isContainer, isExactNumber, isObject, stringifyJson, tryParseJson } from '@cadenya/contract/json';
import { propertyName } from '../code/signatures';

/** The longest result that a model is given whole. */
export const INLINE_CHARACTERS = 24_000;
const SHAPE_CHARACTERS = 2000;
const SAMPLE_CHARACTERS = 4000;
const ITEMS_SAMPLED = 50;
const KEYS_SHOWN = 40;

/** The type that covers all of `values`, in TypeScript's notation, with the length of an array that is alone. */
function shapeOf(values: unknown[], depth: number): string {
  const arrays = values.filter((value): value is unknown[] => Array.isArray(value));
  const objects = values.filter(isObject);
  const scalars = values.filter((value) => !isContainer(value));
  const kinds = scalars.map((value) => (value === null ? 'null' : isExactNumber(value) ? 'number' : typeof value));
  const parts: string[] = [...new Set(kinds)];
  if (arrays.length > 0) {
    const items = arrays.flatMap((array) => array.slice(0, ITEMS_SAMPLED)).slice(0, ITEMS_SAMPLED);
    const inner = items.length > 0 && depth > 0 ? `<${shapeOf(items, depth - 1)}>` : '';
    parts.push(`Array${values.length === 1 ? `(${arrays[0]!.length})` : ''}${inner}`);
  }
  if (objects.length > 0 && depth === 0) parts.push('object');
  else if (objects.length > 0) {
    const keys = [...new Set(objects.flatMap(Object.keys))];
    const members = keys.slice(0, KEYS_SHOWN).map((key) => {
      const found = objects.filter((object) => Object.hasOwn(object, key)).map((object) => object[key]);
      return `${propertyName(key.slice(0, 80))}${found.length < objects.length ? '?' : ''}: ${shapeOf(found, depth - 1)}`;
    });
    if (keys.length > KEYS_SHOWN) members.push(`… ${keys.length - KEYS_SHOWN} more keys`);
    parts.push(`{${members.join(', ')}}`);
  }
  return parts.join(' | ');
}

/** The value with its long arrays and strings cut short, each cut marked. */
function sampleOf(value: unknown, size: number, depth: number): unknown {
  if (typeof value === 'string') return value.length > size * 60 ? `${value.slice(0, size * 60)}…` : value;
  if (!isContainer(value)) return value;
  if (depth === 0) return '…';
  const within = (member: unknown) => sampleOf(member, size, depth - 1);
  if (Array.isArray(value)) {
    return [...value.slice(0, size).map(within), ...(value.length > size ? [`… ${value.length - size} more`] : [])];
  }
  const entries = Object.entries(value);
  const kept = entries.slice(0, KEYS_SHOWN).map(([key, member]) => [key, within(member)]);
  return Object.fromEntries(
    entries.length > KEYS_SHOWN ? [...kept, ['…', `${entries.length - KEYS_SHOWN} more`]] : kept,
  );
}

/** The first rendering that fits, else the start of the last. */
function fitting<T>(options: T[], limit: number, render: (option: T) => string): string {
  let text = '';
  for (const option of options) if ((text = render(option)).length <= limit) return text;
  return `${text.slice(0, limit)}…`;
}

/** A bounded view of a large result: for JSON its shape and a sample, for other text its two ends. */
export function previewOf(text: string): string {
  const value = tryParseJson(text);
  if (!isContainer(value)) {
    return `It starts:\n${text.slice(0, SAMPLE_CHARACTERS)}\nIt ends:\n${text.slice(-SHAPE_CHARACTERS / 2)}`.toWellFormed();
  }
  const shape = fitting([6, 4, 3, 2, 1], SHAPE_CHARACTERS, (depth) => shapeOf([value], depth));
  const sizes = [[3, 6], [2, 5], [1, 4], [1, 3], [1, 2], [1, 1]] as const; // prettier-ignore
  const sample = fitting([...sizes], SAMPLE_CHARACTERS, ([size, depth]) => stringifyJson(sampleOf(value, size, depth)));
  return `Shape: ${shape}\nSample: ${sample}`.toWellFormed();
}

const isLowSurrogate = (text: string, at: number) => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** A stretch of a text, saying where the next one starts. No character is split or lost between two stretches. */
export function rangeOf(text: string, offset = 0, length = INLINE_CHARACTERS): string {
  if (offset > 0 && offset >= text.length) return `[Nothing here: there are only ${text.length} characters.]`;
  const start = isLowSurrogate(text, offset) ? offset - 1 : offset;
  let end = Math.min(text.length, offset + Math.min(length, INLINE_CHARACTERS));
  if (isLowSurrogate(text, end)) end++;
  if (start === 0 && end === text.length) return text;
  const next = end < text.length ? ` Read on with offset ${end}.` : '';
  return `${text.slice(start, end)}\n[Characters ${start} to ${end} of ${text.length}.${next}]`;
}
