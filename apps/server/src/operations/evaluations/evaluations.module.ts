import { Module } from '@nestjs/common';
import { ModelsModule } from '../../catalog/models/models.module';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { ToolSetsModule } from '../../catalog/tool-sets/tool-sets.module';
import { BuiltInsModule } from '../../engine/built-ins/built-ins.module';
import { LogModule } from '../../engine/log/log.module';
import { ObjectivesModule } from '../../engine/objectives/objectives.module';
import { ReplaysModule } from '../../engine/replays/replays.module';
import { ToolboxModule } from '../../engine/toolbox/toolbox.module';
import { LimitsModule } from '../../identity/limits/limits.module';
import { SuitesModule } from '../suites/suites.module';
import { Driver } from './driver';
import { EvaluationRetention } from './evaluation-retention';
import { EvaluationsController } from './evaluations.controller';
import { EvaluationsService } from './evaluations.service';
import { Freezer } from './freezer';
import { Grader } from './grader';
import { KnownTools } from './known-tools';
import { Ledger } from './ledger';
import { Planner } from './planner';
import { TrialSteps } from './trial-steps';
import { TrialsService } from './trials.service';

/** Replays cases on a variation, checks each, and compares the results. */
@Module({
  imports: [
    BuiltInsModule,
    LimitsModule,
    LogModule,
    ModelsModule,
    ObjectivesModule,
    ReplaysModule,
    SnapshotsModule,
    SuitesModule,
    ToolboxModule,
    ToolSetsModule,
  ],
  controllers: [EvaluationsController],
  providers: [
    Driver,
    EvaluationRetention,
    EvaluationsService,
    Freezer,
    Grader,
    KnownTools,
    Ledger,
    Planner,
    TrialSteps,
    TrialsService,
  ],
})
export class EvaluationsModule {}
