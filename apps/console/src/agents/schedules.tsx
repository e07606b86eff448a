import type { Schedule } from '@cadenya/sdk';
import { NAME, constants } from '../resources/fields';
import { type Kind, crudWithin, move } from '../resources/kind';
import { State } from '../ui/bits';
import { moment } from '../ui/format';

type Intervals = NonNullable<Schedule['spec']['schedule']['intervals']>;

export const schedulesOf = (agentId: string): Kind<Schedule> => ({
  title: 'Schedules',
  noun: 'schedule',
  about: 'Each starts an objective at set times.',
  ...crudWithin(agentId, (api) => api.agents.schedules),
  columns: {
    State: ({ state }) => <State of={state} />,
    'Next run': ({ info }) => moment(info.nextFireAt),
    'Last run': ({ info }) => moment(info.lastFireAt),
    Runs: ({ info }) => info.totalFires,
  },
  fields: [
    NAME,
    { path: 'spec.firstUserMessage', label: 'Message', type: 'long' },
    {
      path: 'spec.schedule.intervals',
      label: 'Every so many minutes',
      type: 'number',
      read: ([first]: Intervals) => (first ? String(Number.parseFloat(first.every) / 60) : ''),
      // The form shows only the length of the first interval. Its offset and the others stay.
      write: (minutes: string, [first, ...others]: Intervals = []) =>
        minutes ? [{ ...first, every: `${Math.round(Number(minutes) * 60)}s` }, ...others] : others,
    },
    {
      path: 'spec.schedule.calendars',
      label: 'Or at these times',
      hint: 'A JSON list. The example is weekdays at 9:00.',
      type: 'json',
      placeholder: '[{"hour": [{"start": 9}], "dayOfWeek": [{"start": 1, "end": 5}]}]',
    },
    {
      path: 'spec.schedule.timezone',
      label: 'Time zone',
      required: true,
      initial: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    },
    {
      path: 'spec.overlapPolicy',
      label: 'If the last run is still going',
      type: 'choice',
      options: constants('OVERLAP_POLICY_SKIP', 'OVERLAP_POLICY_ALLOW'),
    },
  ],
  actions: [
    move('Pause', 'STATE_ACTIVE', (api, id) => api.agents.schedules.pause(agentId, id)),
    move('Resume', 'STATE_PAUSED', (api, id) => api.agents.schedules.resume(agentId, id)),
  ],
});
