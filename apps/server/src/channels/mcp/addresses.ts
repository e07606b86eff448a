import { Catalog, type ServedTool } from '@cadenya/gateway';
import { CallError, viewTool, waitsForAnswer } from '@cadenya/tools';
import { type Steps, inSlices } from '@cadenya/tools/steps';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { takesRest } from '../../catalog/agents/traffic';
import { Agents, Variations } from '../../catalog/references/agents';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { JustInTime } from '../../catalog/tool-calls/just-in-time';
import type { CallContext } from '../../catalog/tool-calls/tool-caller';
import { ToolSets } from '../../catalog/tool-sets/collections';
import { type VersionedTool, Versions } from '../../catalog/tool-sets/versions';
import { Toolboxes } from '../../engine/toolbox/toolboxes';
import { Cache, type ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';

export type AddressKind = 'tool_sets' | 'agents';

/** A tool set or an agent, as something that is served over MCP. */
export interface Address {
  kind: AddressKind;
  id: string;
  name: string;
  description?: string;
}

export interface HostedTool extends ServedTool {
  stored: VersionedTool;
}

const PERSONAL_LISTING_MS = 60_000;

export const pathOf = (workspace: string, kind: AddressKind, id: string) =>
  `/v1/workspaces/${workspace}/${kind}/${id}/mcp`;

/** An id or an external id as a segment of a URL. */
export const inPath = (reference: string) => encodeURIComponent(reference).replaceAll('%3A', ':');

/** A bare tool with no set result is answered by the application that runs an objective, and here there is none. */
const isCallable = ({ definition }: VersionedTool) => !waitsForAnswer(definition);

function* catalogOf(named: Iterable<readonly [string, VersionedTool]>, pinNames: string[]): Steps<Catalog<HostedTool>> {
  const served: HostedTool[] = [];
  for (const [name, stored] of named) {
    const { definition, connection } = stored;
    if (!isCallable(stored)) continue;
    served.push({ name, definition, stored, parameters: viewTool(definition, connection, pinNames).parameters });
    yield;
  }
  return new Catalog(served);
}

/** Finds what an address stands for, and its tools. While nothing changes, neither takes a query. */
@Injectable()
export class Addresses {
  private readonly found = new Cache<Address>(5000);
  private readonly variations = new Cache<string>(5000);
  private readonly shared = new Cache<Catalog<HostedTool>>(200);
  /** Of sets that list their tools for each caller. */
  private readonly personal = new LRUCache<string, Catalog<HostedTool>>({ max: 500, ttl: PERSONAL_LISTING_MS });

  constructor(
    private readonly database: Database,
    private readonly versions: Versions,
    private readonly justInTime: JustInTime,
    private readonly snapshots: Snapshots,
    private readonly toolboxes: Toolboxes,
  ) {}

  find(view: ConfigView, kind: AddressKind, reference: string): Promise<Address> {
    return this.found.at(view, `${kind} ${reference}`, async () => {
      const { id, name, spec } = await (kind === 'agents' ? Agents : ToolSets).get(
        this.database.db,
        view.workspaceId,
        reference,
      );
      return { kind, id, name, description: spec.description };
    });
  }

  /** Throws a `CallError` if a remote server's tools cannot be listed. */
  async toolsOf(
    address: Address,
    context: CallContext,
    identity: string,
    variation?: string,
  ): Promise<Catalog<HostedTool>> {
    const { key, versionIds, list } = await (address.kind === 'agents'
      ? this.ofAgent(address, context, variation)
      : this.ofToolSet(address, context));
    const pinNames = Object.keys(context.pins).toSorted();
    const load = async () => inSlices(catalogOf(await list(), pinNames));
    const versions = await Promise.all(versionIds.map((id) => this.versions.get(id)));
    if (!versions.some(({ justInTime }) => justInTime)) return this.shared.get(JSON.stringify([key, pinNames]), load);

    const own = JSON.stringify([key, context.view.revision, identity, context.pins]);
    const catalog = this.personal.get(own) ?? (await load());
    if (!this.personal.has(own)) this.personal.set(own, catalog);
    return catalog;
  }

  /** The sets of which an agent has every tool. */
  async wholeSetsOf(view: ConfigView, agentId: string, variation?: string): Promise<string[]> {
    const { toolSets } = await this.snapshotOf(view, agentId, variation);
    return toolSets.flatMap(({ toolSetId, toolIds }) => (toolIds ? [] : toolSetId));
  }

  private async ofToolSet({ id }: Address, context: CallContext) {
    const { row, tools } = await this.versions.current(context.view, id);
    if (!row?.versionId) throw wrongState('This tool set is archived. Unarchive it to serve it.');
    const { versionId } = row;
    const list = async () => {
      const { justInTime } = await this.versions.get(versionId);
      const listed = justInTime ? await this.justInTime.list(context, id) : [...tools.values()];
      return listed.map((tool) => [tool.definition.name, tool] as const);
    };
    return { key: versionId, versionIds: [versionId], list };
  }

  private async ofAgent({ id }: Address, context: CallContext, variation?: string) {
    const snapshot = await this.snapshotOf(context.view, id, variation);
    const list = async () => {
      const { byName, failure } = await this.toolboxes.load(snapshot, context.pins, context);
      if (failure) throw new CallError('SOURCE_UNAVAILABLE', failure);
      return byName;
    };
    return { key: snapshot.id, versionIds: snapshot.toolSets.map(({ versionId }) => versionId), list };
  }

  /**
   * Objectives draw a variation each, but a client needs the same tools at each request. So it gets the oldest of
   * those that are live and not on trial with a share.
   */
  private async snapshotOf(view: ConfigView, agentId: string, variation?: string) {
    const oldest = () =>
      this.variations.at(
        view,
        agentId,
        async () => (await Variations.all(this.database.db, agentId)).find(takesRest)?.id ?? '',
      );
    return this.snapshots.choose(view, agentId, variation || (await oldest()));
  }
}
