import { type Fields, isFields, parseData, readText } from '../input';
import { pairsOf } from '../local/options';
import { CliError } from '../terminal';
import type { Flag } from './command';

/** The text that a value stands for: itself, `@file`, or `-` for standard input, less a final line break. */
export async function textOf(value: string): Promise<string> {
  if (value.startsWith('@@')) return value.slice(1);
  if (value !== '-' && !value.startsWith('@')) return value;
  return (await readText(value === '-' ? '-' : value.slice(1))).replace(/\r?\n$/, '');
}

/** The values of `--secret NAME=VALUE`. */
export async function readSecrets(given: string[] | undefined) {
  const secrets: { name: string; value: string }[] = [];
  for (const [name, value] of Object.entries(pairsOf(given, '--secret', 'TOKEN=@token.txt')))
    secrets.push({ name, value: await textOf(value) });
  return secrets;
}

/** Reads `K=V` or `K:=JSON`. */
async function pairOf(value: string, { name }: Flag): Promise<[string, unknown] | undefined> {
  const [, key, sign, rest] = /^([^=@{[\s][^=\s]*?)(:?=)(.*)$/s.exec(value) ?? [];
  if (key === undefined) return undefined;
  const text = await textOf(rest!);
  return [key, sign === '=' ? text : await parseData(text, `--${name} ${key}`)];
}

/** An enum's value may leave out its prefix and its capitals: `published` is `STATE_PUBLISHED`. */
function choiceOf(text: string, { name, choices = [] }: Flag): string {
  const ending = `_${text.toUpperCase().replaceAll('-', '_')}`;
  const [choice] = choices
    .filter((one) => `_${one.toUpperCase()}`.endsWith(ending))
    .toSorted((a, b) => a.length - b.length);
  if (!choice) throw new CliError(`--${name} must be one of: ${choices.join(', ')}.`, 2);
  return choice;
}

async function oneValue(value: string, flag: Flag): Promise<unknown> {
  const { name, kind, arms } = flag;
  if (kind === 'boolean') return value === 'true';
  if (kind === 'arm') return {};
  if (kind === 'string') return flag.choices ? choiceOf(await textOf(value), flag) : textOf(value);
  if (kind === 'number') {
    const text = await textOf(value);
    if (!text.trim() || !Number.isFinite(Number(text))) throw new CliError(`--${name} must be a number.`, 2);
    return Number(text);
  }
  const pair = kind === 'json' && !arms ? undefined : await pairOf(value, flag);
  if (pair) {
    const [key, held] = pair;
    if (arms && !arms.includes(key)) throw new CliError(`--${name} must start with one of: ${arms.join('=, ')}=.`, 2);
    return arms ? { type: key, [key]: held } : kind === 'pair' ? { name: key, value: held } : { [key]: held };
  }
  const data = await parseData(await textOf(value), `--${name}`);
  if (isFields(data) || (flag.list && Array.isArray(data)) || (kind === 'json' && !arms)) return data;
  throw new CliError(`--${name} takes ${arms ? `${arms[0]}=<value>` : 'K=V'}, JSON or @file.`, 2);
}

/** A field's value, from each time that its flag was given. */
export async function valueOf(flag: Flag, given: string[]): Promise<unknown> {
  const values: unknown[] = [];
  for (const value of given) values.push(await oneValue(value, flag));
  if (flag.list) return values.flat();
  if (flag.kind === 'map' || flag.kind === 'object')
    return Object.fromEntries((values as Fields[]).flatMap(Object.entries));
  if (values.length > 1) throw new CliError(`--${flag.name} takes one value, and was given ${values.length}.`, 2);
  return values[0];
}
