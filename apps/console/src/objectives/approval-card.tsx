import { type PendingApproval, mayRepeat } from '@cadenya/sdk';
import { Anchor, Button, Checkbox, Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import { Link } from 'react-router';
import { Snippet } from '../ui/bits';
import { indented, moment } from '../ui/format';
import { Heading } from '../ui/page';
import { BatchDecision } from './batch-decision';
import { Conversation } from './conversation';
import { Decision } from './decision';
import { QueuedMessages } from './queued';
import { SentFiles } from './sent-files';

/** A tick does not outlast a message that came after it. */
export const keyOf = ({ toolCallId, queuedMessages = [] }: PendingApproval) =>
  JSON.stringify([toolCallId, queuedMessages]);

interface Shared {
  /** The keys of the calls that are ticked. Absent while there is only one conversation. */
  selection?: Set<string>;
  onRefusal: (error?: Error) => void;
}

function Request({ call, selection, onRefusal }: Shared & { call: PendingApproval }) {
  const { objectiveId, toolCallId, llmToolName, request, reason, grantable } = call;
  return (
    <Stack component="article" gap="xs" className="request">
      <Group justify="space-between" gap="xs">
        <Group gap="xs" wrap="nowrap">
          {selection && !mayRepeat(reason) && (
            <Checkbox
              aria-label={`Select ${llmToolName}`}
              checked={selection.has(keyOf(call))}
              onChange={() => selection.delete(keyOf(call)) || selection.add(keyOf(call))}
            />
          )}
          <Text component="h3" ff="monospace" fw={600} className="prose">
            {llmToolName}
          </Text>
        </Group>
        <Text size="xs" c="dimmed">
          Asked {moment(call.requestedAt)} · expires {moment(call.expiresAt)}
        </Text>
      </Group>
      <SimpleGrid cols={{ base: 1, md: request ? 2 : 1 }} spacing="xs">
        {request && <Snippet label="Request">{`${request.method} ${request.url}`}</Snippet>}
        <Snippet label="Arguments">{indented(call.argumentsJson)}</Snippet>
      </SimpleGrid>
      <SentFiles files={call.files} />
      <Decision {...{ objectiveId, toolCallId, reason, grantable, onRefusal }} />
    </Stack>
  );
}

interface Props extends Shared {
  /** Of one objective. */
  calls: PendingApproval[];
  isOpen: boolean;
  onToggle: () => void;
}

/** One conversation, and the calls that it waits for. */
export function ApprovalCard({ calls, isOpen, onToggle, ...shared }: Props) {
  const { objectiveId, rootObjectiveId, agent, subject, lastUserMessage, queuedMessages = [] } = calls[0]!;
  return (
    <Paper withBorder component="section" className="approval">
      <Stack gap="xs" p="md">
        <Group justify="space-between" gap="xs">
          <Heading>{subject ? `${agent.name}, for ${subject}` : agent.name}</Heading>
          <Group gap="sm">
            <Button
              size="xs"
              variant="default"
              leftSection={<MessagesSquare size={14} />}
              aria-expanded={isOpen}
              onClick={onToggle}
            >
              Whole conversation
            </Button>
            <Anchor component={Link} to={`/objectives/${rootObjectiveId ?? objectiveId}`} size="sm">
              Timeline
            </Anchor>
          </Group>
        </Group>
        {isOpen && <Conversation id={rootObjectiveId ?? objectiveId} view="transcript" />}
        {(!isOpen || rootObjectiveId) && (
          <Text size="sm" className="prose">
            <Text span inherit c="dimmed">
              {rootObjectiveId ? 'Another agent asked it: ' : 'The user wrote: '}
            </Text>
            <bdi>{lastUserMessage}</bdi>
          </Text>
        )}
        <QueuedMessages messages={queuedMessages} />
      </Stack>
      {calls.map((call) => (
        <Request key={call.toolCallId} call={call} {...shared} />
      ))}
      <BatchDecision calls={calls} onRefusal={shared.onRefusal} />
    </Paper>
  );
}
