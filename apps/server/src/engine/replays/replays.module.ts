import { Module } from '@nestjs/common';
import { FilesModule } from '../../catalog/files/files.module';
import { ModelsModule } from '../../catalog/models/models.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { BuiltInsModule } from '../built-ins/built-ins.module';
import { LogModule } from '../log/log.module';
import { ObjectivesModule } from '../objectives/objectives.module';
import { Recordings } from './recordings';
import { ReplayedCalls } from './replayed-calls';
import { Replays } from './replays';
import { ScriptedUser } from './scripted-user';
import { SimulatedUser } from './simulated-user';
import { Transcripts } from './transcripts';

/** Plays a conversation again, with stand-ins for its user, its approvers and its APIs. */
@Module({
  imports: [BuiltInsModule, FilesModule, LogModule, ModelsModule, ObjectivesModule, SnapshotsModule],
  providers: [Recordings, ReplayedCalls, Replays, ScriptedUser, SimulatedUser, Transcripts],
  exports: [ReplayedCalls, Replays, ScriptedUser, Transcripts],
})
export class ReplaysModule {}
