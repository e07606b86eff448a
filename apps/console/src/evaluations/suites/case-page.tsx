import type { Case, Suite } from '@cadenya/sdk';
import { Alert, Box, Stack } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { useParams } from 'react-router';
import { useCan, useLoad } from '../../data';
import { ResourceActions } from '../../resources/actions';
import { FieldForm } from '../../resources/field-form';
import { DESCRIPTION, type Field, NAME } from '../../resources/fields';
import { Inline, Status } from '../../ui/bits';
import { forPeople } from '../../ui/explain';
import { moment } from '../../ui/format';
import { Heading, LoadedPage, Page, Sections } from '../../ui/page';
import { EXACT } from '../long-numbers';
import { suiteAt } from '../paths';
import { useIsGone } from '../sources';
import { Evaluate } from '../start';
import { TranscriptView } from '../transcripts/item';
import { RecordedCalls, STUBS } from './call-rows';
import { CHECK_FIELDS, IGNORED_ARGUMENTS } from './check-fields';
import { callsOf, casesOf, scoringOf } from './kinds';
import { useSuite } from './page';
import './suites.css';

const DETAILS: Field[] = [
  NAME,
  DESCRIPTION,
  {
    path: 'spec.wentWrong',
    label: 'What went wrong',
    hint: 'While this says anything, the recording is no example to match, and the case needs checks.',
  },
  { path: 'spec.userGoal', label: "The user's goal", type: 'long', hint: 'What a simulated user wants, and knows.' },
  {
    path: 'spec.writeTools',
    label: 'Tools that write',
    type: 'lines',
    hint: 'One a line. For a tool that the recording never calls, its own definition says.',
    write: (text: string) => text.match(/\S+/g) ?? undefined,
  },
  IGNORED_ARGUMENTS,
  { path: 'spec.pinnedParameters', label: 'Pinned parameters', type: 'pairs' },
];

function CaseView({ suite, kept }: { suite: Suite; kept: Case }) {
  const {
    metadata: { id, name, createdAt },
    spec,
    info,
  } = kept;
  const suiteId = suite.metadata.id;
  const party = info.subject ?? info.tenant;
  const isReadOnly = !useCan()('objectives:manage');
  const isOriginalGone = useIsGone(info.objectiveId, (api, objectiveId) => api.objectives.retrieve(objectiveId));
  const form = (fields: Field[]) => (
    <FieldForm
      fields={fields}
      item={kept}
      isReadOnly={isReadOnly}
      reload={(api) => api.suites.cases.retrieve(suiteId, id, EXACT)}
      submit="Save"
      save={(api, body) => api.suites.cases.update(suiteId, id, body)}
    />
  );
  return (
    <Page
      title={name}
      about={
        <>
          {info.objectiveId ? (
            <>
              Kept from{' '}
              {isOriginalGone ? (
                'an objective (deleted)'
              ) : (
                <Inline to={`/objectives/${info.objectiveId}`}>an objective</Inline>
              )}
            </>
          ) : (
            'Added'
          )}
          {` on ${moment(createdAt)}`}
          {scoringOf(kept) && ` · ${scoringOf(kept)}`}
          {party && ` · erased with ${party.name || party.externalId}`}
          {spec.description && ` · ${spec.description}`}
        </>
      }
      back={{ to: suiteAt(suiteId), label: suite.metadata.name }}
      badge={info.needsChecks && <Status tone="warn">Needs checks</Status>}
      actions={
        <>
          <Evaluate label="Replay on a variation" given={{ agentId: suite.spec.agentId, suiteId, caseIds: [id] }} />
          <ResourceActions kind={casesOf(suite)} item={kept} list="../.." />
        </>
      }
    >
      {info.needsChecks && (
        <Alert
          color="orange"
          icon={<TriangleAlert size={18} />}
          title="Say what should have happened"
          className="prose"
        >
          This run went wrong, so doing the same again is no pass. Add at least one check.
          {spec.wentWrong && `\n${forPeople(spec.wentWrong)}`}
        </Alert>
      )}
      <div className="case">
        <RecordedCalls value={callsOf(kept)}>
          <Box miw={0}>
            <Sections of={{ Checks: form(CHECK_FIELDS), Stubs: form([STUBS]), Details: form(DETAILS) }} />
          </Box>
        </RecordedCalls>
        <Stack gap="sm" className="recording">
          <Heading>Recording</Heading>
          <TranscriptView label="Recording" messages={spec.messages} />
        </Stack>
      </div>
    </Page>
  );
}

export function CasePage() {
  const { suiteId, id } = useParams() as { suiteId: string; id: string };
  const query = useLoad(['case', id], (api) => api.suites.cases.retrieve(suiteId, id, EXACT));
  return (
    <LoadedPage query={useSuite(suiteId)}>
      {(suite) => <LoadedPage query={query}>{(kept) => <CaseView key={id} suite={suite} kept={kept} />}</LoadedPage>}
    </LoadedPage>
  );
}
