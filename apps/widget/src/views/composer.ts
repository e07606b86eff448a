import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { ref } from 'lit/directives/ref.js';
import { icon, iconButton } from './icons';
import { fileLabel } from './messages';
import type { View } from './view';

/** As many as the server takes. */
const MESSAGE_CHARACTERS = 32_000;

function picked(view: View) {
  const { attachments } = view.chat;
  const chips = attachments.files.map((file) =>
    keyed(
      file,
      html`<div class="file">
        ${icon(file.uploadId ? 'file' : 'busy')}${fileLabel(view, file.name, file.size)}
        ${iconButton('close', view.language.t('removeFile', { name: file.name }), () => attachments.remove(file))}
      </div>`,
    ),
  );
  return chips.length > 0 ? html`<div class="files picked">${chips}</div>` : nothing;
}

function attachButton({ chat: { attachments }, language }: View) {
  let input: HTMLInputElement | undefined;
  const onPick = () => {
    attachments.add([...input!.files!]);
    input!.value = '';
  };
  return html`<input
      type="file"
      multiple
      hidden
      ${ref((element) => (input = element as typeof input))}
      @change=${onPick}
    />
    ${iconButton('clip', language.t('attach'), () => input?.click())}`;
}

export function composer(view: View) {
  const { attachments, context, conversation, isSending } = view.chat;
  const { t, number } = view.language;
  const submit = (event: Event) => {
    event.preventDefault();
    const box = (event.currentTarget as Element).closest('form')!.querySelector('textarea')!;
    const text = box.value.trim();
    const hasFiles = attachments.files.length > 0 && !isSending;
    if (!attachments.areUploaded || !(text || hasFiles)) return;
    if (text.length > MESSAGE_CHARACTERS)
      return context.tell({ text: 'tooLong', values: { count: number(MESSAGE_CHARACTERS) } });
    box.value = '';
    void view.send(text);
  };
  // Safari ends a composition before the Enter that ended it, and only the old code tells.
  const onKey = (event: KeyboardEvent) =>
    event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.keyCode !== 229 && submit(event);
  const onPaste = ({ clipboardData: pasted }: ClipboardEvent) => {
    // Cells that are copied from a spreadsheet come as text and as a picture of it.
    if (pasted?.files.length && !pasted.getData('text')) attachments.add([...pasted.files]);
  };
  const stop = html`<button
    type="button"
    class="stop"
    aria-busy=${conversation.isStopping}
    data-urgent
    @click=${() => conversation.isStopping || conversation.stop()}
  >
    ${icon('stop')}${t('stop')}
  </button>`;
  return html`<form class="composer" part="composer" @submit=${submit}>
    ${picked(view)}
    <div class="row">
      ${attachments.limits ? attachButton(view) : nothing}
      <textarea
        rows="1"
        enterkeyhint="send"
        aria-label=${t('message')}
        placeholder=${t('placeholder')}
        @keydown=${onKey}
        @paste=${onPaste}
      ></textarea>
      ${conversation.timeline.state === 'responding' ? stop : nothing}
      <button
        class="icon primary send"
        aria-label=${t('send')}
        title=${t('send')}
        data-harmless
        ?disabled=${!attachments.areUploaded}
      >
        ${icon(isSending ? 'busy' : 'send')}
      </button>
    </div>
  </form>`;
}
