const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const amount = (value: number) => (value < 10_000 ? value.toLocaleString('en') : compact.format(value));

export const counted = (value: number, noun: string) => `${amount(value)} ${noun}${value === 1 ? '' : 's'}`;

export const moment = (time?: string) => (time ? moments.format(new Date(time)) : 'Never');

/** A model call often costs less than a cent. */
export const dollars = (cents: number) =>
  cents > 0 && cents < 0.01 ? '<$0.0001' : `$${(cents / 100).toFixed(cents > 0 && cents < 10 ? 4 : 2)}`;

/** A cost that may leave out models with no price. */
export const costText = (cents: number, isPartial = false) =>
  !isPartial ? dollars(cents) : cents > 0 ? `Over ${dollars(cents).replace(/^<.*/, '$0')}` : 'Unknown';

export function elapsed(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}

/** `OBJECTIVE_STATE_TIMED_OUT` becomes "Timed out". */
export function wordsOf(constant: string): string {
  const words = constant
    .replace(/^.*?(STATE|STATUS|ROLE|OUTCOME|ATTRIBUTE|EFFORT|MODE|POLICY|TYPE)_/, '')
    .replaceAll('_', ' ');
  return words.charAt(0) + words.slice(1).toLowerCase();
}

/** Only elements that descriptions are written in, so that a placeholder such as `<token>` stays. */
const HTML_TAG =
  /<\/?(?:(br|p|div|li|ul|ol|h[1-6]|tr|td|th|hr|pre|table|thead|tbody|blockquote|details|summary)|a|b|i|u|em|strong|code|span|small|sub|sup|tt|img|font)(?:\s+[\w-]+\s*=[^<>]*)?\s*\/?>/gi;

/** An API's description, which may be HTML or Markdown, as one line of text. */
export function plain(text = ''): string {
  const bare = text
    .replaceAll(HTML_TAG, (_, block?: string) => (block ? ' ' : ''))
    .replaceAll(/\[([^[\]]*)\]\([^()\s]*\)|\*\*([^*]+)\*\*|`([^`]+)`/g, '$1$2$3');
  // The parser is there for the entities. With every `<` escaped it makes no element.
  const { body } = new DOMParser().parseFromString(bare.replaceAll('<', '&lt;'), 'text/html');
  return body.textContent.replaceAll(/\s+/g, ' ').trim();
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const json = (value: unknown) => JSON.stringify(value, null, 2);

/** These characters reorder the text around them, so that an approver would read another value than is sent. */
export const inOrder = (token: string) =>
  token.replaceAll(/[\u202A-\u202E\u2066-\u2069]/g, (mark) => `\\u${mark.codePointAt(0)!.toString(16)}`);

/** Indents JSON without reading its numbers, which a browser would round. Other text comes back as it is. */
export function indented(text: string): string {
  try {
    if (typeof JSON.parse(text) !== 'object') return text;
  } catch {
    return text;
  }
  let depth = 0;
  const line = (change: number) => `\n${'  '.repeat(Math.min((depth += change), 20))}`;
  return text.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') return token + line(1);
    if (token === '}' || token === ']') return line(-1) + token;
    return token === ',' ? token + line(0) : token === ':' ? ': ' : inOrder(token.trim());
  });
}
