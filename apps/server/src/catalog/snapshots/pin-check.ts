import type { ClientTool } from '@cadenya/contract';
import { type Queries, tools } from '@cadenya/store';
import { PinUses, type Pins, type ToolDefinition, conflictingPin, defineClientTool, scriptOf } from '@cadenya/tools';
import { type Steps, inSlices } from '@cadenya/tools/steps';
import { Injectable } from '@nestjs/common';
import { ne } from 'drizzle-orm';
import { Cache, type ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { isLive } from '../agents/traffic';
import { Pools, memberIdsOf } from '../pools/collections';
import { type VariationRow, Variations } from '../references/agents';
import { idOfAssignment } from '../references/assignments';
import { isJustInTime, isSynced } from '../tool-sets/adapter';
import { ToolSets, WorkspaceTools, briefRowsOf } from '../tool-sets/collections';
import { definitionsOf } from '../tool-sets/stored-definitions';

interface Survey {
  uses: PinUses;
  toolSetIds: Set<string>;
}

/** What holds an objective's tools: its agent, and the variation that it names, which may be a draft. */
export const holdersOf = (agentId: string, variationId?: string | null) => [agentId, variationId || []].flat();

/** Every live variation counts, since an objective may get any, and so does every sub-agent, however deep. */
async function heldBy(db: Queries, holders: string[]): Promise<Set<string>> {
  const ids = new Set(holders);
  const counts = (row: VariationRow) => isLive(row) || holders.includes(row.id);
  // A set's iterator also visits what is added on the way.
  for (const id of ids) {
    const held = [
      ...(await Variations.all(db, id))
        .filter(counts)
        .flatMap(({ spec }) => spec.assignments?.map(idOfAssignment) ?? []),
      ...[...(await Pools.byIds(db, [id])).values()].flatMap(memberIdsOf),
    ];
    for (const one of held) ids.add(one);
  }
  return ids;
}

/** Refuses a pin that nothing could use, since a mistyped name would leave the real parameter to the model. */
@Injectable()
export class PinCheck {
  private readonly known = new Cache<Survey>(1000);

  constructor(private readonly database: Database) {}

  /** `holders` are the ids of agents, of their named variations and of tool sets, and `field` is where the request has the pins. */
  async check(view: ConfigView, holders: string[], pins: Pins, field: string, clientTools: ClientTool[] = []) {
    const names = Object.keys(pins);
    if (names.length === 0) return;
    const { uses } = await this.survey(view, holders);
    for (const name of names) {
      const twin = conflictingPin({ [name]: pins[name]! }, pins);
      if (twin) throw invalid(`${field}.${twin}`, `is the same name as "${name}", with another value`);
      const problem = uses.problemWith(name);
      if (problem && usesOfClient(clientTools).problemWith(name)) throw invalid(`${field}.${name}`, problem);
    }
  }

  /** The tool sets that an agent can come to call, and the pins that their overlays and templates name. */
  async reachOf(view: ConfigView, holders: string[]) {
    const { uses, toolSetIds } = await this.survey(view, holders);
    return { toolSetIds: [...toolSetIds], pinnedParameters: uses.expected };
  }

  private survey(view: ConfigView, holders: string[]): Promise<Survey> {
    return this.known.at(view, holders.join(' '), async () => {
      const survey = { uses: new PinUses(), toolSetIds: new Set<string>() };
      const called = await this.addTools(await heldBy(this.database.db, holders), survey);
      if (called.size > 0) await this.addTools(called, survey);
      return survey;
    });
  }

  /** Takes the ids of tools and of whole sets. Gives those of the tools that the scripts among them call. */
  private async addTools(ids: Set<string>, { uses, toolSetIds }: Survey): Promise<Set<string>> {
    const { db } = this.database;
    const single = [...(await WorkspaceTools.byIds(db, [...ids])).values()];
    const called = new Set<string>();
    for (const set of (await ToolSets.byIds(db, [...ids, ...single.map(({ toolSetId }) => toolSetId)])).values()) {
      const { adapter, overlays } = set.spec;
      toolSetIds.add(set.id);
      uses.addSet(adapter, overlays);
      if (isJustInTime(adapter) || (isSynced(adapter) && !set.lastSync)) uses.addUnknownTools();
      const rows = await briefRowsOf(db, set.id, ne(tools.state, 'STATE_ARCHIVED'));
      const hashes = rows.flatMap(({ id, definitionHash }) => (ids.has(set.id) || ids.has(id) ? definitionHash : []));
      const definitions = [...(await definitionsOf(db, set.id, hashes)).values()];
      await inSlices(adding(definitions, uses));
      for (const { toolId } of definitions.flatMap((tool) => scriptOf(tool)?.tools ?? [])) called.add(toolId);
    }
    return called;
  }
}

/** The schemas of a large API take a while to read, and must not hold up other requests. */
function* adding(definitions: Iterable<ToolDefinition>, uses: PinUses): Steps<void> {
  for (const definition of definitions) yield uses.addTool(definition);
}

function usesOfClient(clientTools: ClientTool[]): PinUses {
  const uses = new PinUses();
  for (const tool of clientTools) uses.addTool(defineClientTool(tool));
  return uses;
}
