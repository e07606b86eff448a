import type { ObjectiveEvent } from '@cadenya/sdk';
import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect, useReducer, useRef, useState } from 'react';
import { usePlace } from '../data';
import { type Feed, isOver, stateOf, withEvent } from './feed';

const feedOf = (events: ObjectiveEvent[]): Feed => ({ events, draft: [] });

/** An objective's stored events, then each new one as it happens. The SDK resumes a broken stream. */
export function useEvents(id: string) {
  const { api } = usePlace();
  const latest = useRef<Feed>(undefined);
  const [data, setData] = useState<Feed>();
  const [error, setError] = useState<unknown>();
  const [attempt, refetch] = useReducer((count: number) => count + 1, 0);
  // Over HTTP/1.1 a browser has six connections for all its tabs, so six idle streams would stall the console.
  const rests = useDocumentVisibility() === 'hidden' && data?.draft.length === 0;

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    async function follow() {
      setError(undefined);
      let feed =
        latest.current ??
        feedOf(await api.objectives.listEvents(id, { sortOrder: 'asc', limit: 100 }, { signal }).all());
      setData((latest.current = feed));
      if (isOver(stateOf(feed.events))) return;
      const lastEventId = feed.events.at(-1)?.metadata.id;
      for await (const event of api.objectives.streamEvents(id, { includeDeltas: true }, { signal, lastEventId })) {
        if (signal.aborted) return;
        setData((latest.current = feed = withEvent(feed, event)));
        if (event.data.type === 'stateChanged' && isOver(event.data.stateChanged.toState)) return;
      }
    }
    if (!rests) follow().catch((cause: unknown) => signal.aborted || setError(cause));
    return () => stop.abort();
  }, [api, id, attempt, rests]);

  return { data, error, refetch };
}
