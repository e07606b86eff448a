import type { Calendar, Schedule } from '@cadenya/sdk';

export type Rhythm = Schedule['spec']['schedule'];
type Ranges = Calendar['hour'];

export const UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };
export type Unit = keyof typeof UNITS;

/** One of a schedule's intervals or calendars, as a form shows it. A calendar that no form fits is kept `as is`. */
export type Rule =
  | { kind: 'interval'; count: string; unit: Unit; offset?: string }
  | { kind: 'weekly'; time: string; weekdays: number[]; comment?: string }
  | { kind: 'monthly'; time: string; day: string; comment?: string }
  | { kind: 'as is'; calendar: Calendar };

export const ALL_WEEK = [1, 2, 3, 4, 5, 6, 7];

/** Undefined if there are no ranges. */
export function valuesOf(ranges: Ranges, least: number): number[] | undefined {
  if (!ranges?.length) return undefined;
  const values = new Set<number>();
  for (const { start = least, end, step } of ranges)
    for (let value = start; value <= (end || start); value += step || 1) values.add(value);
  return [...values].toSorted((a, b) => a - b);
}

/** From 1 for Monday to 7 for Sunday. */
export function weekdaysOf({ dayOfWeek }: Calendar): number[] {
  const days = valuesOf(dayOfWeek, 0);
  return ALL_WEEK.filter((day) => days?.some((given) => given % 7 === day % 7) ?? true);
}

export const clock = (...parts: number[]) => parts.map((part) => String(part).padStart(2, '0')).join(':');

export const timesOf = ({ hour, minute, second }: Calendar) =>
  [hour, minute, second].map((ranges) => valuesOf(ranges, 0) ?? [0]) as [number[], number[], number[]];

/** In the largest unit that measures it exactly. */
export function lengthOf(duration: string): { count: number; unit: Unit } {
  const seconds = Number.parseFloat(duration);
  const unit = (Object.keys(UNITS) as Unit[]).find((name) => seconds % UNITS[name] === 0) ?? 'seconds';
  return { count: seconds / UNITS[unit], unit };
}

function ruleOf(calendar: Calendar): Rule {
  const [hours, minutes, seconds] = timesOf(calendar);
  const [days, weekdays] = [valuesOf(calendar.dayOfMonth, 1), weekdaysOf(calendar)];
  if (hours.length === 1 && minutes.length === 1 && seconds.join() === '0' && !calendar.month?.length) {
    const common = { time: clock(hours[0]!, minutes[0]!), comment: calendar.comment };
    if (!days) return { kind: 'weekly', weekdays, ...common };
    if (days.length === 1 && weekdays.length === 7) return { kind: 'monthly', day: String(days[0]), ...common };
  }
  return { kind: 'as is', calendar };
}

export const rulesOf = ({ calendars = [], intervals = [] }: Rhythm): Rule[] => [
  ...calendars.map(ruleOf),
  ...intervals.map(({ every, offset }): Rule => {
    const { count, unit } = lengthOf(every);
    return { kind: 'interval', count: String(count), unit, offset };
  }),
];

function calendarOf(rule: Exclude<Rule, { kind: 'interval' }>): Calendar {
  if (rule.kind === 'as is') return rule.calendar;
  const [hour, minute] = rule.time.split(':').map((part) => [{ start: Number(part) }]);
  const { comment } = rule;
  if (rule.kind === 'monthly') return { hour, minute, dayOfMonth: [{ start: Number(rule.day) }], comment };
  // With no days named, the server would fire on all.
  if (rule.weekdays.length === 0) throw new Error('When: choose at least one day of the week.');
  return { hour, minute, dayOfWeek: rule.weekdays.map((start) => ({ start })), comment };
}

export const rhythmOf = (rules: Rule[], timezone: string): Rhythm => ({
  timezone,
  calendars: rules.flatMap((rule) => (rule.kind === 'interval' ? [] : calendarOf(rule))),
  intervals: rules.flatMap((rule) =>
    rule.kind === 'interval'
      ? { every: `${Math.round(Number(rule.count) * UNITS[rule.unit])}s`, offset: rule.offset }
      : [],
  ),
});
