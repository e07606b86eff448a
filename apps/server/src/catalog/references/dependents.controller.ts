import { type Dependent, type Scope, holdsScope, routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { Database } from '../../platform/database/database';
import { type Call, Route } from '../../platform/http/route';
import { dependentsOf } from './dependents';
import { evaluationsNeeding } from './running-evaluations';

/** A caller is shown only what it could list. */
const READ_SCOPES: Record<Dependent['type'], Scope> = {
  variation: 'agents:read',
  schedule: 'agents:read',
  pool: 'agent_pools:read',
  widget: 'widgets:read',
  workspace: 'workspaces:read',
  suite: 'objectives:read',
  evaluation: 'objectives:read',
};

@Controller()
export class DependentsController {
  constructor(private readonly database: Database) {}

  @Route(routes.dependents.list)
  async list({ caller, query }: Call<typeof routes.dependents.list>) {
    const [{ db }, resource] = [this.database, { id: query.id, workspaceId: caller.workspaceId }];
    const found = [...(await dependentsOf(db, resource)), ...(await evaluationsNeeding(db, resource))];
    return { dependents: found.filter(({ type }) => holdsScope(caller.scopes, READ_SCOPES[type])) };
  }
}
