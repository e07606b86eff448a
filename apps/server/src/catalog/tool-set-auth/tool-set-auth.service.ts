import type { ToolSetAuth, ToolSetAuthSpec } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import { UntrustedEndpointError } from '@cadenya/egress';
import { type OAuthClient, Sealer, toolSetAuth } from '@cadenya/store';
import { isTemplated, sourceOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { invalid, notFound, notTrusted, wrongState } from '../../platform/http/api-error';
import { PublicAddress } from '../../platform/settings/public-address';
import { OAuthError } from '../oauth/fetch-json';
import { resolveClient } from '../oauth/resolve-client';
import { type AuthSecrets, type SignIn, SignIns, oauthSpecOf } from '../oauth/sign-ins';
import { fieldsIn } from '../tool-sets/adapter';
import { type ToolSetRow, ToolSets } from '../tool-sets/collections';
import { Outbound } from '../trusted-endpoints/outbound';
import { syncSoon } from './sync-soon';

export const callbackPath = (toolSetId: string) => `/oauth/callback/${toolSetId}`;
export const clientPath = (toolSetId: string) => `/oauth/clients/${toolSetId}`;

const WRITE_ONLY = new Set(['clientSecret', 'secretAccessKey', 'sessionToken']);

const withoutSecrets = (spec: ToolSetAuthSpec) =>
  JSON.parse(
    JSON.stringify(spec, (name, value: unknown) => (WRITE_ONLY.has(name) ? undefined : value)),
  ) as ToolSetAuthSpec;

/** What tokens are issued for. While it stays the same, they stay good. */
const purposeOf = ({ spec, client, origins }: Pick<SignIn, 'spec' | 'client' | 'origins'>) =>
  JSON.stringify([
    spec.type,
    origins.toSorted(),
    oauthSpecOf({ spec })?.parameters ?? {},
    client && [client.clientId, client.tokenUrl, client.revocationUrl, client.resource, client.scopes.toSorted()],
  ]);

const present = ({
  spec,
  client,
  origins,
  secrets,
}: Pick<SignIn, 'spec' | 'client' | 'origins' | 'secrets'>): ToolSetAuth => ({
  spec,
  info: {
    origins,
    redirectUri: client?.redirectUri,
    issuer: client?.issuer,
    clientId: client?.clientId,
    registration: client?.registration,
    hasClientSecret: client ? secrets.clientSecret !== undefined : undefined,
  },
});

@Injectable()
export class ToolSetAuthService {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly address: PublicAddress,
    private readonly outbound: Outbound,
    private readonly signIns: SignIns,
  ) {}

  async retrieve(caller: WorkspaceCaller, reference: string): Promise<ToolSetAuth> {
    const set = await ToolSets.get(this.database.db, caller.workspaceId, reference);
    const signIn = await this.signIns.of(caller, set.id);
    if (!signIn) throw notFound('tool set auth', reference);
    return present(signIn);
  }

  /** Replaces it whole, so a secret is never sent to a server that it was not given with. */
  async set(caller: WorkspaceCaller, reference: string, spec: ToolSetAuthSpec): Promise<ToolSetAuth> {
    const set = await ToolSets.get(this.database.db, caller.workspaceId, reference);
    const { origins } = set;
    if (fieldsIn(set.spec.adapter).stdioServer)
      throw wrongState('A stdio server takes no sign-in. The operator gives it credentials in its environment.');
    if (origins.length === 0 || origins.some(isTemplated)) {
      throw wrongState('A sign-in is bound to fixed hosts, and this tool set has none. Give it a plain baseUrl first.');
    }
    const { client, secrets } = await this.resolve(caller, set, spec);
    const next = { spec: withoutSecrets(spec), client, origins };

    await this.database.configure(caller, async (tx) => {
      await ToolSets.get(tx, caller.workspaceId, set.id);
      const ofSet = eq(toolSetAuth.toolSetId, set.id);
      const [current] = await tx.select().from(toolSetAuth).where(ofSet);
      const id = current && purposeOf(current) === purposeOf(next) ? current.id : newId('toolauth');
      if (id !== current?.id) await tx.delete(toolSetAuth).where(ofSet);
      const values = { ...next, sealedSecrets: this.sealer.seal(secrets, id) };
      await tx
        .insert(toolSetAuth)
        .values({ id, workspaceId: caller.workspaceId, toolSetId: set.id, ...values })
        .onConflictDoUpdate({ target: toolSetAuth.id, set: values });
      await syncSoon(tx, set);
    });
    return present({ ...next, secrets });
  }

  delete(caller: WorkspaceCaller, reference: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const set = await ToolSets.get(tx, caller.workspaceId, reference);
      const gone = await tx.delete(toolSetAuth).where(eq(toolSetAuth.toolSetId, set.id)).returning();
      if (gone.length === 0) throw notFound('tool set auth', reference);
    });
  }

  private async resolve(
    caller: WorkspaceCaller,
    { id, spec: { adapter } }: ToolSetRow,
    spec: ToolSetAuthSpec,
  ): Promise<{ client: OAuthClient | null; secrets: AuthSecrets }> {
    if (spec.type === 'awsSigV4') {
      const { secretAccessKey, sessionToken } = spec.awsSigV4;
      if (!secretAccessKey) throw invalid('spec.aws_sig_v4.secret_access_key', 'is required');
      return { client: null, secrets: { secretAccessKey, sessionToken } };
    }
    const given = oauthSpecOf({ spec })!;
    const asksUsers = spec.type === 'authorizationCode';
    const field = asksUsers ? 'spec.authorization_code' : 'spec.client_credentials';
    if (!asksUsers && !given.clientSecret) throw invalid(`${field}.client_secret`, 'is required');
    if (!given.clientId && given.clientSecret) throw invalid(`${field}.client_id`, 'is required with a client secret');
    if (!given.clientSecret && given.clientAuthentication) {
      throw invalid(`${field}.client_authentication`, 'needs a client secret');
    }

    const before = await this.signIns.of(caller, id);
    const url = this.address.forVisitors;
    try {
      const { client, clientSecret } = await resolveClient(given, {
        http: await this.outbound.forTools(caller),
        mcpUrl: sourceOf(adapter).oauthResourceOf?.(adapter),
        redirect: asksUsers ? { uri: url + callbackPath(id), metadataUrl: url + clientPath(id) } : undefined,
        previous: before?.client ? { client: before.client, clientSecret: before.secrets.clientSecret } : undefined,
      });
      return { client, secrets: { clientSecret } };
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      const cause = error.cause instanceof UntrustedEndpointError ? notTrusted(error.cause.endpoint) : undefined;
      throw invalid(field, error.message, cause);
    }
  }
}
