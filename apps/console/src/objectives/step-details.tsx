import { Anchor, Button, Group, SimpleGrid, Stack, Text } from '@mantine/core';
import { useSet } from '@mantine/hooks';
import { Braces } from 'lucide-react';
import { Link } from 'react-router';
import { Snippet } from '../ui/bits';
import { amount, indented } from '../ui/format';
import { Decision } from './decision';
import { ForkButton } from './fork';
import { Queue } from './queued';
import { useRun } from './run';
import { SentFiles } from './sent-files';
import type { Step } from './steps';

/** Which steps show their details. One that waits for a person always does. */
export function useOpened() {
  const { isReadOnly } = useRun();
  const opened = useSet<string>();
  return (step: Step) => ({
    'aria-expanded': opened.has(step.id) || (!isReadOnly && step.call?.status === 'NEEDS_APPROVAL'),
    onClick: () => opened.delete(step.id) || opened.add(step.id),
  });
}

export type Toggle = ReturnType<ReturnType<typeof useOpened>>;

export function StepDetails({ step }: { step: Step }) {
  const { id, at, model, usage, call, childId, wasAsked } = step;
  const run = useRun();
  const facts = [
    new Date(at).toLocaleString(),
    model,
    usage && `${amount(usage.inputTokens)} tokens in, ${amount(usage.outputTokens)} out`,
    usage?.cacheReadInputTokens && `${amount(usage.cacheReadInputTokens)} from the cache`,
  ];
  return (
    <Stack gap="xs" className="details">
      <Group gap="xs">
        <Text size="xs" c="dimmed" mr="auto">
          {facts.filter(Boolean).join(' · ')}
        </Text>
        {wasAsked && !step.inherited && (
          <Button
            size="compact-xs"
            variant="default"
            leftSection={<Braces size={12} />}
            data-urgent
            onClick={() => run.showRequest(id)}
          >
            See what the model got
          </Button>
        )}
        <ForkButton step={step} />
      </Group>
      {childId && (
        <Anchor component={Link} to={`/objectives/${childId}`} size="sm">
          See the sub-agent's timeline
        </Anchor>
      )}
      {call?.request && <Snippet label="Request">{`${call.request.method} ${call.request.url}`}</Snippet>}
      <SentFiles files={call?.files} />
      {call && (
        <SimpleGrid cols={{ base: 1, md: call.result ? 2 : 1 }} spacing="xs">
          {call.argumentsJson && <Snippet label="Arguments">{indented(call.argumentsJson)}</Snippet>}
          {call.result && (
            <Snippet label={call.status === 'DENIED' ? 'Reason' : 'Result'}>{indented(call.result)}</Snippet>
          )}
        </SimpleGrid>
      )}
      {call?.status === 'NEEDS_APPROVAL' && !run.isReadOnly && run.isQueueKnown && (
        <>
          <Queue />
          <Decision
            objectiveId={run.id}
            toolCallId={id}
            reason={call.reason}
            grantable={call.grantable}
            onRefusal={run.onRefusal}
          />
        </>
      )}
    </Stack>
  );
}
