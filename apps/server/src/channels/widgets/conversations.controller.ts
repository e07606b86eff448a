import { conversationRoutes as api } from '@cadenya/contract';
import { Controller, Header, HttpCode, Options } from '@nestjs/common';
import { idempotencyOf } from '../../engine/objectives/idempotency';
import { ApiError, notFound } from '../../platform/http/api-error';
import { type Call, Public, Route } from '../../platform/http/route';
import { ConversationsService, ownerOf } from './conversations.service';
import { widgetOf } from './origin-check';
import { SessionTokens } from './session-tokens';
import { VisitorConnections } from './visitor-connections';
import { VisitorRatings } from './visitor-ratings';
import { VisitorStreams } from './visitor-streams';
import { attachmentLimitsOf, checkMayAttach } from './visitor-uploads';
import { Visitors } from './visitors';

@Controller()
export class ConversationsController {
  constructor(
    private readonly visitors: Visitors,
    private readonly conversations: ConversationsService,
    private readonly streams: VisitorStreams,
    private readonly tokens: SessionTokens,
    private readonly ratings: VisitorRatings,
    private readonly connections: VisitorConnections,
  ) {}

  /** `OriginCheck` has let the origin in by now. */
  @Options('/widgets/:dnsLabel/*')
  @Public()
  @HttpCode(204)
  @Header('access-control-allow-methods', 'GET, POST, OPTIONS')
  @Header('access-control-allow-headers', 'Authorization, Content-Type, Idempotency-Key, Last-Event-ID')
  @Header('access-control-max-age', '600')
  preflight(): void {}

  @Route(api.config)
  config({ request }: Call<typeof api.config>) {
    const widget = widgetOf(request);
    return { displayName: widget.name, attachments: attachmentLimitsOf(widget) };
  }

  @Route(api.renew)
  async renew({ caller: visitor, params, reply }: Call<typeof api.renew>) {
    if (params.workspace !== visitor.session.workspaceId) throw notFound('workspace', params.workspace);
    if (await this.visitors.countRenewal(visitor)) return this.tokens.issue(visitor.session, params.dnsLabel);
    void reply.header('retry-after', '60');
    throw new ApiError('resource_exhausted', 'Widget session renewal rate limit exceeded', { reason: 'RATE_LIMITED' });
  }

  @Route(api.release)
  release({ caller: visitor }: Call<typeof api.release>) {
    return this.visitors.release(visitor);
  }

  @Route(api.connect)
  async connect({ caller: visitor, params }: Call<typeof api.connect>) {
    const { id } = await this.conversations.join(visitor, params.id);
    return this.connections.linkFor(visitor, id, params.toolCallId);
  }

  @Route(api.confirmConnection)
  confirmConnection({ caller: visitor, body }: Call<typeof api.confirmConnection>) {
    return this.connections.confirm(visitor, body.code);
  }

  @Route(api.streamEvents)
  async streamEvents(call: Call<typeof api.streamEvents>) {
    await this.streams.open(call.caller, await this.conversations.own(call.caller, call.params.id), call);
  }

  @Route(api.feedback)
  async rate({ caller: visitor, params, body }: Call<typeof api.feedback>) {
    await this.ratings.rate(visitor, await this.conversations.own(visitor, params.id), body);
  }

  @Route(api.list)
  list({ caller: visitor, query }: Call<typeof api.list>) {
    return this.conversations.list(visitor, query);
  }

  @Route(api.create)
  create({ caller: visitor, body, request }: Call<typeof api.create>) {
    if (body.attachments?.length) checkMayAttach(request);
    return this.conversations.create(visitor, body, idempotencyOf({ request, body }, ownerOf(visitor)));
  }

  @Route(api.retrieve)
  retrieve({ caller: visitor, params }: Call<typeof api.retrieve>) {
    return this.conversations.retrieve(visitor, params.id);
  }

  @Route(api.continue)
  continue({ caller: visitor, params, body, request }: Call<typeof api.continue>) {
    if (body.attachments?.length) checkMayAttach(request);
    return this.conversations.continue(visitor, params.id, body, idempotencyOf({ request, body }, ownerOf(visitor)));
  }

  @Route(api.interrupt)
  interrupt({ caller: visitor, params }: Call<typeof api.interrupt>) {
    return this.conversations.interrupt(visitor, params.id);
  }

  @Route(api.retry)
  retry({ caller: visitor, params, body }: Call<typeof api.retry>) {
    return this.conversations.retry(visitor, params.id, body);
  }

  @Route(api.listEvents)
  listEvents({ caller: visitor, params, query }: Call<typeof api.listEvents>) {
    return this.conversations.listEvents(visitor, params.id, query);
  }

  @Route(api.approve)
  approve({ caller: visitor, params }: Call<typeof api.approve>) {
    return this.conversations.decide(visitor, params.id, params.toolCallId, 'approve');
  }

  @Route(api.deny)
  deny({ caller: visitor, params }: Call<typeof api.deny>) {
    return this.conversations.decide(visitor, params.id, params.toolCallId, 'deny');
  }

  @Route(api.setContent)
  setContent({ caller: visitor, params, body }: Call<typeof api.setContent>) {
    return this.conversations.setContent(visitor, params.id, params.toolCallId, body.content);
  }

  @Route(api.listQueued)
  listQueued({ caller: visitor, params, query }: Call<typeof api.listQueued>) {
    return this.conversations.listQueued(visitor, params.id, query);
  }

  @Route(api.removeQueued)
  removeQueued({ caller: visitor, params }: Call<typeof api.removeQueued>) {
    return this.conversations.removeQueued(visitor, params.id, params.queuedId);
  }
}
