// The items of a file of transcripts or cases, however it holds them.
import { gunzipSync } from 'node:zlib';
import { isObject, parseJson, tryParseJson } from '@cadenya/contract/json';
import { nameOf, parseData, readBytes, textIn } from '../input';
import { CliError } from '../terminal';

const IMPORT_LIMIT_BYTES = 256 * 2 ** 20;

export interface Item {
  /** Such as `runs.jsonl, line 7`. */
  place: string;
  value: unknown;
}

async function readUnzipped(path: string): Promise<string> {
  const tooLarge = new CliError(`${nameOf(path)} holds more than ${IMPORT_LIMIT_BYTES / 2 ** 20} MB. Split it.`, 2);
  let bytes = await readBytes(path);
  try {
    if (bytes[0] === 0x1f && bytes[1] === 0x8b) bytes = gunzipSync(bytes, { maxOutputLength: IMPORT_LIMIT_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge;
    throw new CliError(`${nameOf(path)} is a broken gzip file (${(error as Error).message}).`, 2);
  }
  if (bytes.length > IMPORT_LIMIT_BYTES) throw tooLarge;
  return textIn(bytes, path);
}

/** Undefined unless the text starts as JSON Lines do. Its first line may be the broken one. */
function linesIn(text: string, name: string): Item[] | undefined {
  const lines = text.split(/\r\n?|\n/).flatMap((line, at) => (line.trim() ? { line, at } : []));
  if (!lines.slice(0, 2).some(({ line }) => /^[[{]/.test(line) && tryParseJson(line))) return undefined;
  return lines.map(({ line, at }) => {
    const place = `${name}, line ${at + 1}`;
    try {
      return { place, value: parseJson(line) };
    } catch {
      throw new CliError(`${place} is not valid JSON. Each line must hold one whole item.`, 2);
    }
  });
}

const holdsRounded = (value: unknown): boolean =>
  typeof value === 'object' && value !== null
    ? Object.values(value).some(holdsRounded)
    : Number.isInteger(value) && !Number.isSafeInteger(value);

/** JSON keeps every digit. The YAML parser does not, and a rounded id would match no call. */
export async function parseExactly(text: string, source: string): Promise<unknown> {
  const json = tryParseJson(text);
  if (json !== undefined) return json;
  const data = await parseData(text, source);
  if (holdsRounded(data)) throw new CliError(`${source} has an integer too long for YAML to keep. Use JSON.`, 2);
  return data;
}

function itemsOf(data: unknown, name: string): Item[] {
  const list = isObject(data) ? (data.cases ?? data.items) : data;
  if (!Array.isArray(list)) return [{ place: name, value: data }];
  return list.map((value: unknown, at) => ({ place: `${name}, item ${at + 1}`, value }));
}

export async function readItems(path: string): Promise<Item[]> {
  const [name, text] = [nameOf(path), await readUnzipped(path)];
  if (!text.trim()) throw new CliError(`${name} is empty.`, 2);
  const whole = tryParseJson(text);
  const items =
    whole === undefined ? (linesIn(text, name) ?? itemsOf(await parseExactly(text, name), name)) : itemsOf(whole, name);
  if (items.length === 0) throw new CliError(`${name} holds no transcript and no case.`, 2);
  // The file may be the messages of one conversation.
  const areMessages = items.every(({ value }) => isObject(value) && 'role' in value && !('messages' in value));
  return areMessages ? [{ place: name, value: items.map(({ value }) => value) }] : items;
}
