import { hash } from 'node:crypto';
import { cleanText } from '@cadenya/contract/json';
import { CALL_TOOL } from '@cadenya/models';
import { type ObjectiveSetup, toolSetPins, toolSets as storedSets } from '@cadenya/store';
import { CallError, type Pins, effectOf, llmNameOf, scriptOf, viewTool, withHash } from '@cadenya/tools';
import { withResponseFilter } from '@cadenya/tools/results';
import { type Steps, inSlices } from '@cadenya/tools/steps';
import { Injectable } from '@nestjs/common';
import { inArray, sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import type { StoredSnapshot } from '../../catalog/snapshots/snapshots';
import { type ClientToolDefinition, ClientTools } from '../../catalog/tool-calls/client-tools';
import { JustInTime } from '../../catalog/tool-calls/just-in-time';
import type { CallContext } from '../../catalog/tool-calls/tool-caller';
import { fieldsIn } from '../../catalog/tool-sets/adapter';
import { type VersionedTool, Versions } from '../../catalog/tool-sets/versions';
import { Cache } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { BuiltIns } from '../built-ins/built-ins';
import type { Toolbox } from '../context/turn-context';

/** Reserved in every mode, so that a tool keeps its name when the mode changes. */
const DISCOVERY_TOOLS = ['tool_search', 'read_result', 'search_api', 'run_script', CALL_TOOL.name];

const isTaken = ({ byName, reserved }: Pick<Toolbox, 'byName' | 'reserved'>, name: string) =>
  byName.has(name) || reserved.has(name);

const assignedOf = (tools: VersionedTool[], { toolIds }: { toolIds?: string[] }) =>
  tools.filter(({ id }) => toolIds?.includes(id) !== false);

const CACHE_SIZE = 500;

const keyOf = (snapshotId: string, pins: Pins) => JSON.stringify([snapshotId, Object.keys(pins).toSorted()]);

export const ASKS = '[Needs approval]';

/** A model relies on the mark, so a source's own text must not pass for it. */
const unmarked = (description: string) => description.replaceAll(ASKS, '(Needs approval)');

/** The marks come first, where no vendor's limit and no listing cuts them off. */
const descriptionOf = ({ definition, requiresApproval }: VersionedTool, setName?: string) =>
  [setName && `[From ${JSON.stringify(setName)}]`, requiresApproval && ASKS, unmarked(definition.description)]
    .filter(Boolean)
    .join(' ');

/** A toolbox with more tools. A client tool takes over its name; any other that clashes gets a hash. */
function* extending(
  box: Toolbox,
  tools: VersionedTool[],
  pinNames: string[],
  used = new Set<string>(),
): Steps<Toolbox> {
  const byName = new Map(box.byName);
  const offers = new Map(box.offers.map((offer) => [offer.name, offer]));
  for (const tool of tools) {
    const { definition, connection, requiresApproval } = tool;
    const name =
      isTaken({ ...box, byName }, definition.name) && !tool.isClientTool
        ? withHash(definition.name, tool.id)
        : definition.name;
    const { parameters, hiddenPins } = viewTool(definition, connection, pinNames);
    for (const pin of hiddenPins) used.add(pin);
    const harmless = !requiresApproval && effectOf(definition) === 'read';
    const namesake = tool.isClientTool ? undefined : byName.get(definition.name);
    const [own, other] = [tool, namesake].map((one) => one && box.setNames.get(one.toolSetId));
    const isAmbiguous = own !== undefined && other !== undefined && own !== other;
    if (isAmbiguous)
      offers.set(definition.name, { ...offers.get(definition.name)!, description: descriptionOf(namesake!, other) });
    byName.set(name, tool);
    offers.set(name, {
      name,
      description: descriptionOf(tool, isAmbiguous ? own : undefined),
      parameters: withResponseFilter(definition, parameters),
      harmless,
    });
    yield;
  }
  return { ...box, byName, offers: [...offers.values()] };
}

/** The same, for tools that are an objective's own and not its agent's. */
async function withOwn(box: Toolbox, tools: VersionedTool[], pinNames: string[]): Promise<Toolbox> {
  const [larger, added] = [await inSlices(extending(box, tools, pinNames)), new Set(tools)];
  const names = [...larger.byName].flatMap(([name, tool]) => (added.has(tool) ? name : []));
  return { ...larger, ownTools: new Set([...(box.ownTools ?? []), ...names]) };
}

/** A toolbox depends on the names of an objective's pins but not their values, so most objectives share one. */
@Injectable()
export class Toolboxes {
  private readonly boxes = new Cache<{ box: Toolbox; unlisted: StoredSnapshot['toolSets'] }>(CACHE_SIZE);
  private readonly withClientTools = new Cache<Toolbox>(CACHE_SIZE / 5);
  private readonly ready = new LRUCache<string, true>({ max: CACHE_SIZE });

  constructor(
    private readonly builtIns: BuiltIns,
    private readonly database: Database,
    private readonly versions: Versions,
    private readonly justInTime: JustInTime,
    private readonly clientTools: ClientTools,
  ) {}

  /** Whether these tools are known to load with no failure and no warning. */
  isReady(snapshotId: string, { pinnedParameters }: ObjectiveSetup): boolean {
    return this.ready.has(keyOf(snapshotId, pinnedParameters));
  }

  /** Sets that list just in time are left out unless there is a `context` to list them for. */
  async load(
    snapshot: StoredSnapshot,
    pins: Pins,
    context?: CallContext,
    clientTools: readonly ClientToolDefinition[] = [],
  ): Promise<Toolbox> {
    const pinNames = Object.keys(pins).toSorted();
    const key = keyOf(snapshot.id, pins);
    const shared = await this.boxes.get(key, () => this.build(snapshot, pinNames));
    let { box } = shared;
    if (shared.unlisted.length === 0) this.ready.set(key, true);
    // A replay asks no server for its list. Its scenario has the tools that were listed then.
    const mayList = context && (!context.replay || context.replay.liveReads);
    if (mayList && shared.unlisted.length > 0) box = await this.withListed(box, shared.unlisted, context, pinNames);
    const kept = clientTools.filter(({ name, yields }) =>
      context?.replay?.listedTools?.includes(name)
        ? shared.unlisted.length > 0 && !isTaken(box, name)
        : !yields || !isTaken(box, llmNameOf(name)),
    );
    if (kept.length === 0) return box;
    const make = async () => withOwn(box, await this.clientTools.of(snapshot.agent.metadata, kept), pinNames);
    if (box !== shared.box) return make();
    // Discovery keeps its work by the toolbox, which for a large one is most of a turn's cost.
    return this.withClientTools.get(key + hash('sha256', JSON.stringify(kept)), make);
  }

  private async build(snapshot: StoredSnapshot, pinNames: string[]) {
    const builtIns = this.builtIns.of(snapshot);
    const reserved = new Set([...DISCOVERY_TOOLS, ...builtIns.keys()]);
    const setNames = await this.namesOf(snapshot);
    let box: Toolbox = { byName: new Map(), offers: [], setNames, reserved, builtInCount: builtIns.size, notices: [] };
    const unlisted = [];
    for (const set of snapshot.toolSets) {
      const { tools, justInTime } = await this.versions.get(set.versionId);
      if (justInTime) unlisted.push(set);
      const used = new Set<string>();
      box = await inSlices(extending(box, assignedOf([...tools.values()], set), pinNames, used));
      await this.notePins(set.toolSetId, used);
    }
    if (snapshot.scriptSets && pinNames.length > 0) await this.notePinsOfScripts(box, snapshot.scriptSets, pinNames);
    return { box: { ...box, mayChange: unlisted.length > 0 || undefined }, unlisted };
  }

  private async namesOf({ toolSets }: StoredSnapshot): Promise<Toolbox['setNames']> {
    if (toolSets.length < 2) return new Map();
    const { id, name } = storedSets;
    const ids = toolSets.map(({ toolSetId }) => toolSetId);
    const rows = await this.database.db.select({ id, name }).from(storedSets).where(inArray(id, ids));
    return new Map(rows.map((row) => [row.id, row.name]));
  }

  private async withListed(
    start: Toolbox,
    sets: StoredSnapshot['toolSets'],
    context: CallContext,
    pinNames: string[],
  ): Promise<Toolbox> {
    const listings = await Promise.allSettled(
      sets.map((set) => this.justInTime.list(context, set.toolSetId, set.versionId)),
    );
    const isOutdated = () => sets.some(({ toolSetId }) => this.justInTime.isOutdated(context, toolSetId));
    let box: Toolbox = { ...start, isOutdated };
    for (const [index, listing] of listings.entries()) {
      const set = sets[index]!;
      if (listing.status === 'fulfilled') {
        box = await withOwn(box, assignedOf(listing.value, set), pinNames);
        continue;
      }
      if (!(listing.reason instanceof CallError)) throw listing.reason;
      const { row } = await this.versions.current(context.view, set.toolSetId);
      const message = `The tool set "${row?.name}" could not be loaded. ${listing.reason.message}`;
      box =
        row && fieldsIn(row.spec.adapter).justInTime?.failObjectiveOnToolListError
          ? { ...box, failure: box.failure ?? message }
          : { ...box, notices: [...box.notices, { code: 'tool_set_load_failed', message }] };
    }
    return box;
  }

  /** The tools that scripts call are under the same pins, though they are in no toolbox. */
  private async notePinsOfScripts({ byName }: Toolbox, versionIds: Record<string, string>, pinNames: string[]) {
    const called = [...byName.values()].flatMap(({ definition }) => scriptOf(definition)?.tools ?? []);
    for (const [toolSetId, versionId] of Object.entries(versionIds)) {
      const { tools, connection } = await this.versions.get(versionId);
      const own = called.flatMap(({ toolId }) => tools.get(toolId)?.definition ?? []);
      await this.notePins(
        toolSetId,
        new Set(own.flatMap((tool) => [...viewTool(tool, connection, pinNames).hiddenPins])),
      );
    }
  }

  /** Lets a later sync tell that it would drop one of these pins. A set that has just been deleted needs no note. */
  private async notePins(toolSetId: string, names: Set<string>): Promise<void> {
    for (const name of names) {
      await this.database.db.execute(sql`
        insert into ${toolSetPins} (tool_set_id, name)
        select id, ${cleanText(name)} from ${storedSets} where id = ${toolSetId} for key share on conflict do nothing`);
    }
  }
}
