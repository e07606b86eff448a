import { type Field, exactObject, folded } from '../../resources/fields';
import { parseJson } from '../long-numbers';
import { IN_DOLLARS } from '../words';
import { EXPECTED_CALLS, FORBIDDEN_CALLS } from './call-rows';

const check = (name: string, label: string, more: Partial<Field>): Field => ({
  path: `spec.checks.${name}`,
  label,
  ...more,
});

export const IGNORED_ARGUMENTS: Field = {
  path: 'spec.ignoredArguments',
  label: 'Arguments that may differ',
  type: 'lines',
  hint: 'Free text, which no two runs word alike. One a line, such as sendMail.body or *.note.',
};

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
  ...folded('What it says', [
    check('text.contains', 'It must say', { type: 'lines', hint: 'One phrase a line, in upper or lower case.' }),
    check('text.lacks', 'It must not say', { type: 'lines' }),
    check('text.matches', 'Its replies must match', { type: 'lines', hint: 'One regular expression (RE2) a line.' }),
  ]),
  check('rubric', 'What a good run does', {
    section: 'Rubric',
    type: 'long',
    hint: 'In plain words. The judge, a model that you name, reads the run and decides.',
  }),
  check('output', 'Its output has at least', {
    section: 'Structured output',
    type: 'json',
    placeholder: '{"status": "refunded"}',
    write: (text: string) => (text.trim() ? exactObject('Its structured output', text, parseJson) : undefined),
  }),
  ...folded('Cost and steps', [
    check('maxCostCents', 'Most cost, in dollars', IN_DOLLARS),
    check('maxModelCalls', 'Most model calls', { type: 'number' }),
    check('maxToolCalls', 'Most tool calls', { type: 'number' }),
  ]),
];
