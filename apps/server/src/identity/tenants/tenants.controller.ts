import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { TenantsService } from './tenants.service';

const api = routes.tenants;

@Controller()
export class TenantsController {
  constructor(private readonly tenants: TenantsService) {}

  @Route(api.list)
  list({ caller, query }: Call<typeof api.list>) {
    return this.tenants.list(caller, query);
  }

  @Route(api.retrieve)
  retrieve({ caller, params }: Call<typeof api.retrieve>) {
    return this.tenants.retrieve(caller, params.id);
  }

  @Route(api.delete)
  delete({ caller, params }: Call<typeof api.delete>) {
    return this.tenants.delete(caller, params.id);
  }

  @Route(api.deleteSubject)
  deleteSubject({ caller, params }: Call<typeof api.deleteSubject>) {
    return this.tenants.deleteSubject(caller, params.tenantId, params.id);
  }

  @Route(api.listSubjects)
  listSubjects({ caller, params, query }: Call<typeof api.listSubjects>) {
    return this.tenants.listSubjects(caller, params.id, query);
  }
}
