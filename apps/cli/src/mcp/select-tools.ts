import { type ToolDefinition, scopesOf } from '@cadenya/tools';
import { CliError } from '../terminal';
import { someOf } from '../words';
import type { CallingOptions } from './options';

const folded = (texts: string[]) => texts.map((text) => text.toLowerCase());

/** Narrows tools by --tool, --tag and --scope. A value that nothing has is a mistake, and so is an empty result. */
export function selectTools<T extends { name: string; definition: ToolDefinition }>(
  tools: T[],
  options: CallingOptions,
): T[] {
  const filters = [
    { kind: 'tool', valuesOf: ({ name }: T) => [name], test: 'some' },
    { kind: 'tag', valuesOf: ({ definition }: T) => definition.tags, test: 'some' },
    // Scopes are a grant: a tool that is `read` and `admin` is not served for `read` alone.
    { kind: 'scope', valuesOf: ({ definition }: T) => scopesOf(definition), test: 'every' },
  ] as const;

  let selected = tools;
  for (const { kind, valuesOf, test } of filters) {
    const wanted = options[kind] ?? [];
    if (wanted.length === 0) continue;
    const known = [...new Set([...tools.flatMap(valuesOf), ...(kind === 'scope' ? ['read', 'write'] : [])])];
    const unknown = wanted.find((value) => !folded(known).includes(value.toLowerCase()));
    if (unknown !== undefined) {
      throw new CliError(`There is no ${kind} "${unknown}". The ${kind}s are: ${someOf(known) || 'none'}.`);
    }
    const allowed = new Set(folded(wanted));
    selected = selected.filter((tool) => folded(valuesOf(tool))[test]((value) => allowed.has(value)));
  }
  if (selected.length === 0) throw new CliError('No tool fits --tool, --tag and --scope together. Loosen one.');
  return selected;
}
