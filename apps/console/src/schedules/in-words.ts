import type { Calendar } from '@cadenya/sdk';
import { type Rhythm, clock, lengthOf, timesOf, valuesOf, weekdaysOf } from './rules';

/** Past this many, times are given by their hours and minutes. */
const LISTED_TIMES = 6;

const and = new Intl.ListFormat('en-GB');
const nameOf = (date: number, options: Intl.DateTimeFormatOptions) =>
  new Date(date).toLocaleString('en', { ...options, timeZone: 'UTC' });

// The year 2024 began on a Monday.
export const weekdayName = (day: number) => nameOf(Date.UTC(2024, 0, day), { weekday: 'long' });
const monthName = (month: number) => nameOf(Date.UTC(2024, month - 1), { month: 'long' });

/** Three or more in a row become "first to last". */
function listed(values: number[], name: (value: number) => string = String): string {
  const runs: number[][] = [];
  for (const value of values) {
    if (runs.at(-1)?.at(-1) === value - 1) runs.at(-1)!.push(value);
    else runs.push([value]);
  }
  return and.format(
    runs.flatMap((run) => (run.length > 2 ? `${name(run[0]!)} to ${name(run.at(-1)!)}` : run.map((one) => name(one)))),
  );
}

function timesInWords(calendar: Calendar): string {
  const [hours, minutes, seconds] = timesOf(calendar);
  const second = seconds.join() === '0' ? '' : `, second ${listed(seconds)}`;
  if (hours.length * minutes.length <= LISTED_TIMES)
    return `at ${and.format(hours.flatMap((hour) => minutes.map((minute) => clock(hour, minute))))}${second}`;
  return `at minute ${listed(minutes)} of ${hours.length === 24 ? 'every hour' : `hour ${listed(hours)}`}${second}`;
}

export function calendarInWords(calendar: Calendar): string {
  const [days, months] = [valuesOf(calendar.dayOfMonth, 1), valuesOf(calendar.month, 1)];
  const weekdays = weekdaysOf(calendar);
  const [onWeekdays, inMonths] = [
    weekdays.length < 7 && listed(weekdays, weekdayName),
    months && listed(months, monthName),
  ];
  const when = days
    ? `Day ${listed(days)} of ${inMonths ?? 'each month'}${onWeekdays ? `, if it falls on ${onWeekdays},` : ''}`
    : `${onWeekdays || 'Every day'}${inMonths ? ` in ${inMonths}` : ''}`;
  return `${when} ${timesInWords(calendar)}`;
}

export function durationInWords(duration: string): string {
  const { count, unit } = lengthOf(duration);
  return `${count} ${count === 1 ? unit.slice(0, -1) : unit}`;
}

export function rhythmInWords({ calendars = [], intervals = [], timezone }: Rhythm): string {
  return [
    ...calendars.map((calendar) => `${calendarInWords(calendar)} (${timezone.replaceAll('_', ' ')})`),
    ...intervals.map(({ every, offset = '0s' }) => {
      const moved = Number.parseFloat(offset) ? `, offset by ${durationInWords(offset)}` : '';
      return `Every ${durationInWords(every).replace(/^1 /, '')}${moved}`;
    }),
  ].join('; ');
}
