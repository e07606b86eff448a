import { isDeepStrictEqual } from 'node:util';
import {
  type BodyOf,
  type ListQuery,
  type Page,
  type UpdateBody,
  type Workspace,
  WorkspaceSpec,
  type routes,
} from '@cadenya/contract';
import { type Queries, agents, embeddings, memoryEntries, tools, variations, type workspaces } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { type SQL, and, eq } from 'drizzle-orm';
import type { Caller } from '../../identity/accounts/caller';
import { Workspaces } from '../../identity/accounts/collections';
import { ENABLED, presentWorkspace, reachedBy } from '../../identity/accounts/reached-workspaces';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { Embeddings } from '../embeddings/embeddings';
import { ProviderKeys, findModel } from '../models/collections';
import { createWorkspace } from './create-workspace';

type Row = typeof workspaces.$inferSelect;

async function checkDefaultModel(db: Queries, workspaceId: string, { defaultModelId }: WorkspaceSpec): Promise<void> {
  const field = 'spec.default_model_id';
  const model = defaultModelId ? await findModel(db, workspaceId, defaultModelId, field) : undefined;
  if (typeof model === 'string') throw invalid(field, model);
}

@Injectable()
export class WorkspacesService {
  constructor(
    private readonly database: Database,
    private readonly embeddings: Embeddings,
  ) {}

  list(caller: Caller, query: ListQuery): Promise<Page<Workspace>> {
    return this.page(caller, query, reachedBy(caller));
  }

  listAll(caller: Caller, query: ListQuery & { includeArchived?: boolean }): Promise<Page<Workspace>> {
    return this.page(caller, query, query.includeArchived ? undefined : ENABLED);
  }

  async create(caller: Caller, { metadata, spec }: BodyOf<typeof routes.workspaceAdmin.create>): Promise<Workspace> {
    if (spec.embeddingModel)
      throw invalid('spec.embedding_model', 'needs a provider key, so add one to the new workspace and then update it');
    const row = await this.database.transact(caller, async (tx) => {
      const made = await createWorkspace(tx, caller, metadata, spec);
      await checkDefaultModel(tx, made.id, spec);
      return made;
    });
    return this.present(row);
  }

  async retrieve({ accountId }: Caller, id: string): Promise<Workspace> {
    return this.present(await Workspaces.get(this.database.db, accountId, id));
  }

  async update(caller: Caller, id: string, body: UpdateBody): Promise<Workspace> {
    const checked = await this.checkEmbeddingModel(caller, id, body);
    const row = await this.database.configureAccount(caller, async (tx) => {
      const before = await Workspaces.get(tx, caller.accountId, id);
      const next = updated(before, WorkspaceSpec, body);
      if (next.spec.defaultModelId !== before.spec.defaultModelId) await checkDefaultModel(tx, before.id, next.spec);
      if (checked) {
        await ProviderKeys.named(tx, before.id, checked.aiProviderKeyId, 'spec.embedding_model.ai_provider_key_id');
        next.spec.embeddingModel = checked;
      }
      if (!isDeepStrictEqual(next.spec.embeddingModel, before.spec.embeddingModel))
        await tx.delete(embeddings).where(eq(embeddings.workspaceId, before.id));
      return Workspaces.update(tx, before, next);
    });
    return this.present(row);
  }

  archive(caller: Caller, id: string): Promise<void> {
    return this.database.configureAccount(caller, async (tx) => {
      const row = await Workspaces.get(tx, caller.accountId, id);
      const active = await Workspaces.all(tx, caller.accountId, ENABLED);
      if (active.every((one) => one.id === row.id)) {
        throw wrongState("This is the account's last active workspace. Create another before archiving it.");
      }
      await Workspaces.update(tx, row, { status: 'STATUS_ARCHIVED' });
    });
  }

  async unarchive(caller: Caller, id: string): Promise<Workspace> {
    const row = await this.database.configureAccount(caller, async (tx) =>
      Workspaces.update(tx, await Workspaces.get(tx, caller.accountId, id), { status: 'STATUS_ENABLED' }),
    );
    return this.present(row);
  }

  /** Tries a newly named model. That is a call to its provider, so it comes before the transaction. */
  private async checkEmbeddingModel({ accountId }: Caller, id: string, body: UpdateBody) {
    const row = await Workspaces.get(this.database.db, accountId, id);
    const { embeddingModel } = updated(row, WorkspaceSpec, body).spec;
    if (!embeddingModel || isDeepStrictEqual(embeddingModel, row.spec.embeddingModel)) return undefined;
    return this.embeddings.check({ accountId, workspaceId: row.id, revision: row.revision }, embeddingModel);
  }

  private async page({ accountId }: Caller, query: ListQuery, where: SQL | undefined): Promise<Page<Workspace>> {
    return mapPage(await Workspaces.page(this.database.db, accountId, query, where), (rows) =>
      Promise.all(rows.map((row) => this.present(row, query.includeInfo === true))),
    );
  }

  private async present(row: Row, withInfo = true): Promise<Workspace> {
    const info = withInfo ? await this.infoOf(row.id) : undefined;
    return { ...presentWorkspace(row), info };
  }

  private async infoOf(id: string): Promise<Workspace['info']> {
    const { db } = this.database;
    return {
      totalAgents: await db.$count(agents, eq(agents.workspaceId, id)),
      totalAgentVariations: await db.$count(variations, eq(variations.workspaceId, id)),
      totalAvailableTools: await db.$count(tools, and(eq(tools.workspaceId, id), eq(tools.state, 'STATE_AVAILABLE'))),
      totalMemoryEntries: await db.$count(memoryEntries, eq(memoryEntries.workspaceId, id)),
    };
  }
}
