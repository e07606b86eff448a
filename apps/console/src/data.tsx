import { ApiError, type Cadenya, type Page, type Session } from '@cadenya/sdk';
import {
  type MutateOptions,
  QueryCache,
  QueryClient,
  QueryClientProvider,
  hashKey,
  keepPreviousData,
  useInfiniteQuery,
  useMutation,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query';
import { type ReactNode, createContext, use, useState } from 'react';
import { useRevalidator } from 'react-router';
import { clientFor } from './api';

export type Account = Session['accounts'][number];

export type Scope = Account['scopes'][number];

export interface Place {
  api: Cadenya;
  account: Account;
  workspaceId: string;
}

const PlaceContext = createContext<Place | undefined>(undefined);

/** The account and workspace on show, and a client for them. */
export const usePlace = () => use(PlaceContext)!;

/** Whether the person's role holds a scope. It hides controls; the server decides what anyone may do. */
export function useCan() {
  const { scopes } = usePlace().account;
  return (scope?: Scope) => scope === undefined || scopes.includes(scope);
}

/** Give it a new `key` for each workspace, so that no answer about one is ever shown in another. */
export function PlaceProvider({ account, workspaceId, children }: Omit<Place, 'api'> & { children: ReactNode }) {
  const [api] = useState(() => clientFor(account.id, workspaceId));
  const { revalidate } = useRevalidator();
  // The session may have ended, or lost this workspace. Reading it again leads to the sign-in page, or to another.
  const onError = (error: Error) => {
    if (error instanceof ApiError && [401, 403].includes(error.status)) void revalidate();
  };
  // The SDK does the retrying. A server on this machine answers even when the browser believes it is offline.
  const [cache] = useState(
    () =>
      new QueryClient({
        queryCache: new QueryCache({ onError }),
        defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
      }),
  );
  return (
    <PlaceContext value={{ api, account, workspaceId }}>
      <QueryClientProvider client={cache}>{children}</QueryClientProvider>
    </PlaceContext>
  );
}

interface Options {
  refetchInterval?: number;
  enabled?: boolean;
  /** Shows the last answer while the one for a new key is on its way. */
  keep?: boolean;
}

const FOLLOW_MS = 1000;

export function useLoad<T>(
  key: unknown[],
  load: (api: Cadenya) => Promise<T>,
  { keep, refetchWhile, ...options }: Options & { refetchWhile?: (data: T) => boolean } = {},
) {
  const { api } = usePlace();
  return useQuery<T>({
    queryKey: key,
    queryFn: () => load(api),
    refetchInterval: ({ state: { data } }) => data !== undefined && refetchWhile?.(data) === true && FOLLOW_MS,
    placeholderData: keep ? keepPreviousData : undefined,
    ...options,
  });
}

export function usePages<T>(
  key: unknown[],
  load: (api: Cadenya, cursor?: string) => Promise<Page<T>>,
  { keep, ...options }: Options = {},
) {
  const { api } = usePlace();
  return useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => load(api, pageParam || undefined),
    initialPageParam: '',
    getNextPageParam: (page) => page.pagination?.nextCursor || undefined,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keep ? keepPreviousData : undefined,
    ...options,
  });
}

/**
 * A change. Whatever is on screen is loaded again afterwards, since even a failure may have changed something.
 * The same input is ignored while it is in flight: a second click can come before the button is drawn as busy.
 */
export function useAction<R, A = void>(run: (api: Cadenya, input: A) => Promise<R>) {
  const { api } = usePlace();
  const cache = useQueryClient();
  const [inFlight] = useState(() => new Set<string>());
  const mutation = useMutation({
    mutationFn: (input: A) => run(api, input),
    onSettled: (_, __, input) => cache.invalidateQueries().finally(() => inFlight.delete(hashKey([input]))),
  });
  const mutate = (input: A, options?: MutateOptions<R, Error, A>) => {
    const key = hashKey([input]);
    if (inFlight.has(key)) return;
    inFlight.add(key);
    mutation.mutate(input, options);
  };
  return { ...mutation, mutate };
}
