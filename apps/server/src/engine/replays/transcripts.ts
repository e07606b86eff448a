import type { Scenario, Transcript } from '@cadenya/contract';
import { fold } from '@cadenya/loop';
import { type ObjectiveRow, Sealer } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { LargeResults } from '../built-ins/large-results';
import { Objectives } from '../log/collections';
import { LogCache } from '../log/log-cache';
import { secretNamesOf } from '../log/objective-secrets';
import { scenarioFrom } from './scenario';
import { type Log, transcribe, treeOf } from './transcribe';

/** Reads any objective whole, with its sub-agents and its large results, to show it or to play it again. */
@Injectable()
export class Transcripts {
  constructor(
    private readonly database: Database,
    private readonly large: LargeResults,
    private readonly logs: LogCache,
    private readonly sealer: Sealer,
    private readonly snapshots: Snapshots,
  ) {}

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Transcript> {
    return this.of(await Objectives.get(this.database.db, workspaceId, id));
  }

  async of(row: ObjectiveRow): Promise<Transcript> {
    return transcribe(await this.read(row));
  }

  async scenarioOf(row: ObjectiveRow): Promise<Scenario> {
    const log = await this.read(row);
    const entries = treeOf(log).flatMap((one) => one.entries);
    return scenarioFrom(log, await this.snapshots.get(row.snapshotId), secretNamesOf(this.sealer, row, entries));
  }

  private async read(row: ObjectiveRow): Promise<Log> {
    const entries = await this.logs.read(row);
    const log: Log = { row, entries, state: fold(entries), texts: new Map(), children: new Map() };
    for (const call of log.state.calls.values())
      log.texts.set(call.id, await this.large.textOf({ objective: row }, call));
    for (const entry of entries) {
      if (entry.type !== 'subAgentSpawned') continue;
      const child = await Objectives.find(this.database.db, row.workspaceId, entry.childId);
      if (child) log.children.set(entry.callId, await this.read(child));
    }
    return log;
  }
}
