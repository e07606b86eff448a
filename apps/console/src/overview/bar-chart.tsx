import { ColorSwatch, Group, Paper, Text } from '@mantine/core';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { Heading } from '../ui/page';
import './overview.css';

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

export interface Column {
  when: string;
  bars: { value: number; colour: string }[];
  /** All that the column shows, in words. */
  text: string;
  /** Without it, the column is empty. */
  href?: string;
  /** Its values leave something out. */
  partial?: boolean;
}

interface Props {
  title: string;
  legend: { label: string; colour: string }[];
  note?: ReactNode;
  columns: Column[];
  /** From the top down. */
  ticks: number[];
  format: (tick: number) => ReactNode;
}

/** Each column is a link to what is behind it. */
export function BarChart({ title, legend, note, columns, ticks, format }: Props) {
  const [pointed, point] = useState<number>();
  const [focused, setFocused] = useState<number>();
  const stop = columns[focused ?? -1]?.href ? focused : columns.findLastIndex(({ href }) => href);
  const every = Math.ceil(columns.length / LABELS_ACROSS);

  return (
    <Paper withBorder p="md">
      <Group justify="space-between" gap="xs">
        <Heading>{title}</Heading>
        <Group gap="sm" fz="xs" c="dimmed">
          {note}
          {legend.map(({ label, colour }, at) => (
            <Group key={at} gap={4}>
              <ColorSwatch size={8} color={colour} withShadow={false} /> {label}
            </Group>
          ))}
        </Group>
      </Group>
      <Text size="xs" fw={600} h={20} truncate aria-hidden>
        {columns[pointed ?? -1]?.text}
      </Text>
      <div className="chart">
        <div className="scale" aria-hidden>
          {ticks.map((tick) => (
            <span key={tick}>{format(tick)}</span>
          ))}
        </div>
        <div
          role="group"
          aria-label={title}
          className="bars"
          onKeyDown={moveFocus}
          onPointerLeave={() => point(undefined)}
        >
          {columns.map(({ when, bars, partial, text, href }, index) => (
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
                  {bars.map(({ value, colour }, at) => (
                    <i key={at} style={{ height: `${(100 * value) / (ticks[0]! || 1)}%`, background: colour }} />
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
