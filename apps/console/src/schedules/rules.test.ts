import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rhythmInWords } from './in-words';
import { rhythmOf, rulesOf, timesOf, valuesOf, weekdaysOf } from './rules';

const at = (...starts) => starts.map((start) => ({ start }));

it.each([
  [{ hour: at(9), dayOfWeek: [{ start: 1, end: 5 }] }, 'Monday to Friday at 09:00'],
  [{ hour: at(17, 9), minute: at(30), dayOfWeek: at(0, 6) }, 'Saturday and Sunday at 09:30 and 17:30'],
  [{}, 'Every day at 00:00'],
  [{ dayOfMonth: at(29), month: at(2) }, 'Day 29 of February at 00:00'],
  [{ dayOfMonth: at(13), dayOfWeek: at(5) }, 'Day 13 of each month, if it falls on Friday, at 00:00'],
  [{ hour: [{ end: 23 }], minute: [{ end: 59, step: 30 }] }, 'Every day at minute 0 and 30 of every hour'],
])('puts %j into words', (calendar, words) => {
  expect(rhythmInWords({ timezone: 'America/New_York', calendars: [calendar] })).toBe(`${words} (America/New York)`);
});

it('puts intervals into words', () => {
  const intervals = [{ every: '3600s' }, { every: '5400s', offset: '60s' }];
  expect(rhythmInWords({ timezone: 'UTC', intervals })).toBe('Every hour; Every 90 minutes, offset by 1 minute');
});

it('saves from its form the times that it was given', () => {
  const ranges = (min, max) => {
    const value = fc.integer({ min, max });
    const range = fc.oneof(
      { weight: 4, arbitrary: fc.record({ start: value }) },
      fc.record({ start: value, end: fc.constant(max), step: fc.nat(5) }),
    );
    return fc.array(range, { maxLength: 2 });
  };
  const fields = { second: ranges(0, 1), minute: ranges(0, 59), hour: ranges(0, 23), dayOfWeek: ranges(0, 7) };
  const calendar = fc.record(
    { ...fields, dayOfMonth: ranges(1, 31), month: ranges(1, 12), comment: fc.string() },
    { requiredKeys: [] },
  );
  const interval = fc.record({
    every: fc.integer({ min: 60, max: 1e7 }).map((n) => `${n}s`),
    offset: fc.constant('5s'),
  });
  const meaningOf = (one) => [
    timesOf(one),
    weekdaysOf(one),
    valuesOf(one.dayOfMonth, 1),
    valuesOf(one.month, 1),
    one.comment,
  ];
  fc.assert(
    fc.property(fc.array(calendar), fc.array(interval), (calendars, intervals) => {
      const saved = rhythmOf(rulesOf({ timezone: 'UTC', calendars, intervals }), 'UTC');
      expect(saved.calendars.map(meaningOf)).toEqual(calendars.map(meaningOf));
      expect(saved.intervals).toEqual(intervals);
    }),
  );
});
