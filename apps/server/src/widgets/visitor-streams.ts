import type { conversationRoutes } from '@cadenya/contract';
import type { ObjectiveRow } from '@cadenya/store';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ApiError } from '../http/api-error';
import { EventStream } from '../http/event-stream';
import type { Call } from '../http/route';
import { Streams } from '../live/streams';
import { EventsService } from '../objectives/events.service';
import { visitorEvent } from './visitor-events';
import { type Visitor, Visitors } from './visitors';

const CHECK_MS = 2000;

/** In one process. */
const STREAMS_PER_SESSION = 20;

/** Visitors' open streams. Each is dropped soon after its session ends, whichever process ended it. */
@Injectable()
export class VisitorStreams implements OnModuleDestroy {
  private readonly bySession = new Map<string, Set<EventStream>>();
  private readonly checker = setInterval(() => void this.dropEnded().catch(() => {}), CHECK_MS).unref();

  constructor(
    private readonly events: EventsService,
    private readonly streams: Streams,
    private readonly visitors: Visitors,
  ) {}

  async open(
    { session }: Visitor,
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
    const stream = new EventStream(reply);
    stream.send('open', '{}');
    this.bySession.set(session.id, open.add(stream));
    stream.onClose(() => {
      if (open.delete(stream) && open.size === 0) this.bySession.delete(session.id);
    });
    this.streams.follow(stream, row, {
      after:
        last ??
        (query.fromStart ? { position: 0, sequence: 0 } : { position: row.position, sequence: row.totalEvents }),
      deltas: query.includeDeltas === true,
      frame: 'event',
      translate: (event, entry) => visitorEvent(row.id, event, entry?.private),
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.checker);
  }

  private async dropEnded(): Promise<void> {
    const ids = [...this.bySession.keys()];
    if (ids.length === 0) return;
    const live = await this.visitors.stillLive(ids);
    for (const id of ids) if (!live.has(id)) this.bySession.get(id)?.forEach((stream) => stream.abort());
  }
}
