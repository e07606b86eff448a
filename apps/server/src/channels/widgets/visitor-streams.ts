import type { conversationRoutes } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';
import type { ObjectiveRow } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { MediaLinks } from '../../engine/log/media-links';
import { EventsService } from '../../engine/objectives/events.service';
import { eventEncoder } from '../../engine/streams/stream-encoder';
import { Streams } from '../../engine/streams/streams';
import { ApiError } from '../../platform/http/api-error';
import { EventStream } from '../../platform/http/event-stream';
import type { Call } from '../../platform/http/route';
import { visitorEvent } from './visitor-events';
import type { Visitor } from './visitors';

/** In one process. */
const STREAMS_PER_SESSION = 20;

/** Opens visitors' streams, up to a limit for each session. */
@Injectable()
export class VisitorStreams {
  private readonly bySession = new Map<string, Set<EventStream>>();

  constructor(
    private readonly events: EventsService,
    private readonly links: MediaLinks,
    private readonly streams: Streams,
  ) {}

  async open(
    { session, access }: Visitor,
    row: ObjectiveRow,
    { query, request, reply }: Call<typeof conversationRoutes.streamEvents>,
  ) {
    const last = await this.events.resumedFrom(row, request.headers['last-event-id']);
    const open = this.bySession.get(session.id) ?? new Set();
    if (open.size >= STREAMS_PER_SESSION)
      throw new ApiError(
        'resource_exhausted',
        `This session already has ${STREAMS_PER_SESSION} streams open. Close one.`,
      );
    this.streams.checkRoom(row.workspaceId, row.id);
    const stream = new EventStream(reply);
    stream.send('open', '{}');
    this.bySession.set(session.id, open.add(stream));
    stream.onClose(() => {
      if (open.delete(stream) && open.size === 0) this.bySession.delete(session.id);
    });
    this.streams.follow(stream, access, row, {
      after:
        last ??
        (query.fromStart ? { position: 0, sequence: 0 } : { position: row.position, sequence: row.totalEvents }),
      deltas: query.includeDeltas === true,
      rejoinsReply: query.fromStart,
      encoder: eventEncoder(row, this.links, (event, entry) => {
        const shown = visitorEvent(row.id, event, entry);
        return shown ? [{ event: shown.type, data: stringifyJson(shown) }] : [];
      }),
    });
  }
}
