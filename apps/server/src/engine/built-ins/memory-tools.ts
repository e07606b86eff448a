import { NAME_LIMIT, memoryKey } from '@cadenya/contract';
import { cleanText } from '@cadenya/contract/json';
import { type CallState, type Fact, failed, succeeded } from '@cadenya/loop';
import { memoryEntries, memoryLayers } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, ne } from 'drizzle-orm';
import { Embeddings } from '../../catalog/embeddings/embeddings';
import { expiryOf, hasMemory, visibleIn } from '../../catalog/memory/cascade';
import { Entries } from '../../catalog/memory/collections';
import { sameJson } from '../../catalog/tool-sets/same-json';
import { Database } from '../../platform/database/database';
import { Assignments } from '../context/assignments';
import { factOf } from '../context/outcome-fact';
import type { TurnContext } from '../context/turn-context';
import type { BuiltIn, BuiltInSource } from './built-in';
import { LargeResults } from './large-results';
import { searchMemory } from './memory-search';

const NOTES_PER_LAYER = 1000;

type Texts = Record<'key' | 'query' | 'content', string> & { description?: string };

const text = (description: string, maxLength: number) => ({ type: 'string', description, maxLength });

const described = (description: string, properties: object, required: string[]) => ({
  description,
  parameters: { type: 'object', properties, required },
});

const GET = described('Reads the memory that has this key.', { key: text('The exact key.', 256) }, ['key']);
const SEARCH = described(
  'Finds memories by their words, and gives their keys with excerpts.',
  { query: text('A few words.', 500) },
  ['query'],
);
const STORE = described(
  'Saves a note for later conversations. It replaces any note with the same key.',
  {
    key: text('Letters, digits, - and _, with / between parts, such as preferences/language.', 256),
    content: text('What to remember.', 20_000),
    description: text('One line that says what it is about.', 1000),
  },
  ['key', 'content'],
);

/** Runs `act` once the call is announced, on arguments that are clean text. */
const running =
  (act: (context: TurnContext, call: CallState, values: Texts) => Promise<Fact[]>): BuiltIn['run'] =>
  (context, _, call, values) => ({
    facts: [],
    async work() {
      const texts = Object.entries(values).map(([field, value]) => [
        field,
        typeof value === 'string' ? cleanText(value) : '',
      ]);
      const facts = await act(context, call, Object.fromEntries(texts) as Texts);
      return (later) => (later.calls.get(call.id)?.result ? [] : facts);
    },
  });

/** The tools by which a model reads its objective's cascade, and writes to its episodic layer. No argument names a layer. */
@Injectable()
export class MemoryTools implements BuiltInSource {
  readonly tools: BuiltIn[] = [
    {
      name: 'get_memory',
      describe: (snapshot) => (hasMemory(snapshot) ? GET : undefined),
      run: running((...given) => this.get(...given)),
    },
    {
      name: 'search_memory',
      describe: (snapshot) => (hasMemory(snapshot) ? SEARCH : undefined),
      run: running((...given) => this.search(...given)),
    },
    {
      name: 'store_memory',
      describe: ({ agent }) => (agent.spec.enableEpisodicMemory ? STORE : undefined),
      run: running((...given) => this.store(...given)),
    },
  ];

  constructor(
    private readonly assignments: Assignments,
    private readonly database: Database,
    private readonly embeddings: Embeddings,
    private readonly results: LargeResults,
  ) {}

  /** Without the layers that its variation has lost since. */
  private async cascadeOf({ objective, view, snapshot }: TurnContext) {
    const { cascade, given } = objective.setup.memory!;
    const assigned = await this.assignments.load(view, snapshot);
    const had = snapshot.variation.spec.memoryLayerAssignments ?? [];
    const lost = had.map(({ memoryLayerId }) => memoryLayerId).filter((id) => !assigned?.has(id));
    return cascade.filter((ref) => !lost.includes(ref.memoryLayerId) || given.some((one) => sameJson(one, ref)));
  }

  private async get(context: TurnContext, call: CallState, { key }: Texts): Promise<Fact[]> {
    const { db } = this.database;
    const visible = visibleIn(await this.cascadeOf(context));
    const [entry] = await db
      .select({ id: visible.id, layerId: visible.layerId, content: visible.content })
      .from(visible)
      .where(eq(visible.key, key));
    if (!entry) return [failed(call, `There is no memory with the key ${key}. Try search_memory.`)];
    const outcome = await this.results.bound(context, call, { kind: 'result', text: entry.content });
    return [
      { type: 'memoryRead', message: `Read ${key}.`, memoryLayerId: entry.layerId, memoryEntryId: entry.id },
      factOf(call, outcome, undefined, { stored: outcome.stored }),
    ];
  }

  private async search(context: TurnContext, call: CallState, { query }: Texts): Promise<Fact[]> {
    const hits = await searchMemory(this.database.db, await this.cascadeOf(context), query, (list) =>
      this.embeddings.compare(context.view, query, list),
    );
    return [succeeded(call, hits.length > 0 ? JSON.stringify(hits) : 'No memory has any of those words.')];
  }

  /** Writing the same note again changes nothing, so a takeover may repeat it. */
  private store(
    { objective, snapshot }: TurnContext,
    call: CallState,
    { key, content, description = '' }: Texts,
  ): Promise<Fact[]> {
    const problem = memoryKey.safeParse(key).error?.issues[0]?.message;
    if (problem) return Promise.resolve([failed(call, `The key ${problem}.`)]);
    const { accountId, workspaceId, profileId, setup } = objective;
    if (setup.replay) return Promise.resolve([succeeded(call, 'Saved.', { source: 'RESULT_SOURCE_MOCK' })]);
    const layerId = setup.memory!.episodic!.memoryLayerId;
    const renewed = { expiresAt: expiryOf(snapshot), updatedAt: new Date() };
    return this.database.db.transaction(async (tx) => {
      const { count: found } = await tx.update(memoryLayers).set(renewed).where(eq(memoryLayers.id, layerId));
      if (found === 0) return [failed(call, 'This memory has expired or been deleted, so nothing was saved.')];
      if (
        (await tx.$count(memoryEntries, and(eq(memoryEntries.layerId, layerId), ne(memoryEntries.key, key)))) >=
        NOTES_PER_LAYER
      )
        return [failed(call, `The memory is full at ${NOTES_PER_LAYER} notes. Replace one by using its key.`)];
      const note = { ...renewed, content, description };
      await tx
        .insert(memoryEntries)
        .values({
          id: Entries.newId(),
          accountId,
          workspaceId,
          profileId,
          layerId,
          key,
          name: key.slice(0, NAME_LIMIT),
          ...note,
        })
        .onConflictDoUpdate({ target: [memoryEntries.layerId, memoryEntries.key], set: note });
      return [succeeded(call, 'Saved.')];
    });
  }
}
