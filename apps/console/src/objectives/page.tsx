import type { Objective } from '@cadenya/sdk';
import { useParams } from 'react-router';
import { useCan } from '../data';
import { ReplayNotice, TestActions } from '../evaluations/on-objective';
import { ResourceActions } from '../resources/actions';
import { Inline, Snippet } from '../ui/bits';
import { json, moment } from '../ui/format';
import { LoadedPage, Page, Sections } from '../ui/page';
import { Conversation } from './conversation';
import { User, objectivesUnder } from './kind';
import { Outcome, titleOf } from './outcome';
import { TapGuard } from './tap-guard';
import { useObjective } from './use-details';

function About({ objective }: { objective: Objective }) {
  const { metadata, info, parentObjectiveId, configSnapshot } = objective;
  const { id, name } = configSnapshot.agent.metadata;
  return (
    <>
      {useCan()('agents:read') ? <Inline to={`/agents/${id}`}>{name}</Inline> : name}
      {` · ${configSnapshot.agentVariation.metadata.name}`}
      {info?.tenant && ' · for '}
      <User of={objective} />
      {configSnapshot.agentSchedule && ` · by the schedule ${configSnapshot.agentSchedule.metadata.name}`}
      {parentObjectiveId && ' · a sub-agent of '}
      {parentObjectiveId && <Inline to={`/objectives/${parentObjectiveId}`}>another objective</Inline>}
      {objective.forkedFrom && ' · forked from '}
      {objective.forkedFrom && (
        <Inline to={`/objectives/${objective.forkedFrom.objectiveId}`}>another objective</Inline>
      )}
      {` · ${moment(metadata.createdAt)}`}
    </>
  );
}

function ObjectiveView({ objective }: { objective: Objective }) {
  const { metadata, configSnapshot, systemPrompt, pinnedParameters, secrets } = objective;
  const conversation = (view: 'timeline' | 'chat') => (
    <TapGuard>
      <Conversation id={metadata.id} view={view} />
    </TapGuard>
  );
  const setUp = (
    <>
      <Snippet label="Id">{metadata.id}</Snippet>
      <Snippet label="Instructions">{systemPrompt || 'None'}</Snippet>
      <Snippet label="Pinned parameters">{json(pinnedParameters)}</Snippet>
      <Snippet label="Names of its secrets">{secrets.map(({ name }) => name).join('\n') || 'None'}</Snippet>
      <Snippet label="The variation, as it was then">{json(configSnapshot.agentVariation.spec)}</Snippet>
    </>
  );
  const kind = objectivesUnder();
  return (
    <Page
      title={titleOf(objective)}
      about={<About objective={objective} />}
      back={{ to: '/objectives', label: 'Objectives' }}
      badge={<Outcome of={objective} />}
      actions={
        <>
          <TestActions objective={objective} />
          <ResourceActions kind={kind} item={objective} />
        </>
      }
    >
      <ReplayNotice objective={objective} />
      <Sections of={{ Timeline: conversation('timeline'), Chat: conversation('chat'), 'Set-up': setUp }} />
    </Page>
  );
}

export function ObjectivePage() {
  const id = useParams().id!;
  return (
    <LoadedPage query={useObjective(id)}>{(objective) => <ObjectiveView key={id} objective={objective} />}</LoadedPage>
  );
}
