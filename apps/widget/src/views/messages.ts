import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { ErrorItem, ReplyItem, UserItem } from '../chat/timeline';
import type { Draft } from '../draft';
import { draw, lex } from '../markdown';
import { isolatingNumbers } from '../phone-numbers';
import type { QueuedMessage } from '../types';
import { icon, iconButton } from './icons';
import { replyActions } from './reply-actions';
import type { View } from './view';

export const fileLabel = ({ language }: View, name: string, bytes: number) =>
  html`<span class="lines"
    ><span><bdi>${name}</bdi></span
    ><small><bdi>${language.size(bytes)}</bdi></small></span
  >`;

function files(view: View, item: UserItem | ReplyItem) {
  const buttons = item.files?.map(
    (file) =>
      html`<button
        class="file"
        part="file"
        aria-label=${view.language.t('download', { name: file.name })}
        @click=${() => view.chat.conversation.download(file)}
      >
        ${icon('file')}${fileLabel(view, file.name, Number(file.sizeBytes))}${icon('download')}
      </button>`,
  );
  return buttons?.length ? html`<div class="files of-${item.kind}">${buttons}</div>` : nothing;
}

export const userMessage = (view: View, item: UserItem) => [
  item.text.trim()
    ? html`<div class="user" part="user" title=${view.language.moment(item.at)}>${isolatingNumbers(item.text)}</div>`
    : nothing,
  files(view, item),
];

export const reply = (view: View, item: ReplyItem) => [
  html`<div class="assistant" part="assistant" dir="auto">${draw(lex(item.text))}</div>`,
  files(view, item),
  item.isAnswer || item.isStopped ? replyActions(view, item) : nothing,
];

/** A screen reader hears each reply once, when it is whole. */
export function draftReply({ settled, open }: Draft) {
  const runs = settled.map((run) => guard([run], () => html`<div class="run">${draw(run)}</div>`));
  return html`<div class="assistant" part="assistant" dir="auto" aria-live="off">${runs}${draw(open)}</div>`;
}

/** The turn did not fail, so it cannot be retried. To send its message again might repeat what its tools did. */
function emptyReply(view: View, mayAsk: boolean) {
  const { t } = view.language;
  const ask = () => view.chat.isSending || view.send(t('pleaseAnswer'));
  return html`<div class="failure" part="error">
    ${icon('alert')}<span>${t('replyEmpty')}</span>
    ${mayAsk ? html`<button @click=${ask}>${icon('retry')}${t('askAgain')}</button>` : nothing}
  </div>`;
}

export function failure(view: View, item: ErrorItem, mayRetry: boolean) {
  if (item.code === 'empty_reply') return emptyReply(view, mayRetry);
  const { chat } = view;
  const { t } = view.language;
  const isLimit = item.code === 'limit_reached';
  return html`<div class="failure" part="error">
    ${icon('alert')}<span>${t(isLimit ? 'replyLimited' : 'replyFailed')}</span>
    ${mayRetry && !isLimit ? html`<button @click=${() => chat.conversation.retry(item)}>${icon('retry')}${t('retry')}</button>` : nothing}
  </div>`;
}

const whyQueued = ({ conversation: { timeline } }: View['chat']) =>
  timeline.toolsThatAre('asking', 'connecting').length > 0 ? 'queuedForYou' : 'queued';

export const queuedMessage = ({ chat, language: { t } }: View, message: QueuedMessage) =>
  html`<div class="queued">
    <div>
      <small>${t(whyQueued(chat))}</small><span .textContent=${message.content || message.files?.[0]?.name}></span>
    </div>
    ${iconButton('close', t('takeBack'), () => chat.conversation.unqueue(message))}
  </div>`;
