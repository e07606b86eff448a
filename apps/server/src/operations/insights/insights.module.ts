import { Module } from '@nestjs/common';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { ToolCallsModule } from '../../catalog/tool-calls/tool-calls.module';
import { ToolSetsModule } from '../../catalog/tool-sets/tool-sets.module';
import { LogModule } from '../../engine/log/log.module';
import { ObjectivesModule } from '../../engine/objectives/objectives.module';
import { Approvals } from './approvals';
import { InsightsController } from './insights.controller';
import { ModelCalls } from './model-calls';
import { PolicyPreview } from './policy-preview';
import { Statistics } from './statistics';
import { ToolTrials } from './tool-trials';
import { VariationComparison } from './variation-comparison';

/** What the console shows beyond the resources: statistics, approvals, previews and trials. */
@Module({
  imports: [LogModule, ObjectivesModule, SnapshotsModule, ToolCallsModule, ToolSetsModule],
  controllers: [InsightsController],
  providers: [Approvals, ModelCalls, PolicyPreview, Statistics, ToolTrials, VariationComparison],
})
export class InsightsModule {}
