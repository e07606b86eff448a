import type { ToolChanges } from '@cadenya/contract';
import { type Queries, toolSetPins, tools } from '@cadenya/store';
import {
  type ToolDefinition,
  attributesOf,
  breakingChanges,
  compileCuration,
  compileFilter,
  effectOf,
  lostGuard,
} from '@cadenya/tools';
import { eq, sql } from 'drizzle-orm';
import { fieldsIn } from './adapter';
import { type ToolRow, type ToolSetRow, Tools, briefRowsOf } from './collections';
import { type ImportedTool, edited, factsOf } from './definitions';
import { definitionsOf, writeDefinitions } from './stored-definitions';

type Next = Pick<ToolRow, 'id' | 'key' | 'name' | 'definitionHash' | 'requiresApproval' | 'state' | 'held'>;

const differs = (next: Next, current: Next | undefined) =>
  Object.entries(next).some(([column, value]) => current?.[column as keyof Next] !== value);

async function writeTools(tx: Queries, set: ToolSetRow, changed: Next[]): Promise<void> {
  if (changed.length === 0) return;
  await tx.execute(sql`
    insert into ${tools} (account_id, workspace_id, profile_id, tool_set_id, id, key, name, definition_hash, requires_approval, state, held)
    select ${set.accountId}, ${set.workspaceId}, ${set.profileId}, ${set.id}, *
    from json_to_recordset(${JSON.stringify(changed)}::text::json)
      as t(id text, key text, name text, "definitionHash" text, "requiresApproval" boolean, state text, held text)
    on conflict (id) do update set name = excluded.name, definition_hash = excluded.definition_hash,
      requires_approval = excluded.requires_approval, state = excluded.state, held = excluded.held, updated_at = now()`);
}

const pinsOf = async (db: Queries, set: ToolSetRow) =>
  (await db.select().from(toolSetPins).where(eq(toolSetPins.toolSetId, set.id))).map(({ name }) => name);

/**
 * Brings a set's tools in line with an import, writing only what changed. Edits and omissions stay, and a tool that
 * would be less guarded than before is omitted. With `keepApprovals`, no tool stops needing approval.
 */
export async function reconcile(
  tx: Queries,
  set: ToolSetRow,
  imported: ImportedTool[],
  keepApprovals: boolean,
): Promise<ToolChanges> {
  const { adapter, overlays } = set.spec;
  const curation = fieldsIn(adapter);
  const curate = compileCuration(curation);
  const excluded = compileFilter(curation.excludeTools);
  const current = new Map((await briefRowsOf(tx, set.id)).map((row) => [row.key, row]));
  const fresh = imported.filter(({ key, hash }) => current.get(key)?.definitionHash !== hash);
  const older = await definitionsOf(
    tx,
    set.id,
    fresh.flatMap(({ key }) => current.get(key)?.definitionHash ?? []),
  );
  const pins = await pinsOf(tx, set);
  const gatesSome = curation.toolApprovals?.type === 'only' && current.size > 0;
  const changes: ToolChanges = { added: [], changed: [], removed: [], breaking: [], withheld: [] };

  const present = imported.map((tool): Next => {
    const before = current.get(tool.key);
    const edits = before?.edits;
    const name = edits?.name ?? tool.name;
    const was = before && before.definitionHash !== tool.hash ? older.get(before.definitionHash) : undefined;
    const now = was || edits?.tags ? (JSON.parse(tool.definition) as ToolDefinition) : undefined;
    // Filters read the source's names and words, and a person's tags.
    const judge = (one: ToolDefinition) => curate(attributesOf({ ...one, tags: edits?.tags ?? one.tags }));
    const { omitted, requiresApproval } = now ? judge(now) : tool;

    const isNew = !before || before.state === 'STATE_ARCHIVED';
    if (isNew) changes.added.push(name);
    else if (was && now) {
      changes.changed.push(name);
      const reason = breakingChanges(edited(was, edits), edited(now, edits)).join('; ');
      if (reason) changes.breaking.push({ tool: name, reason });
    }

    const newWrite = gatesSome && tool.writes && (was ? effectOf(was) === 'read' : !before);
    const lossOf = (old: ToolDefinition, next: ToolDefinition) => {
      if (judge(old).requiresApproval && !requiresApproval) return 'its approval';
      if (excluded?.(attributesOf(old)) && !omitted) return 'its exclusion';
      return lostGuard(edited(old, edits), edited(next, edits), overlays, pins);
    };
    const lost = was && now && lossOf(was, now);
    const danger = lost
      ? `It would have lost ${lost}.`
      : newWrite && !omitted
        ? 'It is a new write in a set with approval filters.'
        : null;
    if (danger && !before?.held) changes.withheld.push({ tool: name, reason: danger });
    const held = before?.held ?? danger;
    return {
      id: before?.id ?? Tools.newId(),
      key: tool.key,
      name,
      definitionHash: tool.hash,
      requiresApproval: requiresApproval || (keepApprovals && before?.requiresApproval === true),
      state: omitted || held ? 'STATE_OMITTED' : 'STATE_AVAILABLE',
      held,
    };
  });

  const keys = new Set(imported.map(({ key }) => key));
  const gone = [...current.values()].filter(({ key, state }) => !keys.has(key) && state !== 'STATE_ARCHIVED');
  const archived = gone.map(({ id, key, name, definitionHash, requiresApproval, state, held }): Next => {
    changes.removed.push(name);
    if (state === 'STATE_AVAILABLE') changes.breaking.push({ tool: name, reason: 'it is gone' });
    return { id, key, name, definitionHash, requiresApproval, held, state: 'STATE_ARCHIVED' };
  });
  await writeDefinitions(tx, set.id, fresh);
  await writeTools(
    tx,
    set,
    [...present, ...archived].filter((next) => differs(next, current.get(next.key))),
  );
  return changes;
}

/** Applies a set's filters to the tools that it has, so that a change of policy does not wait for the source. */
export async function recurate(tx: Queries, set: ToolSetRow, keepApprovals: boolean): Promise<void> {
  const rows = (await briefRowsOf(tx, set.id)).filter(({ state }) => state !== 'STATE_ARCHIVED');
  const definitions = await definitionsOf(
    tx,
    set.id,
    rows.map(({ definitionHash }) => definitionHash),
  );
  const curate = compileCuration(fieldsIn(set.spec.adapter));
  const stored = rows.map(({ key, definitionHash: hash }): ImportedTool => {
    const tool = definitions.get(hash)!;
    return {
      key,
      hash,
      // Read for few tools, as none has changed.
      get definition() {
        return JSON.stringify(tool);
      },
      ...factsOf(tool, curate),
    };
  });
  await reconcile(tx, set, stored, keepApprovals);
}
