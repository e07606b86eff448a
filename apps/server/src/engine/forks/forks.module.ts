import { Module } from '@nestjs/common';
import { OAuthModule } from '../../catalog/oauth/oauth.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { LogModule } from '../log/log.module';
import { ObjectivesModule } from '../objectives/objectives.module';
import { ReplaysModule } from '../replays/replays.module';
import { Ancestry } from './ancestry';
import { ForkCredentials } from './credentials';
import { Forks } from './forks';

/** Starts objectives from a point of another, and keeps a live one from repeating that one's writes unasked. */
@Module({
  imports: [LogModule, OAuthModule, ObjectivesModule, ReplaysModule, SnapshotsModule],
  providers: [Ancestry, ForkCredentials, Forks],
  exports: [Ancestry, Forks],
})
export class ForksModule {}
