import { stringifyJson, tryParseJson } from '@cadenya/contract/json';
import { BODY } from '@cadenya/openapi';
import type { Pins, ToolDefinition } from '../definition';

/** Servers take `customerId`, `CustomerID` and `customer_id` for one another, so pins do too. */
export const foldName = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[_-]|\[\]$/g, '');

/** A flat name can spell a path, as `filter[owner]` and `filter.owner` do. */
export const stepsOf = (name: string) => [name, ...name.split(/[[\].]/).filter(Boolean)];

export type PinFinder = (name: string) => string | undefined;

/** Gives the pin that a name falls under. */
export function pinFinder(pinNames: readonly string[]): PinFinder {
  const byFoldedName = new Map(pinNames.map((pin) => [foldName(pin), pin]));
  return (name) => (pinNames.includes(name) ? name : byFoldedName.get(foldName(name)));
}

/** The same, for a name that may spell a path. */
export const pinIn = (name: string, pinOf: PinFinder) => stepsOf(name).map(pinOf).find(Boolean);

export function isPinnedValue(value: unknown, text: string): boolean {
  if (typeof value === 'string') return value === text;
  // An empty list often means "any".
  const isListOfIt = Array.isArray(value) && value.length > 0 && value.every((one) => isPinnedValue(one, text));
  return isListOfIt || stringifyJson(value) === stringifyJson(tryParseJson(text));
}

/** The paths that go on below a name, from there. An empty one has reached its end. */
export const below = (paths: string[][], name: string) =>
  paths.flatMap(([first, ...rest]) => (first === name ? [rest] : []));
export const endsHere = (paths: string[][]) => paths.some((path) => path.length === 0);

/** The first of `added` whose name `pins` holds with another value. */
export function conflictingPin(pins: Pins, added: Pins): string | undefined {
  const pinOf = pinFinder(Object.keys(pins));
  return Object.keys(added).find((name) => {
    const pin = pinOf(name);
    return pin !== undefined && pins[pin] !== added[name];
  });
}

/** A name that an argument is sent under. */
export interface WireName {
  /** From the root of the arguments. */
  path: string[];
  name: string;
  /** It is a parameter of the request or a top-level property of its body. */
  isTopLevel: boolean;
}

/** `name={{ value }}`, `"name": {{ value }}` or `<name>{{ value }}`. */
const NAMED_OUTPUT = /(?<![\w.[\]-])([\w.[\]-]+)["']?\s*[:=>][\s"'[]*\{\{-?\s*([\w.-]*\w)/g;

function namedOutputsIn(template = '', isTopLevel: boolean): WireName[] {
  return [...template.matchAll(NAMED_OUTPUT)].map(([, name, variable]) => {
    const path = variable!.split('.');
    return { path, name: name!, isTopLevel: isTopLevel && path.length === 1 };
  });
}

/** The names on the wire of the arguments that may have others there. */
export function wireNamesOf({ binding }: ToolDefinition): WireName[] {
  const renamed = (names: Record<string, string> = {}) =>
    Object.entries(names).map(([argument, name]) => ({ path: [argument], name, isTopLevel: true }));
  switch (binding.type) {
    case 'openapi': {
      const { parameters, body } = binding.operation;
      return renamed({ ...Object.fromEntries(parameters.map((one) => [one.argument, one.name])), ...body?.properties });
    }
    case 'mcp':
      return renamed(binding.renamed);
    case 'http': {
      const { path, query, headers = {}, requestBodyTemplate } = binding.http;
      const outside = [path, query, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
      return [...outside.flatMap((text) => namedOutputsIn(text, true)), ...namedOutputsIn(requestBodyTemplate, false)];
    }
    case 'bare':
      return [];
  }
}

/** Object arguments whose keys reach the wire as top-level names, declared or not. */
export function containersOf({ binding }: ToolDefinition): string[] {
  if (binding.type !== 'openapi') return [];
  const { parameters, body } = binding.operation;
  const exploded = parameters.filter((one) => one.explode && one.style !== 'deepObject' && !one.mediaType);
  return [...exploded.map(({ argument }) => argument), ...(body && !body.properties ? [BODY] : [])];
}
