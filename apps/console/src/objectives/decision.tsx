import { Button, Group, TextInput } from '@mantine/core';
import { type MouseEvent, useState } from 'react';
import { useAction } from '../data';
import { Problem } from '../ui/page';

interface Props {
  objectiveId: string;
  toolCallId: string;
  /** For a list that drops the call, and this with it, once somebody else has decided. A success clears it. */
  onRefusal?: (error?: Error) => void;
}

export function Decision({ objectiveId, toolCallId, onRefusal }: Props) {
  const [memo, setMemo] = useState('');
  const decide = useAction((api, approves: boolean) =>
    (approves
      ? api.objectives.approveToolCall(objectiveId, toolCallId)
      : api.objectives.denyToolCall(objectiveId, toolCallId, { memo })
    ).then(() => onRefusal?.(), onRefusal),
  );
  // By the second click of a double click, the next call may have moved under the pointer.
  const choose = (approves: boolean) => (click: MouseEvent) => click.detail < 2 && decide.mutate(approves);
  return (
    <>
      <Group gap="xs">
        <Button disabled={decide.isPending} onClick={choose(true)}>
          Approve
        </Button>
        <Button variant="default" disabled={decide.isPending} onClick={choose(false)}>
          Deny
        </Button>
        <TextInput
          aria-label="Reason for denying"
          placeholder="If you deny it, tell the agent why"
          flex="1 1 240px"
          value={memo}
          onChange={({ target }) => setMemo(target.value)}
        />
      </Group>
      <Problem error={decide.error} />
    </>
  );
}
