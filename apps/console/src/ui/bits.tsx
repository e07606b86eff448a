import { type ApprovalReason, mayRepeat, repeatWarningFor } from '@cadenya/sdk';
import { Anchor, Badge, Button, Code, CopyButton, Group, Paper, Text } from '@mantine/core';
import { Check, CircleCheck, CircleMinus, CircleX, Copy, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { forPeople } from './explain';
import { wordsOf } from './format';

const TONES = {
  good: { color: 'teal', Icon: CircleCheck },
  bad: { color: 'red', Icon: CircleX },
  warn: { color: 'orange', Icon: TriangleAlert },
  busy: { color: 'brand', Icon: LoaderCircle },
  quiet: { color: 'gray', Icon: CircleMinus },
};
export type Tone = keyof typeof TONES;

/** A badge whose icon says as much as its colour. `why` is a sentence under it. */
export function Status({ tone, why, children }: { tone: Tone; why?: ReactNode; children: ReactNode }) {
  const { color, Icon } = TONES[tone];
  return (
    <>
      <Badge color={color} leftSection={<Icon size={12} strokeWidth={2.5} />}>
        {children}
      </Badge>
      {why && <span className="why prose">{why}</span>}
    </>
  );
}

const TONE_OF_STATE: [RegExp, Tone][] = [
  [/FAILED|ERROR|TIMED_OUT|DENIED|REVOKED|REFUSED/, 'bad'],
  [/NEEDS|INTERRUPTING|UNKNOWN/, 'warn'],
  [/RUNNING|PENDING/, 'busy'],
  [/_ACTIVE|ENABLED|PUBLISHED|FINALIZED|COMPLETED|RESULT/, 'good'],
];

/** One of the API's state constants, in words. */
export const State = ({ of }: { of: string }) => (
  <Status tone={TONE_OF_STATE.find(([pattern]) => pattern.test(of))?.[1] ?? 'quiet'}>{wordsOf(of)}</Status>
);

interface HealthProps {
  of: { state: string; info?: { problem?: string } };
  broken?: string;
}

/** The state of a resource, unless something keeps it from working. */
export const Health = ({ of: { state, info }, broken = 'Not working' }: HealthProps) =>
  info?.problem ? (
    <Status tone="bad" why={forPeople(info.problem)}>
      {broken}
    </Status>
  ) : (
    <State of={state} />
  );

/** A link inside a sentence. */
export const Inline = ({ to, children }: { to: string; children: ReactNode }) => (
  <Anchor component={Link} to={to} inherit underline="always" c="inherit">
    {children}
  </Anchor>
);

/** Text to read or copy exactly as it is. */
export function Snippet({ label, children }: { label: string; children: string }) {
  return (
    <div>
      <Group justify="space-between" mb={2} wrap="nowrap">
        <Text size="xs" fw={600} c="dimmed">
          {label}
        </Text>
        <CopyButton value={children}>
          {({ copied, copy }) => (
            <Button
              size="compact-xs"
              variant="subtle"
              flex="none"
              leftSection={copied ? <Check size={12} /> : <Copy size={12} />}
              onClick={copy}
              aria-label={`Copy: ${label}`}
            >
              {copied ? 'Copied' : 'Copy'}
            </Button>
          )}
        </CopyButton>
      </Group>
      <Code block tabIndex={0} className="snippet">
        {children}
      </Code>
    </div>
  );
}

export function Figures({ of }: { of: Record<string, string> }) {
  return (
    <Paper withBorder component="dl" className="figures">
      {Object.entries(of).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </Paper>
  );
}

export const RepeatWarning = ({ reason }: { reason?: ApprovalReason }) =>
  mayRepeat(reason) && (
    <Text size="sm" fw={600} c="var(--mantine-color-error)">
      {repeatWarningFor(reason)}
    </Text>
  );
