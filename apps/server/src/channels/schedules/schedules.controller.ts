import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { idempotencyOf } from '../../engine/objectives/idempotency';
import { type Call, Route } from '../../platform/http/route';
import { Scheduler } from './scheduler';
import { SchedulesService } from './schedules.service';

const api = routes.agents.schedules;

@Controller()
export class SchedulesController {
  constructor(
    private readonly scheduler: Scheduler,
    private readonly schedules: SchedulesService,
  ) {}

  @Route(api.list)
  list({ caller, params, query }: Call<typeof api.list>) {
    return this.schedules.list(caller, params.agentId, query);
  }

  @Route(api.create)
  create({ caller, params, body }: Call<typeof api.create>) {
    return this.schedules.create(caller, params.agentId, body);
  }

  @Route(api.retrieve)
  retrieve({ caller, params }: Call<typeof api.retrieve>) {
    return this.schedules.retrieve(caller, params.agentId, params.id);
  }

  @Route(api.update)
  update({ caller, params, body }: Call<typeof api.update>) {
    return this.schedules.update(caller, params.agentId, params.id, body);
  }

  @Route(api.delete)
  delete({ caller, params }: Call<typeof api.delete>) {
    return this.schedules.delete(caller, params.agentId, params.id);
  }

  @Route(api.listAll)
  listAll({ caller, query }: Call<typeof api.listAll>) {
    return this.schedules.listAll(caller, query);
  }

  @Route(api.run)
  async run({ caller, params, request }: Call<typeof api.run>) {
    const key = idempotencyOf({ request, body: {} }, [caller.profileId])?.keyHash;
    await this.scheduler.runNow(caller, params.agentId, params.id, key);
    return this.schedules.retrieve(caller, params.agentId, params.id);
  }

  @Route(api.pause)
  pause({ caller, params }: Call<typeof api.pause>) {
    return this.schedules.setState(caller, params.agentId, params.id, 'STATE_PAUSED');
  }

  @Route(api.resume)
  resume({ caller, params }: Call<typeof api.resume>) {
    return this.schedules.setState(caller, params.agentId, params.id, 'STATE_ACTIVE');
  }

  @Route(api.archive)
  archive({ caller, params }: Call<typeof api.archive>) {
    return this.schedules.setState(caller, params.agentId, params.id, 'STATE_ARCHIVED');
  }
}
