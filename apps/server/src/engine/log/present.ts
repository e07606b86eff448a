import { type EventData, type Objective, type ObjectiveEvent, durationOf } from '@cadenya/contract';
import { type JsonObject, parseJson } from '@cadenya/contract/json';
import { type EventEntry, isFailure } from '@cadenya/loop';
import { type ObjectiveRow, type Snapshot, shownOutcomeOf } from '@cadenya/store';
import { opMetaOf } from '../../platform/resources/metadata';
import { eventDataOf, metaWithin } from './event-data';
import type { MediaLinks } from './media-links';
import { renderedPromptOf } from './system-prompt';

type Info = NonNullable<Objective['info']>;

export function presentEvent(objective: ObjectiveRow, entry: EventEntry, links: MediaLinks): ObjectiveEvent {
  const { id, at, by, sequence, startedAt, windowId } = entry;
  return {
    metadata: metaWithin(objective, id, at, by),
    data: eventDataOf(entry, objective, links),
    contextWindowId: windowId ?? objective.setup.contextWindowId,
    sequence,
    inherited: entry.isInherited,
    ...(startedAt !== undefined && {
      startedAt: new Date(startedAt).toISOString(),
      duration: durationOf(Math.max(0, at - startedAt)),
    }),
  };
}

/** An event that is sent live and never stored. */
export const presentLiveEvent = (
  objective: ObjectiveRow,
  id: string,
  data: EventData,
  windowId?: string,
): ObjectiveEvent => ({
  metadata: metaWithin(objective, id, Date.now()),
  data,
  contextWindowId: windowId ?? objective.setup.contextWindowId,
});

export function presentObjective(
  row: ObjectiveRow,
  snapshot: Snapshot,
  secretNames: string[],
  info?: Pick<Info, 'createdBy' | 'tenant' | 'subject' | 'widget' | 'costUnknown'> & { unknownWrites: number },
): Objective {
  const { setup } = row;
  const { contextWindowId, memory, schedule, replay } = setup;
  return {
    metadata: opMetaOf(row),
    state: row.state,
    stateMessage: row.stateMessage,
    systemPrompt: renderedPromptOf(setup, snapshot),
    systemPromptData: setup.systemPromptData,
    firstUserMessage: setup.firstUserMessage,
    firstUserMessageData: setup.firstUserMessageData,
    pinnedParameters: setup.pinnedParameters,
    parentObjectiveId: row.parentId ?? '',
    configSnapshot: { agent: snapshot.agent, agentVariation: snapshot.variation, agentSchedule: schedule },
    secrets: secretNames.map((name) => ({ name })),
    memoryCascade: memory?.given ?? [],
    episodicMemory: memory?.episodic,
    output: row.output === null ? undefined : (parseJson(row.output) as JsonObject),
    forkedFrom: setup.forkedFrom,
    replay: replay && { evaluationId: replay.evaluationId, liveReads: replay.liveReads },
    info: info && {
      totalEvents: row.totalEvents,
      totalToolCalls: row.totalToolCalls,
      totalInputTokens: row.totalInputTokens,
      totalOutputTokens: row.totalOutputTokens,
      totalCostCents: row.totalCostCents,
      totalContextWindows: row.totalWindows,
      totalIterations: row.totalModelCalls,
      currentContextWindowId: row.windowId ?? contextWindowId,
      outcome: `OBJECTIVE_OUTCOME_${shownOutcomeOf(row, info.unknownWrites).toUpperCase()}` as Info['outcome'],
      needsAttention: info.unknownWrites > 0 || (isFailure(row.lastTurn) && !row.isFailureDismissed),
      lastTurn: row.lastTurn ? (`TURN_OUTCOME_${row.lastTurn.toUpperCase()}` as Info['lastTurn']) : undefined,
      pendingApprovals: row.pendingApprovals?.length ?? 0,
      agent: snapshot.agent.metadata,
      agentVariation: snapshot.variation.metadata,
      effectiveMemoryCascade: memory?.cascade ?? [],
      ...info,
    },
  };
}
