import { type DeliveryAttempt, webhookDeliveries as deliveries } from '@cadenya/store';
import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { and, eq, lte, sql } from 'drizzle-orm';
import { Database } from '../platform/database';
import { QueueWorker } from '../platform/queue-worker';
import { WEBHOOKS } from '../platform/queues';
import { Sweeps } from '../platform/sweeper';
import { Telemetry } from '../telemetry/telemetry';
import { Outbox } from './outbox';
import { ATTEMPT_MS, type DeliveryRow, WebhookSender } from './webhook-sender';

/** The waits between a delivery's five attempts. */
const RETRY_SECONDS = [5, 60, 600, 3600];

/** Requests at once for one agent, in one process. A slow endpoint thus holds up only its own agent. */
const LANES = 4;

/** A claim outlasts an attempt. If its process dies, the delivery simply becomes due again. */
const CLAIM_SECONDS = (2 * ATTEMPT_MS) / 1000;

const isDue = lte(deliveries.dueAt, sql`now()`);
const after = (seconds: number) => sql`now() + make_interval(secs => ${seconds}::float)`;

function verdictOn(attempt: DeliveryAttempt | undefined, attemptCount: number) {
  if (!attempt) return { status: 'WEBHOOK_DELIVERY_STATUS_DISABLED', attemptCount: attemptCount - 1 } as const;
  if (attempt.httpStatusCode === 410) return { status: 'WEBHOOK_DELIVERY_STATUS_DISABLED' } as const;
  if (!attempt.errorMessage) return { status: 'WEBHOOK_DELIVERY_STATUS_COMPLETED' } as const;
  const wait = RETRY_SECONDS[attemptCount - 1];
  return wait ? { dueAt: after(wait) } : ({ status: 'WEBHOOK_DELIVERY_STATUS_FAILED' } as const);
}

/** Empties the outbox. A job only opens lanes, each of which sends until nothing of its agent is due. */
@Processor(WEBHOOKS)
export class WebhooksWorker extends QueueWorker {
  private readonly lanes = new Map<string, number>();
  private stopping = false;

  constructor(
    private readonly database: Database,
    private readonly sender: WebhookSender,
    private readonly telemetry: Telemetry,
    outbox: Outbox,
    sweeps: Sweeps,
  ) {
    super();
    sweeps.add('webhooks', async () => {
      const due = await database.db.selectDistinct({ agentId: deliveries.agentId }).from(deliveries).where(isDue);
      for (const { agentId } of due) outbox.announce(agentId);
    });
  }

  process(job: Job<{ agentIds: string[] }>): Promise<void> {
    for (const agentId of job.data.agentIds) void this.openLane(agentId);
    return Promise.resolve();
  }

  override onModuleDestroy(): Promise<void> {
    this.stopping = true;
    return super.onModuleDestroy();
  }

  private async openLane(agentId: string): Promise<void> {
    const open = this.lanes.get(agentId) ?? 0;
    if (open === LANES) return;
    this.lanes.set(agentId, open + 1);
    try {
      while (!this.stopping) {
        const [delivery] = await this.claim(agentId);
        if (!delivery) break;
        void this.openLane(agentId);
        await this.deliver(delivery);
      }
    } catch (error) {
      this.logger.warn('a webhook was not sent', error, { agentId });
    } finally {
      const left = this.lanes.get(agentId)! - 1;
      if (left > 0) this.lanes.set(agentId, left);
      else this.lanes.delete(agentId);
    }
  }

  private claim(agentId: string): Promise<DeliveryRow[]> {
    const { db } = this.database;
    const next = db
      .select({ id: deliveries.id })
      .from(deliveries)
      .where(and(eq(deliveries.agentId, agentId), isDue))
      .orderBy(deliveries.dueAt, deliveries.id)
      .limit(1)
      .for('no key update', { skipLocked: true });
    return db
      .update(deliveries)
      .set({ dueAt: after(CLAIM_SECONDS), attemptCount: sql`${deliveries.attemptCount} + 1` })
      .where(sql`${deliveries.id} = (${next})`)
      .returning();
  }

  private async deliver(delivery: DeliveryRow): Promise<void> {
    const { id, attemptCount } = delivery;
    const lastAttempt = await this.sender.attempt(delivery);
    const verdict = verdictOn(lastAttempt, attemptCount);
    const failure = 'dueAt' in verdict ? 'retrying' : 'abandoned';
    if (lastAttempt) this.telemetry.webhookAttempted(lastAttempt.errorMessage ? failure : 'delivered');
    await this.database.db
      .update(deliveries)
      .set({ lastAttempt, dueAt: null, ...verdict })
      .where(and(eq(deliveries.id, id), eq(deliveries.attemptCount, attemptCount)));
  }
}
