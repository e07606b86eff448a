import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { Database } from '../../platform/database/database';
import { type Call, Route } from '../../platform/http/route';
import { Agents } from '../references/agents';
import { PinCheck } from './pin-check';

@Controller()
export class ReachController {
  constructor(
    private readonly database: Database,
    private readonly pins: PinCheck,
  ) {}

  @Route(routes.agents.retrieveReach)
  async retrieve({ caller, params }: Call<typeof routes.agents.retrieveReach>) {
    return this.pins.reachOf(caller, (await Agents.get(this.database.db, caller.workspaceId, params.id)).id);
  }
}
