import { hash, randomInt } from 'node:crypto';
import { type Snapshot, assignments, snapshots, toolSets } from '@cadenya/store';
import { scriptOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { Cache, type ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { ApiError, invalid } from '../../platform/http/api-error';
import { presentAgents, presentVariations } from '../agents/present';
import { type Posterior, posteriorsOf, sampleBest } from '../agents/scores';
import { Dealer, hasShare, isLive, shareOfUser, takesRest, withoutRollOut } from '../agents/traffic';
import { delegatesOf } from '../pools/delegates';
import { type AgentRow, Agents, type VariationRow, Variations } from '../references/agents';
import { hasSource } from '../tool-sets/adapter';
import { ToolSets } from '../tool-sets/collections';
import { Versions } from '../tool-sets/versions';

export type StoredSnapshot = Snapshot & { id: string };

type UserOf = () => Promise<string | null>;

/** Feedback is no configuration, so it is read anew this often. */
const SCORES_MS = 5000;
const MOST_TAKES = 10;

/**
 * Feedback, a step of a roll-out and another variation's arrival change nothing that an objective does, and a new
 * snapshot would have its tools worked out anew. So the id leaves out what they touch.
 */
function idOf({ agent, variation, ...rest }: Snapshot): string {
  const settled = {
    agent: { ...agent, info: { ...agent.info, variationCount: 0 } },
    variation: {
      ...variation,
      metadata: { ...variation.metadata, updatedAt: undefined },
      info: { ...variation.info, feedbackCount: 0, score: 0 },
    },
  };
  return hash('sha256', JSON.stringify({ ...settled, ...rest }), 'base64url');
}

/** Freezes an agent's configuration for its objectives. While nothing changes, that takes no query. */
@Injectable()
export class Snapshots {
  private readonly choices = new Cache<{ agent: AgentRow; variations: VariationRow[] }>(5000);
  private readonly scores = new Cache<(id: string) => Posterior>(5000);
  private readonly dealers = new LRUCache<string, Dealer>({ max: 5000, memoMethod: () => new Dealer() });
  private readonly current = new Cache<StoredSnapshot>(5000);
  private readonly stored = new Cache<StoredSnapshot>(5000);

  constructor(
    private readonly database: Database,
    private readonly versions: Versions,
  ) {}

  /**
   * The snapshot for a new objective: of the variation named, or else of one chosen among the agent's live ones.
   * `userOf` tells whom it is for. It is asked only while a variation has a share, which keeps each user on one side.
   */
  async choose(
    view: ConfigView,
    agentId: string,
    variationId?: string,
    hasCascade = false,
    userOf?: UserOf,
  ): Promise<StoredSnapshot> {
    const { agent, variations } = await this.choices.at(view, JSON.stringify([agentId, variationId]), async () => {
      const { db } = this.database;
      const row = await Agents.get(db, view.workspaceId, agentId);
      const named = variationId ? [await Variations.named(db, row.id, variationId, 'variation_id')] : undefined;
      return { agent: row, variations: named ?? (await Variations.all(db, row.id)).filter(isLive) };
    });
    if (agent.state !== 'STATE_PUBLISHED' || variations.length === 0)
      throw invalid('agent_id', 'agent must be published to create an objective');
    const variation = variations.length > 1 ? await this.draw(view, agent, variations, userOf) : variations[0]!;
    return this.current
      .at(view, `${variation.id} ${hasCascade}`, () => this.takeWhole(view, agent, variation, hasCascade))
      .catch(async (error: unknown) => {
        const latest = error instanceof ApiError ? await this.database.latest(view) : view;
        if (latest.revision === view.revision) throw error;
        return this.choose(latest, agentId, variationId, hasCascade, userOf);
      });
  }

  /** The snapshot of a variation, whether or not it may serve anyone. */
  async named(view: ConfigView, agentId: string, variationId: string): Promise<StoredSnapshot> {
    const { db } = this.database;
    const agent = await Agents.get(db, view.workspaceId, agentId);
    const variation = await Variations.named(db, agent.id, variationId, 'variation_id');
    return this.current.at(view, `${variation.id} false`, () => this.takeWhole(view, agent, variation, false));
  }

  /** The same configuration, for an objective that brings memory layers of its own. */
  withCascade(snapshot: StoredSnapshot): Promise<StoredSnapshot> {
    const { id: _, ...content } = snapshot;
    return this.store({ ...content, hasCascade: true });
  }

  get(id: string): Promise<StoredSnapshot> {
    return this.stored.get(id, async () => {
      const [row] = await this.database.db.select().from(snapshots).where(eq(snapshots.id, id));
      return { ...row!.content, id };
    });
  }

  private async draw(view: ConfigView, agent: AgentRow, live: VariationRow[], userOf?: UserOf): Promise<VariationRow> {
    if (live.some(hasShare)) {
      const user = await userOf?.();
      const shared = user ? shareOfUser(live, user) : this.dealers.memo(agent.id).next(live);
      if (shared) return shared;
    }
    const rest = live.filter(takesRest);
    const isWeighted = rest.length > 1 && agent.selectionMode === 'VARIATION_SELECTION_MODE_WEIGHTED';
    return isWeighted ? sampleBest(rest, await this.scoresOf(view, agent, rest)) : rest[randomInt(rest.length)]!;
  }

  private scoresOf(view: ConfigView, agent: AgentRow, variations: VariationRow[]) {
    const key = `${agent.id} ${Math.floor(Date.now() / SCORES_MS)}`;
    return this.scores.at(view, key, () => posteriorsOf(this.database.db, variations));
  }

  private async scriptSetsOf(sets: Snapshot['toolSets']): Promise<Snapshot['scriptSets']> {
    const ids = new Set<string>();
    for (const { versionId, toolIds } of sets) {
      for (const { id, definition } of (await this.versions.get(versionId)).tools.values()) {
        const declared = toolIds?.includes(id) === false ? [] : (scriptOf(definition)?.tools ?? []);
        for (const { toolSetId } of declared) ids.add(toolSetId);
      }
    }
    if (ids.size === 0) return undefined;
    const rows = await ToolSets.byIds(this.database.db, [...ids]);
    return Object.fromEntries([...ids].map((id) => [id, rows.get(id)?.versionId ?? '']));
  }

  /** A change that commits between its reads, such as a bundle, would show in half, so then it reads again. */
  private async takeWhole(
    view: ConfigView,
    agent: AgentRow,
    variation: VariationRow,
    hasCascade: boolean,
    tries = MOST_TAKES,
  ): Promise<StoredSnapshot> {
    const snapshot = await this.take(agent, variation, hasCascade);
    const latest = await this.database.latest(view);
    if (latest.revision === view.revision || tries === 1) return snapshot;
    const { db } = this.database;
    const now = [
      await Agents.get(db, view.workspaceId, agent.id),
      await Variations.get(db, agent.id, variation.id),
    ] as const;
    return this.takeWhole(latest, ...now, hasCascade, tries - 1);
  }

  private async take(agentRow: AgentRow, variationRow: VariationRow, hasCascade: boolean): Promise<StoredSnapshot> {
    const { db } = this.database;
    const [[agent], [variation], assigned] = await Promise.all([
      presentAgents(db, [agentRow]),
      presentVariations(db, [{ ...variationRow, spec: withoutRollOut(variationRow.spec) }]),
      db
        .select({
          toolSetId: toolSets.id,
          versionId: toolSets.versionId,
          toolId: assignments.toolId,
          spec: toolSets.spec,
        })
        .from(assignments)
        .innerJoin(toolSets, eq(toolSets.id, assignments.toolSetId))
        .where(and(eq(assignments.variationId, variationRow.id), eq(toolSets.state, 'STATE_ACTIVE')))
        .orderBy(assignments.position),
    ]);
    const sets = new Map<string, Snapshot['toolSets'][number]>();
    for (const { toolSetId, versionId, toolId } of assigned) {
      const held = sets.has(toolSetId) ? sets.get(toolSetId)!.toolIds : [];
      if (versionId)
        sets.set(toolSetId, { toolSetId, versionId, toolIds: held && toolId ? [...held, toolId] : undefined });
    }
    const written = new Set(assigned.flatMap(({ toolSetId, spec }) => (hasSource(spec.adapter) ? [] : toolSetId)));
    return this.store({
      agent: agent!,
      variation: variation!,
      toolSets: [...sets.values()],
      scriptSets: await this.scriptSetsOf([...written].flatMap((id) => sets.get(id) ?? [])),
      delegates: await delegatesOf(db, variationRow.spec),
      hasCascade: hasCascade || undefined,
    });
  }

  private async store(content: Snapshot): Promise<StoredSnapshot> {
    const [id, { workspaceId }] = [idOf(content), content.agent.metadata];
    await this.database.db.insert(snapshots).values({ id, workspaceId, content }).onConflictDoNothing();
    return this.get(id);
  }
}
