// The panel, which widget.js loads on demand.
import { guardTaps } from '@cadenya/sdk/ui';
import { html, nothing, render } from 'lit';
import { Chat } from './chat/chat';
import { Context } from './chat/context';
import { Identity } from './identity';
import { keepingPlace } from './keep-place';
import { type Language, languageOf } from './language';
import { cardStyles } from './styles/cards';
import { composerStyles } from './styles/composer';
import { markdownStyles } from './styles/markdown';
import { messageStyles } from './styles/messages';
import { panelStyles } from './styles/panel';
import type { Host, MountedPanel } from './types';
import { Unsent } from './unsent';
import { composer } from './views/composer';
import { header, titleOf } from './views/header';
import { history } from './views/history';
import { log } from './views/log';
import { notice } from './views/notice';
import type { View } from './views/view';
import { VisitorApi } from './visitor-api';

const STYLES = [panelStyles, messageStyles, markdownStyles, cardStyles, composerStyles];

/** Draws a chat into the frame, and looks after what a template cannot: the focus, the scroll and the box's text. */
class Panel implements MountedPanel, View {
  chat: Chat;
  language: Language;
  readonly #body = Object.assign(document.createElement('div'), { className: 'body' });
  readonly #root: ShadowRoot;
  readonly #mounted = new AbortController();
  readonly #identity: Identity;
  readonly #unsent: Unsent;
  #isDue = false;
  #reported = '';

  constructor(private readonly host: Host) {
    const { signal } = this.#mounted;
    this.#root = host.element.shadowRoot!;
    this.#root.adoptedStyleSheets = [...new Set([...this.#root.adoptedStyleSheets, ...STYLES])];
    this.language = languageOf(host.element);
    const listener = { doubted: () => this.#checkVisitor(), left: () => this.#dropVisitor() };
    this.#identity = new Identity(host.element, listener, signal);
    this.#unsent = new Unsent(host.element, () => this.#box);
    this.chat = this.#startChat();
    host.frame.replaceChildren(this.#body);
    signal.addEventListener('abort', guardTaps(this.#body));
    window.addEventListener('pagehide', () => this.chat.context.api.release(), { signal });
    // A phone may end a hidden page with no further event.
    document.addEventListener('visibilitychange', () => this.#unsent.save(this.chat), { signal });
    window.addEventListener('pagehide', () => this.#unsent.save(this.chat), { signal });
    window.addEventListener('online', () => this.#backOnline(), { signal });
    this.#acceptDrops();
    this.#draw();
  }

  get settings() {
    return this.host.element;
  }

  get #box(): HTMLTextAreaElement {
    return this.#body.querySelector('textarea')!;
  }

  update(): void {
    this.language = languageOf(this.host.element);
    this.#draw();
  }

  /** On a touch screen, the box would bring up a keyboard that hides half of the conversation. */
  focus(): void {
    if (!matchMedia('(pointer: coarse)').matches) return this.#box.focus({ preventScroll: true });
    const list = this.#body.querySelector<HTMLElement>('.log, .history')!;
    // A browser draws a ring for a script's focus until the page has been touched.
    list.classList.add('ringless');
    list.addEventListener('blur', () => list.classList.remove('ringless'), { once: true });
    list.focus({ preventScroll: true });
  }

  unmount(): void {
    this.#mounted.abort();
    this.#unsent.putAway(this.chat);
    this.chat.close();
    this.#body.replaceChildren();
  }

  restart(): void {
    this.chat.close();
    this.chat = this.#startChat();
  }

  scrollToEnd(): void {
    this.#body.querySelector('.log')?.scrollTo({ top: 0 });
  }

  async send(text: string): Promise<void> {
    const sending = this.chat.send(text);
    this.scrollToEnd();
    await this.#unsent.hold(text, sending);
    if (await sending) this.scrollToEnd();
  }

  #startChat(): Chat {
    const api = new VisitorApi(() => this.#identity.mint());
    const chat = new Chat(
      new Context(
        api,
        () => this.settings.clientTools ?? [],
        () => this.#drawSoon(),
      ),
    );
    void chat.start();
    return chat;
  }

  #checkVisitor(): void {
    // If the site cannot say, the next request asks again, and tells of its own failure.
    if (this.chat.isReady) this.chat.context.api.renew().catch(() => {});
    else void this.chat.start();
  }

  #dropVisitor(): void {
    this.#unsent.putAway(this.chat);
    this.restart();
  }

  #backOnline(): void {
    const { context } = this.chat;
    if (context.problem?.text === 'offline') context.tell(undefined);
    void this.chat.start();
  }

  /** A long conversation is replayed by the thousand, and is drawn once. */
  #drawSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      if (!this.#mounted.signal.aborted) this.#draw();
    });
  }

  #draw(): void {
    const focused = this.#body.contains(this.#root.activeElement) ? this.#root.activeElement : null;
    const wasDeciding = focused?.closest('.card');
    const { attachments, showsHistory } = this.chat;
    this.host.frame.ariaLabel = titleOf(this);
    const parts = [
      header(this),
      showsHistory ? history(this) : log(this),
      notice(this),
      composer(this),
      attachments.limits ? html`<div class="drop">${this.language.t('dropFiles')}</div>` : nothing,
    ];
    keepingPlace(this.#body.querySelector('.log'), () => render(parts, this.#body));
    if (focused && (!focused.isConnected || focused.matches(':disabled'))) {
      // The next card itself and not its button, so that one more Enter approves nothing.
      const next = wasDeciding && this.#body.querySelector<HTMLElement>('.card');
      if (next) next.focus();
      else this.focus();
    }
    if (this.chat.isReady && this.#identity.visitor) this.#unsent.restore(this.#identity.visitor, this.chat);
    this.#report();
  }

  #report(): void {
    const { conversation, context, isReady } = this.chat;
    if (this.settings.open || !this.settings.launcher) conversation.markRead();
    const { unread, timeline, id } = conversation;
    const isKnown = isReady ? !id || timeline.lastEventId : context.problem?.text === 'signIn';
    const activity = { unread, isAwaited: unread > 0 || timeline.state === 'responding' };
    if (!isKnown || JSON.stringify(activity) === this.#reported) return;
    this.#reported = JSON.stringify(activity);
    this.host.report(activity);
  }

  #acceptDrops(): void {
    const body = this.#body;
    const onDrag = (event: DragEvent) => {
      const { attachments } = this.chat;
      if (!attachments.limits || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      body.classList.toggle('dropping', event.type === 'dragover');
      if (event.type === 'drop') attachments.add([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) body.addEventListener(type, onDrag);
  }
}

export const mount = (host: Host): MountedPanel => new Panel(host);
