import type { Traffic, VariationSpec } from '@cadenya/contract';
import { Injectable } from '@nestjs/common';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';
import { Agents, type VariationRow, Variations } from '../references/agents';
import { checkSchedulesCanRun } from './schedules';
import { checkTraffic, isLive, presentTraffic, takesRest, withoutRollOut } from './traffic';

type RollOut = Pick<VariationSpec, 'draft' | 'trafficPercent'>;

/** The rows that a step changes, as they are to be. None if it has been taken already. */
type Step = (own: VariationRow, others: VariationRow[]) => VariationRow[];

const withRollOut = (row: VariationRow, rollOut: RollOut, replaced = row.replaced): VariationRow => ({
  ...row,
  spec: { ...withoutRollOut(row.spec), ...rollOut },
  replaced,
});

const share =
  (trafficPercent: number): Step =>
  (own) =>
    own.spec.trafficPercent === trafficPercent ? [] : [withRollOut(own, { trafficPercent }, null)];

/** One that had all of the rest already only ends the others' trials, and keeps what it replaced before. */
const promote: Step = (own, others) => {
  const live = others.filter(isLive);
  const drafted = live.map((row) => withRollOut(row, { draft: true }));
  if (takesRest(own) && !live.some(takesRest)) return drafted;
  const replaced = live.map(({ id, spec }) => ({ id, trafficPercent: spec.trafficPercent }));
  return [withRollOut(own, {}, replaced), ...drafted];
};

const rollBack: Step = (own, others) => {
  if (!isLive(own)) {
    const successor = others.find((row) => isLive(row) && row.replaced?.some(({ id }) => id === own.id));
    if (!successor) return [];
    throw wrongState(`"${own.name}" is a draft already. To go back to it, roll back "${successor.name}".`);
  }
  const restored = others.flatMap((row) => {
    const before = own.replaced?.find(({ id }) => id === row.id);
    const earlier = row.replaced?.filter(({ id }) => id !== own.id) ?? null;
    return before ? withRollOut(row, { trafficPercent: before.trafficPercent }, earlier) : [];
  });
  if (takesRest(own) && ![...restored, ...others].some(takesRest)) {
    const why = own.replaced?.length ? 'what it replaced has been deleted' : 'it replaced no other';
    throw wrongState(`"${own.name}" cannot be rolled back, since ${why}. Promote the variation that should serve.`);
  }
  return [withRollOut(own, { draft: true }, null), ...restored];
};

/** Each step is one transaction, and names the state that it leads to, so taking it twice is taking it once. */
@Injectable()
export class RollOuts {
  constructor(private readonly database: Database) {}

  async traffic({ workspaceId }: WorkspaceCaller, agentId: string): Promise<Traffic> {
    const { db } = this.database;
    return presentTraffic(await Variations.all(db, (await Agents.get(db, workspaceId, agentId)).id));
  }

  share(caller: WorkspaceCaller, agentId: string, id: string, percent: number) {
    return this.take(caller, agentId, id, share(percent));
  }

  promote(caller: WorkspaceCaller, agentId: string, id: string) {
    return this.take(caller, agentId, id, promote);
  }

  rollBack(caller: WorkspaceCaller, agentId: string, id: string) {
    return this.take(caller, agentId, id, rollBack);
  }

  private take(caller: WorkspaceCaller, agentId: string, id: string, step: Step): Promise<Traffic> {
    return this.database.configure(caller, async (tx) => {
      const agent = await Agents.get(tx, caller.workspaceId, agentId);
      const own = await Variations.get(tx, agent.id, id);
      const others = (await Variations.all(tx, agent.id)).filter((row) => row.id !== own.id);
      if (!isLive(own) && step !== rollBack) await checkSchedulesCanRun(tx, own);
      for (const row of step(own, others)) await Variations.update(tx, row, { spec: row.spec, replaced: row.replaced });
      const all = await Variations.all(tx, agent.id);
      checkTraffic(all, agent.state === 'STATE_PUBLISHED');
      return presentTraffic(all);
    });
  }
}
