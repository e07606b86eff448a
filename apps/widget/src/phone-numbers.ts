import { html } from 'lit';

/** Seven digits or more in groups, as in `+44 20 7946 0000` or `(020) 7946-0000`, and not part of an id or a time. */
const GROUPED = /(?<![\w.,/#-]|\w:)((?:\+|\((?=\+?\d+\))\+?)?\d(?:(?:\) ?| \(|[ \u00a0-])?\d){6,18})(?!\w|[.,:/-]\w)/;

/** Among right-to-left words, a number's groups would otherwise be laid out last to first. */
export const isolatingNumbers = (text: string) =>
  text.split(GROUPED).map((part, index) => (index % 2 ? html`<bdi dir="ltr">${part}</bdi>` : part));
