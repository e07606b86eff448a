import { type CallState, fold, isTerminal } from '@cadenya/loop';
import { type Ancestor, type ObjectiveRow, type PastWrite, forks, isAmong, objectives, rootOf } from '@cadenya/store';
import type { PreparedCall } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { Database } from '../../platform/database/database';
import { LogCache } from '../log/log-cache';
import { type Repeat, repeatAmong, writesIn } from './past-writes';

const CACHED_WRITES = 50_000;
const CACHED_MS = 60_000;

/** Knows what the objectives that a fork descends from have written, also since it was made. */
@Injectable()
export class Ancestry {
  /** By a log and its length. */
  private readonly known = new LRUCache<string, { writes: PastWrite[]; hasGaps: boolean }>({
    maxSize: CACHED_WRITES,
    sizeCalculation: ({ writes }) => writes.length + 1,
    ttl: CACHED_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly database: Database,
    private readonly logs: LogCache,
  ) {}

  /** For a write of a live fork or of its sub-agent. If an ancestor's record has gaps, any write may be a repeat. */
  async repeatOf(objective: ObjectiveRow, call: CallState, prepared: PreparedCall): Promise<Repeat | undefined> {
    if (!objective.setup.forkedFrom || objective.isReplay || prepared.effect !== 'write') return undefined;
    const ancestors = await this.ancestorsOf(rootOf(objective));
    const writes = ancestors.flatMap((ancestor) => ancestor.writes);
    const unrecorded = ancestors.find(({ hasGaps }) => hasGaps);
    return repeatAmong(writes, call, prepared) ?? (unrecorded && { callId: unrecorded.id });
  }

  /** The ancestors of a new fork of this tree. */
  async lineOf(tree: ObjectiveRow[]): Promise<Ancestor[]> {
    return [...(await this.ancestorsOf(tree[0]!.id)), await this.summaryOf(tree)];
  }

  /** An objective and all its sub-agents, from the top. Empty if it is gone. */
  async treeOf(rootId: string): Promise<ObjectiveRow[]> {
    const select = () => this.database.db.select().from(objectives);
    const tree: ObjectiveRow[] = [];
    for (let level = await select().where(eq(objectives.id, rootId)); level.length > 0;) {
      tree.push(...level);
      const parents = level.map(({ id }) => id);
      level = await select().where(isAmong(objectives.parentId, parents)).orderBy(objectives.id);
    }
    return tree;
  }

  private async ancestorsOf(id: string): Promise<Ancestor[]> {
    const [row] = await this.database.db.select().from(forks).where(eq(forks.objectiveId, id));
    return Promise.all((row?.ancestors ?? []).map((ancestor) => this.today(ancestor)));
  }

  /** Of one that has been purged, nobody can tell what it did after it was last seen. */
  private async today(seen: Ancestor): Promise<Ancestor> {
    const tree = await this.treeOf(seen.id);
    const found = tree.length > 0 ? await this.summaryOf(tree) : undefined;
    // A purge may have come between the rows and their logs.
    const isWhole = found && (await this.database.db.$count(objectives, eq(objectives.id, seen.id))) > 0;
    return isWhole ? found : { ...seen, hasGaps: seen.hasGaps || !seen.hasEnded };
  }

  private async summaryOf(tree: ObjectiveRow[]): Promise<Ancestor> {
    const logs = [];
    for (const row of tree) logs.push(await this.writesOf(row));
    return {
      id: tree[0]!.id,
      writes: logs.flatMap(({ writes }) => writes),
      hasEnded: tree.every(({ state }) => isTerminal(state)),
      hasGaps: logs.some(({ hasGaps }) => hasGaps),
    };
  }

  private async writesOf(row: ObjectiveRow) {
    const key = `${row.id} ${row.position}`;
    const known = this.known.get(key);
    if (known) return known;
    const entries = await this.logs.read(row);
    const state = fold(entries);
    const found = { writes: writesIn(entries, state), hasGaps: state.wasRestored === true };
    this.known.set(key, found);
    return found;
  }
}
