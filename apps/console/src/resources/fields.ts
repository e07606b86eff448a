import type { Cadenya } from '@cadenya/sdk';
import type { ComponentType } from 'react';
import { json, wordsOf } from '../ui/format';

/** One that `isRetired` cannot be chosen anew, and is listed only where it is stored. */
export type Option = { value: string; label: string; isRetired?: boolean };

/** What a form holds for a field: text, the ticks of a `flag` or of `choices`, or whatever its own `Input` keeps. */
export type Entry = string | boolean | object;
export type Entries = Record<string, Entry>;

/** The rows of a `pairs` field, which may be unfinished. */
export type Pairs = [name: string, value: string][];

export interface InputProps<E = Entry> {
  field: Field;
  entry: E;
  onChange: (entry: E) => void;
}

export interface Field {
  /** Where the value lives in a request, and in the resource: `spec.constraints.maxToolCalls`. */
  path: string;
  label: string;
  type?: 'text' | 'secret' | 'long' | 'number' | 'flag' | 'lines' | 'json' | 'choice' | 'choices' | 'pairs';
  /** A control of its own, in place of a `type`. Its entry is `initial`, or `''`, while nothing is stored. */
  // oxlint-disable-next-line typescript/no-explicit-any -- each control has its own kind of entry
  Input?: ComponentType<InputProps<any>>;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  initial?: Entry;
  options?: Option[] | ((api: Cadenya) => Promise<Option[]>);
  /** The heading that it is folded under, below the form's other fields. */
  section?: string;
  only?: 'create' | 'update';
  when?: (entries: Entries) => boolean;
  /** Constants that go with a value, such as the tag of its union. */
  implies?: Record<string, string | boolean>;
  /** For a value that the form holds in another shape than the API. `write` is told what is stored, to keep what is not shown. */
  read?: (stored: never) => Entry;
  write?: (entry: never, stored: never) => unknown;
}

export const NAME: Field = { path: 'metadata.name', label: 'Name', required: true };
export const DESCRIPTION: Field = { path: 'spec.description', label: 'Description' };

export const folded = (section: string, fields: Field[]) => fields.map((field): Field => ({ ...field, section }));

export const constants = (...values: string[]): Option[] => values.map((value) => ({ value, label: wordsOf(value) }));

export const named = (items: { metadata: { id: string; name: string } }[]): Option[] =>
  optionsOf(items.map(({ metadata }) => metadata));

export const optionsOf = (items: { id: string; name: string }[]): Option[] =>
  items.map(({ id, name }) => ({ value: id, label: name }));

type Tree = Record<string, unknown>;

export const valueAt = (source: unknown, path: string) =>
  path.split('.').reduce((value, name) => (value as Tree | undefined)?.[name], source);

function put(target: Tree, path: string, value: unknown): void {
  const names = path.split('.');
  const last = names.pop()!;
  names.reduce((holder, name) => (holder[name] ??= {}) as Tree, target)[last] = value;
}

const BLANK: Partial<Record<string, Entry>> = { choices: [], pairs: [], flag: false };

export function entryOf({ path, type = 'text', Input, initial, read }: Field, item?: unknown): Entry {
  const stored = type === 'secret' ? undefined : valueAt(item, path);
  if (stored === undefined) return (item && !Input ? undefined : initial) ?? BLANK[type] ?? '';
  if (read) return read(stored as never);
  if (type === 'json') return json(stored);
  if (type === 'pairs') return Object.entries(stored as object);
  if (type === 'lines') return (stored as string[]).join('\n');
  return typeof stored === 'number' ? String(stored) : (stored as Entry);
}

function valueOf({ path, type, label, write }: Field, entry: Entry, item: unknown): unknown {
  if (write) return write(entry as never, valueAt(item, path) as never);
  if (entry === '') return undefined;
  if (type === 'pairs') return objectOf(label, entry as Pairs);
  if (typeof entry !== 'string') return entry;
  if (type === 'number') return Number(entry);
  if (type === 'lines') return entry.split('\n').flatMap((line) => line.trim() || []);
  return type === 'json' ? parsed(label, entry) : entry;
}

/** Blank rows are left out. Any other row that would be lost is refused. */
export function objectOf(label: string, pairs: Pairs): Record<string, string> {
  const rows = pairs.map(([name, value]) => [name.trim(), value] as const).filter(([name, value]) => name || value);
  for (const [index, [name]] of rows.entries()) {
    if (!name) throw new Error(`${label}: a value has no name. Name it, or remove its row.`);
    if (rows.findIndex(([other]) => other === name) < index) throw new Error(`${label}: “${name}” is there twice.`);
  }
  return Object.fromEntries(rows);
}

export function parsed(label: string, text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`${label} is not valid JSON: ${(error as Error).message}`, { cause: error });
  }
}

/** A JSON object, none of whose numbers was rounded in reading it. */
export function exactObject(label: string, text: string, parse?: (text: string) => unknown): Tree {
  const object = parsed(label, text, parse);
  if (typeof object !== 'object' || !object || Array.isArray(object))
    throw new Error(`${label} must be a JSON object, such as {"id": "7"}.`);
  JSON.stringify(object, (name, value: unknown) => {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      throw new Error(`${label}: "${name}" is so long a number that it would be rounded. Put it in quotes.`);
    return value;
  });
  return object as Tree;
}

export function bodyOf(fields: Field[], entries: Entries, item?: unknown): Tree {
  const body: Tree = {};
  for (const field of fields) {
    const value = valueOf(field, entries[field.path]!, item);
    if (value === undefined) continue;
    for (const [path, constant] of Object.entries(field.implies ?? {})) put(body, path, constant);
    put(body, field.path, value);
  }
  return body;
}

export const changedIn = (fields: Field[], entries: Entries, item: unknown) =>
  fields.filter((field) => json(entries[field.path]) !== json(entryOf(field, item)));

/** Names only what was changed, so that it undoes nobody else's change to another field. Undefined if nothing was. */
export function patchOf(fields: Field[], entries: Entries, item: unknown): Tree | undefined {
  const changed = changedIn(fields, entries, item);
  if (changed.length === 0) return undefined;
  return { ...bodyOf(changed, entries, item), updateMask: changed.map(({ path }) => path).join(',') };
}
