import { type Field, exactObject } from '../../resources/fields';
import { IN_DOLLARS } from '../words';
import { EXPECTED_CALLS, FORBIDDEN_CALLS } from './call-rows';

const check = (name: string, label: string, more: Partial<Field>): Field => ({
  path: `spec.checks.${name}`,
  label,
  ...more,
});

/** A case and a suite keep their checks in the same place. */
export const CHECK_FIELDS: Field[] = [
  EXPECTED_CALLS,
  check('inOrder', 'In this order', {
    type: 'flag',
    when: (entries) => (entries[EXPECTED_CALLS.path] as unknown[]).length > 1,
  }),
  FORBIDDEN_CALLS,
  check('sameWrites', 'The recorded writes, and no others', {
    type: 'choice',
    placeholder: 'Required if there is no other check',
    options: [
      { value: 'true', label: 'Required' },
      { value: 'false', label: 'Not required' },
    ],
    read: String,
    write: (choice: string) => (choice ? choice === 'true' : undefined),
  }),
  check('text.contains', 'It must say', { type: 'lines', hint: 'One phrase a line, in upper or lower case.' }),
  check('text.lacks', 'It must not say', { type: 'lines' }),
  check('text.matches', 'Its replies must match', { type: 'lines', hint: 'One regular expression (RE2) a line.' }),
  check('rubric', 'Rubric', {
    type: 'long',
    hint: 'What a good run does, in plain words. The judge, a model that you name, reads the run and decides.',
  }),
  check('output', 'Its structured output has at least', {
    type: 'json',
    placeholder: '{"status": "refunded"}',
    write: (text: string) => (text.trim() ? exactObject('Its structured output', text) : undefined),
  }),
  check('maxCostCents', 'Most cost, in dollars', IN_DOLLARS),
  check('maxModelCalls', 'Most model calls', { type: 'number' }),
  check('maxToolCalls', 'Most tool calls', { type: 'number' }),
];
