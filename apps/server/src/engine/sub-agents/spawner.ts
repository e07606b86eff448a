import { type JsonObject, stringifyJson } from '@cadenya/contract/json';
import {
  type Allowance,
  type CallState,
  type Fact,
  type LoopState,
  allowanceFor,
  emptyState,
  failed,
  replayOf,
  warning,
} from '@cadenya/loop';
import type { Delegate, ReplaySetup } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { MEMBER } from '../../catalog/pools/delegates';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { TemporaryLimits } from '../../identity/limits/temporary-limits';
import { Database } from '../../platform/database/database';
import { ApiError } from '../../platform/http/api-error';
import { Assignments, idOfDelegate } from '../context/assignments';
import { limitsOf } from '../context/limits';
import type { Dispatched, Report, TurnContext } from '../context/turn-context';
import { Objectives } from '../log/collections';
import { type NewRow, ObjectiveWriter } from '../objectives/objective-writer';
import { ObjectivesService, newTurn } from '../objectives/objectives.service';

const DEPTH_LIMIT = 5;

const agentOf = ({ callable, members }: Delegate, values: JsonObject) =>
  callable.type === 'agent' ? callable.agent.id : members!.find(({ name }) => name === values[MEMBER])!.agentId;

/** A replay's sub-agent takes up the recording where its parent is. */
function handedDown(replay: ReplaySetup, state: LoopState): ReplaySetup {
  const { date = replay.date, matched } = replayOf(state);
  return { ...replay, date, matchedBefore: [...(replay.matchedBefore ?? []), ...matched] };
}

/** From here on the call waits, at no cost, for the relay. That may have been quicker. */
const childExists =
  (callId: string): Report =>
  (later) =>
    later.calls.get(callId)!.child!.heard === undefined ? [{ type: 'childHeard', callId, heard: 0 }] : [];

/**
 * Turns a call of a sub-agent or a pool into a child objective. The child's id is committed to the parent's log
 * before the child is made, so a takeover makes the same child or finds it.
 */
@Injectable()
export class Spawner {
  constructor(
    private readonly assignments: Assignments,
    private readonly database: Database,
    private readonly objectives: ObjectivesService,
    private readonly snapshots: Snapshots,
    private readonly temporaryLimits: TemporaryLimits,
    private readonly writer: ObjectiveWriter,
  ) {}

  async spawn(
    context: TurnContext,
    state: LoopState,
    call: CallState,
    delegate: Delegate,
    values: JsonObject,
  ): Promise<Dispatched> {
    const { objective, view } = context;
    if (call.child && (await Objectives.find(this.database.db, view.workspaceId, call.child.id)))
      return { facts: childExists(call.id)(state) };
    const assigned = await this.assignments.load(await this.database.latest(view), context.snapshot);
    if (!assigned?.has(idOfDelegate(delegate, agentOf(delegate, values))))
      return { facts: [failed(call, 'This sub-agent is no longer available.')] };
    if (objective.setup.delegation?.depth === DEPTH_LIMIT)
      return { facts: [failed(call, `Sub-agents nest at most ${DEPTH_LIMIT} deep. Do this yourself.`)] };
    const allowance = call.child?.allowance ?? allowanceFor(state, limitsOf(context));
    if (typeof allowance === 'string') return { facts: [failed(call, allowance)] };

    try {
      const unborn = state.currentCalls.filter(({ child }) => child && child.heard === undefined);
      if (!call.child) await this.temporaryLimits.checkObjectives(view.workspaceId, unborn.length);
      const row = await this.prepare(context, state, call, delegate, values, allowance);
      return {
        facts: call.child ? [] : [await this.announcement(row, call.id, allowance)],
        work: async () => {
          await (state.wasRestored ? this.beginInDoubt(context, row) : this.objectives.begin(view, row));
          return childExists(call.id);
        },
      };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { facts: [failed(call, `The sub-agent could not start: ${error.toStreamError().body.message}`)] };
    }
  }

  /** A parent that a restore stopped may have had this work done already, so the child's writes need approval too. */
  private beginInDoubt({ view }: TurnContext, row: NewRow) {
    const message = 'Its parent was restored from a backup, so each change that it makes needs approval.';
    const opening = newTurn(emptyState(), { text: row.setup.firstUserMessage, by: row.profileId });
    return this.writer.create(view, row, [...opening, warning('restored_from_backup', message)]);
  }

  /** The model's arguments reach the child's prompts and nothing else. Whom it acts for comes from the parent's row. */
  private async prepare(
    { objective, view }: TurnContext,
    state: LoopState,
    call: CallState,
    delegate: Delegate,
    values: JsonObject,
    allowance: Allowance,
  ): Promise<NewRow> {
    const { id: parentId, profileId, labels, tenantId, subjectId, widgetId, widgetSessionId, setup } = objective;
    const { [MEMBER]: _, ...rest } = values;
    const input = delegate.members ? rest : values;
    const agentId = agentOf(delegate, values);
    const { rootId = parentId, depth = 0 } = setup.delegation ?? {};
    const userOf = () => Promise.resolve(subjectId ?? rootId);
    const snapshot = await this.snapshots.choose(view, agentId, undefined, false, userOf);
    const { variation } = snapshot;
    const task =
      typeof input.prompt === 'string' && Object.keys(input).length === 1 ? input.prompt : stringifyJson(input);
    const body = {
      agentId,
      metadata: { labels },
      firstUserMessage: variation.spec.firstUserMessageTemplate && task !== input.prompt ? undefined : task,
      systemPromptData: input,
      firstUserMessageData: input,
      pinnedParameters: setup.pinnedParameters,
    };
    const origin = { parentId, tenantId, subjectId, widgetId, widgetSessionId };
    const row = await this.objectives.prepareOn({ ...view, profileId }, snapshot, body, {
      id: call.child?.id,
      originOf: () => origin,
      episodicKey: subjectId ? '' : setup.memory?.episodic?.key || rootId,
      replay: setup.replay && handedDown(setup.replay, state),
    });
    row.setup.delegation = { toolCallId: call.id, rootId, depth: depth + 1, allowance };
    return row;
  }

  private async announcement(row: NewRow, callId: string, allowance: Allowance): Promise<Fact> {
    const agent = (await this.snapshots.get(row.snapshotId)).agent.metadata;
    const child = { childId: row.id, childCreatedAt: Date.now() };
    return { type: 'subAgentSpawned', callId, ...child, agent, task: row.setup.firstUserMessage, allowance };
  }
}
