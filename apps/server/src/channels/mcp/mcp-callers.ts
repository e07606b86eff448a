import { hash } from 'node:crypto';
import { type McpIssuer, type Scope, Assertion, holdsScope } from '@cadenya/contract';
import { getOwn } from '@cadenya/contract/json';
import { Sealer, subjects, tenants } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import type { JWTPayload } from 'jose';
import { OAuthError } from '../../catalog/oauth/fetch-json';
import type { CallContext } from '../../catalog/tool-calls/tool-caller';
import { openSecrets } from '../../engine/log/objective-secrets';
import { type Access, whileFound } from '../../identity/access/access-watch';
import { AccountAuthenticator } from '../../identity/access/account.authenticator';
import { accessOf, loadEnabledWorkspaces } from '../../identity/access/current-access';
import { Workspaces } from '../../identity/accounts/collections';
import { missingScope } from '../../identity/accounts/require-scope';
import { bearerOf } from '../../identity/accounts/tokens';
import { RateLimits } from '../../identity/limits/rate-limits';
import { assertParties } from '../../identity/tenants/parties';
import { stateOf } from '../../identity/visitors/collections';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { ApiError, denied, invalid, wrongState } from '../../platform/http/api-error';
import { PublicAddress } from '../../platform/settings/public-address';
import { sessionIdIn } from '../widgets/session-tokens';
import { Visitors } from '../widgets/visitors';
import { type Address, type AddressKind, Addresses, inPath, pathOf } from './addresses';
import { IssuerKeys, TokenError, expiryOf } from './issuer-keys';
import { loadOptedInKeys, takesTokensAt, whileIssuerIsTrusted, whileSubjectExists } from './mcp-access';
import { McpSettingsService } from './mcp-settings.service';

/** An address as a request spells it. */
export interface Asked {
  workspaceId: string;
  kind: AddressKind;
  id: string;
}

/** Someone who may use an address. Their token stays here: nothing in this can send it on. */
export interface McpCaller {
  id: string;
  address: Address;
  context: CallContext;
  access: Access;
  /** `visitor` approves only what the tool set leaves to its end users. */
  approves: 'anything' | 'visitor' | 'nothing';
  /** The variation that a widget session is bound to. */
  variationId?: string;
}

const SUBJECT_HEADERS = { tenant: 'cadenya-tenant', subject: 'cadenya-subject' };

const noSecrets = () => ({});
const unauthenticated = (message: string) => new ApiError('unauthenticated', message, { reason: 'AUTH_TOKEN_INVALID' });
const needs = (scope: Scope, what: string) => missingScope(scope, `this credential needs the scope ${scope} ${what}`);

function claimIn(claims: JWTPayload, name: string): string {
  const value = getOwn(claims, name);
  if ((typeof value === 'string' && value !== '') || Number.isSafeInteger(value)) return String(value);
  throw unauthenticated(`the token lacks the claim ${name}`);
}

/** Stored subjects are found by this form, so it cannot follow what else an external id may be. */
const asExternalId = (claim: string) => (/^[\w.-]{1,64}$/.test(claim) ? claim : hash('sha256', claim));

/** Tells who is calling an MCP address, from an API key, a widget session's token or an OAuth access token. */
@Injectable()
export class McpCallers {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly publicAddress: PublicAddress,
    private readonly accounts: AccountAuthenticator,
    private readonly rateLimits: RateLimits,
    private readonly visitors: Visitors,
    private readonly settings: McpSettingsService,
    private readonly keys: IssuerKeys,
    private readonly addresses: Addresses,
  ) {}

  async identify(request: FastifyRequest, asked: Asked): Promise<McpCaller> {
    const token = bearerOf(request);
    if (!token) throw unauthenticated('this address needs a bearer token');
    const [tenant, subject] = Object.values(SUBJECT_HEADERS).map((name) => request.headers[name]);
    const isJwt = /^eyJ[\w-]*\.[\w-]*\.[\w-]*$/.test(token);
    if (!isJwt) return this.byKey(token, asked, tenant, subject);
    if (tenant ?? subject) throw invalid(SUBJECT_HEADERS.subject, 'goes only with an API key; this token has its own');
    const caller = await (sessionIdIn(token) ? this.bySession(token, asked) : this.byAccessToken(token, asked));
    this.rateLimits.admit(caller.context.view);
    return caller;
  }

  /** The issuer whose tokens an address takes, if there is one. */
  async issuerOf({ workspaceId, kind, id }: Asked) {
    const view = await this.settings.viewOf(workspaceId);
    const { settings, profileId } = view ? await this.settings.of(view) : {};
    if (!view || !settings?.oauth) return undefined;
    const { oauth } = settings;
    const address = await this.addresses.find(view, kind, id).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
    });
    if (!address || !takesTokensAt(oauth, address.id)) return undefined;
    return { view, oauth, address, profileId: profileId! };
  }

  private async byKey(token: string, asked: Asked, tenant: unknown, subject: unknown): Promise<McpCaller> {
    const view = await this.accounts.authenticateKey(token, asked.workspaceId).catch((error: unknown) => {
      const isBad =
        error instanceof ApiError && /^(AUTH_TOKEN_INVALID|API_KEY_DISABLED)$/.test(error.info.reason ?? '');
      throw isBad ? unauthenticated(error.message) : error;
    });
    const { scopes, profileId } = view;
    const refusal = () => needs('mcp:call', 'for this address');
    const address = await this.addresses.find(view, asked.kind, asked.id).catch((error: unknown) => {
      throw error instanceof ApiError && !holdsScope(scopes, 'mcp:call') ? refusal() : error;
    });
    const mayCall = `mcp:call:${address.id}` as const;
    if (!holdsScope(scopes, mayCall)) throw refusal();

    let subjectId: string | undefined;
    if (tenant !== undefined || subject !== undefined) {
      // The same authority as starting an objective for anyone, which a key that is handed to one user lacks.
      if (!holdsScope(scopes, 'objectives:manage')) throw needs('objectives:manage', 'to name a subject');
      // A header has no agreed encoding beyond ASCII.
      if (![tenant, subject].every((id) => Assertion.safeParse({ id }).success && /^[ -~]+$/.test(id as string))) {
        throw invalid(
          SUBJECT_HEADERS.subject,
          `must come with ${SUBJECT_HEADERS.tenant}, and each be an external id in ASCII`,
        );
      }
      subjectId = await this.subjectOf(view, profileId, tenant as string, subject as string);
    }
    const approves = holdsScope(scopes, 'mcp:approve') ? 'anything' : 'nothing';
    const access = accessOf(
      view,
      mayCall,
      ...(approves === 'anything' ? (['mcp:approve'] as const) : []),
      ...(subjectId ? (['objectives:manage'] as const) : []),
    );
    if (subjectId) access.conditions.push(whileSubjectExists(subjectId));
    return { id: profileId, address, access, approves, context: { view, pins: {}, secrets: noSecrets, subjectId } };
  }

  private async bySession(token: string, { workspaceId, kind, id }: Asked): Promise<McpCaller> {
    const { session, caller: view, access } = await this.visitors.withToken(token);
    const { agentId, subjectId, keyId, scopes, pinnedParameters: pins } = session;
    const variationId = session.variationId ?? undefined;
    const elsewhere = () => denied('ROUTE_NOT_HELD', "a widget session reaches only its agent's tools");
    const named = workspaceId.startsWith('workspace_')
      ? workspaceId
      : (await Workspaces.find(this.database.db, view.accountId, workspaceId))?.id;
    if (named !== view.workspaceId) throw elsewhere();
    const address = await this.addresses.find(view, kind, id).catch((error: unknown) => {
      throw error instanceof ApiError ? elsewhere() : error;
    });
    const reached = kind === 'agents' ? [agentId] : await this.addresses.wholeSetsOf(view, agentId, variationId);
    if (!reached.includes(address.id)) throw elsewhere();
    if (!keyId || !scopes.includes('mcp:call') || !(await loadOptedInKeys(this.database.db, [keyId])).has(keyId)) {
      throw needs('mcp:call', 'by name on the API key that minted its session; * does not count');
    }
    if (stateOf(session) === 'STATE_EXHAUSTED')
      throw denied('SESSION_EXHAUSTED', 'Widget session has spent its message allowance');
    const context = { view, pins, subjectId, secrets: () => openSecrets(this.sealer, session) };
    access.conditions.push(whileFound(loadOptedInKeys, keyId));
    return { id: session.id, address, access, approves: 'visitor', variationId, context };
  }

  private async byAccessToken(token: string, asked: Asked): Promise<McpCaller> {
    const found = await this.issuerOf(asked);
    if (!found) throw unauthenticated('this address takes no OAuth tokens');
    const { view, oauth, address, profileId } = found;
    const audience = [asked.id, address.id].map(
      (id) => this.publicAddress.url + pathOf(view.workspaceId, asked.kind, inPath(id)),
    );
    const claims = await this.claimsOf(view, oauth, token, audience);

    const held = [claims.scope ?? claims.scp ?? []]
      .flat()
      .flatMap((text) => (typeof text === 'string' ? text.split(' ') : []));
    const lacking = oauth.requiredScopes.find((scope) => !held.includes(scope));
    if (lacking) throw denied('INSUFFICIENT_SCOPE', `the token needs the scope ${lacking}`);
    const pins = Object.fromEntries(
      Object.entries(oauth.pinnedClaims).map(([pin, claim]) => [pin, claimIn(claims, claim)]),
    );
    const tenant = oauth.tenantClaim ? asExternalId(claimIn(claims, oauth.tenantClaim)) : 'default';
    const subjectId = await this.subjectOf(view, profileId, tenant, asExternalId(claimIn(claims, oauth.subjectClaim)));
    const approves = oauth.approveScope && held.includes(oauth.approveScope) ? 'anything' : 'visitor';
    const conditions = [
      whileFound(loadEnabledWorkspaces, view.workspaceId),
      whileIssuerIsTrusted(view.workspaceId, oauth, address.id),
      whileSubjectExists(subjectId),
    ];
    const access = { conditions, expiresAt: expiryOf(claims) };
    return { id: subjectId, address, access, approves, context: { view, pins, secrets: noSecrets, subjectId } };
  }

  private claimsOf(view: ConfigView, oauth: McpIssuer, token: string, audience: string[]): Promise<JWTPayload> {
    return this.keys.verify(view, oauth, token, audience).catch((error: unknown) => {
      if (error instanceof TokenError) throw unauthenticated(error.message);
      throw error instanceof OAuthError
        ? new ApiError('unavailable', "The issuer's keys cannot be had just now.")
        : error;
    });
  }

  /** A read for a subject that is known, since this runs at every request. */
  private async subjectOf(view: ConfigView, profileId: string, tenant: string, subject: string): Promise<string> {
    const { db } = this.database;
    const [known] = await db
      .select({ id: subjects.id, state: tenants.state })
      .from(subjects)
      .innerJoin(tenants, eq(tenants.id, subjects.tenantId))
      .where(
        and(
          eq(tenants.workspaceId, view.workspaceId),
          eq(tenants.externalId, tenant),
          eq(subjects.externalId, subject),
        ),
      );
    if (known?.state === 'STATE_ERASING') throw wrongState('This tenant is being erased.');
    if (known) return known.id;
    return (await assertParties(db, { ...view, profileId }, { tenant: { id: tenant }, subject: { id: subject } }))
      .subjectId!;
  }
}
