import { Module } from '@nestjs/common';
import { AccountsModule } from '../../identity/accounts/accounts.module';
import { TelemetryModule } from '../../platform/telemetry/telemetry.module';
import { OAuthModule } from '../oauth/oauth.module';
import { SampleShopModule } from '../sample-shop/sample-shop.module';
import { SecretsModule } from '../secrets/secrets.module';
import { StdioServersModule } from '../stdio-servers/stdio-servers.module';
import { TrustedEndpointsModule } from '../trusted-endpoints/trusted-endpoints.module';
import { UploadsModule } from '../uploads/uploads.module';
import { Importer } from './importer';
import { ToolSetReports } from './reports.service';
import { ScriptChecks } from './script-checks';
import { ToolSetSecretsController } from './secrets.controller';
import { SetCredentials } from './set-credentials';
import { Syncs } from './syncs';
import { SyncsWorker } from './syncs.worker';
import { ToolSetsController } from './tool-sets.controller';
import { ToolSetsService } from './tool-sets.service';
import { ToolsController } from './tools.controller';
import { ToolsService } from './tools.service';
import { Versions } from './versions';

/** Tool sets and their tools: syncs, policy and immutable versions. */
@Module({
  imports: [
    AccountsModule,
    OAuthModule,
    SampleShopModule,
    SecretsModule,
    StdioServersModule,
    TelemetryModule,
    TrustedEndpointsModule,
    UploadsModule,
  ],
  controllers: [ToolsController, ToolSetsController, ToolSetSecretsController],
  providers: [
    Importer,
    ScriptChecks,
    SetCredentials,
    Syncs,
    SyncsWorker,
    ToolSetReports,
    ToolSetsService,
    ToolsService,
    Versions,
  ],
  exports: [SetCredentials, ToolsService, Versions],
})
export class ToolSetsModule {}
