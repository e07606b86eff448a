import type { AuditEvent } from '@cadenya/sdk';
import { Button, Group, Paper, Stack, Text, Title, UnstyledButton } from '@mantine/core';
import { ScrollText, SearchX } from 'lucide-react';
import { useState } from 'react';
import { pathOfWorkspace } from '../address';
import { usePages, usePlace } from '../data';
import { Snippet } from '../ui/bits';
import { Dialog } from '../ui/dialog';
import { json, moment } from '../ui/format';
import { Empty, Loaded, More, Page } from '../ui/page';
import { AuditFilters, queryOf, useAuditFilters } from './filters';
import { actorOf, deedOf, notesOf } from './sentences';
import './audit.css';

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

function Sentence({ event }: { event: AuditEvent }) {
  const { workspaces } = usePlace().account;
  const nameOf = (id?: string) => workspaces.find((one) => one.id === id)?.name;
  const [before, after] = deedOf(event, nameOf);
  const workspace = nameOf(event.workspaceId);
  const notes = [
    ...notesOf(event),
    workspace && `In ${workspace}`,
    event.actor.address && `From ${event.actor.address}`,
  ];
  return (
    <span className="audit-sentence prose">
      <span>
        <strong>{actorOf(event)}</strong> {before}
        {after !== undefined && <strong>{event.target?.name || event.target?.id}</strong>}
        {after}.
      </span>
      <small>{notes.filter(Boolean).join(' · ')}</small>
    </span>
  );
}

function Details({ event, onClose }: { event: AuditEvent; onClose: () => void }) {
  const [, filter] = useAuditFilters();
  const { actor, target, details, workspaceId } = event;
  const narrow = (label: string, to: Parameters<typeof filter>[0]) => (
    <Button
      size="xs"
      variant="default"
      onClick={() => {
        filter(to);
        onClose();
      }}
    >
      {label}
    </Button>
  );
  return (
    <Dialog title={moment(event.createdAt)} onClose={onClose}>
      <Stack gap="sm">
        <Sentence event={event} />
        <Group gap="xs">
          {narrow('Only this actor', { actor: actor.id })}
          {target && narrow('Only this target', { target: target.id })}
          {details.objectiveId && workspaceId && (
            <Button
              component="a"
              size="xs"
              variant="default"
              href={`${pathOfWorkspace(workspaceId)}/objectives/${details.objectiveId}`}
            >
              Open the objective
            </Button>
          )}
        </Group>
        <Snippet label="The event, as the API gives it">{json(event)}</Snippet>
      </Stack>
    </Dialog>
  );
}

function Days({ events, onOpen }: { events: AuditEvent[]; onOpen: (event: AuditEvent) => void }) {
  const dayOf = ({ createdAt }: AuditEvent) => DAY.format(new Date(createdAt));
  return (
    <Paper withBorder className="audit" role="region" aria-label="Audit trail">
      {[...new Set(events.map(dayOf))].map((day) => (
        <div key={day}>
          <Title order={2}>{day}</Title>
          <ul>
            {events
              .filter((event) => dayOf(event) === day)
              .map((event) => (
                <li key={event.id}>
                  <UnstyledButton className="row" onClick={() => onOpen(event)}>
                    <Text component="time" dateTime={event.createdAt} size="xs" c="dimmed">
                      {TIME.format(new Date(event.createdAt))}
                    </Text>
                    <Sentence event={event} />
                  </UnstyledButton>
                </li>
              ))}
          </ul>
        </div>
      ))}
    </Paper>
  );
}

export function AuditPage() {
  const [filters] = useAuditFilters();
  const [opened, setOpened] = useState<AuditEvent>();
  const pages = usePages(['audit', filters], (api, cursor) => api.auditEvents.list({ ...queryOf(filters), cursor }), {
    keep: true,
  });
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty icon={SearchX} title="Nothing matches">
      Try a longer time, or fewer filters.
    </Empty>
  ) : (
    <Empty icon={ScrollText} title="Nothing has been recorded">
      Changes are listed here as they are made.
    </Empty>
  );
  return (
    <Page title="Audit trail" about="Who changed keys, people, secrets and policy, and who approved what.">
      <AuditFilters targetName={pages.data?.find(({ target }) => target?.id === filters.target)?.target?.name} />
      <div className="results" aria-busy={pages.isPlaceholderData}>
        <Loaded query={pages}>
          {(events) => (events.length > 0 ? <Days events={events} onOpen={setOpened} /> : empty)}
        </Loaded>
      </div>
      <More query={pages} />
      {opened && <Details event={opened} onClose={() => setOpened(undefined)} />}
    </Page>
  );
}
