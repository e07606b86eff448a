import { z } from 'zod';
import { Meta, Ref, createdBy, line, pageOf, paging, pins, problem, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes, route } from '../route';
import { count, duration, durationBetween, enumOf, jsonObject, secondsOf, timestamp } from '../wire';

/** Inclusive ranges. `end` defaults to `start`, and `step` to 1. */
function ranges(least: number, most: number) {
  const range = z
    .strictObject({
      start: z.int().min(least).max(most).optional(),
      end: z.int().min(0).max(most).optional(),
      step: z.int().min(0).max(60).optional(),
    })
    .refine(({ start = least, end }) => !end || end >= start, { path: ['end'], error: 'cannot be before start' });
  return z.array(range).max(60).optional();
}

const Calendar = z
  .strictObject({
    second: ranges(0, 59),
    minute: ranges(0, 59),
    hour: ranges(0, 23),
    dayOfMonth: ranges(1, 31),
    month: ranges(1, 12),
    dayOfWeek: ranges(0, 7).describe('1 is Monday. 0 and 7 are Sunday.'),
    comment: z.string().max(200).optional(),
  })
  .meta({ id: 'Calendar' });
export type Calendar = z.infer<typeof Calendar>;

const Interval = z
  .strictObject({ every: durationBetween(60, 366 * 86_400), offset: duration.optional() })
  .refine(({ every, offset = '0s' }) => secondsOf(offset) < secondsOf(every), {
    path: ['offset'],
    error: 'must be smaller than every',
  });

export const ScheduleSpec = z
  .strictObject({
    schedule: z.strictObject({
      timezone: line.min(1).max(64).describe('An IANA name, such as Europe/Berlin.'),
      calendars: z.array(Calendar).max(16).optional(),
      intervals: z.array(Interval).max(16).optional(),
    }),
    overlapPolicy: enumOf('OVERLAP_POLICY', ['ALLOW', 'SKIP']).optional(),
    variationId: line.max(200).optional(),
    firstUserMessage: z.string().max(1_000_000).optional(),
    systemPromptData: jsonObject.optional(),
    firstUserMessageData: jsonObject.optional(),
    pinnedParameters: pins.optional(),
  })
  .meta({ id: 'ScheduleSpec' });
export type ScheduleSpec = z.infer<typeof ScheduleSpec>;

export const Schedule = z
  .object({
    metadata: Meta,
    spec: ScheduleSpec,
    info: z.object({
      nextFireAt: timestamp.optional(),
      lastFireAt: timestamp.optional(),
      lastSkippedAt: timestamp.optional(),
      lastObjectiveId: z.string().optional(),
      lastSkipReason: z.string().optional(),
      totalFires: count,
      agent: Ref.optional(),
      problem,
      createdBy,
    }),
    state: enumOf('STATE', ['ACTIVE', 'PAUSED', 'ARCHIVED']),
  })
  .meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof Schedule>;

const { crud, verb } = resourceRoutes({
  path: `${WORKSPACE}/agents/{agentId}/schedules`,
  noun: 'a schedule',
  plural: "an agent's schedules",
  read: 'agents:read',
  manage: 'agents:manage',
  resource: Schedule,
  spec: ScheduleSpec,
  filters: standardFilters,
});

export const scheduleRoutes = {
  ...crud,
  listAll: route({
    method: 'GET',
    path: `${WORKSPACE}/schedules`,
    summary: 'List the schedules of every agent',
    scope: 'agents:read',
    query: z.strictObject(paging),
    response: pageOf(Schedule),
  }),
  run: { ...verb('run', 'Start its objective now, besides its set times'), idempotent: true as const },
  pause: verb('pause', 'Pause a schedule'),
  resume: verb('resume', 'Resume a schedule, from now on'),
  archive: verb('archive', 'Archive a schedule for good'),
};
