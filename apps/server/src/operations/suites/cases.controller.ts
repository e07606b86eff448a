import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { Cases } from './cases';
import { CasesService } from './cases.service';

const api = routes.suites.cases;

@Controller()
export class CasesController {
  constructor(
    private readonly service: CasesService,
    private readonly cases: Cases,
  ) {}

  @Route(api.list)
  list({ caller, params, query }: Call<typeof api.list>) {
    return this.service.list(caller, params.suiteId, query);
  }

  @Route(api.create)
  create({ caller, params, body }: Call<typeof api.create>) {
    return this.service.create(caller, params.suiteId, body);
  }

  @Route(api.retrieve)
  retrieve({ caller, params }: Call<typeof api.retrieve>) {
    return this.service.retrieve(caller, params.suiteId, params.id);
  }

  @Route(api.update)
  update({ caller, params, body }: Call<typeof api.update>) {
    return this.service.update(caller, params.suiteId, params.id, body);
  }

  @Route(api.delete)
  delete({ caller, params }: Call<typeof api.delete>) {
    return this.service.delete(caller, params.suiteId, params.id);
  }

  @Route(api.keep)
  keep({ caller, params, body }: Call<typeof api.keep>) {
    return this.cases.keep(caller, params.suiteId, body);
  }

  @Route(api.createMany)
  createMany({ caller, params, body }: Call<typeof api.createMany>) {
    return this.service.createMany(caller, params.suiteId, body);
  }
}
