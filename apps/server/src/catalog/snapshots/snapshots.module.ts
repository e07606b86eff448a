import { Module } from '@nestjs/common';
import { ToolSetsModule } from '../tool-sets/tool-sets.module';
import { PinCheck } from './pin-check';
import { ReachController } from './reach.controller';
import { Snapshots } from './snapshots';

/** Immutable copies of an agent's configuration, which objectives run on. */
@Module({
  imports: [ToolSetsModule],
  controllers: [ReachController],
  providers: [PinCheck, Snapshots],
  exports: [PinCheck, Snapshots],
})
export class SnapshotsModule {}
