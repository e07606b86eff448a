import { Alert, Button, Group, Stack } from '@mantine/core';
import { MessageSquareWarning } from 'lucide-react';
import { useAction, useCan } from '../data';
import { Problem } from '../ui/page';
import { useRun } from './run';

interface Props {
  messages: string[];
  onRemove?: (index: number) => void;
}

/** They may take back the very request that waits for approval. */
export const QueuedMessages = ({ messages, onRemove }: Props) =>
  messages.length > 0 && (
    <Alert
      color="orange"
      role="status"
      icon={<MessageSquareWarning size={18} />}
      title="The user has written since, and the agent has not read it yet"
    >
      <Stack gap={4}>
        {messages.map((message, index) => (
          <Group key={index} justify="space-between" wrap="nowrap" align="flex-start">
            <q className="prose" dir="auto">
              {message || 'Files, with no text'}
            </q>
            {onRemove && (
              <Button size="compact-xs" variant="default" flex="none" onClick={() => onRemove(index)}>
                Take back
              </Button>
            )}
          </Group>
        ))}
      </Stack>
    </Alert>
  );

export function Queue() {
  const { id, queued } = useRun();
  const remove = useAction((api, actionId: string) => api.objectives.removeQueuedAction(id, actionId));
  const messages = queued.flatMap(({ metadata, data }) =>
    data.type === 'userMessage' ? { id: metadata.id, text: data.userMessage.content } : [],
  );
  return (
    <>
      <QueuedMessages
        messages={messages.map(({ text }) => text)}
        onRemove={useCan()('objectives:manage') ? (index) => remove.mutate(messages[index]!.id) : undefined}
      />
      <Problem error={remove.error} />
    </>
  );
}
