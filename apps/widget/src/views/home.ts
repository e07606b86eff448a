import { html, nothing } from 'lit';
import { conversationButton } from './history';
import { icon } from './icons';
import type { View } from './view';

export const emblem = html`<span class="emblem">${icon('mark')}</span>`;

/** What a visitor sees before their first message. */
export function home(view: View) {
  const { chat, settings } = view;
  const { t } = view.language;
  const latest = chat.history.latestOpen;
  const starters = settings.starters?.map(
    (text) =>
      html`<button class="starter" part="starter" dir="auto" @click=${() => view.send(String(text))}>${text}</button>`,
  );
  return html`<div class="home">
    <div class="welcome">
      ${emblem}
      <p class="greeting" part="greeting" dir="auto">${settings.greeting || t('greeting')}</p>
    </div>
    ${
      latest
        ? html`<div class="resume">
            <h3>${t('resume')}</h3>
            ${conversationButton(view, latest)}
          </div>`
        : nothing
    }
    ${starters?.length ? html`<div class="starters">${starters}</div>` : nothing}
  </div>`;
}
