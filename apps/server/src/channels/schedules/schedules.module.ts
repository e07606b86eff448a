import { Module } from '@nestjs/common';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { ObjectivesModule } from '../../engine/objectives/objectives.module';
import { Scheduler } from './scheduler';
import { SchedulesController } from './schedules.controller';
import { SchedulesService } from './schedules.service';

/** Starts objectives at set times. */
@Module({
  imports: [ObjectivesModule, SnapshotsModule],
  controllers: [SchedulesController],
  providers: [Scheduler, SchedulesService],
})
export class SchedulesModule {}
