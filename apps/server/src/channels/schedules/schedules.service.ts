import {
  type BodyOf,
  type ListQuery,
  type Schedule,
  ScheduleSpec,
  type UpdateBody,
  type scheduleRoutes,
} from '@cadenya/contract';
import { isSettled } from '@cadenya/loop';
import type { ObjectiveRow, Queries } from '@cadenya/store';
import { describeViolations, violationsOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { isTimeZone, nextFiring } from '../../catalog/agents/next-firing';
import { type ScheduleRow, Schedules, WorkspaceSchedules, inState } from '../../catalog/agents/schedules';
import { isLive } from '../../catalog/agents/traffic';
import { type AgentRow, Agents, Variations } from '../../catalog/references/agents';
import { PinCheck, holdersOf } from '../../catalog/snapshots/pin-check';
import { Objectives } from '../../engine/log/collections';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';

async function checked(tx: Queries, agent: AgentRow, spec: ScheduleSpec): Promise<ScheduleSpec> {
  if (!isTimeZone(spec.schedule.timezone))
    throw invalid('spec.schedule.timezone', 'must be an IANA time zone, such as Europe/Berlin');
  if (!nextFiring(spec.schedule, new Date()))
    throw invalid('spec.schedule', 'needs an interval, or a calendar that some date matches');
  const schema = agent.spec.systemPromptDataSchema;
  const violations = schema ? violationsOf(spec.systemPromptData ?? {}, schema) : [];
  if (violations.length > 0) throw invalid('spec.system_prompt_data', describeViolations(violations));
  const named = spec.variationId
    ? await Variations.named(tx, agent.id, spec.variationId, 'spec.variation_id')
    : undefined;
  const candidates = named ? [named] : (await Variations.all(tx, agent.id)).filter(isLive);
  if (!spec.firstUserMessage?.trim() && candidates.some((variation) => !variation.spec.firstUserMessageTemplate)) {
    throw invalid('spec.first_user_message', "is required unless the variation's firstUserMessageTemplate gives one");
  }
  return { ...spec, variationId: named?.id };
}

/** A firing that was dropped for an overlap is no problem once the run that it waited for has ended. */
function problemOf(row: ScheduleRow, agent: AgentRow, last: ObjectiveRow | undefined) {
  const { state, lastFireAt, lastSkippedAt, lastSkipReason } = row;
  if (state !== 'STATE_ACTIVE') return undefined;
  if (agent.state !== 'STATE_PUBLISHED') return 'Its agent is not published, so every firing is dropped.';
  if (!lastSkippedAt || (lastFireAt && lastFireAt >= lastSkippedAt)) return undefined;
  if (last && lastSkipReason!.includes(last.id) && isSettled(last.state)) return undefined;
  return `Its last firing was dropped. ${lastSkipReason}`;
}

export const presentSchedule = (row: ScheduleRow, info?: Partial<Schedule['info']>): Schedule => ({
  metadata: metaOf(row),
  spec: row.spec,
  info: {
    nextFireAt: row.dueAt?.toISOString(),
    lastFireAt: row.lastFireAt?.toISOString(),
    lastSkippedAt: row.lastSkippedAt?.toISOString(),
    lastObjectiveId: row.lastObjectiveId ?? undefined,
    lastSkipReason: row.lastSkipReason ?? undefined,
    totalFires: row.totalFires,
    ...info,
  },
  state: row.state,
});

@Injectable()
export class SchedulesService {
  constructor(
    private readonly database: Database,
    private readonly pins: PinCheck,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, agentId: string, query: ListQuery) {
    const agent = await Agents.get(this.database.db, workspaceId, agentId);
    return mapPage(await Schedules.page(this.database.db, agent.id, query), (rows) => this.present(rows));
  }

  async listAll({ workspaceId }: WorkspaceCaller, query: ListQuery) {
    return mapPage(await WorkspaceSchedules.page(this.database.db, workspaceId, query), (rows) => this.present(rows));
  }

  async create(caller: WorkspaceCaller, agentId: string, body: BodyOf<typeof scheduleRoutes.create>) {
    await this.checkPins(caller, (await Agents.get(this.database.db, caller.workspaceId, agentId)).id, body.spec);
    return this.write(caller, agentId, async (tx, agent) => {
      const spec = await checked(tx, agent, body.spec);
      return Schedules.insert(tx, caller, body.metadata, {
        agentId: agent.id,
        spec,
        ...inState({ spec }, 'STATE_ACTIVE'),
      });
    });
  }

  async retrieve({ workspaceId }: WorkspaceCaller, agentId: string, id: string): Promise<Schedule> {
    const { db } = this.database;
    return (await this.present([await Schedules.get(db, (await Agents.get(db, workspaceId, agentId)).id, id)]))[0]!;
  }

  async update(caller: WorkspaceCaller, agentId: string, id: string, body: UpdateBody) {
    const { db } = this.database;
    const before = await Schedules.get(db, (await Agents.get(db, caller.workspaceId, agentId)).id, id);
    await this.checkPins(caller, before.agentId, updated(before, ScheduleSpec, body).spec);
    return this.write(caller, agentId, async (tx, agent) => {
      const current = await Schedules.get(tx, agent.id, id);
      const next = updated(current, ScheduleSpec, body);
      const spec = await checked(tx, agent, next.spec);
      const retimed = JSON.stringify(spec.schedule) !== JSON.stringify(current.spec.schedule);
      return Schedules.update(tx, current, {
        ...next,
        spec,
        ...(retimed && inState({ spec }, current.state, current.resumesOnPublish)),
      });
    });
  }

  setState(caller: WorkspaceCaller, agentId: string, id: string, state: ScheduleRow['state']) {
    return this.write(caller, agentId, async (tx, agent) => {
      const current = await Schedules.get(tx, agent.id, id);
      if (current.state === state && !current.resumesOnPublish) return current;
      if (current.state === 'STATE_ARCHIVED')
        throw wrongState('An archived schedule stays archived. Create a new one.');
      if (state === 'STATE_ACTIVE' && agent.state !== 'STATE_PUBLISHED')
        throw wrongState('Publish the agent before resuming its schedule.');
      return Schedules.update(tx, current, inState(current, state));
    });
  }

  delete(caller: WorkspaceCaller, agentId: string, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) =>
      Schedules.remove(tx, await Schedules.get(tx, (await Agents.get(tx, caller.workspaceId, agentId)).id, id)),
    );
  }

  /** Before the transaction, since it reads on a connection of its own. */
  private async checkPins(
    caller: WorkspaceCaller,
    agentId: string,
    { pinnedParameters = {}, variationId }: ScheduleSpec,
  ) {
    const named = variationId ? await Variations.find(this.database.db, agentId, variationId) : undefined;
    await this.pins.check(caller, holdersOf(agentId, named?.id), pinnedParameters, 'spec.pinned_parameters');
  }

  private async write(
    caller: WorkspaceCaller,
    agentId: string,
    change: (tx: Queries, agent: AgentRow) => Promise<ScheduleRow>,
  ) {
    const row = await this.database.configure(caller, async (tx) =>
      change(tx, await Agents.get(tx, caller.workspaceId, agentId)),
    );
    return (await this.present([row]))[0]!;
  }

  private async present(rows: ScheduleRow[]): Promise<Schedule[]> {
    const { db } = this.database;
    const agentIds = rows.map(({ agentId }) => agentId);
    const [makerOf, agents] = await Promise.all([makersOf(db, rows), Agents.byIds(db, agentIds)]);
    const overtaken = rows.flatMap(({ lastSkippedAt, lastObjectiveId }) => (lastSkippedAt && lastObjectiveId) ?? []);
    const runs = await Objectives.byIds(db, overtaken);
    return rows.map((row) => {
      const agent = agents.get(row.agentId);
      return presentSchedule(row, {
        agent: { id: row.agentId, name: agent?.name },
        problem: agent && problemOf(row, agent, runs.get(row.lastObjectiveId ?? '')),
        createdBy: makerOf(row),
      });
    });
  }
}
