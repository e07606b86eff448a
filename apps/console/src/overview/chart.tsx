import type { StatisticsBucket as Bucket } from '@cadenya/sdk';
import { Anchor, ColorSwatch, Group, Paper, Text } from '@mantine/core';
import { type KeyboardEvent, useState } from 'react';
import { Link } from 'react-router';
import { objectivesAt } from '../objectives/filters';
import { Heading } from '../ui/page';
import type { Plot } from './plots';
import { ticksFor } from './scale';

const hours = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const dates = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

const LABELS_ACROSS = 4;

/** A chart is one stop of the Tab key, and the arrows move between its bars. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const bars = [...event.currentTarget.querySelectorAll('a')];
  const at = bars.indexOf(event.target as HTMLAnchorElement);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  bars[to]?.focus();
}

interface Props {
  plot: Plot;
  buckets: Bucket[];
  hourly: boolean;
  agentId?: string;
}

function columnsOf({ plot: { format, series, isPartial, filters }, buckets, hourly, agentId }: Props) {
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
      values,
      partial,
      text: `${when}: ${texts.join(', ')}`,
      href: (partial || values.some(Boolean)) && href,
    };
  });
}

/** Each bar is a link to the objectives behind it. */
export function Chart(props: Props) {
  const { title, format, series, isContinuous } = props.plot;
  const [pointed, point] = useState<number>();
  const [focused, setFocused] = useState<number>();
  const columns = columnsOf(props);
  const ticks = ticksFor(Math.max(...columns.flatMap(({ values }) => values)), !isContinuous);
  const stop = columns[focused ?? -1]?.href ? focused : columns.findLastIndex(({ href }) => href);
  const every = Math.ceil(columns.length / LABELS_ACROSS);
  const isUnpriced = columns.some(({ partial }) => partial);

  return (
    <Paper withBorder p="md">
      <Group justify="space-between" gap="xs">
        <Heading>{title}</Heading>
        <Group gap="sm" fz="xs" c="dimmed">
          {isUnpriced && (
            <Anchor component={Link} to="/models" inherit>
              A model has no price
            </Anchor>
          )}
          {series.length > 1 &&
            series.map(({ label, colour }) => (
              <Group key={label} gap={4}>
                <ColorSwatch size={8} color={colour} withShadow={false} /> {label}
              </Group>
            ))}
        </Group>
      </Group>
      <Text size="xs" fw={600} h={20} aria-hidden>
        {columns[pointed ?? -1]?.text}
      </Text>
      <div className="chart">
        <div className="scale" aria-hidden>
          {ticks.map((tick) => (
            <span key={tick}>{tick > 0 ? format(tick) : !isUnpriced && 0}</span>
          ))}
        </div>
        <div
          role="group"
          aria-label={title}
          className="bars"
          onKeyDown={moveFocus}
          onPointerLeave={() => point(undefined)}
        >
          {columns.map(({ when, values, partial, text, href }, index) => (
            <div
              key={index}
              data-label={(columns.length - 1 - index) % every === 0 ? when : undefined}
              onPointerEnter={() => point(index)}
            >
              {href && (
                <Link
                  to={href}
                  aria-label={text}
                  data-partial={partial || undefined}
                  tabIndex={index === stop ? 0 : -1}
                  onFocus={() => {
                    point(index);
                    setFocused(index);
                  }}
                  onBlur={() => point(undefined)}
                >
                  {series.map(({ label, colour }, at) => (
                    <i
                      key={label}
                      style={{ height: `${(100 * values[at]!) / (ticks[0]! || 1)}%`, background: colour }}
                    />
                  ))}
                </Link>
              )}
            </div>
          ))}
        </div>
      </div>
    </Paper>
  );
}
