import {
  type Adapter,
  type BodyOf,
  type QueryOf,
  type ToolSet,
  ToolSetSpec,
  type UpdateBody,
  holdsScope,
  type routes,
  secretKey,
  specified,
} from '@cadenya/contract';
import { type Queries, toolSets, tools } from '@cadenya/store';
import { splitOrigin } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq, isNull } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { withNoLock } from '../../platform/database/ambient';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { pathsOf, updated } from '../../platform/resources/field-mask';
import { checkUnused } from '../references/dependents';
import { SampleShop } from '../sample-shop/sample-shop';
import { type OpenSecrets, SecretsService, ofToolSet } from '../secrets/secrets.service';
import { StdioServers } from '../stdio-servers/stdio-servers';
import { Outbound } from '../trusted-endpoints/outbound';
import { UploadsService } from '../uploads/uploads.service';
import {
  CHALLENGE_TOKEN,
  adapterField,
  baseUrlOf,
  fieldsIn,
  hasSource,
  isJustInTime,
  isSynced,
  withFields,
} from './adapter';
import { checkStoredPolicy } from './check-policy';
import { checkSpec } from './check-spec';
import { type ToolSetRow, ToolSets, refuseIfManaged } from './collections';
import type { Trust } from './health';
import { maskLiterals } from './literal-headers';
import { presentToolSets } from './present';
import { recurate } from './reconcile';
import { refuseMove, refuseMoveOfToolSecrets } from './refuse-move';
import { sameJson } from './same-json';
import { SetCredentials } from './set-credentials';
import { failed, record, started } from './sync-events';
import { type Attempt, Syncs } from './syncs';
import { writeVersion } from './write-version';

type Routes = typeof routes.toolSets;
type Draft = Awaited<ReturnType<ToolSetsService['draft']>>;

/** Covers a secret that is made while its set is being saved. */
const RECHECK_MS = 10_000;

export const NOT_ASKED = 'Its source was not read, since that needs the scope tools:manage.';

/** What decides the tools that a source gives, as against which of them are on offer. */
const uncurated = (adapter: Adapter) =>
  withFields(adapter, { includeTools: undefined, excludeTools: undefined, toolApprovals: undefined });

@Injectable()
export class ToolSetsService {
  constructor(
    private readonly database: Database,
    private readonly syncs: Syncs,
    private readonly secrets: SecretsService,
    private readonly credentials: SetCredentials,
    private readonly uploads: UploadsService,
    private readonly outbound: Outbound,
    private readonly shop: SampleShop,
    private readonly stdio: StdioServers,
  ) {}

  async list(caller: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const inState = eq(toolSets.state, specified(query.state) ?? 'STATE_ACTIVE');
    const page = await ToolSets.page(db, caller.workspaceId, query, inState, isNull(toolSets.clientToolsAgentId));
    const withInfo = query.includeInfo && (await this.trustOf(caller));
    return mapPage(page, (rows) => presentToolSets(db, rows, withInfo));
  }

  async create(caller: WorkspaceCaller, { metadata, spec }: BodyOf<Routes['create']>) {
    const draft = await this.draft(caller, spec);
    const attempt = isSynced(spec.adapter) ? await this.attempt(caller, draft) : {};
    const row = await this.database.configure(caller, async (tx) => {
      const empty = await ToolSets.insert(tx, caller, metadata, { spec: draft.spec, origins: [], skipped: [] });
      return this.store(tx, caller, empty, draft, attempt);
    });
    return this.one(caller, row);
  }

  async retrieve(caller: WorkspaceCaller, id: string) {
    return this.one(caller, await ToolSets.get(this.database.db, caller.workspaceId, id));
  }

  async update(caller: WorkspaceCaller, id: string, body: UpdateBody) {
    const current = await this.changeable(this.database.db, caller, id);
    const { spec, ...columns } = updated(current, ToolSetSpec, body);
    const replacesSecrets = pathsOf(body.updateMask).some((path) => ['*', 'spec', 'spec.secrets'].includes(path));
    const draft = await this.draft(caller, spec, current, replacesSecrets);
    refuseMove(current, draft, body);
    await refuseMoveOfToolSecrets(this.database.db, current, draft);
    // A change of name or of policy must not depend on the source being reachable.
    const sameSource = sameJson(uncurated(current.spec.adapter), uncurated(spec.adapter));
    const attempt = isSynced(spec.adapter) && !sameSource ? await this.attempt(caller, draft, current.id) : {};
    if (attempt.fetched && !baseUrlOf(spec.adapter) && current.lastSync)
      refuseMove(current, draft, body, attempt.fetched.origins);
    const row = await this.syncs.whileUnchanged(caller, current, (tx, now) =>
      this.store(tx, caller, now, draft, attempt, columns),
    );
    return this.one(caller, row);
  }

  async sync(caller: WorkspaceCaller, id: string) {
    const set = await ToolSets.get(this.database.db, caller.workspaceId, id);
    if (set.state === 'STATE_ARCHIVED') throw wrongState('An archived tool set does not sync. Unarchive it first.');
    if (isJustInTime(set.spec.adapter))
      throw wrongState('This tool set lists its tools for each objective, so it does not sync.');
    if (!isSynced(set.spec.adapter)) throw wrongState('Only OpenAPI and MCP tool sets sync.');
    return this.one(caller, await this.syncs.sync(caller, set));
  }

  async setState(caller: WorkspaceCaller, id: string, state: ToolSetRow['state']) {
    const row = await this.database.configure(caller, async (tx) => {
      const set = await this.changeable(tx, caller, id);
      const changed = await ToolSets.update(tx, set, { state, nextSyncAt: this.syncs.nextTime({ ...set, state }) });
      const isBack = set.state === 'STATE_ARCHIVED' && state === 'STATE_ACTIVE';
      return isBack && set.versionId ? writeVersion(tx, changed, { endsGrants: true }) : changed;
    });
    return this.one(caller, row);
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const row = await this.changeable(tx, caller, id);
      await checkUnused(tx, row);
      const { uploadId } = fieldsIn(row.spec.adapter);
      if (uploadId) await this.uploads.discard(tx, uploadId);
      await ToolSets.remove(tx, row);
    });
  }

  private async changeable(db: Queries, { workspaceId }: WorkspaceCaller, id: string): Promise<ToolSetRow> {
    const set = await ToolSets.get(db, workspaceId, id);
    refuseIfManaged(set);
    return set;
  }

  private async trustOf(caller: WorkspaceCaller): Promise<Trust> {
    return { ...(await this.outbound.reachOf(caller)), always: (url) => this.shop.serves(url) };
  }

  /** A checked spec with its credentials taken out, and those credentials as they will be once it is saved. */
  private async draft(caller: WorkspaceCaller, given: ToolSetSpec, current?: ToolSetRow, replacesSecrets = false) {
    checkSpec(given, await this.trustOf(caller), current?.spec.adapter);
    await this.checkStdioServer(caller, given.adapter, current?.spec.adapter);
    const { secrets: listed = [], ...rest } = given;
    const { masked, literals } = maskLiterals(given.adapter, this.credentials.literalsOf(current));
    const stored: OpenSecrets = current ? await this.secrets.valuesOf(caller, ofToolSet(current.id)) : new Map();
    const secrets = new Map(
      [...stored].filter(([key]) => !replacesSecrets || listed.some(({ name }) => secretKey(name) === key)),
    );
    for (const { name, value } of listed) if (value) secrets.set(secretKey(name), { value });
    const ownUploadId = current && fieldsIn(current.spec.adapter).uploadId;
    return {
      spec: { ...rest, adapter: masked },
      unmasked: given.adapter,
      literals,
      secrets,
      listed,
      replacesSecrets,
      ownUploadId,
    };
  }

  /** A name that stays is not judged again, so a set can always be tightened. Each call is judged anyway. */
  private async checkStdioServer(caller: WorkspaceCaller, adapter: Adapter, before?: Adapter): Promise<void> {
    const name = fieldsIn(adapter).stdioServer;
    if (!name || (before && fieldsIn(before).stdioServer === name)) return;
    const problem = await this.stdio.problemWith(caller, name);
    if (problem) throw invalid(adapterField(adapter, 'stdioServer'), problem);
  }

  /** All the slow and fallible work, done before anything is written. */
  private async attempt(view: WorkspaceCaller, draft: Draft, toolSetId?: string): Promise<Attempt> {
    // One who may only plan a bundle must not have the workspace's secrets sent anywhere.
    if (!holdsScope(view.scopes, 'tools:manage')) return { deferred: NOT_ASKED };
    const credentials = (await this.credentials.of(view, draft))();
    return withNoLock([toolSetId, draft.spec, draft.unmasked, draft.listed], () =>
      this.syncs.attempt({ ...draft, view, toolSetId, credentials }),
    );
  }

  private async store(
    tx: Queries,
    caller: WorkspaceCaller,
    before: ToolSetRow,
    draft: Draft,
    { fetched, deferred }: Attempt,
    columns?: Partial<ToolSetRow>,
  ) {
    const { literals, ownUploadId } = draft;
    const uploadId = fetched?.uploadId;
    const adapter = uploadId ? withFields(draft.spec.adapter, { uploadId }) : draft.spec.adapter;
    if (uploadId && uploadId !== ownUploadId)
      await this.uploads.consume(tx, uploadId, adapterField(adapter, 'uploadId'));
    if (ownUploadId && fieldsIn(adapter).uploadId !== ownUploadId) await this.uploads.discard(tx, ownUploadId);
    await this.secrets.saveListed(tx, caller, before.id, draft.listed, draft.replacesSecrets);

    const spec = { ...draft.spec, adapter };
    const base = baseUrlOf(adapter);
    const regular = this.syncs.nextTime({ ...before, spec });
    const set = await ToolSets.update(tx, before, {
      ...columns,
      spec,
      sealedHeaders: this.credentials.sealed(literals, before.id),
      origins: base ? [splitOrigin(base)[0]] : before.origins,
      nextSyncAt: regular && (fetched ? regular : new Date(Date.now() + (deferred ? RECHECK_MS : 0))),
      deferred: isSynced(adapter) ? (deferred ?? before.deferred) : null,
      // The next sync must not take an unchanged source for unchanged tools.
      source: before.source && { ...before.source, etag: undefined, fingerprint: undefined },
    });

    const switched = isJustInTime(adapter) !== isJustInTime(before.spec.adapter);
    if (switched) await tx.update(tools).set({ state: 'STATE_ARCHIVED' }).where(eq(tools.toolSetId, set.id));
    if (fetched) {
      await record(tx, set, started(columns ? 'The tool set was updated.' : 'The tool set was created.'));
      return this.syncs.apply(tx, set, fetched, before.spec);
    }
    if (deferred) await record(tx, set, failed('deferred', deferred));
    if (hasSource(adapter) && !sameJson(before.spec.adapter, adapter)) await recurate(tx, set, before.spec);
    // What could match a synced set's tools may never match those listed just in time.
    await checkStoredPolicy(tx, set, columns && !switched ? before.spec : undefined);
    return writeVersion(tx, set);
  }

  private async one(caller: WorkspaceCaller, row: ToolSetRow): Promise<ToolSet> {
    const [set] = await presentToolSets(this.database.db, [row], await this.trustOf(caller));
    if (holdsScope(caller.scopes, 'tools:manage') && !fieldsIn(row.spec.adapter).useAccountChallengeToken)
      set!.info!.challengeToken = this.credentials.literalsOf(row)[CHALLENGE_TOKEN];
    return set!;
  }
}
