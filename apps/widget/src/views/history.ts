import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { ConversationSummary } from '../types';
import { icon } from './icons';
import type { View } from './view';

const NEAR_END_PX = 200;

export function conversationButton({ chat, language }: View, summary: ConversationSummary) {
  const { id, title, state, createdAt, lastActiveAt = createdAt } = summary;
  const ended = state === 'STATE_CLOSED' ? ` · ${language.t('ended')}` : '';
  return html`<button
    class="entry"
    aria-current=${id === chat.conversation.id}
    data-harmless
    @click=${() => chat.open(id)}
  >
    <span class="lines">
      <span><bdi>${title?.trim() || language.t('untitled')}</bdi></span>
      <small>${language.moment(new Date(lastActiveAt))}${ended}</small>
    </span>
    ${icon('next')}
  </button>`;
}

export function history(view: View) {
  const { t } = view.language;
  const list = view.chat.history;
  const onScroll = ({ target }: { target: HTMLElement }) =>
    target.scrollHeight - target.scrollTop - target.clientHeight < NEAR_END_PX && list.showMore();
  return html`<div class="history" tabindex="-1" @scroll=${onScroll}>
    <h3>${t('history')}</h3>
    <ul>
      ${repeat(
        list.items,
        ({ id }) => id,
        (summary) => html`<li>${conversationButton(view, summary)}</li>`,
      )}
    </ul>
    ${list.items.length === 0 ? html`<p class="empty">${icon('history')}${t(list.isLoading ? 'loading' : 'noHistory')}</p>` : nothing}
    ${list.hasMore ? html`<button class="more" data-harmless @click=${() => list.showMore()}>${t(list.isLoading ? 'loading' : 'showMore')}</button>` : nothing}
  </div>`;
}
