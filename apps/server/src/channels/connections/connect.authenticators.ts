import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ConnectLinks, type SpentLink } from '../../catalog/oauth/connect-links';
import type { SignIn } from '../../catalog/oauth/sign-ins';
import { AlreadyAnswered, Authenticator } from '../../platform/http/authenticator';
import { showDeadLink } from './connect-pages';

declare module '../../platform/http/authenticator' {
  interface Callers {
    connectLink: SignIn;
    oauthState: SpentLink;
  }
}

export const queryOf = ({ url }: FastifyRequest) => new URL(url, 'http://localhost').searchParams;

function refuse(reply: FastifyReply): never {
  showDeadLink(reply);
  throw new AlreadyAnswered();
}

/** Finds what a link connects to, and leaves the link unspent. */
@Injectable()
export class ConnectLinkAuthenticator extends Authenticator<'connectLink'> {
  readonly kind = 'connectLink';

  constructor(private readonly links: ConnectLinks) {
    super();
  }

  async authenticate(request: FastifyRequest, reply: FastifyReply): Promise<SignIn> {
    const { secret } = request.params as { secret: string };
    return (await this.links.peek(secret)) ?? refuse(reply);
  }
}

/** Admits a provider's redirect, once. */
@Injectable()
export class OAuthStateAuthenticator extends Authenticator<'oauthState'> {
  readonly kind = 'oauthState';

  constructor(private readonly links: ConnectLinks) {
    super();
  }

  async authenticate(request: FastifyRequest, reply: FastifyReply): Promise<SpentLink> {
    const { toolSetId } = request.params as { toolSetId: string };
    return (await this.links.spendState(toolSetId, queryOf(request).get('state') ?? '')) ?? refuse(reply);
  }
}
