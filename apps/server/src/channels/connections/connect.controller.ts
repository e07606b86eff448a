import { toolSetAuth, widgetSessions, widgets } from '@cadenya/store';
import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import { and, eq, gt, not, sql } from 'drizzle-orm';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ConnectLinks, type LinkRow, type SpentLink } from '../../catalog/oauth/connect-links';
import { OAuthError } from '../../catalog/oauth/fetch-json';
import { clientMetadataOf } from '../../catalog/oauth/resolve-client';
import { type SignIn, oauthSpecOf } from '../../catalog/oauth/sign-ins';
import { callbackPath, clientPath } from '../../catalog/tool-set-auth/tool-set-auth.service';
import { Database } from '../../platform/database/database';
import { notFound } from '../../platform/http/api-error';
import { Authenticated, Public } from '../../platform/http/route';
import { PRIVATE_HEADERS, showCode, showDeadLink, showInvitation, showRefusal } from './connect-pages';
import { queryOf } from './connect.authenticators';

const redirect = (reply: FastifyReply, url: string) => void reply.headers(PRIVATE_HEADERS).redirect(url, 303);

/** What browsers and providers see. These are pages and not operations of the API, so the route table has none. */
@Controller()
export class ConnectController {
  constructor(
    private readonly database: Database,
    private readonly links: ConnectLinks,
  ) {}

  @Get('/oauth/connect/:secret')
  @Authenticated('connectLink')
  invite(signIn: SignIn, @Res() reply: FastifyReply): void {
    if (!signIn.client) return showDeadLink(reply);
    showInvitation(reply, signIn.toolSetName, new URL(signIn.client.authorizationUrl!).host, signIn.client.scopes);
  }

  @Post('/oauth/connect/:secret')
  @Authenticated('connectLink', { form: true })
  async open(_: SignIn, @Param('secret') secret: string, @Res() reply: FastifyReply): Promise<void> {
    const url = await this.links.open(secret);
    if (url) redirect(reply, url);
    else showDeadLink(reply);
  }

  @Get(callbackPath(':toolSetId'))
  @Authenticated('oauthState')
  async callback({ link, signIn }: SpentLink, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    try {
      const code = await this.links.consent({ link, signIn }, queryOf(request));
      const origins = await this.widgetOriginsOf(link);
      const returnUrl = link.subjectId && origins.length === 0 && oauthSpecOf(signIn)?.returnUrl;
      if (!returnUrl) return showCode(reply, code, origins);
      const url = new URL(returnUrl);
      url.searchParams.set('cadenya_code', code);
      redirect(reply, url.href);
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      showRefusal(reply, signIn.toolSetName, error.message, await this.links.startOver(link));
    }
  }

  /** The client ID metadata document, whose address is the client's id. */
  @Get(clientPath(':toolSetId'))
  @Public()
  async describeClient(@Param('toolSetId') toolSetId: string) {
    const [row] = await this.database.db.select().from(toolSetAuth).where(eq(toolSetAuth.toolSetId, toolSetId));
    if (row?.client?.registration !== 'REGISTRATION_METADATA_DOCUMENT') throw notFound('client', toolSetId);
    return { client_id: row.client.clientId, ...clientMetadataOf(row.client.redirectUri!) };
  }

  /** Where the subject may be chatting now, if the link came from a conversation. */
  private async widgetOriginsOf({ subjectId, objectiveId }: LinkRow): Promise<string[]> {
    if (!subjectId || !objectiveId) return [];
    const live = and(not(widgetSessions.revoked), gt(widgetSessions.expiresAt, sql`now()`));
    const rows = await this.database.db
      .selectDistinct({ spec: widgets.spec })
      .from(widgetSessions)
      .innerJoin(widgets, eq(widgets.id, widgetSessions.widgetId))
      .where(and(eq(widgetSessions.subjectId, subjectId), live));
    return [...new Set(rows.flatMap(({ spec }) => spec.originAllowlist ?? []))];
  }
}
