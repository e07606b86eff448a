import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { RollOuts } from './roll-outs';

const api = routes.agents.variations;

@Controller()
export class RollOutsController {
  constructor(private readonly rollOuts: RollOuts) {}

  @Route(routes.agents.retrieveTraffic)
  retrieveTraffic({ caller, params }: Call<typeof routes.agents.retrieveTraffic>) {
    return this.rollOuts.traffic(caller, params.id);
  }

  @Route(api.share)
  share({ caller, params, body }: Call<typeof api.share>) {
    return this.rollOuts.share(caller, params.agentId, params.id, body.percent);
  }

  @Route(api.promote)
  promote({ caller, params }: Call<typeof api.promote>) {
    return this.rollOuts.promote(caller, params.agentId, params.id);
  }

  @Route(api.rollBack)
  rollBack({ caller, params }: Call<typeof api.rollBack>) {
    return this.rollOuts.rollBack(caller, params.agentId, params.id);
  }
}
