import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { keyed } from 'lit/directives/keyed.js';
import type { Item } from '../chat/timeline';
import { daysBetween } from '../language';
import { emblem, home } from './home';
import { icon } from './icons';
import { draftReply, failure, queuedMessage, reply, userMessage } from './messages';
import { decideAll, toolCall } from './tool-calls';
import type { View } from './view';

const GROUP = 40;
const AWAY_PX = 120;

function itemOf(view: View, item: Item, mayRetry: boolean) {
  if (item.kind === 'tool') return toolCall(view, item);
  if (item.kind === 'error') return failure(view, item, mayRetry);
  return item.kind === 'user' ? userMessage(view, item) : reply(view, item);
}

/** In groups, so that the browser can pass over the earlier part of a long conversation. */
function groups(view: View) {
  const { items, state } = view.chat.conversation.timeline;
  const entry = (item: Item, index: number) => {
    const mayRetry = item.kind === 'error' && state === 'open' && index === items.length - 1;
    return guard([item, mayRetry, view.language], () => {
      const isNewDay = daysBetween(items[index - 1]?.at ?? new Date(), item.at) !== 0;
      return [
        isNewDay ? html`<p class="day">${view.language.day(item.at)}</p>` : nothing,
        itemOf(view, item, mayRetry),
      ];
    });
  };
  return Array.from({ length: Math.ceil(items.length / GROUP) }, (_, number) => {
    const start = number * GROUP;
    return html`<div class="group ${start + 2 * GROUP < items.length ? 'run' : ''}">
      ${items.slice(start, start + GROUP).map((item, index) => entry(item, start + index))}
    </div>`;
  });
}

function content(view: View) {
  const { isReady, isSending, conversation, context } = view.chat;
  const { id, timeline, queued } = conversation;
  const { t } = view.language;
  const outgoing = timeline.userMessages <= (conversation.outgoing?.after ?? -1) ? conversation.outgoing : undefined;
  if (timeline.items.length === 0 && !outgoing) {
    if (isReady && !id) return home(view);
    return context.problem
      ? html`<p class="empty">${emblem}</p>`
      : html`<p class="empty">${icon('busy')}${t(isReady ? 'loading' : 'connecting')}</p>`;
  }
  const isThinking =
    (timeline.state === 'responding' || (outgoing && !isSending)) &&
    !timeline.draft &&
    timeline.toolsThatAre('asking', 'awaitingStaff', 'connecting', 'running').length === 0;
  return [
    groups(view),
    decideAll(view),
    timeline.draft ? draftReply(timeline.draft) : nothing,
    outgoing
      ? html`<div
          class="user ${isSending ? 'sending' : ''}"
          part="user"
          aria-hidden="true"
          .textContent=${outgoing.text}
        ></div>`
      : nothing,
    isThinking
      ? html`<div class="typing"><i></i><i></i><i></i><span class="unseen">${t('thinking')}</span></div>`
      : nothing,
    // A queued message's button never passes to the next.
    queued.map((message) => keyed(message.id, queuedMessage(view, message))),
  ];
}

const onScroll = ({ target }: { target: HTMLElement }) => target.classList.toggle('away', target.scrollTop < -AWAY_PX);

export function log(view: View) {
  const { t } = view.language;
  const toLatest = () => {
    view.scrollToEnd();
    view.focus();
  };
  return keyed(
    view.chat.conversation,
    html`<div class="log" role="log" aria-label=${t('messages')} tabindex="0" @scroll=${onScroll}>
        <div class="items">${content(view)}</div>
      </div>
      <div class="latest">
        <button class="icon" aria-label=${t('toLatest')} data-harmless @click=${toLatest}>${icon('down')}</button>
      </div>`,
  );
}
