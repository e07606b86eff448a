import type { Objective, ObjectiveOutcome } from '@cadenya/sdk';
import { Status, type Tone } from '../ui/bits';
import { forPeople } from '../ui/explain';

export const OUTCOMES = {
  running: { label: 'Running', tone: 'busy' },
  needs_approval: { label: 'Needs approval', tone: 'warn' },
  answered: { label: 'Answered', tone: 'good' },
  answered_with_errors: { label: 'Answered with errors', tone: 'warn' },
  failed: { label: 'Failed', tone: 'bad' },
  unknown: { label: 'Outcome unknown', tone: 'warn' },
  interrupted: { label: 'Interrupted', tone: 'quiet' },
  closed: { label: 'Closed', tone: 'quiet' },
} satisfies Record<string, { label: string; tone: Tone }>;

export type OutcomeName = keyof typeof OUTCOMES;

const PREFIX = 'OBJECTIVE_OUTCOME_';

export const constantOf = (name: string) =>
  Object.hasOwn(OUTCOMES, name) ? ((PREFIX + name.toUpperCase()) as ObjectiveOutcome) : undefined;

export const outcomeOf = ({ info }: Objective) => info!.outcome!.replace(PREFIX, '').toLowerCase() as OutcomeName;

export const hasOpenFailure = (objective: Objective) =>
  outcomeOf(objective) === 'failed' && objective.info!.needsAttention === true;

export const mayRetry = ({ state, info }: Objective) =>
  state === 'OBJECTIVE_STATE_WAITING' && info?.lastTurn === 'TURN_OUTCOME_STOPPED';

export const shortened = (text: string, length: number) => {
  const line = text.replaceAll(/\s+/g, ' ').trim();
  return line.length > length
    ? `${line
        .slice(0, length + 1)
        .replace(/[.,]? \S{0,20}$/, '')
        .toWellFormed()}…`
    : line;
};

export const titleOf = ({ firstUserMessage, metadata }: Objective) => shortened(firstUserMessage, 70) || metadata.id;

/** Once a failed objective is cancelled or times out, its state's message tells of that and not of the failure. */
export function causeOf(objective: Objective): string | undefined {
  const outcome = outcomeOf(objective);
  if (outcome === 'unknown') return 'A write may have taken effect.';
  if (outcome !== 'failed') return undefined;
  if (!hasOpenFailure(objective)) return 'Dismissed.';
  return /WAITING|FAILED/.test(objective.state)
    ? shortened(forPeople(objective.stateMessage), 110)
    : 'It ended with no answer.';
}

/** Of an objective that was read with its `info`. */
export function Outcome({ of, withCause }: { of: Objective; withCause?: boolean }) {
  const { label, tone } = OUTCOMES[outcomeOf(of)];
  return (
    <Status tone={tone} why={withCause && shortened(causeOf(of) ?? '', 48)}>
      {label}
    </Status>
  );
}
