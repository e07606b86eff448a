import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { WorkspacesService } from './workspaces.service';

const admin = routes.workspaceAdmin;

@Controller()
export class WorkspacesController {
  constructor(private readonly workspaces: WorkspacesService) {}

  @Route(routes.workspaces.list)
  list({ caller, query }: Call<typeof routes.workspaces.list>) {
    return this.workspaces.list(caller, query);
  }

  @Route(admin.listAccount)
  listAccount({ caller, query }: Call<typeof admin.listAccount>) {
    return this.workspaces.listAll(caller, query);
  }

  @Route(admin.create)
  create({ caller, body }: Call<typeof admin.create>) {
    return this.workspaces.create(caller, body);
  }

  @Route(admin.retrieve)
  retrieve({ caller, params }: Call<typeof admin.retrieve>) {
    return this.workspaces.retrieve(caller, params.id);
  }

  @Route(admin.update)
  update({ caller, params, body }: Call<typeof admin.update>) {
    return this.workspaces.update(caller, params.id, body);
  }

  @Route(admin.archive)
  archive({ caller, params }: Call<typeof admin.archive>) {
    return this.workspaces.archive(caller, params.id);
  }

  @Route(admin.unarchive)
  unarchive({ caller, params }: Call<typeof admin.unarchive>) {
    return this.workspaces.unarchive(caller, params.id);
  }
}
