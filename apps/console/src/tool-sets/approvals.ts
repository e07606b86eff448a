import type { Filter } from '@cadenya/sdk';
import type { Field } from '../resources/fields';
import type { Policy } from './adapter';

type Approvals = Policy['toolApprovals'];

export type Asking = 'writes' | 'always' | 'never' | 'matching';

export const ASKING_CHOICES = [
  { value: 'writes', label: 'Before each write (default)' },
  { value: 'always', label: 'Before every call' },
  { value: 'never', label: 'Never' },
];

export const ASKING: Field = {
  path: 'asking',
  label: 'Ask a person',
  hint: 'Calls wait in Approvals. By default, an MCP client confirms its own writes instead.',
  type: 'choice',
  required: true,
  initial: 'writes',
  options: ASKING_CHOICES,
};

export function askingOf(approvals: Approvals): Asking {
  if (approvals?.type === 'always') return approvals.always ? 'always' : 'never';
  return approvals?.only.filters?.length ? 'matching' : 'writes';
}

export function approvalsOf(asking: Asking, filter?: Filter, approver?: 'visitor'): Approvals {
  if (asking === 'always' || asking === 'never') return { type: 'always', always: asking === 'always', approver };
  if (asking === 'matching' && filter) return { type: 'only', only: filter, approver };
  // A list with no filters is the default too, and can name an approver.
  return approver && { type: 'only', only: {}, approver };
}
