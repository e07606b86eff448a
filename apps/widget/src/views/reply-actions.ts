import { html, nothing } from 'lit';
import { pause } from '../chat/pause';
import type { ReplyItem } from '../chat/timeline';
import { logError } from '../log-error';
import { type IconName, icon } from './icons';
import { oneLineForm } from './one-line-form';
import type { View } from './view';

async function copy({ chat: { conversation, context } }: View, reply: ReplyItem): Promise<void> {
  const show = (isCopied: boolean) => {
    conversation.timeline.update(reply, { isCopied });
    context.changed();
  };
  try {
    await navigator.clipboard.writeText(reply.text);
  } catch (error) {
    logError('Copying failed. It needs HTTPS and, in a frame, allow="clipboard-write".', error);
    return context.tell({ text: 'copyFailed' });
  }
  show(true);
  await pause();
  show(false);
}

const action = (name: IconName, label: string, press: () => unknown, isPressed?: boolean) =>
  html`<button
    class="icon"
    aria-label=${label}
    title=${label}
    aria-pressed=${isPressed ?? nothing}
    data-harmless
    @click=${press}
  >
    ${icon(name)}
  </button>`;

export function replyActions(view: View, reply: ReplyItem) {
  const { t } = view.language;
  const { isCopied, isStopped, score, comment } = reply;
  const rate = (given: 1 | -1, words?: string) => view.chat.conversation.rate(reply, given, words);
  const ratings = [
    action('good', t('goodReply'), () => rate(1), score === 1),
    action('bad', t('badReply'), () => rate(-1), score === -1),
  ];
  const ask = { label: t('comment'), placeholder: t('comment'), button: t('submit'), maxLength: 4000 };
  return html`<div class="actions" part="actions" aria-live="off">
      ${action(isCopied ? 'check' : 'copy', t(isCopied ? 'copied' : 'copy'), () => copy(view, reply))}
      ${isStopped ? html`<small>${t('stopped')}</small>` : ratings}
    </div>
    ${comment === 'asked' ? oneLineForm(ask, (words) => rate(-1, words)) : nothing}
    ${comment === 'given' ? html`<small>${t('thanks')}</small>` : nothing}`;
}
