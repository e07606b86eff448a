import { Module } from '@nestjs/common';
import { DependentsController } from './dependents.controller';

/** What refers to what in a workspace's configuration. */
@Module({ controllers: [DependentsController] })
export class ReferencesModule {}
