import { type PendingApproval, mayRepeat } from '@cadenya/sdk';
import { Checkbox, Paper } from '@mantine/core';
import { useSet } from '@mantine/hooks';
import { Inbox } from 'lucide-react';
import { useState } from 'react';
import { useLoad, usePages } from '../data';
import { Empty, Loaded, More, Page, Problem } from '../ui/page';
import { ApprovalCard, keyOf } from './approval-card';
import { Decisions, byObjective } from './batch-decision';
import { TapGuard } from './tap-guard';

const POLL = { refetchInterval: 5000 };

/** How much waits for a person. */
export const useAttention = () => useLoad(['attention'], (api) => api.insights.retrieveAttention(), POLL);

const hasWarning = ({ reason, queuedMessages }: PendingApproval) => mayRepeat(reason) || queuedMessages !== undefined;

function Waiting({ calls, onRefusal }: { calls: PendingApproval[]; onRefusal: (error?: Error) => void }) {
  const selection = useSet<string>();
  // An open conversation holds a stream, and a browser has few connections.
  const [openId, setOpenId] = useState<string>();
  const conversations = byObjective(calls);
  const selected = calls.filter((call) => selection.has(keyOf(call)));
  const isSelectable = conversations.length > 1 || selected.length > 0;
  const plain = calls.filter((call) => !hasWarning(call));
  const isAll = plain.length > 0 && plain.every((call) => selected.includes(call));

  function selectAll() {
    selection.clear();
    if (!isAll) for (const call of plain) selection.add(keyOf(call));
  }

  return (
    <>
      {isSelectable && (
        <Checkbox
          mx="md"
          label={plain.length < calls.length ? 'Select all that have no warning' : 'Select all'}
          disabled={plain.length === 0}
          checked={isAll}
          indeterminate={!isAll && selected.length > 0}
          onChange={selectAll}
        />
      )}
      {conversations.map(([id, theirs]) => (
        <ApprovalCard
          key={id}
          calls={theirs}
          selection={isSelectable ? selection : undefined}
          isOpen={openId === id}
          onToggle={() => setOpenId(openId === id ? undefined : id)}
          onRefusal={onRefusal}
        />
      ))}
      {selected.length > 0 && (
        <Paper withBorder shadow="md" p="sm" className="selected">
          <Decisions calls={selected} what={`${selected.length} selected`} onRefusal={onRefusal} />
        </Paper>
      )}
    </>
  );
}

export function ApprovalsPage() {
  const approvals = usePages(['approvals'], (api, cursor) => api.insights.listApprovals({ cursor, limit: 25 }), POLL);
  const [refusal, setRefusal] = useState<Error>();
  const empty = (
    <Empty icon={Inbox} title="Nothing is waiting">
      New requests appear here by themselves.
    </Empty>
  );
  return (
    <Page
      title="Approvals"
      about="Tool calls that are not sent until someone agrees. Approving sends exactly what is shown."
    >
      <Problem error={refusal} />
      <TapGuard>
        <Loaded query={approvals}>
          {(calls) => (calls.length > 0 ? <Waiting calls={calls} onRefusal={setRefusal} /> : empty)}
        </Loaded>
        <More query={approvals} />
      </TapGuard>
    </Page>
  );
}
