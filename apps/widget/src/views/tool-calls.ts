import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { ToolItem } from '../chat/timeline';
import { icon } from './icons';
import { oneLineForm } from './one-line-form';
import { fields } from './values';
import type { View } from './view';

const PROGRESS = {
  awaitingStaff: ['clock', 'toolAwaitingStaff'],
  running: ['busy', 'toolRunning'],
  done: ['check', 'toolDone'],
  failed: ['alert', 'toolFailed'],
  unknown: ['alert', 'toolUnknown'],
  denied: ['ban', 'toolDenied'],
  stopped: ['ban', 'toolStopped'],
} as const;

/** The form is for when the provider's pages have cut the link between the two windows. */
function connectCard({ chat: { conversation }, language: { t } }: View, call: ToolItem) {
  const { service, consent } = call;
  const code = { label: t('code'), placeholder: t('pasteCode'), button: t('submit'), maxLength: 200 };
  return html`<div class="card" part="connect" tabindex="-1">
    <strong>${icon('link')}${service ? t('connectTitle', { service }) : t('connectUnnamed')}</strong>
    <p>
      ${consent?.link ? html`<a href=${consent.link} target="_blank" rel="opener">${t('connectBlocked')}</a>` : t(consent ? 'connectWaiting' : 'connectWhy')}
    </p>
    <div class="choices">
      <button class="primary" @click=${() => conversation.connect(call)}>
        ${t(consent ? 'connectAgain' : 'connect')}
      </button>
    </div>
    ${consent ? oneLineForm(code, (text) => conversation.consent.confirm(text)) : nothing}
  </div>`;
}

/** A name is quoted, so that it cannot pass for the rest. */
function sentFiles({ language: { t, number } }: View, { sends = [] }: ToolItem) {
  return sends.map(({ name, mimeType: type, sizeBytes, sha256: hash }) => {
    const facts = t('sentFile', { type, size: number(Number(sizeBytes)), hash });
    return html`<dl>
      <div class="pair">
        <dt>${t('sends')}</dt>
        <dd><bdi>${name ? `${JSON.stringify(name)}, ${facts}` : facts}</bdi></dd>
      </div>
    </dl>`;
  });
}

function choices({ chat }: View, calls: ToolItem[], yes: string, no: string) {
  const isBusy = calls.some(({ isDeciding }) => isDeciding);
  const decide = (verdict: 'approve' | 'deny') => isBusy || chat.conversation.decide(calls, verdict);
  return html`<div class="choices" aria-busy=${isBusy}>
    <button class="primary" @click=${() => decide('approve')}>${yes}</button>
    <button @click=${() => decide('deny')}>${no}</button>
  </div>`;
}

const hasArguments = (call: ToolItem) => Object.keys(call.arguments ?? {}).length > 0;

const details = (view: View, call: ToolItem) => [
  hasArguments(call) ? fields(view.language, call.arguments!) : nothing,
  sentFiles(view, call),
];

function approvalCard(view: View, call: ToolItem) {
  const { t, label } = view.language;
  const name = label(call.name);
  return html`<div class="card" part="approval" role="group" aria-label=${t('confirm', { name })} tabindex="-1">
    <strong>${icon('shield')}${t('question', { name })}</strong>
    ${details(view, call)} ${call.isRepeat ? html`<p class="warning">${icon('alert')}${t('mayRepeat')}</p>` : nothing}
    ${choices(view, [call], t('approve'), t('deny'))}
  </div>`;
}

export function toolCall(view: View, call: ToolItem) {
  if (call.status === 'connecting') return connectCard(view, call);
  if (call.status === 'asking') return approvalCard(view, call);
  const [mark, text] = PROGRESS[call.status];
  const words = view.language.t(text, { name: view.language.label(call.name) });
  const row = html`${icon(mark)}<span>${words}</span>`;
  if (!call.wasAsked || !(hasArguments(call) || call.sends?.length))
    return html`<div class="tool ${call.status}" part="tool">${row}</div>`;
  const { isExpanded = false } = call;
  const toggle = () => {
    view.chat.conversation.timeline.update(call, { isExpanded: !isExpanded });
    view.chat.context.changed();
  };
  return html`<button
      class="tool ${call.status}"
      part="tool"
      aria-expanded=${isExpanded}
      data-harmless
      @click=${toggle}
    >
      ${row}<span class="more">${view.language.t('details')}</span>
    </button>
    ${isExpanded ? html`<div class="decided">${details(view, call)}</div>` : nothing}`;
}

/** A call that may repeat a write is decided alone. The buttons are new for each set of calls, and so wait a moment. */
export function decideAll(view: View) {
  const { t, number } = view.language;
  const calls = view.chat.conversation.timeline.toolsThatAre('asking');
  if (calls.length < 2 || calls.some(({ isRepeat }) => isRepeat)) return nothing;
  return keyed(
    calls.map(({ key }) => key).join(),
    html`<div class="all">
      <span>${t('waiting', { count: number(calls.length) })}</span>
      ${choices(view, calls, t('approveAll'), t('denyAll'))}
    </div>`,
  );
}
