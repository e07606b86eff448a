import { Module } from '@nestjs/common';
import { FilesModule } from '../../catalog/files/files.module';
import { ModelsModule } from '../../catalog/models/models.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { ToolCallsModule } from '../../catalog/tool-calls/tool-calls.module';
import { BuiltInsModule } from '../built-ins/built-ins.module';
import { ContextModule } from '../context/context.module';
import { FeedModule } from '../feed/feed.module';
import { ForksModule } from '../forks/forks.module';
import { LogModule } from '../log/log.module';
import { ReplaysModule } from '../replays/replays.module';
import { SlotsModule } from '../slots/slots.module';
import { SubAgentsModule } from '../sub-agents/sub-agents.module';
import { TurnTelemetryModule } from '../telemetry/turn-telemetry.module';
import { ToolboxModule } from '../toolbox/toolbox.module';
import { GatedCalls } from './gated-calls';
import { ModelStep } from './model-step';
import { Runner } from './runner';
import { ShownFiles } from './shown-files';
import { ToolStep } from './tool-step';
import { TurnsWorker } from './turns.worker';

/** Runs turns: decide, commit, act. */
@Module({
  imports: [
    BuiltInsModule,
    ContextModule,
    FeedModule,
    FilesModule,
    ForksModule,
    LogModule,
    ModelsModule,
    ReplaysModule,
    SlotsModule,
    SnapshotsModule,
    SubAgentsModule,
    ToolboxModule,
    ToolCallsModule,
    TurnTelemetryModule,
  ],
  providers: [GatedCalls, ModelStep, Runner, ShownFiles, ToolStep, TurnsWorker],
})
export class RunnerModule {}
