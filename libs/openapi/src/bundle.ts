import { type JsonObject, getOwn, isObject, setOwn, objectAt } from '@cadenya/contract/json';
import { withHash } from './names';
import { DocumentError, type ReferencedFiles } from './operation';
import { checkShape, parseData } from './parse-data';
import { isSwagger } from './parse-document';
import { pointedAt } from './references';

/** Keywords whose keys are the author's own names, which may look like any keyword. */
const NAMED = new Set(['properties', 'schemas', 'definitions', '$defs', 'parameters', 'headers', 'responses']);
const LEADS_TO_SCHEMAS = new Set(['schema', 'itemSchema', 'schemas', 'definitions']);
const UNUSED = new Set(['example', 'examples', 'callbacks', 'webhooks', 'links']);
const isUnused = (key: string) =>
  key.startsWith('x-') ? key !== 'x-gram' && key !== 'x-speakeasy-mcp' : UNUSED.has(key);

const fileOf = (url: URL) => url.href.split('#')[0]!;

interface Position {
  /** The file that relative references start from. */
  base: URL;
  inSchema: boolean;
  /** The keys here are names, not keywords. */
  named?: boolean;
}

/**
 * Joins a document and the files that it refers to into one. Schemas move in among the document's own, so that
 * recursion survives; anything else is written in place of its reference.
 */
class Bundler {
  readonly wanted = new Set<string>();
  readonly unresolved = new Map<string, string>();
  private readonly parsed = new Map<string, unknown>();
  private readonly inlined = new Map<string, unknown>();
  private readonly schemaNames = new Map<string, string>();
  private readonly takenNames: Set<string>;
  private readonly pendingSchemas: { name: string; node: unknown; base: URL }[] = [];
  private readonly swagger: boolean;

  constructor(
    private readonly root: JsonObject,
    private readonly source: URL,
    private readonly files: ReferencedFiles,
  ) {
    this.swagger = isSwagger(root);
    this.takenNames = new Set(Object.keys(this.schemasOf(root)));
  }

  bundle(): JsonObject {
    const document = this.walk(this.root, { base: this.source, inSchema: false }) as JsonObject;
    if (document === this.root) return document;
    const schemas = { ...this.schemasOf(document) };
    for (const { name, node, base } of this.pendingSchemas) {
      setOwn(schemas, name, this.walk(node, { base, inSchema: true }));
    }
    const components = { ...objectAt(document.components), schemas };
    const whole = { ...document, ...(this.swagger ? { definitions: schemas } : { components }) };
    checkShape(whole, 'The document, with the files it refers to,', true);
    return whole;
  }

  private schemasOf(document: JsonObject): JsonObject {
    return objectAt(this.swagger ? document.definitions : objectAt(document.components).schemas);
  }

  /** Copies only what changes, so a document in one file comes back as it is. */
  private walk(node: unknown, at: Position): unknown {
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) {
      const walked = node.map((member) => this.walk(member, at.named ? { ...at, named: false } : at));
      return walked.every((member, index) => member === node[index]) ? node : walked;
    }
    const owner = node as JsonObject;
    let result = owner;
    for (const key in owner) {
      const child = owner[key];
      if (typeof child !== 'object' || (!at.named && isUnused(key))) continue;
      const walked = this.walk(child, {
        base: at.base,
        inSchema: at.inSchema || (!at.named && LEADS_TO_SCHEMAS.has(key)),
        named: !at.named && NAMED.has(key),
      });
      if (walked === child) continue;
      if (result === owner) result = { ...owner };
      setOwn(result, key, walked);
    }
    if (at.inSchema && !at.named && result.discriminator) result = this.withMapping(result, at);
    const reference = result.$ref;
    if (typeof reference !== 'string' || (at.base === this.source && reference.startsWith('#'))) return result;
    const url = URL.parse(reference, at.base.href);
    if (!url) return result;
    try {
      return this.resolve(result, url, at);
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      // The query may hold a token, and the reason is shown.
      const shown = url.href.replace(/\?[^#]*/, '');
      this.unresolved.set(shown, error.message);
      return { ...result, $ref: shown };
    }
  }

  /** A discriminator's mapping holds references too, which have to keep matching those of the alternatives. */
  private withMapping(schema: JsonObject, at: Position): JsonObject {
    const discriminator = objectAt(schema.discriminator);
    const entries = Object.entries(objectAt(discriminator.mapping));
    const moved = entries.map(([tag, to]) => {
      const isReference = typeof to === 'string' && /[/#]|\.(json|ya?ml)$/.test(to);
      return [tag, isReference ? objectAt(this.walk({ $ref: to }, at)).$ref : to] as const;
    });
    if (moved.every(([, to], index) => to === entries[index]![1])) return schema;
    return { ...schema, discriminator: { ...discriminator, mapping: Object.fromEntries(moved) } };
  }

  private resolve(reference: JsonObject, url: URL, at: Position): unknown {
    const { $ref: _, ...beside } = reference;
    if (fileOf(url) === fileOf(this.source)) return { ...beside, $ref: url.hash || '#' };
    if (!/^https?:$/.test(url.protocol) && !(url.protocol === 'file:' && at.base.protocol === 'file:')) {
      throw new DocumentError('only http and https addresses are followed');
    }
    const file = this.files.get(fileOf(url));
    if (!file) {
      this.wanted.add(fileOf(url));
      return beside;
    }
    if ('problem' in file) throw new DocumentError(file.problem);
    if (!this.parsed.has(fileOf(url))) this.parsed.set(fileOf(url), parseData(file.bytes, 'the file').data);
    const node = pointedAt(this.parsed.get(fileOf(url)), url.hash);
    if (node === undefined) throw new DocumentError('the file has nothing there');

    if (at.inSchema && !at.named) {
      const home = this.swagger ? '#/definitions/' : '#/components/schemas/';
      return { ...beside, $ref: home + this.schemaNameOf(url, node) };
    }
    if (!this.inlined.has(url.href)) {
      this.inlined.set(url.href, undefined);
      this.inlined.set(url.href, this.walk(node, { ...at, base: url }));
    }
    const target = this.inlined.get(url.href);
    if (target === undefined) throw new DocumentError('it leads back to itself');
    return isObject(target) ? { ...target, ...beside } : target;
  }

  private schemaNameOf(url: URL, node: unknown): string {
    let name = this.schemaNames.get(url.href);
    if (name) return name;
    const last = (url.hash || url.pathname.replace(/\.\w+$/, '')).split('/').at(-1)!;
    name = last.replaceAll(/[^\w.-]/g, '_') || 'schema';
    // `Pet: {$ref: pet.yaml}` keeps a name for this very schema.
    const { $ref } = objectAt(getOwn(this.schemasOf(this.root), name));
    const reserved = typeof $ref === 'string' && URL.parse($ref, this.source.href)?.href === url.href;
    if (this.takenNames.has(name) && !reserved) name = withHash(name, String(this.schemaNames.size));
    this.takenNames.add(name);
    this.schemaNames.set(url.href, name);
    this.pendingSchemas.push({ name, node, base: url });
    return name;
  }
}

/** The document is whole only when no file is `wanted`. `unresolved` says why each reference left over is. */
export function bundleDocument(root: JsonObject, source: URL, files: ReferencedFiles) {
  const bundler = new Bundler(root, source, files);
  return { document: bundler.bundle(), wanted: [...bundler.wanted], unresolved: bundler.unresolved };
}
