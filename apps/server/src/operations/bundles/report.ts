import type { BundlePlan, BundleResource, BundleStep } from '@cadenya/contract';
import { ApiError, type FieldViolation } from '../../platform/http/api-error';
import { type Named, titleOf } from './kinds';

const MOST_PROBLEMS = 100;
/** Other changes to the workspace wait for a run, so it is cut short. */
const MOST_RUN_MS = 120_000;

export type StepDetails = Partial<Pick<BundleStep, 'changes' | 'approvals' | 'guards' | 'notes'>>;

/** What a run has done, and what it has found wrong. */
export class Report {
  private readonly steps: BundleStep[] = [];
  private readonly notes = new Set<string>();
  private readonly problems: FieldViolation[] = [];
  private readonly deadline = Date.now() + MOST_RUN_MS;

  constructor(
    private readonly resources: BundleResource[],
    private readonly isAbandoned: () => boolean,
  ) {}

  get hasDrift(): boolean {
    return this.steps.some(({ action }) => action !== 'adopt');
  }

  step(action: string, one: Named, { changes = [], approvals = [], guards = [], notes = [] }: StepDetails = {}): void {
    const { kind, names } = one;
    this.steps.push({ action, resource: titleOf(one), kind, names, changes, approvals, guards, notes });
  }

  note(text: string): void {
    this.notes.add(text);
  }

  /** With no resource, it is the fault of one that the bundle lacks. */
  refuse(one: BundleResource | undefined, field: string, description: string): void {
    const place = one ? `resources[${this.resources.indexOf(one)}]` : 'resources';
    this.problems.push({ field: field ? `${place}.${field}` : place, description });
  }

  refuseFor(one: BundleResource, { kind, info, message }: ApiError): void {
    const taken = 'another resource in the same place has this external id, name or key';
    const description = kind === 'already_exists' ? taken : message;
    for (const violation of info.violations ?? [{ field: '', description }])
      this.refuse(one, violation.field, violation.description);
  }

  stopIfRefused(): void {
    if (this.problems.length === 0) return;
    const violations = this.problems.slice(0, MOST_PROBLEMS);
    throw new ApiError('invalid_argument', 'The bundle cannot be applied, and nothing was changed', {
      reason: 'BUNDLE_REFUSED',
      violations,
    });
  }

  checkTime(): void {
    if (this.isAbandoned()) throw new ApiError('failed_precondition', 'The client has gone, so nothing was changed.');
    if (Date.now() < this.deadline) return;
    const message = `The bundle takes over ${MOST_RUN_MS / 1000} seconds, so nothing was changed. Split it into several.`;
    throw new ApiError('failed_precondition', message);
  }

  get plan(): BundlePlan {
    const { steps } = this;
    return {
      steps,
      notes: [...this.notes],
      drift: this.hasDrift,
      changesApprovals: steps.some(({ approvals }) => approvals.length > 0),
      loosensGuards: steps.some(({ guards }) => guards.length > 0),
    };
  }
}
