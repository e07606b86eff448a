/// <reference lib="dom" />

/** The longest gap of a double click on default settings. Nobody reads a control and aims at it in less. */
const SETTLE_MS = 500;

/** For moves that no change of the guarded content announces, such as those of the page around it. */
const POLL_MS = 100;

/** A button sinks by a pixel while it is pressed. */
const TOLERANCE_PX = 2;

/** One that only shows or hides something does no harm, and any other can say so of itself. */
const CONTROLS = ':is(button, a[href]):not([aria-expanded], [data-harmless])';

interface Place {
  /** Where it is on the screen. */
  seen: number[];
  /** What scrolling leaves alone: where it would be with nothing scrolled, and the height of all that is around it. */
  layout: number[];
}

function placeOf(control: Element): Place {
  const { x, y } = control.getBoundingClientRect();
  let [left, top, height] = [x, y, 0];
  for (let node: Node | null = control; node; node = node instanceof ShadowRoot ? node.host : node.parentNode) {
    if (!(node instanceof Element)) continue;
    left += node.scrollLeft;
    top += node.scrollTop;
    height += node.scrollHeight;
  }
  return { seen: [x, y], layout: [left, top, height] };
}

const differ = (from: number[], to: number[]) => from.some((value, at) => Math.abs(value - to[at]!) > TOLERANCE_PX);

/** Scrolling alone is the user's own doing, so it is no move. A list that follows its end also grows. */
const hasMoved = (from: Place, to: Place) => differ(from.seen, to.seen) && differ(from.layout, to.layout);

/**
 * Ignores a press on a button or link under `root` that has just appeared, moved or been pressed, since it was meant
 * for what was there before. Such a control is `aria-disabled` meanwhile. One with `data-urgent`, such as a Stop
 * under growing text, can be pressed as it moves, unless the move follows another press. Gives a function that ends it.
 */
export function guardTaps(root: Element | ShadowRoot): () => void {
  let known = new Map<Element, Place & { readyAt: number }>();
  let [pointerDownAt, pressedAt, frame] = [0, -Infinity, 0];

  function measure(): void {
    const now = performance.now();
    const before = known;
    known = new Map();
    for (const control of Array.from(root.querySelectorAll(CONTROLS))) {
      // Measuring what `content-visibility` skips would lay it out.
      if (control.checkVisibility?.({ contentVisibilityAuto: true }) === false) continue;
      const [last, place] = [before.get(control), placeOf(control)];
      const mayMove = control.hasAttribute('data-urgent') && now > pressedAt + SETTLE_MS;
      const isSteady = last && (mayMove || !hasMoved(last, place));
      known.set(control, { ...place, readyAt: isSteady ? last.readyAt : now + SETTLE_MS });
    }
    for (const [control, { readyAt }] of known) {
      const disabled = now < readyAt ? 'true' : null;
      if (control.ariaDisabled !== disabled) control.ariaDisabled = disabled;
    }
  }

  function ignore(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function onClick(event: Event): void {
    const control = (event.target as Element).closest(CONTROLS);
    if (!control) return;
    measure();
    const place = known.get(control);
    // A keyboard or a screen reader clicks with no pointer.
    const startedAt = (event as MouseEvent).detail > 0 ? pointerDownAt : event.timeStamp;
    if (!place || startedAt < place.readyAt) ignore(event);
    // An ignored press counts too, so that a run of taps never gets through.
    pressedAt = performance.now();
    if (place) place.readyAt = pressedAt + SETTLE_MS;
    measure();
  }

  function onKeyDown(event: Event): void {
    const { key, repeat, shiftKey } = event as KeyboardEvent;
    if (key === 'Enter' && repeat && !shiftKey) ignore(event);
  }

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  root.addEventListener('pointerdown', ({ timeStamp }) => (pointerDownAt = timeStamp), options);
  root.addEventListener('click', onClick, options);
  root.addEventListener('keydown', onKeyDown, options);
  const observer = new MutationObserver(() => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(measure);
  });
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ['style', 'hidden'] });
  const timer = setInterval(measure, POLL_MS);
  measure();

  return () => {
    listening.abort();
    observer.disconnect();
    cancelAnimationFrame(frame);
    clearInterval(timer);
  };
}
