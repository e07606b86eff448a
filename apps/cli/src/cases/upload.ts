// Sends drafts to a suite. An import that is cut short is finished by the next.
import { isDeepStrictEqual } from 'node:util';
import { CASES_A_REQUEST } from '@cadenya/contract';
import { parseJson, stringifyJson } from '@cadenya/contract/json';
import type { Cadenya, Case } from '@cadenya/sdk';
import type { Draft } from './drafts';
import { exactly } from './target-suite';

/** Well within the server's limits on the bytes and the values of a request. */
const BATCH_CHARACTERS = 200_000;

/** What a second import of a transcript may say anew. What it does not say, such as checks added since, stays. */
const RESTATED = [
  'writeTools',
  'readTools',
  'ignoredArguments',
  'task',
  'score',
  'userGoal',
  'checks',
  'stubs',
] as const;

export type Totals = Record<'added' | 'changed' | 'unchanged', number>;

function batchesOf(drafts: Draft[]): Draft[][] {
  const batches: Draft[][] = [];
  let room = 0;
  for (const draft of drafts) {
    const { length } = stringifyJson(draft);
    if (length > room || batches.at(-1)!.length === CASES_A_REQUEST) {
      batches.push([]);
      room = BATCH_CHARACTERS;
    }
    batches.at(-1)!.push(draft);
    room -= length;
  }
  return batches;
}

const differs = (wanted: unknown, held: unknown) =>
  !isDeepStrictEqual(parseJson(stringifyJson([wanted])), [held ?? null]);

function changedPaths({ metadata, spec, isWritten }: Draft, held: Case): string[] {
  if (!isWritten)
    return RESTATED.filter((name) => spec[name] !== undefined && differs(spec[name], held.spec[name])).map(
      (name) => `spec.${name}`,
    );
  return [
    ...(differs(spec, held.spec) ? ['spec'] : []),
    ...(metadata.name === held.metadata.name ? [] : ['metadata.name']),
    ...(metadata.labels && differs(metadata.labels, held.metadata.labels) ? ['metadata.labels'] : []),
  ];
}

/** Counts in `totals` as it goes. */
export async function upload(client: Cadenya, suiteId: string, drafts: Draft[], totals: Totals): Promise<void> {
  const { cases } = client.suites;
  const taken = new Set<string>();
  for (const batch of batchesOf(drafts)) {
    const body = { cases: batch.map(({ metadata, spec }) => ({ metadata, spec })) };
    const { added, skipped } = await cases.createMany(suiteId, exactly(body));
    totals.added += added.length;
    for (const { id } of skipped) taken.add(id);
  }
  if (taken.size === 0) return;

  const byExternalId = new Map(drafts.map((draft) => [draft.metadata.externalId, draft]));
  for await (const held of cases.list(suiteId, { limit: 100 }, { parseJson })) {
    if (!taken.has(held.metadata.externalId)) continue;
    const draft = byExternalId.get(held.metadata.externalId)!;
    const updateMask = changedPaths(draft, held).join(',');
    if (updateMask)
      await cases.update(
        suiteId,
        held.metadata.id,
        exactly({ metadata: draft.metadata, spec: draft.spec, updateMask }),
      );
    totals[updateMask ? 'changed' : 'unchanged']++;
  }
}
