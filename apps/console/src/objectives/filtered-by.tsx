import { Text } from '@mantine/core';
import { moment } from '../ui/format';
import { FILTER_NAMES, type Filters, PERIODS, RATINGS } from './filters';
import { OUTCOMES, type OutcomeName } from './outcome';

const timeOf = (text: string) => (Number.isNaN(Date.parse(text)) ? undefined : moment(text));

/** Nothing for a value that a mangled address holds, since the list ignores it too. */
const WORDS: Record<keyof Filters, (value: string) => string | undefined> = {
  q: (text) => `“${text}”`,
  deep: () => 'In every message',
  outcome: (name) => OUTCOMES[name as OutcomeName]?.label,
  attention: () => 'Needs attention',
  errors: () => 'Had an error or a warning',
  rated: (rating) => RATINGS.find(({ value }) => value === rating)?.label,
  replays: () => 'Replays only',
  agentId: () => 'One agent',
  variationId: () => 'One variation',
  scheduleId: () => 'One schedule',
  widgetId: () => 'One widget',
  tenantId: () => 'One tenant',
  subjectId: () => 'One user',
  user: (name) => `User or tenant “${name}”`,
  tool: (name) => `Called ${name}`,
  period: (period) => PERIODS.find(({ value }) => value === period)?.label,
  from: (text) => timeOf(text) && `From ${timeOf(text)}`,
  to: (text) => timeOf(text) && `Until ${timeOf(text)}`,
  by: () => 'With earlier ones that were still active',
};

/** Names the filters in a dialog that acts on all that they find. */
export function FilteredBy({ filters }: { filters: Filters }) {
  const words = FILTER_NAMES.flatMap((name) => (filters[name] && WORDS[name](filters[name])) ?? []);
  return (
    <Text size="sm" fw={600} mb="sm" className="prose">
      {words.length > 0 ? `Filtered by: ${words.join(' · ')}` : 'No filter is set.'}
    </Text>
  );
}
