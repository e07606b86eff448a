import type { CaseSpec } from '@cadenya/contract';
import { type evaluationCases, evaluations, trials, unpack } from '@cadenya/store';
import { Collection } from '../../platform/resources/collection';

export type EvaluationRow = typeof evaluations.$inferSelect;
export type FrozenCase = typeof evaluationCases.$inferSelect;
export type TrialRow = typeof trials.$inferSelect;

export const Evaluations = new Collection(evaluations, {
  noun: 'evaluation',
  prefix: 'eval',
  parent: evaluations.workspaceId,
});
export const Trials = new Collection(trials, { noun: 'trial', prefix: 'trial', parent: trials.evaluationId });

/** Undefined once retention has removed it. */
export const specOf = ({ content }: Pick<FrozenCase, 'content'>) =>
  content ? (unpack(content) as CaseSpec) : undefined;

export const sideOf = ({ setup }: EvaluationRow, { isBaseline }: TrialRow) =>
  isBaseline ? setup.baseline! : setup.candidate;

export interface TrialContext {
  evaluation: EvaluationRow;
  frozen: FrozenCase;
  trial: TrialRow;
}
