import type { Readable } from 'node:stream';
import {
  type Auth,
  type AuthOf,
  type BodyOf,
  type ParamsOf,
  type QueryOf,
  type ResponseOf,
  type Route as Definition,
  authOf,
} from '@cadenya/contract';
import {
  Delete,
  type ExecutionContext,
  Get,
  HttpCode,
  Patch,
  Post,
  Put,
  type Type,
  createParamDecorator,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyContextConfig, FastifyReply, FastifyRequest } from 'fastify';
import type { ConfigView } from '../database/cache';
import type { Callers } from './authenticator';
import { parseInput } from './parse-input';

declare module 'fastify' {
  interface FastifyContextConfig {
    auth?: Auth;
    route?: Definition;
    /** For a handler outside the route table whose body is a URL-encoded form. */
    form?: true;
    /** For a handler that a process without the `api` role serves too. */
    everyRole?: true;
  }
  interface FastifyRequest {
    /** What the route's authenticator gave. */
    caller?: unknown;
    input?: { query: unknown; body: unknown };
  }
}

/** An account's caller has been let into the workspace that the path names. */
type CallerOf<R extends Definition> = Callers[AuthOf<R>] &
  ([AuthOf<R>, 'workspaceId'] extends ['account', keyof ParamsOf<R>] ? ConfigView : unknown);

/** A request to a route: authenticated, authorized and validated. */
export interface Call<R extends Definition> {
  caller: CallerOf<R>;
  params: ParamsOf<R>;
  query: QueryOf<R>;
  body: BodyOf<R>;
  request: FastifyRequest;
  reply: FastifyReply;
}

/** The request's query and body, validated once. An authenticator calls this to refuse bad input ahead of a bad credential. */
export function inputOf<R extends Definition>(request: FastifyRequest): Pick<Call<R>, 'query' | 'body'> {
  const { query, body } = request.routeOptions.config.route ?? {};
  request.input ??= {
    query: query && parseInput(query, { ...(request.query as object) }),
    body: body && parseInput(body, request.body ?? {}),
  };
  return request.input as Pick<Call<R>, 'query' | 'body'>;
}

const CurrentCall = createParamDecorator((_: unknown, context: ExecutionContext) => {
  const [request, reply] = context.getArgs<[FastifyRequest, FastifyReply]>();
  const { query, body } = inputOf(request);
  return { caller: request.caller, params: request.params, query, body, request, reply };
});

const CurrentCaller = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.getArgByIndex<FastifyRequest>(0).caller,
);

/** In Fastify's router a literal colon is doubled, and a parameter before one needs a pattern to end it. */
const routerPath = (path: string) =>
  path
    .replaceAll(':', '::')
    .replaceAll(/\{(\w+)\}(::)?/g, (_, name: string, verb?: string) => (verb ? `:${name}(^.+)::` : `:${name}`));

const METHODS = { GET: Get, POST: Post, PUT: Put, PATCH: Patch, DELETE: Delete };

/** Marks the handlers of controllers. Nest runs the guard for those alone. */
const GUARDED = Symbol('guarded');
const Guarded = (config: FastifyContextConfig) => RouteConfig({ ...config, [GUARDED]: true });
export const isGuarded = (config: object = {}) => GUARDED in config;

/** The controller of each route, and its method's name. */
export const boundRoutes = new Map<Definition, { controller: Type; method: string }>();

type Answer<R extends Definition> = R extends { stream: true }
  ? void
  : R extends { rawResponse: true }
    ? Readable
    : ResponseOf<R>;
type Handler<R extends Definition> = (call: Call<R>) => Answer<R> | Promise<Answer<R>>;

/** Binds a controller's method to a route of the route table. The compiler checks its argument and its answer. */
export function Route<R extends Definition>(route: R) {
  return <H extends Handler<R>>(target: object, name: string, descriptor: TypedPropertyDescriptor<H>) => {
    boundRoutes.set(route, { controller: target.constructor as Type, method: name });
    CurrentCall()(target, name, 0);
    const decorators = [
      METHODS[route.method](routerPath(route.path)),
      HttpCode((route.response ?? route.rawResponse) ? 200 : 204),
      Guarded({ route, auth: authOf(route) }),
    ];
    for (const decorate of decorators) decorate(target, name, descriptor);
  };
}

type Options = Pick<FastifyContextConfig, 'route' | 'form' | 'everyRole'>;

/** Declares the authentication of a handler outside the route table. Its first argument is the caller. */
export function Authenticated<K extends Exclude<Auth, 'public'>>(auth: K, options?: Options) {
  return <H extends (caller: Callers[K], ...others: never[]) => unknown>(
    target: object,
    name: string,
    descriptor: TypedPropertyDescriptor<H>,
  ) => {
    CurrentCaller()(target, name, 0);
    Guarded({ ...options, auth })(target, name, descriptor);
  };
}

/** Declares that a handler outside the route table takes no credential. */
export const Public = (options?: Options) => RouteConfig({ ...options, auth: 'public' });
