import type { ObjectiveEvent, ObjectiveState } from '@cadenya/sdk';
import { Button, Text } from '@mantine/core';
import { Square } from 'lucide-react';
import { memo, useMemo, useState } from 'react';
import { useAction, useCan } from '../data';
import { Loaded, Problem } from '../ui/page';
import { BatchDecision } from './batch-decision';
import { Chat } from './chat';
import { Composer } from './composer';
import { Doubts } from './doubt';
import { DRAFT_ID, Draft } from './draft';
import { Failure } from './failure';
import { isOver, stateOf } from './feed';
import { ForkDialog } from './fork';
import { ModelRequestDialog } from './model-request';
import { Queue } from './queued';
import { RunContext, useRun } from './run';
import { type Step, stepsOf } from './steps';
import { Timeline } from './timeline';
import { useDetails } from './use-details';
import { useEvents } from './use-events';
import './objectives.css';

interface Props {
  id: string;
  /** A transcript is a chat with nothing to press. */
  view: 'timeline' | 'chat' | 'transcript';
  /** The keyboard goes to the message box. */
  autoFocus?: boolean;
}

function Reply({ state, autoFocus }: { state: ObjectiveState; autoFocus?: boolean }) {
  const { id, objective } = useRun();
  const stop = useAction((api) => api.objectives.interrupt(id));
  if (!useCan()('objectives:manage')) return null;
  if (!objective) return autoFocus && <Composer autoFocus />;
  if (objective.replay?.evaluationId) return null;
  if (isOver(state) || objective.parentObjectiveId || objective.configSnapshot.agentSchedule)
    return (
      <Text size="sm" c="dimmed">
        {isOver(state)
          ? 'This objective has ended, and takes no more messages.'
          : 'Nobody can write to a scheduled run or a sub-agent.'}
      </Text>
    );
  return (
    <>
      <Composer
        autoFocus={autoFocus}
        send={(api, message, options) => api.objectives.continue(id, { ...message, enqueue: true }, options)}
      >
        {state === 'OBJECTIVE_STATE_RUNNING' && (
          <Button
            variant="default"
            data-urgent
            leftSection={<Square size={11} fill="currentColor" />}
            loading={stop.isPending}
            onClick={() => stop.mutate()}
          >
            Stop
          </Button>
        )}
      </Composer>
      <Problem error={stop.error} />
    </>
  );
}

const isUnfinished = ({ call }: Step) => /PENDING|RUNNING|NEEDS_APPROVAL/.test(call?.status ?? '');

const Live = memo(function Live({ id, view, autoFocus, events }: Props & { events: ObjectiveEvent[] }) {
  const state = stateOf(events);
  const isBusy = /PENDING|RUNNING/.test(state);
  const steps = useMemo(() => {
    const done = stepsOf(events);
    const draft: Step = { id: DRAFT_ID, kind: 'Model', text: '', at: new Date().toISOString() };
    return isBusy && !done.some(isUnfinished) ? [...done, draft] : done;
  }, [events, isBusy]);
  const details = useDetails(id, steps, events.length, isBusy);
  const [refusal, onRefusal] = useState<Error>();
  const [requestId, showRequest] = useState<string>();
  const [forkPoint, forkAt] = useState<Step>();
  const isReadOnly = view === 'transcript';
  const waiting = steps.flatMap(({ id: toolCallId, call }) =>
    call?.status === 'NEEDS_APPROVAL' ? { objectiveId: id, toolCallId, reason: call.reason } : [],
  );

  return (
    <RunContext value={{ ...details, id, isReadOnly, onRefusal, showRequest, forkAt }}>
      {view === 'timeline' ? <Timeline steps={steps} /> : <Chat steps={steps} />}
      <Problem error={refusal ?? details.error} />
      {!isReadOnly && (
        <>
          <Doubts steps={steps} />
          {/* A call that waits shows the queue itself, right above its buttons. */}
          {waiting.length !== 1 && <Queue />}
          {details.isQueueKnown && <BatchDecision calls={waiting} onRefusal={onRefusal} />}
          {details.objective && !isBusy && (
            <Failure objective={details.objective} lastEventId={events.at(-1)?.metadata.id} />
          )}
          <Reply state={state} autoFocus={autoFocus} />
        </>
      )}
      {requestId && <ModelRequestDialog objectiveId={id} eventId={requestId} onClose={() => showRequest(undefined)} />}
      {forkPoint && details.objective && (
        <ForkDialog objective={details.objective} step={forkPoint} onClose={() => forkAt(undefined)} />
      )}
    </RunContext>
  );
});

/** An objective as it runs, and all that can be done about it. Give it a new `key` with each `id`, and a `TapGuard`. */
export function Conversation(props: Props) {
  const query = useEvents(props.id);
  return (
    <>
      <Loaded query={query}>
        {({ events, draft }) => (
          <Draft value={draft}>
            <Live {...props} events={events} />
          </Draft>
        )}
      </Loaded>
      {/* Someone who has just sent a first message may still be typing. */}
      {props.autoFocus && !query.data && <Composer autoFocus />}
    </>
  );
}
