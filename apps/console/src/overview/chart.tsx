import type { StatisticsBucket as Bucket } from '@cadenya/sdk';
import { Anchor } from '@mantine/core';
import { Link } from 'react-router';
import { objectivesAt } from '../objectives/filters';
import { BarChart, type Column } from './bar-chart';
import type { Plot } from './plots';
import { ticksFor } from './scale';

const hours = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const dates = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

interface Props {
  plot: Plot;
  buckets: Bucket[];
  hourly: boolean;
  agentId?: string;
}

function columnsOf({ plot: { format, series, isPartial, filters }, buckets, hourly, agentId }: Props): Column[] {
  return buckets.map((bucket) => {
    const start = new Date(bucket.startsAt);
    const to = new Date(+start + (hourly ? 1 : 24) * 3_600_000).toISOString();
    const [values, partial] = [series.map(({ value }) => value(bucket) ?? 0), isPartial?.(bucket) ?? false];
    const when = (hourly ? hours : dates).format(start);
    const texts = series.map(
      ({ label }, at) => `${series.length > 1 ? `${label} ` : ''}${format(values[at]!, partial)}`,
    );
    const href = objectivesAt({ ...filters, agentId, from: bucket.startsAt, to });
    return {
      when,
      bars: series.map(({ colour }, at) => ({ value: values[at]!, colour })),
      partial,
      text: `${when}: ${texts.join(', ')}`,
      href: partial || values.some(Boolean) ? href : undefined,
    };
  });
}

/** Each bar is a link to the objectives behind it. */
export function Chart(props: Props) {
  const { title, format, series, isContinuous } = props.plot;
  const columns = columnsOf(props);
  const isUnpriced = columns.some(({ partial }) => partial);
  return (
    <BarChart
      title={title}
      legend={series.length > 1 ? series : []}
      note={
        isUnpriced && (
          <Anchor component={Link} to="/models" inherit>
            A model has no price
          </Anchor>
        )
      }
      columns={columns}
      ticks={ticksFor(Math.max(...columns.flatMap(({ bars }) => bars.map(({ value }) => value))), !isContinuous)}
      format={(tick) => (tick > 0 ? format(tick) : !isUnpriced && 0)}
    />
  );
}
