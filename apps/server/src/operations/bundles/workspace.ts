import { type BundleKind, type BundleResource, type Meta, MetaInput, OWNER_LABEL, fieldsOf } from '@cadenya/contract';
import { type JsonObject, listAt, objectAt, parseJson, stringifyJson } from '@cadenya/contract/json';
import { tools } from '@cadenya/store';
import { llmNameOf } from '@cadenya/tools';
import { and, eq } from 'drizzle-orm';
import { Models, ProviderKeys } from '../../catalog/models/collections';
import { type SecretsService, ofToolSet } from '../../catalog/secrets/secrets.service';
import { hasSource } from '../../catalog/tool-sets/adapter';
import { type BriefRow, ToolSets, briefRowsOf } from '../../catalog/tool-sets/collections';
import { ofTools, withoutTool } from '../../catalog/tool-sets/literal-headers';
import type { SetCredentials } from '../../catalog/tool-sets/set-credentials';
import type { Database } from '../../platform/database/database';
import { parseInput } from '../../platform/http/parse-input';
import { Directory, type Existing, idsOf } from './directory';
import { digestOf, documentIn } from './documents';
import { KINDS, type Named, routeOf } from './kinds';
import { type Reference, referenceTo, referencesIn } from './references';
import { ROLL_OUT_LABEL } from './roll-out';
import { type Asker, type RouteCalls, callOf } from './route-calls';

export interface Services {
  database: Database;
  routes: RouteCalls;
  secrets: SecretsService;
  credentials: SetCredentials;
}

/** A resource as its routes give it. */
export interface Answer {
  metadata: Meta;
  spec: JsonObject;
  info?: JsonObject;
  content?: string;
}

/** What of a tool set or a tool its spec does not show. */
export interface Hidden {
  /** On offer. A written tool is its own, and not its set's. */
  tools: BriefRow[];
  /** In clear, by a name to show. */
  secrets: Map<string, string>;
}

export const specFieldsOf = ({ kind }: Named, verb: 'create' | 'update') =>
  Object.keys(fieldsOf(fieldsOf(routeOf(kind, verb).body!)!.spec!)!);

/** A copy whose numbers are as exact as the routes of its kind keep them. */
export const copyFor = <T>(kind: BundleKind, value: T) =>
  (routeOf(kind, 'create').exactNumbers ? parseJson : JSON.parse)(stringifyJson(value)) as T;

/** Without what goes without saying, and without the labels that bundles keep for themselves. */
export function tidy({ kind, names, metadata, spec: whole }: BundleResource): BundleResource {
  const { [OWNER_LABEL]: _, [ROLL_OUT_LABEL]: __, ...labels } = metadata.labels ?? {};
  const defaults: JsonObject = { description: '', llmToolName: llmNameOf(metadata.name), ...KINDS[kind].defaults };
  const saysNothing = (name: string, value: unknown) =>
    value === undefined || value === defaults[name] || (Array.isArray(value) && value.length === 0);
  const spec = Object.fromEntries(Object.entries(whole).filter(([name, value]) => !saysNothing(name, value)));
  const layers = listAt(spec.memoryLayerAssignments).map(objectAt);
  if (layers.length > 0 && layers.every(({ position }, at) => position === at))
    spec.memoryLayerAssignments = layers.map(({ memoryLayerId }) => ({ memoryLayerId }));
  return { kind, names, metadata: { name: metadata.name, ...(Object.keys(labels).length > 0 && { labels }) }, spec };
}

/** A workspace as one request sees it, in a bundle's terms. */
export class Workspace {
  readonly directory: Directory;
  private readonly modelNames = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly services: Services,
    readonly asker: Asker,
  ) {
    this.directory = new Directory(services.database, this.caller.workspaceId);
  }

  get caller() {
    return this.asker.caller;
  }

  get db() {
    return this.services.database.db;
  }

  call({ kind }: Named, verb: string, ids: string[], body?: object): Promise<Answer> {
    return this.services.routes.call(this.asker, routeOf(kind, verb), ids, body);
  }

  retrieve(one: Existing): Promise<Answer> {
    return this.call(one, 'retrieve', idsOf(one));
  }

  /** Sets its external id and labels with no service, which would refuse one whose model has since been disabled. */
  async claim(one: Existing, metadata: BundleResource['metadata']): Promise<void> {
    const { externalId, labels = {} } = parseInput(
      MetaInput,
      { ...metadata, externalId: one.names.at(-1) },
      'metadata',
    );
    const { caller } = callOf(this.asker, routeOf(one.kind, 'update'), idsOf(one), {
      metadata: { externalId, labels },
    });
    const { table } = KINDS[one.kind];
    await this.services.database.transact(caller, async (tx) => {
      await tx.update(table).set({ externalId, labels }).where(eq(table.id, one.id));
      return { id: one.id, name: metadata.name };
    });
    await this.directory.add({ ...one, labels, isNameless: false });
  }

  /** As a bundle would have it: with names in place of ids, and a digest in place of an upload. */
  async describe({ kind, names }: Named, { metadata, spec: stored, content }: Answer): Promise<BundleResource> {
    const settable = specFieldsOf({ kind, names }, 'create');
    const whole = content === undefined ? stored : { type: 'content', ...stored, content };
    const fields = Object.entries(whole).filter(([name]) => settable.includes(name));
    const spec = copyFor(kind, Object.fromEntries(fields));
    for (const reference of referencesIn(kind, spec))
      reference.holder[reference.key] = (await this.nameOf(reference)) ?? reference.value;
    const document = documentIn(spec);
    if (document) document.uploadId = (await digestOf(this.db, document.uploadId)) ?? document.uploadId;
    return tidy({ kind, names, metadata, spec });
  }

  async isSourced({ kind, id }: Existing): Promise<boolean> {
    return kind === 'toolSets' && hasSource((await ToolSets.get(this.db, this.caller.workspaceId, id)).spec.adapter);
  }

  async hiddenOf({ kind, id, parent }: Existing): Promise<Hidden> {
    if (kind !== 'toolSets' && kind !== 'toolSets.tools') return { tools: [], secrets: new Map() };
    const set = await ToolSets.get(this.db, this.caller.workspaceId, parent?.id ?? id);
    const literals = this.services.credentials.literalsOf(set);
    const others = parent ? withoutTool(literals, id) : ofTools(literals);
    const secrets = new Map<string, string>(
      Object.entries(literals).flatMap(([name, value]) =>
        name in others ? [] : [[`header ${name.replace(/^(TOOL_\w{26}|HEADERS)_/, '')}`, value] as const],
      ),
    );
    const own = parent ? [] : await this.services.secrets.valuesOf(this.caller, ofToolSet(id));
    for (const [name, { value }] of own) secrets.set(`spec.secrets.${name}`, value);
    const onOffer = and(eq(tools.state, 'STATE_AVAILABLE'), parent && eq(tools.id, id));
    return { secrets, tools: parent || hasSource(set.spec.adapter) ? await briefRowsOf(this.db, set.id, onOffer) : [] };
  }

  private async nameOf({ target, value }: Reference): Promise<string | undefined> {
    if (target !== 'models') return this.directory.byId(target, value).then((found) => found && referenceTo(found));
    if (!this.modelNames.has(value)) this.modelNames.set(value, this.nameOfModel(value));
    return this.modelNames.get(value);
  }

  private async nameOfModel(id: string): Promise<string | undefined> {
    const model = await Models.find(this.db, this.caller.workspaceId, id);
    const key = model && (await ProviderKeys.find(this.db, this.caller.workspaceId, model.providerKeyId));
    return key?.externalId && model?.externalId ? `${key.externalId}.${model.externalId}` : undefined;
  }
}
