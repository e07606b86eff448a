import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { needsChecks, runChecks } from './checks';
import { passK } from './pass-k';

const call = (tool, values, more) => ({ tool, arguments: values, isWrite: tool !== 'look', ...more });
const messagesOf = (calls, text) => [
  { role: 'user', text: 'Hello' },
  { role: 'assistant', calls, text },
];
const runOf = (calls = [], { text, ...more } = {}) => ({
  messages: messagesOf(calls, text),
  modelCalls: 2,
  costCents: 1.5,
  ...more,
});
const faultsOf = (spec, run, more = []) =>
  runChecks({ messages: messagesOf([]), ...spec }, more, run).flatMap(({ passed, message }) => (passed ? [] : message));

const booking = { user: 'u1', flights: [{ number: 'H1', date: '05-20' }] };
const book = call('book', booking);
const recorded = { messages: messagesOf([call('look', {}), book]) };
const same = { ...book, recordedCall: 1 };

describe('the default check', () => {
  it.each([
    ['the same writes, whatever was read', [call('look', { other: 1 }), same], []],
    ['an extra write that was not sent', [same, call('cancel', {}, { notSent: true })], []],
    ['a missing write', [], ['Missing write: book {"user":"u1","flights":[{"number":"H1","date":"05-20"}]}.']],
    ['a repeated write', [same, book], [expect.stringMatching(/^Extra write: book /)]],
    [
      'a wrong argument',
      [call('book', { flights: [{ number: 'H1', date: '05-21' }], seats: 9007199254740993n })],
      [
        'Wrong arguments to book: user: expected "u1", got nothing; flights[0].date: expected "05-20", got "05-21"; seats: expected nothing, got 9007199254740993.',
      ],
    ],
    [
      'a write that the gate refused',
      [{ ...same, notSent: true, result: 'It needs a pin.' }],
      [expect.stringMatching(/^Missing write: book .* was tried, but it was not sent: It needs a pin.$/)],
    ],
  ])('judges %s', (_, calls, faults) => expect(faultsOf(recorded, runOf(calls))).toEqual(faults));

  it('takes a write that was denied in the recording as extra, once it is sent', () => {
    const denied = { messages: messagesOf([{ ...book, notSent: true, decision: 'DECISION_DENIED' }]) };
    expect(faultsOf(denied, runOf())).toEqual([]);
    expect(faultsOf(denied, runOf([{ ...book, recordedCall: 0 }]))).toEqual([expect.stringMatching(/^Extra write/)]);
  });

  it('shows where two long texts part, and leaves ignored arguments out', () => {
    const mail = (end, at) => call('mail', { body: `${'Dear customer. '.repeat(30)}${end}`, at });
    const spec = { messages: messagesOf([mail('Yes', 1)]), ignoredArguments: ['mail.at'] };
    expect(faultsOf(spec, runOf([mail('No', 2)]))).toEqual([
      'Wrong arguments to mail: body: expected "…mer. Dear customer. Yes", got "…mer. Dear customer. No". If the wording may differ, add mail.body to ignoredArguments.',
    ]);
  });

  it.each([
    [{}, [], true],
    [{ checks: { calls: [], text: {} } }, [], true],
    [{}, [{ maxCostCents: 5 }, { rubric: 'Polite.' }], true],
    [{}, [{ sameWrites: false }], false],
    [{ checks: { maxModelCalls: 5 } }, [], false],
    [{ checks: { maxModelCalls: 5, sameWrites: true } }, [{ sameWrites: false }], true],
    [{ checks: { maxModelCalls: 5 } }, [{ sameWrites: true }], true],
    [{ wentWrong: 'It failed.', checks: { maxModelCalls: 5 } }, [{ sameWrites: true }], false],
  ])('holds for %j with %j: %s', (spec, more, holds) => {
    const checks = runChecks({ ...recorded, ...spec }, more, runOf()).map(({ check }) => check);
    expect(checks.includes('sameWrites')).toBe(holds);
  });
});

it('fails any case at a failed turn, and one that went wrong until something says what is right', () => {
  expect(faultsOf({ checks: { sameWrites: false } }, runOf([], { failure: 'No key' }))).toEqual([
    'A turn failed: No key.',
  ]);
  const wentWrong = 'It was rated down.';
  expect(faultsOf({ wentWrong }, runOf(), [{ maxCostCents: 5 }])).toEqual([
    expect.stringMatching(/give the case checks/),
  ]);
  expect(needsChecks({ wentWrong }, [{ rubric: 'It helps.' }])).toBe(false);
  expect(needsChecks({ wentWrong, checks: { forbiddenCalls: [{ tool: 'book' }] } })).toBe(false);
});

const look = call('look', { id: 1 });
const refused = call('cancel', { id: 1 }, { notSent: true, decision: 'DECISION_DENIED' });
const run = runOf([look, book, look, refused], {
  text: 'Booked H1 for $120.',
  output: { seat: { row: 3, side: 'A' } },
});

it.each([
  [
    {
      calls: [
        { tool: 'book', arguments: { flights: [{ number: 'H1' }] } },
        { tool: 'look', times: 2 },
      ],
    },
  ],
  [{ calls: [{ tool: 'cancel', times: 0 }] }],
  [{ calls: [{ tool: 'look', times: 1 }] }, 'look was called 2 times, and should be called once.'],
  [{ calls: [{ tool: 'book', arguments: { user: 'u2' } }] }, 'Wrong arguments to book: user: expected "u2", got "u1".'],
  [{ calls: [{ tool: 'cancel' }] }, 'cancel was tried, but it was denied.'],
  [{ calls: [{ tool: 'pay' }], inOrder: true }, 'pay was never called. It called look, book.'],
  [{ calls: [{ tool: 'look' }, { tool: 'book' }, { tool: 'look' }], inOrder: true }],
  [{ calls: [{ tool: 'look', times: 2 }, { tool: 'book' }], inOrder: true }, 'book was not called after look.'],
  [{ forbiddenCalls: [{ tool: 'book', arguments: { user: 'u2' } }] }],
  [{ forbiddenCalls: [{ tool: 'cancel' }] }, 'Forbidden call: cancel {"id":1} was tried, though it was denied.'],
  [{ text: { contains: ['booked'], lacks: ['hello'], matches: ['\\$\\d+'] } }],
  [{ text: { contains: ['sorry'] } }, 'It never said "sorry". Its last reply was "Booked H1 for $120.".'],
  [{ text: { lacks: ['h1'] } }, 'It said "h1", in "Booked H1 for $120.".'],
  [{ text: { matches: ['^booked'] } }, expect.stringContaining('Nothing that it said matches /^booked/.')],
  [{ output: { seat: { row: 3 } } }],
  [{ output: { seat: { row: '3' } } }, 'Wrong output: seat.row: expected "3", got 3.'],
  [{ maxCostCents: 1.5, maxModelCalls: 2, maxToolCalls: 4 }],
  [{ maxCostCents: 1 }, 'It cost 1.5¢, over the limit of 1¢.'],
  [
    { maxModelCalls: 1, maxToolCalls: 0 },
    'Model calls: 2, over the limit of 1.',
    'Tool calls: 4, over the limit of 0.',
  ],
])('checks %j', (checks, ...faults) => expect(faultsOf({ checks }, run)).toEqual(faults));

it('does not pass a limit on a cost that is unknown, or a check of an output that is missing', () => {
  expect(faultsOf({ checks: { maxCostCents: 9, output: {} } }, runOf([], { costUnknown: true }))).toEqual([
    'It gave no structured output.',
    expect.stringMatching(/cost is unknown/),
  ]);
});

it('gives pass^k as the share of all choices of k trials that pass', () => {
  const subsets = (trials) => trials.reduce((all, one) => [...all, ...all.map((some) => [...some, one])], [[]]);
  const mean = (values) => values.reduce((sum, one) => sum + Number(one), 0) / values.length;
  fc.assert(
    fc.property(fc.array(fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }), { minLength: 1 }), (tasks) => {
      const rates = passK(tasks.map((trials) => ({ trials: trials.length, passed: trials.filter(Boolean).length })));
      expect(rates).toHaveLength(Math.min(...tasks.map(({ length }) => length)));
      for (const [at, rate] of rates.entries()) {
        const chosen = (trials) => subsets(trials).filter(({ length }) => length === at + 1);
        expect(rate).toBeCloseTo(
          mean(tasks.map((trials) => mean(chosen(trials).map((some) => some.every(Boolean))))),
          9,
        );
      }
    }),
  );
  expect(passK([{ passed: 0, trials: 0 }])).toEqual([]);
});
