import type { ToolScript, ToolSpec } from '@cadenya/contract';
import type { Queries } from '@cadenya/store';
import {
  type DeclaredTool,
  type SavedScript,
  TOOL_NAME,
  effectOf,
  nameInScript,
  nearest,
  scriptOf,
} from '@cadenya/tools';
import { Sandbox } from '@cadenya/tools/code';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { withNoLock } from '../../platform/database/ambient';
import { invalid } from '../../platform/http/api-error';
import { approvalOf, isJustInTime } from './adapter';
import { type ToolSetRow, ToolSets } from './collections';
import { edited } from './definitions';
import { loadTools } from './stored-definitions';

const FIELD = 'spec.config.bare.script';

type Wanted = NonNullable<ToolScript['tools']>[number];

/** Where a script is saved, and what it replaces. */
interface Place {
  workspaceId: string;
  toolId: string;
  before?: SavedScript;
}

const scriptIn = ({ config }: ToolSpec) => (config.type === 'bare' ? config.bare.script : undefined);

async function loadSet(tx: Queries, workspaceId: string, reference: string, field: string) {
  const set = await ToolSets.named(tx, workspaceId, reference, field);
  if (set.clientToolsAgentId || isJustInTime(set.spec.adapter))
    throw invalid(field, `the tools of "${set.name}" are known only to each objective, so a script cannot call them`);
  if (set.state !== 'STATE_ACTIVE') throw invalid(field, `"${set.name}" is archived. Unarchive it first`);
  const tools = (await loadTools(tx, set.id)).map((row) => ({ ...row, definition: edited(row.source, row.edits) }));
  return { set, tools };
}

type Loaded = Awaited<ReturnType<typeof loadSet>>;

function noSuchTool({ name, deferred }: ToolSetRow, wanted: string, names: string[]): string {
  const meant = nearest(wanted, names);
  const hint = meant ? `. The nearest is ${meant}` : deferred ? `, since it has yet to sync: ${deferred}` : '';
  return `"${name}" has no tool called ${wanted}${hint}`;
}

function declare(
  { name, as, skipApproval }: Wanted,
  { set, tools }: Loaded,
  place: Place,
  field: string,
): DeclaredTool {
  const names = tools.map(({ definition }) => definition.name);
  const tool = tools[names.indexOf(name)];
  if (!tool) throw invalid(field, noSuchTool(set, name, names));
  const { id: toolId, definition } = tool;
  if (toolId === place.toolId || scriptOf(definition))
    throw invalid(field, `${name} is a script, and one script cannot call another. List the tools that it calls`);
  if (tool.state !== 'STATE_AVAILABLE') throw invalid(field, `${name} is omitted from "${set.name}". Restore it first`);
  // Saving again, as each apply of a bundle does, must not undo a policy that was tightened in between.
  const earlier = place.before?.tools.find((one) => one.toolId === toolId && one.skips)?.skips;
  const skips = skipApproval ? (earlier ?? approvalOf(set.spec.adapter, definition, tool.requiresApproval)) : undefined;
  return { toolSetId: set.id, toolId, name, as, effect: effectOf(definition), skips };
}

/** The script that a spec has, if any, with the tools that it names looked up. */
export async function savedScriptOf(tx: Queries, place: Place, spec: ToolSpec): Promise<SavedScript | undefined> {
  const script = scriptIn(spec);
  if (!script) return undefined;
  const sets = new Map<string, Loaded>();
  const tools: DeclaredTool[] = [];
  for (const [index, one] of (script.tools ?? []).entries()) {
    const [{ toolSetId, as }, field] = [one, `${FIELD}.tools[${index}]`];
    if (as && !TOOL_NAME.test(as)) throw invalid(`${field}.as`, 'must be up to 64 letters, digits, "_" and "-"');
    if (tools.map(nameInScript).includes(nameInScript(one)))
      throw invalid(field, `an earlier tool is called ${nameInScript(one)}. Give one of them another name with "as"`);
    if (!sets.has(toolSetId))
      sets.set(toolSetId, await loadSet(tx, place.workspaceId, toolSetId, `${field}.tool_set_id`));
    tools.push(declare(one, sets.get(toolSetId)!, place, `${field}.name`));
  }
  return { code: script.code, tools };
}

/** Checks the code of a script that is being saved. That runs it, for seconds at worst, so hold no lock meanwhile. */
@Injectable()
export class ScriptChecks implements OnApplicationShutdown {
  private readonly sandbox = new Sandbox();

  async check({ workspaceId, toolId, before }: Place, spec: ToolSpec): Promise<void> {
    const script = scriptIn(spec);
    if (!script) return;
    const names = script.tools?.map(nameInScript) ?? [];
    if (script.code === before?.code && names.join() === before.tools.map(nameInScript).join()) return;
    const problem = await withNoLock([script.code, names], () =>
      this.sandbox.check(script.code, names, { owner: { workspaceId, id: toolId } }),
    );
    if (problem) throw invalid(`${FIELD}.code`, problem);
  }

  onApplicationShutdown(): Promise<void> {
    return this.sandbox.close();
  }
}
