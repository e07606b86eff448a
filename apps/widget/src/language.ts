import { TEXTS } from './texts';
import { translator } from './translate';
import type { Host } from './types';

const DAY_MS = 86_400_000;

/** `refundOrder` and `refund_order` both read as "Refund order". */
function inWords(name: string): string {
  const words = name
    .replaceAll(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replaceAll(/[_-]+/g, ' ')
    .toLowerCase()
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** None, and so the browser's own, if the page's `lang` is missing or malformed. */
function localesOf(element: Element): string[] {
  try {
    return Intl.getCanonicalLocales(element.closest('[lang]')?.getAttribute('lang') ?? []);
  } catch {
    return [];
  }
}

export const daysBetween = (from: Date, to: Date) =>
  Math.round((new Date(to).setHours(0, 0, 0, 0) - new Date(from).setHours(0, 0, 0, 0)) / DAY_MS);

/** Texts, names, dates and sizes in the site's language. */
export function languageOf(element: Host['element']) {
  const { texts, labels = {} } = element;
  const locales = localesOf(element);
  const dates = new Intl.DateTimeFormat(locales, { dateStyle: 'medium' });
  const times = new Intl.DateTimeFormat(locales, { timeStyle: 'short' });
  const zonedTimes = new Intl.DateTimeFormat(locales, { hour: 'numeric', minute: '2-digit', timeZoneName: 'short' });
  const relative = new Intl.RelativeTimeFormat(locales, { numeric: 'auto' });

  function day(date: Date): string {
    const days = daysBetween(new Date(), date);
    if (days < -1) return dates.format(date);
    return relative.format(Math.min(days, 0), 'day').replace(/^./, (first) => first.toLocaleUpperCase(locales));
  }

  function size(bytes: number): string {
    const [unit, amount] = bytes < 2 ** 20 ? ['kilobyte', Math.ceil(bytes / 2 ** 10)] : ['megabyte', bytes / 2 ** 20];
    return amount.toLocaleString(locales, { style: 'unit', unit, maximumFractionDigits: 1 });
  }

  return {
    t: translator(TEXTS, texts),
    label: (name: string) => (labels && Object.hasOwn(labels, name) ? labels[name]! : inWords(name)),
    number: (amount: number) => amount.toLocaleString(locales),
    moment: (date: Date) => `${day(date)} · ${times.format(date)}`,
    instant: (date: Date) => `${dates.format(date)}, ${zonedTimes.format(date)}`,
    day,
    size,
  };
}

export type Language = ReturnType<typeof languageOf>;
