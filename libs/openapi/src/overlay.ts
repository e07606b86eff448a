import { createRequire } from 'node:module';
import { type JsonObject, getOwn, isObject, setOwn } from '@cadenya/contract/json';
import type { JSONPathNode, JSONValue } from 'json-p3';
import type { ZodRawShape } from 'zod';
import { DocumentError } from './operation';
import { checkShape, parseData } from './parse-data';

/** An Overlay document: its bytes, its JSON or YAML text, or the parsed object. */
export type OverlaySource = Uint8Array | string | JsonObject;

// Loaded at first use, as most documents come with no overlay. Importing is synchronous, so this is too.
const load = createRequire(import.meta.url);
const jsonP3 = () => load('json-p3') as typeof import('json-p3');

function overlaySchema() {
  const { z } = load('zod') as typeof import('zod');
  const extensible = <Shape extends ZodRawShape>(shape: Shape) =>
    z.looseObject(shape).superRefine((value, context) => {
      const unknown = Object.keys(value).find((key) => !Object.hasOwn(shape, key) && !key.startsWith('x-'));
      if (unknown) context.addIssue({ code: 'custom', path: [unknown], message: 'no such field' });
    });

  const Query = z.string().startsWith('$', 'must be a JSONPath query, which starts with $');
  const Action = extensible({
    target: Query,
    description: z.string().optional(),
    update: z.unknown().optional(),
    copy: Query.optional(),
    remove: z.boolean().optional(),
  });
  return extensible({
    overlay: z.string().regex(/^1\.[01]\.\d+$/, 'must be a version such as 1.0.0 or 1.1.0'),
    info: extensible({ title: z.string(), version: z.string(), description: z.string().optional() }),
    extends: z.string().optional(),
    actions: z
      .array(Action)
      .min(1)
      .refine((all) => new Set(all.map((one) => JSON.stringify(one))).size === all.length, 'an action is repeated'),
  });
}

type Action = ReturnType<typeof parseOverlay>['actions'][number];

/** Reads an Overlay 1.0 or 1.1 document. `label` names it in errors. */
export function parseOverlay(source: OverlaySource, label = 'The overlay') {
  const written = typeof source === 'string' ? Buffer.from(source) : source;
  const { data, error } = overlaySchema().safeParse(
    written instanceof Uint8Array ? parseData(written, label).data : written,
  );
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw new DocumentError(`${label} is not a valid OpenAPI Overlay: ${path.join('.') || 'the top level'}: ${message}.`);
}

/** Unlike `structuredClone`, this parts what YAML aliases share, so that a change to one leaves the other. */
const copyOf = <T>(value: T) => JSON.parse(JSON.stringify(value)) as T;

const kindOf = (value: unknown) => (Array.isArray(value) ? 'a list' : isObject(value) ? 'an object' : 'a plain value');

function merged(target: unknown, update: unknown, path: string): unknown {
  if (target === undefined || target === null) return update;
  if (kindOf(target) !== kindOf(update)) {
    throw new DocumentError(`${path} is ${kindOf(target)}, so it cannot be updated with ${kindOf(update)}`);
  }
  if (Array.isArray(target)) for (const member of update as unknown[]) target.push(member);
  else if (!isObject(target)) return update;
  else {
    for (const [key, value] of Object.entries(update as JsonObject)) {
      setOwn(target, key, merged(getOwn(target, key), value, `${path}.${key}`));
    }
  }
  return target;
}

/** Gives how many nodes the action selected. */
function applyAction(document: JsonObject, { target, update, copy, remove }: Action): number {
  const select = (query: string) => jsonP3().jsonpath.query(query, document as JSONValue).nodes;
  const placeOf = (node: JSONPathNode) => ({
    parent: node.location.slice(0, -1).reduce((owner, key) => owner[key] as JsonObject, document),
    key: node.location.at(-1),
    node,
  });
  const places = [...new Map(select(target).map((node) => [JSON.stringify(node.location), placeOf(node)])).values()];

  if (remove) {
    // From the end of each list, so that the indexes still to come stay true.
    const indexOf = ({ key }: { key: unknown }) => (typeof key === 'number' ? key : -1);
    for (const { parent, key } of places.toSorted((a, b) => indexOf(b) - indexOf(a))) {
      if (key === undefined) throw new DocumentError('the whole document cannot be removed');
      if (Array.isArray(parent)) parent.splice(key as number, 1);
      else delete parent[key];
    }
    return places.length;
  }

  if (copy !== undefined) {
    if (update !== undefined) throw new DocumentError('it has both "update" and "copy"; keep one');
    const sources = select(copy);
    if (sources.length !== 1) throw new DocumentError(`"copy" must select one node, and selects ${sources.length}`);
    update = copyOf(sources[0]!.value);
  }
  for (const { parent, key, node } of update === undefined ? [] : places) {
    const change = copyOf(update);
    const value = merged(node.value, Array.isArray(node.value) ? [change].flat() : change, node.path);
    if (key !== undefined) setOwn(parent, String(key), value);
  }
  return places.length;
}

/** Applies overlays in order, to a copy. An action that selects nothing is allowed, but is likely a mistake. */
export function applyOverlays(original: JsonObject, overlays: OverlaySource[]) {
  const document = overlays.length > 0 ? copyOf(original) : original;
  const warnings: string[] = [];
  for (const [position, source] of overlays.entries()) {
    const label = `Overlay ${position + 1}`;
    for (const [index, action] of parseOverlay(source, label).actions.entries()) {
      const name = `${label}, action ${index + 1} (${action.target})`;
      try {
        if (applyAction(document, action) === 0) warnings.push(`${name} selects nothing.`);
        // Each copy can double the document.
        if (action.copy) checkShape(document, 'the result');
      } catch (error) {
        if (!(error instanceof DocumentError || error instanceof jsonP3().JSONPathError)) throw error;
        throw new DocumentError(`${name} cannot be applied: ${error.message.replace(/\.$/, '')}.`);
      }
    }
  }
  return { document, warnings };
}
