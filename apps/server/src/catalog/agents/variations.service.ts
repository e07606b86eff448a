import {
  type Assignment,
  type BodyOf,
  type ListQuery,
  type UpdateBody,
  type Variation,
  VariationSpec,
  type routes,
} from '@cadenya/contract';
import { type Queries, assignments, variations } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { alreadyExists, invalid, notFound, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { pathsOf, updated } from '../../platform/resources/field-mask';
import { Layers } from '../memory/collections';
import { type AgentRow, Agents, type VariationRow, Variations } from '../references/agents';
import { idOfAssignment } from '../references/assignments';
import { checkUnused } from '../references/dependents';
import { type Target, checkVariation, resolveAssignment } from './check-variation';
import { presentVariations } from './present';
import { checkSchedulesCanRun } from './schedules';
import { checkTraffic, isLive } from './traffic';

type NewVariation = BodyOf<typeof routes.agents.variations.create>;
type LayerAssignment = BodyOf<typeof routes.agents.variations.addMemoryLayer>;
type Change = Partial<VariationRow> & { spec: VariationSpec };

async function writeAssignments(tx: Queries, variationId: string, targets: Target[]): Promise<void> {
  const before = await tx.delete(assignments).where(eq(assignments.variationId, variationId)).returning();
  const since = new Map(before.map(({ toolId, toolSetId, createdAt }) => [toolId ?? toolSetId, createdAt]));
  const rows = targets.map((target, position) => ({
    ...target,
    variationId,
    position,
    createdAt: since.get(target.toolId ?? target.toolSetId),
  }));
  if (rows.length > 0) await tx.insert(assignments).values(rows);
}

const checkTrafficOf = async (tx: Queries, agent: AgentRow) =>
  checkTraffic(await Variations.all(tx, agent.id), agent.state === 'STATE_PUBLISHED');

/** `under` is the path of the variation's spec within the request. */
export async function addVariation(
  tx: Queries,
  caller: WorkspaceCaller,
  agentId: string,
  body: NewVariation,
  under = 'spec',
) {
  const { targets, ...values } = await checkVariation(tx, caller.workspaceId, body.spec, under);
  const row = await Variations.insert(tx, caller, body.metadata, { ...values, agentId });
  await writeAssignments(tx, row.id, targets);
  return row;
}

@Injectable()
export class VariationsService {
  constructor(private readonly database: Database) {}

  async list({ workspaceId }: WorkspaceCaller, agentId: string, query: ListQuery) {
    const { db } = this.database;
    const agent = await Agents.get(db, workspaceId, agentId);
    return mapPage(await Variations.page(db, agent.id, query), (rows) => presentVariations(db, rows));
  }

  async create(caller: WorkspaceCaller, agentId: string, body: NewVariation) {
    const add = async (tx: Queries) => {
      const agent = await Agents.get(tx, caller.workspaceId, agentId);
      const row = await addVariation(tx, caller, agent.id, body);
      await checkTrafficOf(tx, agent);
      return row;
    };
    return this.one(await this.database.configure(caller, add));
  }

  async retrieve({ workspaceId }: WorkspaceCaller, agentId: string, id: string) {
    const { db } = this.database;
    return this.one(await Variations.get(db, (await Agents.get(db, workspaceId, agentId)).id, id));
  }

  update(caller: WorkspaceCaller, agentId: string, id: string, body: UpdateBody) {
    return this.change(caller, agentId, id, (current) => {
      const next = updated(current, VariationSpec, body);
      // A client that replaces the whole spec may not know of roll-outs, and must not make a draft live.
      const isWhole = pathsOf(body.updateMask).some((path) => path === '*' || path === 'spec');
      if (isWhole && next.spec.draft === undefined && next.spec.trafficPercent === undefined)
        next.spec = { ...next.spec, draft: current.spec.draft, trafficPercent: current.spec.trafficPercent };
      // A variation that becomes a draft gives up its share.
      if (next.spec.draft && next.spec.trafficPercent === current.spec.trafficPercent) delete next.spec.trafficPercent;
      return Promise.resolve(next);
    });
  }

  addAssignment(caller: WorkspaceCaller, agentId: string, id: string, assignment: Assignment) {
    return this.change(caller, agentId, id, async ({ spec }, tx) => {
      const added = await resolveAssignment(tx, caller.workspaceId, assignment, '');
      const held = spec.assignments ?? [];
      if (held.map(idOfAssignment).includes(added.id)) throw alreadyExists();
      if (!added.usable) throw invalid(added.field, 'is archived or omitted, so it cannot be assigned');
      return { spec: { ...spec, assignments: [...held, assignment] } };
    });
  }

  removeAssignment(caller: WorkspaceCaller, agentId: string, id: string, assignment: Assignment) {
    return this.change(caller, agentId, id, async ({ spec }, tx) => {
      const removed = await resolveAssignment(tx, caller.workspaceId, assignment, '');
      const rest = (spec.assignments ?? []).filter((held) => idOfAssignment(held) !== removed.id);
      if (rest.length === spec.assignments?.length) throw notFound('assignment', removed.id);
      return { spec: { ...spec, assignments: rest } };
    });
  }

  changeLayer(
    caller: WorkspaceCaller,
    agentId: string,
    id: string,
    verb: 'add' | 'update' | 'remove',
    given: LayerAssignment,
  ) {
    return this.change(caller, agentId, id, async ({ spec }, tx) => {
      const layer = await Layers.named(tx, caller.workspaceId, given.memoryLayerId, 'memory_layer_id');
      const held = spec.memoryLayerAssignments ?? [];
      const others = held.filter(({ memoryLayerId }) => memoryLayerId !== layer.id);
      if (verb === 'add' && others.length < held.length) throw alreadyExists();
      if (verb !== 'add' && others.length === held.length) throw notFound('memory layer assignment', layer.id);
      return { spec: { ...spec, memoryLayerAssignments: verb === 'remove' ? others : [...others, given] } };
    });
  }

  delete(caller: WorkspaceCaller, agentId: string, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const agent = await Agents.get(tx, caller.workspaceId, agentId);
      const row = await Variations.get(tx, agent.id, id);
      if (agent.state === 'STATE_PUBLISHED' && (await tx.$count(variations, eq(variations.agentId, agent.id))) === 1) {
        throw wrongState("This is a published agent's last variation. Add another, or unpublish the agent first.");
      }
      await checkUnused(tx, row);
      await Variations.remove(tx, row);
      await checkTrafficOf(tx, agent);
    });
  }

  private async change(
    caller: WorkspaceCaller,
    agentId: string,
    id: string,
    next: (current: VariationRow, tx: Queries) => Promise<Change>,
  ) {
    const row = await this.database.configure(caller, async (tx) => {
      const agent = await Agents.get(tx, caller.workspaceId, agentId);
      const current = await Variations.get(tx, agent.id, id);
      const change = await next(current, tx);
      const { targets, ...values } = await checkVariation(tx, caller.workspaceId, change.spec, 'spec', current.spec);
      await writeAssignments(tx, current.id, targets);
      const after = { ...current, ...values };
      const isMoved = isLive(after) !== isLive(current) || after.spec.trafficPercent !== current.spec.trafficPercent;
      // Once its traffic is set by hand, there is no promotion left to undo.
      const changed = await Variations.update(tx, current, {
        ...change,
        ...values,
        ...(isMoved && { replaced: null }),
      });
      if (isLive(changed) && !isLive(current)) await checkSchedulesCanRun(tx, changed);
      if (isMoved) await checkTrafficOf(tx, agent);
      return changed;
    });
    return this.one(row);
  }

  private async one(row: VariationRow): Promise<Variation> {
    return (await presentVariations(this.database.db, [row]))[0]!;
  }
}
