import type { Dependent } from '@cadenya/contract';
import {
  type Queries,
  agentPools,
  agents,
  assignments,
  cases,
  models,
  schedules,
  suites,
  variations,
  widgets,
  workspaces,
} from '@cadenya/store';
import { type AnyColumn, type SQL, and, eq, exists, inArray, like, ne, or } from 'drizzle-orm';
import { wrongState } from '../../platform/http/api-error';
import { likeText } from '../../platform/resources/collection';
import { idOfAssignment } from './assignments';

export interface Resource {
  id: string;
  workspaceId: string;
}

type Finder = (db: Queries, resource: Resource) => Promise<Dependent[]>;

/** Only narrows a search, since a prompt may mention an id too. */
const mentions = (spec: AnyColumn, id: string) => like(spec, `%${likeText(id)}%`);

const variationsWhere = (db: Queries, workspaceId: string, condition: SQL | undefined) =>
  db
    .select({ id: variations.id, name: variations.name, spec: variations.spec, agentId: agents.id, agent: agents.name })
    .from(variations)
    .innerJoin(agents, eq(agents.id, variations.agentId))
    .where(and(eq(variations.workspaceId, workspaceId), condition))
    .orderBy(variations.id);

const asVariations = (rows: Awaited<ReturnType<typeof variationsWhere>>, relation: string) =>
  rows.map(({ id, name, agentId, agent }): Dependent => {
    return { type: 'variation', id, name: `${agent} (${name})`, agentId, relation, blocksDeletion: true };
  });

/** An agent that calls itself is deleted with its own variations. */
const holders =
  (relation: string): Finder =>
  async (db, { id, workspaceId }) => {
    const rows = await variationsWhere(db, workspaceId, and(mentions(variations.spec, id), ne(agents.id, id)));
    const holding = rows.filter(
      ({ spec }) =>
        spec.assignments?.map(idOfAssignment).includes(id) ||
        spec.memoryLayerAssignments?.some(({ memoryLayerId }) => memoryLayerId === id),
    );
    return asVariations(holding, relation);
  };

const toolCallers: Finder = async (db, { id, workspaceId }) => {
  const assigned = db.select({ id: assignments.variationId }).from(assignments).where(eq(assignments.toolSetId, id));
  const rows = await variationsWhere(db, workspaceId, inArray(variations.id, assigned));
  return asVariations(rows, 'an agent that calls its tools');
};

const replacers: Finder = async (db, { id, workspaceId }) => {
  const rows = await variationsWhere(db, workspaceId, mentions(variations.replaced, id));
  return asVariations(rows, 'which replaced it, and rolls back to it').map((one) => ({
    ...one,
    blocksDeletion: false,
  }));
};

/** A model, or those of a provider key. */
export const modelsOf = (db: Queries, id: string) =>
  db
    .select({ id: models.id })
    .from(models)
    .where(or(eq(models.id, id), eq(models.providerKeyId, id)));

const modelUsers =
  (relation: string): Finder =>
  async (db, { id, workspaceId }) =>
    asVariations(await variationsWhere(db, workspaceId, inArray(variations.modelId, modelsOf(db, id))), relation);

const suitesWhere = (db: Queries, workspaceId: string, condition: SQL) =>
  db
    .select({
      id: suites.id,
      name: suites.name,
      hasCases: exists(db.select().from(cases).where(eq(cases.suiteId, suites.id))).mapWith(Boolean),
    })
    .from(suites)
    .where(and(eq(suites.workspaceId, workspaceId), condition))
    .orderBy(suites.id);

const judgedSuites: Finder = async (db, { id, workspaceId }) => {
  const rows = await suitesWhere(db, workspaceId, inArray(suites.judgeModelId, modelsOf(db, id)));
  const relation = 'a suite that it judges';
  return rows.map((row) => ({ type: 'suite', id: row.id, name: row.name, relation, blocksDeletion: true }));
};

/** A case may be the last copy of its conversation, so only an empty suite goes with its agent. */
const ownSuites: Finder = async (db, { id, workspaceId }) => {
  const rows = await suitesWhere(db, workspaceId, eq(suites.agentId, id));
  const relation = 'a suite that tests it';
  return rows.map(({ hasCases, ...row }) => ({ type: 'suite', ...row, relation, blocksDeletion: hasCases }));
};

const embeddingUser: Finder = async (db, { id, workspaceId }) => {
  const [{ name, spec }] = (await db.select().from(workspaces).where(eq(workspaces.id, workspaceId))) as [
    typeof workspaces.$inferSelect,
  ];
  const relation = 'the workspace, whose embedding model it serves';
  return spec.embeddingModel?.aiProviderKeyId === id
    ? [{ type: 'workspace', id: workspaceId, name, relation, blocksDeletion: true }]
    : [];
};

const servedWidgets: Finder = async (db, { id, workspaceId }) => {
  const serves = and(eq(widgets.workspaceId, workspaceId), or(eq(widgets.agentId, id), eq(widgets.variationId, id)));
  const rows = await db.select({ id: widgets.id, name: widgets.name }).from(widgets).where(serves).orderBy(widgets.id);
  return rows.map((row) => ({ type: 'widget', ...row, relation: 'a widget that it answers in', blocksDeletion: true }));
};

const joinedPools: Finder = async (db, { id, workspaceId }) => {
  const rows = await db
    .select()
    .from(agentPools)
    .where(and(eq(agentPools.workspaceId, workspaceId), mentions(agentPools.spec, id)))
    .orderBy(agentPools.id);
  const relation = 'a pool that it is a member of';
  return rows
    .filter(({ spec }) => spec.assignments.some(({ agentId }) => agentId === id))
    .map((row) => ({ type: 'pool', id: row.id, name: row.name, relation, blocksDeletion: true }));
};

const startingSchedules: Finder = async (db, { id, workspaceId }) => {
  const mayStart = or(eq(schedules.agentId, id), mentions(schedules.spec, id));
  const rows = await db
    .select()
    .from(schedules)
    .where(and(eq(schedules.workspaceId, workspaceId), ne(schedules.state, 'STATE_ARCHIVED'), mayStart))
    .orderBy(schedules.id);
  const relation = 'a schedule that runs it';
  return rows
    .filter(({ agentId, spec }) => agentId === id || spec.variationId === id)
    .map((row) => ({
      type: 'schedule',
      id: row.id,
      name: row.name,
      agentId: row.agentId,
      relation,
      blocksDeletion: false,
    }));
};

/** By the prefix of an id. */
const FINDERS = new Map<string, Finder[]>([
  ['agent', [servedWidgets, holders('an agent that calls it'), joinedPools, startingSchedules, ownSuites]],
  ['agentvar', [servedWidgets, startingSchedules, replacers]],
  ['apool', [holders('an agent that calls it')]],
  ['memlyr', [holders('an agent that reads it')]],
  ['toolset', [toolCallers]],
  ['model', [modelUsers('an agent that runs on it'), judgedSuites]],
  ['aipk', [modelUsers('an agent that runs on one of its models'), embeddingUser, judgedSuites]],
]);

export async function dependentsOf(db: Queries, resource: Resource): Promise<Dependent[]> {
  const found: Dependent[] = [];
  for (const find of FINDERS.get(resource.id.split('_')[0]!) ?? []) found.push(...(await find(db, resource)));
  return found;
}

/** Refuses to go on while something cannot do without the resource. */
export async function checkUnused(tx: Queries, resource: Resource): Promise<void> {
  const [first, ...others] = (await dependentsOf(tx, resource)).filter(({ blocksDeletion }) => blocksDeletion);
  if (!first) return;
  const more = others.length > 0 ? `, and by ${others.length} more. Change those` : '. Change that';
  throw wrongState(`It is in use by "${first.name}" (${first.id}), ${first.relation}${more} first.`);
}
