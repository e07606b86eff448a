import type { ToolSet, ToolSetEvent } from '@cadenya/sdk';
import { Badge, Group, Paper, Stack, Text } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import { usePages } from '../data';
import { Snippet, Status } from '../ui/bits';
import { forPeople } from '../ui/explain';
import { amount, counted, moment } from '../ui/format';
import { Empty, Loaded, More } from '../ui/page';

type Completed = Extract<ToolSetEvent['event'], { type: 'syncCompleted' }>['syncCompleted'];

/** The most urgent first. */
const KINDS = {
  breaking: { sign: '!', color: 'red', means: 'A call that worked may now fail' },
  withheld: { sign: '?', color: 'orange', means: 'Omitted for safety, until you restore it' },
  removed: { sign: '−', color: 'red', means: 'No longer in the source' },
  changed: { sign: '~', color: 'brand', means: 'Its definition differs' },
  added: { sign: '+', color: 'teal', means: 'New in the source' },
};
type Kind = keyof typeof KINDS;
const kinds = Object.keys(KINDS) as Kind[];

/** A longer list starts closed. */
const OPEN_UP_TO = 12;

const KindBadge = ({ kind, count }: { kind: Kind; count?: number }) => (
  <Badge color={KINDS[kind].color} variant="light" leftSection={<b aria-hidden>{KINDS[kind].sign}</b>}>
    {count === undefined ? kind : `${amount(count)} ${kind}`}
  </Badge>
);

const Legend = () => (
  <Group gap="4px 16px" role="group" aria-label="Legend">
    {kinds.map((kind) => (
      <Text key={kind} size="xs" c="dimmed">
        <KindBadge kind={kind} /> {KINDS[kind].means}
      </Text>
    ))}
  </Group>
);

function Differences({ kind, sync: { changes, counts, details } }: { kind: Kind; sync: Completed }) {
  const listed = changes![kind].map((one) =>
    typeof one === 'string'
      ? { tool: one, reason: kind === 'changed' ? details?.find(({ tool }) => tool === one)?.reason : undefined }
      : one,
  );
  const count = counts?.[kind] ?? listed.length;
  if (count === 0) return null;
  return (
    <details open={count <= OPEN_UP_TO}>
      <summary>
        <KindBadge kind={kind} count={count} />
      </summary>
      <ul
        className="differences"
        style={{ background: `color-mix(in srgb, var(--mantine-color-${KINDS[kind].color}-light) 55%, transparent)` }}
      >
        {listed.map(({ tool, reason }, index) => (
          <li key={index}>
            <code>
              {KINDS[kind].sign} {tool}
            </code>{' '}
            {reason}
          </li>
        ))}
        {count > listed.length && <li>…and {amount(count - listed.length)} more.</li>}
      </ul>
    </details>
  );
}

function Sync({ metadata, event }: ToolSetEvent) {
  if (event.type === 'syncStarted') return null;
  const sync = event.type === 'syncCompleted' ? event.syncCompleted : undefined;
  const failure = event.type === 'syncFailed' ? event.syncFailed : undefined;
  const differs = kinds.some((kind) => sync?.changes?.[kind].length);
  const isWaiting = failure?.errorType === 'deferred';
  return (
    <Paper withBorder px="md" py="sm">
      <Stack gap={6}>
        <Group gap="xs">
          <Status tone={sync ? 'good' : isWaiting ? 'warn' : 'bad'}>
            {sync ? 'Synced' : isWaiting ? 'Waiting' : 'Failed'}
          </Status>
          <Text size="sm" fw={500}>
            {moment(metadata.createdAt)}
          </Text>
          <Text size="sm" c="dimmed" className="prose">
            {sync
              ? counted(sync.toolsSynced, 'tool') + (differs ? '' : ', no differences')
              : forPeople(failure!.message)}
          </Text>
        </Group>
        {differs && kinds.map((kind) => <Differences key={kind} kind={kind} sync={sync!} />)}
      </Stack>
    </Paper>
  );
}

export function History({ set: { metadata, info } }: { set: ToolSet }) {
  const events = usePages(
    ['syncs', metadata.id],
    (api, cursor) => api.toolSets.listEvents(metadata.id, { cursor, sortOrder: 'desc' }),
    { refetchInterval: 10_000 },
  );
  const skipped = info?.skippedOperations ?? [];
  const warnings = info?.warnings?.map(forPeople) ?? [];
  return (
    <>
      {skipped.length > 0 && (
        <Snippet label={`${counted(skipped.length, 'operation')} could not be imported`}>
          {skipped.map(({ operation, reason }) => `${operation}: ${reason}`).join('\n')}
        </Snippet>
      )}
      {warnings.length > 0 && <Snippet label={counted(warnings.length, 'warning')}>{warnings.join('\n')}</Snippet>}
      <Loaded query={events}>
        {(items) =>
          items.length > 0 ? (
            <Stack gap="xs">
              <Legend />
              {items.map((one) => (
                <Sync key={one.metadata.id} {...one} />
              ))}
            </Stack>
          ) : (
            <Empty icon={RefreshCw} title="No syncs yet">
              Each time the source is read, what changed is listed here.
            </Empty>
          )
        }
      </Loaded>
      <More query={events} />
    </>
  );
}
