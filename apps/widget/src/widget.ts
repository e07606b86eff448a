// widget.js: the element, its launcher and an empty frame. The rest is in panel.ts, which loads when it is needed.
import { make, makeButton, makeIcon } from './loader/dom';
import { Frame } from './loader/frame';
import { CHEVRON_DOWN, CLOSE, MARK } from './loader/icons';
import { type PanelModule, loadPanel } from './loader/load-panel';
import { ElementWithSettings } from './loader/settings';
import { LOADER_TEXTS } from './loader/texts';
import { Stored, unsentOf } from './storage';
import { frameStyles } from './styles/frame';
import { translator } from './translate';
import type { Host, MountedPanel, Settings } from './types';

/** A page's own script may set `getCredentials` a little after the element is shown. */
const SOURCE_WAIT_MS = 3000;

const RESETS = 'cadenya:reset';

/** `<cadenya-chat session-url="/chat-session">`. See docs/widget.md. */
class CadenyaChat extends ElementWithSettings {
  readonly #root = this.attachShadow({ mode: 'open' });
  readonly #frame = new Frame(this.#root, () => (this.open = false));
  readonly #badge = make('span', { class: 'badge', part: 'badge' });
  readonly #launch = makeButton(
    { class: 'launch', part: 'launcher' },
    () => (this.open = !this.open),
    makeIcon(MARK),
    makeIcon(CHEVRON_DOWN),
    this.#badge,
  );
  #module?: PanelModule | 'loading' | 'failed';
  #panel?: MountedPanel;
  #connection?: AbortController;
  #resets?: BroadcastChannel;
  #sourceWait?: ReturnType<typeof setTimeout> | 'over';
  #unread = 0;
  #isDue = false;
  /** As last drawn. */
  #wasOpen?: boolean;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [frameStyles];
    this.#root.append(this.#launch);
    for (const type of ['pointerenter', 'focus'])
      this.#launch.addEventListener(type, () => void loadPanel().catch(() => {}), { once: true });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#frame.watch((this.#connection = new AbortController()).signal);
    this.#resets = new BroadcastChannel(RESETS);
    this.#resets.addEventListener('message', () => this.#forget());
    this.#schedule();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    this.#resets?.close();
    this.#resets = undefined;
    this.#unmount();
  }

  /** Forgets the session and all that was shown or typed, in every tab, as when the site's user has changed. */
  reset(): void {
    this.#forget();
    (this.#resets ?? new BroadcastChannel(RESETS)).postMessage(null);
  }

  #forget(): void {
    this.#unmount();
    unsentOf(this).set(undefined);
  }

  #unmount(): void {
    this.#panel?.unmount();
    this.#panel = undefined;
    this.#unread = 0;
    this.#schedule();
  }

  protected changed(name?: keyof Settings): void {
    if (name === 'open' && this.#module === 'failed') this.#module = undefined;
    if (name === 'sessionUrl' || name === 'getCredentials') this.#unmount();
    else this.#schedule();
  }

  get #t() {
    return translator(LOADER_TEXTS, this.texts);
  }

  get #staysOpen() {
    return new Stored<true>('sessionStorage', `open:${this.id}`);
  }

  get #awaited() {
    return new Stored<true>('localStorage', `awaited:${this.id}`);
  }

  #schedule(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      if (this.isConnected) this.#update();
    });
  }

  #update(): void {
    if (this.#wasOpen === undefined && this.launcher && this.#staysOpen.get()) this.open = true;
    const { launcher, open } = this;
    const isShown = open || !launcher;
    const wasToggled = launcher && this.#wasOpen === !open;
    this.#wasOpen = open;
    if (launcher) this.#staysOpen.set(open || undefined);

    // A modal dialog that cannot be seen would still block the page.
    this.#frame.show(launcher, isShown && !this.hidden);
    this.#drawLauncher();
    // Nothing is loaded, and no session is minted, for a launcher that nobody opens.
    if (this.#panel) this.#panel.update();
    else if (isShown || this.#awaited.get()) this.#fill();

    if (wasToggled) (open ? (this.#panel ?? this.#frame.element) : this.#launch).focus();
  }

  #drawLauncher(): void {
    const count = this.#unread;
    this.#launch.hidden = !this.launcher;
    this.#launch.ariaExpanded = String(this.open);
    this.#launch.ariaLabel = count > 0 ? this.#t('unread', { count }) : this.#t('chat');
    this.#badge.hidden = count === 0;
    this.#badge.textContent = count > 9 ? '9+' : String(count);
  }

  #fill(): void {
    const frame = this.#frame.element;
    const hadFocus = frame.contains(this.#root.activeElement);
    this.#module ??= this.#load();
    frame.ariaLabel = this.heading || this.#t('chat');
    const hasSource = this.sessionUrl || this.getCredentials;
    if (!hasSource) this.#sourceWait ??= setTimeout(() => this.#stopWaiting(), SOURCE_WAIT_MS);
    if (typeof this.#module === 'object' && (hasSource || this.#sourceWait === 'over'))
      this.#panel = this.#module.mount({ element: this, frame, report: (activity) => this.#report(activity) });
    else frame.replaceChildren(this.#placeholder());
    if (hadFocus) (this.#panel ?? frame).focus();
  }

  /** The panel then says what is missing. */
  #stopWaiting(): void {
    this.#sourceWait = 'over';
    this.#schedule();
  }

  #load(): 'loading' {
    void loadPanel()
      .catch(() => 'failed' as const)
      .then((module) => this.#loaded(module));
    return 'loading';
  }

  #loaded(module?: PanelModule | 'failed'): void {
    this.#module = module;
    this.#schedule();
  }

  #placeholder(): HTMLElement {
    const t = this.#t;
    const close = makeButton({ class: 'icon', 'aria-label': t('close') }, () => (this.open = false), makeIcon(CLOSE));
    close.hidden = !this.launcher;
    const content =
      this.#module === 'failed'
        ? [make('p', { role: 'alert' }, t('loadFailed')), makeButton({}, () => this.#loaded(), t('tryAgain'))]
        : [make('span', { class: 'spinner', role: 'progressbar', 'aria-label': t('loading') })];
    return make('div', { class: 'placeholder' }, close, ...content);
  }

  #report({ unread, isAwaited }: Parameters<Host['report']>[0]): void {
    this.#unread = unread;
    if (this.launcher) this.#awaited.set(isAwaited || undefined);
    this.#drawLauncher();
  }
}

if (!customElements.get('cadenya-chat')) customElements.define('cadenya-chat', CadenyaChat);
