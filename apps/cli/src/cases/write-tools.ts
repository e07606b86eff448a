import type { Cadenya } from '@cadenya/sdk';
import { closest } from 'fastest-levenshtein';
import { CliError } from '../terminal';
import type { Draft } from './drafts';

export function toolsCalledIn(drafts: Draft[]): string[] {
  const calls = drafts.flatMap(({ spec }) => spec.messages).flatMap((message) => message.calls ?? []);
  return [...new Set(calls.map(({ tool }) => tool))].toSorted();
}

/** Those of its drafts too. */
async function toolsOfAgent(client: Cadenya, agentId: string): Promise<string[]> {
  const toolSetIds = new Set<string>();
  for await (const { metadata } of client.agents.variations.list(agentId, { limit: 100 }))
    for (const id of (await client.agents.retrieveReach(agentId, { variationId: metadata.id })).toolSetIds)
      toolSetIds.add(id);
  const names: string[] = [];
  for (const id of toolSetIds)
    for await (const { spec } of client.toolSets.tools.list(id, { limit: 100 })) names.push(spec.llmToolName ?? '');
  return names;
}

/** A mistyped name would leave a write unchecked, and every case would pass without it. */
export async function checkWriteTools(client: Cadenya, agentId: string, names: string[], called: string[]) {
  if (names.every((name) => called.includes(name))) return;
  const known = [...called, ...(await toolsOfAgent(client, agentId))];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = known.length > 0 ? ` Did you mean ${closest(unknown, known)}?` : '';
  throw new CliError(
    `--write-tools names ${unknown}, which no transcript calls and the agent does not have.${hint}`,
    2,
  );
}
