import { UnstyledButton, VisuallyHidden } from '@mantine/core';
import { Brain, ChevronRight, CircleAlert, Info, Wrench } from 'lucide-react';
import { useMemo } from 'react';
import { forPeople } from '../ui/explain';
import { elapsed } from '../ui/format';
import { VirtualList } from '../ui/virtual-list';
import { CallSummary } from './call-status';
import { DRAFT_ID, Words } from './draft';
import { Files } from './files';
import { StepDetails, type Toggle, useOpened } from './step-details';
import type { Step } from './steps';

const ICONS = { Tool: Wrench, Thought: Brain, Note: Info, Problem: CircleAlert };

function Bubble({ step, toggle }: { step: Step; toggle: Toggle }) {
  const isReply = step.kind === 'Model' && step.id !== DRAFT_ID;
  return (
    <div className="turn" data-kind={step.kind}>
      {(step.text || step.id === DRAFT_ID) && (
        <div className="bubble">
          <VisuallyHidden>{step.kind === 'User' ? 'User:' : 'Agent:'}</VisuallyHidden>
          <Words step={step} />
        </div>
      )}
      {step.files && <Files files={step.files} />}
      {isReply && (
        <UnstyledButton className="more" {...toggle}>
          <ChevronRight size={12} />
          {[step.model, step.ms !== undefined && elapsed(step.ms)].filter(Boolean).join(' · ') || 'Details'}
        </UnstyledButton>
      )}
      {toggle['aria-expanded'] && <StepDetails step={step} />}
    </div>
  );
}

/** What happened between two messages, on one line until it is opened. */
function Aside({ step, kind, toggle }: { step: Step; kind: keyof typeof ICONS; toggle: Toggle }) {
  const [{ call, text, ms }, Icon] = [step, ICONS[kind]];
  return (
    <div className="between" data-kind={kind}>
      <UnstyledButton {...toggle}>
        <Icon size={14} />
        {call ? (
          <CallSummary step={step} call={call} />
        ) : (
          <span className="prose">{kind === 'Thought' ? kind : forPeople(text)}</span>
        )}
        {call && ms !== undefined && <small className="nowrap">{elapsed(ms)}</small>}
        <ChevronRight size={14} />
      </UnstyledButton>
      {toggle['aria-expanded'] && kind === 'Thought' && (
        <div className="details">
          <Words step={step} />
        </div>
      )}
      {toggle['aria-expanded'] && kind !== 'Thought' && <StepDetails step={step} />}
    </div>
  );
}

/** A conversation as its user would see it, with the tool calls between the messages. */
export function Chat({ steps }: { steps: Step[] }) {
  const toggleOf = useOpened();
  const shown = useMemo(() => steps.filter(({ text, asksFor }) => text || !asksFor), [steps]);
  return (
    <div className="chat">
      <VirtualList label="Conversation" items={shown} maxHeight="var(--list-height)" follow>
        {(step) =>
          step.kind === 'User' || step.kind === 'Model' ? (
            <Bubble step={step} toggle={toggleOf(step)} />
          ) : (
            <Aside step={step} kind={step.kind} toggle={toggleOf(step)} />
          )
        }
      </VirtualList>
    </div>
  );
}
