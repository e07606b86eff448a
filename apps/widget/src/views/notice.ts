import { html, nothing } from 'lit';
import { icon } from './icons';
import type { View } from './view';

function content(view: View) {
  const { context, conversation, isReady, showsHistory } = view.chat;
  const { problem } = context;
  const { t } = view.language;
  if (problem) {
    const again = html`<button @click=${() => view.restart()}>${t('tryAgain')}</button>`;
    return html`<p class="notice bad" part="notice">
      ${icon('alert')}<span>${t(problem.text, problem.values)}</span>${problem.needsRestart || !isReady ? again : nothing}
    </p>`;
  }
  if (conversation.isReconnecting) return html`<p class="notice" part="notice">${icon('busy')}${t('reconnecting')}</p>`;
  const hasEnded = conversation.timeline.state === 'closed' && !showsHistory;
  return hasEnded ? html`<p class="notice" part="notice">${t('conversationEnded')}</p>` : nothing;
}

export const notice = (view: View) => html`<div role="status">${content(view)}</div>`;
