import type { BundlePlan, BundleStep, FieldChange } from '@cadenya/contract';
import { dump } from 'js-yaml';
import { oneLine } from '../display';
import { counted } from '../words';
import { diffLines, hunksOf } from './line-diff';

const COUNTED = ['create', 'update', 'delete', 'detach'] as const;
const LONGEST_INLINE = 72;

export const countsOf = (steps: BundleStep[]) =>
  Object.fromEntries(COUNTED.map((name) => [name, steps.filter(({ action }) => action === name).length]));

const inline = (value: unknown) => (value === undefined ? '(default)' : JSON.stringify(value));
const isShort = (value: unknown) => inline(value).length <= LONGEST_INLINE && !inline(value).includes('\\n');

function linesOf(value: unknown): string[] {
  if (value === undefined) return [];
  return (typeof value === 'string' ? value : dump(value, { lineWidth: -1 }).trimEnd()).split('\n');
}

function describe({ field, before, after, isReset, isSecret }: FieldChange): string[] {
  if (isSecret) return [`${field}: a new value, which is secret`];
  const why = isReset ? ' (reset, as the file leaves it out)' : '';
  if (isShort(before) && isShort(after)) return [`${field}: ${inline(before)} → ${inline(after)}${why}`];
  return [`${field}:${why}`, ...hunksOf(diffLines(linesOf(before), linesOf(after))).map((line) => `  ${line}`)];
}

/** Each line is one line, so no text can pass for a step of the plan. */
function stepText({ action, resource, changes, approvals, guards, notes }: BundleStep): string[] {
  const flags = [...approvals.map((line) => `! Approvals: ${line}`), ...guards.map((line) => `! Guard: ${line}`)];
  const details = [...changes.flatMap(describe), ...notes, ...flags];
  return [`${action.padEnd(9)} ${resource}`, ...details.map((line) => `    ${line}`)].map(oneLine);
}

export function planText({ steps }: BundlePlan): string {
  const counts = Object.entries(countsOf(steps)).map(([name, count]) => `${count} ${name}`);
  const warning = (flag: 'approvals' | 'guards', words: string) => {
    const flagged = steps.filter((step) => step[flag].length > 0).length;
    return flagged > 0 ? [`! ${words} in ${counted(flagged, 'resource')}.`] : [];
  };
  const warnings = [...warning('approvals', 'Approvals change'), ...warning('guards', 'Guards may be loosened')];
  return [...steps.flatMap(stepText), ...warnings, `Plan: ${counts.join(', ')}`].join('\n');
}
