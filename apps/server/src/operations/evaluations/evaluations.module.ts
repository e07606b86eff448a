import { Module } from '@nestjs/common';
import { EvaluationsController } from './evaluations.controller';

/** Replays cases on a variation, checks each, and compares the results. */
@Module({ controllers: [EvaluationsController] })
export class EvaluationsModule {}
