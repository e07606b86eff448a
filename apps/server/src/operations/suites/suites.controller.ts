import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { SuitesService } from './suites.service';

const api = routes.suites;

@Controller()
export class SuitesController {
  constructor(private readonly suites: SuitesService) {}

  @Route(api.list)
  list({ caller, query }: Call<typeof api.list>) {
    return this.suites.list(caller, query);
  }

  @Route(api.create)
  create({ caller, body }: Call<typeof api.create>) {
    return this.suites.create(caller, body);
  }

  @Route(api.retrieve)
  retrieve({ caller, params }: Call<typeof api.retrieve>) {
    return this.suites.retrieve(caller, params.id);
  }

  @Route(api.update)
  update({ caller, params, body }: Call<typeof api.update>) {
    return this.suites.update(caller, params.id, body);
  }

  @Route(api.delete)
  delete({ caller, params }: Call<typeof api.delete>) {
    return this.suites.delete(caller, params.id);
  }
}
