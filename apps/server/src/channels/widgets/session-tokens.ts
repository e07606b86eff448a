import { createHash, randomBytes } from 'node:crypto';
import type { SessionCredentials } from '@cadenya/contract';
import { Sealer } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { SignJWT, decodeJwt, errors, jwtVerify } from 'jose';
import type { SessionRow } from '../../identity/visitors/collections';
import { PublicAddress } from '../../platform/settings/public-address';

const LIFETIME_MS = 15 * 60_000;
const TOLERANCE_SECONDS = 60;

/** The session that a token claims to be of. Nothing is verified yet. */
export function sessionIdIn(token: string): string | undefined {
  try {
    return /^wsess_\w{26}$/.exec(String(decodeJwt(token).sub))?.[0];
  } catch {
    return undefined;
  }
}

/** When a verified token stops being accepted. */
export const expiryOf = (token: string) => (decodeJwt(token).exp! + TOLERANCE_SECONDS) * 1000;

/** The same in every session of a subject, so that a page can tell when its user has changed. */
const pseudonymOf = ({ subjectId }: SessionRow) => createHash('sha256').update(subjectId).digest('hex').slice(0, 24);

/** A token says only which session it is of, until when, and a pseudonym, so a visitor learns nothing from it. */
@Injectable()
export class SessionTokens {
  constructor(
    private readonly sealer: Sealer,
    private readonly address: PublicAddress,
  ) {}

  newSigningKey(sessionId: string): Buffer {
    return this.sealer.seal(randomBytes(32).toString('base64'), sessionId);
  }

  async issue(session: SessionRow, dnsLabel: string): Promise<SessionCredentials> {
    const expiry = new Date(Math.min(Date.now() + LIFETIME_MS, session.expiresAt.getTime()));
    const claims = new SignJWT({ visitor: pseudonymOf(session) })
      .setProtectedHeader({ alg: 'HS256' })
      .setSubject(session.id)
      .setIssuedAt()
      .setExpirationTime(expiry);
    return {
      sessionId: session.id,
      workspaceId: session.workspaceId,
      ...this.address.ofWidget(dnsLabel),
      token: await claims.sign(this.keyOf(session)),
      tokenExpiresAt: expiry.toISOString(),
      sessionExpiresAt: session.expiresAt.toISOString(),
    };
  }

  verify(token: string, session: SessionRow): Promise<'valid' | 'expired' | 'forged'> {
    return jwtVerify(token, this.keyOf(session), { algorithms: ['HS256'], clockTolerance: TOLERANCE_SECONDS }).then(
      () => 'valid',
      (error: unknown) => (error instanceof errors.JWTExpired ? 'expired' : 'forged'),
    );
  }

  private keyOf({ id, sealedSigningKey }: SessionRow): Buffer {
    return Buffer.from(this.sealer.open<string>(sealedSigningKey, id), 'base64');
  }
}
