import {
  type BodyOf,
  MetaInput,
  type Model,
  ModelSpecInput,
  type Prices,
  PricingOverride,
  type QueryOf,
  type routes,
  specified,
} from '@cadenya/contract';
import { ProviderError, userMessage } from '@cadenya/models';
import { type Queries, agents, models, variations } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, ilike, inArray, ne, notInArray, or } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { invalid, notFound } from '../../platform/http/api-error';
import { countsBy, likeText, mapPage } from '../../platform/resources/collection';
import { applyPatch, metaInputOf, pathsOf } from '../../platform/resources/field-mask';
import { columnsOf, metaOf } from '../../platform/resources/metadata';
import { checkUnused } from '../references/dependents';
import { type ModelRow, Models, type ProviderKeyRow, ProviderKeys, findModel } from './collections';
import { completePrices, hasPrice, pricesOf } from './cost';
import { slugOf } from './model-sync';
import { ProviderKeysService } from './provider-keys.service';
import { Providers } from './providers';
import { windowOf } from './window';

type Routes = typeof routes.models;

const NO_PRICES = completePrices({});

/** Parts a spec into its prices, as text, and the rest. */
function splitPrices<T extends Partial<Record<keyof Prices, string | number>>>(spec: T) {
  const entries = Object.entries(spec).filter(([, value]) => value !== undefined);
  const prices = entries.filter(([name]) => name in NO_PRICES).map(([name, cents]) => [name, String(cents)]);
  return {
    prices: prices.length > 0 ? (Object.fromEntries(prices) as Partial<Prices>) : null,
    rest: Object.fromEntries(entries.filter(([name]) => !(name in NO_PRICES))) as Omit<T, keyof Prices>,
  };
}

function checkExternalId({ externalId }: MetaInput): void {
  if (externalId?.includes('.')) throw invalid('metadata.external_id', "a model's external id cannot hold a dot");
}

@Injectable()
export class ModelsService {
  constructor(
    private readonly database: Database,
    private readonly keys: ProviderKeysService,
    private readonly providers: Providers,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, { prefix, ...query }: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const key =
      query.aiProviderKeyId && (await ProviderKeys.named(db, workspaceId, query.aiProviderKeyId, 'ai_provider_key_id'));
    const state = specified(query.state);
    const assigned = db
      .select({ id: variations.modelId })
      .from(variations)
      .innerJoin(agents, eq(agents.id, variations.agentId))
      .where(and(eq(agents.workspaceId, workspaceId), ne(agents.state, 'STATE_ARCHIVED')));
    const page = await Models.page(
      db,
      workspaceId,
      query,
      key ? eq(models.providerKeyId, key.id) : undefined,
      state && eq(models.state, state),
      query.isAssigned === undefined ? undefined : (query.isAssigned ? inArray : notInArray)(models.id, assigned),
      prefix
        ? or(...[models.name, models.externalId, models.id].map((column) => ilike(column, `${likeText(prefix)}%`)))
        : undefined,
    );
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  async create(caller: WorkspaceCaller, keyId: string, { metadata, spec }: BodyOf<Routes['create']>) {
    checkExternalId(metadata);
    const key = await this.keys.editable(caller, keyId);
    const { prices, rest } = splitPrices(spec);
    await this.tryOut(caller, key, rest);
    const named = { ...metadata, externalId: metadata.externalId || slugOf(spec.providerModelId).slice(0, 64) };
    const values = { providerKeyId: key.id, spec: rest, basePricing: prices && completePrices(prices) };
    const insert = (tx: Queries) =>
      Models.insert(tx, caller, named, { ...values, provenance: 'PROVENANCE_MANUALLY_ENTERED' });
    return this.one(await this.database.configure(caller, insert));
  }

  async retrieve(caller: WorkspaceCaller, id: string) {
    return this.one(await this.get(this.database.db, caller, id));
  }

  async update(caller: WorkspaceCaller, id: string, body: BodyOf<Routes['update']>) {
    const current = await this.get(this.database.db, caller, id);
    const paths = pathsOf(body.updateMask);
    if (paths.length === 0 || paths.some((path) => !path.includes('.'))) {
      throw invalid('update_mask', 'must list leaf paths, such as pricingOverride.inputPricePerMillionTokens');
    }
    if (paths.some((path) => /^spec\..*Price/.test(path)))
      throw invalid('update_mask', 'prices change through pricingOverride');
    const synced = current.provenance === 'PROVENANCE_SYNCED_FROM_PROVIDER';
    const owned = synced && paths.find((path) => path === 'metadata.name' || path.startsWith('spec.'));
    if (owned) throw invalid('update_mask', `${owned} comes from the provider and cannot be changed`);

    const shape = { metadata: MetaInput, spec: ModelSpecInput, pricingOverride: PricingOverride.optional() };
    const patched = (row: ModelRow) =>
      applyPatch(
        shape,
        { metadata: metaInputOf(row), spec: row.spec, pricingOverride: row.pricingOverride ?? undefined },
        body,
      );
    const wanted = patched(current);
    checkExternalId(wanted.metadata);
    if (wanted.spec.providerModelId !== current.spec.providerModelId) {
      await this.tryOut(caller, await this.keys.editable(caller, current.providerKeyId), wanted.spec);
    }
    const row = await this.database.configure(caller, async (tx) => {
      const { metadata, spec, pricingOverride = {} } = patched(await this.get(tx, caller, current.id));
      return Models.update(tx, current, {
        ...columnsOf(metadata),
        spec,
        pricingOverride: splitPrices(pricingOverride).prices,
      });
    });
    return this.one(row);
  }

  async setState(caller: WorkspaceCaller, id: string, state: ModelRow['state']) {
    const row = await this.database.configure(caller, async (tx) => {
      const current = await this.get(tx, caller, id);
      if (state === 'STATE_DISABLED') await checkUnused(tx, current);
      return Models.update(tx, current, { state });
    });
    return this.one(row);
  }

  private async get(db: Queries, { workspaceId }: WorkspaceCaller, id: string): Promise<ModelRow> {
    const found = await findModel(db, workspaceId, id, 'id');
    if (typeof found === 'string') throw notFound('model', id);
    return found;
  }

  /** A tiny completion, so that a mistyped id fails now and not in a user's conversation. */
  private async tryOut(caller: WorkspaceCaller, key: ProviderKeyRow, model: ModelRow['spec']): Promise<void> {
    const provider = await this.providers.connect(caller, this.providers.unsealed(key), model);
    const messages = [userMessage('Say OK.')];
    const request = {
      model,
      settings: { maxOutputTokens: 16 },
      system: '',
      messages,
      tools: [],
      signal: AbortSignal.timeout(45_000),
    };
    await provider.complete(request).catch((error: unknown) => {
      throw error instanceof ProviderError
        ? invalid('spec.provider_model_id', `A test of this model failed. ${error.message}`)
        : error;
    });
  }

  private async infoOf(rows: ModelRow[]) {
    const { db } = this.database;
    const keyRows = await ProviderKeys.byIds(
      db,
      rows.map(({ providerKeyId }) => providerKeyId),
    );
    const keys = new Map((await this.keys.present([...keyRows.values()])).map((key) => [key.metadata.id, key]));
    const ids = rows.map(({ id }) => id);
    const uses = await countsBy(db, variations.modelId, ids);
    return (row: ModelRow): Model['info'] => ({
      aiProviderKey: keys.get(row.providerKeyId),
      agentVariationCount: uses(row.id),
      lastUsedAt: row.lastUsedAt?.toISOString(),
    });
  }

  private async present(rows: ModelRow[], withInfo = false): Promise<Model[]> {
    const info = withInfo ? await this.infoOf(rows) : undefined;
    return rows.map((row) => ({
      metadata: metaOf(row),
      spec: { ...row.spec, ...pricesOf(row) },
      info: info?.(row),
      state: row.state,
      provenance: row.provenance,
      basePricing: row.basePricing ?? NO_PRICES,
      pricingOverride: row.pricingOverride ?? undefined,
      priceUnknown: !hasPrice(row) || undefined,
      assumedMaxInputTokens: row.spec.maxInputTokens ? undefined : windowOf(row),
    }));
  }

  private async one(row: ModelRow): Promise<Model> {
    return (await this.present([row], true))[0]!;
  }
}
