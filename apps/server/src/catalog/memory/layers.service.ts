import {
  type BodyOf,
  type MemoryLayer,
  MemoryLayerSpec,
  type QueryOf,
  type UpdateBody,
  type routes,
  specified,
} from '@cadenya/contract';
import { cleanText } from '@cadenya/contract/json';
import { memoryEntries, memoryLayers } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq, like, lte, sql } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { assertParties, partiesInFilter, partyRefsOf } from '../../identity/tenants/parties';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { Sweep } from '../../platform/queues/sweeps';
import { countsBy, likeText, mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { Agents } from '../references/agents';
import { checkUnused } from '../references/dependents';
import { type LayerRow, Layers, isSystemManaged, unexpired } from './collections';

type Routes = typeof routes.memoryLayers;

export function checkEditable(layer: LayerRow): LayerRow {
  if (isSystemManaged(layer))
    throw wrongState('Only its agent writes to this episodic layer. It can be read, and deleted in whole or in part.');
  return layer;
}

@Injectable()
export class LayersService {
  constructor(private readonly database: Database) {}

  @Sweep('expired memory')
  async purgeExpired(): Promise<void> {
    for (const table of [memoryEntries, memoryLayers])
      await this.database.db.delete(table).where(lte(table.expiresAt, sql`now()`));
  }

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const agent = query.agentId ? await Agents.named(db, workspaceId, query.agentId, 'agent_id') : undefined;
    const { tenantId, subjectId } = await partiesInFilter(db, workspaceId, query);
    const type = specified(query.type);
    const page = await Layers.page(
      db,
      workspaceId,
      query,
      type && eq(memoryLayers.type, type),
      agent && eq(memoryLayers.agentId, agent.id),
      tenantId ? eq(memoryLayers.tenantId, tenantId) : undefined,
      subjectId ? eq(memoryLayers.subjectId, subjectId) : undefined,
      query.episodicKeyPrefix ? like(memoryLayers.episodicKey, `${likeText(query.episodicKeyPrefix)}%`) : undefined,
    );
    return mapPage(page, (rows) => this.present(rows));
  }

  async create(caller: WorkspaceCaller, body: BodyOf<Routes['create']>): Promise<MemoryLayer> {
    const row = await this.database.db.transaction(async (tx) =>
      Layers.insert(tx, caller, body.metadata, {
        type: specified(body.spec.type) ?? 'MEMORY_LAYER_TYPE_SKILLS',
        description: cleanText(body.spec.description ?? ''),
        ...(await assertParties(tx, caller, body)),
      }),
    );
    return (await this.present([row]))[0]!;
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<MemoryLayer> {
    return (await this.present([await Layers.get(this.database.db, workspaceId, id)]))[0]!;
  }

  async update(caller: WorkspaceCaller, id: string, body: UpdateBody): Promise<MemoryLayer> {
    const row = await this.database.configure(caller, async (tx) => {
      const current = checkEditable(await Layers.get(tx, caller.workspaceId, id));
      const { type, description } = current;
      const { spec, ...metadata } = updated({ ...current, spec: { type, description } }, MemoryLayerSpec, body);
      if ((specified(spec.type) ?? type) !== type)
        throw invalid('spec.type', 'cannot be changed; create another layer');
      return Layers.update(tx, current, { ...metadata, description: cleanText(spec.description ?? '') });
    });
    return (await this.present([row]))[0]!;
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const row = await Layers.get(tx, caller.workspaceId, id);
      await checkUnused(tx, row);
      await Layers.remove(tx, row);
    });
  }

  private async present(rows: LayerRow[]): Promise<MemoryLayer[]> {
    const { db } = this.database;
    const [ids, agentIds] = [rows.map(({ id }) => id), rows.flatMap(({ agentId }) => agentId ?? [])];
    const [makerOf, partiesOf, agents, entryCountOf] = await Promise.all([
      makersOf(db, rows),
      partyRefsOf(db, rows),
      Agents.byIds(db, agentIds),
      countsBy(db, memoryEntries.layerId, ids, unexpired(memoryEntries)),
    ]);
    return rows.map((row) => {
      const agent = agents.get(row.agentId ?? '');
      return {
        metadata: metaOf(row),
        spec: {
          type: row.type,
          description: row.description,
          systemManaged: isSystemManaged(row),
          expiresAt: row.expiresAt?.toISOString(),
          agentId: row.agentId ?? '',
          episodicKey: row.episodicKey,
          tenantId: row.tenantId ?? undefined,
          subjectId: row.subjectId ?? undefined,
        },
        info: {
          entryCount: entryCountOf(row.id),
          agent: agent && metaOf(agent),
          ...partiesOf(row),
          createdBy: makerOf(row),
        },
      };
    });
  }
}
