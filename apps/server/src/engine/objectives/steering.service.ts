import {
  type BodyOf,
  type QueryOf,
  type QueuedAction,
  type QueuedActionData,
  type routes,
  presentFile,
  specified,
} from '@cadenya/contract';
import { newId, positionOfEventId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import {
  type ActionState,
  type Entry,
  type EventEntry,
  type Fact,
  type Idempotency,
  type LoopState,
  cancelling,
  isFailure,
  isSettled,
  isStopping,
  isTerminal,
  stateChanged,
} from '@cadenya/loop';
import { ObjectiveLog, type ObjectiveRow } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { Attacher } from '../../catalog/uploads/attacher';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { ApiError, alreadyExists, invalid, notFound, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { Feed } from '../feed/feed';
import { metaWithin } from '../log/event-data';
import { MediaLinks } from '../log/media-links';
import { presentEvent } from '../log/present';
import { positionOfKey, sendOnce } from './idempotency';
import { ObjectiveWriter } from './objective-writer';
import { ObjectivesService, newTurn } from './objectives.service';
import { pageWithin } from './page-within';

type Routes = typeof routes.objectives;

const QUEUE_LIMIT = 100;

function checkOpen(state: LoopState): void {
  if (isTerminal(state.state) || state.cancelling) throw wrongState('This objective has ended. Start a new one.');
}

function queued(state: LoopState, action: QueuedActionData, by: string, idempotency?: Idempotency): Fact[] {
  checkOpen(state);
  if (state.queue.length >= QUEUE_LIMIT)
    throw wrongState(`${QUEUE_LIMIT} actions are queued already. Wait for them, or remove some.`);
  return [{ type: 'queued', actionId: newId('objqa'), action, idempotency, by }];
}

const presentAction = (row: ObjectiveRow, { id, createdAt, by, state, data, sent }: ActionState): QueuedAction => ({
  metadata: metaWithin(row, id, createdAt, by),
  objectiveId: row.id,
  objectiveEventId: sent?.id,
  state,
  sentAt: sent && new Date(sent.at).toISOString(),
  data,
});

/** What a caller can do to an objective that has started. Each is an append, which its runner then acts on. */
@Injectable()
export class SteeringService {
  constructor(
    private readonly attacher: Attacher,
    private readonly feed: Feed,
    private readonly links: MediaLinks,
    private readonly log: ObjectiveLog,
    private readonly objectives: ObjectivesService,
    private readonly writer: ObjectiveWriter,
  ) {}

  continue(caller: WorkspaceCaller, id: string, body: BodyOf<Routes['continue']>, idempotency?: Idempotency) {
    return sendOnce(
      idempotency,
      () => this.send(caller, id, body, idempotency),
      (repeated) => this.findSent(caller, id, repeated),
    );
  }

  /** Refused if the objective has a message with this idempotency key already. */
  async send(
    caller: WorkspaceCaller,
    id: string,
    { message, attachments, enqueue, secrets }: BodyOf<Routes['continue']>,
    idempotency?: Idempotency,
  ) {
    if (!message.trim() && !attachments?.length) throw invalid('message', 'must not be blank');
    const [content, by] = [cleanText(message), caller.profileId];
    const { files, claim } = (await this.attacher.prepare(caller, attachments)) ?? {};
    const decide = (state: LoopState, { parentId, scheduleId, setup }: ObjectiveRow) => {
      if (idempotency && positionOfKey(state, idempotency)) throw alreadyExists();
      if (parentId ?? scheduleId)
        throw wrongState(
          `An objective that a ${parentId ? 'parent' : 'schedule'} started cannot be continued. Start a new one.`,
        );
      if (setup.replay && !setup.replay.staysOpen)
        throw wrongState('This replay takes only the messages of its case. Fork it to send your own.');
      checkOpen(state);
      const isFree =
        state.state === 'OBJECTIVE_STATE_WAITING' && !state.queue.some(({ data }) => data.type === 'userMessage');
      if (isFree) return newTurn(state, { text: content, files, idempotency, by });
      const userMessage = { content, files: files?.map(presentFile) };
      if (enqueue) return queued(state, { type: 'userMessage', userMessage }, by, idempotency);
      throw new ApiError('invalid_argument', 'This objective is busy. Wait until it is WAITING, or set enqueue.');
    };
    const { row, entries } = await this.writer.append(caller, id, decide, { secrets, alongside: claim });
    return this.presentSent(row, entries.at(-1)!);
  }

  /** What `send` answered under this key. */
  async findSent(caller: WorkspaceCaller, id: string, idempotency: Idempotency) {
    const { row, state } = await this.objectives.loadState(caller, id);
    const position = positionOfKey(state, idempotency);
    const [entry] = position ? await this.log.read(row.id, position - 1, 1) : [];
    return entry && this.presentSent(row, entry);
  }

  /**
   * Opens a turn with no message, so the model is asked what it failed to answer. Every call has its result by then,
   * and none is sent again. Asking twice is harmless.
   */
  async retry(caller: WorkspaceCaller, id: string, { lastEventId, secrets }: BodyOf<Routes['retry']>) {
    const seen = lastEventId ? positionOfEventId(lastEventId) : Number.POSITIVE_INFINITY;
    if (!seen) throw invalid('last_event_id', 'is not the id of an event');
    const decide = (state: LoopState): Fact[] => {
      const isRetrying = !isSettled(state.state) && state.turnPosition > state.lastMessagePosition;
      if (isRetrying || state.turnPosition > seen) return [];
      checkOpen(state);
      if (state.lastTurn !== 'stopped') throw wrongState('Only a turn that failed can be retried. Send a message.');
      return [{ ...stateChanged(state, 'OBJECTIVE_STATE_PENDING'), by: caller.profileId }];
    };
    const { row } = await this.writer.append(caller, id, decide, { secrets });
    return this.objectives.retrieve(caller, row.id);
  }

  /** It may have ended. Asking twice is harmless. */
  async dismissFailure(caller: WorkspaceCaller, id: string) {
    const { row } = await this.writer.append(caller, id, (state): Fact[] => {
      if (!isFailure(state.lastTurn)) throw wrongState('The last turn of this objective did not fail.');
      return state.isFailureDismissed ? [] : [{ type: 'failureDismissed', by: caller.profileId }];
    });
    return this.objectives.retrieve(caller, row.id);
  }

  async interrupt(caller: WorkspaceCaller, id: string) {
    const by = caller.profileId;
    const { row, entries } = await this.writer.append(caller, id, (state, objective) => {
      if (state.state !== 'OBJECTIVE_STATE_RUNNING' || isStopping(state))
        throw wrongState('Only an objective that is RUNNING can be interrupted.');
      const reply = this.feed.writtenSoFar(objective.id);
      const written = reply?.afterSequence === state.sequence ? reply.text : undefined;
      return [
        { type: 'interrupted', message: 'The turn was interrupted.', written, by },
        { ...stateChanged(state, 'OBJECTIVE_STATE_INTERRUPTING'), by },
      ];
    });
    return presentEvent(row, entries[0] as EventEntry, this.links);
  }

  /** Asking twice is harmless. */
  async cancel(caller: WorkspaceCaller, id: string, { reason }: BodyOf<Routes['cancel']>) {
    const [message, by] = [cleanText(reason || 'The objective was cancelled.'), caller.profileId];
    const { row } = await this.writer.append(caller, id, (state): Fact[] => {
      if (state.cancelling || state.state === 'OBJECTIVE_STATE_CANCELLED') return [];
      checkOpen(state);
      return cancelling(state, { message, by });
    });
    return this.objectives.retrieve(caller, row.id);
  }

  async compact(caller: WorkspaceCaller, id: string, compaction: BodyOf<Routes['compact']>) {
    const { row, state } = await this.writer.append(caller, id, (before) =>
      queued(before, { type: 'compaction', compaction }, caller.profileId),
    );
    return presentAction(row, state.queue.at(-1)!);
  }

  async setSecrets(caller: WorkspaceCaller, id: string, { secrets }: BodyOf<Routes['setSecrets']>) {
    const decide = (state: LoopState): Fact[] => {
      checkOpen(state);
      return [{ type: 'secretsSet', by: caller.profileId }];
    };
    const { row } = await this.writer.append(caller, id, decide, { secrets });
    return this.objectives.retrieve(caller, row.id);
  }

  async listActions(caller: WorkspaceCaller, id: string, query: QueryOf<Routes['listQueuedActions']>) {
    const { row, state } = await this.objectives.load(caller, id);
    const wanted = specified(query.state);
    const page = pageWithin(row, [...state.actions.values()], query, (action) => !wanted || action.state === wanted);
    return mapPage(page, (actions) => actions.map((action) => presentAction(row, action)));
  }

  async removeAction(caller: WorkspaceCaller, objectiveId: string, actionId: string) {
    const decide = ({ actions }: LoopState): Fact[] => {
      const action = actions.get(actionId);
      if (!action) throw notFound('queued action', actionId);
      if (action.state !== 'STATE_QUEUED') throw wrongState('This action is no longer queued.');
      return [{ type: 'dequeued', actionId, state: 'STATE_REMOVED', by: caller.profileId }];
    };
    const isEnough = ({ actions }: LoopState) => actions.has(actionId);
    const { row, state } = await this.writer.append(caller, objectiveId, decide, { isEnough });
    return presentAction(row, state.actions.get(actionId)!);
  }

  private presentSent(row: ObjectiveRow, entry: Entry) {
    if (entry.type !== 'queued')
      return { type: 'event', event: presentEvent(row, entry as EventEntry, this.links) } as const;
    const { actionId: id, action: data, at: createdAt, by } = entry;
    const action: ActionState = { id, data, state: 'STATE_QUEUED', createdAt, by };
    return { type: 'queuedAction', queuedAction: presentAction(row, action) } as const;
  }
}
