import { type BodyOf, type ProviderKey, ProviderKeySpec, type QueryOf, type routes } from '@cadenya/contract';
import { NonPublicEndpointError } from '@cadenya/egress';
import { type ModelFacts, ProviderError } from '@cadenya/models';
import { Sealer, models, providerKeys } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { invalid, notTrusted, wrongState } from '../../platform/http/api-error';
import { countsBy, mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { checkUnused } from '../references/dependents';
import { Outbound } from '../trusted-endpoints/outbound';
import { type ModelRow, type ProviderKeyRow, ProviderKeys } from './collections';
import { credentialStatusOf, mergeCredentials, originOf, withDefaults, withoutFields } from './key-specs';
import { syncModels } from './model-sync';
import { Providers } from './providers';

type Routes = typeof routes.aiProviderKeys;

/** What to blame when a provider cannot be reached, by the type of the key's config. */
const ADDRESS_FIELDS: Record<string, string> = {
  openaiCompatible: 'spec.config.openai_compatible.base_url',
  bedrock: 'spec.config.bedrock.region',
  vertex: 'spec.config.vertex.location',
};

@Injectable()
export class ProviderKeysService {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly providers: Providers,
    private readonly outbound: Outbound,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const promotional = query.promotional === undefined ? undefined : eq(providerKeys.isDemo, query.promotional);
    const page = await ProviderKeys.page(this.database.db, workspaceId, query, promotional);
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  async create(caller: WorkspaceCaller, { metadata, spec: given }: BodyOf<Routes['create']>) {
    const spec = withDefaults(given);
    const listed = await this.listModels(caller, spec);
    const id = ProviderKeys.newId();
    const row = await this.database.configure(caller, async (tx) => {
      const key = await ProviderKeys.insert(tx, caller, metadata, { id, ...this.sealed(id, spec) });
      await syncModels(tx, caller, key, listed);
      return key;
    });
    return this.one(row);
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string) {
    return this.one(await ProviderKeys.get(this.database.db, workspaceId, id));
  }

  async update(caller: WorkspaceCaller, id: string, { credentialPatch, ...body }: BodyOf<Routes['update']>) {
    const current = await this.editable(caller, id);
    const before = this.providers.unsealed(current);
    const { spec, ...columns } = updated(current, ProviderKeySpec, body);
    if (spec.provider !== before.provider) throw invalid('spec.provider', 'cannot change; add another key');

    // Reads never show credentials, so a spec that comes back without them keeps them.
    const given = credentialPatch?.credentials ?? spec.credentials;
    const kept = withoutFields(before.credentials, credentialPatch?.clearFields);
    if (!given && kept && originOf(spec) !== originOf(before)) {
      throw invalid('spec.credentials', `must be given again to be sent to ${originOf(spec)}`);
    }
    const after = withDefaults({ ...spec, credentials: mergeCredentials(kept, given) }, before);
    const listed = body.spec || credentialPatch ? await this.listModels(caller, after) : [];

    const row = await this.database.configure(caller, async (tx) => {
      const { updatedAt } = await ProviderKeys.get(tx, caller.workspaceId, current.id);
      if (updatedAt > current.updatedAt) throw wrongState('The key was changed meanwhile. Send the request again.');
      const key = await ProviderKeys.update(tx, current, { ...columns, ...this.sealed(current.id, after) });
      await syncModels(tx, caller, key, listed);
      return key;
    });
    return this.one(row);
  }

  async delete(caller: WorkspaceCaller, id: string): Promise<void> {
    const key = await this.editable(caller, id);
    await this.database.configure(caller, async (tx) => {
      await checkUnused(tx, key);
      await ProviderKeys.remove(tx, key);
    });
  }

  async editable({ workspaceId }: WorkspaceCaller, id: string): Promise<ProviderKeyRow> {
    const row = await ProviderKeys.get(this.database.db, workspaceId, id);
    if (row.isDemo) throw wrongState('The demo key is built in and cannot be changed.');
    return row;
  }

  async present(rows: ProviderKeyRow[], withInfo = false): Promise<ProviderKey[]> {
    const info = withInfo ? await this.infoOf(rows) : undefined;
    return rows.map((row) => ({ metadata: metaOf(row), spec: row.spec, info: info?.(row) }));
  }

  private sealed(id: string, { credentials, ...spec }: ProviderKeySpec) {
    return { spec, sealedCredentials: credentials ? this.sealer.seal(credentials, id) : null };
  }

  /** Doubles as the test of a key, so that a wrong one is never stored. */
  private async listModels(caller: WorkspaceCaller, spec: ProviderKeySpec): Promise<ModelFacts[]> {
    try {
      return await (await this.providers.connect(caller, spec)).listModels();
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (error.failure === 'credentials')
        throw invalid('spec.credentials', `The provider rejected this key; check it. ${error.message}`);
      const hint =
        error.failure === 'not_found' && originOf(spec) ? ' Check the base URL, which usually ends in /v1.' : '';
      const host = error.cause instanceof NonPublicEndpointError && error.cause.endpoint;
      const cause = host && (await this.outbound.reachOf(caller)).isOperator ? notTrusted(host) : undefined;
      const field = (spec.config && ADDRESS_FIELDS[spec.config.type]) ?? 'spec.provider';
      throw invalid(field, `The provider's models could not be listed.${hint} ${error.message}`, cause);
    }
  }

  private async infoOf(rows: ProviderKeyRow[]) {
    const ids = rows.map(({ id }) => id);
    const counted = (state: ModelRow['state']) =>
      countsBy(this.database.db, models.providerKeyId, ids, eq(models.state, state));
    const [enabled, disabled] = await Promise.all([counted('STATE_ENABLED'), counted('STATE_DISABLED')]);
    return (row: ProviderKeyRow): ProviderKey['info'] => {
      const { credentials } = this.providers.unsealed(row);
      return {
        enabledModelCount: enabled(row.id),
        disabledModelCount: disabled(row.id),
        isPromotional: row.isDemo,
        modelManagement: row.isDemo ? 'MODEL_MANAGEMENT_CADENYA' : 'MODEL_MANAGEMENT_CUSTOMIZABLE',
        credentialStatus: credentials && credentialStatusOf(credentials),
      };
    };
  }

  private async one(row: ProviderKeyRow): Promise<ProviderKey> {
    return (await this.present([row], true))[0]!;
  }
}
