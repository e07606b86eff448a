import { Alert, Code, Group } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { Confirm } from '../ui/confirm';
import { indented } from '../ui/format';
import { isInDoubt } from './call-status';
import { shortened } from './outcome';
import { useRun } from './run';
import type { Step } from './steps';

function Doubt({ step: { id: toolCallId, text, call } }: { step: Step }) {
  const { id } = useRun();
  const request = call?.request && `${call.request.method} ${call.request.url}`;
  return (
    <Alert color="orange" role="status" icon={<TriangleAlert size={18} />} title={`${text} may have been carried out`}>
      It was sent, and no clear answer came back. Look it up in the system that it went to before anyone does it again,
      then record what you found.
      <Code block mt="xs" className="prose">
        {shortened(`${request ?? ''} ${indented(call?.argumentsJson ?? '')}`, 300)}
      </Code>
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
    </Alert>
  );
}

/** What to do about each write that may have taken effect. In the list, one could be scrolled out of sight. */
export function Doubts({ steps }: { steps: Step[] }) {
  const { calls } = useRun();
  return steps.map(
    (step) => calls?.has(step.id) && isInDoubt(step, calls.get(step.id)) && <Doubt key={step.id} step={step} />,
  );
}
