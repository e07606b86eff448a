import { FULL_SCREEN } from '../styles/frame';
import { make } from './dom';

const TABBABLE = ':is(a[href], button, input, textarea, [tabindex="0"]):not(:disabled)';

/** The panel's box: part of the page, floating above it, or on a phone a modal dialog that fills the screen. */
export class Frame {
  readonly element = make('section', { id: 'panel', class: 'panel', part: 'panel', tabindex: '-1' });
  readonly #dialog = make('dialog', { 'aria-labelledby': 'panel' });
  readonly #small = matchMedia(FULL_SCREEN);
  #floats = false;
  #isShown = false;

  constructor(root: ShadowRoot, close: () => void) {
    const { element } = this;
    root.append(element, this.#dialog);
    element.addEventListener('keydown', (event) => {
      if (event.key === 'Tab' && this.#isModal) this.#keepFocusInside(event);
      if (event.key === 'Escape' && this.#floats && !event.isComposing) close();
    });
    // Such as a phone's Back gesture.
    this.#dialog.addEventListener('cancel', ({ target }) => target === this.#dialog && close());
    element.addEventListener('click', ({ target }) => {
      // The page that a link leads to would otherwise be covered.
      if (this.#isModal && (target as Element).closest('a[href^=http]:not([target])')) close();
    });
  }

  get #isModal(): boolean {
    return this.#dialog.matches(':modal');
  }

  /** Follows the size of the screen, and of what a phone's keyboard leaves of it, until `signal` ends. */
  watch(signal: AbortSignal): void {
    this.#small.addEventListener('change', () => this.show(this.#floats, this.#isShown), { signal });
    for (const type of ['resize', 'scroll']) visualViewport?.addEventListener(type, () => this.#fit(), { signal });
  }

  show(floats: boolean, isShown: boolean): void {
    const dialog = this.#dialog;
    if (floats !== this.#floats) dialog[floats ? 'append' : 'before'](this.element);
    [this.#floats, this.#isShown] = [floats, isShown];
    const [isOpen, modal] = [floats && isShown, this.#small.matches];
    if (dialog.open && (!isOpen || modal !== this.#isModal)) dialog.close();
    if (!isOpen || dialog.open) return;
    this.#fit();
    // Unlike `show()`, the attribute leaves the focus where it is.
    if (modal) dialog.showModal();
    else dialog.open = true;
  }

  #fit(): void {
    const visible = visualViewport?.scale === 1 ? visualViewport : undefined;
    this.#dialog.style.setProperty('--visible-height', visible ? `${visible.height}px` : null);
    this.#dialog.style.setProperty('--visible-top', visible ? `${visible.offsetTop}px` : null);
  }

  /** A modal dialog makes the page inert, but lets Tab go on to the browser's own controls. */
  #keepFocusInside(event: KeyboardEvent): void {
    const stops = [...this.element.querySelectorAll<HTMLElement>(TABBABLE)].filter((one) => one.offsetParent);
    if (event.shiftKey) stops.reverse();
    if (event.target !== stops.at(-1) && event.target !== this.element) return;
    event.preventDefault();
    stops[0]?.focus();
  }
}
