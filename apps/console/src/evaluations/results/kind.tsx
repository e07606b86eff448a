import type { Evaluation, EvaluationsListParams, Tally } from '@cadenya/sdk';
import { FlaskRound } from 'lucide-react';
import { useLoad } from '../../data';
import type { Kind } from '../../resources/kind';
import { Inline, Status } from '../../ui/bits';
import { costText, counted, moment } from '../../ui/format';
import { EXACT } from '../long-numbers';
import { evaluationAt } from '../paths';
import { intervalOf, nameOf, passRate, percent } from '../words';

export const isRunning = ({ state }: Evaluation) => state === 'EVALUATION_STATE_RUNNING';

export const useEvaluation = (id: string) =>
  useLoad(['evaluation', id], (api) => api.evaluations.retrieve(id, EXACT), { refetchWhile: isRunning });

export const CANCEL = {
  label: 'Cancel the evaluation',
  confirm: 'The trials that have ended are kept, and the others are skipped.',
};

export const titleOf = ({ info: { candidate, baseline } }: Evaluation) =>
  nameOf(candidate.variation) + (baseline ? ` against ${nameOf(baseline.variation)}` : '');

export function EvaluationStatus({ of: { state, info } }: { of: Evaluation }) {
  const regressed = info.comparison?.regressed.length;
  if (state === 'EVALUATION_STATE_RUNNING')
    return <Status tone="busy">Running, {percent(info.finishedTrials / (info.totalTrials || 1))}</Status>;
  if (state === 'EVALUATION_STATE_CANCELLED') return <Status tone="quiet">Cancelled</Status>;
  if (state === 'EVALUATION_STATE_STOPPED') return <Status tone="warn">Stopped</Status>;
  if (info.passed) return <Status tone="good">{info.baseline ? 'No regression' : 'Passed'}</Status>;
  if (regressed) return <Status tone="bad">{regressed} regressed</Status>;
  return info.baseline || info.candidate.failed === 0 ? (
    <Status tone="warn">Not all judged</Status>
  ) : (
    <Status tone="bad">Failed</Status>
  );
}

const rateOf = (tally?: Tally) =>
  tally && (
    <span className="nowrap">
      {passRate(tally)}
      <span className="why">{intervalOf(tally)}</span>
    </span>
  );

export const evaluationsUnder = (filters: EvaluationsListParams = {}): Kind<Evaluation> => ({
  title: 'Evaluations',
  noun: 'evaluation',
  about: 'Your cases, replayed on a variation and checked. No write reaches your API.',
  icon: FlaskRound,
  empty: filters.suiteId ? (
    'Choose “Evaluate” to replay these cases on a variation.'
  ) : (
    <>
      Keep real conversations in a <Inline to="/suites">suite</Inline>. An evaluation then tells you whether a new
      prompt, model or tool set is better, before any user meets it.
    </>
  ),
  manage: 'objectives:manage',
  scope: JSON.stringify(filters),
  list: (api, query) => api.evaluations.list({ ...query, ...filters }),
  remove: (api, id) => api.evaluations.delete(id),
  removedWith: () => 'its trials and their replays',
  identify: (evaluation) => ({ id: evaluation.metadata.id, name: titleOf(evaluation) }),
  href: ({ metadata }) => evaluationAt(metadata.id),
  nameLabel: 'Variation',
  columns: {
    Result: (evaluation) => <EvaluationStatus of={evaluation} />,
    'Pass rate': ({ info }) => rateOf(info.candidate),
    Baseline: ({ info }) => rateOf(info.baseline),
    Cases: ({ info, spec: { trials = 1 } }) => (
      <span className="nowrap">
        {counted(info.caseCount, 'case')}
        {trials > 1 && ` × ${trials}`}
        {!filters.suiteId && <span className="why clipped">{nameOf(info.suite ?? info.agent)}</span>}
      </span>
    ),
    Cost: ({ info }) => costText(info.costCents, info.costUnknown),
    Started: ({ metadata }) => moment(metadata.createdAt),
  },
  actions: [
    {
      ...CANCEL,
      when: isRunning,
      run: (api, { metadata }) => api.evaluations.cancel(metadata.id),
    },
  ],
});
