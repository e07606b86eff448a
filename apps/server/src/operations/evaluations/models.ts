// The models that an evaluation may call, and its cap on what they cost.
import type { EvaluationSpec } from '@cadenya/contract';
import type { Delegate, Queries, Snapshot } from '@cadenya/store';
import { type ModelRow, Models } from '../../catalog/models/collections';
import { hasPrice } from '../../catalog/models/cost';
import { delegatesOf } from '../../catalog/pools/delegates';
import { Variations } from '../../catalog/references/agents';
import { invalid } from '../../platform/http/api-error';
import { sumOf } from '../../platform/statistics/sum';
import type { Copy } from './freezer';

const DEFAULT_CAP_CENTS = { each: 50, least: 500, most: 10_000 };

/** A candidate may be dearer than the recording, and take more steps. */
const TIMES_RECORDED = 5;

export function defaultCapOf(copies: Copy[], runsOfEach: number): number {
  const { each, least, most } = DEFAULT_CAP_CENTS;
  const once = sumOf(copies, ({ recordedCents = 0 }) => Math.max(each, Math.ceil(TIMES_RECORDED * recordedCents)));
  return Math.min(most, Math.max(least, once * runsOfEach));
}

export const agentIdsOf = ({ callable, members = [] }: Delegate) =>
  callable.type === 'agent' ? [callable.agent.id] : members.map(({ agentId }) => agentId);

/** The models of some variations, and of every sub-agent that they can reach. */
export async function modelsOf(db: Queries, snapshots: Snapshot[]): Promise<ModelRow[]> {
  const specs = snapshots.map(({ variation }) => variation.spec);
  const seen = new Set<string>();
  // The list grows as it is walked.
  for (const spec of specs) {
    for (const delegate of (await delegatesOf(db, spec)) ?? []) {
      for (const agentId of agentIdsOf(delegate).filter((id) => !seen.has(id))) {
        seen.add(agentId);
        specs.push(...(await Variations.all(db, agentId)).flatMap((row) => (row.spec.draft ? [] : row.spec)));
      }
    }
  }
  const ids = specs.flatMap(({ modelConfig }) => modelConfig?.modelId ?? []);
  return [...(await Models.byIds(db, ids)).values()];
}

/** Whether all have a price. A cap that was stated is refused if it could not be kept. */
export function checkPrices({ maxCostCents }: EvaluationSpec, models: (ModelRow | undefined)[]): boolean {
  const unpriced = models.find((model) => model && !hasPrice(model));
  if (unpriced && maxCostCents !== undefined)
    throw invalid('spec.max_cost_cents', `${unpriced.name} has no price; set its pricingOverride, or state no cap`);
  return !unpriced;
}
