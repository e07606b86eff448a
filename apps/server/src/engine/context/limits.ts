import { secondsOf } from '@cadenya/contract';
import type { ObjectiveContext } from './turn-context';

const A_DAY = '86400s';
/** A widget's visitor comes back after a night or a holiday, and expects to go on. */
const A_MONTH = '2592000s';

/** A variation's constraints, with their defaults. */
export function limitsOf({ snapshot: { variation }, objective }: ObjectiveContext) {
  const {
    maxToolCalls = 0,
    maxCostCents = 0,
    maxSubObjectives,
    inactivityTimeout = objective.widgetId ? A_MONTH : A_DAY,
    approvalTimeout = A_DAY,
  } = variation.spec.constraints ?? {};
  const cap = objective.setup.replay?.maxCostCents;
  return {
    maxToolCalls,
    maxCostCents: cap ? Math.min(cap, maxCostCents || cap) : maxCostCents,
    maxSubObjectives,
    allowance: objective.setup.delegation?.allowance,
    inactivityMs: secondsOf(inactivityTimeout) * 1000,
    approvalMs: secondsOf(approvalTimeout) * 1000,
  };
}
