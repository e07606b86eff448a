import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { Database } from '../../platform/database/database';
import { type Call, Route } from '../../platform/http/route';
import { Agents, Variations } from '../references/agents';
import { PinCheck, holdersOf } from './pin-check';

@Controller()
export class ReachController {
  constructor(
    private readonly database: Database,
    private readonly pins: PinCheck,
  ) {}

  @Route(routes.agents.retrieveReach)
  async retrieve({ caller, params, query }: Call<typeof routes.agents.retrieveReach>) {
    const { db } = this.database;
    const agent = await Agents.get(db, caller.workspaceId, params.id);
    const named = query.variationId
      ? await Variations.named(db, agent.id, query.variationId, 'variation_id')
      : undefined;
    return this.pins.reachOf(caller, holdersOf(agent.id, named?.id));
  }
}
