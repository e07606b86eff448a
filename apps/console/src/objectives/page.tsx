import type { Objective } from '@cadenya/sdk';
import { useParams } from 'react-router';
import { useLoad } from '../data';
import { Snippet } from '../ui/bits';
import { json, moment } from '../ui/format';
import { LoadedPage, Page, Sections } from '../ui/page';
import { Conversation } from './conversation';
import { titleOf } from './list';
import { TapGuard } from './tap-guard';

function ObjectiveView({ objective }: { objective: Objective }) {
  const { metadata, info, configSnapshot, systemPrompt, pinnedParameters, secrets } = objective;
  const facts = [
    configSnapshot.agent.metadata.name,
    configSnapshot.agentVariation.metadata.name,
    info?.subject && `for ${info.subject.name || info.subject.externalId}`,
    moment(metadata.createdAt),
  ];
  const timeline = (
    <TapGuard>
      <Conversation id={metadata.id} />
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
  return (
    <Page
      title={titleOf(objective)}
      about={facts.filter(Boolean).join(' · ')}
      back={{ to: '/objectives', label: 'Objectives' }}
    >
      <Sections of={{ Timeline: timeline, 'Set-up': setUp }} />
    </Page>
  );
}

export function ObjectivePage() {
  const id = useParams().id!;
  const query = useLoad(['objective', id], (api) => api.objectives.retrieve(id));
  return <LoadedPage query={query}>{(objective) => <ObjectiveView key={id} objective={objective} />}</LoadedPage>;
}
