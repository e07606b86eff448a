import type { BodyOf, conversationRoutes } from '@cadenya/contract';
import { type ObjectiveRow, feedback } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { EventsService } from '../../engine/objectives/events.service';
import { FeedbackService } from '../../engine/objectives/feedback.service';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { type Visitor, Visitors } from './visitors';

/** A visitor's ratings, kept as feedback. One of a reply has that event's id as its external id, so it counts once. */
@Injectable()
export class VisitorRatings {
  constructor(
    private readonly database: Database,
    private readonly events: EventsService,
    private readonly feedback: FeedbackService,
    private readonly visitors: Visitors,
  ) {}

  async rate(visitor: Visitor, row: ObjectiveRow, { eventId, ...data }: BodyOf<typeof conversationRoutes.feedback>) {
    if (eventId && (await this.events.entryOf(row, eventId))?.type !== 'assistantMessage')
      throw invalid('event_id', 'does not name a reply in this conversation');
    // A rating steers which variation others get, so it draws on the allowance.
    await this.visitors.spendMessage(visitor, async () => {
      if (eventId)
        await this.database.db
          .delete(feedback)
          .where(and(eq(feedback.objectiveId, row.id), eq(feedback.externalId, eventId)));
      await this.feedback.create(visitor.caller, row.id, { metadata: { externalId: eventId }, data });
    });
  }
}
