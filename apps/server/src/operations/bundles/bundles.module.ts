import { Module } from '@nestjs/common';
import { SecretsModule } from '../../catalog/secrets/secrets.module';
import { ToolSetsModule } from '../../catalog/tool-sets/tool-sets.module';
import { UploadsModule } from '../../catalog/uploads/uploads.module';
import { LimitsModule } from '../../identity/limits/limits.module';
import { BundlesController } from './bundles.controller';
import { RouteCalls } from './route-calls';

/** Makes a workspace match a bundle of resources in one transaction, and gives a workspace as a bundle. */
@Module({
  imports: [LimitsModule, SecretsModule, ToolSetsModule, UploadsModule],
  controllers: [BundlesController],
  providers: [RouteCalls],
})
export class BundlesModule {}
