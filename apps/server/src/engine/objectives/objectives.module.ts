import { Module } from '@nestjs/common';
import { FilesModule } from '../../catalog/files/files.module';
import { ModelsModule } from '../../catalog/models/models.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { ToolCallsModule } from '../../catalog/tool-calls/tool-calls.module';
import { UploadsModule } from '../../catalog/uploads/uploads.module';
import { BuiltInsModule } from '../built-ins/built-ins.module';
import { FeedModule } from '../feed/feed.module';
import { LogModule } from '../log/log.module';
import { SlotsModule } from '../slots/slots.module';
import { StreamsModule } from '../streams/streams.module';
import { ToolboxModule } from '../toolbox/toolbox.module';
import { Answers } from './answers';
import { ContextService } from './context.service';
import { EventsService } from './events.service';
import { FeedbackService } from './feedback.service';
import { ObjectiveWriter } from './objective-writer';
import { ObjectivesService } from './objectives.service';
import { SteeringService } from './steering.service';
import { ToolCallsService } from './tool-calls.service';

/** Starts, steers and shows objectives, for any channel. */
@Module({
  imports: [
    BuiltInsModule,
    FeedModule,
    FilesModule,
    LogModule,
    ModelsModule,
    SlotsModule,
    SnapshotsModule,
    StreamsModule,
    ToolboxModule,
    ToolCallsModule,
    UploadsModule,
  ],
  providers: [
    Answers,
    ContextService,
    EventsService,
    FeedbackService,
    ObjectivesService,
    ObjectiveWriter,
    SteeringService,
    ToolCallsService,
  ],
  exports: [
    ContextService,
    EventsService,
    FeedbackService,
    ObjectivesService,
    ObjectiveWriter,
    SteeringService,
    ToolCallsService,
  ],
})
export class ObjectivesModule {}
