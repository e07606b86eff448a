import { Alert, Group } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { Confirm } from '../ui/confirm';
import { useRun } from './run';

/** What to do about a write that may have taken effect. */
export function Doubt({ toolCallId }: { toolCallId: string }) {
  const { id, isReadOnly } = useRun();
  return (
    <Alert color="orange" role="note" icon={<TriangleAlert size={18} />} title="This may have been carried out">
      The request was sent, and no clear answer came back. Look it up in the system that it went to before anyone does
      it again, then record what you found.
      {!isReadOnly && (
        <Group gap="xs" mt="xs">
          <Confirm
            size="xs"
            label="It took effect"
            run={(api) => api.objectives.dismissToolCall(id, toolCallId, { tookEffect: true })}
          >
            It stops needing attention. If the agent sends the same request again, that still counts as a repeat. The
            agent is not told, so write to it if it should know.
          </Confirm>
          <Confirm size="xs" label="It did not happen" run={(api) => api.objectives.dismissToolCall(id, toolCallId)}>
            It stops needing attention, and the agent may send the same request again as a new one, with no warning.
            Nothing is sent now.
          </Confirm>
        </Group>
      )}
    </Alert>
  );
}
