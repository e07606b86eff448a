import { ApiError } from '@cadenya/sdk';
import { messageOf } from '../api';
import { capitalized } from './format';

/** `spec.adapter.openapi.base_url` becomes "base URL", and `spec.origin_allowlist[1]` "origin allowlist, item 2". */
export function nameOfPath(path: string): string {
  const [, map, key] = /(pinned_parameters|headers|labels)\.(.+)$/.exec(path) ?? [];
  // A map's keys are the user's own words.
  if (map) return `${nameOfPath(map)}, “${key}”`;
  const [, name = path, index] = /(\w+)(?:\[(\d+)\])?$/.exec(path) ?? [];
  const words = name
    .replaceAll(/(?<=[a-z])(?=[A-Z])|_/g, ' ')
    .toLowerCase()
    .replace(/ ids?$/, '')
    .replaceAll(/\b(url|api|json|mcp|http)\b/g, (letters) => letters.toUpperCase());
  return index ? `${words}, item ${Number(index) + 1}` : words;
}

/** Filled in by the build. */
declare const API_FIELDS: string[];
const apiFields = new Set(API_FIELDS);

const isField = (path: string) =>
  /^(spec|metadata)\.(?!json$|ya?ml$)/.test(path) || apiFields.has(/^\w+/.exec(path)![0]);

/** What is quoted, a template or an address is the user's own text. Anything else may be a field's path. */
const PIECES = /"[^"]*"|\{\{.*?\}\}|\S*\/\S*|\w+(?:\[\d+\])?(?:\.\w+(?:\[\d+\])?)*/g;

/** The server's words without the names of the API's fields, or the advice that is meant for a terminal or a program. */
export const forPeople = (text: string) =>
  text
    .replace(/: add it with `cadenya .*/, '. An admin can trust it under Settings.')
    .replace(/ Add it to the tool set or the workspace, or list it .*/, '')
    .replace(/ Make a link with POST .*/, '')
    .replace("Set the tool set's auth, or a header.", 'Set up OAuth, or add a header.')
    .replace("Set the tool set's auth again.", 'Save its OAuth settings again.')
    .replace("selects none of the set's tools", 'it applies to no tool. Check the name of its parameter or its tools')
    .replace(/^validation failed: ([\w.[\]]+):/, (_, path: string) => `${capitalized(nameOfPath(path))}:`)
    .replaceAll(/ \(--[^()]* in the CLI\)/g, '')
    .replaceAll(PIECES, (piece) => (/^\w[^/]*$/.test(piece) && isField(piece) ? nameOfPath(piece) : piece));

/** An error as a person should read it. `labelOf` gives the label that a form shows for a field's path. */
export function explain(error: unknown, labelOf: (path: string) => string | undefined = () => undefined): string {
  if (!(error instanceof ApiError) || error.violations.length === 0) return forPeople(messageOf(error));
  return error.violations
    .map(({ field, description }) => `${labelOf(field) ?? capitalized(nameOfPath(field))}: ${forPeople(description)}`)
    .join('\n');
}
