import { Module } from '@nestjs/common';
import { ToolSetsModule } from '../tool-sets/tool-sets.module';
import { AgentsController } from './agents.controller';
import { AgentsService } from './agents.service';
import { AssignablesService } from './assignables.service';
import { ModelSwaps } from './model-swaps';
import { RollOuts } from './roll-outs';
import { RollOutsController } from './roll-outs.controller';
import { VariationsController } from './variations.controller';
import { VariationsService } from './variations.service';

/** Agents and their variations. */
@Module({
  imports: [ToolSetsModule],
  controllers: [AgentsController, RollOutsController, VariationsController],
  providers: [AgentsService, AssignablesService, ModelSwaps, RollOuts, VariationsService],
})
export class AgentsModule {}
