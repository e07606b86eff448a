import { mayRepeat } from '@cadenya/sdk/ui';
import { Draft } from '../draft';
import type { ObjectiveFile, WidgetEvent } from '../types';

type SentFiles = Extract<WidgetEvent, { type: 'toolApprovalRequested' }>['toolApprovalRequested']['files'];

interface Placed {
  key: string;
  /** Of the latest event about it. Ids sort in the order of events. */
  eventId: string;
  at: Date;
}

export interface ToolItem extends Placed {
  kind: 'tool';
  name: string;
  status: 'asking' | 'awaitingStaff' | 'connecting' | 'running' | 'done' | 'failed' | 'denied' | 'stopped' | 'unknown';
  arguments?: Record<string, unknown>;
  /** The visitor was asked to confirm it, and may look at the details again. */
  wasAsked?: boolean;
  isExpanded?: boolean;
  /** The kind of cause, if it failed. */
  code?: string;
  /** The files that it asks to send. */
  sends?: SentFiles;
  /** What it asks for may already have been done. */
  isRepeat?: boolean;
  /** The visitor's decision is on its way. */
  isDeciding?: boolean;
  /** Where it needs the visitor's account. */
  service?: string;
  /** The visitor has pressed Connect. There is a `link` if the browser blocked the window. */
  consent?: { link?: string };
  /** The page is to run it. */
  inPage?: boolean;
}

export interface UserItem extends Placed {
  kind: 'user';
  text: string;
  files?: ObjectiveFile[];
}

export interface ReplyItem extends Omit<UserItem, 'kind'> {
  kind: 'assistant';
  isStopped?: boolean;
  /** It is the last reply of its turn. */
  isAnswer?: boolean;
  score?: 1 | -1;
  comment?: 'asked' | 'given';
  isCopied?: boolean;
}

export interface ErrorItem extends Placed {
  kind: 'error';
  code?: string;
}

export type Item = ToolItem | UserItem | ReplyItem | ErrorItem;

const STATES: Record<string, Timeline['state']> = {
  WIDGET_OBJECTIVE_STATE_PENDING: 'responding',
  WIDGET_OBJECTIVE_STATE_RUNNING: 'responding',
  WIDGET_OBJECTIVE_STATE_WAITING: 'open',
};

/** An id means nothing to a visitor. The name goes in a code span, where it cannot make a link. */
const withNames = (reply: string, files: ObjectiveFile[] = []) =>
  files.reduce(
    (text, { id, name }) => text.replaceAll(new RegExp(`\`?${id}\`?`, 'g'), () => `\`${name.replaceAll('`', "'")}\``),
    reply,
  );

/** A conversation as it is shown, folded from its events. An item is replaced when it changes, never edited. */
export class Timeline {
  readonly items: Item[] = [];
  /** The reply that is being written. Its stored event replaces it. */
  draft?: Draft;
  state: 'open' | 'responding' | 'closed' = 'open';
  lastEventId?: string;
  userMessages = 0;

  /** What has come since the visitor's latest message. */
  get lastTurn(): Item[] {
    return this.items.slice(this.items.findLastIndex(({ kind }) => kind === 'user') + 1);
  }

  toolsThatAre(...statuses: ToolItem['status'][]): ToolItem[] {
    return this.items.filter((item): item is ToolItem => item.kind === 'tool' && statuses.includes(item.status));
  }

  update<T extends Item>({ key }: T, change: Partial<T>): void {
    const index = this.#indexOf(key);
    if (index >= 0) this.items[index] = { ...this.items[index]!, ...change };
  }

  apply(event: WidgetEvent): void {
    if (event.id.startsWith('objevt_')) this.lastEventId = event.id;
    const placed = { key: event.id, eventId: event.id, at: new Date(event.createdAt) };
    const setTool = (key: string, change: Partial<ToolItem> & Pick<ToolItem, 'status'>) => {
      const known = this.items[this.#indexOf(key)];
      if (known?.kind === 'tool') this.update(known, { ...change, eventId: event.id });
      else this.items.push({ kind: 'tool', name: '', ...placed, key, ...change });
    };
    switch (event.type) {
      case 'userMessage': {
        const { content: text, files } = event.userMessage;
        this.#markAnswer();
        this.userMessages++;
        return void this.items.push({ kind: 'user', ...placed, text, files });
      }
      case 'assistantMessageDelta': {
        // The server sends a reply's deltas from its start and with no gap, or not at all.
        const { text, offset } = event.assistantMessageDelta;
        if (!offset) this.draft = new Draft();
        return this.draft?.add(text);
      }
      case 'assistantMessage': {
        const { content, files, stopped: isStopped } = event.assistantMessage;
        // A few more words may have been shown while the stop was being stored.
        const shown = isStopped && this.draft?.text.startsWith(content) ? this.draft.text : content;
        this.draft = undefined;
        return void this.items.push({ kind: 'assistant', ...placed, text: withNames(shown, files), files, isStopped });
      }
      case 'toolApprovalRequested': {
        const { toolCallId, tool, approver, reason, files: sends, arguments: values } = event.toolApprovalRequested;
        const wasAsked = approver === 'visitor';
        const asked = { name: tool.name, arguments: values, sends, isRepeat: mayRepeat(reason), wasAsked };
        return setTool(toolCallId, { ...asked, status: wasAsked ? 'asking' : 'awaitingStaff' });
      }
      case 'connectionRequired': {
        const { toolCallId, service } = event.connectionRequired;
        return setTool(toolCallId, { status: 'connecting', service, consent: undefined });
      }
      case 'toolApproved':
        return setTool(event.toolApproved.toolCallId, { status: 'running' });
      case 'toolDenied':
        return setTool(event.toolDenied.toolCallId, { status: 'denied' });
      case 'toolCalled': {
        const { toolCallId, tool, arguments: values, clientTool } = event.toolCalled;
        return setTool(toolCallId, {
          name: tool.name,
          ...(values && { arguments: values }),
          inPage: clientTool,
          status: 'running',
        });
      }
      case 'toolResult':
        return setTool(event.toolResult.toolCallId, { name: event.toolResult.tool.name, status: 'done' });
      case 'toolError': {
        const { toolCallId, tool, outcomeUnknown, interrupted, code } = event.toolError;
        const status = outcomeUnknown ? 'unknown' : interrupted ? 'stopped' : 'failed';
        return setTool(toolCallId, { name: tool.name, status, code });
      }
      case 'error':
        this.draft = undefined;
        return void this.items.push({ kind: 'error', ...placed, code: event.error.code });
      case 'stateChanged':
        return this.#enter(event.stateChanged.toState, placed);
      default:
    }
  }

  #enter(state: string, placed: Placed): void {
    // The log lacks this reply, but it has been read.
    if (this.draft) this.items.push({ kind: 'assistant', ...placed, text: this.draft.text, isStopped: true });
    this.draft = undefined;
    this.state = STATES[state] ?? 'closed';
    if (this.state !== 'responding') this.#markAnswer();
    // A turn that runs with no new message is a retry.
    if (state === 'WIDGET_OBJECTIVE_STATE_RUNNING' && this.items.at(-1)?.kind === 'error') this.items.pop();
  }

  #markAnswer(): void {
    const last = this.items.at(-1);
    if (last?.kind === 'assistant') this.update(last, { isAnswer: true });
  }

  #indexOf(key: string): number {
    return this.items.findLastIndex((item) => item.key === key);
  }
}
