import { readFileSync } from 'node:fs';
import { isCommentedJson, syntaxHintOf } from '@cadenya/contract/syntax-hint';
import { decodeUtf8 } from '@cadenya/contract/utf8';
import { CliError } from './terminal';

let stdinTaken = false;

export const nameOf = (path: string) => (path === '-' ? 'standard input' : path);

export const cannotRead = (path: string, error: unknown) =>
  new CliError(`Cannot read ${path} (${(error as NodeJS.ErrnoException).code}).`, 2);

/** A file's bytes, or standard input's for `-`. */
export async function readBytes(path: string): Promise<Buffer> {
  if (path === '-') {
    if (stdinTaken) throw new CliError('Only one value can come from standard input. Give the other as @file.', 2);
    stdinTaken = true;
    return (await import('node:stream/consumers')).buffer(process.stdin);
  }
  try {
    return readFileSync(path);
  } catch (error) {
    throw cannotRead(path, error);
  }
}

export const readText = async (path: string) => textIn(await readBytes(path), path);

export function textIn(bytes: Uint8Array, path: string): string {
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new CliError(`${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`, 2);
  return text;
}

/** Parses JSON or YAML. An error gives the place but not the text, which may hold a secret. */
export async function parseData(text: string, source: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    // YAML reads what is left, and explains what is wrong with either.
  }
  if (isCommentedJson(text)) throw new CliError(`${source} is not valid JSON.${syntaxHintOf(text)}`, 2);
  const yaml = await import('js-yaml');
  try {
    return yaml.load(text, { schema: yaml.CORE_SCHEMA.withTags(yaml.mergeTag), maxAliases: 100 });
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark?: { line: number } };
    const place = mark ? ` (line ${mark.line + 1})` : '';
    throw new CliError(`${source} is not valid JSON or YAML: ${reason}${place}.${syntaxHintOf(text)}`, 2);
  }
}

export type Fields = Record<string, unknown>;

/** The contract's `isObject` comes with a JSON parser, which every command would then have to load. */
export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export async function readFields(path: string): Promise<Fields> {
  const data = await parseData(await readText(path), nameOf(path));
  if (!isFields(data)) throw new CliError(`${nameOf(path)} must hold one JSON or YAML object.`, 2);
  return data;
}
