import type { Measure, QueryOf, VariationFigures, routes } from '@cadenya/contract';
import { Injectable } from '@nestjs/common';
import { isLive, takesRest } from '../../catalog/agents/traffic';
import { Agents, type VariationRow, Variations } from '../../catalog/references/agents';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { type Moments, type Standard, judged, mapMeasure, meanOf, medianOf, rateOf } from './estimates';
import { type Totals, ratingsOf, resultsOf, totalsOf } from './live-samples';
import { HOUR_MS } from './statistics';

type Query = QueryOf<typeof routes.agents.compareVariations>;
type Figures = Omit<VariationFigures, 'message' | 'isBaseline'>;

const STANDARDS = {
  outcome: { isMoreBetter: true, marginAt: () => 0.05 },
  cost: { isMoreBetter: false, marginAt: (cents) => cents * 0.1 },
  latency: { isMoreBetter: false, marginAt: (ms) => Math.max(ms * 0.2, 50) },
  feedback: { isMoreBetter: true, marginAt: () => 0.1 },
} satisfies Record<string, Standard>;

const MEASURES = Object.keys(STANDARDS) as (keyof typeof STANDARDS)[];

const PHRASES: [Measure['verdict'], string][] = [
  ['VERDICT_WORSE', 'Worse on'],
  ['VERDICT_BETTER', 'Better on'],
  ['VERDICT_SAME', 'The same on'],
  ['VERDICT_TOO_FEW', 'Too few objectives to tell on'],
];

/** What a trial is up against: the one that takes the rest or, if that has all since its promotion, the one before. */
function baselineOf(all: VariationRow[]): VariationRow | undefined {
  const main = all.find(takesRest) ?? all[0];
  if (all.some((row) => isLive(row) && row !== main)) return main;
  const before = main?.replaced?.find(({ trafficPercent }) => trafficPercent === undefined);
  return all.find(({ id }) => id === before?.id) ?? main;
}

function messageOf(figures: Figures): string {
  const sentences = PHRASES.flatMap(([verdict, phrase]) => {
    const names = MEASURES.filter((name) => figures[name]?.verdict === verdict);
    return names.length > 0 ? `${phrase} ${new Intl.ListFormat('en').format(names)}.` : [];
  });
  return sentences.join(' ') || 'No objective to go by in this period.';
}

function against(own: Figures, base: Figures): VariationFigures {
  if (own === base) return { ...own, isBaseline: true, message: 'The baseline.' };
  const figures = { ...own };
  for (const name of MEASURES) {
    // More objectives would not give a model its price.
    if (own[name] && !(name === 'cost' && base.costUnknown))
      figures[name] = judged(own[name], base[name], STANDARDS[name]);
  }
  return { ...figures, isBaseline: false, message: messageOf(figures) };
}

@Injectable()
export class VariationComparison {
  constructor(private readonly database: Database) {}

  async compare({ workspaceId }: WorkspaceCaller, agentId: string, query: Query): Promise<VariationFigures[]> {
    const { db, client } = this.database;
    const agent = await Agents.get(db, workspaceId, agentId);
    const firstHour = Math.floor(Date.now() / HOUR_MS) + 1 - query.days * 24;
    const [all, totals, ratings] = await Promise.all([
      Variations.all(db, agent.id),
      totalsOf(client, agent, firstHour),
      ratingsOf(client, agent, firstHour),
    ]);
    const baseline = query.baselineVariationId
      ? await Variations.named(db, agent.id, query.baselineVariationId, 'baseline_variation_id')
      : baselineOf(all);
    const measured: Figures[] = [];
    // One at a time, so that an agent with many variations does not take every connection.
    for (const row of baseline ? [baseline, ...all.filter(({ id }) => id !== baseline.id)] : []) {
      const isOwn = ({ variationId }: { variationId: string }) => variationId === row.id;
      measured.push(await this.measure(row, firstHour, totals.find(isOwn), ratings.find(isOwn)));
    }
    return measured.map((figures) => against(figures, measured[0]!));
  }

  private async measure({ id, name }: VariationRow, firstHour: number, totals?: Totals, ratings?: Moments) {
    const { answered, cents } = totals ? await resultsOf(this.database.client, totals, firstHour) : {};
    return {
      variation: { id, name },
      objectives: totals?.objectives ?? 0,
      outcome: answered && rateOf(answered),
      cost: cents && !totals?.isUnpriced ? meanOf(cents) : undefined,
      costUnknown: totals?.isUnpriced || undefined,
      latency: totals && medianOf(totals.latency, totals.objectives),
      feedback: ratings && mapMeasure(rateOf(ratings), (part) => 2 * part - 1),
    } satisfies Figures;
  }
}
