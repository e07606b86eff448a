import type { StatisticsBucket as Bucket } from '@cadenya/sdk';
import { Group, NativeSelect, SimpleGrid } from '@mantine/core';
import { ChartColumn } from 'lucide-react';
import { useLoad } from '../data';
import { objectivesAt } from '../objectives/filters';
import { useFilters } from '../ui/filters';
import { Empty, Heading, Loaded } from '../ui/page';
import { Chart } from './chart';
import { PLOTS, TOTALS } from './plots';
import { Tile } from './tile';
import './overview.css';

export const PERIODS = [
  { value: '1', label: 'Last 24 hours' },
  { value: '7', label: 'Last 7 days' },
  { value: '30', label: 'Last 30 days' },
];

function Totals({ buckets, agentId }: { buckets: Bucket[]; agentId?: string }) {
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      {TOTALS.map(({ title, format, series, isPartial, filters }) => {
        const total = buckets.reduce((sum, bucket) => sum + (series[0]!.value(bucket) ?? 0), 0);
        return (
          <Tile key={title} label={title} to={objectivesAt({ ...filters, agentId, from: buckets[0]!.startsAt })}>
            {format(total, isPartial && buckets.some(isPartial))}
          </Tile>
        );
      })}
    </SimpleGrid>
  );
}

export function Charts({ agentId }: { agentId?: string }) {
  const [filters, filter] = useFilters(['days']);
  const days = Number(PERIODS.find(({ value }) => value === filters.days)?.value ?? 7);
  const query = useLoad(
    ['statistics', agentId, days],
    async (api) => ({ ...(await api.insights.retrieveStatistics({ days, agentId })), hourly: days === 1 }),
    { keep: true, refetchInterval: 30_000 },
  );

  const charts = ({ buckets, hourly }: { buckets: Bucket[]; hourly: boolean }) =>
    buckets.some(({ objectives, turns }) => objectives + turns > 0) ? (
      <>
        <Totals buckets={buckets} agentId={agentId} />
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          {PLOTS.map((plot) => (
            <Chart key={plot.title} plot={plot} buckets={buckets} hourly={hourly} agentId={agentId} />
          ))}
        </SimpleGrid>
      </>
    ) : (
      <Empty icon={ChartColumn} title="Nothing ran in this period">
        Volume, errors, latency and cost appear here once an agent has run.
      </Empty>
    );

  return (
    <>
      <Group justify="space-between">
        <Heading>Activity</Heading>
        <NativeSelect
          aria-label="Period"
          data={PERIODS}
          value={days}
          onChange={({ target }) => filter({ days: target.value })}
        />
      </Group>
      <div className="results" aria-busy={query.isPlaceholderData}>
        <Loaded query={query}>{charts}</Loaded>
      </div>
    </>
  );
}
