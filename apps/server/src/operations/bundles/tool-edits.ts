// A synced tool has no file. What was changed in it by hand travels with its set, by the name that the source gives it.
import type { BundleResource, FieldChange } from '@cadenya/contract';
import { compileCuration } from '@cadenya/tools';
import { fieldsIn } from '../../catalog/tool-sets/adapter';
import { ToolSets } from '../../catalog/tool-sets/collections';
import { curatedAttributes, edited } from '../../catalog/tool-sets/definitions';
import { sameJson } from '../../catalog/tool-sets/same-json';
import { loadTools } from '../../catalog/tool-sets/stored-definitions';
import { invalid } from '../../platform/http/api-error';
import type { Existing } from './directory';
import type { Named } from './kinds';
import type { Workspace } from './workspace';

type ToolEdits = NonNullable<BundleResource['toolEdits']>;

/** All that the set's spec would not bring about in another workspace, but for tools that were restored. */
export async function toolEditsOf({ db, caller }: Workspace, { id }: Existing): Promise<ToolEdits | undefined> {
  const curate = compileCuration(fieldsIn((await ToolSets.get(db, caller.workspaceId, id)).spec.adapter));
  const entries = (await loadTools(db, id)).flatMap(({ source, edits, held, requiresApproval }) => {
    // A sync never loosens, so a tool may go on asking although the policy no longer matches it.
    const asksStill = requiresApproval && !curate(curatedAttributes(source, edits)).requiresApproval;
    const edit: ToolEdits[string] = {
      ...edits,
      ...(held && { omitted: true }),
      ...(asksStill && { requiresApproval: true }),
    };
    return Object.keys(edit).length > 0 ? [[source.name, edit] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Makes the edits that the tools lack, and undoes none. Gives the steps that it took. */
export async function editTools(workspace: Workspace, set: Existing, wanted: ToolEdits) {
  if (!(await workspace.isSourced(set)))
    throw invalid('toolEdits', 'are for synced tools. Change the tool in its file');
  const rows = new Map((await loadTools(workspace.db, set.id)).map((row) => [row.source.name, row]));
  const steps: { verb: string; tool: Named; changes?: FieldChange[] }[] = [];
  for (const [key, { name, description, tags, omitted, requiresApproval }] of Object.entries(wanted)) {
    const [row, tool] = [rows.get(key), { kind: 'toolSets.tools', names: [...set.names, key] } satisfies Named];
    if (!row) {
      const { syncDeferred = 'Its source has none of that name.' } = (await workspace.retrieve(set)).info ?? {};
      throw invalid('toolEdits', `the set has no tool ${key}. ${syncDeferred as string}`);
    }
    const now = edited(row.source, row.edits);
    const changes = [
      { field: 'metadata.name', before: row.name, after: name },
      { field: 'spec.description', before: now.description, after: description },
      { field: 'spec.tags', before: now.tags, after: tags },
    ].filter(({ before, after }) => after !== undefined && !sameJson(before, after));
    let asks = row.requiresApproval;
    if (changes.length > 0) {
      const body = {
        metadata: { name },
        spec: { description, tags },
        updateMask: changes.map(({ field }) => field).join(),
      };
      asks = (await workspace.call(tool, 'update', [set.id, row.id], body)).spec.requiresApproval === true;
      steps.push({ verb: 'update', tool, changes });
    }
    if (omitted && !row.held) {
      await workspace.call(tool, 'omit', [set.id, row.id]);
      steps.push({ verb: 'omit', tool });
    }
    if (requiresApproval && !asks)
      throw invalid('toolEdits', `${key} must ask for approval, and would not. Make the set's toolApprovals match it`);
  }
  workspace.directory.forgetToolsOf(set);
  return steps;
}
