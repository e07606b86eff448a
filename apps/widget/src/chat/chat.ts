import { Resender } from '@cadenya/sdk/ui';
import { Stored } from '../storage';
import type { ConversationSummary, WidgetConfig } from '../types';
import { Attachments, type UploadedFile } from './attachments';
import { definitionOf } from './client-tools';
import type { Context } from './context';
import { Conversation, type Message } from './conversation';
import { History } from './history';
import { statusOf } from './problems';

const ALL = '/v1/conversations';

/** What the next page needs in order to send the same message, and to send it only once. */
export interface Outbox {
  files: UploadedFile[];
  unconfirmed: Resender['unconfirmed'];
  /** The conversation that it went to, unless it was to begin one, and after how many others. */
  continues?: string;
  after: number;
}

/** One visitor's chat: which conversation is shown, and the messages that go into it. */
export class Chat {
  title = '';
  isReady = false;
  showsHistory = false;
  conversation: Conversation;
  readonly attachments: Attachments;
  readonly history: History;
  #starting?: Promise<boolean>;
  #sending?: Promise<boolean>;
  /** The id of the conversation that this tab had open, and of the last that any tab had. */
  #bookmarks: Stored<string>[] = [];
  #resender = new Resender();
  /** Where the latest message went, and after how many others. */
  #continues = false;
  #after = 0;
  /** How often the visitor has left a conversation. */
  #moves = 0;

  constructor(readonly context: Context) {
    this.conversation = new Conversation(context);
    this.attachments = new Attachments(context);
    this.history = new History(context);
  }

  get isSending(): boolean {
    return this.#sending !== undefined;
  }

  get outbox(): Outbox {
    const continues = this.#continues ? this.conversation.id : undefined;
    return { files: this.attachments.uploaded, unconfirmed: this.#resender.unconfirmed, continues, after: this.#after };
  }

  restore({ files, unconfirmed, continues, after }: Outbox): void {
    this.attachments.restore(files);
    if (this.isSending || (continues && continues !== this.conversation.id)) return;
    [this.#resender.unconfirmed, this.#continues, this.#after] = [unconfirmed, Boolean(continues), after];
  }

  async start(): Promise<boolean> {
    const isStarted = await (this.#starting ??= this.context.attempt('Starting the chat', () => this.#start()));
    if (!isStarted) this.#starting = undefined;
    return isStarted;
  }

  /** With no id, a new conversation begins at the next message. */
  open(id = ''): void {
    this.#moves++;
    this.#show(id);
  }

  startAnew(): void {
    this.open();
    this.history.refresh().catch(() => {});
  }

  toggleHistory(): void {
    this.showsHistory = !this.showsHistory;
    if (this.showsHistory) void this.context.attempt('Listing conversations', () => this.history.refresh());
    this.context.changed();
  }

  close(): void {
    this.context.isClosed = true;
    this.conversation.close();
    this.context.api.close();
  }

  /** Messages go in order, and only where they were written. False if this one was not taken, so that it can go back in the box. */
  send(text: string): Promise<boolean> {
    const [conversation, moves] = [this.conversation, this.#moves];
    if (!this.isReady) conversation.outgoing ??= { text, after: 0 };
    const sending = (this.#sending ?? this.start()).then(async (mayGo) => {
      const hasLeft = this.context.isClosed || this.#moves !== moves;
      if (mayGo && !hasLeft && (await this.#send(text))) return true;
      conversation.outgoing = this.conversation.outgoing = undefined;
      return false;
    });
    this.#sending = sending;
    this.showsHistory = false;
    this.context.changed();
    return sending.finally(() => {
      if (this.#sending === sending) this.#sending = undefined;
      this.context.changed();
    });
  }

  async #start(): Promise<void> {
    const { api } = this.context;
    const name = `conversation:${await api.baseUrl()}`;
    const [config] = await Promise.all([api.get<WidgetConfig>('/v1/config'), this.history.refresh()]);
    [this.title, this.attachments.limits] = [config.displayName, config.attachments];
    const [ofTab, ofBrowser] = [new Stored<string>('sessionStorage', name), new Stored<string>('localStorage', name)];
    const marked = await this.#find(ofTab.get() ?? ofBrowser.get());
    this.#bookmarks = [ofTab, ofBrowser];
    if (marked && (ofTab.get() || marked.state !== 'STATE_CLOSED')) this.#show(marked.id);
    this.isReady = true;
  }

  #show(id: string): void {
    if (this.context.isClosed) return;
    this.conversation.close();
    this.conversation = new Conversation(this.context, id, () => this.#forget());
    this.showsHistory = false;
    this.#resender = new Resender();
    for (const bookmark of this.#bookmarks) bookmark.set(id);
    this.context.tell(undefined);
  }

  /** A bookmark may be that of another user of this browser. The server knows it only if it is this visitor's. */
  async #find(id?: string): Promise<ConversationSummary | undefined> {
    const listed = this.history.items.find((one) => one.id === id);
    if (listed || !id || !this.history.hasMore) return listed;
    return this.context.api.get<ConversationSummary>(`${ALL}/{id}`, { params: { id } }).catch((error: unknown) => {
      if (statusOf(error) !== 404) throw error;
      return undefined;
    });
  }

  #forget(): void {
    this.history.items = [];
    this.startAnew();
    this.context.tell({ text: 'conversationGone' });
  }

  async #send(text: string): Promise<boolean> {
    const { conversation, attachments } = this;
    const files = attachments.files.filter(({ uploadId }) => uploadId);
    const message = {
      message: text,
      attachments: files.length > 0 ? files.map(({ uploadId }) => ({ uploadId })) : undefined,
    };
    const content = JSON.stringify(message);
    // A repeat goes where the first try went, even if the conversation has ended since.
    if (!this.#resender.isUnconfirmed(content)) {
      this.#continues = conversation.id !== '' && conversation.timeline.state !== 'closed';
      this.#after = conversation.timeline.userMessages;
    }
    conversation.outgoing = { text: text || files.map(({ name }) => name).join(', '), after: this.#after };
    const send = (key: string) => (this.#continues ? conversation.continue(message, key) : this.#create(message, key));
    const isSent = await this.context.attempt('Sending a message', () => this.#resender.send(content, send));
    if (isSent) for (const file of files) attachments.remove(file);
    return isSent;
  }

  async #create(message: Message, idempotencyKey: string): Promise<void> {
    const before = this.conversation;
    const definitions = this.context.clientTools().map(definitionOf);
    const body = { ...message, clientTools: definitions.length > 0 ? { definitions } : undefined };
    const { id } = await this.context.api.post<ConversationSummary>(ALL, { body, idempotencyKey });
    // The visitor may have gone to another conversation meanwhile.
    if (this.conversation !== before) return;
    this.#show(id);
    this.conversation.outgoing = before.outgoing && { ...before.outgoing, after: 0 };
  }
}
