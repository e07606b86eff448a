import { expect, it } from 'vitest';
import { stepsOf } from './steps';

const to = (state) => ['stateChanged', { toState: `OBJECTIVE_STATE_${state}` }];
const warning = ['notice', { level: 'LEVEL_WARN', message: 'A tool was left out.' }];

const textsOf = (...events) =>
  stepsOf(events.map(([type, payload], id) => ({ metadata: { id }, data: { type, [type]: payload } }))).map(
    ({ text }) => text,
  );

it('calls a turn a retry only if no message opens it, whatever comes before that', () => {
  const opening = [to('PENDING'), to('RUNNING'), warning];
  expect(textsOf(...opening, ['userMessage', { content: 'Queued' }])).not.toContain('Retried.');
  expect(textsOf(...opening, to('WAITING'))).toContain('Retried.');
});
