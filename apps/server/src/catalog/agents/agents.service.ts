import {
  type Agent,
  AgentSpec,
  type BodyOf,
  type QueryOf,
  type UpdateBody,
  type routes,
  specified,
} from '@cadenya/contract';
import { TERMINAL } from '@cadenya/loop';
import { type Queries, agents, objectives } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, isNull, ne, notInArray, sql } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { type AgentRow, Agents, Variations } from '../references/agents';
import { checkUnused } from '../references/dependents';
import { checkAgent } from './check-agent';
import { presentAgents } from './present';
import { followAgent } from './schedules';
import { checkTraffic } from './traffic';
import { addVariation } from './variations.service';

type Routes = typeof routes.agents;
type State = AgentRow['state'];

/** The state that each verb leads to, and the one that it cannot start from. */
const MOVES: Record<'publish' | 'unpublish' | 'archive' | 'unarchive', { to: State; notFrom?: State }> = {
  publish: { to: 'STATE_PUBLISHED', notFrom: 'STATE_ARCHIVED' },
  unpublish: { to: 'STATE_DRAFT', notFrom: 'STATE_ARCHIVED' },
  archive: { to: 'STATE_ARCHIVED' },
  unarchive: { to: 'STATE_DRAFT', notFrom: 'STATE_PUBLISHED' },
};

const selectionModeOf = (spec: AgentSpec) =>
  specified(spec.variationSelectionMode) ?? 'VARIATION_SELECTION_MODE_WEIGHTED';

const columnsOfSpec = (spec: AgentSpec, before?: AgentSpec) => {
  checkAgent(spec, before);
  const selectionMode = selectionModeOf(spec);
  return { spec: { ...spec, variationSelectionMode: selectionMode }, selectionMode };
};

@Injectable()
export class AgentsService {
  constructor(private readonly database: Database) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const [state, mode] = [specified(query.state), specified(query.variationSelectionMode)];
    const inState = state ? eq(agents.state, state) : ne(agents.state, 'STATE_ARCHIVED');
    const page = await Agents.page(db, workspaceId, query, inState, mode && eq(agents.selectionMode, mode));
    return mapPage(page, (rows) => presentAgents(db, rows));
  }

  create(caller: WorkspaceCaller, { metadata, spec, defaultVariation }: BodyOf<Routes['create']>) {
    return this.write(caller, async (tx) => {
      const row = await Agents.insert(tx, caller, metadata, columnsOfSpec(spec));
      if (defaultVariation) await addVariation(tx, caller, row.id, defaultVariation, 'default_variation.spec');
      return row;
    });
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Agent> {
    const { db } = this.database;
    return (await presentAgents(db, [await Agents.get(db, workspaceId, id)]))[0]!;
  }

  update(caller: WorkspaceCaller, id: string, body: UpdateBody) {
    return this.write(caller, async (tx) => {
      const current = await Agents.get(tx, caller.workspaceId, id);
      const next = updated(current, AgentSpec, body);
      return Agents.update(tx, current, { ...next, ...columnsOfSpec(next.spec, current.spec) });
    });
  }

  move(caller: WorkspaceCaller, id: string, verb: keyof typeof MOVES) {
    return this.write(caller, async (tx) => {
      const current = await Agents.get(tx, caller.workspaceId, id);
      const { to, notFrom } = MOVES[verb];
      if (current.state === notFrom)
        throw wrongState(`Cannot ${verb} an agent that is ${notFrom.replace('STATE_', '').toLowerCase()}.`);
      if (verb === 'publish') {
        const all = await Variations.all(tx, current.id);
        if (all.length === 0) throw wrongState('An agent needs a variation to be published. Add one first.');
        checkTraffic(all, true);
      }
      await followAgent(tx, current.id, verb);
      return Agents.update(tx, current, { state: to });
    });
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const row = await Agents.get(tx, caller.workspaceId, id);
      await checkUnused(tx, row);
      await Agents.remove(tx, row);
      // A runner ends each of its objectives, so those that wait are woken.
      const waits = and(
        eq(objectives.agentId, row.id),
        notInArray(objectives.state, [...TERMINAL]),
        isNull(objectives.lease),
      );
      await tx
        .update(objectives)
        .set({ dueAt: sql`now()` })
        .where(waits);
    });
  }

  private async write(caller: WorkspaceCaller, change: (tx: Queries) => Promise<AgentRow>): Promise<Agent> {
    return (await presentAgents(this.database.db, [await this.database.configure(caller, change)]))[0]!;
  }
}
