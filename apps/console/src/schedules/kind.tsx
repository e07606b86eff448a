import type { Schedule } from '@cadenya/sdk';
import { CalendarClock } from 'lucide-react';
import { variationOptions } from '../agents/kinds';
import { NAME } from '../resources/fields';
import { type Kind, crudWithin, isArchived, move } from '../resources/kind';
import { Health } from '../ui/bits';
import { moment } from '../ui/format';
import { rhythmInWords } from './in-words';
import { RHYTHM } from './rhythm-input';

/** How often a schedule on screen is read again. */
export const LIVE_MS = 3000;

export const RUN_NOW = 'It starts one real run. Its set times stay as they are.';

export const nextRunOf = ({ info }: Schedule) => (info.nextFireAt ? moment(info.nextFireAt) : 'None');

export const schedulesOf = (agentId: string): Kind<Schedule> => ({
  title: 'Schedules',
  noun: 'schedule',
  about: 'Each starts an objective at set times.',
  icon: CalendarClock,
  empty: 'Have the agent write a report each morning, or check something every hour.',
  manage: 'agents:manage',
  ...crudWithin(agentId, (api) => api.agents.schedules),
  href: ({ metadata }) => `/agents/${agentId}/schedules/${metadata.id}`,
  columns: {
    State: (schedule) => <Health of={schedule} broken="Dropping runs" />,
    When: ({ spec }) => rhythmInWords(spec.schedule),
    'Next run': nextRunOf,
    'Last run': ({ info }) => moment(info.lastFireAt),
    Runs: ({ info }) => info.totalFires,
  },
  fields: [
    NAME,
    { path: 'spec.firstUserMessage', label: 'Message', hint: 'What the agent is asked each time.', type: 'long' },
    RHYTHM,
    {
      path: 'spec.pinnedParameters',
      label: 'Pinned parameters',
      hint: 'A tool that needs a pin fails without it.',
      type: 'pairs',
      placeholder: 'customerId',
    },
    {
      path: 'spec.variationId',
      label: 'Variation',
      type: 'choice',
      placeholder: 'Chosen by the agent',
      options: async (api) => variationOptions(await api.agents.variations.list(agentId).all()),
    },
    {
      path: 'spec.overlapPolicy',
      label: 'If the last run is still going',
      type: 'choice',
      placeholder: 'Drop this firing',
      options: [
        { value: 'OVERLAP_POLICY_SKIP', label: 'Drop this firing', isRetired: true },
        { value: 'OVERLAP_POLICY_ALLOW', label: 'Start another' },
      ],
    },
    {
      path: 'spec.systemPromptData',
      label: "Data for the agent's instructions",
      hint: 'As JSON, if they take any.',
      type: 'json',
    },
  ],
  actions: [
    {
      label: 'Run now',
      when: (schedule) => !isArchived(schedule),
      confirm: RUN_NOW,
      run: (api, { metadata }) => api.agents.schedules.run(agentId, metadata.id),
    },
    move('Pause', 'STATE_ACTIVE', (api, id) => api.agents.schedules.pause(agentId, id)),
    move('Resume', 'STATE_PAUSED', (api, id) => api.agents.schedules.resume(agentId, id)),
  ],
});
