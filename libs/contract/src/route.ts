import { z } from 'zod';
import type { AuthDeclaration, Authority } from './auth';
import { createBody, pageOf, updateBody } from './envelope';

export const WORKSPACE = '/v1/workspaces/{workspaceId}';

interface Operation {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** The body is bytes of any type, which the handler reads itself. */
  rawBody?: true;
  /** A number in the body's free-form parts keeps its digits, even if a double would change it. */
  exactNumbers?: true;
  /** The answer is bytes of any type, which the handler gives as a stream. */
  rawResponse?: true;
  /** Takes an `Idempotency-Key` header: a repeat under the same key does nothing, and gets the first answer. */
  idempotent?: true;
  /** Absent when the route answers 204. For a stream, the schema of each frame. */
  response?: z.ZodType;
  stream?: true;
}

export type Route = Operation & AuthDeclaration;

export const route = <const R extends Route>(definition: R) => definition;

type PathNames<P> = P extends `${string}{${infer Name}}${infer Rest}` ? Name | PathNames<Rest> : never;
export type ParamsOf<R extends Route> = Record<PathNames<R['path']>, string>;
export type QueryOf<R extends Route> = R extends { query: infer Q extends z.ZodType } ? z.output<Q> : undefined;
export type BodyOf<R extends Route> = R extends { body: infer B extends z.ZodType } ? z.output<B> : undefined;
export type ResponseOf<R extends Route> = R extends { response: infer T extends z.ZodType } ? z.output<T> : void;

/**
 * The routes that resources have in common. A resource picks those it offers, and may spread one to change a part.
 * `noun` is singular with its article ("an agent"); `plural` is bare.
 */
export function resourceRoutes<
  const P extends string,
  T extends z.ZodType,
  S extends z.ZodType,
  F extends z.ZodRawShape,
>(kind: {
  path: P;
  noun: string;
  plural: string;
  read: Authority;
  manage: Authority;
  resource: T;
  spec: S;
  filters: F;
}) {
  const { path, noun, read, manage, resource: response } = kind;
  const item = `${path}/{id}` as const;
  return {
    crud: {
      list: route({
        method: 'GET',
        path,
        summary: `List ${kind.plural}`,
        scope: read,
        query: z.strictObject(kind.filters),
        response: pageOf(response),
      }),
      create: route({
        method: 'POST',
        path,
        summary: `Create ${noun}`,
        scope: manage,
        body: createBody(kind.spec),
        response,
      }),
      retrieve: route({ method: 'GET', path: item, summary: `Get ${noun}`, scope: read, response }),
      update: route({
        method: 'PATCH',
        path: item,
        summary: `Update ${noun}`,
        scope: manage,
        body: updateBody(kind.spec),
        response,
      }),
      delete: route({ method: 'DELETE', path: item, summary: `Delete ${noun}`, scope: manage }),
    },
    verb: <const V extends string>(verb: V, summary: string) =>
      route({ method: 'POST', path: `${item}:${verb}` as const, summary, scope: manage, response }),
  };
}
