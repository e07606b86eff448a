import { type ObjectiveFilters, specified } from '@cadenya/contract';
import {
  type Queries,
  type ShownOutcome,
  feedback,
  hasOutcome,
  needsAttention,
  objectives,
  subjects,
  tenants,
  toolHash,
} from '@cadenya/store';
import { type SQL, and, arrayContains, eq, gt, inArray, lt, or, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { Schedules, WorkspaceSchedules } from '../../catalog/agents/schedules';
import { Agents, Variations } from '../../catalog/references/agents';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Profiles } from '../../identity/accounts/collections';
import { mentions, partiesInFilter } from '../../identity/tenants/parties';
import { Sessions, Widgets } from '../../identity/visitors/collections';
import { invalid } from '../../platform/http/api-error';
import { Objectives } from '../log/collections';

type Named = { named(db: Queries, parentId: string, reference: string, field: string): Promise<{ id: string }> };

const is = (column: PgColumn, value: string | boolean | undefined) =>
  value === undefined ? undefined : eq(column, value);

/** The filters that name a resource, by its id or its external id. */
async function byReferences(db: Queries, { accountId, workspaceId }: WorkspaceCaller, query: ObjectiveFilters) {
  const idOf = async (kind: Named, reference: string | undefined, field: string, parentId = workspaceId) =>
    reference ? (await kind.named(db, parentId, reference, field)).id : undefined;
  const agentId = await idOf(Agents, query.agentId, 'agent_id');
  // A variation's objectives outlast it.
  const isCanonical = query.variationId?.startsWith('agentvar_');
  if (query.variationId && !isCanonical && !agentId) throw invalid('variation_id', 'an external id needs agentId too');
  const variationId = isCanonical
    ? query.variationId
    : await idOf(Variations, query.variationId, 'variation_id', agentId);
  const { tenantId, subjectId } = await partiesInFilter(db, workspaceId, query);
  const schedules = agentId ? Schedules : WorkspaceSchedules;
  return [
    is(objectives.agentId, agentId),
    is(objectives.variationId, variationId),
    is(objectives.tenantId, tenantId),
    is(objectives.subjectId, subjectId),
    is(objectives.profileId, await idOf(Profiles, query.profileId, 'profile_id', accountId)),
    is(objectives.widgetId, await idOf(Widgets, query.widgetId, 'widget_id')),
    is(objectives.widgetSessionId, await idOf(Sessions, query.widgetSessionId, 'widget_session_id')),
    is(objectives.parentId, await idOf(Objectives, query.parentObjectiveId, 'parent_objective_id')),
    is(objectives.scheduleId, await idOf(schedules, query.agentScheduleId, 'agent_schedule_id', agentId)),
  ];
}

function isFor(db: Queries, workspaceId: string, user: string) {
  const matching = (table: typeof tenants | typeof subjects) =>
    db
      .select({ id: table.id })
      .from(table)
      .where(and(eq(table.workspaceId, workspaceId), mentions(table, user)));
  return or(inArray(objectives.subjectId, matching(subjects)), inArray(objectives.tenantId, matching(tenants)));
}

function isRated(db: Queries, sentiment: 'FEEDBACK_SENTIMENT_POSITIVE' | 'FEEDBACK_SENTIMENT_NEGATIVE') {
  const ofThatKind = (sentiment === 'FEEDBACK_SENTIMENT_POSITIVE' ? gt : lt)(feedback.score, 0);
  return inArray(objectives.id, db.select({ id: feedback.objectiveId }).from(feedback).where(ofThatKind));
}

/** All that a list of objectives asks for, but for its text. */
export async function conditionsOf(
  db: Queries,
  caller: WorkspaceCaller,
  query: ObjectiveFilters,
): Promise<(SQL | undefined)[]> {
  const { user, toolName, createdAfter, createdBefore, activeAfter } = query;
  const outcome = specified(query.outcome)?.replace('OBJECTIVE_OUTCOME_', '').toLowerCase() as ShownOutcome | undefined;
  const sentiment = specified(query.sentiment);
  return [
    ...(await byReferences(db, caller, query)),
    is(objectives.state, specified(query.state)),
    // A replay's sub-agents are found under it.
    is(objectives.isReplay, query.replays ?? (query.parentObjectiveId ? undefined : false)),
    is(objectives.hasErrors, query.hasErrors),
    outcome && hasOutcome(outcome),
    query.needsAttention ? needsAttention : undefined,
    query.needsAttention === false ? sql`${needsAttention} is not true` : undefined,
    sentiment && isRated(db, sentiment),
    user ? isFor(db, caller.workspaceId, user) : undefined,
    toolName ? arrayContains(objectives.calledTools, [toolHash(toolName)]) : undefined,
    createdAfter ? Objectives.made('after', new Date(createdAfter)) : undefined,
    createdBefore ? Objectives.made('before', new Date(createdBefore)) : undefined,
    activeAfter ? gt(objectives.lastStepAt, Date.parse(activeAfter)) : undefined,
  ];
}
