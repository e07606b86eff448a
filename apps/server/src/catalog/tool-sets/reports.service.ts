import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { QueryOf, routes } from '@cadenya/contract';
import { assignments, toolSetDocuments, variations } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, inArray, min } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';
import { Collection, mapPage } from '../../platform/resources/collection';
import { metaOf, opMetaOf } from '../../platform/resources/metadata';
import { Models } from '../models/collections';
import { Agents } from '../references/agents';
import { ToolSetEvents, ToolSets, Tools } from './collections';
import { withCounts } from './sync-events';

type Routes = typeof routes.toolSets;

const WorkspaceVariations = new Collection(variations, {
  noun: 'variation',
  prefix: 'agentvar',
  parent: variations.workspaceId,
});

/** What can be read about tool sets beyond the sets themselves. */
@Injectable()
export class ToolSetReports {
  constructor(private readonly database: Database) {}

  async events({ workspaceId }: WorkspaceCaller, id: string, query: QueryOf<Routes['listEvents']>) {
    const { db } = this.database;
    const set = await ToolSets.get(db, workspaceId, id);
    return mapPage(await ToolSetEvents.page(db, set.id, query), async (rows) => {
      const makerOf = query.includeInfo ? await makersOf(db, rows) : undefined;
      return rows.map((row) => ({
        metadata: opMetaOf(row),
        toolSetId: set.id,
        info: makerOf && { toolSet: metaOf(set), createdBy: makerOf(row) },
        event: withCounts(row.event),
      }));
    });
  }

  async document({ workspaceId }: WorkspaceCaller, id: string) {
    const { db } = this.database;
    const set = await ToolSets.get(db, workspaceId, id);
    const [stored] = await db.select().from(toolSetDocuments).where(eq(toolSetDocuments.toolSetId, set.id));
    if (!stored) throw wrongState(set.deferred ?? 'Only an OpenAPI tool set has a document.');
    return { spec: (await promisify(gunzip)(stored.content)).toString() };
  }

  async usage({ workspaceId }: WorkspaceCaller, id: string, { toolId, ...query }: QueryOf<Routes['listUsage']>) {
    const { db } = this.database;
    const set = await ToolSets.get(db, workspaceId, id);
    const tool = toolId ? await Tools.named(db, set.id, toolId, 'tool_id') : undefined;
    const holding = and(eq(assignments.toolSetId, set.id), tool && eq(assignments.toolId, tool.id));
    const holders = db.select({ id: assignments.variationId }).from(assignments).where(holding);
    return mapPage(
      await WorkspaceVariations.page(db, workspaceId, query, inArray(variations.id, holders)),
      async (rows) => {
        const owners = await Agents.byIds(
          db,
          rows.map(({ agentId }) => agentId),
        );
        const models = await Models.byIds(
          db,
          rows.map(({ modelId }) => modelId),
        );
        const since = await db
          .select({ id: assignments.variationId, at: min(assignments.createdAt) })
          .from(assignments)
          .where(holding)
          .groupBy(assignments.variationId);
        return rows.map((row) => {
          const model = models.get(row.modelId);
          return {
            agent: metaOf(owners.get(row.agentId)!),
            agentVariation: metaOf(row),
            model: model && metaOf(model),
            assignedAt: (since.find((one) => one.id === row.id)?.at ?? row.updatedAt).toISOString(),
          };
        });
      },
    );
  }
}
