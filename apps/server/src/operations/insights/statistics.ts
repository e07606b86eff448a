import type { QueryOf, StatisticsBucket, insightRoutes } from '@cadenya/contract';
import type { Counts } from '@cadenya/loop';
import { FIRST_UNPRICED_LANE, hasOutcome, needsAttention, objectives, percentilesOf } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, isNotNull, sql } from 'drizzle-orm';
import { Agents, Variations } from '../../catalog/references/agents';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { partiesInFilter } from '../../identity/tenants/parties';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';

type Query = QueryOf<typeof insightRoutes.retrieveStatistics>;

type Totals = Counts & { hour: number; unpricedTokens: number; modelLatency: string; toolLatency: string };

export const HOUR_MS = 3_600_000;

const NOTHING: Omit<Totals, 'hour'> = {
  objectives: 0,
  objectivesWithErrors: 0,
  turns: 0,
  failedTurns: 0,
  modelCalls: 0,
  inputTokens: 0,
  outputTokens: 0,
  costCents: 0,
  unpricedTokens: 0,
  toolCalls: 0,
  toolErrors: 0,
  modelLatency: '0',
  toolLatency: '0',
};

function latencyOf(histogram: string) {
  const [medianMs, p95Ms] = percentilesOf(histogram, [0.5, 0.95]) ?? [];
  return medianMs === undefined ? undefined : { medianMs, p95Ms: p95Ms! };
}

const bucketOf = ({ hour, objectivesWithErrors, modelLatency, toolLatency, ...counts }: Totals): StatisticsBucket => ({
  startsAt: new Date(hour * HOUR_MS).toISOString(),
  ...counts,
  // The order of adding decides a double's last digits.
  costCents: Number(counts.costCents.toFixed(6)),
  tokens: counts.inputTokens + counts.outputTokens,
  sampled: counts.objectives,
  sampledWithErrors: objectivesWithErrors,
  modelLatency: latencyOf(modelLatency),
  toolLatency: latencyOf(toolLatency),
});

/** Adds up the hourly totals, which are exact: each commit to a log adds its own part. */
@Injectable()
export class Statistics {
  constructor(private readonly database: Database) {}

  async buckets({ workspaceId }: WorkspaceCaller, query: Query): Promise<StatisticsBucket[]> {
    const { scopeId, agentId, variationId } = await this.filterOf(workspaceId, query);
    const [length, hours] = query.days === 1 ? [24, 1] : [query.days, 24];
    const start = (Math.floor(Date.now() / HOUR_MS / hours) + 1 - length) * hours;
    const rows = await this.database.client<Totals[]>`
      select hour - hour % ${hours}::int as hour, sum(objectives::float8) as objectives,
        sum(objectives_with_errors::float8) as "objectivesWithErrors", sum(turns::float8) as turns,
        sum(failed_turns::float8) as "failedTurns", sum(model_calls::float8) as "modelCalls",
        sum(input_tokens::float8) as "inputTokens", sum(output_tokens::float8) as "outputTokens",
        sum(cost_cents) as "costCents", sum(tool_calls::float8) as "toolCalls", sum(tool_errors::float8) as "toolErrors",
        sum(case when lane >= ${FIRST_UNPRICED_LANE} then input_tokens + output_tokens else 0 end)::float8 as "unpricedTokens",
        sum(model_latency)::text as "modelLatency", sum(tool_latency)::text as "toolLatency"
      from hourly_totals
      where workspace_id = ${workspaceId} and scope_id = ${scopeId} and hour >= ${start}
        and ${agentId} in ('', agent_id) and ${variationId} in ('', variation_id)
      group by 1`;
    return Array.from({ length }, (_, index) => start + index * hours).map((hour) =>
      bucketOf(rows.find((row) => row.hour === hour) ?? { ...NOTHING, hour }),
    );
  }

  /** Each count reads a partial index that holds little else. */
  async attention({ workspaceId }: WorkspaceCaller) {
    const [{ db }, isHere] = [
      this.database,
      and(eq(objectives.workspaceId, workspaceId), eq(objectives.isReplay, false)),
    ];
    const [[waiting], failed, outcomeUnknown] = await Promise.all([
      db
        .select({ calls: sql<number>`coalesce(sum(cardinality(${objectives.pendingApprovals})), 0)::int` })
        .from(objectives)
        .where(and(isHere, isNotNull(objectives.pendingApprovals))),
      db.$count(objectives, and(isHere, needsAttention, hasOutcome('failed'))),
      db.$count(objectives, and(isHere, hasOutcome('unknown'))),
    ]);
    return { pendingApprovals: waiting!.calls, failed, outcomeUnknown };
  }

  /** An empty id stands for all. */
  private async filterOf(workspaceId: string, query: Query) {
    const { db } = this.database;
    if (query.toolId && (query.tenantId || query.subjectId))
      throw invalid('tool_id', 'cannot be combined with tenantId or subjectId: totals are kept for one or the other');
    const agent = query.agentId ? await Agents.named(db, workspaceId, query.agentId, 'agent_id') : undefined;
    if (query.variationId && !agent) throw invalid('variation_id', 'needs agentId');
    const variation = query.variationId
      ? await Variations.named(db, agent!.id, query.variationId, 'variation_id')
      : undefined;
    const { tenantId, subjectId } = await partiesInFilter(db, workspaceId, query);
    const scopeId = query.toolId || subjectId || tenantId || '';
    return { scopeId, agentId: agent?.id ?? '', variationId: variation?.id ?? '' };
  }
}
