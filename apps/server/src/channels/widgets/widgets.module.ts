import { Module } from '@nestjs/common';
import { FilesModule } from '../../catalog/files/files.module';
import { OAuthModule } from '../../catalog/oauth/oauth.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { UploadsModule } from '../../catalog/uploads/uploads.module';
import { ContextModule } from '../../engine/context/context.module';
import { LogModule } from '../../engine/log/log.module';
import { ObjectivesModule } from '../../engine/objectives/objectives.module';
import { StreamsModule } from '../../engine/streams/streams.module';
import { LimitsModule } from '../../identity/limits/limits.module';
import { ConnectionsModule } from '../connections/connections.module';
import { ConversationsController } from './conversations.controller';
import { ConversationsService } from './conversations.service';
import { OriginCheck } from './origin-check';
import { SessionTokens } from './session-tokens';
import { WidgetSessionsController } from './sessions.controller';
import { WidgetSessionsService } from './sessions.service';
import { VisitorConnections } from './visitor-connections';
import { VisitorFilesController } from './visitor-files.controller';
import { VisitorRatings } from './visitor-ratings';
import { VisitorStreams } from './visitor-streams';
import { VisitorUploads } from './visitor-uploads';
import { VisitorAuthenticator } from './visitor.authenticator';
import { Visitors } from './visitors';
import { WidgetScriptController } from './widget-script.controller';
import { WidgetsController } from './widgets.controller';
import { WidgetsService } from './widgets.service';

/** The chat widget: its settings, its sessions and its visitors' conversations. */
@Module({
  imports: [
    ConnectionsModule,
    ContextModule,
    FilesModule,
    LimitsModule,
    LogModule,
    OAuthModule,
    ObjectivesModule,
    SnapshotsModule,
    StreamsModule,
    UploadsModule,
  ],
  controllers: [
    ConversationsController,
    VisitorFilesController,
    WidgetsController,
    WidgetScriptController,
    WidgetSessionsController,
  ],
  providers: [
    ConversationsService,
    OriginCheck,
    SessionTokens,
    VisitorAuthenticator,
    VisitorConnections,
    VisitorRatings,
    Visitors,
    VisitorStreams,
    VisitorUploads,
    WidgetSessionsService,
    WidgetsService,
  ],
  exports: [Visitors],
})
export class WidgetsModule {}
