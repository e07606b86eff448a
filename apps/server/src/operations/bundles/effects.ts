// What a step does beyond its fields: to the tools on offer, to approvals and to other guards.
import type { BundleResource, FieldChange } from '@cadenya/contract';
import { type JsonObject, listAt, objectAt } from '@cadenya/contract/json';
import type { Queries } from '@cadenya/store';
import { effectOf, scriptOf } from '@cadenya/tools';
import type { BriefRow } from '../../catalog/tool-sets/collections';
import { withSources } from '../../catalog/tool-sets/stored-definitions';
import { valueAt } from '../../identity/audit/changed-fields';

const NAMES_SHOWN = 20;

function listing(label: string, rows: { name: string }[]): string[] {
  const names = rows.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = rows.length > NAMES_SHOWN ? ` and ${rows.length - NAMES_SHOWN} more` : '';
  return rows.length > 0 ? [`${label}: ${names.join(', ')}${more}`] : [];
}

/** Compares the tools that were on offer with those that are. */
export async function toolEffects(db: Queries, toolSetId: string, before: BriefRow[], after: BriefRow[]) {
  const [was, is] = [new Map(before.map((row) => [row.id, row])), new Set(after.map(({ id }) => id))];
  const stayed = after.filter(({ id }) => was.has(id));
  const added = after.filter(({ id }) => !was.has(id));
  const removed = before.filter(({ id }) => !is.has(id));
  const changed = stayed.filter(({ id, definitionHash }) => was.get(id)!.definitionHash !== definitionHash);
  const switched = stayed.filter(({ id, requiresApproval }) => was.get(id)!.requiresApproval !== requiresApproval);
  const [asking, silent] = [true, false].map((asks) => switched.filter((row) => row.requiresApproval === asks));
  const unasked = added.filter(({ requiresApproval }) => !requiresApproval);
  // A script's calls ask as their own tools do.
  const writes = (await withSources(db, toolSetId, unasked)).filter(
    ({ source }) => !scriptOf(source) && effectOf(source) !== 'read',
  );
  return {
    notes: [...listing('New tools', added), ...listing('Changed tools', changed), ...listing('Gone tools', removed)],
    approvals: [
      ...listing('No longer asks', silent!),
      ...listing('Now asks', asking!),
      ...listing('New, and may write without asking', writes),
    ],
  };
}

const SCRIPT = 'config.bare.script';

const skippedBy = (spec: JsonObject = {}) =>
  listAt(valueAt(spec, `${SCRIPT}.tools`))
    .map(objectAt)
    .filter(({ skipApproval }) => skipApproval)
    .map(({ name }) => ({ name: String(name) }));

function policyOf(spec: JsonObject = {}) {
  const { approver = 'backend', ...rule } = objectAt(
    valueAt(spec, `adapter.${String(valueAt(spec, 'adapter.type'))}.toolApprovals`),
  );
  return { approver: approver as string, rule };
}

const FILTERED = 'asks only where its filters match';

function describeRule({ always, only }: JsonObject): string {
  if (always !== undefined) return always ? 'asks before every call' : 'never asks';
  return listAt(objectAt(only).filters).length > 0 ? FILTERED : 'asks before each write';
}

/** The changes to the settings that decide approvals, in words. A new resource has no `before`. */
export function approvalSettings(before: BundleResource | undefined, after: BundleResource, changes: FieldChange[]) {
  const touches = (part: RegExp) => changes.some(({ field }) => part.test(field));
  const said: string[] = [];
  if (after.kind === 'toolSets') {
    const [was, is] = [policyOf(before?.spec), policyOf(after.spec)];
    const [wasRule, isRule] = [describeRule(was.rule), describeRule(is.rule)];
    if (wasRule !== isRule) said.push(`The set ${isRule}${before ? `, where until now it ${wasRule}` : ''}`);
    else if (isRule === FILTERED && touches(/\.toolApprovals\.only\b/)) said.push("The set's approval filters change");
    if (was.approver !== is.approver) said.push(`The approver is the ${is.approver}, not the ${was.approver}`);
  }
  if (after.kind === 'toolSets.tools' && (!before || touches(new RegExp(`^spec.${SCRIPT}`)))) {
    const skipped = skippedBy(after.spec);
    const restored = skippedBy(before?.spec).filter(({ name }) => !skipped.some((one) => one.name === name));
    said.push(...listing(`The ${before ? 'changed' : 'new'} script calls without asking`, skipped));
    said.push(...listing('The script no longer skips the approval of', restored));
  }
  if (touches(/^spec\.constraints\.approvalTimeout$/)) said.push('The time to decide an approval changes');
  return said;
}

/** By the field that holds each. */
const GUARDS: [RegExp, string][] = [
  [/^spec\.overlays$/, 'Overlays change or go, and with them what they pin and hide'],
  [/^spec\.perUserSecrets$/, "The secrets that must be each user's own change, so a shared one may stand in"],
  [/\.(in|ex)cludeTools\b/, 'The filters that keep tools from agents change or go'],
  [/^spec\.constraints\.max/, 'A limit on calls, cost or sub-agents is raised or lifted'],
];

/** A limit of 0 is none. */
const mayLoosen = ({ before, after }: FieldChange) =>
  typeof before === 'number' ? before > 0 && !(Number(after) > 0 && Number(after) < before) : before !== undefined;

export const loosenedGuards = (changes: FieldChange[]) =>
  GUARDS.flatMap(([part, said]) => (changes.some((one) => part.test(one.field) && mayLoosen(one)) ? said : []));
