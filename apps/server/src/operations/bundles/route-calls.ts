import { type Route, type Scope, holdsScope } from '@cadenya/contract';
import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { auditOfCaller } from '../../identity/audit/request-audit';
import { TemporaryLimits, refuseUntilClaimed } from '../../identity/limits/temporary-limits';
import { parseInput } from '../../platform/http/parse-input';
import { boundRoutes } from '../../platform/http/route';

/** The request on whose behalf routes are called. */
export interface Asker {
  caller: WorkspaceCaller;
  request: FastifyRequest;
}

export const scopeOf = (route: Route) => route.scope as Scope;
export const mayCall = ({ scopes }: WorkspaceCaller, route: Route) => holdsScope(scopes, scopeOf(route));

/** As if a request of its own had come to the route. `ids` fill the path after the workspace. */
export function callOf({ caller, request: whole }: Asker, route: Route, ids: string[], body?: object) {
  const values = [caller.workspaceId, ...ids];
  const params = Object.fromEntries([...route.path.matchAll(/\{(\w+)\}/g)].map(([, name], at) => [name!, values[at]]));
  const request = Object.create(whole, { params: { value: params }, body: { value: body } }) as FastifyRequest;
  return { caller: { ...caller, audit: auditOfCaller(request, route, caller) }, params, request };
}

/** Calls the API's own handlers, so that a step of a bundle is validated, limited and audited as its request would be. */
@Injectable()
export class RouteCalls {
  constructor(
    private readonly modules: ModuleRef,
    private readonly limits: TemporaryLimits,
  ) {}

  /** It checks no scope, since a plan tries what its caller may not keep. */
  async call<T>(asker: Asker, route: Route, ids: string[], given?: object): Promise<T> {
    const { caller } = asker;
    if (caller.isTemporary) {
      refuseUntilClaimed(caller, route);
      await this.limits.checkRoom(caller.workspaceId, route);
    }
    const body: unknown = route.body && parseInput(route.body, given ?? {});
    const { controller, method } = boundRoutes.get(route)!;
    const handlers = this.modules.get<Record<string, (call: object) => Promise<T>>>(controller, { strict: false });
    return handlers[method]!({ ...callOf(asker, route, ids, given), query: {}, body });
  }
}
