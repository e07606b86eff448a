import { hash } from 'node:crypto';
import {
  type BodyOf,
  type QueryOf,
  type Tool,
  ToolSpec,
  type UpdateBody,
  type routes,
  specified,
} from '@cadenya/contract';
import { objectAt } from '@cadenya/contract/json';
import { type Queries, type ToolEdits, assignments, toolSets, tools } from '@cadenya/store';
import {
  type ToolDefinition,
  compileCuration,
  encodeDefinition,
  lostGuard,
  lostRule,
  namesOf,
  overlaid,
  scriptOf,
  sortedKeys,
  viewTool,
} from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq, inArray, ne, sql } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { connectionOf, fieldsIn, hasSource, isJustInTime, isSynced } from './adapter';
import { type ToolRow, type ToolSetRow, ToolSets, Tools, briefRowsOf, refuseIfManaged } from './collections';
import { curatedAttributes, edited } from './definitions';
import { type Literals, maskToolLiterals, withoutTool } from './literal-headers';
import { NameOwners } from './names';
import { sameJson } from './same-json';
import { ScriptChecks, savedScriptOf } from './script-checks';
import { SetCredentials } from './set-credentials';
import { loadTools, withSources, writeDefinitions } from './stored-definitions';
import { editsOf, specOf, writtenTool } from './tool-edits';
import { writeVersion } from './write-version';

type Routes = typeof routes.toolSets.tools;
type Defined = Pick<ToolRow, 'definitionHash' | 'edits'>;

const signatureOf = ({ name, description, parameters }: ToolDefinition) =>
  hash('sha256', JSON.stringify([name, description, parameters], sortedKeys));

async function toolsOf(db: Queries, set: ToolSetRow, rows: Defined[]): Promise<ToolDefinition[]> {
  return (await withSources(db, set.id, rows)).map(({ source, edits }) => edited(source, edits));
}

/** A tool as it is stored, and its spec and columns after an update. */
async function patched(db: Queries, set: ToolSetRow, id: string, body: UpdateBody) {
  const row = await Tools.get(db, set.id, id);
  const { source } = (await withSources(db, set.id, [row]))[0]!;
  const tool = edited(source, row.edits);
  const before = specOf(row, tool);
  const { spec, ...columns } = updated({ ...row, spec: before }, ToolSpec, body);
  const place = { workspaceId: set.workspaceId, toolId: row.id, before: scriptOf(tool) };
  return { row, source, tool, before, spec, columns, place };
}

/** Only new names are judged, so a tool that was stored with a shared name can still be changed. */
async function refuseTakenName(
  tx: Queries,
  set: ToolSetRow,
  id: string,
  next: ToolDefinition,
  before?: ToolDefinition,
) {
  const own = before ? namesOf(before) : [];
  const added = namesOf(next).filter((name) => !own.includes(name));
  if (added.length === 0) return;
  const others = (await loadTools(tx, set.id)).filter((other) => other.id !== id);
  const owners = new NameOwners(others.map(({ source, edits }) => edited(source, edits)));
  const taken = added.find((name) => owners.has(name));
  if (taken) throw invalid('metadata.name', `models or rules already know another tool of this set as ${taken}`);
}

async function refuseSharedName(tx: Queries, set: ToolSetRow, { id }: ToolRow): Promise<void> {
  if (!isSynced(set.spec.adapter)) return;
  const stored = await loadTools(tx, set.id);
  const all = stored.map(({ source, edits }) => edited(source, edits));
  const shared = new NameOwners(all).sharedBy(all[stored.findIndex((one) => one.id === id)]!);
  if (shared) throw wrongState(`Two tools are named ${shared}. Give the one that was renamed another name first.`);
}

async function refuseIfAssigned(tx: Queries, { id }: ToolRow): Promise<void> {
  if ((await tx.$count(assignments, eq(assignments.toolId, id))) > 0)
    throw wrongState('This tool is assigned to an agent. Remove the assignment first.');
}

function refuseIfSynced({ spec }: ToolSetRow): void {
  if (hasSource(spec.adapter))
    throw wrongState("This set's tools come from its source, so none can be added or deleted. Omit a tool to hide it.");
}

@Injectable()
export class ToolsService {
  constructor(
    private readonly database: Database,
    private readonly credentials: SetCredentials,
    private readonly scripts: ScriptChecks,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, toolSetId: string, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const set = await ToolSets.get(db, workspaceId, toolSetId);
    const { names, requiresApproval, overlays } = query;
    const states = (query.states ?? []).flatMap((state) => specified(state) ?? []);
    const page = await Tools.page(
      db,
      set.id,
      { sortOrder: 'asc', ...query },
      names && inArray(tools.name, names),
      states.length > 0 ? inArray(tools.state, states) : ne(tools.state, 'STATE_ARCHIVED'),
      requiresApproval === undefined ? undefined : eq(tools.requiresApproval, requiresApproval),
      overlays && sql`${tools.id} = any(string_to_array(${(await this.selectedBy(set, overlays)).join(' ')}, ' '))`,
    );
    return mapPage(page, (rows) => this.present(set, rows, query.includeInfo));
  }

  async retrieve({ workspaceId }: WorkspaceCaller, toolSetId: string, id: string): Promise<Tool> {
    const set = await ToolSets.get(this.database.db, workspaceId, toolSetId);
    return (await this.present(set, [await Tools.get(this.database.db, set.id, id)], true))[0]!;
  }

  async create(caller: WorkspaceCaller, toolSetId: string, { metadata, spec }: BodyOf<Routes['create']>) {
    const id = Tools.newId();
    const place = { workspaceId: caller.workspaceId, toolId: id };
    await this.scripts.check(place, spec);
    return this.answering(caller, toolSetId, async (tx, set) => {
      refuseIfSynced(set);
      const script = await savedScriptOf(tx, place, spec);
      const columns = await this.write(tx, set, writtenTool(set, id, metadata.name, spec, script), spec);
      return Tools.insert(tx, caller, metadata, {
        ...columns,
        id,
        key: id,
        toolSetId: set.id,
        state: 'STATE_AVAILABLE',
      });
    });
  }

  async update(caller: WorkspaceCaller, toolSetId: string, id: string, body: UpdateBody): Promise<Tool> {
    const { db } = this.database;
    // An edit that lands in between can only pair checked code with another list, and a run refuses what is not listed.
    const draft = await patched(db, await ToolSets.get(db, caller.workspaceId, toolSetId), id, body);
    await this.scripts.check(draft.place, draft.spec);
    return this.answering(caller, toolSetId, async (tx, set) => {
      const { adapter, overlays } = set.spec;
      const { row, source, tool, before, spec, columns, place } = await patched(tx, set, id, body);
      if (!hasSource(adapter)) {
        // A new name makes a new name for models, unless that is given too.
        if (columns.name !== row.name && spec.llmToolName === tool.name) delete spec.llmToolName;
        // A script whose tools have gone can still be described anew, or made to ask.
        const isKept = !objectAt(body.spec).config && sameJson(spec.config, before.config);
        const script = isKept ? place.before : await savedScriptOf(tx, place, spec);
        return Tools.update(tx, row, {
          ...columns,
          ...(await this.write(tx, set, writtenTool(set, row.id, columns.name, spec, script), spec, tool)),
        });
      }

      if (isJustInTime(adapter)) throw wrongState('A tool that is listed just in time cannot be edited.');
      const edits = editsOf(source, before, columns.name, spec);
      const next = edited(source, edits);
      await refuseTakenName(tx, set, row.id, next, tool);
      const lost = lostGuard(tool, next, overlays, []);
      if (lost) throw wrongState(`With this change the tool would lose ${lost}. Widen that overlay's selector first.`);
      const curate = compileCuration(fieldsIn(adapter));
      const judge = (change?: ToolEdits) => curate(curatedAttributes(source, { ...row.edits, ...change }));
      const rule = lostRule(judge(), judge({ name: edits?.name }));
      if (rule) throw wrongState(`With this name the tool would lose ${rule}. Change the filter that names it first.`);
      const curated = curate(curatedAttributes(source, edits));
      // A tool that was restored against the filters stays so, unless the edit changes what they say.
      const rejudged = curated.omitted !== judge().omitted && row.state !== 'STATE_ARCHIVED';
      const state = rejudged ? (curated.omitted || row.held ? 'STATE_OMITTED' : 'STATE_AVAILABLE') : row.state;
      return Tools.update(tx, row, {
        ...columns,
        edits,
        state,
        requiresApproval: row.requiresApproval || curated.requiresApproval,
      });
    });
  }

  async delete(caller: WorkspaceCaller, toolSetId: string, id: string): Promise<void> {
    await this.change(caller, toolSetId, async (tx, set) => {
      refuseIfSynced(set);
      const row = await Tools.get(tx, set.id, id);
      await refuseIfAssigned(tx, row);
      await this.seal(tx, set, withoutTool(this.credentials.literalsOf(set), row.id));
      await Tools.remove(tx, row);
    });
  }

  setOmitted(caller: WorkspaceCaller, toolSetId: string, id: string, omitted: boolean): Promise<Tool> {
    return this.answering(caller, toolSetId, async (tx, set) => {
      const row = await Tools.get(tx, set.id, id);
      if (row.state === 'STATE_ARCHIVED') throw wrongState("This tool has left its set's source.");
      if (!omitted) {
        if (row.held) await refuseSharedName(tx, set, row);
        return Tools.update(tx, row, { state: 'STATE_AVAILABLE', held: null });
      }
      await refuseIfAssigned(tx, row);
      return Tools.update(tx, row, { state: 'STATE_OMITTED', held: 'It was omitted on request.' });
    });
  }

  async present(set: ToolSetRow, rows: ToolRow[], withInfo = false): Promise<Tool[]> {
    const { db } = this.database;
    const makerOf = withInfo ? await makersOf(db, rows) : undefined;
    const connection = connectionOf(set.spec);
    const curate = withInfo ? compileCuration(fieldsIn(set.spec.adapter)) : undefined;
    return (await withSources(db, set.id, rows)).map(({ source, edits }, index) => {
      const [row, tool] = [rows[index]!, edited(source, edits)];
      const info = makerOf && {
        toolSet: metaOf(set),
        createdBy: makerOf(row),
        signature: signatureOf(tool),
        overlays: overlaid(tool, connection.overlays).keys,
        effectiveParameters: viewTool(tool, connection).parameters,
        omittedBecause: row.held ?? undefined,
        filteredOut: curate?.(curatedAttributes(source, edits)).omitted,
      };
      return { metadata: metaOf(row), spec: specOf(row, tool), info, state: row.state };
    });
  }

  private async selectedBy(set: ToolSetRow, keys: string[]): Promise<string[]> {
    const rows = await briefRowsOf(this.database.db, set.id);
    const all = await toolsOf(this.database.db, set, rows);
    return rows
      .filter((_, index) => overlaid(all[index]!, set.spec.overlays).keys.some((key) => keys.includes(key)))
      .map(({ id }) => id);
  }

  private async write(
    tx: Queries,
    set: ToolSetRow,
    tool: ToolDefinition,
    { requiresApproval }: ToolSpec,
    before?: ToolDefinition,
  ) {
    await refuseTakenName(tx, set, tool.key, tool, before);
    const { masked, literals } = maskToolLiterals(tool, this.credentials.literalsOf(set));
    await this.seal(tx, set, literals);
    const encoded = encodeDefinition(masked);
    await writeDefinitions(tx, set.id, [encoded]);
    return { definitionHash: encoded.hash, requiresApproval };
  }

  private async seal(tx: Queries, { id }: ToolSetRow, literals: Literals): Promise<void> {
    await tx
      .update(toolSets)
      .set({ sealedHeaders: this.credentials.sealed(literals, id) })
      .where(eq(toolSets.id, id));
  }

  /** Every change to a tool makes a new version of its set. */
  private change<T>(caller: WorkspaceCaller, toolSetId: string, change: (tx: Queries, set: ToolSetRow) => Promise<T>) {
    return this.database.configure(caller, async (tx) => {
      const set = await ToolSets.get(tx, caller.workspaceId, toolSetId);
      refuseIfManaged(set);
      const result = await change(tx, set);
      return { set: await writeVersion(tx, set), result };
    });
  }

  private async answering(
    caller: WorkspaceCaller,
    toolSetId: string,
    change: (tx: Queries, set: ToolSetRow) => Promise<ToolRow>,
  ): Promise<Tool> {
    const { set, result } = await this.change(caller, toolSetId, change);
    return (await this.present(set, [result], true))[0]!;
  }
}
