import { type Delegate, type Snapshot, assignments as assignmentRows } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, isNull, min, or } from 'drizzle-orm';
import { isLive } from '../../catalog/agents/traffic';
import { delegatesOf } from '../../catalog/pools/delegates';
import { Agents, Variations } from '../../catalog/references/agents';
import { idOfAssignment } from '../../catalog/references/assignments';
import type { VersionedTool } from '../../catalog/tool-sets/versions';
import { Cache, type ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';

export const AGENT_DELETED = "This objective's agent has been deleted.";

/** The ids of the tool sets, tools, sub-agents, pools and memory layers that a variation has. */
export type Assigned = ReadonlySet<string>;

export const isAssigned = (tool: VersionedTool, assigned: Assigned | undefined) =>
  Boolean(tool.isClientTool || assigned?.has(tool.toolSetId) || assigned?.has(tool.id));

/** A sub-agent is had directly or as the member of a pool. */
export const idOfDelegate = ({ callable }: Delegate, agentId: string) =>
  callable.type === 'agent' ? agentId : `${callable.agentPool.id} ${agentId}`;

const idsOf = (delegate: Delegate) =>
  delegate.callable.type === 'agent'
    ? [delegate.callable.agent.id]
    : delegate.members!.map(({ agentId }) => idOfDelegate(delegate, agentId));

/** What an objective's variation has today, which has the last word over its snapshot. */
@Injectable()
export class Assignments {
  private readonly known = new Cache<Assigned | undefined>(5000);
  private readonly ages = new Cache<number | undefined>(5000);

  constructor(private readonly database: Database) {}

  /** Undefined if the agent has been deleted. If only the variation has, what any live one has counts. */
  load(view: ConfigView, { agent, variation }: Snapshot): Promise<Assigned | undefined> {
    return this.known.at(view, variation.metadata.id, async () => {
      const { db } = this.database;
      const all = await Variations.all(db, agent.metadata.id);
      if (all.length === 0 && !(await Agents.find(db, view.workspaceId, agent.metadata.id))) return undefined;
      const own = all.filter(({ id }) => id === variation.metadata.id);
      const ids = new Set<string>();
      for (const { spec } of own.length > 0 ? own : all.filter(isLive)) {
        const { assignments = [], memoryLayerAssignments = [] } = spec;
        const held = [
          ...assignments.filter(({ type }) => type === 'toolSetId' || type === 'toolId').map(idOfAssignment),
          ...((await delegatesOf(db, spec)) ?? []).flatMap(idsOf),
          ...memoryLayerAssignments.map(({ memoryLayerId }) => memoryLayerId),
        ];
        for (const id of held) ids.add(id);
      }
      return ids;
    });
  }

  /** When the variation was given a tool or its set. Taking it away and giving it back makes this later. */
  since(view: ConfigView, { variation }: Snapshot, { id, toolSetId }: VersionedTool): Promise<number | undefined> {
    return this.ages.at(view, `${variation.metadata.id} ${id}`, async () => {
      const rows = assignmentRows;
      const holds = and(eq(rows.toolSetId, toolSetId), or(isNull(rows.toolId), eq(rows.toolId, id)));
      const [first] = await this.database.db
        .select({ at: min(rows.createdAt) })
        .from(rows)
        .where(and(eq(rows.variationId, variation.metadata.id), holds));
      return first?.at?.getTime();
    });
  }
}
