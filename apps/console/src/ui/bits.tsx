import { type ApprovalReason, REPEAT_WARNING, mayRepeat } from '@cadenya/sdk';
import { Badge, Button, Code, CopyButton, Group, Paper, Text } from '@mantine/core';
import { wordsOf } from './format';

const COLOURS: [RegExp, string][] = [
  [/FAILED|ERROR|TIMED_OUT|DENIED|REVOKED|UNKNOWN|REFUSED/, 'red'],
  [/NEEDS|INTERRUPTING/, 'orange'],
  [/RUNNING|PENDING/, 'indigo'],
  [/_ACTIVE|ENABLED|PUBLISHED|FINALIZED|COMPLETED|RESULT/, 'teal'],
];

/** One of the API's state constants, in words. */
export const State = ({ of }: { of: string }) => (
  <Badge color={COLOURS.find(([pattern]) => pattern.test(of))?.[1] ?? 'gray'}>{wordsOf(of)}</Badge>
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
            <Button size="compact-xs" variant="subtle" flex="none" onClick={copy} aria-label={`Copy: ${label}`}>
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
      {REPEAT_WARNING}
    </Text>
  );
