import { type BodyOf, type Feedback, type ListQuery, type QueryOf, type routes, specified } from '@cadenya/contract';
import { cleanText } from '@cadenya/contract/json';
import { feedback } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq, sql } from 'drizzle-orm';
import { Agents, Variations } from '../../catalog/references/agents';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { alreadyExists, wrongState } from '../../platform/http/api-error';
import { Collection, holdsText, mapPage } from '../../platform/resources/collection';
import { opMetaOf } from '../../platform/resources/metadata';
import { Objectives } from '../log/collections';

const ObjectiveFeedback = new Collection(feedback, { noun: 'feedback', prefix: 'objfb', parent: feedback.objectiveId });
const AgentFeedback = new Collection(feedback, { noun: 'feedback', prefix: 'objfb', parent: feedback.agentId });

@Injectable()
export class FeedbackService {
  constructor(
    private readonly database: Database,
    private readonly snapshots: Snapshots,
  ) {}

  async create(
    { accountId, workspaceId, profileId }: WorkspaceCaller,
    id: string,
    { metadata, data }: BodyOf<typeof routes.objectives.createFeedback>,
  ) {
    const { db } = this.database;
    const objective = await Objectives.get(db, workspaceId, id);
    if (objective.isReplay)
      throw wrongState("A replay takes no feedback, which would count for its variation's score.");
    const { variation } = await this.snapshots.get(objective.snapshotId);
    const rows = await db
      .insert(feedback)
      .values({
        id: ObjectiveFeedback.newId(),
        accountId,
        workspaceId,
        profileId,
        externalId: metadata?.externalId || null,
        labels: metadata?.labels,
        agentId: objective.agentId,
        objectiveId: objective.id,
        variationId: variation.metadata.id,
        score: data.score,
        comment: data.comment && cleanText(data.comment),
      })
      .onConflictDoNothing()
      .returning();
    if (rows.length === 0) throw alreadyExists();
    return (await this.present(rows))[0]!;
  }

  async listOfObjective({ workspaceId }: WorkspaceCaller, id: string, query: ListQuery) {
    const { db } = this.database;
    const objective = await Objectives.get(db, workspaceId, id);
    return mapPage(await ObjectiveFeedback.page(db, objective.id, query), (rows) => this.present(rows));
  }

  async listOfAgent({ workspaceId }: WorkspaceCaller, id: string, query: QueryOf<typeof routes.agents.listFeedback>) {
    const { db } = this.database;
    const { agentVariationId, createdAfter, createdBefore } = query;
    const agent = await Agents.get(db, workspaceId, id);
    const variation = agentVariationId
      ? await Variations.named(db, agent.id, agentVariationId, 'agent_variation_id')
      : undefined;
    const sentiment = specified(query.sentiment);
    const page = await AgentFeedback.page(
      db,
      agent.id,
      query,
      variation && eq(feedback.variationId, variation.id),
      sentiment && eq(sql`sign(${feedback.score})`, sentiment === 'FEEDBACK_SENTIMENT_POSITIVE' ? 1 : -1),
      query.query ? holdsText(feedback.comment, query.query) : undefined,
      createdAfter ? AgentFeedback.made('after', new Date(createdAfter)) : undefined,
      createdBefore ? AgentFeedback.made('before', new Date(createdBefore)) : undefined,
    );
    return mapPage(page, (rows) => this.present(rows));
  }

  private async present(rows: (typeof feedback.$inferSelect)[]): Promise<Feedback[]> {
    const { db } = this.database;
    const makerOf = await makersOf(db, rows);
    const variations = await Variations.byIds(
      db,
      rows.map(({ variationId }) => variationId),
    );
    return rows.map((row) => ({
      metadata: opMetaOf(row),
      data: { score: row.score, comment: row.comment ?? undefined },
      info: {
        submittedBy: makerOf(row),
        objective: { id: row.objectiveId },
        agentVariation: { id: row.variationId, name: variations.get(row.variationId)?.name },
      },
    }));
  }
}
