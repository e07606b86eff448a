import type { Objective } from '@cadenya/sdk';
import { Alert, Button, Group } from '@mantine/core';
import { CircleX, RotateCw } from 'lucide-react';
import { Link } from 'react-router';
import { useAction, useCan } from '../data';
import { Problem } from '../ui/page';
import { hasOpenFailure, mayRetry } from './outcome';

/** The ways on from a failed turn, whose cause is the last step above. */
export function Failure({ objective, lastEventId }: { objective: Objective; lastEventId?: string }) {
  const { id } = objective.metadata;
  const retry = useAction((api) => api.objectives.retry(id, { lastEventId }));
  const dismiss = useAction((api) => api.objectives.dismissFailure(id));
  const mayManage = useCan()('objectives:manage');
  const [canRetry, isOpen] = [mayRetry(objective), hasOpenFailure(objective)];
  if (!canRetry && !isOpen) return null;
  return (
    <>
      <Alert color="red" role="status" icon={<CircleX size={18} />} title="This turn failed, and gave no answer">
        {canRetry
          ? 'Once the cause is mended, a retry goes on from here. No tool call is sent again.'
          : 'The objective has ended, so it cannot be retried.'}
        {mayManage && (
          <Group gap="xs" mt="xs">
            {canRetry && (
              <Button
                size="xs"
                leftSection={<RotateCw size={14} />}
                loading={retry.isPending}
                onClick={() => retry.mutate()}
              >
                Retry
              </Button>
            )}
            {objective.stateMessage.includes('provider key') && (
              <Button size="xs" variant="default" component={Link} to="/providers">
                Check the provider
              </Button>
            )}
            {isOpen && (
              <Button size="xs" variant="default" loading={dismiss.isPending} onClick={() => dismiss.mutate()}>
                Dismiss
              </Button>
            )}
          </Group>
        )}
      </Alert>
      <Problem error={retry.error ?? dismiss.error} />
    </>
  );
}
