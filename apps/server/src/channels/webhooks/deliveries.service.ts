import { type QueryOf, type WebhookDelivery, type routes, specified } from '@cadenya/contract';
import { webhookDeliveries as deliveries } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq, sql } from 'drizzle-orm';
import { Agents } from '../../catalog/references/agents';
import { Objectives } from '../../engine/log/collections';
import { Outbox, idAs } from '../../engine/log/outbox';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { requireScope } from '../../identity/accounts/require-scope';
import { Database } from '../../platform/database/database';
import { notFound, wrongState } from '../../platform/http/api-error';
import { Collection, mapPage } from '../../platform/resources/collection';
import { opMetaOf } from '../../platform/resources/metadata';
import { type DeliveryRow, WebhookSender, blankAttempt } from './webhook-sender';

const Deliveries = new Collection(deliveries, { noun: 'delivery', prefix: 'whkdlv', parent: deliveries.agentId });

function present(row: DeliveryRow, url: string | undefined): WebhookDelivery {
  const { id, agentId, objectiveId, status, eventType, attemptCount } = row;
  const ids = { agentId, objectiveId, objectiveEventId: idAs('objevt', id), webhookId: idAs('wh', id) };
  const attempt = row.lastAttempt ?? blankAttempt(row.createdAt, url);
  const nextAttemptAt = row.dueAt?.toISOString();
  return { metadata: opMetaOf(row), data: { ...ids, status, eventType, attemptCount, ...attempt, nextAttemptAt } };
}

@Injectable()
export class DeliveriesService {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly sender: WebhookSender,
  ) {}

  async list(
    { workspaceId }: WorkspaceCaller,
    agentId: string,
    query: QueryOf<typeof routes.agents.listWebhookDeliveries>,
  ) {
    const { db } = this.database;
    const agent = await Agents.get(db, workspaceId, agentId);
    const objective = query.objectiveId
      ? await Objectives.named(db, workspaceId, query.objectiveId, 'objective_id')
      : undefined;
    const [eventType, status] = [specified(query.eventType), specified(query.status)];
    const page = await Deliveries.page(
      db,
      agent.id,
      query,
      objective && eq(deliveries.objectiveId, objective.id),
      eventType && eq(deliveries.eventType, eventType),
      status && eq(deliveries.status, status),
    );
    return mapPage(page, (rows) => rows.map((row) => present(row, agent.spec.webhookEventsUrl)));
  }

  async retrieve(caller: WorkspaceCaller, agentId: string, id: string) {
    const { row, url } = await this.find(caller, agentId, id);
    const payload = await this.sender.payloadOf(row);
    if (!payload) throw notFound('delivery', id);
    return { ...present(row, url), payload };
  }

  /** The count of attempts goes on, so one that had failed for good gets one more. */
  async resend(caller: WorkspaceCaller, agentId: string, id: string): Promise<WebhookDelivery> {
    const { row, url } = await this.find(caller, agentId, id);
    if (!url) throw wrongState('This agent has no webhook URL. Give it one, and then send the event again.');
    const [due] = await this.database.db
      .update(deliveries)
      .set({ status: 'WEBHOOK_DELIVERY_STATUS_PENDING', dueAt: sql`now()` })
      .where(eq(deliveries.id, row.id))
      .returning();
    if (!due) throw notFound('delivery', id);
    this.outbox.announce(row.agentId);
    return present(due, url);
  }

  private async find(caller: WorkspaceCaller, agentId: string, id: string) {
    requireScope(caller, 'objectives:read', "a delivery holds an objective's event, so this needs objectives:read too");
    const { db } = this.database;
    const agent = await Agents.get(db, caller.workspaceId, agentId);
    return { row: await Deliveries.get(db, agent.id, id), url: agent.spec.webhookEventsUrl };
  }
}
