import type { BodyOf, PreviewedTool, insightRoutes } from '@cadenya/contract';
import { objectAt } from '@cadenya/contract/json';
import { tools } from '@cadenya/store';
import {
  type Connection,
  FilterError,
  type ToolDefinition,
  compileCuration,
  confinementOf,
  methodOf,
  overlaid,
  overlayProblem,
  pinsNamedIn,
  viewTool,
} from '@cadenya/tools';
import { shallowSchema } from '@cadenya/tools/search';
import { mapInSlices } from '@cadenya/tools/steps';
import { Injectable } from '@nestjs/common';
import { ne } from 'drizzle-orm';
import { connectionOf, hasSource } from '../../catalog/tool-sets/adapter';
import { ToolSets, Tools } from '../../catalog/tool-sets/collections';
import { curatedAttributes, edited } from '../../catalog/tool-sets/definitions';
import { pinsOf } from '../../catalog/tool-sets/reconcile';
import { definitionsOf } from '../../catalog/tool-sets/stored-definitions';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';

type Body = BodyOf<typeof insightRoutes.previewToolSet>;

function compile(policy: NonNullable<Body['policy']>) {
  for (const [index, overlay] of (policy.overlays ?? []).entries()) {
    const [field, problem] = overlayProblem(overlay) ?? [];
    if (problem) throw invalid(`policy.overlays[${index}].${field}`, problem);
  }
  try {
    return compileCuration(policy);
  } catch (error) {
    throw error instanceof FilterError ? invalid('policy', error.message) : error;
  }
}

const PINS_JUDGED = 20;
const PARAMETERS_LISTED = 500;

function pinsNamedBy(connection: Connection): string[] {
  const actions = connection.overlays?.flatMap(({ parameterActions = [] }) => parameterActions) ?? [];
  const pinned = actions.flatMap((action) => (action.type === 'pin' ? action.pin.pinnedParameter : []));
  return [...pinned, ...pinsNamedIn(connection).filter((name) => name !== undefined)];
}

/** Arguments and their own properties, the commonest first. */
function commonestPaths(offered: ToolDefinition[]): string[] {
  const membersOf = (schema: unknown) => Object.entries(objectAt(objectAt(schema).properties));
  const uses = new Map<string, number>();
  for (const [name, schema] of offered.flatMap(({ parameters }) => membersOf(parameters))) {
    for (const path of [name, ...membersOf(schema).map(([member]) => `${name}.${member}`)])
      uses.set(path, (uses.get(path) ?? 0) + 1);
  }
  return [...uses.keys()].toSorted((one, other) => uses.get(other)! - uses.get(one)!).slice(0, PARAMETERS_LISTED);
}

@Injectable()
export class PolicyPreview {
  constructor(private readonly database: Database) {}

  async preview({ workspaceId }: WorkspaceCaller, toolSetId: string, { policy, toolId, pins: asked = [] }: Body) {
    const { db } = this.database;
    const set = await ToolSets.get(db, workspaceId, toolSetId);
    const curate = policy && compile(policy);
    const shown = toolId ? await Tools.named(db, set.id, toolId, 'tool_id') : undefined;
    const rows = await Tools.all(db, set.id, ne(tools.state, 'STATE_ARCHIVED'));
    const sources = await definitionsOf(
      db,
      set.id,
      rows.map(({ definitionHash }) => definitionHash),
    );
    const connection = connectionOf(policy ? { ...set.spec, overlays: policy.overlays } : set.spec);
    const pins = [...new Set([...asked, ...pinsNamedBy(connection), ...(await pinsOf(db, set))])].slice(0, PINS_JUDGED);

    let definitionJson: string | undefined;
    const onOffer: ToolDefinition[] = [];
    const previewed = await mapInSlices(rows, (row): PreviewedTool => {
      const source = sources.get(row.definitionHash)!;
      const tool = edited(source, row.edits);
      const { name, description } = tool;
      const { parameters } = viewTool(tool, connection);
      if (row.id === shown?.id) definitionJson = JSON.stringify({ name, description, parameters });
      const judged = hasSource(set.spec.adapter) ? curate?.(curatedAttributes(source, row.edits)) : undefined;
      const offered = judged ? !judged.omitted && !row.held : row.state === 'STATE_AVAILABLE';
      if (offered) onOffer.push(tool);
      const { confines, checks } = confinementOf(tool, connection, pins);
      return {
        id: row.id,
        name,
        summary: description.slice(0, 200).toWellFormed(),
        method: methodOf(tool),
        offered,
        requiresApproval: (judged ?? row).requiresApproval,
        overlays: overlaid(tool, connection.overlays).keys,
        confinedBy: confines,
        checkedBy: checks,
        tokens: Math.ceil(JSON.stringify({ name, description, parameters: shallowSchema(parameters) }).length / 4),
      };
    });
    return { tools: previewed, pins, parameters: commonestPaths(onOffer), definitionJson };
  }
}
