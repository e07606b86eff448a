import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { icon, iconButton } from './icons';
import type { View } from './view';

export const titleOf = ({ settings, chat, language }: View) => settings.heading || chat.title || language.t('chat');

/** The mark behind a logo shows if that does not load. */
const hideBroken = ({ target }: Event) => ((target as HTMLElement).hidden = true);

export function header(view: View) {
  const { chat, settings } = view;
  const { logo, subheading, launcher } = settings;
  const { t } = view.language;
  const startAnew = () => {
    chat.startAnew();
    view.focus();
  };
  const actions = html`<button
      type="button"
      class="icon"
      aria-label=${t('history')}
      title=${t('history')}
      aria-expanded=${chat.showsHistory}
      @click=${() => chat.toggleHistory()}
    >
      ${icon('history')}
    </button>
    ${iconButton('compose', t('newConversation'), startAnew)}`;
  return html`<div class="bar" part="header">
    <div class="logo" part="logo">
      ${logo ? keyed(logo, html`<img src=${logo} alt="" @error=${hideBroken} />`) : nothing}${icon('mark')}
    </div>
    <div class="titles">
      <h2><bdi>${titleOf(view)}</bdi></h2>
      ${subheading ? html`<p><bdi>${subheading}</bdi></p>` : nothing}
    </div>
    ${chat.isReady ? actions : nothing}
    ${launcher ? iconButton('close', t('close'), () => (settings.open = false)) : nothing}
  </div>`;
}
