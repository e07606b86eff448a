// Puts a tool's result into sentences. It says only what the result says.
import { type JsonObject, isObject, stringifyJson } from '@cadenya/contract/json';
import { type ToolMessage, textOf } from '../message';
import { itemsOf, jsonOf } from './tools';
import { listed, singular, wordsOf } from './words';

const EXCERPT_CHARACTERS = 600;
const VALUE_CHARACTERS = 80;
const MOST_ITEMS = 10;
const MOST_FIELDS = 6;
const TITLES = ['name', 'title', 'id'];

const cut = (text: string, most: number) => (text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);

/** An API's text must not turn into links or emphasis. */
export const escaped = (text: string) => text.replaceAll(/[\\`*[\]<~]|\b_|_\b/g, String.raw`\$&`);

const quoted = (text: string) => escaped(cut(text.trim(), EXCERPT_CHARACTERS)).replaceAll(/^/gm, '> ');

const isScalar = (value: unknown) => value !== null && value !== '' && !isObject(value) && !Array.isArray(value);

function shown(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  const text = typeof value === 'string' ? value : stringifyJson(value);
  return escaped(cut(text.replaceAll(/\s+/g, ' '), VALUE_CHARACTERS));
}

function fact([name, value]: [string, unknown]): string[] {
  const words = wordsOf(name);
  if (words.at(-1) !== 'cents' || typeof value !== 'number') return [`${words.join(' ')} ${shown(value)}`];
  return value === 0 ? [] : [`${words.slice(0, -1).join(' ')} ${(value / 100).toFixed(2)}`];
}

/** "**A-1001** is shipped, with quantity 3 and total 19.50." */
function sentence(record: JsonObject, untitled: string): string {
  const fields = new Map(Object.entries(record).filter(([, value]) => isScalar(value)));
  const take = (names: string[]) => {
    const name = names.find((one) => fields.has(one));
    const value = name && shown(fields.get(name)!);
    if (name) fields.delete(name);
    return value;
  };
  const [title, status] = [take(TITLES), take(['status', 'state'])];
  const facts = listed([...fields].flatMap(fact).slice(0, MOST_FIELDS));
  const subject = title ? `**${title}**` : untitled;
  if (status) return `${subject} is ${status}${facts && `, with ${facts}`}.`;
  if (facts) return `${subject} has ${facts}.`;
  return title ? subject : `${subject} has only nested or empty fields.`;
}

function list(items: unknown[], toolName: string): string {
  const last = wordsOf(toolName).at(-1) ?? '';
  const many = singular(last) === last ? 'results' : last;
  if (items.length === 0) return `I found no ${many}.`;
  const lines = items.slice(0, MOST_ITEMS).map((item) => `- ${isObject(item) ? sentence(item, 'One') : shown(item)}`);
  const rest = items.length > MOST_ITEMS ? `. These are the first ${MOST_ITEMS}` : '';
  return `I found ${items.length} ${items.length === 1 ? singular(many) : many}${rest}:\n\n${lines.join('\n')}`;
}

/** An error's own message in place of the JSON around it. */
const reasonOf = (result: ToolMessage) =>
  quoted(textOf(result).replace(/\{\s*"(?:error|message)":\s*"([^"\\]*)"\s*\}/, '$1'));

export const failure = (result: ToolMessage) => `I called ${result.name}, which failed:\n\n${reasonOf(result)}`;

function contents(result: ToolMessage): string {
  const answer = jsonOf(result);
  const items = itemsOf(answer);
  if (items) return list(items, result.name);
  if (isObject(answer)) return sentence(answer, 'The answer');
  return textOf(result).trim() ? `The answer was:\n\n${quoted(textOf(result))}` : 'The answer had no text.';
}

export const reportRead = (result: ToolMessage) => (result.isError ? failure(result) : contents(result));

/** An error is not proof that nothing happened: a write that timed out may have. */
export function reportWrite(result: ToolMessage): string {
  if (!result.isError) return `That went through. ${contents(result)}`;
  if (/^[^.]*, so (?:it|this call) was not made\./.test(textOf(result)))
    return 'That was not approved, so I did not do it.';
  return `I cannot confirm that, and I will not try again. This is what I was told:\n\n${reasonOf(result)}`;
}
