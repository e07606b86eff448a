import type { Cadenya, Evaluation, Trial } from '@cadenya/sdk';
import { Badge, Chip, Group } from '@mantine/core';
import { shortened } from '../../objectives/outcome';
import type { Kind } from '../../resources/kind';
import { ResourceList } from '../../resources/list';
import { Status, type Tone } from '../../ui/bits';
import { useFilters } from '../../ui/filters';
import { amount, counted, dollars, wordsOf } from '../../ui/format';
import { Heading } from '../../ui/page';
import { trialAt } from '../paths';
import { nameOf } from '../words';
import { isRunning } from './kind';

const TONES: Partial<Record<Trial['state'], Tone>> = {
  TRIAL_STATE_RUNNING: 'busy',
  TRIAL_STATE_PASSED: 'good',
  TRIAL_STATE_FAILED: 'bad',
  TRIAL_STATE_ERRORED: 'warn',
};

export const hasPassed = ({ state }: Trial) => state === 'TRIAL_STATE_PASSED';

export const TrialStatus = ({ of: { state } }: { of: Trial }) => (
  <Status tone={TONES[state] ?? 'quiet'}>{wordsOf(state)}</Status>
);

/** What in a run was not as recorded, and so weakens its verdict. */
const caveatsOf = ({ leftRecording, mockedCalls, assumedApprovals }: Trial) =>
  [
    leftRecording && 'Left the recording',
    mockedCalls > 0 && counted(mockedCalls, 'mock'),
    assumedApprovals > 0 && counted(assumedApprovals, 'assumed approval'),
  ].filter((caveat) => typeof caveat === 'string');

const Result = (trial: Trial) => (
  <Group gap={4} className="result">
    <TrialStatus of={trial} />
    {caveatsOf(trial).map((caveat) => (
      <Badge key={caveat} color="gray">
        {caveat}
      </Badge>
    ))}
    {trial.message && <span className="why prose">{shortened(trial.message, 120)}</span>}
  </Group>
);

/** One case's trials on both sides: an evaluation's own baseline, or else the candidate of the one it is `against`. */
export async function trialsOfCase(api: Cadenya, caseId: string, evaluationId: string, against?: string) {
  const list = async (id?: string) =>
    id
      ? (await api.evaluations.listTrials(id, { caseId, limit: 100 }).all()).toSorted((a, b) => a.number - b.number)
      : [];
  const [own, other] = await Promise.all([list(evaluationId), list(against)]);
  return {
    candidate: own.filter(({ isBaseline }) => !isBaseline),
    baseline: against ? other.filter(({ isBaseline }) => !isBaseline) : own.filter(({ isBaseline }) => isBaseline),
  };
}

const STATES = ['failed', 'errored', 'passed', 'skipped', 'running'] as const;
type StateName = (typeof STATES)[number];

const trialsOf = (
  { metadata: { id }, spec: { trials = 1 }, state: reached }: Evaluation,
  state?: StateName,
): Kind<Trial> => ({
  title: 'Trials',
  noun: 'trial',
  about: 'Each is one replay of one case.',
  emptyTitle: state && `No ${state} trials`,
  // With the evaluation's state, so that the list is read once more as it ends.
  scope: [id, state, reached].join(),
  list: (api, { cursor }) =>
    api.evaluations.listTrials(id, {
      cursor,
      sortOrder: 'asc',
      state: state && (`TRIAL_STATE_${state.toUpperCase()}` as Trial['state']),
    }),
  identify: (trial) => ({ id: trial.metadata.id, name: nameOf(trial.case) }),
  href: ({ metadata }) => trialAt(id, metadata.id),
  nameLabel: 'Case',
  columns: {
    Result,
    Variation: ({ variation, isBaseline, number }) => (
      <>
        <span className="clipped">{nameOf(variation)}</span>
        <span className="why">
          {[isBaseline && 'Baseline', trials > 1 && `Trial ${number}`].filter(Boolean).join(' · ')}
        </span>
      </>
    ),
    Cost: ({ costCents, modelCalls }) =>
      modelCalls > 0 && (
        <span className="nowrap">
          {costCents > 0 && dollars(costCents)}
          <span className="why">{counted(modelCalls, 'model call')}</span>
        </span>
      ),
  },
});

export function Trials({ evaluation }: { evaluation: Evaluation }) {
  const [filters, filter] = useFilters(['state']);
  const { candidate, baseline, totalTrials } = evaluation.info;
  // With a baseline, what regressed is listed above.
  const { state: chosen = !isRunning(evaluation) && !baseline && candidate.failed > 0 ? 'failed' : 'all' } = filters;
  const state = STATES.find((name) => name === chosen);
  const countOf = (name: StateName) => (name === 'running' ? undefined : candidate[name] + (baseline?.[name] ?? 0));
  const offered = STATES.filter(
    (name) => name === state || (name === 'running' ? isRunning(evaluation) : countOf(name)! > 0),
  );
  return (
    <>
      <Group gap="xs" role="radiogroup" aria-label="Trials to show">
        <Heading>Trials</Heading>
        <Chip.Group value={state ?? 'all'} onChange={(name) => filter({ state: String(name) })}>
          <Chip value="all" name="state" variant="outline" ml="auto">
            All {amount(totalTrials)}
          </Chip>
          {offered.map((name) => (
            <Chip key={name} value={name} name="state" variant="outline">
              {wordsOf(name.toUpperCase())} {countOf(name)?.toLocaleString('en')}
            </Chip>
          ))}
        </Chip.Group>
      </Group>
      <ResourceList kind={trialsOf(evaluation, state)} refetchInterval={isRunning(evaluation) ? 2000 : undefined} />
    </>
  );
}
