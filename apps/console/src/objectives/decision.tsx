import { type ApprovalReason, NotWaitingError } from '@cadenya/sdk';
import { Button, Group, TextInput } from '@mantine/core';
import { type MouseEvent, useState } from 'react';
import { useAction } from '../data';
import { RepeatWarning } from '../ui/bits';
import { Problem } from '../ui/page';

interface Props {
  objectiveId: string;
  toolCallId: string;
  reason?: ApprovalReason;
  grantable?: boolean;
  /** The call was no longer waiting, so this is about to go and cannot show it. A success clears it. */
  onRefusal: (error?: Error) => void;
}

/** The pressed button is about to go, and would take the keyboard's place with it. */
export function keepFocus({ target }: MouseEvent): void {
  (target as Element).closest('button')?.closest<HTMLElement>('[role=region], main')?.focus({ preventScroll: true });
}

export function Decision({ objectiveId, toolCallId, reason, grantable, onRefusal }: Props) {
  const [memo, setMemo] = useState('');
  const decide = useAction(async (api, verdict: 'approve' | 'grant' | 'deny') => {
    const [approves, grant] = [verdict !== 'deny', verdict === 'grant' || undefined];
    try {
      if (approves) await api.objectives.approveToolCall(objectiveId, toolCallId, { grant });
      else await api.objectives.denyToolCall(objectiveId, toolCallId, { memo });
    } catch (error) {
      if (!(error instanceof NotWaitingError)) throw error;
      // A memo or a grant that came too late is worth telling, since it has no effect.
      const same = approves ? !grant && 'TOOL_CALL_ALREADY_APPROVED' : !memo && 'TOOL_CALL_ALREADY_DENIED';
      if (error.reason !== same) return onRefusal(error);
    }
    return onRefusal();
  });
  const isDecided = decide.isPending || decide.isSuccess;
  return (
    <>
      <RepeatWarning reason={reason} />
      <Group gap="xs" className="decision" onClick={keepFocus}>
        <Button disabled={isDecided} onClick={() => decide.mutate('approve')}>
          Approve
        </Button>
        <Button variant="default" disabled={isDecided} onClick={() => decide.mutate('deny')}>
          Deny
        </Button>
        <TextInput
          aria-label="Reason for denying"
          placeholder="If you deny it, tell the agent why"
          flex="1 1 240px"
          value={memo}
          onChange={({ target }) => setMemo(target.value)}
        />
        {grantable && (
          <Button variant="subtle" disabled={isDecided} onClick={() => decide.mutate('grant')}>
            Allow this tool for the turn
          </Button>
        )}
      </Group>
      <Problem error={decide.error} />
    </>
  );
}
