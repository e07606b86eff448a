import type { Transcript } from '@cadenya/sdk';
import { ActionIcon, Group, Paper, Text } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { ChevronDown, ChevronUp, Signpost } from 'lucide-react';
import { type ReactNode, memo, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { counted } from '../../ui/format';
import { Heading, Problem } from '../../ui/page';
import { type Difference, type Item, type Row, align, mainDifferences } from './align';
import { ItemView, JsonView } from './item';

export interface Side extends Pick<Transcript, 'messages' | 'leftRecording' | 'failure' | 'output'> {
  name: string;
}

type Sides = Record<'left' | 'right', Side>;
const SIDES = ['left', 'right'] as const;

function inWords({ left, right, difference }: Row, sides: Sides): string {
  if (difference === 'moved') return 'The same call, at another point';
  if (!left || !right) return `On one side only: ${sides[left ? 'left' : 'right'].name}`;
  if (left.kind !== 'call' || right.kind !== 'call') return 'Other words';
  return Boolean(left.call.notSent) === Boolean(right.call.notSent) ? 'Other arguments' : 'Only one was sent';
}

const SUMMARIES: Record<Difference, (count: number) => string> = {
  call: (count) => `${counted(count, 'difference')} in calls`,
  moved: () => 'The same calls, in another order',
  words: () => 'The same calls, with other words',
};

/** The item at which a replay left its recording: the first call that matched none, or else its message's start. */
function departureIn(items: Item[], { leftRecording }: Side): Item | undefined {
  const there = items.filter(({ message }) => message === leftRecording?.message);
  return there.find((item) => item.kind === 'call' && item.call.recordedCall === undefined) ?? there[0];
}

interface RowsProps extends Sides {
  rows: Row[];
  first?: number;
}

const Rows = memo(function Rows({ rows, first, ...sides }: RowsProps) {
  const departures = SIDES.map((side) =>
    departureIn(
      rows.flatMap((row) => row[side] ?? []),
      sides[side],
    ),
  );
  return rows.map((row, at) => {
    const { difference, left, right } = row;
    const isShared = !difference && right!.kind === 'user' && !departures.includes(left);
    return (
      <li
        key={at}
        data-kind={(left ?? right)!.kind}
        data-difference={difference}
        data-first={at === first || undefined}
      >
        {(at === first || (difference && difference !== 'words')) && (
          <p className="verdict">
            {at === first && <strong>First difference</strong>} {inWords(row, sides)}
          </p>
        )}
        {(isShared ? (['right'] as const) : SIDES).map((side) => {
          const [item, other] = side === 'left' ? [left, right] : [right, left];
          return (
            <div key={side} className="cell" data-side={isShared ? 'both' : side}>
              {item && !isShared && <span className="side">{sides[side].name}</span>}
              {item && (
                <ItemView
                  item={item}
                  counterpart={difference && difference !== 'moved' ? (other ?? item) : undefined}
                />
              )}
              {item && departures.includes(item) && (
                <p className="departure prose">
                  <Signpost size={13} /> <b>Left the recording here.</b> {sides[side].leftRecording!.reason}
                </p>
              )}
            </div>
          );
        })}
      </li>
    );
  });
});

const Outputs = (sides: Sides) => (
  <li data-difference="words">
    {SIDES.map((side) => {
      const { name, output } = sides[side];
      return (
        <div key={side} className="cell" data-side={side}>
          {output && <small>Output of {name}</small>}
          {output && <JsonView of={output} beside={sides[side === 'left' ? 'right' : 'left'].output ?? output} />}
        </div>
      );
    })}
  </li>
);

/** Two runs of one conversation. It opens at their first difference. */
export function SideBySide({ left, right, children }: Sides & { children?: ReactNode }) {
  const rows = useMemo(() => align(left.messages, right.messages), [left.messages, right.messages]);
  const places = useMemo(() => mainDifferences(rows), [rows]);
  const [current, setCurrent] = useState(0);
  const { ref: list, height } = useElementSize<HTMLOListElement>();
  const frame = useRef<HTMLDivElement>(null);
  // Replies change their height as they are drawn, so the place is held until the reader takes over.
  const isHeld = useRef(true);
  const letGo = () => void (isHeld.current = false);
  useLayoutEffect(() => {
    const row = frame.current!.querySelector('ol')!.children[places[current] ?? -1] as HTMLElement | undefined;
    if (row && isHeld.current) frame.current!.scrollTop = row.offsetTop - frame.current!.clientHeight / 4;
  }, [places, current, height]);

  const step = (label: string, by: number, Icon: typeof ChevronUp) => (
    <ActionIcon
      variant="default"
      aria-label={label}
      onClick={() => {
        isHeld.current = true;
        setCurrent((current + by + places.length) % places.length);
      }}
    >
      <Icon size={16} />
    </ActionIcon>
  );
  const kind = rows[places[0] ?? -1]?.difference;

  return (
    <>
      <Group gap="xs">
        <Heading>Side by side</Heading>
        <Text size="sm" c="dimmed" mr="auto" role="status">
          {kind ? SUMMARIES[kind](places.length) : 'No difference'}
          {current > 0 && `, at number ${current + 1}`}
        </Text>
        {children}
        {places.length > 1 && (
          <ActionIcon.Group>
            {step('Previous difference', -1, ChevronUp)}
            {step('Next difference', 1, ChevronDown)}
          </ActionIcon.Group>
        )}
      </Group>
      <Paper
        ref={frame}
        withBorder
        role="region"
        aria-label={`${left.name} beside ${right.name}`}
        tabIndex={0}
        className="transcript paired"
        onWheel={letGo}
        onPointerDown={letGo}
        onKeyDown={letGo}
      >
        <div className="names" aria-hidden>
          <span>{left.name}</span>
          <span>{right.name}</span>
        </div>
        <ol ref={list}>
          <Rows rows={rows} first={places[0]} left={left} right={right} />
          {(left.output ?? right.output) && <Outputs left={left} right={right} />}
        </ol>
      </Paper>
      {[left, right].map(
        ({ name, failure }) => failure && <Problem key={name} error={new Error(`${name} failed: ${failure}`)} />,
      )}
    </>
  );
}
