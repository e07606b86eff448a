import { type Cadenya, type PendingApproval, mayRepeat } from '@cadenya/sdk';
import { Button, Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../data';
import { Problem } from '../ui/page';
import { keepFocus } from './decision';

type Waiting = Pick<PendingApproval, 'objectiveId' | 'toolCallId' | 'reason'>;

interface Props {
  /** Each is shown on the page. */
  calls: Waiting[];
  onRefusal: (error?: Error) => void;
}

export function byObjective<T extends Waiting>(calls: T[]) {
  const ids = [...new Set(calls.map(({ objectiveId }) => objectiveId))];
  return ids.map((id) => [id, calls.filter(({ objectiveId }) => objectiveId === id)] as const);
}

/** One commit for each conversation. Gives what to say of calls that were decided otherwise first. */
async function decideAll({ objectives }: Cadenya, calls: Waiting[], approves: boolean, memo: string) {
  const answers = await Promise.all(
    byObjective(calls).map(([id, theirs]) => {
      const toolCallIds = theirs.map(({ toolCallId }) => toolCallId);
      return approves
        ? objectives.approveToolCalls(id, { toolCallIds })
        : objectives.denyToolCalls(id, { toolCallIds, memo });
    }),
  );
  const same = approves ? 'TOOL_CALL_ALREADY_APPROVED' : 'TOOL_CALL_ALREADY_DENIED';
  const missed = answers.flatMap(({ late }) => late).filter(({ reason }) => reason !== same);
  if (missed.length === 0) return undefined;
  const causes = [...new Set(missed.map(({ message }) => message))].join(' ');
  return new Error(`Your decision came too late for ${missed.length} of ${calls.length} calls. ${causes}`);
}

function Buttons({ calls, what, onRefusal }: Props & { what: string }) {
  const [memo, setMemo] = useState('');
  const decide = useAction(async (api, approves: boolean) => onRefusal(await decideAll(api, calls, approves, memo)));
  const isDecided = decide.isPending || decide.isSuccess;
  return (
    <>
      <Group gap="xs" className="decision" flex="1 1 auto" onClick={keepFocus}>
        <Button disabled={isDecided} onClick={() => decide.mutate(true)}>
          Approve {what}
        </Button>
        <Button variant="default" disabled={isDecided} onClick={() => decide.mutate(false)}>
          Deny {what}
        </Button>
        <TextInput
          aria-label={`Reason for denying ${what}`}
          placeholder="If you deny them, tell the agent why"
          flex="1 1 240px"
          value={memo}
          onChange={({ target }) => setMemo(target.value)}
        />
      </Group>
      <Problem error={decide.error} />
    </>
  );
}

/** Other calls get new buttons, which take no press that was meant for the old ones. */
export const Decisions = (props: Props & { what: string }) => (
  <Buttons key={props.calls.map(({ toolCallId }) => toolCallId).join()} {...props} />
);

/** All that one conversation waits for. A write that may already have been made is left to its own decision. */
export function BatchDecision({ calls, onRefusal }: Props) {
  const fresh = calls.filter(({ reason }) => !mayRepeat(reason));
  if (fresh.length < 2) return null;
  return (
    <div className="batch">
      <Decisions calls={fresh} what={`all ${fresh.length}`} onRefusal={onRefusal} />
      {fresh.length < calls.length && (
        <Text size="xs" c="dimmed" mt={4}>
          A call with a warning needs its own decision.
        </Text>
      )}
    </div>
  );
}
