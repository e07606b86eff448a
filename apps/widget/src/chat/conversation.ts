import { NotWaitingError, saveFile } from '@cadenya/sdk/ui';
import { logError } from '../log-error';
import { Recent } from '../storage';
import type { ObjectiveFile, Page, QueuedMessage, WidgetEvent } from '../types';
import { answerCall } from './client-tools';
import { Consent } from './consent';
import type { Context } from './context';
import { Follower } from './follower';
import { pause } from './pause';
import { failureOf, statusOf } from './problems';
import { type ErrorItem, type Item, type ReplyItem, Timeline, type ToolItem } from './timeline';

export interface Message {
  message: string;
  attachments?: { uploadId?: string }[];
}

/** In a replay a call's result is right behind it, so the server need not be asked whether it still waits. */
const SETTLE_MS = 100;
const STOP_TRIES = 20;

const readUpTo = new Recent<string>('read');
const scores = new Recent<1 | -1>('scores');

const isNews = (item: Item) =>
  item.kind === 'tool' ? item.status === 'asking' || item.status === 'connecting' : item.kind !== 'user';

/** One conversation as it is shown, and all that a visitor can do in it. With no id, it has yet to begin. */
export class Conversation {
  readonly timeline = new Timeline();
  readonly consent: Consent;
  queued: QueuedMessage[] = [];
  /** The visitor's message, shown at once and until the stream has brought more than `after` of theirs. */
  outgoing?: { text: string; after: number };
  isStopping = false;
  readonly #path: string;
  readonly #closing = new AbortController();
  readonly #follower?: Follower;
  readonly #handled = new Set<string>();
  #settling?: ReturnType<typeof setTimeout>;
  #readUpTo: string;
  #rating = Promise.resolve(true);
  #queueRead?: Promise<unknown>;

  /** `onGone` is called if it was erased, or if the session is now another user's. */
  constructor(
    private readonly context: Context,
    readonly id = '',
    onGone?: () => void,
  ) {
    this.consent = new Consent(context);
    this.#path = `/v1/conversations/${encodeURIComponent(id)}`;
    this.#readUpTo = readUpTo.get(id) ?? '';
    if (!id) return;
    const listener = {
      lastEventId: () => this.timeline.lastEventId,
      linked: () => void this.#readQueue(),
      heard: (event: WidgetEvent) => this.#hear(event),
      refused: (error: unknown) =>
        statusOf(error) === 404 ? onGone?.() : context.fail('Following the conversation', error),
    };
    this.#follower = new Follower(context, `${this.#path}/events`, listener, this.#closing.signal);
  }

  get isReconnecting(): boolean {
    return this.#follower?.isReconnecting ?? false;
  }

  get unread(): number {
    return this.timeline.items.filter((item) => item.eventId > this.#readUpTo && isNews(item)).length;
  }

  markRead(): void {
    const { lastEventId = '' } = this.timeline;
    if (lastEventId > this.#readUpTo) readUpTo.set(this.id, (this.#readUpTo = lastEventId));
  }

  close(): void {
    this.#closing.abort();
    this.consent.end();
    clearTimeout(this.#settling);
  }

  async continue(message: Message, idempotencyKey: string): Promise<void> {
    const answer = await this.#post<{ queuedMessage?: QueuedMessage }>(
      ':continue',
      { ...message, enqueue: true },
      idempotencyKey,
    );
    if (!answer.queuedMessage) return;
    await this.#readQueue();
    this.outgoing = undefined;
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    const { userMessages } = this.timeline;
    const isSameTurn = () => this.timeline.state === 'responding' && this.timeline.userMessages === userMessages;
    await this.context.attempt('Stopping', async () => {
      // Only a turn that is running can be stopped. This one may have yet to begin, or have just ended.
      for (let tries = 1; isSameTurn(); tries++, await pause(300)) {
        try {
          return await this.#post(':interrupt');
        } catch (error) {
          if (statusOf(error) !== 400 || tries === STOP_TRIES) throw error;
        }
      }
      return undefined;
    });
    this.isStopping = false;
  }

  retry({ eventId: lastEventId }: ErrorItem): Promise<boolean> {
    return this.context.attempt('Retrying', () => this.#post(':retry', { lastEventId }));
  }

  /** Decides exactly these calls, so one that came after the visitor looked is left alone. */
  decide(calls: ToolItem[], verdict: 'approve' | 'deny'): Promise<boolean> {
    return this.context.attempt('Deciding', () => Promise.all(calls.map((call) => this.#decide(call, verdict))));
  }

  connect(call: ToolItem): Promise<boolean> {
    const freshLink = async () => (await this.#post<{ url: string }>(`/tool_calls/${call.key}:connect`)).url;
    const begin = async () =>
      this.timeline.update(call, { consent: { link: await this.consent.begin(call.key, freshLink) } });
    return this.context.attempt('Getting a link to connect', begin, { text: 'noLongerOpen' });
  }

  unqueue({ id }: QueuedMessage): Promise<boolean> {
    const remove = () => this.#post(`/queued_messages/${id}:remove`).finally(() => this.#readQueue());
    return this.context.attempt('Taking a message back', remove, { text: 'noLongerOpen' });
  }

  async rate(reply: ReplyItem, score: 1 | -1, comment?: string): Promise<void> {
    if (score === reply.score && !comment) return;
    this.timeline.update(reply, { score, comment: comment ? 'given' : score < 0 ? 'asked' : undefined });
    const rate = () =>
      this.context.attempt('Rating', () => this.#post('/feedback', { eventId: reply.key, score, comment }));
    this.context.changed();
    // In order, since the last to arrive is the one that counts.
    if (await (this.#rating = this.#rating.then(rate))) scores.set(reply.key, score);
    else this.timeline.update(reply, { score: reply.score, comment: reply.comment });
  }

  download({ id, name }: ObjectiveFile): Promise<boolean> {
    const save = async () => saveFile(await this.context.api.download(`${this.#path}/files/${id}/content`, {}), name);
    return this.context.attempt('Downloading', save, { text: 'fileGone', values: { name } });
  }

  async #decide(call: ToolItem, verdict: 'approve' | 'deny'): Promise<void> {
    const { timeline } = this;
    const isAsking = () => timeline.toolsThatAre('asking').some(({ key }) => key === call.key);
    /** Shows a decision that the stream has yet to bring. */
    const settle = (isApproved: boolean) =>
      isAsking() && timeline.update(call, { status: isApproved ? 'running' : 'denied' });
    timeline.update(call, { isDeciding: true });
    try {
      await this.#post(`/tool_calls/${call.key}:${verdict}`);
      settle(verdict === 'approve');
    } catch (error) {
      if (error instanceof NotWaitingError) settle(error.reason === 'TOOL_CALL_ALREADY_APPROVED');
      // Only the answer was lost, if the stream has brought the decision.
      else if (!isAsking()) return;
      throw error;
    } finally {
      timeline.update(call, { isDeciding: false });
      this.context.changed();
    }
  }

  #hear(event: WidgetEvent): void {
    const { timeline } = this;
    timeline.apply(event);
    const last = timeline.items.at(-1);
    if (event.type === 'assistantMessage' && last?.kind === 'assistant')
      timeline.update(last, { score: scores.get(last.key) });
    if (['userMessage', 'stateChanged'].includes(event.type) && this.queued.length > 0) void this.#readQueue();
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#settled(), SETTLE_MS);
    this.context.changed();
  }

  #settled(): void {
    const isNew = ({ key }: Item) => !this.#handled.has(key) && this.#handled.add(key);
    for (const call of this.timeline.toolsThatAre('running').filter((one) => one.inPage && isNew(one)))
      answerCall(this.context, this.#path, call, this.#closing.signal).catch((error: unknown) =>
        this.context.fail(`Answering a call of ${call.name}`, error),
      );
    for (const call of this.timeline.toolsThatAre('connecting'))
      if (!call.consent && this.consent.resume(call.key)) this.timeline.update(call, { consent: {} });
    for (const item of this.timeline.lastTurn) {
      const cause = failureOf(item);
      if (cause && isNew({ ...item, key: item.eventId }))
        logError(`${cause} Open the objective ${this.id} in the console for the whole cause.`);
    }
    this.context.changed();
  }

  /** A failure goes untold: the stream meets it too, and the queue is read again when that is back. */
  async #readQueue(): Promise<void> {
    const query = { state: 'STATE_QUEUED', limit: 100 };
    const read = this.context.api.get<Page<QueuedMessage>>(`${this.#path}/queued_messages`, { query });
    this.#queueRead = read;
    const page = await read.catch(() => undefined);
    if (page && this.#queueRead === read) this.queued = page.items;
    this.context.changed();
  }

  async #post<T>(suffix: string, body = {}, idempotencyKey?: string): Promise<T> {
    const answer = await this.context.api.post<T>(this.#path + suffix, { body, idempotencyKey });
    // The session is good, as when the visitor has signed in again.
    this.#follower?.resume();
    return answer;
  }
}
