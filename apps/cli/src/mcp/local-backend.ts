import { randomUUID } from 'node:crypto';
import { type Backend, Catalog, MODES, type ModeName, ledgerInMemory, ticketsInMemory } from '@cadenya/gateway';
import { aliasOf, isCredentialHeader, isTemplated, prepare, send } from '@cadenya/tools';
import type { Sandbox } from '@cadenya/tools/code';
import type { LocalAccess } from '../local/connect';
import { isWebUrl } from '../local/options';
import { CliError } from '../terminal';
import { type Api, type LocalTool, accessFor, checkServers, serverOf, toolsOf } from './local-tools';
import type { CallingOptions } from './options';

export const NO_CODE_MODE = 'An exported package has no code mode. Use search mode, or `cadenya mcp serve`.';

function credentialsOf({ connection: { headers, security = {} } }: LocalAccess): string[] {
  const secret = Object.entries(headers).filter(([name, value]) => isCredentialHeader(name) || isTemplated(value));
  return [...Object.keys(security), ...secret.map(([name]) => name)];
}

/** Documents' tools, called from this process for whoever started it. */
export class LocalTools {
  backend: Backend<LocalTool>;
  readonly mode: ModeName;
  private readonly accesses: Map<string, LocalAccess>;
  private readonly watchers = new Set<() => void>();
  private readonly ledger = ledgerInMemory();
  private readonly tickets = ticketsInMemory();

  constructor(
    apis: Api[],
    private readonly options: CallingOptions,
    env: NodeJS.ProcessEnv,
    private readonly sandbox?: Sandbox,
  ) {
    this.mode = options.mode ?? 'direct';
    if (!Object.hasOwn(MODES, this.mode)) throw new CliError('The mode must be direct, search or code.', 2);
    if (this.mode === 'code' && !sandbox) throw new CliError(NO_CODE_MODE, 2);
    this.accesses = new Map(apis.map((api) => [api.spec, accessFor(api, options, env)]));
    this.backend = this.backendOf(apis);
  }

  /** Serves these in place of the tools before, and tells clients if they differ. A `CliError` changes nothing. */
  replace(apis: Api[]): boolean {
    const before = this.backend.catalog;
    this.backend = this.backendOf(apis, before.tools);
    const changed = this.backend.catalog.hash !== before.hash;
    if (changed) for (const watcher of this.watchers) watcher();
    return changed;
  }

  async close(): Promise<void> {
    await Promise.all([...this.accesses.values()].map((access) => access.close()));
    await this.sandbox?.close();
  }

  /** A credential is for one API: it must neither be shared among several nor follow a document to a new server. */
  private checkCredentials(tools: LocalTool[], before: readonly LocalTool[] = tools): void {
    const holders = new Map<string, Set<string>>();
    for (const [spec, access] of this.accesses) {
      const serversOf = (some: readonly LocalTool[]) =>
        new Set(some.flatMap((tool) => (tool.spec === spec && serverOf(tool, this.options)) || []));
      const servers = serversOf(tools);
      const beyond = (known: Set<string>) => [...servers].find((server) => !known.has(server));
      for (const name of servers.size > 0 ? credentialsOf(access) : []) {
        if (!holders.has(name)) holders.set(name, servers);
        if (beyond(holders.get(name)!)) {
          throw new CliError(
            `These documents' APIs are on different hosts, and each would get ${name}. Serve them apart.`,
          );
        }
        const moved = isWebUrl(spec) && beyond(serversOf(before));
        if (moved) throw new CliError(`The document now sends calls to ${moved}. Restart to send ${name} there.`);
      }
    }
  }

  private backendOf(apis: Api[], before?: readonly LocalTool[]): Backend<LocalTool> {
    const { options, accesses, watchers, ledger, tickets } = this;
    const tools = toolsOf(apis, options);
    checkServers(tools, options);
    this.checkCredentials(tools, before);
    for (const { spec, definition } of tools) accesses.get(spec)!.admit([definition]);
    const timeoutMs = options.timeout && options.timeout * 1000;
    return {
      name: apis.map(({ title }) => title).join(', '),
      version: apis[0]!.version,
      catalog: new Catalog(tools),
      identity: 'local',
      sandbox: this.sandbox,
      newCallId: randomUUID,
      ledger,
      tickets,
      // The documents may have been replaced while a person was asked.
      prepare: async (listed, text) => {
        const now = this.backend.catalog.byName.get(listed.name);
        const { definition, spec } = now ?? listed;
        const prepared = prepare(definition, accesses.get(spec)!.connection, text);
        const asks = definition.confirm ?? (options.confirmWrites === true && prepared.effect === 'write');
        return {
          tool: now ?? listed,
          prepared,
          alias: () => aliasOf(listed.name, text, {}),
          offered: now !== undefined,
          approval: asks ? 'stated' : 'none',
          mayApprove: true,
        };
      },
      send({ spec }, prepared, sending) {
        const { http, credentials } = accesses.get(spec)!;
        return send(prepared, { ...sending, http, credentials, timeoutMs });
      },
      watch(changed) {
        watchers.add(changed);
        return () => watchers.delete(changed);
      },
    };
  }
}
