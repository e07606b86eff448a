import type { Agent, Cadenya, ToolSet } from '@cadenya/sdk';
import { useLocalStorage } from '@mantine/hooks';
import { useLoad, usePlace } from '../data';

/** What Get started makes carries this label, so that any tab or browser finds it and makes no second one. */
export const LABELS = { source: 'get-started' };

export interface Made {
  set?: ToolSet;
  agent?: Agent;
}

export async function agentOf(api: Cadenya, set: ToolSet): Promise<Agent | undefined> {
  const usage = await api.toolSets.listUsage(set.metadata.id, { sortOrder: 'desc' }).all();
  const held = usage.find(({ agent }) => agent.labels?.source === LABELS.source);
  const agent = held && (await api.agents.retrieve(held.agent.id));
  return agent?.state === 'STATE_ARCHIVED' ? undefined : agent;
}

async function lastMade(api: Cadenya): Promise<Made> {
  const query = { labels: `source=${LABELS.source}`, sortOrder: 'desc', limit: 1, includeInfo: true } as const;
  const [set] = (await api.toolSets.list(query)).items;
  return { set, agent: set && (await agentOf(api, set)) };
}

/** The browser keeps only the step that was open for a tool set, or that the set was put aside to start over. */
interface Place {
  toolSetId?: string;
  step?: number;
  isPutAside?: boolean;
}

export const CONNECT = 0;
export const SEE_TOOLS = 1;
export const CREDENTIAL = 2;
export const MODEL_STEP = 3;
export const CHAT = 4;

export function useProgress() {
  const [stored, store] = useLocalStorage<Place>({
    key: `cadenya.start.${usePlace().workspaceId}`,
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  // A set that waits for a secret syncs by itself once that is given.
  const query = useLoad(['get started'], lastMade, { refetchInterval: 5000 });
  const toolSetId = query.data?.set?.metadata.id;
  const place = stored.toolSetId === toolSetId ? stored : {};
  const made: Made = place.isPutAside ? {} : (query.data ?? {});
  const furthest = made.agent ? CHAT : made.set ? MODEL_STEP : CONNECT;
  return {
    query,
    made,
    furthest,
    step: Math.min(place.step ?? (made.agent ? CHAT : SEE_TOOLS), furthest),
    goTo: (step: number) => store({ toolSetId, step }),
    startOver: () => store({ toolSetId, isPutAside: true }),
  };
}
