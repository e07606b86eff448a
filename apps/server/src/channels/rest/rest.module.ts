import { Module } from '@nestjs/common';
import { EmbeddingsModule } from '../../catalog/embeddings/embeddings.module';
import { FilesModule } from '../../catalog/files/files.module';
import { ToolSetsModule } from '../../catalog/tool-sets/tool-sets.module';
import { ForksModule } from '../../engine/forks/forks.module';
import { LogModule } from '../../engine/log/log.module';
import { ObjectivesModule } from '../../engine/objectives/objectives.module';
import { ReplaysModule } from '../../engine/replays/replays.module';
import { FilesController } from './files.controller';
import { MediaLinkAuthenticator } from './media-link.authenticator';
import { ObjectivesController } from './objectives.controller';
import { ToolSearchController } from './tool-search.controller';

/** The engine's routes in the public API. */
@Module({
  imports: [EmbeddingsModule, FilesModule, ForksModule, LogModule, ObjectivesModule, ReplaysModule, ToolSetsModule],
  controllers: [FilesController, ObjectivesController, ToolSearchController],
  providers: [MediaLinkAuthenticator],
})
export class RestModule {}
