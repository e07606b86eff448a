import { positionOfEventId } from '@cadenya/contract/ids';
import { stringifyJson } from '@cadenya/contract/json';
import { EgressError, type OutboundResponse, headerOf, readBody } from '@cadenya/egress';
import type { EventEntry } from '@cadenya/loop';
import {
  type DeliveryAttempt,
  type ObjectiveRow,
  agents,
  isAmong,
  ObjectiveLog,
  objectives,
  type webhookDeliveries,
  workspaces,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { Webhook } from 'standardwebhooks';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { Outbound } from '../../catalog/trusted-endpoints/outbound';
import { MediaLinks } from '../../engine/log/media-links';
import { idAs } from '../../engine/log/outbox';
import { presentEvent } from '../../engine/log/present';
import { AccountSecrets } from '../../identity/accounts/account-secrets';
import { Database } from '../../platform/database/database';
import { snakeCase } from '../../platform/http/parse-input';
import { opMetaOf } from '../../platform/resources/metadata';

export type DeliveryRow = typeof webhookDeliveries.$inferSelect;

/** The event that a delivery carries, and where its agent wants it. */
interface Source {
  row: ObjectiveRow;
  entry: EventEntry;
  revision: number;
  url?: string;
}

export const ATTEMPT_MS = 15_000;
const ANSWER_LIMIT_BYTES = 2 ** 20;
const CREDENTIAL = /cookie|auth|token|secret|key/;

async function describe(response: OutboundResponse): Promise<Partial<DeliveryAttempt>> {
  const { status } = response;
  // The status alone says how it went.
  const body = await readBody(response, ANSWER_LIMIT_BYTES).catch(() => undefined);
  const names = Object.keys(response.headers).filter((name) => !CREDENTIAL.test(name));
  return {
    httpStatusCode: status,
    errorMessage: status >= 200 && status < 300 ? '' : `The endpoint answered HTTP ${status}.`,
    responseHeaders: Object.fromEntries(names.map((name) => [name, headerOf(response, name)])),
    responseContentLength: String(body?.length ?? 0),
  };
}

export const blankAttempt = (at: Date, webhookUrl = ''): DeliveryAttempt => ({
  webhookUrl,
  errorMessage: '',
  httpStatusCode: 0,
  latencyMs: 0,
  lastAttemptAt: at.toISOString(),
  responseHeaders: {},
  responseContentLength: '0',
});

/** Makes attempts at deliveries, by the Standard Webhooks specification. */
@Injectable()
export class WebhookSender {
  constructor(
    private readonly database: Database,
    private readonly links: MediaLinks,
    private readonly outbound: Outbound,
    private readonly secrets: AccountSecrets,
    private readonly log: ObjectiveLog,
    private readonly snapshots: Snapshots,
  ) {}

  /**
   * Reads all that some deliveries of one agent need, and gives the function that makes an attempt at one. They go to
   * the agent's URL of today, so one that was taken away gets nothing more. The attempt is then undefined.
   */
  async prepare(deliveries: DeliveryRow[]): Promise<(delivery: DeliveryRow) => Promise<DeliveryAttempt | undefined>> {
    const sourceOf = await this.read(deliveries);
    return async (delivery) => {
      const source = sourceOf(delivery);
      return source?.url ? this.send(source.url, source) : undefined;
    };
  }

  /** What an attempt would post now. It is made from the log, and not stored. */
  async payloadOf(delivery: DeliveryRow) {
    const source = (await this.read([delivery]))(delivery);
    return source && this.payload(source);
  }

  private async read(deliveries: DeliveryRow[]): Promise<(delivery: DeliveryRow) => Source | undefined> {
    const { db } = this.database;
    const ids = deliveries.map(({ objectiveId }) => objectiveId);
    const places = deliveries.map(({ id, objectiveId }) => ({
      objectiveId,
      position: positionOfEventId(idAs('objevt', id))!,
    }));
    const [found, stored] = await Promise.all([
      db
        .select({ row: objectives, spec: agents.spec, revision: workspaces.revision })
        .from(objectives)
        .innerJoin(agents, eq(agents.id, objectives.agentId))
        .innerJoin(workspaces, eq(workspaces.id, objectives.workspaceId))
        .where(isAmong(objectives.id, ids)),
      this.log.readEach(places),
    ]);
    return (delivery) => {
      const owner = found.find(({ row }) => row.id === delivery.objectiveId);
      const entry = stored[deliveries.indexOf(delivery)] as EventEntry | undefined;
      return owner && entry && { row: owner.row, revision: owner.revision, url: owner.spec.webhookEventsUrl, entry };
    };
  }

  private async payload({ row, entry }: Source) {
    const { agent, variation } = await this.snapshots.get(row.snapshotId);
    const objectiveEvent = presentEvent(row, entry, this.links);
    return {
      type: `objective_event.${snakeCase(objectiveEvent.data.type)}`,
      timestamp: objectiveEvent.metadata.createdAt,
      data: { agent: agent.metadata, agentVariation: variation.metadata, objective: opMetaOf(row), objectiveEvent },
    };
  }

  private async send(url: string, source: Source): Promise<DeliveryAttempt> {
    const { row, revision, entry } = source;
    const view = { accountId: row.accountId, workspaceId: row.workspaceId, revision };
    const [body, { webhookEventsHmacSecret }, http] = await Promise.all([
      this.payload(source).then(stringifyJson),
      this.secrets.of(view),
      this.outbound.forAnyHost(view),
    ]);

    const [webhookId, now] = [idAs('wh', entry.id), new Date()];
    const headers = {
      'content-type': 'application/json',
      'webhook-id': webhookId,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(webhookEventsHmacSecret).sign(webhookId, now, body),
    };
    const request = { url, method: 'POST', headers, body, signal: AbortSignal.timeout(ATTEMPT_MS) };
    const outcome = await http(request).then(describe, (error: unknown) => {
      if (error instanceof EgressError) return { errorMessage: error.message };
      throw error;
    });
    return { ...blankAttempt(now, url), ...outcome, latencyMs: Date.now() - now.getTime() };
  }
}
