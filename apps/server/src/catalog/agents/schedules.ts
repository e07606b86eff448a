import { type Queries, schedules } from '@cadenya/store';
import { wrongState } from '../../platform/http/api-error';
import { Collection } from '../../platform/resources/collection';
import type { VariationRow } from '../references/agents';
import { nextFiring } from './next-firing';

export type ScheduleRow = typeof schedules.$inferSelect;

export const Schedules = new Collection(schedules, { noun: 'schedule', prefix: 'as', parent: schedules.agentId });
export const WorkspaceSchedules = new Collection(schedules, {
  noun: 'schedule',
  prefix: 'as',
  parent: schedules.workspaceId,
});

/** The columns of a schedule in some state. Firings that it missed meanwhile are not made up. */
export const inState = (
  { spec }: Pick<ScheduleRow, 'spec'>,
  state: ScheduleRow['state'],
  resumesOnPublish = false,
) => ({
  state,
  resumesOnPublish,
  dueAt: state === 'STATE_ACTIVE' ? nextFiring(spec.schedule, new Date()) : null,
});

/** Pauses an agent's schedules when it stops being published, and resumes those that unpublishing paused. */
export async function followAgent(
  tx: Queries,
  agentId: string,
  verb: 'publish' | 'unpublish' | 'archive' | 'unarchive',
): Promise<void> {
  for (const row of verb === 'unarchive' ? [] : await Schedules.all(tx, agentId)) {
    if (verb === 'publish' && row.resumesOnPublish) await Schedules.update(tx, row, inState(row, 'STATE_ACTIVE'));
    if (verb !== 'publish' && (row.state === 'STATE_ACTIVE' || row.resumesOnPublish)) {
      await Schedules.update(tx, row, inState(row, 'STATE_PAUSED', verb === 'unpublish'));
    }
  }
}

/** Before a draft goes live: a schedule with no message of its own relies on each live variation's template. */
export async function checkSchedulesCanRun(tx: Queries, variation: VariationRow): Promise<void> {
  if (variation.spec.firstUserMessageTemplate) return;
  const silent = (await Schedules.all(tx, variation.agentId)).find(
    ({ spec, state }) => state !== 'STATE_ARCHIVED' && !spec.variationId && !spec.firstUserMessage?.trim(),
  );
  if (silent) {
    throw wrongState(
      `The schedule "${silent.name}" has no first message, and "${variation.name}" has no firstUserMessageTemplate. Give one of them that first.`,
    );
  }
}
