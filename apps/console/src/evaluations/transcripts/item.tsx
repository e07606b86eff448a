import type { TranscriptCall, TranscriptMessage } from '@cadenya/sdk';
import { Badge, Code, Paper, Stack, UnstyledButton, VisuallyHidden } from '@mantine/core';
import { ChevronRight, UserRound } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Snippet } from '../../ui/bits';
import { counted, inOrder, indented } from '../../ui/format';
import { Markdown } from '../../ui/markdown';
import { type Item, itemsOf } from './align';
import { aroundDifferences, jsonLines } from './json-lines';
import { CallMarks, meaningOf } from './marks';
import './transcripts.css';

/** A call's arguments on one line, for a place that clips it. */
export const briefly = ({ arguments: values = {} }: Pick<TranscriptCall, 'arguments'>) =>
  inOrder(
    Object.entries(values)
      .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
      .join(', ')
      .slice(0, 200),
  );

export function JsonView({ of = {}, beside = {}, isBrief }: { of?: object; beside?: object; isBrief?: boolean }) {
  const lines = jsonLines(of, beside);
  return (
    <Code block className="arguments">
      {(isBrief ? aroundDifferences(lines) : lines).map((line, at) => {
        if (typeof line === 'number') return <i key={at}>… {counted(line, 'line')} the same</i>;
        return line.differs ? <mark key={at}>{line.text}</mark> : <span key={at}>{line.text}</span>;
      })}
    </Code>
  );
}

/** With a `counterpart` it shows its arguments at once, and marks those that differ. */
function Call({ call, counterpart }: { call: TranscriptCall; counterpart?: TranscriptCall }) {
  const [isOpen, setOpen] = useState(false);
  const { tool, result, memo, source } = call;
  return (
    <Stack gap={6}>
      <UnstyledButton className="made" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight size={13} />
        <span className="call">
          <code>{tool}</code> <CallMarks call={call} />
          {!isOpen && !counterpart && <small className="brief">{briefly(call)}</small>}
        </span>
      </UnstyledButton>
      {(isOpen || counterpart) && (
        <JsonView of={call.arguments} beside={(counterpart ?? call).arguments} isBrief={!isOpen} />
      )}
      {isOpen && memo && <Snippet label="Reason">{memo}</Snippet>}
      {isOpen && result !== undefined && <Snippet label="Result">{indented(result)}</Snippet>}
      {isOpen && source && <small>{meaningOf(source)}</small>}
    </Stack>
  );
}

export function ItemView({ item, counterpart }: { item: Item; counterpart?: Item }) {
  if (item.kind === 'call')
    return <Call call={item.call} counterpart={counterpart?.kind === 'call' ? counterpart.call : undefined} />;
  if (item.kind === 'reply')
    return (
      <>
        <VisuallyHidden>Agent:</VisuallyHidden>
        <Markdown>{item.text}</Markdown>
      </>
    );
  return (
    <div className="asked">
      <UserRound size={14} role="img" aria-label="User:" />
      <div className="prose" dir="auto">
        {item.isSimulated && (
          <Badge color="orange" mr={6}>
            Simulated user
          </Badge>
        )}
        {item.text} {item.fileIds?.length ? <small>with {counted(item.fileIds.length, 'file')}</small> : null}
      </div>
    </div>
  );
}

/** One conversation, with its calls between the messages. */
export function TranscriptView({ label, messages }: { label: string; messages: TranscriptMessage[] }) {
  const items = useMemo(() => itemsOf(messages), [messages]);
  return (
    <Paper withBorder role="region" aria-label={label} tabIndex={0} className="transcript">
      <ol>
        {items.map((item, at) => (
          <li key={at} data-kind={item.kind}>
            <div className="cell">
              <ItemView item={item} />
            </div>
          </li>
        ))}
      </ol>
    </Paper>
  );
}
