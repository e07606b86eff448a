import type { Objective } from '@cadenya/sdk';
import { Alert } from '@mantine/core';
import { History } from 'lucide-react';
import { useCan } from '../data';
import { Inline } from '../ui/bits';
import { evaluationAt } from './paths';
import { Evaluate } from './start';
import { KeepAsCase, agentOf } from './suites/keep';

/** The ways from a real conversation to a test. */
export function TestActions({ objective }: { objective: Objective }) {
  if (!useCan()('objectives:manage') || objective.replay) return null;
  return (
    <>
      <KeepAsCase objective={objective} />
      <Evaluate
        label="Replay on a variation"
        given={{ agentId: agentOf(objective).id, objectiveIds: [objective.metadata.id] }}
      />
    </>
  );
}

export function ReplayNotice({ objective: { replay } }: { objective: Objective }) {
  return (
    replay && (
      <Alert role="note" title="This is a replay" icon={<History size={18} />} py="xs">
        {replay.liveReads ? 'No write reached an API, though a read may have.' : 'No call reached an API.'} Each result
        says where it came from.{' '}
        {replay.evaluationId && <Inline to={evaluationAt(replay.evaluationId)}>See its evaluation</Inline>}
      </Alert>
    )
  );
}
