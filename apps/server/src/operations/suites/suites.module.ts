import { Module } from '@nestjs/common';
import { LogModule } from '../../engine/log/log.module';
import { ReplaysModule } from '../../engine/replays/replays.module';
import { Cases } from './cases';
import { CasesController } from './cases.controller';
import { CasesService } from './cases.service';
import { SuitesController } from './suites.controller';
import { SuitesService } from './suites.service';

/** Suites, and the cases that evaluations replay. */
@Module({
  imports: [LogModule, ReplaysModule],
  controllers: [CasesController, SuitesController],
  providers: [Cases, CasesService, SuitesService],
  exports: [Cases],
})
export class SuitesModule {}
