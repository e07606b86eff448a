import { unescape } from 'node:querystring';
import { type JsonObject, cleanText, getOwn, objectAt, pointerKey } from '@cadenya/contract/json';
import { DocumentError } from './operation';

const CHAIN_LIMIT = 32;

/** A scalar as text, since YAML reads an unquoted `404` or `true` as another type. */
export function textAt(value: unknown): string {
  if (typeof value !== 'string') return typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
  return value.isWellFormed() && !value.includes('\0') ? value : cleanText(value);
}

/** The node that a fragment such as `#/a/b` names, if there is one. */
export function pointedAt(root: unknown, fragment: string): unknown {
  if (!/^(#(\/|$)|$)/.test(fragment)) return undefined;
  let node = root;
  for (const token of fragment.replace(/^#\/$/, '').split('/').slice(1)) {
    const key = /[%~]/.test(token) ? pointerKey(unescape(token)) : token;
    node = typeof node === 'object' && node !== null ? getOwn(node as JsonObject, key) : undefined;
  }
  return node;
}

/** Follows the `$ref`s of one document. */
export class References {
  private readonly targets = new Map<string, unknown>();

  constructor(
    readonly document: JsonObject,
    /** Why references to other files could not be followed. */
    private readonly unresolved?: ReadonlyMap<string, string>,
  ) {}

  target(reference: string): unknown {
    let node = this.targets.get(reference);
    if (node !== undefined) return node;
    if (!reference.startsWith('#')) {
      const reason = this.unresolved?.get(reference) ?? 'give the document by its URL, or bundle it into one file';
      throw new DocumentError(`$ref "${reference}" is in another file, which was not read: ${reason}`);
    }
    node = pointedAt(this.document, reference);
    if (node === undefined) throw new DocumentError(`$ref "${reference}" points at nothing`);
    this.targets.set(reference, node);
    return node;
  }

  /** The object that a node stands for. Fields beside a `$ref` win over the target's. */
  follow(start: unknown): JsonObject {
    let node = objectAt(start);
    for (let hops = 0; typeof node.$ref === 'string'; hops++) {
      if (hops === CHAIN_LIMIT) throw new DocumentError(`$ref "${node.$ref}" leads back to itself`);
      const target = objectAt(this.target(node.$ref));
      if (Object.keys(node).length === 1) node = target;
      else {
        const { $ref: _, ...beside } = node;
        node = { ...target, ...beside };
      }
    }
    return node;
  }

  /** As `follow`, for what a tool can do without: a broken reference gives an empty object. */
  followIfSound(start: unknown): JsonObject {
    try {
      return this.follow(start);
    } catch (error) {
      if (error instanceof DocumentError) return {};
      throw error;
    }
  }
}
