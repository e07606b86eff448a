// A running evaluation holds nothing back, and is no live traffic, so it is only shown beside the other dependents.
import type { Dependent } from '@cadenya/contract';
import { type Queries, type Snapshot, evaluations, isAmong, snapshots } from '@cadenya/store';
import { and, eq } from 'drizzle-orm';
import { idOfAssignment } from './assignments';
import { type Resource, modelsOf } from './dependents';

type Evaluation = Pick<typeof evaluations.$inferSelect, 'spec' | 'setup'>;

const snapshotIdsOf = ({ setup }: Evaluation) =>
  [setup.candidate, setup.baseline].flatMap((side) => side?.snapshotId ?? []);

const usedBy = ({ variation: { spec }, toolSets, scriptSets = {} }: Snapshot) => [
  ...toolSets.map(({ toolSetId }) => toolSetId),
  ...Object.keys(scriptSets),
  ...(spec.assignments ?? []).map(idOfAssignment),
  ...(spec.memoryLayerAssignments ?? []).map(({ memoryLayerId }) => memoryLayerId),
];

/** By its snapshots, since its variations may have changed after it began. */
const needsOf = ({ spec, setup }: Evaluation, sides: Snapshot[]) => ({
  'whose candidate it is': [setup.candidate.variation.id],
  'whose baseline it is': [setup.baseline?.variation.id],
  'that tests it': [setup.agent.id],
  'that runs on it': sides.map(({ variation }) => variation.spec.modelConfig?.modelId),
  'that it judges': [spec.judgeModelId],
  'whose user it simulates': [spec.simulatedUser?.modelId],
  'that uses it': sides.flatMap(usedBy),
});

const nameOf = ({ setup: { candidate, baseline, suite, agent } }: Evaluation) =>
  `${candidate.variation.name}${baseline ? ` against ${baseline.variation.name}` : ''}, on ${(suite ?? agent).name}`;

export async function evaluationsNeeding(db: Queries, { id, workspaceId }: Resource): Promise<Dependent[]> {
  const running = await db
    .select({ id: evaluations.id, spec: evaluations.spec, setup: evaluations.setup })
    .from(evaluations)
    .where(and(eq(evaluations.workspaceId, workspaceId), eq(evaluations.state, 'EVALUATION_STATE_RUNNING')))
    .orderBy(evaluations.id);
  if (running.length === 0) return [];
  const frozen = await db
    .select()
    .from(snapshots)
    .where(isAmong(snapshots.id, running.flatMap(snapshotIdsOf)));
  const ids = new Set([id, ...(await modelsOf(db, id)).map((model) => model.id)]);
  return running.flatMap((one): Dependent[] => {
    const sides = frozen.flatMap((row) => (snapshotIdsOf(one).includes(row.id) ? row.content : []));
    const [how] =
      Object.entries(needsOf(one, sides)).find(([, needs]) => needs.some((need) => need && ids.has(need))) ?? [];
    return how
      ? [
          {
            type: 'evaluation',
            id: one.id,
            name: nameOf(one),
            relation: `a running evaluation ${how}`,
            blocksDeletion: false,
          },
        ]
      : [];
  });
}
