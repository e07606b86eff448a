type Scalar = string | number | boolean;

export type Query = Record<string, Scalar | Scalar[] | undefined>;

/** A route as the client needs it. `openapi/endpoints.ts` lists them all. */
export interface Endpoint {
  method: string;
  path: string;
  /** The path's ids, other than the workspace's, in order. */
  ids: string[];
  /** Where a method's `params` go. */
  takes?: 'query' | 'json' | 'form' | 'bytes';
  gives?: 'page' | 'stream' | 'bytes';
  /** It takes an idempotency key. */
  idempotent?: true;
}

/** The last argument of every method. */
export interface CallOptions {
  workspaceId?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  maxRetries?: number;
  headers?: Record<string, string>;
  /** For the few routes that take a query beside a body. */
  query?: Query;
  /** For `objectives.create` and `continue`. By default each call makes its own, which covers its retries. */
  idempotencyKey?: string;
  /** Reads the answer in place of `JSON.parse`, which rounds long numbers. */
  parseJson?: (text: string) => unknown;
  /** For a stream: start after this event. */
  lastEventId?: string;
}

export interface Page<T> {
  items: T[];
  pagination?: { nextCursor: string };
}

/** Await it for one page, or iterate it for every item. Nothing is sent until you do. */
export interface Pages<T> extends Promise<Page<T>>, AsyncIterable<T> {
  all(): Promise<T[]>;
}
