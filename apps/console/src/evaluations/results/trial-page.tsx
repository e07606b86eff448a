import type { Evaluation, EvaluationsRetrieveTrialResult as FullTrial, Trial } from '@cadenya/sdk';
import { Button, NativeSelect, Text } from '@mantine/core';
import { useMemo } from 'react';
import { Link, useParams } from 'react-router';
import { useCan, useLoad } from '../../data';
import { shortened } from '../../objectives/outcome';
import { Inline } from '../../ui/bits';
import { useFilters } from '../../ui/filters';
import { counted, dollars, elapsed, wordsOf } from '../../ui/format';
import { Heading, Loaded, LoadedPage, Page } from '../../ui/page';
import { EXACT } from '../long-numbers';
import { caseAt, evaluationAt } from '../paths';
import { useIsGone } from '../sources';
import { asRecording } from '../transcripts/align';
import { TranscriptView } from '../transcripts/item';
import { type Side, SideBySide } from '../transcripts/side-by-side';
import { nameOf } from '../words';
import { CheckResults } from './check-results';
import { titleOf, useEvaluation } from './kind';
import { TrialStatus, hasPassed, trialsOfCase } from './trials';

const isUnderWay = ({ state }: Trial) => /PENDING|RUNNING/.test(state);

const useTrial = (evaluationId: string, id?: string) =>
  useLoad<FullTrial>(['trial', id], (api) => api.evaluations.retrieveTrial(evaluationId, id!, EXACT), {
    enabled: Boolean(id),
    refetchWhile: isUnderWay,
  });

/** A trial's run, beside its recording or any other trial of its case. The choice is in the address. */
function Runs({ evaluation, trial, run }: { evaluation: Evaluation; trial: FullTrial; run: Omit<Side, 'name'> }) {
  const evaluationId = evaluation.metadata.id;
  const [{ against, beside }, choose] = useFilters(['against', 'beside']);
  const siblings = useLoad(['trials of', trial.case.id, evaluationId, against], (api) =>
    trialsOfCase(api, trial.case.id, evaluationId, against),
  );
  const recording = useMemo(() => asRecording(trial.recording), [trial.recording]);
  const { baseline = [], candidate = [] } = siblings.data ?? {};
  const others = [...baseline, ...candidate].filter(
    ({ metadata, objectiveId }) => objectiveId && metadata.id !== trial.metadata.id,
  );
  const chosen = others.find(({ metadata }) => metadata.id === beside);
  const other = useTrial(against && baseline.includes(chosen!) ? against : evaluationId, chosen?.metadata.id);

  function labelOf(one: Trial): string {
    const isBaseline = one.isBaseline || baseline.includes(one);
    const notes = [
      isBaseline && 'baseline',
      Math.max(baseline.length, candidate.length) > 1 && `trial ${one.number}`,
    ].filter(Boolean);
    return nameOf(one.variation) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
  }
  const select = others.length > 0 && (
    <NativeSelect
      size="xs"
      aria-label="Compare with"
      data={[
        { value: '', label: 'Beside the recording' },
        ...others.map((one) => ({
          value: one.metadata.id,
          label: `Beside ${labelOf(one)}: ${wordsOf(one.state).toLowerCase()}`,
        })),
      ]}
      value={chosen?.metadata.id ?? ''}
      onChange={({ target }) => choose({ beside: target.value })}
    />
  );
  const left: Side | undefined = chosen
    ? other.data && { name: labelOf(chosen), messages: [], ...other.data.run }
    : { name: 'Recording', messages: recording };
  return (
    <Loaded query={{ ...(siblings.data ? other : siblings), data: siblings.data && left }}>
      {(side) => (
        <SideBySide key={beside} left={side} right={{ name: labelOf(trial), ...run }}>
          {select}
        </SideBySide>
      )}
    </Loaded>
  );
}

function TrialView({ evaluation, trial }: { evaluation: Evaluation; trial: FullTrial }) {
  const { run, objectiveId, modelCalls, modelMs, costCents, mockedCalls } = trial;
  const { suite } = evaluation.info;
  const source = suite ? caseAt(suite.id, trial.case.id) : `/objectives/${trial.case.id}`;
  const isGone = useIsGone(trial.case.id, (api, id) =>
    suite ? api.suites.cases.retrieve(suite.id, id) : api.objectives.retrieve(id),
  );
  const mayStub = useCan()('objectives:manage') && suite && !isGone;
  const noun = suite ? 'case' : 'original';
  const facts = [
    `Trial ${trial.number} of ${nameOf(trial.variation)}${trial.isBaseline ? ', the baseline' : ''}`,
    modelCalls > 0 && `${counted(modelCalls, 'model call')} in ${elapsed(modelMs)}`,
    costCents > 0 && dollars(costCents),
  ];
  return (
    <Page
      title={trial.case.name ?? (shortened(trial.recording[0]?.text ?? '', 70) || trial.case.id)}
      about={facts.filter(Boolean).join(' · ')}
      back={{ to: evaluationAt(evaluation.metadata.id), label: titleOf(evaluation) }}
      badge={<TrialStatus of={trial} />}
      actions={
        <>
          {isGone ? (
            <Button variant="default" disabled>
              The {noun} was deleted
            </Button>
          ) : (
            <Button variant="default" component={Link} to={source}>
              Open the {noun}
            </Button>
          )}
          {objectiveId && run && (
            <Button variant="default" component={Link} to={`/objectives/${objectiveId}`}>
              Timeline
            </Button>
          )}
        </>
      }
    >
      <CheckResults trial={trial} />
      {suite && mockedCalls > 0 && !hasPassed(trial) && (
        <Text size="sm" c="dimmed">
          {counted(mockedCalls, 'call')} got a made-up result, which may have misled the model.{' '}
          {mayStub && (
            <>
              <Inline to={`${source}?tab=Stubs`}>Add a stub</Inline> to give it a real one.
            </>
          )}
        </Text>
      )}
      {run ? (
        <Runs evaluation={evaluation} trial={trial} run={run} />
      ) : (
        <>
          <Heading>Recording</Heading>
          <TranscriptView label="Recording" messages={trial.recording} />
        </>
      )}
    </Page>
  );
}

export function TrialPage() {
  const { evaluationId, id } = useParams() as { evaluationId: string; id: string };
  const query = useTrial(evaluationId, id);
  return (
    <LoadedPage query={useEvaluation(evaluationId)}>
      {(evaluation) => (
        <LoadedPage query={query}>{(trial) => <TrialView key={id} evaluation={evaluation} trial={trial} />}</LoadedPage>
      )}
    </LoadedPage>
  );
}
