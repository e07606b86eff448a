import type { Schedule } from '@cadenya/sdk';
import { Alert } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { useParams } from 'react-router';
import { useLoad } from '../data';
import { ObjectiveList } from '../objectives/list';
import { ResourceActions } from '../resources/actions';
import { isArchived } from '../resources/kind';
import { Figures, State, Status } from '../ui/bits';
import { Confirm } from '../ui/confirm';
import { forPeople } from '../ui/explain';
import { amount, moment } from '../ui/format';
import { Heading, LoadedPage, Page } from '../ui/page';
import { rhythmInWords } from './in-words';
import { LIVE_MS, RUN_NOW, nextRunOf, schedulesOf } from './kind';

function ScheduleView({ agentId, schedule }: { agentId: string; schedule: Schedule }) {
  const { metadata, spec, info, state } = schedule;
  const list = `/agents/${agentId}?tab=Schedules`;
  return (
    <Page
      title={metadata.name}
      about={rhythmInWords(spec.schedule)}
      back={{ to: list, label: info.agent?.name ?? 'Agent' }}
      badge={info.problem ? <Status tone="bad">Dropping runs</Status> : <State of={state} />}
      actions={
        <>
          {!isArchived(schedule) && (
            <Confirm label="Run now" run={(api) => api.agents.schedules.run(agentId, metadata.id)}>
              {RUN_NOW}
            </Confirm>
          )}
          <ResourceActions kind={schedulesOf(agentId)} item={schedule} list={list} />
        </>
      }
    >
      {info.problem && (
        <Alert color="orange" icon={<TriangleAlert size={18} />} className="prose">
          {forPeople(info.problem)}
        </Alert>
      )}
      <Figures
        of={{ 'Next run': nextRunOf(schedule), 'Last run': moment(info.lastFireAt), Runs: amount(info.totalFires) }}
      />
      <Heading>Runs</Heading>
      <ObjectiveList agentId={agentId} scheduleId={metadata.id} />
    </Page>
  );
}

export function SchedulePage() {
  const { agentId, id } = useParams() as { agentId: string; id: string };
  const query = useLoad(['schedule', id], (api) => api.agents.schedules.retrieve(agentId, id), {
    refetchInterval: LIVE_MS,
  });
  return <LoadedPage query={query}>{(schedule) => <ScheduleView agentId={agentId} schedule={schedule} />}</LoadedPage>;
}
