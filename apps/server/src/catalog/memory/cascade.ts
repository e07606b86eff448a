import { hash } from 'node:crypto';
import { type CreateObjective, MEMORY_LAYER_LIMIT, type MemoryRef, secondsOf } from '@cadenya/contract';
import { IMPORT_LABEL } from '@cadenya/contract/import-label';
import {
  type ObjectiveMemory,
  type ObjectiveRow,
  type Queries,
  type Snapshot,
  memoryEntries,
  memoryLayers,
} from '@cadenya/store';
import { and, desc, eq, isNotNull, isNull, ne, or, sql } from 'drizzle-orm';
import { QueryBuilder } from 'drizzle-orm/pg-core';
import { invalid } from '../../platform/http/api-error';
import { Entries, Layers, isSystemManaged, unexpired } from './collections';

const INCLUDED_LIMIT = 25;
const MANIFEST_LIMIT = 200;

type Owner = Pick<
  ObjectiveRow,
  'id' | 'accountId' | 'workspaceId' | 'profileId' | 'agentId' | 'tenantId' | 'subjectId' | 'setup'
>;

export const hasMemory = ({ agent, variation, hasCascade }: Snapshot) =>
  Boolean(hasCascade || agent.spec.enableEpisodicMemory || variation.spec.memoryLayerAssignments?.length);

export function expiryOf({ agent }: Snapshot): Date | null {
  const seconds = secondsOf(agent.spec.episodicMemoryTtl ?? '0s');
  return seconds > 0 ? new Date(Date.now() + seconds * 1000) : null;
}

/** The entries that a cascade shows: of those with one key, the first. */
export function visibleIn(cascade: MemoryRef[]) {
  const { id, layerId, key, description, content, words, labels, updatedAt } = memoryEntries;
  const [layerIds, entryIds] = [cascade.map((ref) => ref.memoryLayerId), cascade.map((ref) => ref.memoryEntryId ?? '')];
  const refs = sql`unnest(${sql.param(layerIds)}::text[], ${sql.param(entryIds)}::text[]) with ordinality as ref(layer, entry, place)`;
  return new QueryBuilder({ casing: 'snake_case' })
    .selectDistinctOn([key], {
      id,
      layerId,
      key,
      description,
      content,
      words,
      labels,
      updatedAt,
      place: sql<number>`ref.place`.as('place'),
    })
    .from(memoryEntries)
    .innerJoin(refs, sql`${layerId} = ref.layer and ref.entry in ('', ${id})`)
    .where(unexpired(memoryEntries))
    .orderBy(key, sql`ref.place`)
    .as('visible');
}

async function checkCascade(db: Queries, owner: Owner, refs: MemoryRef[]): Promise<MemoryRef[]> {
  const checked = [];
  for (const [index, { memoryLayerId, memoryEntryId }] of refs.entries()) {
    const [layerField, entryField] = [
      `memory_cascade[${index}].memory_layer_id`,
      `memory_cascade[${index}].memory_entry_id`,
    ];
    const layer = await Layers.named(db, owner.workspaceId, memoryLayerId, layerField);
    if (isSystemManaged(layer)) throw invalid(layerField, "is an agent's own episodic layer; use episodicMemory.key");
    if (
      (layer.tenantId ?? owner.tenantId) !== owner.tenantId ||
      (layer.subjectId ?? owner.subjectId) !== owner.subjectId
    )
      throw invalid(layerField, "belongs to a tenant or a subject that is not this objective's");
    const entry = memoryEntryId ? await Entries.named(db, layer.id, memoryEntryId, entryField) : undefined;
    checked.push({ memoryLayerId: layer.id, memoryEntryId: entry?.id });
  }
  return checked;
}

/** The subject's layers, then those of its tenant as a whole. What other agents remember stays theirs. */
async function layersOfSubject(
  db: Queries,
  { agentId, tenantId, subjectId }: Owner,
  exceptId: string,
): Promise<string[]> {
  const rows = await db
    .select({ id: memoryLayers.id })
    .from(memoryLayers)
    .where(
      and(
        eq(memoryLayers.tenantId, tenantId!),
        or(eq(memoryLayers.subjectId, subjectId!), isNull(memoryLayers.subjectId)),
        or(eq(memoryLayers.agentId, agentId), isNull(memoryLayers.agentId)),
        ne(memoryLayers.id, exceptId),
        unexpired(memoryLayers),
      ),
    )
    .orderBy(isNull(memoryLayers.subjectId), desc(memoryLayers.updatedAt))
    .limit(INCLUDED_LIMIT);
  return rows.map(({ id }) => id);
}

/** Finds or makes the layer of this agent, tenant, subject and key, and pushes its expiry out. A replay only looks. */
async function openEpisode(
  db: Queries,
  snapshot: Snapshot,
  owner: Owner,
  key: string,
): Promise<ObjectiveMemory['episodic']> {
  const { accountId, workspaceId, profileId, agentId, tenantId, subjectId } = owner;
  const renewed = { expiresAt: expiryOf(snapshot), updatedAt: new Date() };
  const episode = hash('sha256', JSON.stringify([agentId, tenantId, subjectId, key]), 'base64url');
  const found = db.select({ id: memoryLayers.id }).from(memoryLayers).where(eq(memoryLayers.episode, episode));
  const opened = db
    .insert(memoryLayers)
    .values({
      ...renewed,
      id: Layers.newId(),
      accountId,
      workspaceId,
      profileId,
      agentId,
      tenantId,
      subjectId,
      name: 'Episodic memory',
      type: 'MEMORY_LAYER_TYPE_EPISODIC',
      episodicKey: key,
      episode,
    })
    .onConflictDoUpdate({ target: memoryLayers.episode, set: renewed })
    .returning({ id: memoryLayers.id });
  const [{ id: memoryLayerId } = { id: '' }] = await (owner.setup.replay ? found : opened);
  const includes = subjectId && snapshot.agent.spec.alwaysIncludeSubjectMemories;
  return {
    key,
    memoryLayerId,
    includedMemoryLayerIds: includes ? await layersOfSubject(db, owner, memoryLayerId) : undefined,
  };
}

/** Of what a model wrote, only keys reach a system prompt: they cannot hold a sentence. */
async function manifestsOf(db: Queries, cascade: MemoryRef[]): Promise<ObjectiveMemory['manifests']> {
  const visible = visibleIn(cascade);
  const importName = sql<string>`${visible.labels} ->> ${IMPORT_LABEL}::text`;
  const list = async (type: 'SKILLS' | 'EPISODIC', heading: string) => {
    const rows = await db
      .select({ key: visible.key, description: visible.description })
      .from(visible)
      .innerJoin(memoryLayers, eq(memoryLayers.id, visible.layerId))
      .where(and(eq(memoryLayers.type, `MEMORY_LAYER_TYPE_${type}`), isNull(importName)))
      .orderBy(visible.place, type === 'SKILLS' ? visible.key : desc(visible.updatedAt))
      .limit(MANIFEST_LIMIT + 1);
    const lines = rows.map(({ key, description }) =>
      type === 'SKILLS' && description ? `- ${key}: ${description.replaceAll(/\s+/g, ' ')}` : `- ${key}`,
    );
    if (lines.length > MANIFEST_LIMIT) lines[MANIFEST_LIMIT] = 'There are more. Find them with search_memory.';
    return lines.length > 0 ? [heading, ...lines].join('\n') : '';
  };
  // Passages are found by search. To list them would cost thousands of tokens in every request.
  const listImports = async () => {
    const rows = await db
      .selectDistinct({ name: importName })
      .from(visible)
      .where(isNotNull(importName))
      .orderBy(sql`1`)
      .limit(MANIFEST_LIMIT);
    const names = rows.map(({ name }) => name).join(', ');
    return names && `Memory holds articles (${names}). Find passages with search_memory, and read one with get_memory.`;
  };
  const [skills, imports, episodic] = await Promise.all([
    list('SKILLS', 'Skills. When one fits the task, read it with get_memory first:'),
    listImports(),
    list('EPISODIC', 'Notes from earlier conversations, to read with get_memory:'),
  ]);
  return { skills: [skills, imports].filter(Boolean).join('\n\n'), episodic };
}

/**
 * Settles, for the life of an objective, which memory it sees. `fallbackKey` is the episodic key of one that has no
 * caller to give it one.
 */
export async function memoryFor(
  db: Queries,
  snapshot: Snapshot,
  owner: Owner,
  { memoryCascade = [], episodicMemory }: CreateObjective,
  fallbackKey?: string,
): Promise<ObjectiveMemory | undefined> {
  const { enableEpisodicMemory, alwaysIncludeSubjectMemories } = snapshot.agent.spec;
  if (episodicMemory?.key && !enableEpisodicMemory)
    throw invalid('episodic_memory.key', "needs the agent's enableEpisodicMemory");
  if (!hasMemory(snapshot)) return undefined;
  const key =
    episodicMemory?.key || (fallbackKey ?? (alwaysIncludeSubjectMemories && owner.subjectId ? '' : undefined));
  if (enableEpisodicMemory && key === undefined)
    throw invalid('episodic_memory.key', 'is required, since the agent has episodic memory');
  const assigned = (snapshot.variation.spec.memoryLayerAssignments ?? []).map(({ memoryLayerId }) => ({
    memoryLayerId,
  }));
  if (memoryCascade.length + assigned.length > MEMORY_LAYER_LIMIT)
    throw invalid(
      'memory_cascade',
      `with the variation's ${assigned.length} layers, may hold at most ${MEMORY_LAYER_LIMIT}`,
    );

  const given = await checkCascade(db, owner, memoryCascade);
  const episodic = enableEpisodicMemory ? await openEpisode(db, snapshot, owner, key!) : undefined;
  const [own, included] = [
    episodic?.memoryLayerId ? [episodic.memoryLayerId] : [],
    episodic?.includedMemoryLayerIds ?? [],
  ].map((ids) => ids.map((memoryLayerId) => ({ memoryLayerId })));
  const cascade = [...own!, ...given, ...included!, ...assigned];
  return { given, episodic, cascade, manifests: await manifestsOf(db, cascade) };
}
