import type { StatisticsBucket as Bucket } from '@cadenya/sdk';
import type { Filters } from '../objectives/filters';
import { amount, costText, elapsed } from '../ui/format';

export interface Plot {
  title: string;
  format: (value: number, isPartial?: boolean) => string;
  /** Its values can be fractions. */
  isContinuous?: boolean;
  /** Whether a bucket's value leaves something out. */
  isPartial?: (bucket: Bucket) => boolean;
  /** With a time range, these find the objectives behind a value. */
  filters: Filters;
  series: { label: string; colour: string; value: (bucket: Bucket) => number | undefined }[];
}

/** What is counted in the hour that it happened, and not in the hour that its objective started. */
const BY_ACTIVITY = { by: 'activity' };

const single = (title: string, value: (bucket: Bucket) => number, filters: Filters, colour = 'var(--first)'): Plot => ({
  title,
  format: amount,
  filters,
  series: [{ label: title, colour, value }],
});

const latency = (title: string, key: 'modelLatency' | 'toolLatency'): Plot => ({
  title,
  format: elapsed,
  filters: BY_ACTIVITY,
  series: [
    { label: 'Median', colour: 'var(--first)', value: (bucket) => bucket[key]?.medianMs },
    { label: '95th percentile', colour: 'var(--second)', value: (bucket) => bucket[key]?.p95Ms },
  ],
});

/** Those whose buckets add up to a figure. */
export const TOTALS: Plot[] = [
  single('Objectives', ({ objectives }) => objectives, {}),
  single('With an error', ({ sampledWithErrors }) => sampledWithErrors, { errors: 'yes' }, 'var(--bad)'),
  single('Tokens', ({ tokens }) => tokens, BY_ACTIVITY),
  {
    ...single('Cost', ({ costCents }) => costCents, BY_ACTIVITY),
    format: costText,
    isContinuous: true,
    isPartial: ({ unpricedTokens }) => Boolean(unpricedTokens),
  },
];

export const PLOTS = [...TOTALS, latency('Model latency', 'modelLatency'), latency('Tool latency', 'toolLatency')];
