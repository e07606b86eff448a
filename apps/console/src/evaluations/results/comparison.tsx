import type { Comparison, Ref, Trial } from '@cadenya/sdk';
import { Alert, Anchor, Button, Paper } from '@mantine/core';
import { CircleHelp, Equal, TrendingDown, TrendingUp } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { useLoad } from '../../data';
import { shortened } from '../../objectives/outcome';
import { explain } from '../../ui/explain';
import { amount, counted } from '../../ui/format';
import { Heading } from '../../ui/page';
import { trialAt } from '../paths';
import { nameOf } from '../words';
import { trialsOfCase } from './trials';
import './results.css';

const UNTOLD = { title: 'Inconclusive', color: 'orange', Icon: CircleHelp };
const VERDICTS: Partial<Record<Comparison['verdict'], typeof UNTOLD>> = {
  VERDICT_BETTER: { title: 'Better', color: 'teal', Icon: TrendingUp },
  VERDICT_WORSE: { title: 'Worse', color: 'red', Icon: TrendingDown },
  VERDICT_SAME: { title: 'About the same', color: 'gray', Icon: Equal },
};

interface Props {
  evaluationId: string;
  /** The evaluation that is the baseline, if it is another. */
  against?: string;
}

/** A trial that errored or was skipped is in no rate. */
function scoreOf(trials: Trial[]): string {
  const count = (name: string) => trials.filter(({ state }) => state === `TRIAL_STATE_${name.toUpperCase()}`).length;
  const unjudged = ['errored', 'skipped'].filter(count).map((name) => `${count(name)} ${name}`);
  const score = `${count('passed')} of ${count('passed') + count('failed')}`;
  return unjudged.length > 0 ? `${score} (${unjudged.join(', ')})` : score;
}

/** It leads to a run that failed, beside one of the other side that passed. */
function ChangedCase({ of, isWorse, evaluationId, against }: Props & { of: Ref; isWorse: boolean }) {
  const { data, error } = useLoad(['trials of', of.id, evaluationId, against], (api) =>
    trialsOfCase(api, of.id, evaluationId, against),
  );
  const pick = (trials: Trial[] = [], passed: boolean) =>
    trials.find(({ state }) => state === (passed ? 'TRIAL_STATE_PASSED' : 'TRIAL_STATE_FAILED')) ?? trials[0];
  const [now, before] = [pick(data?.candidate, !isWorse), pick(data?.baseline, isWorse)];
  return (
    <li>
      <div className="prose">
        {now ? (
          <Anchor
            component={Link}
            to={trialAt(evaluationId, now.metadata.id, { against, beside: before?.metadata.id })}
            inherit
            fw={550}
          >
            {nameOf(of)}
          </Anchor>
        ) : (
          nameOf(of)
        )}
        <small>{error ? explain(error) : isWorse && shortened(now?.message ?? '', 220)}</small>
      </div>
      <span className="nowrap">{data && `Passed ${scoreOf(data.baseline)}, now ${scoreOf(data.candidate)}`}</span>
    </li>
  );
}

const AT_FIRST = 5;
const AT_A_TIME = 20;

function ChangedCases({ title, cases, ...props }: Props & { title: string; cases: Ref[]; isWorse: boolean }) {
  const [shown, setShown] = useState(AT_FIRST);
  if (cases.length === 0) return null;
  return (
    <>
      <Heading>
        {title}: {counted(cases.length, 'case')}
      </Heading>
      <Paper withBorder component="ul" aria-label={title} className="changed">
        {cases.slice(0, shown).map((one) => (
          <ChangedCase key={one.id} of={one} {...props} />
        ))}
      </Paper>
      {cases.length > shown && (
        <Button variant="default" size="xs" mx="auto" onClick={() => setShown(shown + AT_A_TIME)}>
          Show {amount(Math.min(AT_A_TIME, cases.length - shown))} more {title.toLowerCase()}
        </Button>
      )}
    </>
  );
}

export function Verdict({ of: { verdict, message } }: { of: Comparison }) {
  const { title, color, Icon } = VERDICTS[verdict] ?? UNTOLD;
  return (
    <Alert role="status" color={color} title={title} icon={<Icon size={18} />} className="prose">
      {message}
    </Alert>
  );
}

export const Changes = ({ comparison, ...props }: Props & { comparison: Comparison }) => (
  <>
    <ChangedCases title="Regressed" cases={comparison.regressed} isWorse {...props} />
    <ChangedCases title="Improved" cases={comparison.improved} isWorse={false} {...props} />
  </>
);

export const ComparisonView = (props: Props & { comparison: Comparison }) => (
  <>
    <Verdict of={props.comparison} />
    <Changes {...props} />
  </>
);
