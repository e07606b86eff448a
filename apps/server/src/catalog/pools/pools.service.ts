import {
  type AgentPool,
  AgentPoolSpec,
  type BodyOf,
  type QueryOf,
  type UpdateBody,
  type routes,
  specified,
} from '@cadenya/contract';
import { isObject } from '@cadenya/contract/json';
import { type Queries, agentPools } from '@cadenya/store';
import { schemaProblem } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq, ne } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { type AgentRow, Agents } from '../references/agents';
import { checkUnused } from '../references/dependents';
import { type PoolRow, Pools, memberIdsOf } from './collections';
import { MEMBER } from './delegates';

type Routes = typeof routes.agentPools;
type State = PoolRow['state'];

/** The state that each verb leads to, and the one that it cannot start from. */
const MOVES: Record<'activate' | 'deactivate' | 'archive' | 'unarchive', { to: State; notFrom?: State }> = {
  activate: { to: 'AGENT_POOL_STATE_ACTIVE', notFrom: 'AGENT_POOL_STATE_ARCHIVED' },
  deactivate: { to: 'AGENT_POOL_STATE_INACTIVE', notFrom: 'AGENT_POOL_STATE_ARCHIVED' },
  archive: { to: 'AGENT_POOL_STATE_ARCHIVED' },
  unarchive: { to: 'AGENT_POOL_STATE_INACTIVE', notFrom: 'AGENT_POOL_STATE_ACTIVE' },
};

async function check(tx: Queries, workspaceId: string, { assignments, state }: AgentPoolSpec): Promise<void> {
  for (const [index, { agentId }] of assignments.entries())
    await Agents.named(tx, workspaceId, agentId, `spec.assignments[${index}].agent_id`);
  const problem = state && schemaProblem(state);
  if (problem) throw invalid('spec.state', problem);
  if (isObject(state?.properties) && MEMBER in state.properties)
    throw invalid('spec.state', `cannot have a property called ${MEMBER}, which chooses the member`);
}

const hasPublishedMember = (pool: PoolRow, agents: Map<string, AgentRow>) =>
  memberIdsOf(pool).some((id) => agents.get(id)?.state === 'STATE_PUBLISHED');

@Injectable()
export class PoolsService {
  constructor(private readonly database: Database) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const state = specified(query.state);
    const inState = state ? eq(agentPools.state, state) : ne(agentPools.state, 'AGENT_POOL_STATE_ARCHIVED');
    return mapPage(await Pools.page(this.database.db, workspaceId, query, inState), (rows) => this.present(rows));
  }

  create(caller: WorkspaceCaller, { metadata, spec }: BodyOf<Routes['create']>) {
    return this.write(caller, async (tx) => {
      await check(tx, caller.workspaceId, spec);
      return Pools.insert(tx, caller, metadata, { spec });
    });
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<AgentPool> {
    return (await this.present([await Pools.get(this.database.db, workspaceId, id)]))[0]!;
  }

  update(caller: WorkspaceCaller, id: string, body: UpdateBody) {
    return this.write(caller, async (tx) => {
      const current = await Pools.get(tx, caller.workspaceId, id);
      const next = updated(current, AgentPoolSpec, body);
      await check(tx, caller.workspaceId, next.spec);
      return Pools.update(tx, current, next);
    });
  }

  move(caller: WorkspaceCaller, id: string, verb: keyof typeof MOVES) {
    return this.write(caller, async (tx) => {
      const current = await Pools.get(tx, caller.workspaceId, id);
      const { to, notFrom } = MOVES[verb];
      if (current.state === notFrom)
        throw wrongState(`Cannot ${verb} a pool that is ${notFrom.replace('AGENT_POOL_STATE_', '').toLowerCase()}.`);
      if (verb === 'activate' && !hasPublishedMember(current, await Agents.byIds(tx, memberIdsOf(current))))
        throw wrongState('A pool needs a published member to be activated. Publish one first.');
      return Pools.update(tx, current, { state: to });
    });
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const row = await Pools.get(tx, caller.workspaceId, id);
      await checkUnused(tx, row);
      await Pools.remove(tx, row);
    });
  }

  private async write(caller: WorkspaceCaller, change: (tx: Queries) => Promise<PoolRow>): Promise<AgentPool> {
    return (await this.present([await this.database.configure(caller, change)]))[0]!;
  }

  private async present(rows: PoolRow[]): Promise<AgentPool[]> {
    const { db } = this.database;
    const [makerOf, members] = await Promise.all([makersOf(db, rows), Agents.byIds(db, rows.flatMap(memberIdsOf))]);
    const isIdle = (row: PoolRow) => row.state === 'AGENT_POOL_STATE_ACTIVE' && !hasPublishedMember(row, members);
    return rows.map((row) => ({
      metadata: metaOf(row),
      spec: row.spec,
      info: {
        assignedAgents: row.spec.assignments.length,
        problem: isIdle(row) ? 'None of its members is published, so it takes no task.' : undefined,
        createdBy: makerOf(row),
      },
      state: row.state,
    }));
  }
}
