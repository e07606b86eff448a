import type { Feature } from '../platform/feature';
import { ContextService } from './context.service';
import { EventsService } from './events.service';
import { FeedbackService } from './feedback.service';
import { Journal } from './journal';
import { Logs } from './logs';
import { MediaLinks } from './media-links';
import { ObjectiveWriter } from './objective-writer';
import { ObjectivesController } from './objectives.controller';
import { ObjectivesService } from './objectives.service';
import { PinCheck } from './pin-check';
import { Retention } from './retention';
import { Snapshots } from './snapshots';
import { SteeringService } from './steering.service';
import { ToolCallsService } from './tool-calls.service';

export const objectivesFeature: Feature = {
  controllers: [ObjectivesController],
  workers: [Retention],
  services: [
    ObjectivesService,
    EventsService,
    ToolCallsService,
    ObjectiveWriter,
    Snapshots,
    SteeringService,
    ContextService,
    FeedbackService,
    Journal,
    Logs,
    MediaLinks,
    PinCheck,
  ],
};
