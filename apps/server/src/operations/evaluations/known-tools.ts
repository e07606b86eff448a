import type { JsonObject } from '@cadenya/contract/json';
import { nameInScript, rootOf, scriptOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { Variations } from '../../catalog/references/agents';
import { Snapshots, type StoredSnapshot } from '../../catalog/snapshots/snapshots';
import { Versions } from '../../catalog/tool-sets/versions';
import { BuiltIns } from '../../engine/built-ins/built-ins';
import { Toolboxes } from '../../engine/toolbox/toolboxes';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import type { AgentTools } from './guards';
import { agentIdsOf } from './models';

/** Finds every tool that a run of an agent could call: on any variation, or through a sub-agent or a saved script. */
@Injectable()
export class KnownTools {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly database: Database,
    private readonly snapshots: Snapshots,
    private readonly toolboxes: Toolboxes,
    private readonly versions: Versions,
  ) {}

  async of(view: ConfigView, agentId: string): Promise<AgentTools> {
    const tools: AgentTools = { schemas: new Map(), isBuiltIn: (name) => this.builtIns.has(name), isPartial: false };
    const agentIds = new Set([agentId]);
    // The set grows as it is walked.
    for (const id of agentIds) {
      for (const variation of await Variations.all(this.database.db, id)) {
        const snapshot = await this.snapshots.named(view, id, variation.id);
        await this.add(snapshot, tools);
        for (const below of snapshot.delegates?.flatMap(agentIdsOf) ?? []) agentIds.add(below);
      }
    }
    return tools;
  }

  private async add(snapshot: StoredSnapshot, tools: AgentTools): Promise<void> {
    const add = (name: string, schema: JsonObject) =>
      tools.schemas.set(name, (tools.schemas.get(name) ?? new Set<JsonObject>()).add(schema));
    const { byName, mayChange } = await this.toolboxes.load(snapshot, {});
    if (mayChange) tools.isPartial = true;
    for (const [name, { offer }] of this.builtIns.of(snapshot)) add(name, offer.parameters);
    for (const [name, { definition }] of byName) {
      add(name, rootOf(definition));
      for (const declared of scriptOf(definition)?.tools ?? []) {
        const version = await this.versions.get(snapshot.scriptSets?.[declared.toolSetId] ?? '');
        const called = version.tools.get(declared.toolId);
        if (called) add(nameInScript(declared), rootOf(called.definition));
      }
    }
  }
}
