import {
  type ApiKey,
  ApiKeySpec,
  type BodyOf,
  type QueryOf,
  type UpdateBody,
  holdsScope,
  idOfTarget,
  type routes,
  withoutRedundant,
} from '@cadenya/contract';
import { type Queries, Sealer, agents, apiKeys, toolSets } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { sql } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { denied, invalid, wrongState } from '../../platform/http/api-error';
import { snakeCase } from '../../platform/http/parse-input';
import { Collection, mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { accountMetaOf } from '../../platform/resources/metadata';
import { lockAccountAs } from '../access/current-access';
import { type Caller, reaches } from '../accounts/caller';
import { ApiKeys, Workspaces } from '../accounts/collections';
import { makersOf } from '../accounts/makers';
import { type KeyRow, createKey, tokenColumns } from '../accounts/provision';
import { workspacesOf } from '../accounts/reached-workspaces';
import { requireScope } from '../accounts/require-scope';

type Routes = typeof routes.apiKeys;

/** A key only names its target, so it reads those tables and needs nothing of the catalog. */
const MCP_TARGETS = {
  toolSetId: new Collection(toolSets, { noun: 'tool set', prefix: 'toolset', parent: toolSets.workspaceId }),
  agentId: new Collection(agents, { noun: 'agent', prefix: 'agent', parent: agents.workspaceId }),
};
const ASSIGNED = sql`(${apiKeys.spec}::jsonb -> 'workspaceAssignments')`;
const REACHES_ALL = sql`(${apiKeys.spec}::jsonb ->> 'allWorkspaces')::boolean`;

const assignmentsOf = (ids: readonly string[]) => ids.map((workspaceId) => ({ workspaceId }));
const asJson = (ids: readonly string[]) => sql`${JSON.stringify(assignmentsOf(ids))}::text::jsonb`;

function checkReach(caller: Caller, { allWorkspaces, workspaceAssignments }: ApiKeySpec): void {
  const beyond = workspaceAssignments.find(({ workspaceId }) => !reaches(caller, workspaceId))?.workspaceId;
  if (beyond || (allWorkspaces && caller.workspaces !== 'all')) {
    throw denied('WORKSPACE_NOT_HELD', 'the key reaches a workspace that you do not', { workspace_id: beyond ?? '*' });
  }
}

/** Nobody makes, changes or reads the token of a key that can do more than they can. */
function checkHeld(caller: Caller, spec: ApiKeySpec): void {
  checkReach(caller, spec);
  if (spec.allWorkspaces) requireScope(caller, 'api_keys:admin', 'a key for all workspaces needs api_keys:admin');
  const scope = spec.permissions.find((one) => !holdsScope(caller.scopes, one));
  if (scope) throw denied('SCOPE_NOT_HELD', `the key has the scope ${scope}, which you do not`, { scope });
}

/** Checks a spec, and makes its references canonical. */
async function checkSpec(db: Queries, caller: Caller, given: ApiKeySpec): Promise<ApiKeySpec> {
  const ids = new Set<string>();
  for (const [index, { workspaceId }] of (given.allWorkspaces ? [] : given.workspaceAssignments).entries()) {
    const field = `spec.workspace_assignments[${index}].workspace_id`;
    ids.add((await Workspaces.named(db, caller.accountId, workspaceId, field)).id);
  }
  if (!given.allWorkspaces && ids.size === 0) {
    throw invalid('spec.workspace_assignments', 'must name a workspace, unless allWorkspaces is set');
  }
  const permissions = withoutRedundant(given.permissions);
  if (holdsScope(permissions, 'tools:manage') && !holdsScope(permissions, 'secrets:manage')) {
    throw invalid('spec.permissions', 'tools:manage can send secrets to an API, so it needs secrets:manage too');
  }
  const spec = { ...given, permissions, workspaceAssignments: assignmentsOf([...ids]) };
  checkHeld(caller, spec);

  const target = spec.mcpTarget;
  if (!target) return spec;
  if (ids.size !== 1) throw invalid('spec.mcp_target', 'needs the key to have exactly one workspace');
  if (!permissions.includes('mcp:call') || permissions.some((scope) => !scope.startsWith('mcp:'))) {
    throw invalid('spec.permissions', 'must be mcp:call, and at most mcp:approve too, in a key with mcpTarget');
  }
  const field = `spec.mcp_target.${snakeCase(target.type)}`;
  const { id } = await MCP_TARGETS[target.type].named(db, [...ids][0]!, idOfTarget(target), field);
  return { ...spec, mcpTarget: { ...target, [target.type]: id } };
}

/** A personal key acts as its person, so others may end it but never take it or widen it. */
function checkNotImpersonating(caller: Caller, key: KeyRow): void {
  if (key.kind === 'personal' && key.actorId !== caller.profileId) {
    throw denied('API_KEY_NOT_OWNED', "another person's login can only be disabled or deleted");
  }
}

@Injectable()
export class ApiKeysService {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  async list(caller: Caller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const { accountId, workspaces } = caller;
    const wanted = query.workspaceId && (await Workspaces.named(db, accountId, query.workspaceId, 'workspace_id'));
    const page = await ApiKeys.page(
      db,
      accountId,
      query,
      workspaces === 'all' ? undefined : sql`not ${REACHES_ALL} and ${ASSIGNED} <@ ${asJson(workspaces)}`,
      wanted ? sql`(${REACHES_ALL} or ${ASSIGNED} @> ${asJson([wanted.id])})` : undefined,
    );
    return mapPage(page, (rows) => this.present(caller, rows, query.includeInfo === true));
  }

  async create(caller: Caller, { metadata, spec }: BodyOf<Routes['create']>): Promise<ApiKey> {
    const { row } = await this.database.transact(caller, async (tx) => {
      const checked = await checkSpec(tx, await lockAccountAs(tx, caller), spec);
      return createKey(tx, this.sealer, caller, { metadata, spec: checked, kind: 'plain' });
    });
    return this.withToken(caller, row);
  }

  async retrieve(caller: Caller, id: string): Promise<ApiKey> {
    const row = await ApiKeys.get(this.database.db, caller.accountId, id);
    checkReach(caller, row.spec);
    return this.one(caller, row);
  }

  async update(caller: Caller, id: string, body: UpdateBody): Promise<ApiKey> {
    const row = await this.change(caller, id, async (tx, key, now) => {
      checkNotImpersonating(caller, key);
      // Turning `allWorkspaces` off keeps the workspaces that it stood for.
      const [shown] = await this.present(caller, [key], false, tx);
      const spec = { ...key.spec, workspaceAssignments: shown!.spec.workspaceAssignments };
      const next = updated({ ...key, spec }, ApiKeySpec, body);
      return ApiKeys.update(tx, key, { ...next, spec: await checkSpec(tx, now, next.spec) });
    });
    return this.one(caller, row);
  }

  delete(caller: Caller, id: string): Promise<void> {
    return this.change(caller, id, (tx, key) => ApiKeys.remove(tx, key));
  }

  logOut(caller: Caller): Promise<void> {
    return this.database.transact(caller, async (tx) => {
      const key = caller.keyId ? await ApiKeys.find(tx, caller.accountId, caller.keyId) : undefined;
      if (key?.kind !== 'personal')
        throw wrongState('This credential is not from a device login. Delete the key instead.');
      await ApiKeys.remove(tx, key);
    });
  }

  async reveal(caller: Caller, id: string, { rotate = false } = {}): Promise<ApiKey> {
    const row = await this.change(caller, id, async (tx, key) => {
      checkNotImpersonating(caller, key);
      return rotate ? ApiKeys.update(tx, key, tokenColumns(this.sealer, key.id)) : key;
    });
    return this.withToken(caller, row);
  }

  async setState(caller: Caller, id: string, state: KeyRow['state']): Promise<ApiKey> {
    return this.one(caller, await this.change(caller, id, (tx, key) => ApiKeys.update(tx, key, { state })));
  }

  async assign(caller: Caller, id: string, workspace: string, assigned: boolean): Promise<ApiKey> {
    const row = await this.change(caller, id, async (tx, key, now) => {
      checkNotImpersonating(caller, key);
      const { id: workspaceId } = await Workspaces.named(tx, caller.accountId, workspace, 'workspace_id');
      if (key.spec.allWorkspaces && !assigned)
        throw wrongState('This key reaches all workspaces. Turn that off first.');
      const others = key.spec.workspaceAssignments.filter((one) => one.workspaceId !== workspaceId);
      const workspaceAssignments = assigned ? [...others, { workspaceId }] : others;
      return ApiKeys.update(tx, key, { spec: await checkSpec(tx, now, { ...key.spec, workspaceAssignments }) });
    });
    return this.one(caller, row);
  }

  private change<T>(
    caller: Caller,
    id: string,
    apply: (tx: Queries, key: KeyRow, now: Caller) => Promise<T>,
  ): Promise<T> {
    return this.database.transact(caller, async (tx) => {
      const now = await lockAccountAs(tx, caller);
      const key = await ApiKeys.get(tx, caller.accountId, id);
      if (key.profileId !== caller.profileId && !holdsScope(now.scopes, 'api_keys:admin')) {
        throw denied('API_KEY_NOT_OWNED', 'a key that someone else made needs the scope api_keys:admin');
      }
      checkHeld(now, key.spec);
      return apply(tx, key, now);
    });
  }

  private async withToken(caller: Caller, row: KeyRow): Promise<ApiKey> {
    const key = await this.one(caller, row);
    return { ...key, spec: { ...key.spec, token: this.sealer.open<string>(row.sealedToken, row.id) } };
  }

  private async one(caller: Caller, row: KeyRow): Promise<ApiKey> {
    return (await this.present(caller, [row], true))[0]!;
  }

  private async present(caller: Caller, rows: KeyRow[], withInfo: boolean, db: Queries = this.database.db) {
    const [active, makerOf] = [await workspacesOf(db, caller), await makersOf(db, withInfo ? rows : [])];
    return rows.map((row): ApiKey => {
      const { spec, kind, state } = row;
      const ids = spec.allWorkspaces
        ? active.map(({ id }) => id)
        : spec.workspaceAssignments.map((one) => one.workspaceId);
      const workspaces = active.filter(({ id }) => ids.includes(id)).map(accountMetaOf);
      return {
        metadata: accountMetaOf(row),
        spec: { ...spec, workspaceAssignments: assignmentsOf(ids), token: '', default: kind === 'default' },
        info: withInfo
          ? {
              createdBy: makerOf(row),
              workspaces,
              lastUsedAt: row.lastUsedAt?.toISOString(),
              deviceLogin: kind === 'personal',
            }
          : undefined,
        state,
      };
    });
  }
}
