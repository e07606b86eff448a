import type { ModelRequest } from '@cadenya/contract';
import { positionOfEventId } from '@cadenya/contract/ids';
import { stringifyJson } from '@cadenya/contract/json';
import { isUnpriced, requestsBehind } from '@cadenya/loop';
import { Injectable } from '@nestjs/common';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { Objectives } from '../../engine/log/collections';
import { LogCache } from '../../engine/log/log-cache';
import { systemPromptOf } from '../../engine/log/system-prompt';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { notFound } from '../../platform/http/api-error';

/** What an objective's model calls asked and cost, from its log. */
@Injectable()
export class ModelCalls {
  constructor(
    private readonly database: Database,
    private readonly logs: LogCache,
    private readonly snapshots: Snapshots,
  ) {}

  async costs({ workspaceId }: WorkspaceCaller, objectiveId: string) {
    const entries = await this.logs.read(await Objectives.get(this.database.db, workspaceId, objectiveId));
    const priced = entries.flatMap((entry) =>
      'costCents' in entry && entry.costCents ? [[entry.id, entry.costCents] as const] : [],
    );
    const unpriced = entries.filter((entry) => 'usage' in entry && isUnpriced(entry)).map(({ id }) => id);
    return { centsByEvent: Object.fromEntries(priced), unpricedEvents: unpriced.length > 0 ? unpriced : undefined };
  }

  async requests({ workspaceId }: WorkspaceCaller, objectiveId: string, eventId: string): Promise<ModelRequest[]> {
    const row = await Objectives.get(this.database.db, workspaceId, objectiveId);
    const entries = await this.logs.read({
      id: row.id,
      position: Math.min(positionOfEventId(eventId) ?? 0, row.position),
    });
    if (entries.at(-1)?.id !== eventId) throw notFound('event', eventId);
    // The original asked for it, perhaps with another system prompt.
    if (entries.at(-1)!.isInherited) return [];
    const systemPrompt = systemPromptOf(row.setup, await this.snapshots.get(row.snapshotId));
    return requestsBehind(entries, systemPrompt).map(({ model, settings, system, tools, messages }) => ({
      model: model.providerModelId,
      settingsJson: stringifyJson(settings),
      system,
      toolsJson: stringifyJson(tools.map(({ name, description, parameters }) => ({ name, description, parameters }))),
      // What only its provider can read stays private, as it does in events.
      messagesJson: stringifyJson(messages.map((message) => ({ ...message, replay: undefined }))),
    }));
  }
}
