import type { Evaluation } from '@cadenya/sdk';
import { Alert, Group, Progress, Text } from '@mantine/core';
import { useParams } from 'react-router';
import { useCan } from '../../data';
import { ResourceActions } from '../../resources/actions';
import { Inline } from '../../ui/bits';
import { Confirm } from '../../ui/confirm';
import { forPeople } from '../../ui/explain';
import { amount, costText, counted, dollars, moment } from '../../ui/format';
import { LoadedPage, Page } from '../../ui/page';
import { suiteAt } from '../paths';
import { AgentLink, useIsGone } from '../sources';
import { Evaluate } from '../start';
import { nameOf } from '../words';
import { Changes, Verdict } from './comparison';
import { CANCEL, EvaluationStatus, evaluationsUnder, isRunning, titleOf, useEvaluation } from './kind';
import { Tallies } from './tallies';
import { Trials } from './trials';

function About({
  evaluation: { metadata, spec, info },
  isSuiteGone,
}: {
  evaluation: Evaluation;
  isSuiteGone: boolean;
}) {
  const { trials = 1, liveReads, simulatedUser } = spec;
  const facts = [
    trials > 1 && `${trials} trials each`,
    liveReads && 'live reads',
    simulatedUser && 'a simulated user',
    info.erasedCases && `${counted(info.erasedCases, 'case')} erased since`,
    `${costText(info.costCents, info.costUnknown).replace('Unknown', 'Unknown cost')}, capped at ${dollars(info.maxCostCents)}`,
    moment(metadata.createdAt),
  ];
  return (
    <>
      <AgentLink to={info.agent} tab="Variations" />
      {` · ${counted(info.caseCount, spec.objectiveIds?.length ? 'objective' : 'case')}`}
      {info.suite && ' of '}
      {info.suite &&
        (isSuiteGone ? (
          `${nameOf(info.suite)} (deleted)`
        ) : (
          <Inline to={`${suiteAt(info.suite.id)}?tab=History`}>{nameOf(info.suite)}</Inline>
        ))}
      {` · ${facts.filter(Boolean).join(' · ')}`}
    </>
  );
}

function Running({ info: { finishedTrials, totalTrials } }: Pick<Evaluation, 'info'>) {
  return (
    <Group gap="sm">
      <Progress
        flex="1 1 200px"
        aria-label="Trials finished"
        value={(100 * finishedTrials) / (totalTrials || 1)}
        transitionDuration={800}
      />
      <Text size="sm" c="dimmed">
        {amount(finishedTrials)} of {counted(totalTrials, 'trial')}. It goes on if you leave.
      </Text>
    </Group>
  );
}

/** Its spec may name things by their external ids, which the form's lists do not. */
const againOf = ({ spec, info }: Evaluation) => ({
  ...spec,
  agentId: info.agent.id,
  suiteId: info.suite?.id,
  variationId: info.candidate.variation.id,
  baselineVariationId: info.baseline?.variation.id,
});

function EvaluationView({ evaluation }: { evaluation: Evaluation }) {
  const {
    metadata: { id },
    info,
    state,
    stateMessage,
  } = evaluation;
  const mayManage = useCan()('objectives:manage');
  const isSuiteGone = useIsGone(info.suite?.id, (api, suiteId) => api.suites.retrieve(suiteId));
  // A verdict that is read while it still changes would mislead.
  const comparison = isRunning(evaluation) ? undefined : info.comparison;
  return (
    <Page
      title={titleOf(evaluation)}
      about={<About evaluation={evaluation} isSuiteGone={isSuiteGone} />}
      back={{ to: '/evaluations', label: 'Evaluations' }}
      badge={<EvaluationStatus of={evaluation} />}
      actions={
        <>
          {isRunning(evaluation)
            ? mayManage && (
                <Confirm label={CANCEL.label} run={(api) => api.evaluations.cancel(id)}>
                  {CANCEL.confirm}
                </Confirm>
              )
            : !isSuiteGone && <Evaluate label="Run again" given={againOf(evaluation)} />}
          <ResourceActions kind={{ ...evaluationsUnder(), actions: [] }} item={evaluation} />
        </>
      }
    >
      {isRunning(evaluation) && <Running info={info} />}
      {state === 'EVALUATION_STATE_STOPPED' && (
        <Alert color="orange" title="It stopped early" className="prose">
          {forPeople(stateMessage)}
        </Alert>
      )}
      {comparison && <Verdict of={comparison} />}
      <Tallies of={info} />
      {comparison && <Changes comparison={comparison} evaluationId={id} />}
      <Trials evaluation={evaluation} />
    </Page>
  );
}

export function EvaluationPage() {
  const id = useParams().id!;
  return (
    <LoadedPage query={useEvaluation(id)}>
      {(evaluation) => <EvaluationView key={id} evaluation={evaluation} />}
    </LoadedPage>
  );
}
