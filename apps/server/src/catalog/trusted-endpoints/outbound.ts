import { Egress, type HttpClient, type Reach, endpointOf } from '@cadenya/egress';
import { accounts, temporaryWorkspaces, trustedEndpoints } from '@cadenya/store';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { and, eq, isNull } from 'drizzle-orm';
import { Cache, type ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { Settings } from '../../platform/settings/settings';
import { SampleShop } from '../sample-shop/sample-shop';
import { remedyFor } from './remedy';

/** What the operator's account trusts may be at a private address. */
type AccountsReach = Reach & { isOperator: boolean };

/** Gives each account the HTTP clients that reach what it may reach. */
@Injectable()
export class Outbound implements OnApplicationShutdown {
  private readonly egress: Egress;
  private readonly reaches = new Cache<AccountsReach>(2000);

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly shop: SampleShop,
  ) {
    const { CADENYA_ALLOW_NETWORKS, HTTP_PROXY, HTTPS_PROXY, NO_PROXY } = settings.env;
    const proxy = { httpProxy: HTTP_PROXY, httpsProxy: HTTPS_PROXY, noProxy: NO_PROXY };
    this.egress = new Egress({ allowedNetworks: CADENYA_ALLOW_NETWORKS, proxy });
  }

  /** For tools and their documents: trusted endpoints only. */
  async forTools(view: ConfigView): Promise<HttpClient> {
    return this.shop.before(this.egress.clientFor(await this.reachOf(view)));
  }

  /** For model providers and webhooks: any public host. `operatorsUrls` must come from the server's own settings. */
  async forAnyHost(view: ConfigView, ...operatorsUrls: (string | undefined)[]): Promise<HttpClient> {
    const { granted, remedy } = await this.reachOf(view);
    const added = operatorsUrls.flatMap((url) => (url ? endpointOf(new URL(url)) : []));
    return this.egress.clientFor({ granted: added.length > 0 ? new Set([...granted, ...added]) : granted, remedy });
  }

  reachOf(view: ConfigView): Promise<AccountsReach> {
    return this.reaches.at(view, '', async () => {
      const rows = await this.database.db
        .select({
          host: trustedEndpoints.host,
          isOperator: accounts.isOperator,
          grants: accounts.grants,
          unclaimed: temporaryWorkspaces.workspaceId,
        })
        .from(accounts)
        .leftJoin(trustedEndpoints, eq(accounts.id, trustedEndpoints.accountId))
        .leftJoin(
          temporaryWorkspaces,
          and(eq(temporaryWorkspaces.workspaceId, view.workspaceId), isNull(temporaryWorkspaces.claimedAt)),
        )
        .where(eq(accounts.id, view.accountId));
      const { grants = [], isOperator = false, unclaimed } = rows[0] ?? {};
      const { trustsPublicHosts, env } = this.settings;
      const hosts = new Set([...rows.flatMap(({ host }) => host ?? []), ...grants]);
      return {
        trusted: trustsPublicHosts ? undefined : hosts,
        isOperator,
        granted: isOperator ? hosts : new Set(grants),
        // The server of `cadenya run` is gone before anyone could configure it.
        remedy: trustsPublicHosts
          ? undefined
          : remedyFor({ isOperator, isTemporary: Boolean(unclaimed), hasOwner: !env.DATABASE_URL }),
      };
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.egress.close();
  }
}
