import type { ToolSetSpec } from '@cadenya/contract';
import { type Queries, toolSetPins, tools } from '@cadenya/store';
import {
  type ImportedTool,
  type ToolDefinition,
  breakingChanges,
  compileCuration,
  describeChanges,
  effectOf,
  matchTools,
  syncFactsOf,
} from '@cadenya/tools';
import { inSlices, mapInSlices } from '@cadenya/tools/steps';
import { eq, sql } from 'drizzle-orm';
import { fieldsIn, filtersOf } from './adapter';
import { type BriefRow, type ToolRow, type ToolSetRow, Tools, briefRowsOf } from './collections';
import { edited } from './definitions';
import { GuardComparer } from './guard-comparer';
import { NameOwners } from './names';
import { sameJson } from './same-json';
import { type StoredTool, loadTools, withSources, writeDefinitions } from './stored-definitions';
import type { Differences } from './sync-events';

type Next = Pick<ToolRow, 'id' | 'key' | 'name' | 'definitionHash' | 'requiresApproval' | 'state' | 'held'>;

const differs = (next: Next, current: Next | undefined) =>
  Object.entries(next).some(([column, value]) => current?.[column as keyof Next] !== value);

async function writeTools(tx: Queries, set: ToolSetRow, rows: BriefRow[], wanted: Next[]): Promise<void> {
  const current = new Map(rows.map((row) => [row.id, row]));
  const changed = wanted.filter((next) => differs(next, current.get(next.id)));
  if (changed.length === 0) return;
  // Keys are unique after each row, so tools that trade theirs must first let go of them.
  const moved = changed.flatMap(({ id, key }) => ((current.get(id)?.key ?? key) === key ? [] : id));
  if (moved.length > 0)
    await tx.execute(sql`update ${tools} set key = id where id = any(string_to_array(${moved.join(' ')}, ' '))`);
  await tx.execute(sql`
    insert into ${tools} (account_id, workspace_id, profile_id, tool_set_id, id, key, name, definition_hash, requires_approval, state, held)
    select ${set.accountId}, ${set.workspaceId}, ${set.profileId}, ${set.id}, *
    from json_to_recordset(${JSON.stringify(changed)}::text::json)
      as t(id text, key text, name text, "definitionHash" text, "requiresApproval" boolean, state text, held text)
    on conflict (id) do update set key = excluded.key, name = excluded.name, definition_hash = excluded.definition_hash,
      requires_approval = excluded.requires_approval, state = excluded.state, held = excluded.held, updated_at = now()`);
}

/** The names that objectives have pinned on a set's tools. */
export const pinsOf = async (db: Queries, set: ToolSetRow) =>
  (await db.select().from(toolSetPins).where(eq(toolSetPins.toolSetId, set.id))).map(({ name }) => name);

const parse = ({ definition }: ImportedTool) => JSON.parse(definition) as ToolDefinition;

/** An imported tool, and its row if it has one. */
interface Identified {
  tool: ImportedTool;
  row?: BriefRow;
  /** Absent for a tool that is as it was, and in a set's first import. */
  change?: { was?: ToolDefinition; now: ToolDefinition; lookalikes: StoredTool[][] };
}

/** Reads and parses definitions only as far as the source has changed. */
async function identify(
  tx: Queries,
  set: ToolSetRow,
  rows: BriefRow[],
  imported: ImportedTool[],
): Promise<Identified[]> {
  const byKey = new Map(rows.filter(({ state }) => state !== 'STATE_ARCHIVED').map((row) => [row.key, row]));
  const identified = imported.map((tool): Identified => {
    const row = byKey.get(tool.key);
    return { tool, row: row?.definitionHash === tool.hash ? row : undefined };
  });
  const unknown = identified.filter(({ row }) => !row);
  if (unknown.length === 0 || rows.length === 0) return identified;

  const unchanged = new Set(identified.map(({ row }) => row?.id));
  const hasNewKey = unknown.some(({ tool }) => !byKey.has(tool.key));
  const stored = await withSources(tx, set.id, hasNewKey ? rows : rows.filter(({ id }) => !unchanged.has(id)));
  const definitions = await mapInSlices(unknown, ({ tool }) => parse(tool));
  const matches = await inSlices(
    matchTools(
      stored.map((row) => ({ ...row, isArchived: row.state === 'STATE_ARCHIVED', isUnchanged: unchanged.has(row.id) })),
      definitions,
    ),
  );
  for (const [index, { same, lookalikes }] of matches.entries()) {
    unknown[index]!.row = same;
    unknown[index]!.change = { was: same?.source, now: definitions[index]!, lookalikes };
  }
  return identified;
}

/** For each tool that arrives under a name which a rename has made another's too, that name. */
async function sharedNames(identified: Identified[]): Promise<Map<Identified, string | undefined>> {
  const arrives = ({ row, change }: Identified) =>
    change && (change.was?.name !== change.now.name || row?.state === 'STATE_ARCHIVED');
  if (!identified.some(arrives) || !identified.some(({ row }) => row?.edits?.name)) return new Map();
  const all = await mapInSlices(identified, ({ tool, row, change }) => edited(change?.now ?? parse(tool), row?.edits));
  const owners = new NameOwners(all);
  return new Map(identified.map((one, index) => [one, arrives(one) ? owners.sharedBy(all[index]!) : undefined]));
}

/** A tool that was stored before answers were described has not changed at its source for gaining that. */
const onlyGainsResponse = (was: ToolDefinition, now: ToolDefinition) =>
  !was.response && now.response !== undefined && sameJson(was, { ...now, response: undefined });

const approvalsOf = ({ adapter }: ToolSetSpec) => ({ ...fieldsIn(adapter).toolApprovals, approver: undefined });

/**
 * Brings a set's tools in line with an import, writing only what changed. A tool keeps its row wherever it moves, and so
 * its edits, its omission and its assignments. One that would be less guarded than before is omitted. No tool stops
 * needing approval unless the set's approvals differ from those of the `earlier` spec.
 */
export async function reconcile(
  tx: Queries,
  set: ToolSetRow,
  imported: ImportedTool[],
  earlier: ToolSetSpec,
): Promise<Differences> {
  const rows = await briefRowsOf(tx, set.id);
  const identified = await identify(tx, set, rows, imported);
  const shared = await sharedNames(identified);
  const guards = new GuardComparer(set.spec, await pinsOf(tx, set));
  const keepApprovals = sameJson(approvalsOf(earlier), approvalsOf(set.spec));
  const gatesSome = Boolean(filtersOf(set.spec.adapter).toolApprovals?.filters?.length) && rows.length > 0;
  const changes: Differences = {
    added: [],
    changed: [],
    removed: [],
    details: [],
    breaking: [],
    withheld: [],
  };

  const present = await mapInSlices(identified, (one): Next => {
    const { tool, row, change } = one;
    const edits = row?.edits;
    const name = edits?.name ?? tool.name;
    const { omitted, requiresApproval } = edits ? guards.judge({ source: change?.now ?? parse(tool), edits }) : tool;

    if (!row || row.state === 'STATE_ARCHIVED') changes.added.push(name);
    else if (change?.was && !onlyGainsResponse(change.was, change.now)) {
      changes.changed.push(name);
      changes.details.push({ tool: name, reason: describeChanges(change.was, change.now).join('; ') });
      const reason = breakingChanges(edited(change.was, edits), edited(change.now, edits)).join('; ');
      if (reason) changes.breaking.push({ tool: name, reason });
    }

    const lost = change?.was && guards.lossOf({ source: change.was, edits }, { source: change.now, edits });
    const rivals = change ? guards.betterGuarded(change.lookalikes, { source: change.now, edits }) : [];
    const newWrite = gatesSome && tool.writes && !omitted && (change?.was ? effectOf(change.was) === 'read' : !row);
    const dangers = [
      lost && `It would have lost ${lost}.`,
      shared.get(one) && `It would share the name ${shared.get(one)} with another tool.`,
      newWrite && 'It is a new write in a set with approval filters.',
      rivals[0] && `It may be the same as ${rivals[0].name}, which is omitted or better guarded.`,
    ];
    const danger = dangers.find(Boolean) || null;
    if (danger && !row?.held) changes.withheld.push({ tool: name, reason: danger });
    const held = row?.held ?? danger;
    return {
      id: row?.id ?? Tools.newId(),
      key: tool.key,
      name,
      definitionHash: tool.hash,
      requiresApproval: requiresApproval || (keepApprovals && [row, ...rivals].some((old) => old?.requiresApproval)),
      state: omitted || held ? 'STATE_OMITTED' : 'STATE_AVAILABLE',
      held,
    };
  });

  const [ids, keys] = [new Set(present.map(({ id }) => id)), new Set(present.map(({ key }) => key))];
  const archived = rows
    .filter(({ id }) => !ids.has(id))
    .map(({ id, key, name, definitionHash, requiresApproval, state, held }): Next => {
      if (state !== 'STATE_ARCHIVED') changes.removed.push(name);
      if (state === 'STATE_AVAILABLE') changes.breaking.push({ tool: name, reason: 'it is gone' });
      // Another tool may have moved to its path. Its definition still says where it was.
      return {
        id,
        key: keys.has(key) ? id : key,
        name,
        definitionHash,
        requiresApproval,
        held,
        state: 'STATE_ARCHIVED',
      };
    });
  const fresh = identified.flatMap(({ tool, row }) => (row?.definitionHash === tool.hash ? [] : tool));
  await writeDefinitions(tx, set.id, fresh);
  await writeTools(tx, set, rows, [...present, ...archived]);
  return changes;
}

/** Applies a set's filters to the tools that it has, so that a change of policy does not wait for the source. */
export async function recurate(tx: Queries, set: ToolSetRow, earlier: ToolSetSpec): Promise<void> {
  const curate = compileCuration(fieldsIn(set.spec.adapter));
  const stored = await mapInSlices(
    await loadTools(tx, set.id),
    ({ key, definitionHash: hash, source }): ImportedTool => ({
      key,
      hash,
      // Read for few tools, as none has changed.
      get definition() {
        return JSON.stringify(source);
      },
      ...syncFactsOf(source, curate),
    }),
  );
  await reconcile(tx, set, stored, earlier);
}
