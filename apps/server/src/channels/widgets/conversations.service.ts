import {
  type BodyOf,
  type Conversation,
  CreateObjective,
  type Page,
  type QueryOf,
  type QueuedAction,
  type QueuedMessage,
  type WidgetEvent,
  type conversationRoutes,
} from '@cadenya/contract';
import { type CallState, type Idempotency, isEvent, isTerminal } from '@cadenya/loop';
import { type ObjectiveRow, objectives } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, desc, eq, isNull, sql } from 'drizzle-orm';
import { SessionBinding, maySee } from '../../engine/context/session-binding';
import { MediaLinks } from '../../engine/log/media-links';
import { presentEvent } from '../../engine/log/present';
import { EventsService } from '../../engine/objectives/events.service';
import { hasCall } from '../../engine/objectives/find-calls';
import { sendOnce } from '../../engine/objectives/idempotency';
import { NotWaiting } from '../../engine/objectives/late-answer';
import { ObjectivesService } from '../../engine/objectives/objectives.service';
import { SteeringService } from '../../engine/objectives/steering.service';
import { ToolCallsService } from '../../engine/objectives/tool-calls.service';
import { Database } from '../../platform/database/database';
import { ApiError, invalid, notFound } from '../../platform/http/api-error';
import { parseInput } from '../../platform/http/parse-input';
import { DEFAULT_PAGE_SIZE, foreignCursor, mapPage, toPage } from '../../platform/resources/collection';
import { visitorEvent } from './visitor-events';
import { type Visitor, Visitors } from './visitors';

type Routes = typeof conversationRoutes;

const TITLE_CHARACTERS = 80;

/** History belongs to a subject on a widget and its agent, across sessions. */
const historyOf = ({ session }: Visitor) =>
  and(
    eq(objectives.subjectId, session.subjectId),
    eq(objectives.widgetId, session.widgetId),
    eq(objectives.agentId, session.agentId),
    isNull(objectives.parentId),
  );

/** A visitor's idempotency keys belong to the same history, so they outlive a session. */
export const ownerOf = ({ session }: Visitor) => [session.subjectId, session.widgetId, session.agentId];

const present = ({ id, setup, state, createdAt, lastActiveAt }: ObjectiveRow): Conversation => ({
  id,
  title: setup.firstUserMessage.slice(0, TITLE_CHARACTERS).toWellFormed(),
  state: isTerminal(state) ? 'STATE_CLOSED' : state === 'OBJECTIVE_STATE_WAITING' ? 'STATE_OPEN' : 'STATE_RESPONDING',
  createdAt: createdAt.toISOString(),
  lastActiveAt: lastActiveAt.toISOString(),
});

const queuedMessagesIn = ({ metadata, objectiveId, state, data }: QueuedAction): QueuedMessage[] =>
  data.type === 'userMessage'
    ? [
        {
          id: metadata.id,
          conversationId: objectiveId,
          content: data.userMessage.content,
          files: data.userMessage.files,
          state,
          createdAt: metadata.createdAt,
        },
      ]
    : [];

/** Objectives as a visitor may see and steer them. */
@Injectable()
export class ConversationsService {
  constructor(
    private readonly binding: SessionBinding,
    private readonly database: Database,
    private readonly visitors: Visitors,
    private readonly objectives: ObjectivesService,
    private readonly steering: SteeringService,
    private readonly calls: ToolCallsService,
    private readonly events: EventsService,
    private readonly links: MediaLinks,
  ) {}

  /** Any objective but the visitor's own does not exist. */
  async own(visitor: Visitor, id: string): Promise<ObjectiveRow> {
    const [row] = await this.database.db
      .select()
      .from(objectives)
      .where(and(eq(objectives.id, id), historyOf(visitor)));
    if (!row || !maySee(visitor.session, row)) throw notFound('conversation', id);
    return row;
  }

  /** The same, for a visitor who is about to make it go on. */
  async join(visitor: Visitor, id: string): Promise<ObjectiveRow> {
    return this.binding.adopt(await this.own(visitor, id), visitor.session);
  }

  async list(
    visitor: Visitor,
    { limit = DEFAULT_PAGE_SIZE, cursor }: QueryOf<Routes['list']>,
  ): Promise<Page<Conversation>> {
    const [, time, id] = /^(\d{1,14})\.(\w+)$/.exec(cursor ?? '') ?? [];
    if (cursor && !id) throw foreignCursor();
    const rows: ObjectiveRow[] = [];
    let last = id ? { lastActiveAt: new Date(Number(time)), id } : undefined;
    // Pins are in a row's text, so those that conflict are left out here.
    for (let hasMore = true; hasMore && rows.length <= limit;) {
      const before =
        last &&
        sql`(${objectives.lastActiveAt}, ${objectives.id}) < (${last.lastActiveAt.toISOString()}::timestamptz, ${last.id})`;
      const some = await this.database.db
        .select()
        .from(objectives)
        .where(and(historyOf(visitor), before))
        .orderBy(desc(objectives.lastActiveAt), desc(objectives.id))
        .limit(limit + 1);
      rows.push(...some.filter((row) => maySee(visitor.session, row)));
      [last, hasMore] = [some.at(-1), some.length > limit];
    }
    return mapPage(
      toPage(rows, limit, (row) => `${row.lastActiveAt.getTime()}.${row.id}`),
      (items) => items.map(present),
    );
  }

  async create(
    visitor: Visitor,
    { message, attachments, clientTools }: BodyOf<Routes['create']>,
    idempotency?: Idempotency,
  ): Promise<Conversation> {
    const {
      id: widgetSessionId,
      widgetId,
      tenantId,
      subjectId,
      agentId,
      variationId,
      labels,
      pinnedParameters,
    } = visitor.session;
    if (!message.trim() && !attachments?.length) throw invalid('message', 'must not be blank');
    const given = parseInput(CreateObjective.shape.clientTools, clientTools, 'clientTools');
    const body = {
      agentId,
      variationId: variationId ?? undefined,
      // The variation's template would stand in for an empty one, and a visitor may not read that.
      firstUserMessage: message || ' ',
      attachments,
      metadata: { labels },
      pinnedParameters,
      // A page must not be able to stand in for an assigned tool and invent its results.
      clientTools: given && { definitions: given.definitions.map((tool) => ({ ...tool, yields: true })) },
    };
    const origin = { tenantId, subjectId, widgetId, widgetSessionId };
    const lentSecrets = this.binding.secretNamesOf(visitor.session);
    const start = () =>
      this.objectives.start(visitor.caller, body, { origin, lentSecrets }, idempotency).catch((error: unknown) => {
        // Any other refusal is about the agent's set-up, and may quote its prompt.
        const isVisitors =
          !(error instanceof ApiError) ||
          error.info.violations?.every(({ field }) => /^(client_tools|attachments)/.test(field));
        throw isVisitors
          ? error
          : new ApiError('failed_precondition', 'This assistant is not available.', {
              reason: 'ASSISTANT_UNAVAILABLE',
            });
      });
    const row = await sendOnce(
      idempotency,
      async () => (await this.visitors.spendMessage(visitor, start)).row,
      async (repeated) => {
        const first = await this.objectives.findStarted(visitor.caller, repeated);
        if (first) await this.own(visitor, first.id);
        return first;
      },
    );
    return present(row);
  }

  async retrieve(visitor: Visitor, id: string): Promise<Conversation> {
    return present(await this.own(visitor, id));
  }

  async continue(visitor: Visitor, id: string, body: BodyOf<Routes['continue']>, idempotency?: Idempotency) {
    await this.join(visitor, id);
    const answer = await sendOnce(
      idempotency,
      () => this.visitors.spendMessage(visitor, () => this.steering.send(visitor.caller, id, body, idempotency)),
      (repeated) => this.steering.findSent(visitor.caller, id, repeated),
    );
    return answer.type === 'queuedAction'
      ? ({ type: 'queuedMessage', queuedMessage: queuedMessagesIn(answer.queuedAction)[0]! } as const)
      : ({ type: 'conversation', conversation: await this.retrieve(visitor, id) } as const);
  }

  async interrupt(visitor: Visitor, id: string): Promise<void> {
    await this.steering.interrupt(visitor.caller, (await this.own(visitor, id)).id);
  }

  /** It calls the model as a message does, so it draws on the allowance. */
  async retry(visitor: Visitor, id: string, body: BodyOf<Routes['retry']>): Promise<void> {
    await this.join(visitor, id);
    await this.visitors.spendMessage(visitor, () => this.steering.retry(visitor.caller, id, body));
  }

  async listEvents(visitor: Visitor, id: string, { limit = DEFAULT_PAGE_SIZE, cursor }: QueryOf<Routes['listEvents']>) {
    const row = await this.own(visitor, id);
    const after = cursor ? await this.events.entryOf(row, cursor) : { position: 0 };
    if (!after) throw foreignCursor();
    const found: WidgetEvent[] = [];
    for await (const entry of this.events.scan(row, after.position, 'on')) {
      const event = isEvent(entry) ? visitorEvent(id, presentEvent(row, entry, this.links), entry) : undefined;
      if (event && found.push(event) > limit) break;
    }
    return toPage(found, limit, (last) => last.id);
  }

  /** The same decision again succeeds, and does nothing. */
  async decide(visitor: Visitor, id: string, callId: string, verdict: 'approve' | 'deny'): Promise<void> {
    await this.checkCall(visitor, id, callId, (call) => call.visitor?.mayApprove, 'Only staff can decide this call.');
    try {
      if (verdict === 'approve') await this.calls.approve(visitor.caller, id, callId, {});
      else await this.calls.deny(visitor.caller, id, callId, { memo: 'The user declined.' });
    } catch (error) {
      const repeat = verdict === 'approve' ? 'TOOL_CALL_ALREADY_APPROVED' : 'TOOL_CALL_ALREADY_DENIED';
      if (!(error instanceof NotWaiting && error.reason === repeat)) throw error;
    }
  }

  async setContent(visitor: Visitor, id: string, callId: string, text: string): Promise<void> {
    await this.checkCall(
      visitor,
      id,
      callId,
      (call) => call.tool?.clientTool,
      'A page can answer only its own client tools.',
    );
    await this.calls.setContent(visitor.caller, id, callId, { content: [{ type: 'text', text: { text } }] });
  }

  async listQueued(visitor: Visitor, id: string, query: QueryOf<Routes['listQueued']>) {
    const page = await this.steering.listActions(visitor.caller, (await this.own(visitor, id)).id, query);
    return mapPage(page, (actions) => actions.flatMap(queuedMessagesIn));
  }

  async removeQueued(visitor: Visitor, id: string, queuedId: string): Promise<QueuedMessage> {
    const { state } = await this.objectives.load(visitor.caller, (await this.own(visitor, id)).id);
    if (state.actions.get(queuedId)?.data.type !== 'userMessage') throw notFound('queued message', queuedId);
    return queuedMessagesIn(await this.steering.removeAction(visitor.caller, id, queuedId))[0]!;
  }

  private async checkCall(
    visitor: Visitor,
    id: string,
    callId: string,
    allows: (call: CallState) => boolean | undefined,
    refusal: string,
  ) {
    const { state } = await this.objectives.loadState(
      visitor.caller,
      (await this.join(visitor, id)).id,
      hasCall(callId),
    );
    const call = state.calls.get(callId);
    if (!call) throw notFound('tool call', callId);
    if (!allows(call)) throw new ApiError('permission_denied', refusal);
  }
}
