import { expect, it } from 'vitest';
import { stateChanged } from './facts';
import { apply } from './fold';
import { outcomeOf } from './projections';
import { emptyState } from './state';

it.each([
  ['answered', undefined],
  ['failed', 'The model call failed.'],
])('keeps the outcome %s when an idle objective times out', (outcome, failure) => {
  const state = emptyState();
  const moves = [['PENDING'], ['RUNNING'], ['WAITING', failure], ['TIMED_OUT', 'Nothing happened.']];
  const outcomes = moves.map(([to, message], index) =>
    outcomeOf(apply(state, { ...stateChanged(state, `OBJECTIVE_STATE_${to}`, message), position: index + 1, at: 0 })),
  );
  expect(outcomes).toEqual(['running', 'running', outcome, outcome]);
});
