import { randomBytes } from 'node:crypto';
import { newId } from '@cadenya/contract/ids';
import { type Queries, Sealer, connectLinks } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, gt, isNotNull, sql } from 'drizzle-orm';
import { hashOfToken } from '../../identity/accounts/tokens';
import { type Audited, audited } from '../../platform/database/audited';
import { Database } from '../../platform/database/database';
import { PublicAddress } from '../../platform/settings/public-address';
import { OAuthError, errorCodeOf } from './fetch-json';
import type { Grant } from './grants';
import type { ConnectLink } from './not-connected';
import { type SignIn, SignIns } from './sign-ins';
import { type ConnectionRow, TokenStore } from './token-store';

export type LinkRow = typeof connectLinks.$inferSelect;

export interface SpentLink {
  link: LinkRow;
  signIn: SignIn;
}

const LINK_LIFE_MS = 15 * 60_000;

const newSecret = () => randomBytes(32).toString('base64url');

const reachedBy = (stage: LinkRow['stage'], secret: string) =>
  and(
    eq(connectLinks.secretHash, hashOfToken(secret)),
    eq(connectLinks.stage, stage),
    gt(connectLinks.expiresAt, sql`now()`),
  );

/**
 * The way from a link to a connection. Anyone can be talked into opening someone else's link, so consent alone
 * connects nothing: it gives the browser a code, which counts only when it comes back from the link's own subject.
 */
@Injectable()
export class ConnectLinks {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly address: PublicAddress,
    private readonly signIns: SignIns,
    private readonly tokens: TokenStore,
  ) {}

  async issue(signIn: SignIn, subjectId: string | null, objectiveId?: string): Promise<ConnectLink> {
    const secret = newSecret();
    const expiresAt = new Date(Date.now() + LINK_LIFE_MS);
    await this.database.db.insert(connectLinks).values({
      id: newId('connlink'),
      authId: signIn.id,
      subjectId,
      objectiveId,
      stage: 'issued',
      secretHash: hashOfToken(secret),
      expiresAt,
    });
    return { url: this.urlOf(secret), expiresAt };
  }

  /** A new address for a link whose consent failed. It expires when the first would have. */
  async startOver(link: LinkRow): Promise<string> {
    return this.urlOf(await this.arm(link, 'issued', null));
  }

  /** What a link is for, without spending it: chat programs open links to preview them. */
  async peek(secret: string): Promise<SignIn | undefined> {
    const [link] = await this.database.db.select().from(connectLinks).where(reachedBy('issued', secret));
    return link && this.signIns.byId(link.authId);
  }

  /** Spends the link, and gives the provider's page to go to. */
  async open(secret: string): Promise<string | undefined> {
    const spent = await this.spend('issued', secret, 'opened');
    if (!spent) return undefined;
    const verifier = newSecret();
    const state = await this.arm(spent.link, 'opened', verifier);
    return (await this.signIns.grantsOf(spent.signIn)).authorizationUrl(state, verifier);
  }

  /** Spends the `state` of a provider's redirect, and gives the link that it belongs to. */
  async spendState(toolSetId: string, state: string): Promise<SpentLink | undefined> {
    const spent = await this.spend('opened', state, 'returned');
    // Each tool set has a redirect URI of its own, so that one provider cannot be handed another's code.
    return spent?.signIn.toolSetId === toolSetId ? spent : undefined;
  }

  /** Takes the provider's redirect, and gives the code that confirms it. Fails with an `OAuthError`. */
  async consent({ link, signIn }: SpentLink, answer: URLSearchParams): Promise<string> {
    const { issuer, namesIssuer } = signIn.client!;
    if (issuer && (namesIssuer || answer.has('iss')) && answer.get('iss') !== issuer) {
      throw new OAuthError('The answer came from another provider than the one that was asked.');
    }
    const code = answer.get('code');
    if (!code) throw new OAuthError(`Access was not granted (${errorCodeOf(answer.get('error')) ?? 'no code'}).`);
    const grants = await this.signIns.grantsOf(signIn);
    const grant = await grants.forCode(code, this.sealer.open<string>(link.sealedState!, link.id));
    return this.arm(link, 'consented', grant);
  }

  /** `subjectId` is who brought the code, as the caller knows for certain. A code is spent even by the wrong person. */
  async confirm(
    workspaceId: string,
    subjectId: string | null,
    code: string,
    by: Audited = {},
  ): Promise<{ signIn: SignIn; connection: ConnectionRow } | undefined> {
    const spent = await this.spend('consented', code.trim(), 'returned');
    if (!spent) return undefined;
    const { link, signIn } = spent;
    const connection = await this.database.db.transaction(async (tx) => {
      await tx.update(connectLinks).set({ sealedState: null }).where(eq(connectLinks.id, link.id));
      if (signIn.workspaceId !== workspaceId || link.subjectId !== subjectId) return undefined;
      if (subjectId) await this.markWaiting(tx, signIn, subjectId);
      const grant = this.sealer.open<Grant>(link.sealedState!, link.id);
      return audited(by, tx, () => this.tokens.connect(tx, signIn, subjectId, grant));
    });
    return connection && { signIn, connection };
  }

  private urlOf(secret: string): string {
    return `${this.address.forVisitors}/oauth/connect/${secret}`;
  }

  /** Every objective that waits for this account may go on, whichever link was used. */
  private async markWaiting(tx: Queries, signIn: SignIn, subjectId: string): Promise<void> {
    const { authId, objectiveId } = connectLinks;
    await tx
      .update(connectLinks)
      .set({ stage: 'connected', secretHash: null, sealedState: null })
      .where(and(eq(authId, signIn.id), eq(connectLinks.subjectId, subjectId), isNotNull(objectiveId)));
  }

  /** Of any number of requests with one secret, one gets the link. */
  private async spend(stage: LinkRow['stage'], secret: string, next: LinkRow['stage']) {
    const [link] = await this.database.db
      .update(connectLinks)
      .set({ stage: next, secretHash: null })
      .where(reachedBy(stage, secret))
      .returning();
    const signIn = link && (await this.signIns.byId(link.authId));
    return signIn && { link, signIn };
  }

  /** Stores what the next stage needs, and gives the secret that reaches it. */
  private async arm({ id }: LinkRow, stage: LinkRow['stage'], state: unknown): Promise<string> {
    const secret = newSecret();
    await this.database.db
      .update(connectLinks)
      .set({ stage, secretHash: hashOfToken(secret), sealedState: this.sealer.seal(state, id) })
      .where(eq(connectLinks.id, id));
    return secret;
  }
}
