import { columnsFor, field } from './columns';
import { type Fields, isFields } from './input';
import { print, printable, tell } from './terminal';
import { shortened } from './words';

export const DISPLAYS = ['table', 'json', 'yaml', 'extended'] as const;
export type Display = (typeof DISPLAYS)[number];

/** A list of anything else shows its first fields, and these. */
const VERDICTS = new Set(['outcome', 'approved', 'reason']);

/** What only `extended` shows of a single resource. */
const DETAIL = /(^|\.)(createdBy|configSnapshot)\.|(^|\.)metadata\.(accountId|profileId)$/;

const WIDEST_CELL = 300;

function flatten(value: unknown, path = ''): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[path, String(value as string)]];
  return Object.entries(value).flatMap(([key, inner]) =>
    inner === undefined ? [] : flatten(inner, path ? `${path}.${key}` : key),
  );
}

export const oneLine = (text: string) => printable(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t');
const cut = (text: string) => shortened(text, WIDEST_CELL);

export function aligned(rows: string[][]): string {
  const lines = rows.map((row) => row.map(oneLine));
  const widths = lines[0]?.map((_, at) => lines.reduce((most, row) => Math.max(most, row[at]!.length), 0)) ?? [];
  return lines
    .map((row) =>
      row
        .map((cell, at) => (at === row.length - 1 ? cell : cell.padEnd(widths[at]!)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

function tableOf(items: unknown[]): string {
  const rows = items.map((item) => new Map(flatten(item)));
  const known = rows[0]!.has('metadata.id')
    ? Object.entries(columnsFor(rows[0]!)).filter(([, cell]) => rows.some(cell))
    : [];
  // An id and a time alone say nothing of a row.
  const saysEnough = known.some(([title]) => title !== 'ID' && title !== 'CREATED');
  const others = [...rows[0]!.keys()]
    .filter((path) => known.length === 0 || !/^(metadata|info)\./.test(path))
    .filter((path, at) => at < 6 || VERDICTS.has(path))
    .map((path) => [path.toUpperCase(), field(path)] as const);
  const columns = saysEnough ? known : [...known, ...others];
  return aligned([columns.map(([title]) => title), ...rows.map((row) => columns.map(([, cell]) => cut(cell(row))))]);
}

function summaryOf(result: unknown): string {
  const fields = flatten(result).filter(([path, text]) => text && !DETAIL.test(path));
  // A lone field, such as a document, is what was asked for.
  if (fields.length === 1) return fields[0]![1];
  return aligned(fields.map(([path, text]) => [path, cut(text)]));
}

/** Prints a result. A page is `{items, nextCursor}`. */
export async function show(result: unknown, display: Display): Promise<void> {
  if (result === undefined) return;
  if (display === 'json') return print(JSON.stringify(result, null, 2));
  if (display === 'yaml') return print((await import('js-yaml')).dump(JSON.parse(JSON.stringify(result))).trimEnd());
  const { items, nextCursor }: Fields = isFields(result) ? result : {};
  if (!Array.isArray(items)) return print(display === 'table' ? summaryOf(result) : aligned(flatten(result)));
  if (items.length === 0) tell('Nothing found.');
  else print(display === 'table' ? tableOf(items) : items.map((item) => aligned(flatten(item))).join('\n\n'));
  if (nextCursor) tell(`There are more: add --all, or --cursor ${nextCursor as string}`);
}
