import { type PendingApproval, type QueryOf, type insightRoutes, presentSentFiles } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';
import type { Entry } from '@cadenya/loop';
import { ObjectiveLog, type ObjectiveRow, objectives, rootOf } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { isNotNull } from 'drizzle-orm';
import { Objectives } from '../../engine/log/collections';
import { Tails } from '../../engine/log/tails';
import { ObjectivesService } from '../../engine/objectives/objectives.service';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { mapPage } from '../../platform/resources/collection';

const MESSAGE_CHARACTERS = 500;

/** What is cut off may take back the rest, so an approver must see that there is more. */
const startOf = (message: string) =>
  message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS).toWellFormed()}…` : message;

const requestOf = (entry: Entry<'toolApprovalRequested'>) => ({
  toolCallId: entry.callId,
  llmToolName: entry.name,
  argumentsJson: stringifyJson(entry.arguments ?? {}),
  request: entry.request,
  files: presentSentFiles(entry.files),
  reason: entry.reason,
  grantable: entry.toolVersion ? true : undefined,
  requestedAt: new Date(entry.at).toISOString(),
  expiresAt: new Date(entry.expiresAt).toISOString(),
});

/** An objective's row says where in its log the requests that wait are, so only those entries are looked up. */
@Injectable()
export class Approvals {
  constructor(
    private readonly database: Database,
    private readonly log: ObjectiveLog,
    private readonly objectives: ObjectivesService,
    private readonly tails: Tails,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<typeof insightRoutes.listApprovals>) {
    const waiting = isNotNull(objectives.pendingApprovals);
    const page = await Objectives.page(this.database.db, workspaceId, { ...query, sortOrder: 'asc' }, waiting);
    return mapPage(page, async (rows) => {
      const places = rows.flatMap(({ id: objectiveId, lastMessagePosition, pendingApprovals }) =>
        [lastMessagePosition, ...pendingApprovals!].map((position) => ({ objectiveId, position })),
      );
      const [presented, entries, queued] = await Promise.all([
        this.objectives.present(rows, true),
        this.log.readEach(places),
        this.queuedMessagesOf(rows),
      ]);
      return rows.flatMap(({ id: objectiveId, pendingApprovals }, index): PendingApproval[] => {
        const [message, ...requests] = entries.splice(0, 1 + pendingApprovals!.length);
        // It was erased meanwhile.
        if (message?.type !== 'userMessage') return [];
        const { agent, subject } = presented[index]!.info!;
        const rootId = rootOf(rows[index]!);
        const about = {
          objectiveId,
          agent: { id: agent.id, name: agent.name },
          subject: subject?.name || subject?.externalId,
          lastUserMessage: startOf(message.text),
          queuedMessages: queued.get(rootId),
          rootObjectiveId: rootId === objectiveId ? undefined : rootId,
        };
        return requests.map((entry) => ({ ...about, ...requestOf(entry as Entry<'toolApprovalRequested'>) }));
      });
    });
  }

  /** By the top of each tree, where its user writes. One log at a time, which leaves the connections to appends. */
  private async queuedMessagesOf(rows: ObjectiveRow[]) {
    const messages = new Map<string, string[]>();
    for (const root of (await Objectives.byIds(this.database.db, rows.map(rootOf))).values()) {
      const { queue } = (await this.tails.load(root)).state;
      const texts = queue.flatMap(({ data }) => (data.type === 'userMessage' ? startOf(data.userMessage.content) : []));
      if (texts.length > 0) messages.set(root.id, texts);
    }
    return messages;
  }
}
