import type { ObjectivesListParams } from '@cadenya/sdk';
import { constantOf } from './outcome';

/** As the address names them. With `by=activity`, a time range finds those that worked in it, whenever they started. */
export const FILTER_NAMES = [
  'q',
  'deep',
  'outcome',
  'attention',
  'errors',
  'rated',
  'replays',
  'agentId',
  'variationId',
  'scheduleId',
  'widgetId',
  'tenantId',
  'subjectId',
  'user',
  'tool',
  'period',
  'from',
  'to',
  'by',
] as const;

export type Filters = Partial<Record<(typeof FILTER_NAMES)[number], string>>;

export const PERIODS = [
  { value: '1h', label: 'Last hour', hours: 1 },
  { value: '24h', label: 'Last 24 hours', hours: 24 },
  { value: '7d', label: 'Last 7 days', hours: 7 * 24 },
  { value: '30d', label: 'Last 30 days', hours: 30 * 24 },
];

export const RATINGS = [
  { value: 'down', label: 'Rated down', sentiment: 'FEEDBACK_SENTIMENT_NEGATIVE' },
  { value: 'up', label: 'Rated up', sentiment: 'FEEDBACK_SENTIMENT_POSITIVE' },
] as const;

export const withoutBlanks = (filters: Filters) =>
  Object.fromEntries(Object.entries(filters).filter(([, value]) => value)) as Record<string, string>;

/** The address of the list of objectives under some filters. */
export const objectivesAt = (filters: Filters) => `/objectives?${new URLSearchParams(withoutBlanks(filters))}`;

/** Undefined for a time that a mangled address has made unreadable. */
const instantAt = (ms: number) => (Number.isNaN(ms) ? undefined : new Date(ms).toISOString());

export function queryOf(filters: Filters): ObjectivesListParams {
  const { q, deep, outcome = '', attention, errors, scheduleId, user, tool, period, from = '', to = '', by } = filters;
  const hours = PERIODS.find(({ value }) => value === period)?.hours;
  // A range includes its start, and the server's bounds do not.
  const after = instantAt(hours ? Date.now() - hours * 3_600_000 : Date.parse(from) - 1);
  return {
    query: q?.trim(),
    inMessages: deep ? true : undefined,
    outcome: constantOf(outcome),
    needsAttention: attention ? true : undefined,
    hasErrors: errors ? true : undefined,
    sentiment: RATINGS.find(({ value }) => value === filters.rated)?.sentiment,
    replays: filters.replays ? true : undefined,
    agentId: filters.agentId,
    variationId: filters.variationId,
    agentScheduleId: scheduleId,
    widgetId: filters.widgetId,
    tenantId: filters.tenantId,
    subjectId: filters.subjectId,
    user: user?.trim(),
    toolName: tool?.trim(),
    [by === 'activity' ? 'activeAfter' : 'createdAfter']: after,
    createdBefore: instantAt(Date.parse(to)),
  };
}
