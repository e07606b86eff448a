import { type ApprovalReason, NotWaitingError } from '@cadenya/sdk';
import { Button, Group, TextInput } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../data';
import { RepeatWarning } from '../ui/bits';
import { Problem } from '../ui/page';

interface Props {
  objectiveId: string;
  toolCallId: string;
  reason?: ApprovalReason;
  /** The call was no longer waiting, so this is about to go and cannot show it. A success clears it. */
  onRefusal: (error?: Error) => void;
}

export function Decision({ objectiveId, toolCallId, reason, onRefusal }: Props) {
  const [memo, setMemo] = useState('');
  const decide = useAction(async (api, approves: boolean) => {
    try {
      if (approves) await api.objectives.approveToolCall(objectiveId, toolCallId);
      else await api.objectives.denyToolCall(objectiveId, toolCallId, { memo });
    } catch (error) {
      if (!(error instanceof NotWaitingError)) throw error;
      // A memo that came too late is worth telling, since the agent never reads it.
      const same = approves ? 'TOOL_CALL_ALREADY_APPROVED' : !memo && 'TOOL_CALL_ALREADY_DENIED';
      if (error.reason !== same) return onRefusal(error);
    }
    return onRefusal();
  });
  const isDecided = decide.isPending || decide.isSuccess;
  return (
    <>
      <RepeatWarning reason={reason} />
      <Group gap="xs" className="decision">
        <Button disabled={isDecided} onClick={() => decide.mutate(true)}>
          Approve
        </Button>
        <Button variant="default" disabled={isDecided} onClick={() => decide.mutate(false)}>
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
