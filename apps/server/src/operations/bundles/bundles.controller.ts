import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { SecretsService } from '../../catalog/secrets/secrets.service';
import { SetCredentials } from '../../catalog/tool-sets/set-credentials';
import { UploadsService } from '../../catalog/uploads/uploads.service';
import { Postponed } from '../../platform/database/ambient';
import { Database } from '../../platform/database/database';
import { ApiError } from '../../platform/http/api-error';
import { type Call, Route } from '../../platform/http/route';
import { exportBundle } from './export';
import { Report } from './report';
import { RouteCalls } from './route-calls';
import { runBundle } from './run';
import { type Services, Workspace } from './workspace';

const api = routes.bundles;

@Controller()
export class BundlesController {
  private readonly services: Services;

  constructor(
    private readonly database: Database,
    private readonly uploads: UploadsService,
    calls: RouteCalls,
    secrets: SecretsService,
    credentials: SetCredentials,
  ) {
    this.services = { database, routes: calls, secrets, credentials };
  }

  @Route(api.plan)
  plan(call: Call<typeof api.plan>) {
    return this.run(call, true);
  }

  @Route(api.apply)
  apply(call: Call<typeof api.apply>) {
    return this.run(call, false);
  }

  @Route(api.export)
  export(call: Call<typeof api.export>) {
    return this.database.readAsOne(call.caller.workspaceId, () =>
      exportBundle(new Workspace(this.services, call), this.uploads, call.body),
    );
  }

  /** A plan is an apply that is rolled back. So is an apply with nothing to do, which then makes no new revision. */
  private run(call: Call<typeof api.plan> | Call<typeof api.apply>, isPlan: boolean) {
    const { caller, body, request } = call;
    const isAbandoned = () => request.raw.socket.destroyed;
    return this.database
      .configureAsOne(
        caller.workspaceId,
        () => runBundle(new Workspace(this.services, call), body, new Report(body.resources, isAbandoned), isPlan),
        ({ steps }) => !isPlan && steps.length > 0,
      )
      .catch((error: unknown) => {
        const message = 'The workspace kept changing meanwhile, so nothing was applied. Try again.';
        throw error instanceof Postponed ? new ApiError('unavailable', message) : error;
      });
  }
}
